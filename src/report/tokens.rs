//! Estimates tokens without a tokenizer, which would take a hundred times as long as the diff.
//!
//! Tokenizers first cut text into words, numbers, punctuation and space, and so do we. The costs
//! err on the high side; `benches/tokens.rs` holds them against two real tokenizers.

/// Costs are in sixteenths of a token.
const TOKEN: usize = 16;

/// About how many tokens `text` is, and seldom fewer.
pub fn estimate_tokens(text: &str) -> usize {
    let (mut rest, mut cost) = (text.as_bytes(), 0);
    while let Some(&first) = rest.first() {
        let run = |belongs: fn(&u8) -> bool| rest.iter().take_while(|byte| belongs(byte)).count();
        let follows_space = text.as_bytes()[..text.len() - rest.len()].ends_with(b" ");
        let length;
        (length, cost) = match first {
            b' ' => {
                // The last space joins the word or punctuation after it.
                let length = run(|byte| *byte == b' ');
                let joins = rest
                    .get(length)
                    .is_some_and(|it| it.is_ascii_graphic() && !it.is_ascii_digit());
                (length, cost + TOKEN * ((length - 1).div_ceil(64) + usize::from(!joins)))
            }
            _ if first.is_ascii_alphanumeric() => {
                let length = run(u8::is_ascii_alphanumeric);
                (length, cost + alphanumeric(&rest[..length]))
            }
            _ if first.is_ascii_punctuation() => {
                let length = run(u8::is_ascii_punctuation);
                match rest.get(length) {
                    Some(b'\n') => (length + 1, cost + punctuation(length)),
                    // A dot or a dash often joins the word after it.
                    Some(b'a'..=b'z') if length == 1 && !follows_space => (1, cost + JOINED),
                    _ => (length, cost + punctuation(length)),
                }
            }
            // A byte is the most that any other character can cost.
            _ => (1, cost + TOKEN),
        };
        rest = &rest[length..];
    }
    cost.div_ceil(TOKEN)
}

const JOINED: usize = 8;

fn punctuation(length: usize) -> usize {
    TOKEN + length.saturating_sub(2) * 12
}

fn alphanumeric(run: &[u8]) -> usize {
    let is_same_word = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let words = run.chunk_by(is_same_word);
    // A hash or base64 falls into many short words, which are in no vocabulary.
    let is_noise = run.len() >= 8 && words.clone().count() * 4 > run.len();
    let cost = |word: &[u8]| match word[0] {
        b'0'..=b'9' => TOKEN * word.len().div_ceil(3),
        _ if is_noise || !is_pronounceable(word) => TOKEN + (word.len() - 1) * 10,
        _ if word[word.len() - 1].is_ascii_uppercase() => TOKEN + (word.len() - 1) * 4,
        _ => TOKEN + word.len().saturating_sub(4) * 2 + word.len().saturating_sub(12) * 4,
    };
    words.map(cost).sum()
}

fn is_pronounceable(word: &[u8]) -> bool {
    let consonants = word.split(|letter| b"aeiouy".contains(&letter.to_ascii_lowercase()));
    consonants.map(<[u8]>::len).all(|run| run <= 3 && (run < word.len() || run == 1))
}
