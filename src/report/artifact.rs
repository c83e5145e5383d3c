//! The files that a pipeline leaves for a reviewing model, one for each chart.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{Entry, Format, Options, Preamble, Report, plain, risk};
use crate::kinds::secret_text::Known;
use crate::yaml::{MAX_BYTES, print};

const TREE_PREFIX: &str = "helm_diff_";
const UNIFIED_PREFIX: &str = "kubectl_diff_";
const SUFFIX: &str = ".txt";
/// How the artifact of a failed run starts.
const FAILED: &str = "# FAILED: this diff is incomplete, and must not be taken as clean\n";
const MAX_NAME_BYTES: usize = 200;

/// The `NAME` of `helm_diff_NAME.txt`. It cannot lead out of its folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArtifactName(String);

impl FromStr for ArtifactName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+@".contains(c));
        (is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(".."))
            .then(|| Self(name.to_owned()))
            .ok_or("a name of up to 200 letters, digits and any of . _ - + @")
    }
}

impl std::fmt::Display for ArtifactName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// An artifact to be written. It has options of its own, under which masks are always on.
#[derive(Clone)]
pub struct Artifact {
    folder: PathBuf,
    name: ArtifactName,
    options: Options,
}

/// An entry that was masked for an artifact.
pub struct ArtifactEntry(Entry);

impl Artifact {
    /// The artifact in `folder`: a tree if it is for AI review, and else a unified diff.
    pub fn new(
        folder: PathBuf,
        name: ArtifactName,
        is_for_ai_review: bool,
        options: &Options,
    ) -> Self {
        let format = if is_for_ai_review { Format::Tree } else { Format::Unified };
        Self { folder, name, options: Options { format, show_secrets: false, ..options.clone() } }
    }

    /// This artifact, with `secrets` masked wherever they stand.
    pub fn knowing(&self, secrets: Known) -> Self {
        Self { options: Options { secrets, ..self.options.clone() }, ..self.clone() }
    }

    /// The entry that `mask` makes under the artifact's options.
    pub fn entry(&self, mask: impl FnOnce(&Options) -> Entry) -> ArtifactEntry {
        ArtifactEntry(mask(&self.options))
    }

    /// Writes the artifact, whole or not at all, for its owner's eyes only.
    pub fn write(
        &self,
        entries: Vec<ArtifactEntry>,
        errors: Vec<String>,
        preamble: Option<Preamble>,
    ) -> io::Result<()> {
        let entries = entries.into_iter().map(|it| it.0).collect();
        let report = Report::new(entries, errors, &self.options).under(preamble);
        let prefix = if self.options.format == Format::Tree { TREE_PREFIX } else { UNIFIED_PREFIX };
        let path = self.folder.join(format!("{prefix}{}{SUFFIX}", self.name));
        let write = || {
            std::fs::create_dir_all(&self.folder)?;
            // A temporary file has the mode 0600, and keeps it under its new name.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(text(&report).as_bytes())?;
            file.persist(&path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|cause| in_file(&path, &cause))
    }
}

fn text(report: &Report) -> String {
    let mut text = String::from(if report.errors.is_empty() { "" } else { FAILED });
    text.extend(report.errors.iter().map(|it| format!("# error: {}\n", print::harmless(it))));
    text.extend(report.warnings.iter().map(|warning| format!("# warning: {warning}\n")));
    text += &report.opening();
    let ranked = risk::ranked(plain::sections(report));
    text += &plain::written(
        report,
        &ranked.into_iter().map(|(_, section)| section).collect::<Vec<_>>(),
    );
    match (report.has_differences(), report.errors.is_empty()) {
        (false, true) => text + &format!("# no differences: {}\n", report.count()),
        _ if report.format == Format::Tree => text + &report.closing(),
        _ => text,
    }
}

fn in_file(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{}: {cause}", print::harmless(&path.to_string_lossy())))
}

/// An artifact that a pipeline left, or should have.
pub struct StoredArtifact {
    /// Its name.
    pub name: ArtifactName,
    /// Its text, or why there is none.
    pub text: Result<String, String>,
}

impl StoredArtifact {
    /// The artifacts in `folder` and the `expected` ones, by name. A tree stands for its unified twin.
    pub fn all_in(folder: &Path, expected: &[ArtifactName]) -> io::Result<Vec<Self>> {
        let mut names = expected.to_vec();
        match std::fs::read_dir(folder) {
            Ok(files) => {
                for file in files {
                    names.extend(name_of(
                        &file
                            .map_err(|cause| in_file(folder, &cause))?
                            .file_name()
                            .to_string_lossy(),
                    ));
                }
            }
            // The first artifact would have made the folder.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !expected.is_empty() => {}
            Err(cause) => return Err(in_file(folder, &cause)),
        }
        names.sort();
        names.dedup();
        Ok(names.into_iter().map(|name| Self { text: read(folder, &name), name }).collect())
    }

    /// Why this artifact does not tell all that would change, if it does not.
    pub fn fault(&self) -> Option<&str> {
        match &self.text {
            Ok(text) => text.starts_with(FAILED).then_some("its diff failed"),
            Err(why) => Some(why),
        }
    }
}

fn name_of(file: &str) -> Option<ArtifactName> {
    let name = file.strip_prefix(TREE_PREFIX).or_else(|| file.strip_prefix(UNIFIED_PREFIX))?;
    let name = name.strip_suffix(SUFFIX)?;
    Some(ArtifactName(name.to_owned()))
}

fn read(folder: &Path, name: &ArtifactName) -> Result<String, String> {
    let paths =
        [TREE_PREFIX, UNIFIED_PREFIX].map(|prefix| folder.join(format!("{prefix}{name}{SUFFIX}")));
    let found = paths.iter().find_map(|path| Some((path, path.symlink_metadata().ok()?)));
    let (path, file) = found.ok_or("its artifact is missing, so its diff failed or never ran")?;
    // A link could put any file of the user's into the prompt.
    if !file.is_file() || file.len() > MAX_BYTES as u64 {
        return Err(format!("its artifact is not a regular file of up to {} MiB", MAX_BYTES >> 20));
    }
    let bytes =
        std::fs::read(path).map_err(|cause| format!("its artifact cannot be read: {cause}"))?;
    let text = anstream::adapter::strip_str(&encoding_rs::UTF_8.decode(&bytes).0).to_string();
    let lines = text.lines().flat_map(|line| line.chars().chain(['\n']));
    let visible = |c| {
        if print::is_invisible(c) && !"\n\t".contains(c) { char::REPLACEMENT_CHARACTER } else { c }
    };
    let text: String = lines.map(visible).collect();
    if text.trim().is_empty() {
        Err("its artifact is empty, so its diff may have failed".into())
    } else {
        Ok(text)
    }
}
