//! Recovers the arguments that kubectl drops.
//!
//! Given `KUBECTL_EXTERNAL_DIFF="kubectl-structured-yaml-diff --mask spec.pin"`, kubectl runs the
//! program with its two folders and `--mask`. It drops, in silence, every word that holds anything
//! but letters, digits, `-` and `=`.

use std::ffi::OsString;
use std::path::Path;

use crate::input::are_kubectl_folders;

/// `arguments` with the words of `KUBECTL_EXTERNAL_DIFF` in full, if kubectl made them from it.
/// Under a wrapper script, they are the script's business and stay as they are.
pub fn restore_arguments(arguments: Vec<OsString>) -> Vec<OsString> {
    let ([program, from, to, passed @ ..], Ok(command)) =
        (&arguments[..], std::env::var("KUBECTL_EXTERNAL_DIFF"))
    else {
        return arguments;
    };
    let mut words = command.split(' ').filter(|word| !word.is_empty());
    let names_us = words.next().map(|word| Path::new(word).file_stem())
        == Some(Path::new(program).file_stem());
    let mut unmatched = words.clone();
    let passed_only_its_words =
        passed.iter().all(|argument| unmatched.any(|word| argument == word));
    if !names_us || !passed_only_its_words || !are_kubectl_folders(from.as_ref(), to.as_ref()) {
        return arguments;
    }
    arguments[..3].iter().cloned().chain(words.map(OsString::from)).collect()
}
