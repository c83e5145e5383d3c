//! `helm chant lifecycle`, in real git repositories.

mod affected;
mod baselines;
mod config;
mod live;
mod plans;
mod remote;
mod rollback;
mod safety;
mod snapshots;
mod teardown;
