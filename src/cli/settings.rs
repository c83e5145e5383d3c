//! Each setting comes from its flag, else its variable, else `chant.yaml`, else its default.

use std::fmt::Display;
use std::str::FromStr;

use clap::{Args, ValueEnum};

use super::config_file::ConfigFile;
use crate::report::Options;
use crate::yaml::path::{self, Path};
use crate::yaml::{Node, Value, print};

const EXCLUDE_PATHS: &str = "helm_diff_exclude_paths";
const INCLUDE_PATHS: &str = "helm_diff_include_paths";
const MASK_PATHS: &str = "helm_diff_mask_paths";
const CONTEXT: &str = "helm_diff_context";
const COLOR: &str = "helm_diff_color";
const KEYS: &[&str] = &[EXCLUDE_PATHS, INCLUDE_PATHS, MASK_PATHS, CONTEXT, COLOR];

const DEFAULT_EXCLUDES: &str = "metadata.generation,metadata.resourceVersion";
const DEFAULT_INCLUDES: &str = "apiVersion,kind,metadata.name,metadata.namespace";

/// The flags of every command that prints a diff.
#[derive(Args)]
pub struct Flags {
    /// Leave this path out of the comparison; repeatable
    #[arg(long, value_name = "PATH")]
    exclude: Vec<Path>,
    /// Show this path in the header of every changed object; repeatable
    #[arg(long, value_name = "PATH")]
    include: Vec<Path>,
    /// Mask the values at this path, as well as the usual secrets; repeatable
    #[arg(long, value_name = "PATH")]
    mask: Vec<Path>,
    /// Show up to N unchanged siblings on each side of a change [default: 0]
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<usize>,
    /// When to use colour [default: auto]
    #[arg(long, value_name = "WHEN")]
    color: Option<Colour>,
    /// Print secret values as they are
    #[arg(long)]
    show_secrets: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Colour {
    Auto,
    #[value(alias = "true")]
    Always,
    #[value(alias = "false")]
    Never,
}

/// The settings in force.
pub struct Settings {
    pub options: Options,
    pub colour: Colour,
}

/// A variable or a file that holds something unusable.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {problem}")]
pub struct SettingError {
    pub origin: String,
    pub problem: String,
}

impl Settings {
    pub fn resolve(flags: Flags) -> Result<Self, SettingError> {
        let stored = Stored { file: ConfigFile::find(KEYS)? };
        let options = Options {
            excludes: [stored.paths(EXCLUDE_PATHS, DEFAULT_EXCLUDES)?, flags.exclude].concat(),
            includes: [stored.paths(INCLUDE_PATHS, DEFAULT_INCLUDES)?, flags.include].concat(),
            masks: [stored.paths(MASK_PATHS, "")?, flags.mask].concat(),
            context: stored.unless(flags.context, CONTEXT, count)?.unwrap_or(0),
            show_secrets: flags.show_secrets,
        };
        let colour = stored.unless(flags.color, COLOR, choice)?.unwrap_or(Colour::Auto);
        Ok(Self { options, colour })
    }
}

/// The settings that are not on the command line.
struct Stored {
    file: Option<ConfigFile>,
}

impl Stored {
    /// The value of `key`, and where it is from. An empty variable counts as unset.
    fn get(&self, key: &str) -> Option<(Node, String)> {
        let variable = key.to_ascii_uppercase();
        if let Some(text) = std::env::var_os(&variable).filter(|text| !text.is_empty()) {
            return Some((text.to_string_lossy().trim().into(), variable));
        }
        let file = self.file.as_ref()?;
        let value = file.root.get(key).filter(|value| *value.value() != Value::Null)?;
        Some((value.clone(), format!("{}: {key}", file.name)))
    }

    /// The value of `key`, unless a flag gave one.
    fn unless<T>(
        &self,
        flag: Option<T>,
        key: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, SettingError> {
        let (None, Some((value, origin))) = (&flag, self.get(key)) else { return Ok(flag) };
        let text = value.as_str().map_or_else(|| print::one_line(&value), Into::into);
        parse(&text).map(Some).map_err(|expected| {
            error(&origin, format_args!("`{}` is not {expected}", print::harmless(&text)))
        })
    }

    fn paths(&self, key: &str, default: &str) -> Result<Vec<Path>, SettingError> {
        let (value, origin) = self.get(key).unwrap_or_else(|| (default.into(), String::new()));
        let texts: Option<Vec<&str>> = match value.value() {
            Value::String(list) => Some(path::split_list(list).collect()),
            Value::List(items) => items.iter().map(Node::as_str).collect(),
            _ => None,
        };
        let problem =
            "it must be a list of paths; quote one that ends in a colon, as in \"Event:\"";
        let texts = texts.ok_or_else(|| error(&origin, problem))?.into_iter();
        texts.map(|text| Path::from_str(text).map_err(|cause| error(&origin, cause))).collect()
    }
}

fn error(origin: &str, problem: impl Display) -> SettingError {
    SettingError { origin: origin.to_owned(), problem: problem.to_string() }
}

fn count(text: &str) -> Result<usize, String> {
    text.parse().map_err(|_| "a whole number of zero or more".to_owned())
}

fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(text, true).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<String> = choices.map(|choice| choice.get_name().to_owned()).collect();
        format!("one of {}", names.join(", "))
    })
}
