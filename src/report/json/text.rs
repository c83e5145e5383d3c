//! Prints JSON.

use std::fmt::Write;

use serde::Serialize;

use crate::yaml::print;

/// `value` as JSON in which nothing can act on a terminal.
pub fn text(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("every key is a string") + "\n";
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if character != '\n' && print::is_invisible(character) {
            character
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|it| _ = write!(safe, "\\u{it:04x}"));
        } else {
            safe.push(character);
        }
    }
    safe
}
