//! Fields that a chart declares and then leaves to someone else.

use crate::diff::Leaf;
use crate::kinds::{Holder, Holding};
use crate::yaml::path::{self, Cursor, Path, PathError, Step};
use crate::yaml::{Node, print};

/// Only the chart's own annotation counts, or whoever edits a field could also excuse it.
const ANNOTATION: &str = "chant/held-elsewhere";
/// Charts declare these for a `caBundle` that is to be injected: nothing, or one line break.
const PLACEHOLDERS: &[&str] = &["", "Cg=="];

pub struct HandOver<'a> {
    declared: &'a Node,
    paths: Vec<Path>,
    autoscaler: Option<&'a str>,
}

impl<'a> HandOver<'a> {
    pub fn of(declared: &'a Node, autoscaler: Option<&'a str>) -> Self {
        Self { declared, paths: annotated(declared).flatten().collect(), autoscaler }
    }

    /// Why `leaf` is someone else's to change, if it is.
    pub fn reason(&self, leaf: &Leaf, holding: &Holding) -> Option<String> {
        if self.covers(leaf) {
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

    fn covers(&self, leaf: &Leaf) -> bool {
        let (mut cursor, mut items) = (Cursor::new(&self.paths, self.declared), leaf.items.iter());
        let mut list = Some(self.declared);
        for step in &leaf.steps {
            if cursor.is_match() {
                break;
            }
            (cursor, list) = match (step, step.as_key().map_or_else(|| items.next(), |_| None)) {
                (Step::Key(key), _) => (cursor.key(key), list.and_then(|node| node.get(key))),
                (_, Some(item)) => {
                    let place = place_of(step, list).unwrap_or(usize::MAX);
                    (cursor.item(place, item), list.and_then(|it| it.as_list()?.get(place)))
                }
                _ => return false,
            };
        }
        cursor.is_match()
    }
}

/// What is odd about the hand-overs of `declared`: a path that is none, or that leads nowhere.
pub fn doubts(declared: &Node, live: &Node) -> Vec<String> {
    let doubt = |path: Result<Path, PathError>| match path {
        Ok(path) => {
            let rest = Cursor::new(std::slice::from_ref(&path), live).remove_from(live);
            (rest.as_ref() == Some(live)).then(|| {
                let path = print::harmless(&path.to_string()).into_owned();
                format!("suspicious: {path} is handed over, but has no live value")
            })
        }
        Err(error) => Some(format!("suspicious: in {ANNOTATION}, {error}")),
    };
    annotated(declared).filter_map(doubt).collect()
}

fn annotated(declared: &Node) -> impl Iterator<Item = Result<Path, PathError>> {
    let text = declared.str_at(&["metadata", "annotations", ANNOTATION]).unwrap_or_default();
    text.lines().flat_map(path::split_list).map(str::parse)
}

/// Where the item that `step` names stands in the declared `list`.
fn place_of(step: &Step, list: Option<&Node>) -> Option<usize> {
    let path = [Path { scope: None, steps: vec![step.clone()] }];
    let cursor = Cursor::new(&path, list?);
    list?.as_list()?.iter().enumerate().position(|(place, it)| cursor.item(place, it).is_match())
}

/// Anyone can scale, so an autoscaler is told by not being kubectl.
fn is_autoscaler(holder: &Holder) -> bool {
    !holder.is_kubectl()
        && (holder.subresource.as_deref() == Some("scale")
            || holder.manager == "kube-controller-manager")
}
