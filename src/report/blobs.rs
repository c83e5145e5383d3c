//! Says what a certificate or binary data is, since its base64 tells a reader nothing.

use std::borrow::Cow;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::name::Name;

use crate::kinds::secret_text::secrets_in;
use crate::yaml::print;

const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";
/// How [`BEGIN`] starts in base64.
const ENCODED_BEGIN: &str = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t";
/// Shorter base64 is cheap to print, and hard to tell from a word.
const MIN_BINARY_BYTES: usize = 256;

/// The PEM text behind a base64 value such as a `caBundle`. Other text stays as it is.
pub fn decode_certificates(text: &str) -> Cow<'_, str> {
    let bytes = text.starts_with(ENCODED_BEGIN).then(|| decode(text)).flatten();
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map_or(text.into(), Cow::Owned)
}

/// Each PEM certificate in `text`, with a line that stands for it.
pub fn certificates(text: &str) -> Vec<(Range<usize>, String)> {
    if !text.contains(BEGIN) {
        return Vec::new();
    }
    let starts = text.match_indices(BEGIN).map(|(start, _)| start);
    let described = starts.filter_map(|start| {
        let body = start + BEGIN.len();
        let end = body + text[body..].find('-')?;
        let der = text[end..].starts_with(END).then(|| decode(&text[body..end]))??;
        Some((start..end + END.len(), describe_certificate(&der)))
    });
    described.collect()
}

fn describe_certificate(der: &[u8]) -> String {
    let Ok(certificate) = Certificate::from_der(der) else {
        return format!("<unreadable certificate, {} bytes, sha256 {}>", der.len(), sha256(der));
    };
    let fields = certificate.tbs_certificate();
    let (subject, issuer, expiry) =
        (name(fields.subject()), name(fields.issuer()), fields.validity().not_after);
    format!("<certificate {subject}; issuer {issuer}; expires {expiry}; sha256 {}>", sha256(der))
}

/// `O=Shop,CN=web`. The library's own way links a table of OIDs that slows every start by a tenth.
fn name(name: &Name) -> String {
    const LABELS: &[(&str, &str)] = &[
        ("2.5.4.3", "CN"),
        ("2.5.4.6", "C"),
        ("2.5.4.7", "L"),
        ("2.5.4.8", "ST"),
        ("2.5.4.10", "O"),
        ("2.5.4.11", "OU"),
    ];
    let parts = name.iter().map(|part| {
        let oid = part.oid.to_string();
        let label = LABELS.iter().find(|(known, _)| *known == oid).map_or(oid.as_str(), |it| it.1);
        format!("{label}={}", print::harmless(&String::from_utf8_lossy(part.value.value())))
    });
    parts.collect::<Vec<_>>().join(",")
}

/// The data that `text` is base64 for, if that is binary. `is_declared` says that it is.
pub fn binary(text: &str, is_declared: bool) -> Option<Vec<u8>> {
    let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    let looks_encoded = || {
        text.len() >= MIN_BINARY_BYTES
            && !text.contains(' ')
            && [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase]
                .into_iter()
                .all(has)
            && text.contains(['+', '/'])
    };
    let bytes = (is_declared || looks_encoded()).then(|| decode(text))??;
    (is_declared || str::from_utf8(&bytes).is_err()).then_some(bytes)
}

/// A line that stands for binary data.
pub fn describe_binary(bytes: &[u8]) -> String {
    format!("<binary, {} bytes, sha256 {}>", bytes.len(), &sha256(bytes)[..16])
}

/// Whether `bytes` are DER, a Java key store, a keytab or an archive, which we cannot search for keys.
pub fn may_hold_key(bytes: &[u8]) -> bool {
    const OPENINGS: &[&[u8]] = &[
        b"\x30", b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce", b"\x05\x02", b"\x1f\x8b", b"PK",
        b"\x28\xb5\x2f\xfd",
    ];
    OPENINGS.iter().any(|opening| bytes.starts_with(opening))
        || !secrets_in(&String::from_utf8_lossy(bytes)).is_empty()
}

fn decode(base64: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(base64.split_ascii_whitespace().collect::<String>()).ok()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
