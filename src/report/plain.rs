//! The formats that are one section after another: tree, unified and summary.

use std::fmt::Write;

use super::budget::{self, Kept, Limit, Piece, TooFewTokens};
use super::fold::{self, Section};
use super::{Format, Report, risk, summary, tree, unified};
use crate::parallel;

pub fn render(report: &Report, max_tokens: Option<usize>) -> Result<String, TooFewTokens> {
    let has_count = report.format != Format::Unified || report.preamble.is_some();
    let count = if has_count { report.closing() } else { String::new() };
    let sections = sections(report);
    let mut text = written(report, &sections) + &count;
    text.insert_str(0, &report.opening());
    let Some(limit) = max_tokens.map(Limit::tokens).filter(|limit| limit.share(&text) > 1.0) else {
        return Ok(text);
    };

    let pieces: Vec<Piece> = (risk::ranked(sections).into_iter())
        .map(|(risk, section)| {
            let whole = written(report, std::slice::from_ref(&section));
            let divisible = match report.format {
                Format::Tree => Some(tree::riskiest_first(&section, report.style)),
                Format::Unified => Some(whole.clone().into()),
                _ => None,
            };
            let line = format!("# {}\n", summary::line(&section, risk));
            Piece { section, risk, line, whole, divisible, frame: String::new() }
        })
        .collect();
    budget::fit(&pieces, limit, |kept| {
        let all = || pieces.iter().zip(kept);
        let mut text: String = all().filter_map(|(piece, kept)| kept.text(piece)).collect();
        if !text.is_empty() && report.format == Format::Tree && kept.contains(&Kept::Line) {
            text += "--- # a line each\n";
        }
        text.extend(all().filter(|(_, kept)| **kept == Kept::Line).map(|(it, _)| it.line.as_str()));
        _ = writeln!(text, "# over the token budget: {}", budget::shortfall(&pieces, kept));
        report.opening() + &text + &count
    })
}

pub fn sections(report: &Report) -> Vec<Section<'_>> {
    match report.format {
        Format::Summary => report.blocks.iter().map(Section::whole).collect(),
        _ => fold::sections(&report.blocks, report.style.extent),
    }
}

pub fn written(report: &Report, sections: &[Section]) -> String {
    const BATCH: usize = 32;
    let sides = report.preamble.as_ref().map_or(["live", "merged"], |it| it.purpose.sides());
    let texts = parallel::map(sections.chunks(BATCH).collect(), |sections| {
        let mut text = String::new();
        for section in sections {
            match report.format {
                Format::Unified => {
                    unified::write(&mut text, section.blocks[0], sides, report.style)
                }
                Format::Summary => text.extend([&summary::with_verdict(section.blocks[0]), "\n"]),
                _ => tree::write(&mut text, section, report.style),
            }
        }
        text
    });
    texts.concat()
}
