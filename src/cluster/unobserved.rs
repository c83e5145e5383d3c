//! Why something could not be read.

use std::error::Error;
use std::fmt;

use crate::kinds::secret_text::without_secrets;
use crate::yaml::print;

/// A read that failed. It says nothing about whether the object exists.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}: {message}")]
pub struct Unobserved {
    /// The kind of failure.
    pub reason: Reason,
    /// The server's own words if it had any, on one line and without secrets.
    pub message: String,
}

/// The kinds of failure, which call for different remedies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// There are no credentials, or the server does not accept them.
    NoCredentials,
    /// An environment does not allow the connection.
    Refused,
    /// The user lacks the right.
    Forbidden,
    /// The server is unreachable, or its answer is of no use.
    ReadFailed,
    /// The server did not answer in time.
    TimedOut,
}

impl Reason {
    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoCredentials => "no-credentials",
            Self::Refused => "refused",
            Self::Forbidden => "forbidden",
            Self::ReadFailed => "read-failed",
            Self::TimedOut => "timed-out",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl Unobserved {
    /// A failure for `reason`. The message may be anyone's text.
    pub fn new(reason: Reason, message: impl fmt::Display) -> Self {
        const MAX_BYTES: usize = 1000;
        let message = without_secrets(&message.to_string());
        let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
        let end = line.floor_char_boundary(MAX_BYTES);
        let rest = if end < line.len() { "…" } else { "" };
        Self { reason, message: print::harmless(&line[..end]).into_owned() + rest }
    }

    /// A failure that has no reason of its own.
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(Reason::ReadFailed, message)
    }
}

/// The last cause of `error`. Those before it only name the libraries that it passed through.
pub(super) fn root_cause<'e>(error: &'e (dyn Error + 'static)) -> &'e (dyn Error + 'static) {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error)
}
