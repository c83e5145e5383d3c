//! The tree, read as Kubernetes reads it, and the paths that address it.

mod edit;
mod error;
mod events;
mod json;
mod node;
mod outline;
pub mod path;
mod position;
pub mod print;
mod scalar;
mod stream;

pub use error::{Cause, ReadError};
pub use json::{embedded_json, read_json};
pub use node::{Map, Node, Text, Value};
pub use position::{Position, Positions};
pub use stream::{Reading, Stream, Unreadable, read_stream};

/// The largest input that is read, in bytes.
pub const MAX_BYTES: usize = 256 << 20;
/// How deep lists and mappings may nest.
pub const MAX_DEPTH: usize = 200;
/// How many nodes the aliases of one input may expand to.
pub const MAX_ALIAS_NODES: usize = 1_000_000;
