//! One changed field, in a report or a plan.

use schemars::JsonSchema;
use serde::Serialize;

use crate::kinds::Holder;
use crate::report::row::{Body, Mark};
use crate::report::units::Unit;
use crate::yaml::Node;

#[derive(Serialize, JsonSchema)]
pub struct Change {
    /// It may lead into a string that holds JSON. A removed item has its old index.
    path: String,
    op: Operation,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    old: Option<Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    new: Option<Node>,
    /// The old index of an item that moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<usize>,
    /// Its new index.
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<usize>,
    /// Who holds the live field, by its `managedFields`.
    #[serde(skip_serializing_if = "Option::is_none")]
    holders: Option<Vec<Holder>>,
    /// What a baseline accepts in place of `new`; `null` if it accepts a removal.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    accepted: Option<Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Add,
    Remove,
    Replace,
    Move,
    /// A string holds the same JSON or certificate, written differently.
    Reformat,
}

pub fn change(leaf: &Unit) -> Option<Change> {
    let path = leaf.path().to_string();
    let holders = leaf.remark.map(|it| it.holders.clone()).filter(|it| !it.is_empty());
    let notes = leaf.remark.map(|it| it.notes.clone()).filter(|it| !it.is_empty());
    let accepted = leaf.remark.and_then(|it| it.accepted.clone());
    let change = |op, old, new| Change {
        path,
        op,
        old,
        new,
        from: None,
        to: None,
        holders,
        accepted,
        notes,
    };
    let mut body = leaf.body;
    while let Body::Json(inside) = body {
        body = inside;
    }
    Some(match body {
        Body::Whole(Mark::Added, new) => change(Operation::Add, None, Some(new.clone())),
        Body::Whole(Mark::Removed, old) => change(Operation::Remove, Some(old.clone()), None),
        Body::Replaced(old, new) => {
            change(Operation::Replace, Some(old.clone()), Some(new.clone()))
        }
        Body::Text(text) => {
            let [old, new] = text.versions().map(|version| Some(version.as_str().into()));
            change(Operation::Replace, old, new)
        }
        Body::Reformatted(_) => change(Operation::Reformat, None, None),
        Body::Moved { mark: Mark::Added, from, to, .. } => {
            Change { from: Some(*from), to: Some(*to), ..change(Operation::Move, None, None) }
        }
        _ => return None,
    })
}
