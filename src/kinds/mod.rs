//! What we know of Kubernetes: what names an object, what names a list item, which values are
//! quantities, secrets or defaults, which fields cannot change, and who holds them.

mod contradictions;
pub mod credentials;
mod defaults;
mod identity;
mod immutable;
mod list_keys;
mod managed_fields;
mod quantity;
mod schema;
pub mod secret_text;
mod stored;
mod workload;

pub use contradictions::contradiction_in;
pub use defaults::{Field, has_known_defaults};
pub use identity::{Identity, SERVER_FILLED, uid_of, unwrap_lists};
pub use immutable::{IMMUTABLE, Immutable, When};
pub use list_keys::ItemKey;
pub use managed_fields::{FieldSets, Grip, Holder, Holders, Holding};
pub use quantity::{Quantity, holds_quantity};
pub use schema::Schema;
pub use stored::{as_stored, with_blanks, without_server_fields};
pub use workload::{configuration_of, replicas, running_pod_spec};
