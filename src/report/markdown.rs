//! The Markdown format, for a pull request: a count, a table, and the tree in `diff` fences.

use std::fmt::Write;

use super::block::Block;
use super::budget::{self, Kept, Limit, Piece, TooFewTokens};
use super::fold::{self, Section};
use super::{Inventory, Report, risk, tree};

/// GitHub refuses a longer comment. It counts characters, of which there are never more.
const MAX_BYTES: usize = 65_536;
/// With more objects than this, each diff is folded away.
const MAX_OPEN_OBJECTS: usize = 20;
/// How many errors, and how many warnings, stand at the top. Standard error has them all.
const MAX_ALERTS: usize = 10;
const CHANGES_HEAD: &str = "\n| Object | Action | Disruption |\n|---|---|---|\n";
const FINDINGS_HEAD: &str = "\n| Object | Finding | Release |\n|---|---|---|\n";

pub fn render(report: &Report, max_tokens: Option<usize>) -> Result<String, TooFewTokens> {
    let is_long = report.blocks.len() > MAX_OPEN_OBJECTS;
    let sections = risk::ranked(fold::sections(&report.blocks, report.style.extent));
    let pieces: Vec<Piece> = (sections.into_iter())
        .map(|(risk, section)| {
            let mut whole = String::new();
            tree::write(&mut whole, &section, report.style);
            let line = row(&section);
            let frame = line.clone() + &if is_long { details(&section, "") } else { String::new() };
            let divisible = Some(tree::riskiest_first(&section, report.style));
            Piece { section, risk, line, whole, divisible, frame }
        })
        .collect();
    let assemble = |kept: &[Kept]| page(report, &pieces, kept, is_long);
    let limit = Limit { tokens: max_tokens, bytes: Some(MAX_BYTES) };
    let whole = assemble(&vec![Kept::Whole; pieces.len()]);
    if limit.share(&whole) <= 1.0 { Ok(whole) } else { budget::fit(&pieces, limit, assemble) }
}

fn page(report: &Report, pieces: &[Piece], kept: &[Kept], is_long: bool) -> String {
    let mut page =
        alerts("Error, so this diff is incomplete", report.errors.iter().map(String::as_str));
    page += &alerts("Attention", report.headlines().iter().map(String::as_str));
    page += &alerts("Warning", report.warnings.iter().map(String::as_str));
    _ = match report.has_differences() || !report.errors.is_empty() {
        true => writeln!(page, "**{}**", report.count()),
        false => writeln!(page, "**No differences** ({})", report.count()),
    };
    let releases = report.inventory().into_iter().flat_map(Inventory::release_lines);
    page.extend(
        report.remarks().into_iter().chain(releases).map(|remark| format!("\n{}\n", code(&remark))),
    );
    let is_whole = kept.iter().all(|kept| *kept == Kept::Whole);
    let named = || pieces.iter().zip(kept).filter(|(_, kept)| **kept != Kept::Nothing);
    let rows: String = if is_whole && !is_long {
        let each = risk::ranked(report.blocks.iter().map(Section::whole).collect());
        each.iter().map(|(_, section)| row(section)).collect()
    } else {
        named().map(|(piece, _)| piece.line.as_str()).collect()
    };
    if !rows.is_empty() {
        let has_changes = report.blocks.iter().any(|block| block.verdict.is_some());
        page.extend([if has_changes { CHANGES_HEAD } else { FINDINGS_HEAD }, &rows]);
    }
    let shown: Vec<_> =
        named().filter_map(|(it, kept)| Some((&it.section, kept.text(it)?))).collect();
    if is_long {
        page.extend(shown.iter().map(|(section, text)| details(section, text)));
    } else if !shown.is_empty() {
        page.extend(["\n", &fenced(&shown.iter().map(|(_, text)| *text).collect::<String>())]);
    }
    if !is_whole {
        _ = writeln!(
            page,
            "\n**Too long to show whole:** {}",
            escaped(&budget::shortfall(pieces, kept))
        );
    }
    page
}

fn alerts<'m>(title: &str, messages: impl Iterator<Item = &'m str>) -> String {
    let messages: Vec<&str> = messages.collect();
    let shown =
        messages.iter().take(MAX_ALERTS).map(|it| format!("> **{title}:** {}\n\n", code(it)));
    let more = messages.len().saturating_sub(MAX_ALERTS);
    shown.chain((more > 0).then(|| format!("> …and {more} more\n\n"))).collect()
}

fn row(section: &Section) -> String {
    let Some(block) = section.owner() else {
        return format!("| {} objects | the same change | |\n", section.blocks.len());
    };
    let detail = match (block.disruptive_verdict(), block.disruption(), &block.found) {
        (Some(verdict), ..) => format!("**{}**: {}", verdict.disruption.name(), verdict.reason),
        (_, Some(disruption), _) => disruption.name().to_owned(),
        (.., found) => found.as_ref().map(|found| code(&found.release)).unwrap_or_default(),
    };
    format!("| {} | {} | {detail} |\n", name_of(block), block.word())
}

fn details(section: &Section, text: &str) -> String {
    let shared = || format!("The same change in {} objects", section.blocks.len());
    let title = section.owner().map_or_else(shared, name_of);
    format!("\n<details><summary>{title}</summary>\n\n{}\n</details>\n", fenced(text))
}

fn name_of(block: &Block) -> String {
    code(&block.subject.to_string())
}

/// `text`, which ends in a newline, in a fence that is longer than any in it.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest + 1).max(3));
    format!("{fence}diff\n{text}{fence}\n")
}

/// Inside `<code>`, GitHub makes no link or mention of text, and it works in a table and a summary.
fn code(text: &str) -> String {
    const MAX_BYTES: usize = 600;
    let end = text.floor_char_boundary(MAX_BYTES);
    format!("<code>{}{}</code>", escaped(&text[..end]), if end < text.len() { "…" } else { "" })
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_ascii_punctuation() && !"/.-:,;()".contains(character) {
            true => _ = write!(escaped, "&#{};", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped
}
