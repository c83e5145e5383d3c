//! The one place that runs git.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Error, Result};
use crate::kinds::secret_text::without_secrets;
use crate::yaml::print;

/// Who commits when git knows nobody, as on a new CI runner.
const STAND_IN: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "helm chant"),
    ("GIT_AUTHOR_EMAIL", ""),
    ("GIT_COMMITTER_NAME", "helm chant"),
    ("GIT_COMMITTER_EMAIL", ""),
];

/// A repository.
#[derive(Clone)]
pub struct Git {
    /// The top of its work tree.
    pub root: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Git {
    /// The repository that `folder` is in.
    pub fn around(folder: &Path) -> Result<Self> {
        let here = Self { root: folder.into(), variables: Vec::new() };
        Ok(Self { root: here.line(["rev-parse", "--show-toplevel"])?.into(), ..here })
    }

    pub fn with(&self, variable: &'static str, value: impl Into<OsString>) -> Self {
        let mut git = self.clone();
        git.variables.push((variable, value.into()));
        git
    }

    /// This repository, with a committer even if the user has named none.
    pub fn with_identity(&self) -> Self {
        match self.run(["var", "GIT_COMMITTER_IDENT"]).and(self.run(["var", "GIT_AUTHOR_IDENT"])) {
            Ok(_) => self.clone(),
            Err(_) => {
                STAND_IN.iter().fold(self.clone(), |git, (name, value)| git.with(name, value))
            }
        }
    }

    /// The commit that `revision` names, if it names one.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let revision = format!("{revision}^{{commit}}");
        self.line(["rev-parse", "--verify", "--quiet", "--end-of-options", &revision]).ok()
    }

    /// The same, or an error for the user who typed `revision`.
    pub fn named_commit(&self, revision: &str) -> Result<String> {
        self.commit(revision).ok_or_else(|| {
            let revision = print::harmless(revision);
            Error::Refused(format!(
                "git knows no commit {revision}; in a shallow clone, fetch it first"
            ))
        })
    }

    /// `path` from the top of the work tree, unless it lies outside.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        let existing = path.ancestors().find(|it| it.is_dir())?;
        let whole = existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?);
        let relative = whole.strip_prefix(self.root.canonicalize().ok()?).ok()?;
        Some(relative.components().collect())
    }

    /// What git prints, as one trimmed text.
    pub fn line(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim().to_owned())
    }

    pub fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
        self.feed(&[], arguments)
    }

    /// What git prints when it reads `input`.
    pub fn feed(
        &self,
        input: &[u8],
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.root).envs(self.variables.iter().cloned());
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let command = git.get_args().next().unwrap_or_default().to_string_lossy().into_owned();
        let failure = |message: String| Error::Git { command: command.clone(), message };
        let mut child =
            git.spawn().map_err(|cause| failure(format!("{cause}; is git on PATH?")))?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If git stops reading, its own error says why.
            scope.spawn(move || stdin?.write_all(input).ok());
            child.wait_with_output()
        });
        match output.map_err(|cause| failure(cause.to_string()))? {
            output if output.status.success() => Ok(output.stdout),
            output => Err(failure(complaint(&output.stderr))),
        }
    }

    /// The contents of the blobs that `names` name, such as `HEAD:chant.yaml`.
    pub fn blobs(&self, names: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        let input: String = names.iter().map(|name| format!("{name}\n")).collect();
        let printed = self.feed(input.as_bytes(), ["cat-file", "--batch=%(objectsize)"])?;
        let mut rest = &printed[..];
        let mut next = || {
            let (head, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            rest = after;
            let size: usize = str::from_utf8(head).ok()?.trim().parse().ok()?;
            rest = after.get(size + 1..)?;
            Some(after[..size].to_vec())
        };
        Ok(names.iter().map(|_| next()).collect())
    }
}

/// Another program's error output, on one line and without credentials.
pub fn complaint(stderr: &[u8]) -> String {
    let text = without_secrets(&String::from_utf8_lossy(stderr));
    let lines = text.lines().filter(|line| !line.starts_with("hint:"));
    let words: Vec<&str> =
        lines.flat_map(|it| it.trim_start_matches("fatal:").split_whitespace()).collect();
    print::harmless(words.join(" ").trim_end_matches('.')).into_owned()
}
