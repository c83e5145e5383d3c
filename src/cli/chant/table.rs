//! The output of the commands that print no diff: a table for people, or JSON.

use serde::Serialize;

use super::Result;
use crate::cli::streams;
use crate::report::json_text;
use crate::yaml::print;

const GAP: usize = 2;

#[derive(clap::Args)]
pub struct Output {
    /// The format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Form,
    /// The same as --output json
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Table,
    Json,
}

impl Output {
    pub fn is_json(&self) -> bool {
        self.json || matches!(self.output, Form::Json)
    }

    /// Prints `data` as JSON, or else what `text` makes of it.
    pub fn print<T: Serialize>(&self, data: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
        Ok(streams::print(&if self.is_json() { json_text(data) } else { text(data) })?)
    }
}

/// `rows` in aligned columns.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let harmless = |row: [String; N]| row.map(|cell| print::harmless(&cell).into_owned());
    let rows: Vec<[String; N]> = rows.into_iter().map(harmless).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count() + GAP).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count()));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
