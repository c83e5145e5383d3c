//! Texts that are secret wherever they stand. A cluster has thousands, so all are sought in one pass.

use std::ops::Range;

use aho_corasick::AhoCorasick;

/// Some secrets, of which there are none by default.
#[derive(Clone, Default)]
pub struct Known(Option<AhoCorasick>);

impl Known {
    /// Each place in `text` where one stands. Places may overlap.
    pub(super) fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        self.0.iter().flat_map(|all| all.find_overlapping_iter(text)).map(|it| it.range()).collect()
    }
}

impl<T: AsRef<str>> FromIterator<T> for Known {
    fn from_iter<I: IntoIterator<Item = T>>(secrets: I) -> Self {
        let secrets: Vec<T> = secrets.into_iter().filter(|it| !it.as_ref().is_empty()).collect();
        let search = || {
            AhoCorasick::new(secrets.iter().map(|it| it.as_ref()))
                .expect("inputs are far below its limit of 2 GiB")
        };
        Self((!secrets.is_empty()).then(search))
    }
}

impl std::fmt::Debug for Known {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("***")
    }
}
