//! What the benchmarks share.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// The folders below the one on the command line that hold a `LIVE-1` and a `MERGED-1`.
pub fn cases() -> Vec<PathBuf> {
    let Some(corpus) = std::env::args().skip(1).find(|word| !word.starts_with('-')) else {
        eprintln!("Name a folder of cases, each with the LIVE-1 and MERGED-1 of a kubectl diff.");
        std::process::exit(2);
    };
    let folders = std::fs::read_dir(&corpus).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<PathBuf> = folders.filter(|case| case.join("LIVE-1").is_dir()).collect();
    assert!(!cases.is_empty(), "{corpus} holds no cases");
    cases.sort();
    cases
}

/// The formatter as `install.sh` builds it, or the one that `FORMATTER` names.
pub fn formatter() -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::var_os("FORMATTER").map(PathBuf::from).unwrap_or_else(|| {
            let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed");
            let mut install = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"));
            assert!(
                install
                    .arg("--prefix")
                    .arg(&prefix)
                    .stdout(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
            prefix.join("bin/kubectl-structured-yaml-diff")
        })
    });
    Command::new(&*PROGRAM)
}

pub fn on_case(mut command: Command, case: &Path) -> Command {
    command.current_dir(case).args(["LIVE-1", "MERGED-1"]);
    command
}

pub fn name(case: &Path) -> String {
    case.file_name().unwrap().to_string_lossy().into()
}

/// What a differ prints. It must find a difference.
pub fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(
        output.status.code(),
        Some(1),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}
