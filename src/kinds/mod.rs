//! What we know of Kubernetes: what names an object, what names a list item, which values are
//! quantities, secrets or defaults, and which fields cannot change.

pub mod credentials;
mod defaults;
mod identity;
mod immutable;
mod list_keys;
mod quantity;
pub mod secret_text;
mod workload;

pub use defaults::is_as_if_absent;
pub use identity::{Identity, SERVER_FILLED, unwrap_lists};
pub use immutable::{IMMUTABLE, Immutable, When};
pub use list_keys::ItemKey;
pub use quantity::{Quantity, holds_quantity};
pub use workload::{configuration_of, replicas, running_pod_spec};
