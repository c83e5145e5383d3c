//! The settings that are not on the command line: variables, and then `chant.yaml`.

use std::fmt::Display;
use std::str::FromStr;

use clap::ValueEnum;

use super::config_file::ConfigFile;
use crate::yaml::path::{self, Path};
use crate::yaml::{Node, Value, print};

/// A variable or a file that holds something unusable.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {problem}")]
pub struct SettingError {
    pub origin: String,
    pub problem: String,
}

/// The variables, and the file if there is one.
#[derive(Default)]
pub struct Stored {
    pub file: Option<ConfigFile>,
}

impl Stored {
    /// The value of `key`, and where it is from. An empty variable counts as unset.
    fn get(&self, key: &str) -> Option<(Node, String)> {
        let variable = key.to_ascii_uppercase();
        if let Some(text) = std::env::var_os(&variable).filter(|text| !text.is_empty()) {
            return Some((text.to_string_lossy().trim().into(), variable));
        }
        let file = self.file.as_ref()?;
        let value = file.root.get(key).filter(|value| !value.is_null())?;
        Some((value.clone(), format!("{}: {key}", file.name)))
    }

    /// The value of `key`, unless a flag gave one.
    pub fn unless<T>(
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

    pub fn paths(&self, key: &str, default: &str) -> Result<Vec<Path>, SettingError> {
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

pub fn count(text: &str) -> Result<usize, String> {
    text.parse().map_err(|_| "a whole number of zero or more".to_owned())
}

pub fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(text, true).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<String> = choices.map(|choice| choice.get_name().to_owned()).collect();
        format!("one of {}", names.join(", "))
    })
}

pub fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("true or false".to_owned()),
    }
}
