//! Pairs documents and compares them, into one change tree.

mod align;
mod change;
mod compare;
mod difference;
mod leaves;
mod likeness;
mod order;
mod pair;
mod partial;
mod sequence;

pub use change::{Change, Child, Detail};
pub use compare::{compare, compare_field};
pub use difference::{Difference, Fate};
pub use leaves::Leaf;
pub use pair::{Document, Pair, Sides, Subject, pair};
pub(crate) use sequence::edit_script;
