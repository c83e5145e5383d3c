//! What we know of Kubernetes: what names an object, what names a list item, which values are
//! quantities and which are secrets.

pub mod credentials;
mod identity;
mod list_keys;
mod quantity;
pub mod secret_text;

pub use identity::{Identity, SERVER_FILLED, unwrap_lists};
pub use list_keys::ItemKey;
pub use quantity::{Quantity, holds_quantity};
