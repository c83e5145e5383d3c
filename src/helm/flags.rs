//! The flags of `helm upgrade`. Only those named here ever reach Helm, each with its value joined
//! to it, so nothing that a user passes can turn a dry run into a write.

use std::io::{self, Write};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use tempfile::NamedTempFile;

use crate::yaml::{MAX_BYTES, print};

/// Where a flag goes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It gives values, to every render.
    Values,
    /// It finds or renders the chart, in every render.
    Chart,
    /// It runs another program or writes files, so only one render at a time may have it.
    Exclusive,
    /// Only `helm upgrade` knows it or needs it.
    Upgrade,
    /// It changes nothing that we show, or we read it ourselves.
    Nowhere,
}

/// The names of flags that take a value, and then of those that need none.
const FLAGS: &[(Reach, &str, &str)] = &[
    (Reach::Values, "values set set-string set-file set-json set-literal", ""),
    (
        Reach::Chart,
        "version repo username password ca-file cert-file key-file keyring registry-config \
         repository-cache repository-config",
        "devel verify pass-credentials plain-http insecure-skip-tls-verify enable-dns \
         skip-schema-validation",
    ),
    (Reach::Exclusive, "post-renderer post-renderer-args", "dependency-update"),
    (
        Reach::Upgrade,
        "server-side labels",
        "install reuse-values reset-values reset-then-reuse-values force force-replace \
         force-conflicts disable-openapi-validation",
    ),
    (
        Reach::Nowhere,
        "description history-max timeout",
        "take-ownership no-hooks skip-crds create-namespace dry-run hide-secret hide-notes atomic \
         rollback-on-failure cleanup-on-fail render-subchart-notes wait wait-for-jobs recreate-pods",
    ),
];

/// The flags that a user gave for `helm upgrade`.
#[derive(Default)]
pub struct UpgradeFlags {
    given: Vec<(Reach, &'static str, String)>,
    /// Private copies of the values that came through pipes, for as long as Helm may read them.
    copies: Vec<NamedTempFile>,
}

impl UpgradeFlags {
    /// The flags with these names and values.
    pub fn of<'n>(flags: impl IntoIterator<Item = (&'n str, String)>) -> Self {
        let flag = |(wanted, value)| {
            let (reach, name, _) = known().find(|it| it.1 == wanted).expect("the flag is known");
            (reach, name, value)
        };
        Self { given: flags.into_iter().map(flag).collect(), copies: Vec::new() }
    }

    /// These flags, and then `others`.
    pub fn and(mut self, others: &Self) -> Self {
        self.given.extend_from_slice(&others.given);
        self
    }

    /// The last value of the flag `name`.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values_of(name).last()
    }

    /// Whether the switch `name` is on, in any of Go's spellings.
    pub fn is_on(&self, name: &str) -> bool {
        self.value(name)
            .is_some_and(|value| matches!(value, "1" | "t" | "T" | "true" | "True" | "TRUE"))
    }

    /// The first flag that was given, if any was.
    pub fn first(&self) -> Option<&str> {
        self.given.first().map(|(_, name, _)| *name)
    }

    /// The first flag that makes no sense without a chart.
    pub fn first_for_a_chart(&self) -> Option<&str> {
        let flag = self.given.iter().find(|it| !matches!(it.0, Reach::Upgrade | Reach::Nowhere));
        flag.map(|(_, name, _)| *name)
    }

    /// Whether Helm starts from the values of the deployed revision.
    pub fn reuses_values(&self) -> bool {
        let gives_values = self.given.iter().any(|(reach, ..)| *reach == Reach::Values);
        !self.is_on("reset-values")
            && (!gives_values
                || self.is_on("reuse-values")
                || self.is_on("reset-then-reuse-values"))
    }

    /// The files that `--values` names.
    pub fn values_files(&self) -> impl Iterator<Item = &str> {
        self.values_of("values").flat_map(|files| files.split(','))
    }

    /// The text of each `--set` and the like, and of `--password`.
    pub(super) fn assignments(&self) -> impl Iterator<Item = &str> {
        let flags = self.given.iter().filter(|it| it.1.starts_with("set") || it.1 == "password");
        flags.map(|(.., value)| value.as_str())
    }

    /// Copies what comes through standard input or a pipe, since several renders will read it.
    pub fn keep_piped_values(&mut self) -> io::Result<()> {
        for (_, name, value) in
            self.given.iter_mut().filter(|it| matches!(it.1, "values" | "set-file"))
        {
            let mut parts: Vec<String> = value.split(',').map(Into::into).collect();
            for part in &mut parts {
                let start =
                    if *name == "set-file" { part.find('=').map_or(0, |at| at + 1) } else { 0 };
                let in_file = |cause: io::Error| {
                    io::Error::new(cause.kind(), format!("{}: {cause}", print::harmless(part)))
                };
                if let Some(copy) = copy_of_pipe(part[start..].trim()).map_err(in_file)? {
                    part.replace_range(start.., &copy.path().to_string_lossy());
                    self.copies.push(copy);
                }
            }
            *value = parts.join(",");
        }
        Ok(())
    }

    /// The flags for `helm upgrade`.
    pub(super) fn for_upgrade(&self) -> Vec<String> {
        self.words(|reach| reach != Reach::Nowhere)
    }

    /// The flags for `helm template`, which may have to run beside another render.
    pub(super) fn for_template(&self, is_alone: bool) -> Vec<String> {
        self.words(|it| {
            matches!(it, Reach::Values | Reach::Chart) || (is_alone && it == Reach::Exclusive)
        })
    }

    /// The flags that find the chart.
    pub(super) fn for_chart(&self) -> Vec<String> {
        self.words(|reach| reach == Reach::Chart)
    }

    fn words(&self, is_wanted: impl Fn(Reach) -> bool) -> Vec<String> {
        let flags = self.given.iter().filter(|(reach, ..)| is_wanted(*reach));
        flags.map(|(_, name, value)| format!("--{name}={value}")).collect()
    }

    fn values_of(&self, name: &str) -> impl Iterator<Item = &str> {
        self.given.iter().filter(move |it| it.1 == name).map(|(.., value)| value.as_str())
    }
}

