//! Predicts what Helm's write does to one object. A dry run cannot tell us: it needs the right to
//! write, and it is wrong for a release that Helm patches from the client.

mod apply;
mod patch;
mod settle;

use crate::kinds::{
    Holder, Holders, Identity, Schema, contradiction_in, with_blanks, without_server_fields,
};
use crate::yaml::Node;
use crate::yaml::path::Path;

/// How Helm writes an object that exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// A strategic patch that also undoes edits; for a custom resource, a JSON merge patch of only
    /// what the chart changed.
    ClientSide,
    /// The same, but undoing edits in custom resources too, as when an install takes objects over.
    ClientSideThreeWay,
    /// Server-side apply.
    ServerSide,
    /// The same, once what Helm holds from client-side writes has become its applied set.
    ServerSideAfterMigration,
    /// The whole object is put in place of the live one.
    Replace,
}

impl Method {
    /// Whether the server does the merging.
    pub fn is_server_side(self) -> bool {
        matches!(self, Self::ServerSide | Self::ServerSideAfterMigration)
    }
}

/// One write.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    /// The object.
    pub identity: &'a Identity,
    /// What Helm takes the previous revision to have declared.
    pub old: &'a Node,
    /// What it now declares.
    pub new: &'a Node,
    /// What the cluster has, with its `managedFields`; an empty mapping if nothing.
    pub live: &'a Node,
    /// The schema of its kind, which says how lists merge.
    pub schema: Option<Schema<'a>>,
    /// How it is written.
    pub method: Method,
}

/// What comes of a write.
#[derive(Debug)]
pub struct Prediction {
    /// The live object, in the same form as the predicted one.
    pub before: Node,
    /// The object afterwards, supposing that nothing stops the write.
    pub object: Node,
    /// The fields that someone else holds with another value, under server-side apply.
    pub conflicts: Vec<(Path, Vec<Holder>)>,
    /// The fields that are no longer sent, and take their default.
    pub fallbacks: Vec<Path>,
    /// Other reasons for which the server refuses it. They hold no value.
    pub refusals: Vec<String>,
}

impl Write<'_> {
    /// What comes of this write.
    pub fn predict(self) -> Prediction {
        let [old, new, live] = [self.old, self.new, self.live].map(without_server_fields);
        // Helm has no Go type for an APIService, and so treats it as a custom resource.
        let has_go_type = self.identity.built_in_kind().is_some_and(|kind| kind != "APIService");
        let mut applied = apply::Apply::new(self.method == Method::ServerSideAfterMigration);
        let sent = match self.method {
            Method::Replace => with_blanks(&new, self.identity),
            method if method.is_server_side() => {
                let new = with_blanks(&new, self.identity);
                applied.merge(&new, Some(&live), &Holders::of(self.live).sets(), self.schema)
            }
            _ if has_go_type => patch::patched(&live, [&old, &new, &live], self.schema),
            Method::ClientSideThreeWay => patch::patched(&live, [&old, &new, &live], None),
            _ => patch::patched(&live, [&old, &new, &old], None),
        };
        let before = settle::tidy(self.identity, self.live);
        let (object, fallbacks) = settle::stored(self, before.clone(), &sent);
        let mut refusals = applied.refusals;
        let misfit = self.schema.filter(|_| old != new).and_then(|schema| schema.misfit(&new));
        refusals
            .extend(misfit.map(|(steps, wanted)| {
                format!("{} must be {wanted}", Path { scope: None, steps })
            }));
        refusals.extend(has_go_type.then(|| contradiction_in(&object)).flatten());
        Prediction { before, object, conflicts: applied.conflicts, fallbacks, refusals }
    }
}
