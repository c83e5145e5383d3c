//! The outline of a Go template: its `{{ actions }}`, and the blocks that they open and close.
//! It only tells where to look. What a template does is learnt by rendering it.

use std::ops::Range;

pub struct Template {
    pub text: String,
    /// In order, with their braces.
    actions: Vec<Range<usize>>,
    blocks: Vec<Block>,
}

/// From an `if`, `with`, `range` or `define` to its `end`.
pub struct Block {
    pub span: Range<usize>,
    /// The code that opens it, and that of each `else`.
    pub heads: Vec<String>,
}

impl Template {
    pub fn new(text: String) -> Self {
        let mut actions: Vec<Range<usize>> = Vec::new();
        let end_of = |actions: &[Range<usize>]| actions.last().map_or(0, |it| it.end);
        while let Some(start) = text[end_of(&actions)..].find("{{").map(|at| at + end_of(&actions))
        {
            actions.push(start..start + action_length(&text[start..]));
        }
        let (mut open, mut blocks) = (Vec::<Block>::new(), Vec::new());
        for action in &actions {
            let code = code_of(&text[action.clone()]);
            match keyword(code) {
                "if" | "with" | "range" | "define" | "block" => {
                    open.push(Block { span: action.clone(), heads: vec![code.into()] });
                }
                "else" => open.last_mut().into_iter().for_each(|it| it.heads.push(code.into())),
                "end" => blocks
                    .extend(open.pop().map(|it| Block { span: it.span.start..action.end, ..it })),
                _ => {}
            }
        }
        Self { text, actions, blocks }
    }

    /// The code of each action that starts within `span`.
    pub fn code_in(&self, span: Range<usize>) -> impl Iterator<Item = &str> {
        let [first, end] =
            [span.start, span.end].map(|at| self.actions.partition_point(|it| it.start < at));
        self.actions[first..end]
            .iter()
            .map(|it| code_of(&self.text[it.clone()]))
            .filter(|it| !it.is_empty())
    }

    pub fn all_code(&self) -> impl Iterator<Item = &str> {
        self.code_in(0..self.text.len())
    }

    pub fn is_in_action(&self, offset: usize) -> bool {
        let next = self.actions.partition_point(|action| action.end <= offset);
        self.actions.get(next).is_some_and(|action| action.start <= offset)
    }

    /// The name and the span of each `define`.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let blocks = self.blocks.iter().filter(|block| block.keyword() == "define");
        blocks.filter_map(|block| Some((quoted(&block.heads[0]).next()?, block.span.clone())))
    }

    /// The blocks around `offset`, the innermost first.
    pub fn blocks_around(&self, offset: usize) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.span.contains(&offset))
    }
}

impl Block {
    pub fn keyword(&self) -> &str {
        keyword(&self.heads[0])
    }
}

/// The strings in `code`.
pub fn quoted(code: &str) -> impl Iterator<Item = &str> {
    code.split('"').skip(1).step_by(2)
}

/// Whether `line` is one action that only steers, and prints nothing itself.
pub fn is_control(line: &str) -> bool {
    let (line, words) = (line.trim(), ["if", "with", "range", "else", "end", ""]);
    line.starts_with("{{")
        && action_length(line) == line.len()
        && words.contains(&keyword(code_of(line)))
}

fn keyword(code: &str) -> &str {
    code.split([' ', '\n', '(']).find(|word| !word.is_empty()).unwrap_or_default()
}

/// What stands between the braces. A comment has none.
fn code_of(action: &str) -> &str {
    let code = action.trim_matches(['{', '}']).trim_matches('-').trim();
    if code.starts_with("/*") { "" } else { code }
}

/// How long the action at the start of `text` is. Braces in a string or a comment do not end it.
fn action_length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 2);
    let mut closer: Option<&[u8]> = None;
    while at < bytes.len() {
        match (closer, &bytes[at..]) {
            (None, [b'}', b'}', ..]) => return at + 2,
            (None, [b'/', b'*', ..]) => closer = Some(b"*/"),
            (None, [b'"' | b'`' | b'\'', ..]) => closer = Some(&bytes[at..=at]),
            (Some(b"\"" | b"'"), [b'\\', ..]) => at += 1,
            (Some(end), rest) if rest.starts_with(end) => closer = None,
            _ => {}
        }
        at += 1;
    }
    text.len()
}
