//! Holds releases against the live cluster: what differs, and who made it so.

mod classify;
mod deviations;
mod evidence;
mod hand_over;
mod object;
mod routine;
mod survey;

pub use classify::Evidence;
pub use deviations::{Deviation, Deviations};
pub(crate) use evidence::autoscaler;
pub use hand_over::HeldField;
pub use object::Checked;
pub use survey::{Expectation, Survey, Terms};