fn copy_of_pipe(path: &str) -> io::Result<Option<NamedTempFile>> {
    let source: Box<dyn io::Read> = match std::fs::metadata(path) {
        _ if path == "-" => Box::new(io::stdin()),
        Ok(file) if path.starts_with("/dev/") || !(file.is_file() || file.is_dir()) => {
            Box::new(std::fs::File::open(path)?)
        }
        _ => return Ok(None),
    };
    let mut copy = NamedTempFile::new()?;
    if io::copy(&mut io::Read::take(source, MAX_BYTES as u64 + 1), &mut copy)? > MAX_BYTES as u64 {
        return Err(io::Error::other(crate::yaml::Cause::TooLarge));
    }
    copy.flush().map(|()| Some(copy))
}

/// Each flag's reach and name, and whether it takes a value.
fn known() -> impl Iterator<Item = (Reach, &'static str, bool)> {
    FLAGS.iter().flat_map(|&(reach, with_value, switches)| {
        let with_value = with_value.split_whitespace().map(move |name| (reach, name, true));
        with_value.chain(switches.split_whitespace().map(move |name| (reach, name, false)))
    })
}

impl Args for UpgradeFlags {
    fn augment_args(command: Command) -> Command {
        command.args(known().map(|(_, name, takes_value)| {
            let flag = Arg::new(name).long(name).action(ArgAction::Append).hide(true);
            let flag = match name {
                "values" => flag.short('f'),
                "labels" => flag.short('l'),
                "install" => flag.short('i').alias("allow-unreleased"),
                _ => flag,
            };
            match takes_value {
                true => flag.allow_hyphen_values(true),
                false => flag.num_args(0..=1).require_equals(true).default_missing_value("true"),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for UpgradeFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = known().flat_map(|(reach, name, _)| {
            let values = matches.get_many::<String>(name).into_iter().flatten();
            values.map(move |value| (reach, name, value.clone()))
        });
        Ok(Self { given: given.collect(), copies: Vec::new() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
