//! The test suite. `tests/run` runs all of it; plain `cargo test` leaves out what needs a cluster.

mod cluster;
mod docs;
mod formatter;
mod properties;
mod review;
mod support;
