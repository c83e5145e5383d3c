//! Kubernetes diffs that name the object and the field.

pub mod yaml;
