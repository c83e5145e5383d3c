//! Helm's release records, the objects that they declare, and the one place that runs Helm.

mod declared;
mod history;
mod program;
mod record;
mod store;

pub use declared::{Channel, Declared, Manifest};
pub use history::{History, Revision};
pub use program::{Helm, HelmError};
pub use record::{Hook, Release};
pub use store::{PARALLEL_RECORDS, Store, StoreError};
