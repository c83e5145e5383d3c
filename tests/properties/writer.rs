//! Writes a tree as YAML in a random mix of styles. It takes little care, so some of the text means
//! something else or nothing at all, as with what people type.

use fastrand::Rng;
use structured_yaml_diff::yaml::{Node, Value, print};

use super::pick;

pub fn yaml(rng: &mut Rng, root: &Node) -> String {
    let mut text = String::new();
    children(rng, root, 0, &mut text);
    text
}

fn children(rng: &mut Rng, node: &Node, indent: usize, out: &mut String) {
    let entries = node.as_map().into_iter().flat_map(|map| map.entries());
    let keyed = entries.map(|(key, value)| (format!("{}:", print::string(key)), value));
    let items = node.as_list().into_iter().flatten().map(|item| ("-".to_owned(), item));
    for (opener, child) in keyed.chain(items) {
        if out.is_empty() || out.ends_with('\n') {
            if rng.u8(..12) == 0 {
                *out += &format!("{}{}\n", " ".repeat(rng.usize(..8)), pick(rng, &["", "# a: 'b"]));
            }
            *out += &" ".repeat(indent);
        }
        *out += &opener;
        let comment = pick(rng, &["", "", "", "", "", " ", " # c: d"]);
        if !child.has_children() {
            *out += &format!(" {}\n", scalar(rng, child, indent, comment));
        } else if opener == "-" && rng.u8(..8) > 0 {
            out.push(' ');
            children(rng, child, indent + 2, out);
        } else {
            let may_be_flush = opener != "-" && child.as_list().is_some();
            let step = pick(rng, if may_be_flush { &[0, 0, 2] } else { &[1, 2, 4] });
            *out += &format!("{comment}\n");
            children(rng, child, indent + step, out);
        }
    }
}

fn scalar(rng: &mut Rng, node: &Node, indent: usize, comment: &str) -> String {
    let Value::String(text) = node.value() else {
        return format!("{}{comment}", print::one_line(node));
    };
    let line_break = format!("\n{}", " ".repeat(indent + pick(rng, &[1, 2, 2, 2, 4])));
    let written = match rng.u8(..8) {
        0..3 => {
            let header = pick(rng, &["|", "|", "|-", "|-", "|+", "|2", "|1-", ">", ">-"]);
            let lines = format!("\n{text}").replace('\n', &line_break);
            let lines = lines.replace(&format!("{line_break}\n"), "\n\n");
            return format!("{header}{}", if rng.bool() { lines.trim_end() } else { &lines });
        }
        3 => format!("'{}'", text.replace('\'', "''").replace('\n', &format!("\n{line_break}"))),
        _ => print::string(text).into_owned(),
    };
    let wrapped = written.replacen(' ', &line_break, pick(rng, &[0, 0, 1, 3]));
    wrapped + comment
}

/// `text` with a few characters or lines added, dropped or copied.
pub fn mangled(rng: &mut Rng, text: &str) -> String {
    const SLIPS: &[&str] = &[
        " ", "  ", "\n", "\n\n", "\n ", ":", ": ", "- ", "-", "#", " #", "'", "\"", "\\", "|", ">",
        "{", "}", "[", "]", "&a ", "*a", "? ", "\t", "\r", "\n---\n", "\n...\n", "<<: ", "~",
        ".inf",
    ];
    let mut text = text.to_owned();
    for _ in 0..rng.u8(1..4) {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let next = text.ceil_char_boundary(at + 1);
        match rng.u8(..5) {
            0 => text.replace_range(at..next, ""),
            1 => {
                text.replace_range(line_start..at.min(text.ceil_char_boundary(line_start + 2)), "")
            }
            2 => text.insert_str(line_start, &(text[line_start..at].to_owned() + "\n")),
            _ => text.insert_str(at, pick(rng, SLIPS)),
        }
    }
    text
}
