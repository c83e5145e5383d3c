//! Masks the names and paths by which a report points at things.

use super::mask::Mask;
use super::options::Options;
use super::strings::masked;
use crate::diff::Subject;
use crate::disruption::Verdict;
use crate::kinds::Identity;
use crate::kinds::secret_text::secrets_and_copies_in;
use crate::yaml::path::{Path, Step};
use crate::yaml::{Node, Text};

/// `subject`, unless the user's masks cover its name or namespace.
pub fn masked_subject(subject: &Subject, root: &Node, options: &Options) -> Subject {
    let (Subject::Object(identity), false) = (subject, options.masks.is_empty()) else {
        return subject.clone();
    };
    let shown = |key: &str, plain: &Text| {
        let mask =
            Mask::new(options, &[root]).field(&"metadata".into(), &[]).field(&key.into(), &[]);
        let shown = masked(&plain.as_str().into(), &mask);
        shown.as_str().filter(|_| !plain.is_empty()).unwrap_or_default().into()
    };
    let (name, namespace) =
        (shown("name", &identity.name), shown("namespace", &identity.namespace));
    Subject::Object(Identity { name, namespace, ..identity.clone() })
}

pub fn masked_verdict(verdict: &Verdict, options: &Options) -> Verdict {
    let paths = verdict.paths.iter().map(|path| masked_path(&path.steps, options)).collect();
    Verdict { paths, ..verdict.clone() }
}

/// The path of `steps`, without the keys of list items that may be secret.
pub fn masked_path(steps: &[Step], options: &Options) -> Path {
    let may_be_secret = |(_, value): &(Text, Text)| {
        !options.masks.is_empty() || !secrets_and_copies_in(value, &options.secrets).is_empty()
    };
    let shown = |step: &Step| match step {
        Step::Select(fields) if fields.iter().any(may_be_secret) => Step::AnyItem,
        _ => step.clone(),
    };
    Path { scope: None, steps: steps.iter().map(shown).collect() }
}
