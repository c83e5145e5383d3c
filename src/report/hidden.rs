//! What masks cover in one object, so that an origin does not repeat it from a template or a value.

use foldhash::HashSet;

use super::mask::Mask;
use super::origin::Origin;
use super::strings::masked;
use super::{Inspection, Options};
use crate::diff::Fate;
use crate::yaml::Node;

/// The scalars of one object that masks cover, in its declared or its live version.
pub struct Hidden<'o>(pub HashSet<Node>, &'o Options);

impl<'o> Hidden<'o> {
    pub fn in_object(inspection: &Inspection, options: &'o Options) -> Self {
        let mut hidden = Self(HashSet::default(), options);
        let difference = inspection.verdict().and_then(|it| it.difference.as_ref());
        if let Some(Fate::Changed(change)) = difference.map(|it| &it.fate) {
            hidden.0 = [&change.old, &change.new]
                .into_iter()
                .flat_map(|it| hidden.covered_in(it))
                .collect();
        }
        hidden
    }

    fn covered_in(&self, root: &Node) -> Vec<Node> {
        let options = Options { full: true, ..self.1.clone() };
        let (shown, mut covered) = (masked(root, &Mask::new(&options, &[root])), Vec::new());
        root.walk(&mut |steps, it| {
            covered.extend((it.is_scalar() && shown.below(steps) != Some(it)).then(|| it.clone()))
        });
        covered
    }

    fn is_in(&self, tree: &Node) -> bool {
        let mut is_found = false;
        tree.walk(&mut |_, node| is_found |= node.is_scalar() && self.0.contains(node));
        is_found
    }

    pub fn covers_field(&self, origin: &Origin) -> bool {
        origin.leaf.old.iter().chain(&origin.leaf.new).any(|side| self.is_in(side))
    }

    /// Whether `values` hold a secret, by their own names or as a part of the object.
    pub fn covers_values(&self, values: &Node, is_known_secret: bool) -> bool {
        (is_known_secret && !self.1.show_secrets)
            || self.is_in(values)
            || !self.covered_in(values).is_empty()
    }
}
