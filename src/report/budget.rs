//! Fits a report into a limit. Risk decides what stays, and a section shrinks before it goes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::fold::Section;
use super::risk::{self, Risk};
use super::tally::counts;
use super::tokens::estimate_tokens;
use crate::yaml::print;

/// The share of the limit that urgent sections must leave for the names of the others.
const NAMES_SHARE: f64 = 0.3;
/// A part of a section is worth printing once it has room for this many of its one-line forms.
const MIN_PART_LINES: f64 = 4.0;
/// How many kinds are named among what was left out.
const NAMED_KINDS: usize = 3;

/// Not even the shortest form of the output fits.
#[derive(Debug, thiserror::Error)]
#[error("{limit} tokens are too few; the shortest form of this output takes {needed}")]
pub struct TooFewTokens {
    pub(super) limit: usize,
    pub(super) needed: usize,
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub tokens: Option<usize>,
    pub bytes: Option<usize>,
}

impl Limit {
    pub fn tokens(tokens: usize) -> Self {
        Self { tokens: Some(tokens), bytes: None }
    }

    /// How much of the limit `text` takes; 1 is all of it.
    pub fn share(self, text: &str) -> f64 {
        let tokens =
            self.tokens.map_or(0.0, |most| estimate_tokens(text) as f64 / (most as f64).max(0.5));
        tokens.max(self.bytes.map_or(0.0, |most| text.len() as f64 / most as f64))
    }

    /// The start of `text` that takes at most `room`, with a line that says how much is missing.
    pub fn start_of(self, text: &str, room: f64) -> String {
        let notice = |lines: usize| format!("# … cut short; lines left out: {lines}\n");
        let line_count = text.lines().count();
        let mut left = room - self.share(&notice(line_count));
        let mut start = String::new();
        for (place, line) in text.split_inclusive('\n').enumerate() {
            let cost = self.share(line);
            if cost > left {
                // One very long line should not leave the room empty.
                let end =
                    line.floor_char_boundary((line.len() as f64 * 0.9 * left / cost) as usize);
                let stub = format!("{}…\n", &line[..end]);
                let is_worth_it = end > 200 && self.share(&stub) <= left;
                return start + if is_worth_it { &stub } else { "" } + &notice(line_count - place);
            }
            (start, left) = (start + line, left - cost);
        }
        start
    }
}

/// One section, in the forms that a format has for it.
pub struct Piece<'r> {
    pub section: Section<'r>,
    pub risk: Risk,
    pub line: String,
    pub whole: String,
    /// The same with its riskiest lines first, to be cut at any line. `None` if it cannot be cut.
    pub divisible: Option<String>,
    /// What the format prints around any form but the line.
    pub frame: String,
}

/// How much of a piece is printed.
#[derive(Clone, PartialEq)]
pub enum Kept {
    Nothing,
    Line,
    Part(String),
    Whole,
}

impl Kept {
    /// The lines to print of `piece`, if it is more than named.
    pub fn text<'a>(&'a self, piece: &'a Piece) -> Option<&'a str> {
        match self {
            Self::Whole => Some(&piece.whole),
            Self::Part(text) => Some(text),
            Self::Nothing | Self::Line => None,
        }
    }
}

/// What `assemble` makes of as much of `pieces` as fits. They are in order of risk.
pub fn fit(
    pieces: &[Piece],
    limit: Limit,
    assemble: impl Fn(&[Kept]) -> String,
) -> Result<String, TooFewTokens> {
    let bare = assemble(&vec![Kept::Nothing; pieces.len()]);
    let costs: Vec<Costs> = pieces.iter().map(|piece| Costs::of(piece, limit)).collect();
    let mut room = 1.0 - limit.share(&bare);
    // What stands around the pieces depends on which are kept, so the first try may be too long.
    let mut caution = 1.0;
    while room > 0.0 {
        let text = assemble(&Plan::make(pieces, &costs, limit, room));
        match limit.share(&text) - 1.0 {
            excess if excess > 0.0 => (room, caution) = (room - excess * caution, caution * 2.0),
            _ => return Ok(text),
        }
    }
    let too_few =
        TooFewTokens { limit: limit.tokens.unwrap_or_default(), needed: estimate_tokens(&bare) };
    if limit.share(&bare) <= 1.0 { Ok(bare) } else { Err(too_few) }
}

