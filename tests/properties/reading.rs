use structured_yaml_diff::diff::compare;
use structured_yaml_diff::yaml::{Reading, Stream, print, read_stream};

use super::{for_seeds, trees, writer};
use crate::support::{json, node};

fn read(text: &str, reading: Reading) -> Stream {
    read_stream(text.into(), reading)
}

#[test]
fn the_shortcut_and_the_full_parse_give_the_same_trees_and_errors() {
    for_seeds(6000, |rng| {
        let root = trees::document(rng);
        let text = writer::yaml(rng, &root);
        let text = if rng.bool() { writer::mangled(rng, &text) } else { text };
        let [deferred, whole] = [Reading::Deferred, Reading::Whole].map(|reading| {
            let Stream { documents, unreadable } = read(&text, reading);
            let errors: Vec<_> = unreadable.into_iter().map(|part| part.error).collect();
            (documents.iter().map(json).collect::<Vec<_>>(), errors)
        });
        assert_eq!(deferred, whole, "in\n{text}");
    });
}

#[test]
fn the_shortcut_and_the_full_parse_find_the_same_changes() {
    for_seeds(4000, |rng| {
        let root = trees::document(rng);
        let old = writer::yaml(rng, &root);
        let new = writer::mangled(rng, &old);
        let [deferred, whole] = [Reading::Deferred, Reading::Whole].map(|reading| {
            let (olds, news) = (read(&old, reading).documents, read(&new, reading).documents);
            let changes = olds.iter().zip(&news).map(|(old, new)| compare(old, new, &[]));
            format!("{:?}", changes.collect::<Vec<_>>())
        });
        assert_eq!(deferred, whole, "between\n{old}and\n{new}");
    });
}

/// Without this, the two properties above could hold by never taking the shortcut.
#[test]
fn most_generated_documents_take_the_shortcut() {
    let takes_shortcut = |seed: &u64| {
        let rng = &mut fastrand::Rng::with_seed(*seed);
        let root = trees::document(rng);
        let documents = read(&writer::yaml(rng, &root), Reading::Deferred).documents;
        documents.first().is_some_and(|root| root.has_same_source(root))
    };
    assert!((0..500).filter(takes_shortcut).count() > 150);
}

#[test]
fn a_printed_string_reads_back_as_itself() {
    for_seeds(4000, |rng| {
        let text = trees::text(rng);
        let line = format!("k: {0}\n{0}: v", print::string(&text));
        let root = node(&line);
        assert_eq!(root.str_at(&["k"]), Some(text.as_str()), "in {line}");
        assert_eq!(root.str_at(&[&text]), Some("v"), "in {line}");
    });
}
