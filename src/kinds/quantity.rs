//! Quantities, which the API server stores in one spelling: `0.5` as `500m`, `1024Mi` as `1Gi`.

use crate::yaml::{Node, Value};

/// Where built-in kinds hold quantities: a kind, then the last three keys on the way to the value.
/// `*` is anything.
const PLACES: &[[&str; 4]] = &[
    ["*", "resources", "limits", "*"],
    ["*", "resources", "requests", "*"],
    ["*", "spec", "overhead", "*"],
    ["*", "*", "emptyDir", "sizeLimit"],
    ["*", "*", "resourceFieldRef", "divisor"],
    ["*", "status", "allocatable", "*"],
    ["*", "status", "capacity", "*"],
    ["CSIStorageCapacity", "", "", "capacity"],
    ["CSIStorageCapacity", "", "", "maximumVolumeSize"],
    ["HorizontalPodAutoscaler", "*", "target", "value"],
    ["HorizontalPodAutoscaler", "*", "*", "averageValue"],
    ["HorizontalPodAutoscaler", "*", "*", "targetAverageValue"],
    ["HorizontalPodAutoscaler", "*", "*", "targetValue"],
    ["HorizontalPodAutoscaler", "behavior", "*", "tolerance"],
    ["LimitRange", "limits", "*", "*"],
    ["PersistentVolume", "spec", "capacity", "*"],
    ["ResourceQuota", "*", "hard", "*"],
    ["ResourceQuota", "status", "used", "*"],
    ["RuntimeClass", "overhead", "podFixed", "*"],
];

/// Kinds that carry other objects' data, which the server stores as it is written.
const CARRIERS: &[&str] = &["ControllerRevision", "CustomResourceDefinition"];

/// Whether the built-in `kind` holds a quantity under `keys`, the last three on the way there.
pub fn holds_quantity(kind: &str, keys: [&str; 3]) -> bool {
    let place = [kind, keys[0], keys[1], keys[2]];
    let is_here = |known: &[&str; 4]| known.iter().zip(place).all(|(&a, b)| a == "*" || a == b);
    !CARRIERS.contains(&kind) && PLACES.iter().any(is_here)
}

/// An exact amount: `digits` times ten to the `exponent`, with no trailing zero in `digits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quantity {
    digits: i128,
    exponent: i64,
}

impl Quantity {
    /// The amount that a number or a string such as `1.5Gi` stands for.
    pub fn of(node: &Node) -> Option<Self> {
        match node.value() {
            Value::Int(number) => Some(Self::new((*number).into(), 0)),
            Value::Float(number) => Self::parse(&format!("{number:e}")),
            Value::String(text) => Self::parse(text),
            _ => None,
        }
    }

    fn new(mut digits: i128, mut exponent: i64) -> Self {
        while digits != 0 && digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        Self { digits, exponent: if digits == 0 { 0 } else { exponent } }
    }

    fn parse(text: &str) -> Option<Self> {
        let suffix_at = text.find(|c| !matches!(c, '0'..='9' | '.' | '+' | '-'));
        let (number, suffix) = text.split_at(suffix_at.unwrap_or(text.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if number.is_empty() || fraction.starts_with(['+', '-']) {
            return None;
        }
        let digits: i128 = [whole, fraction].concat().parse().ok()?;
        let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|unit| *unit == suffix);
        let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
        let (factor, exponent) = match (binary, decimal.iter().position(|unit| *unit == suffix)) {
            (Some(place), _) => (1024i128.pow(place as u32 + 1), 0),
            (_, Some(place)) => (1, 3 * place as i32 - 9),
            _ => (1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        };
        Some(Self::new(digits.checked_mul(factor)?, i64::from(exponent) - fraction.len() as i64))
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        let lowest = self.exponent.min(other.exponent);
        let scaled = |amount: &Self| {
            amount
                .digits
                .checked_mul(10i128.checked_pow((amount.exponent - lowest).try_into().ok()?)?)
        };
        Some(scaled(self)?.cmp(&scaled(other)?))
    }
}
