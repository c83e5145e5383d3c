//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use super::settings::Colour;

/// Whether output should be coloured. `auto` asks for a terminal, and honours `NO_COLOR`.
pub fn wants_colour(colour: Colour) -> bool {
    match colour {
        Colour::Auto => AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        Colour::Always => true,
        Colour::Never => false,
    }
}

/// Writes the result. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// The script with which `shell` completes `command`.
pub fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> String {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Writes one line to standard error. If that fails too, only the exit code is left to tell.
pub fn tell(level: &str, message: impl Display) {
    _ = io::stderr().write_all(format!("{level}: {message}\n").as_bytes());
}

/// The result of `work`, unless it panics. Rust's message may quote the text at hand, so only the
/// place is told. The YAML library's panics are caught further in, and become errors of their own.
pub fn guarded<R>(work: impl FnOnce() -> R) -> Option<R> {
    std::panic::set_hook(Box::new(|panic| {
        if let Some(place) = panic.location().filter(|place| !place.file().contains("libyaml")) {
            tell("error", format_args!("internal fault at {place}; please report it"));
        }
    }));
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).ok()
}
