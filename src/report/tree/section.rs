//! What stands around a body: the separator, the names and the notes.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::write_body;
use crate::diff::Subject;
use crate::report::block::{Action, Block};
use crate::report::budget::Divisible;
use crate::report::fold::Section;
use crate::report::options::Style;
use crate::report::units::{Surroundings, Unit};
use crate::yaml::print;

pub fn write(out: &mut String, section: &Section, style: Style) {
    write_separator(out, section);
    write_sharers(out, section);
    write_body(out, &section.body, style);
    write_notes(out, section);
}

/// The section with what matters most at its start, for a budget to cut its end off.
pub fn riskiest_first(section: &Section, style: Style) -> Divisible {
    let mut text = String::new();
    write_separator(&mut text, section);
    let is_urgent = |unit: &Unit| unit.is_header || section.risk_of(unit).is_urgent();
    let urgent: Vec<bool> = section.body.units().iter().map(is_urgent).collect();
    let is_mixed = urgent.contains(&true) && urgent.contains(&false);
    let mut gist_end = None;
    if is_mixed && section.blocks[0].action == Action::Changed {
        write_body(&mut text, &section.body.only(urgent.iter().copied(), Surroundings::All), style);
        gist_end = Some(text.len());
        text += "# its other changes:\n";
        write_body(
            &mut text,
            &section.body.only(urgent.iter().map(|it| !it), Surroundings::Keys),
            style,
        );
    } else {
        write_body(&mut text, &section.body, style);
    }
    write_notes(&mut text, section);
    write_sharers(&mut text, section);
    Divisible { gist_end: gist_end.unwrap_or(text.len()), text }
}

fn write_separator(out: &mut String, section: &Section) {
    let Some(block @ Block { subject, ordinal, .. }) = section.owner() else {
        let class = section.blocks[0].class().map(|class| format!("{}: ", class.name()));
        let (class, count) = (class.unwrap_or_default(), section.blocks.len());
        _ = writeln!(out, "--- # {class}the same change in {count} objects");
        return;
    };
    let mut words = Vec::from_iter(Some(block.word().to_owned()).filter(|word| word != "changed"));
    words.extend(block.stated_verdict().map(ToString::to_string));
    words.extend(block.found.as_ref().and_then(|it| Some(it.failure.as_ref()?.0.to_owned())));
    words.extend(block.within.iter().map(|place| format!("in {place}")));
    out.extend(["---", if words.is_empty() { "" } else { " # " }, &words.join(", "), "\n"]);
    _ = match (subject, ordinal) {
        (Subject::Object(_), None) => Ok(()),
        (Subject::Object(_), Some(nth)) => writeln!(out, "# object {nth} with this identity"),
        (Subject::Yaml(_), None) => writeln!(out, "# file: {subject}"),
        (Subject::Yaml(_), Some(nth)) => writeln!(out, "# file: {subject}, document {nth}"),
        (Subject::OtherFile(_), _) => {
            writeln!(out, "# file: {subject}, not shown as it is not YAML")
        }
    };
}

/// `# Service/shop: web, web-headless`, for each kind and namespace.
fn write_sharers(out: &mut String, section: &Section) {
    let mut names: BTreeMap<(&str, &str, &str), Vec<&str>> = BTreeMap::new();
    for block in section.blocks.iter().filter(|_| section.owner().is_none()) {
        if let Subject::Object(it) = &block.subject {
            names.entry((&it.kind, &it.group, &it.namespace)).or_default().push(&it.name);
        }
    }
    let mut groups: Vec<(&str, &str)> =
        names.keys().map(|&(kind, group, _)| (kind, group)).collect();
    groups.dedup();
    for ((kind, group, namespace), names) in names {
        let is_ambiguous =
            groups.iter().any(|it| it.0 == kind && it.1 != group) && !group.is_empty();
        let kind = &if is_ambiguous { format!("{kind}.{group}") } else { kind.to_owned() };
        let slash = if namespace.is_empty() { "" } else { "/" };
        let names: Vec<_> = names.into_iter().map(print::string).collect();
        let (kind, namespace) = (print::harmless(kind), print::harmless(namespace));
        _ = writeln!(out, "# {kind}{slash}{namespace}: {}", names.join(", "));
    }
}

fn write_notes(out: &mut String, section: &Section) {
    if section.owner().is_some_and(|block| !section.body.differs() && block.body.differs()) {
        out.push_str("# its changes are shared with other objects\n");
    }
    for note in section.owner().into_iter().flat_map(Block::comments) {
        out.extend(["# ", &note, "\n"]);
    }
}
