//! Decodes the three ways in which Kubernetes prints a long string. They only need their lines
//! joined, and the YAML library, which goes by character, takes ten times as long over it.

/// The string that `written` stands for in an entry at `column`, unless the library must say.
/// [`scan`](super::scan) has checked it, and it runs to the start of the next entry's line.
pub fn common_scalar(written: &str, column: usize) -> Option<String> {
    let (first_line, rest) = written.split_once('\n')?;
    match first_line.as_bytes() {
        b"|" => literal(rest, column).map(|text| text + "\n"),
        b"|-" => literal(rest, column),
        [b'\'', ..] if !written.contains("''") => {
            written[1..].split_once('\'').map(|(inside, _)| fold(inside))
        }
        [b'|' | b'>' | b'"' | b'\'', ..] => None,
        // A `#` may start a comment.
        _ => (!written.contains('#')).then(|| fold(written.trim_ascii_end())),
    }
}

/// The lines of a `|` block without their indentation, or any line breaks at the end.
fn literal(lines: &str, column: usize) -> Option<String> {
    let indent = &lines[..lines.len() - lines.trim_start_matches(' ').len()];
    if indent.len() <= column {
        return None;
    }
    let mut text = String::with_capacity(lines.len());
    for line in lines.trim_end_matches('\n').split_inclusive('\n') {
        text += if line == "\n" { line } else { line.strip_prefix(indent)? };
    }
    text.truncate(text.trim_end_matches('\n').len());
    Some(text)
}

/// Joins lines with a space, or with a line break for each blank line between them.
fn fold(lines: &str) -> String {
    let mut text = String::with_capacity(lines.len());
    let mut rest = lines;
    while let Some((line, after)) = rest.split_once('\n') {
        text += line.trim_ascii_end();
        rest = after.trim_ascii_start();
        match after[..after.len() - rest.len()].matches('\n').count() {
            0 => text.push(' '),
            blank_lines => text.extend(std::iter::repeat_n('\n', blank_lines)),
        }
    }
    text + rest
}
