//! Fits a report into a limit. Risk decides what stays, and a section shrinks before it goes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::counts;
use super::fold::Section;
use super::risk::{self, Risk};
use super::tokens::estimate_tokens;
use crate::yaml::print;

/// A part of a section holds at least its header and a change: this many lines, or these bytes.
const MIN_PART_LINES: usize = 10;
const MIN_PART_BYTES: usize = 700;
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
                let is_worth_it = end > 40 && self.share(&stub) <= left;
                return start + if is_worth_it { &stub } else { "" } + &notice(line_count - place);
            }
            (start, left) = (start + line, left - cost);
        }
        start
    }
}

fn notice(lines: usize) -> String {
    format!("# … lines left out: {lines}\n")
}

/// One section, in the forms that a format has for it.
pub struct Piece<'r> {
    pub section: Section<'r>,
    pub risk: Risk,
    pub line: String,
    pub whole: String,
    pub divisible: Option<Divisible>,
    /// What the format prints around any form but the line.
    pub frame: String,
}

/// A section with its riskiest lines first, to be cut at any line.
pub struct Divisible {
    pub text: String,
    /// Where the lines that make it urgent end.
    pub gist_end: usize,
}

impl From<String> for Divisible {
    fn from(text: String) -> Self {
        Self { gist_end: text.len(), text }
    }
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
        let mut start = removed;
        for level in pieces[removed..urgent].chunk_by(|a, b| a.risk == b.risk) {
            // What must be cut gets half, so that it does not starve the next level.
            plan.expand(start..start + level.len(), Self::try_gist, 0.5);
            start += level.len();
        }
        plan.name(urgent..all);
        plan.expand(removed..urgent, Self::try_whole, 1.0);
        plan.expand(urgent..all, Self::try_whole, 1.0);
        // The line of a removed object says nearly all.
        plan.expand(0..removed, Self::try_whole, 1.0);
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

    fn try_whole(&mut self, place: usize) -> bool {
        self.try_keep(place, Kept::Whole, self.costs[place].whole)
    }

    fn try_part(&mut self, place: usize, part: String) -> bool {
        let cost = self.costs[place].frame + self.limit.share(&part);
        if cost >= self.costs[place].whole {
            self.try_whole(place)
        } else {
            self.try_keep(place, Kept::Part(part), cost)
        }
    }

    fn try_gist(&mut self, place: usize) -> bool {
        match self.pieces[place].divisible.as_ref().map(|it| it.text.split_at(it.gist_end)) {
            None | Some((_, "")) => self.try_whole(place),
            Some((gist, rest)) => {
                self.try_part(place, gist.to_owned() + &notice(rest.lines().count()))
            }
        }
    }

    /// Grows the named pieces by `attempt`. Those that it fails on divide `share` of what is left.
    fn expand(&mut self, places: Range<usize>, attempt: fn(&mut Self, usize) -> bool, share: f64) {
        let too_long: Vec<usize> = places
            .filter(|&place| self.kept[place].0 != Kept::Nothing && !attempt(self, place))
            .collect();
        let floor = self.left * (1.0 - share);
        for (done, &place) in too_long.iter().enumerate() {
            let Some(Divisible { text, .. }) = &self.pieces[place].divisible else { continue };
            let head: usize = text.split_inclusive('\n').take(MIN_PART_LINES).map(str::len).sum();
            let head = text[..text.floor_char_boundary(head.min(MIN_PART_BYTES))].to_owned();
            let least = self.limit.share(&(head + &notice(usize::MAX)));
            let (spent, free) = (self.kept[place].1 - self.costs[place].frame, self.left - floor);
            if least <= spent + free {
                let fair = spent + free / (too_long.len() - done) as f64;
                self.try_part(place, self.limit.start_of(text, fair.max(least)));
            }
        }
    }
}
