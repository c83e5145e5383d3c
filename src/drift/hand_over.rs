//! Fields that a chart declares and then leaves to someone else.

use std::slice::from_ref;

use crate::diff::Leaf;
use crate::kinds::{Holder, Holding};
use crate::yaml::path::{self, Cursor, Path, PathError};
use crate::yaml::{Node, print};

/// Only the chart's own annotation counts, or whoever edits a field could also excuse it.
const ANNOTATION: &str = "chant/held-elsewhere";
/// Charts declare these for a `caBundle` that is to be injected: nothing, or one line break.
const PLACEHOLDERS: &[&str] = &["", "Cg=="];

/// A field that `chant.yaml` hands over.
#[derive(Clone, Debug)]
pub struct HeldField {
    /// The release that it is in, as `namespace/name`.
    pub release: String,
    /// Where it is.
    pub path: Path,
    /// To whom and why.
    pub note: String,
}

impl HeldField {
    /// Those of `fields` that are in `release`.
    pub fn in_release(fields: &[Self], release: &str) -> Vec<Self> {
        fields.iter().filter(|field| field.release == release).cloned().collect()
    }
}

pub struct HandOver<'a> {
    declared: &'a Node,
    paths: Vec<Path>,
    autoscaler: Option<&'a str>,
    held: &'a [HeldField],
}

impl<'a> HandOver<'a> {
    pub fn of(declared: &'a Node, autoscaler: Option<&'a str>, held: &'a [HeldField]) -> Self {
        Self { declared, paths: annotated(declared).flatten().collect(), autoscaler, held }
    }

    /// Why `leaf` is someone else's to change, if it is.
    pub fn reason(&self, leaf: &Leaf, holding: &Holding) -> Option<String> {
        let covers = |field: &&HeldField| leaf.is_within(from_ref(&field.path), self.declared);
        if let Some(field) = self.held.iter().find(covers) {
            return Some(field.note.clone());
        }
        if leaf.is_within(&self.paths, self.declared) {
            return Some(format!("handed over by {ANNOTATION}"));
        }
        leaf.new.as_ref()?;
        let is_held_by = |test: fn(&Holder) -> bool| holding.strangers().any(test);
        let keys: Vec<&str> = leaf.keys().collect();
        match keys[..] {
            // A scale leaves no holder on replicas that had none.
            ["spec", "replicas"] if is_held_by(is_autoscaler) || holding.holders.is_empty() => {
                Some(format!("autoscaled by {}", print::harmless(self.autoscaler?)))
            }
            ["rules", ..] if self.declared.get("aggregationRule").is_some() => {
                Some("aggregated from other roles".into())
            }
            [.., "clientConfig" | "spec", "caBundle"] => {
                let declared = leaf.old.as_ref().and_then(Node::as_str).unwrap_or_default();
                (PLACEHOLDERS.contains(&declared) || is_held_by(|it| !it.is_kubectl()))
                    .then(|| "injected".into())
            }
            _ => None,
        }
    }
}

/// What is odd about the hand-overs of `declared`: a path that is none, or that leads nowhere.
pub fn doubts(declared: &Node, live: &Node, held: &[HeldField]) -> Vec<String> {
    let doubt = |path: Result<Path, PathError>| match path {
        Ok(path) => {
            let rest = Cursor::new(from_ref(&path), live).remove_from(live);
            (rest.as_ref() == Some(live)).then(|| {
                let path = print::harmless(&path.to_string()).into_owned();
                format!("suspicious: {path} is handed over, but has no live value")
            })
        }
        Err(error) => Some(format!("suspicious: in {ANNOTATION}, {error}")),
    };
    // A path that names no object cannot be expected in each.
    let names_it = |path: &&Path| {
        let object = [Path { scope: path.scope.clone(), steps: Vec::new() }];
        path.scope.is_some() && Cursor::new(&object, live).is_match()
    };
    let held = held.iter().map(|field| &field.path).filter(names_it);
    annotated(declared).chain(held.cloned().map(Ok)).filter_map(doubt).collect()
}

fn annotated(declared: &Node) -> impl Iterator<Item = Result<Path, PathError>> {
    let text = declared.str_at(&["metadata", "annotations", ANNOTATION]).unwrap_or_default();
    text.lines().flat_map(path::split_list).map(str::parse)
}

/// Anyone can scale, so an autoscaler is told by not being kubectl.
fn is_autoscaler(holder: &Holder) -> bool {
    !holder.is_kubectl()
        && (holder.subresource.as_deref() == Some("scale")
            || holder.manager == "kube-controller-manager")
}
