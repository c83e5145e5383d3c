//! `helm chant diff RELEASE CHART`, `--revision`, `--rollback` and `helm chant plan`.

mod differential;
mod flags;
mod plans;
mod random_chart;
mod revisions;
mod upgrades;