/// `2 cut short, 5 shrunk to a line, 9 left out (6 ConfigMap, 3 Service)`.
pub fn shortfall(pieces: &[Piece], kept: &[Kept]) -> String {
    let mut kinds: BTreeMap<&str, usize> = BTreeMap::new();
    for (piece, _) in pieces.iter().zip(kept).filter(|(_, kept)| **kept == Kept::Nothing) {
        *kinds.entry(piece.section.owner().map_or("shared", risk::kind)).or_default() += 1;
    }
    let mut kinds: Vec<_> =
        kinds.into_iter().map(|(kind, count)| (count, print::harmless(kind))).collect();
    kinds.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let more = if kinds.len() > NAMED_KINDS { ", …" } else { "" };
    let left_out = format!("left out ({}{more})", counts(kinds.into_iter().take(NAMED_KINDS)));
    let count = |test: fn(&Kept) -> bool| kept.iter().filter(|kept| test(kept)).count();
    counts([
        (count(|kept| matches!(kept, Kept::Part(_))), "cut short"),
        (count(|kept| *kept == Kept::Line), "shrunk to a line"),
        (count(|kept| *kept == Kept::Nothing), &left_out),
    ])
}

#[derive(Clone, Copy)]
struct Costs {
    line: f64,
    whole: f64,
    frame: f64,
}

impl Costs {
    fn of(piece: &Piece, limit: Limit) -> Self {
        let frame = limit.share(&piece.frame);
        Self { line: limit.share(&piece.line), whole: frame + limit.share(&piece.whole), frame }
    }
}

struct Plan<'a> {
    pieces: &'a [Piece<'a>],
    costs: &'a [Costs],
    limit: Limit,
    /// What is kept of each piece, and what that costs.
    kept: Vec<(Kept, f64)>,
    left: f64,
}

impl<'a> Plan<'a> {
    fn make(pieces: &'a [Piece], costs: &'a [Costs], limit: Limit, room: f64) -> Vec<Kept> {
        let kept = vec![(Kept::Nothing, 0.0); pieces.len()];
        let mut plan = Self { pieces, costs, limit, kept, left: room };
        let end_of = |risk: Risk| pieces.partition_point(|piece| piece.risk <= risk);
        let (removed, urgent, all) = (end_of(Risk::Removed), end_of(Risk::Image), pieces.len());

        plan.name(0..urgent);
        let names: f64 = costs[urgent..].iter().map(|costs| costs.line).sum();
        let reserved = names.min(NAMES_SHARE * room).min(plan.left);
        plan.left -= reserved;
        // At first a piece that must be cut gets half, so that it does not starve the next level.
        let mut start = removed;
        for level in pieces[removed..urgent].chunk_by(|a, b| a.risk == b.risk) {
            plan.expand(start..start + level.len(), 0.5);
            start += level.len();
        }
        plan.left += reserved;
        plan.name(urgent..all);
        plan.expand(removed..urgent, 1.0);
        plan.expand(urgent..all, 1.0);
        // The line of a removed object says nearly all.
        plan.expand(0..removed, 1.0);
        plan.kept.into_iter().map(|(kept, _)| kept).collect()
    }

    /// Keeps the piece at `place` as `kept`, if there is room.
    fn try_keep(&mut self, place: usize, kept: Kept, cost: f64) -> bool {
        let extra = cost - self.kept[place].1;
        let fits = extra <= self.left;
        if fits {
            (self.kept[place], self.left) = ((kept, cost), self.left - extra);
        }
        fits
    }

    fn name(&mut self, places: Range<usize>) {
        for place in places {
            self.try_keep(place, Kept::Line, self.costs[place].line);
        }
    }

    /// Keeps whole what fits. The others divide `share` of what is then left.
    fn expand(&mut self, places: Range<usize>, share: f64) {
        let mut too_long = Vec::new();
        for place in places {
            if self.kept[place].0 != Kept::Nothing
                && !self.try_keep(place, Kept::Whole, self.costs[place].whole)
            {
                too_long.push(place);
            }
        }
        let floor = self.left * (1.0 - share);
        for (done, &place) in too_long.iter().enumerate() {
            let (Costs { line, frame, .. }, spent) = (self.costs[place], self.kept[place].1);
            let (least, most) = (frame + MIN_PART_LINES * line, spent + self.left - floor);
            let fair = spent + (self.left - floor) / (too_long.len() - done) as f64;
            if let Some(text) = self.pieces[place].divisible.as_ref().filter(|_| least <= most) {
                let part = self.limit.start_of(text, fair.max(least) - frame);
                let cost = frame + self.limit.share(&part);
                self.try_keep(place, Kept::Part(part), cost);
            }
        }
    }
}
