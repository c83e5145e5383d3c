//! Texts that are secret wherever they stand. A cluster has thousands, so all are sought in one pass.

use std::ops::Range;

use aho_corasick::AhoCorasick;

/// Some secrets, of which there are none by default.
#[derive(Clone, Default)]
pub struct Known(Option<AhoCorasick>);

impl Known {
    /// Each place in `text` where one stands, to the end of its word: a digest is known by its start.
    pub(super) fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut places: Vec<Range<usize>> = Vec::new();
        for found in self.0.iter().flat_map(|all| all.find_overlapping_iter(text)) {
            let from = found.end().max(places.last().map_or(0, |last| last.end));
            let rest = text.as_bytes()[from..].iter().take_while(|it| it.is_ascii_alphanumeric());
            places.push(found.start()..from + rest.count());
        }
        places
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
