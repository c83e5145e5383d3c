//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses some of it")]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

use wait4::Wait4;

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

/// A program as `install.sh` builds it, or the one in the folder that `PROGRAMS` names.
pub fn installed(program: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::var_os("PROGRAMS").map(PathBuf::from).unwrap_or_else(|| {
            let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed");
            let mut install = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"));
            let status = install.arg("--prefix").arg(&prefix).stdout(Stdio::null()).status();
            assert!(status.unwrap().success());
            prefix.join("bin")
        })
    });
    FOLDER.join(program)
}

pub fn formatter() -> Command {
    Command::new(installed("kubectl-structured-yaml-diff"))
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

pub struct Measure {
    pub milliseconds: f64,
    pub peak_megabytes: f64,
}

/// Runs the commands in turn, so that a busy machine slows all alike. Output goes through a pipe,
/// as under kubectl; GNU diff skips its work when it writes to `/dev/null`.
pub fn race<const N: usize>(
    mut commands: [Command; N],
    runs: usize,
    exit_code: i32,
) -> [Measure; N] {
    let mut samples = [(); N].map(|()| (Vec::new(), 0));
    for _ in 0..runs {
        for (command, (times, peak)) in commands.iter_mut().zip(&mut samples) {
            let started = Instant::now();
            #[allow(clippy::zombie_processes, reason = "wait4 waits")]
            let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
            std::io::copy(child.stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap();
            let usage = child.wait4().unwrap();
            times.push(started.elapsed().as_secs_f64() * 1e3);
            assert_eq!(usage.status.code(), Some(exit_code), "{command:?}");
            *peak = usage.rusage.maxrss.max(*peak);
        }
    }
    samples.map(|(times, peak)| Measure {
        milliseconds: median(times),
        peak_megabytes: peak as f64 / 1e6,
    })
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
