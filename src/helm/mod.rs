//! Helm's release records, the objects that they declare, and the one place that runs Helm.

mod declared;
mod flags;
mod history;
mod program;
mod record;
mod render;
mod secrets;
mod store;
mod stored_chart;

pub use declared::{Declared, Manifest};
pub use flags::UpgradeFlags;
pub use history::{History, Revision, release_name};
pub use program::{Helm, HelmError};
pub use record::{Hook, Release};
pub use render::{Capabilities, Chart, Rendered, private_folder};
pub use secrets::Secrets;
pub use store::{PARALLEL_RECORDS, Store, StoreError};
pub use stored_chart::StoredChart;
