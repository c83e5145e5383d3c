//! One grammar for the paths that users write and the paths that we print:
//!
//! ```text
//! spec.containers[name=app].image
//! Deployment/web:**.annotations["checksum/config"]
//! ```

mod cursor;
mod parse;

use std::fmt;

pub use cursor::Cursor;
pub use parse::{PathError, split_list};

use super::{Text, print};

/// One step down a tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// `["helm.sh/chart"]`: exactly this key.
    Key(Text),
    /// `checksum/*`: a key, or a part of one that has dots. `*` is any text.
    Word(Text),
    /// `**`: any number of steps, or none.
    AnyDepth,
    /// `[0]`
    Index(usize),
    /// `[*]`
    AnyItem,
    /// `[port=53,protocol=UDP]`: the items whose fields have these values.
    Select(Vec<(Text, Text)>),
}

impl Step {
    /// The key, if this step is exactly one.
    pub fn as_key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            _ => None,
        }
    }
}

/// Steps from the root of an object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path {
    /// The objects that the path is for; all of them if there is no scope.
    pub scope: Option<Scope>,
    /// With no steps, the path is the whole object.
    pub steps: Vec<Step>,
}

impl Path {
    /// The path through exactly these keys, in any object.
    pub fn of_keys(keys: &[&str]) -> Self {
        Self { scope: None, steps: keys.iter().map(|&key| Step::Key(key.into())).collect() }
    }
}

/// `Deployment:`, `Deployment/web:` or `Deployment/shop/web:`. Each part may hold `*`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    kind: Text,
    namespace: Option<Text>,
    name: Option<Text>,
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Scope { kind, namespace, name }) = &self.scope {
            out.write_str(kind)?;
            namespace.iter().chain(name).try_for_each(|part| write!(out, "/{part}"))?;
            out.write_str(":")?;
        }
        for (place, step) in self.steps.iter().enumerate() {
            let dot = if place == 0 { "" } else { "." };
            match step {
                // A path that starts with a slash would be taken for a JSON pointer.
                Step::Key(key) if is_bare(key, "_-/") && !(place == 0 && key.starts_with('/')) => {
                    write!(out, "{dot}{key}")?
                }
                Step::Key(key) => write!(out, "[{}]", print::double_quoted(key))?,
                Step::Word(word) => write!(out, "{dot}{word}")?,
                Step::AnyDepth => write!(out, "{dot}**")?,
                Step::Index(index) => write!(out, "[{index}]")?,
                Step::AnyItem => out.write_str("[*]")?,
                Step::Select(fields) => {
                    for (place, (field, value)) in fields.iter().enumerate() {
                        write!(out, "{}{field}=", if place == 0 { '[' } else { ',' })?;
                        if is_bare(value, "_-/.") {
                            out.write_str(value)?;
                        } else {
                            out.write_str(&print::double_quoted(value))?;
                        }
                    }
                    out.write_str("]")?;
                }
            }
        }
        Ok(())
    }
}

fn is_bare(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
