//! What an unquoted scalar means to Kubernetes, which reads go-yaml's dialect of YAML 1.1:
//!
//! ```yaml
//! - [yes, y, ON]             # true
//! - [0644, 0o644, 4_20]      # 420
//! - [yEs, 1:30, 2024-01-02]  # strings
//! ```

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Cause, Text, Value};

/// The value of a plain scalar.
pub fn resolve(text: &str) -> Result<Value, Cause> {
    match resolve_non_string(text) {
        Some(Value::Float(number)) if !number.is_finite() => Err(Cause::NotFinite),
        Some(value) => Ok(value),
        None => Ok(Value::String(text.into())),
    }
}

/// The value of a plain scalar that is not simply its own text.
pub fn resolve_non_string(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Value::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Value::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        _ => return number(text).map(Number::into_value),
    })
}

/// The value of a scalar with an explicit tag. Kubernetes ignores tags that it does not know.
pub fn resolve_tagged(tag: &str, text: &str) -> Result<Value, Cause> {
    let fits: fn(&Value) -> bool = match tag.strip_prefix("tag:yaml.org,2002:") {
        Some("null") => |value| matches!(value, Value::Null),
        Some("bool") => |value| matches!(value, Value::Bool(_)),
        Some("int") => |value| matches!(value, Value::Int(_)),
        Some("float") => |value| matches!(value, Value::Int(_) | Value::Float(_)),
        Some("binary") => {
            let bytes = BASE64_STANDARD.decode(text.replace(['\n', '\r'], ""));
            let bytes = bytes.map_err(|_| Cause::Tag)?;
            return Ok(Value::String(String::from_utf8_lossy(&bytes).into()));
        }
        _ => return Ok(Value::String(text.into())),
    };
    Some(resolve(text)?).filter(fits).ok_or(Cause::Tag)
}

/// The JSON key that a plain scalar becomes: `on` is `"true"`, and `0x10` is `"16"`.
pub fn resolve_key(text: &str) -> Result<Text, Cause> {
    match number(text) {
        Some(Number::Float(number)) => Ok(float_key(number)),
        _ => key_of(&resolve(text)?),
    }
}

/// The JSON key that a value becomes.
pub fn key_of(value: &Value) -> Result<Text, Cause> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(flag) => Ok(flag.to_string().into()),
        Value::Int(number) => Ok(number.to_string().into()),
        Value::Float(number) => Ok(float_key(*number)),
        Value::Null | Value::List(_) | Value::Map(_) => Err(Cause::Key),
    }
}

/// Go's `%g` at single precision, which is how Kubernetes turns a float into a key.
fn float_key(number: f64) -> Text {
    let single = number as f32;
    let scientific = format!("{single:e}");
    let parts = scientific.split_once('e');
    match parts.and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => {
            format!("{digits}e{exponent:+03}").into()
        }
        _ => single.to_string().into(),
    }
}

enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    fn into_value(self) -> Value {
        match self {
            Self::Int(number) => Value::Int(number),
            Self::Float(number) => Value::number(number),
        }
    }
}

fn number(text: &str) -> Option<Number> {
    match text.as_bytes().first()? {
        b'.' | b'0'..=b'9' | b'+' | b'-' if !text.contains('_') => {
            integer(text).or_else(|| float(text))
        }
        b'0'..=b'9' | b'+' | b'-' => number(&text.replace('_', "")),
        // After a leading dot, an underscore counts only between two digits.
        b'.' => {
            let digit = |c: char| c.is_ascii_digit();
            let between_digits =
                |(at, _)| text[..at].ends_with(digit) && text[at + 1..].starts_with(digit);
            text.match_indices('_').all(between_digits).then(|| float(&text.replace('_', "")))?
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        // go-yaml takes a sign after this one prefix.
        return i64::from_str_radix(text.strip_prefix("0b")?, 2).ok().map(Number::Int);
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    match i64::try_from(if text.starts_with('-') { -size } else { size }) {
        Ok(number) => Some(Number::Int(number)),
        Err(_) => (unsigned == text).then_some(Number::Float(size as f64)),
    }
}

fn float(text: &str) -> Option<Number> {
    // The filter drops `+inf`, `-nan` and overflows, which Rust accepts and go-yaml keeps as text.
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Number::Float)
}
