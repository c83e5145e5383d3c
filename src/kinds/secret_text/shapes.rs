//! Secrets that their own shape gives away: private keys, URLs and well-known tokens.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::kinds::credentials::is_blank_or_reference;

/// How the tokens of common services start.
const TOKEN_PREFIXES: &[&str] = &[
    "AGE-SECRET-KEY-", "AIza", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "glrt-",
    "glsa_", "rk_live_", "sk-ant-", "sk-proj-", "sk_live_", "xapp-", "xoxb-", "xoxp-",
];
const PEM_BEGIN: &str = "-----BEGIN ";
/// As in `://a:b@`.
const MIN_URL_BYTES: usize = 7;
pub const MIN_TOKEN_BYTES: usize = 20;
const MIN_BASE64_BYTES: usize = 32;

/// What precedes the secret part of a chat service's URL.
const WEBHOOK_MARKERS: &[&str] = &[
    "hooks.slack.com/", "/api/webhooks/", "/webhookb2/", "office.com/webhook/",
    "api.telegram.org/bot", "hc-ping.com/", "nosnch.in/",
];

/// Query parameters that are credentials, although elsewhere their names mean nothing.
const QUERY_CREDENTIALS: &[&str] = &["code", "key", "sig", "signature", "x-amz-signature"];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    if text.contains(PEM_BEGIN) {
        private_keys(text, found);
    }
    let mut base64_end = 0;
    let is_word_byte = |byte| byte > b' ' && !matches!(byte, b'"' | b'\'' | b'`' | b'<' | b'>');
    for (start, word) in runs(text, is_word_byte).filter(|(_, word)| word.len() >= MIN_URL_BYTES) {
        if word.contains("://") || word.as_bytes().contains(&b'@') {
            urls(word, &mut |range| found.push(start + range.start..start + range.end));
        }
        if word.len() < MIN_TOKEN_BYTES {
            continue;
        }
        let is_token_byte =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
        let tokens = runs(word, is_token_byte).filter(|(_, run)| is_token(run));
        found.extend(tokens.map(|(at, token)| start + at..start + at + token.len()));
        for (at, run) in
            runs(word, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
        {
            if start + at >= base64_end && encodes_secret(run) {
                base64_end = end_of_wrapped_base64(text, start + at);
                found.push(start + at..base64_end);
            }
        }
    }
}

/// The stretches of `text` whose bytes all `belong`, with their offsets.
fn runs(text: &str, belong: impl Fn(u8) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| belong(byte))?;
        end = start + bytes[start..].iter().take_while(|&&byte| belong(byte)).count();
        Some((start, &text[start..end]))
    })
}

fn private_keys(text: &str, found: &mut Vec<Range<usize>>) {
    const DASHES: &str = "-----";
    let mut at = 0;
    while let Some(start) = text[at..].find(PEM_BEGIN).map(|begin| at + begin) {
        at = start + DASHES.len();
        let label = text[at..].split(['-', '\n']).next().unwrap_or_default();
        if label.contains("PRIVATE KEY") || label.contains("Static key") {
            // A key that is cut short is masked to the end of the text.
            let footer = text[at..].find("-----END ").map(|end| at + end + DASHES.len());
            let end = footer.and_then(|from| Some(from + text[from..].find(DASHES)?));
            at = end.map_or(text.len(), |end| end + DASHES.len());
            found.push(start..at);
        }
    }
}

/// Reports the credentials in `word`, which may hold URLs or a database address.
fn urls(word: &str, report: &mut impl FnMut(Range<usize>)) {
    // Go's MySQL driver takes `user:password@tcp(host)/database`.
    let opens_address =
        |at: &usize| ["@tcp(", "@unix("].iter().any(|it| word[*at..].starts_with(it));
    if let Some(at) = memchr::memrchr_iter(b'@', word.as_bytes()).find(opens_address)
        && let Some(colon) = word[..at].find(':')
        && !is_blank_or_reference(&word[colon + 1..at])
    {
        report(colon + 1..at);
    }
    let starts: Vec<usize> = memchr::memchr_iter(b':', word.as_bytes())
        .filter(|&at| word[at..].starts_with("://"))
        .map(|at| at + "://".len())
        .collect();
    for (place, &start) in starts.iter().enumerate() {
        let url = &word[start..starts.get(place + 1).map_or(word.len(), |next| *next)];
        let in_word = |range: Range<usize>| start + range.start..start + range.end;
        let webhook = WEBHOOK_MARKERS.iter().find(|mark| url.contains(**mark));
        let webhook = webhook.and_then(|mark| Some(url.find(mark)? + mark.len()));
        let parts = user_secret(url).into_iter().chain(webhook.map(|from| from..url.len()));
        parts
            .chain(query_secrets(url))
            .filter(|range| !is_blank_or_reference(&url[range.clone()]))
            .for_each(|range| report(in_word(range)));
    }
}

/// The password of `user:password@host`, or the token of `token@host`.
fn user_secret(url: &str) -> Option<Range<usize>> {
    let authority = url.split(['/', '?', '#']).next()?;
    let is_port = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    // People leave `/` unescaped in a password, so the last `@` may lie past the authority.
    let at = match authority.rsplit_once(':') {
        _ if authority.contains('@') => authority.rfind('@')?,
        Some((_, rest)) if !is_port(rest) => url.rfind('@')?,
        _ => return None,
    };
    match url[..at].split_once(':') {
        Some((_, "" | "x-oauth-basic")) => Some(0..at),
        Some((user, _)) => Some(user.len() + 1..at),
        // A lone user such as `git` or `postgres` is a word; a token is not.
        None => (at > 16 || url[..at].contains(|c: char| !c.is_lowercase() && c != '_'))
            .then_some(0..at),
    }
}

fn query_secrets(url: &str) -> impl Iterator<Item = Range<usize>> {
    runs(url, |byte| !b"?&".contains(&byte)).skip(1).filter_map(|(start, parameter)| {
        let (name, _) = parameter.split_once('=')?;
        let is_credential = QUERY_CREDENTIALS.iter().any(|known| known.eq_ignore_ascii_case(name));
        is_credential.then_some(start + name.len() + 1..start + parameter.len())
    })
}

fn is_token(word: &str) -> bool {
    let is_jwt = || word.starts_with("eyJ") && word.contains(".eyJ");
    word.len() >= MIN_TOKEN_BYTES
        && (TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) || is_jwt())
}

/// Whether `word` is base64 for text with a secret in it, as a kubeconfig's key is.
fn encodes_secret(word: &str) -> bool {
    if word.len() < MIN_BASE64_BYTES {
        return false;
    }
    let bytes = BASE64_STANDARD_NO_PAD.decode(&word[..word.len() / 4 * 4]).unwrap_or_default();
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    text.len() + 4 > bytes.len() && !super::secrets_in(text).is_empty()
}

/// Where the base64 that starts at `start` ends, with the lines that it is wrapped onto.
fn end_of_wrapped_base64(text: &str, start: usize) -> usize {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let end = text[start..].find(|c| !is_base64(c)).map_or(text.len(), |length| start + length);
    let mut lines = super::Line::all_from(text, end);
    if lines.next().is_some_and(|rest| !rest.text.is_empty()) {
        return end;
    }
    let is_continuation = |line: &super::Line| {
        !line.text.is_empty() && line.text.trim_ascii_start().chars().all(is_base64)
    };
    lines.take_while(is_continuation).last().map_or(end, |line| line.end())
}
