//! Values that differ from one render to the next, as from `randAlphaNum`, `genCA` or `now`.

use foldhash::HashMap;

use crate::diff::{Leaf, compare};
use crate::helm::{Declared, Manifest};
use crate::kinds::{Identity, as_stored};
use crate::yaml::Node;

/// The objects that came out differently in a second render, as they came out there.
#[derive(Default)]
pub(super) struct Randomness(HashMap<Identity, Node>);

impl Randomness {
    pub fn between(first: &Manifest, second: &Manifest) -> Self {
        let firsts = by_identity(first);
        let differs =
            |it: &&Declared| firsts.get(&it.identity).is_some_and(|first| **first != it.root);
        Self(
            second
                .objects
                .iter()
                .filter(differs)
                .map(|it| (it.identity.clone(), it.root.clone()))
                .collect(),
        )
    }

    /// Whether any of these values is also one in which `new` departs from `old`. Helm's own
    /// `lookup` may well keep a password that a render without the cluster makes up.
    pub fn may_show(&self, old: &Manifest, new: &Manifest) -> bool {
        let olds = by_identity(old);
        let is_test = |it: &Declared| {
            it.hook().is_some_and(|hook| hook.events.iter().all(|it| it.starts_with("test")))
        };
        let objects = new.objects.iter().filter(|it| !is_test(it));
        objects.filter_map(|it| Some((it, self.0.get(&it.identity)?))).any(|(declared, again)| {
            let leaves = compare(again, &declared.root, &[]).map(|it| it.leaves(Vec::new()));
            let old = olds.get(&declared.identity);
            leaves.iter().flatten().any(|it| old.and_then(|old| it.find_in(old)) != it.new.as_ref())
        })
    }

    /// Whether the value at `leaf` of `declared` is random, or without a leaf, whether any is.
    pub fn is_in(&self, declared: &Declared, identity: &Identity, leaf: Option<&Leaf>) -> bool {
        self.0.get(&declared.identity).is_some_and(|again| {
            let [first, second] = [&declared.root, again].map(|root| as_stored(root, identity));
            leaf.is_none_or(|leaf| leaf.find_in(&first) != leaf.find_in(&second))
        })
    }
}

fn by_identity(manifest: &Manifest) -> HashMap<&Identity, &Node> {
    manifest.objects.iter().map(|declared| (&declared.identity, &declared.root)).collect()
}
