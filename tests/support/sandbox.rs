//! Runs programs in a folder of their own, away from the user's settings and cluster.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::FORMATTER;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A sandbox that holds `old.yaml` and `new.yaml`.
    pub fn with(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write("old.yaml", old).write("new.yaml", new);
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    /// Writes a shell script that can be run. Through a child, so that no thread's fork keeps it open.
    pub fn write_script(&self, name: &str, body: &str) {
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        run(self.command("sh").args(["-c", write, name, body])).exits(0);
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `program`, with no variable of the user's but `PATH`, and with its home in the sandbox.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.0.path()).env("TMPDIR", self.0.path());
        command
    }

    pub fn formatter(&self, arguments: &[&str]) -> Outcome {
        run(self.command(FORMATTER).args(arguments))
    }

    /// The formatter's run on `old.yaml` and `new.yaml`.
    pub fn diff(&self, flags: &[&str]) -> Outcome {
        self.formatter(&[&["old.yaml", "new.yaml"], flags].concat())
    }

    /// Runs `command` with `input` on its standard input.
    pub fn feed(&self, command: &mut Command, input: &str) -> Outcome {
        let mut file = tempfile::tempfile_in(self.0.path()).unwrap();
        file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
        run(command.stdin(file))
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "exit {:?}\n[stdout]\n{}[stderr]\n{}", self.code, self.stdout, self.stderr)
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    /// Asserts exit 0 and silence.
    #[track_caller]
    pub fn is_clean(&self) {
        assert!(self.exits(0).stdout.is_empty() && self.stderr.is_empty(), "{self}");
    }

    /// Asserts all of standard output. `expected` may open with a line break, to look as it prints.
    #[track_caller]
    pub fn prints(&self, expected: &str) -> &Self {
        assert!(self.stdout == expected.trim_start_matches('\n'), "expected:{expected}\n{self}");
        self
    }

    /// Asserts a difference, and all that follows the header of the object `shop/web`.
    #[track_caller]
    pub fn prints_body(&self, expected: &str) -> &Self {
        let body = self.exits(1).stdout.split_once("  namespace: shop\n").map(|(_, body)| body);
        assert!(body == Some(expected.trim_start_matches('\n')), "expected:{expected}\n{self}");
        self
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "expected {text:?} on stdout\n{self}");
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "expected {text:?} on stderr\n{self}");
        self
    }

    /// Asserts that neither stream holds `text`.
    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in\n{self}");
        self
    }
}
