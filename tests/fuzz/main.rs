//! The targets of `tests/fuzz/run`, which names one in `FUZZ_TARGET`. None may panic or hang.

#![no_main]

use std::panic::catch_unwind;

use base64::prelude::{BASE64_STANDARD, Engine};
use structured_yaml_diff::diff::{Document, compare, pair};
use structured_yaml_diff::disruption::Assessment;
use structured_yaml_diff::fuzzing::{Deviations, Evidence, Release};
use structured_yaml_diff::kinds::Identity;
use structured_yaml_diff::report::{Class, Entry, Format, Options, Report};
use structured_yaml_diff::yaml::path::{Cursor, Path};
use structured_yaml_diff::yaml::{Node, Positions, Reading, print, read_stream};

libfuzzer_sys::fuzz_target!(
    // The YAML library panics on some input, and we catch that. Only what gets out is a finding.
    init: std::panic::set_hook(Box::new(|panic| {
        if panic.location().is_none_or(|place| !place.file().contains("libyaml")) {
            eprintln!("{panic}");
        }
    })),
    |bytes: &[u8]| {
        let target = match std::env::var("FUZZ_TARGET").as_deref() {
            Ok("tree") => tree,
            Ok("shortcut") => shortcut,
            Ok("paths") => paths,
            Ok("records") => records,
            Ok("holders") => holders,
            other => panic!("there is no target {other:?}"),
        };
        catch_unwind(|| target(bytes)).unwrap_or_else(|_| std::process::abort());
    }
);

fn documents(bytes: &[u8]) -> Vec<Node> {
    read_stream(bytes.into(), Reading::Whole).documents
}

/// What is read can be printed and read again, and any two documents can be reported on.
fn tree(bytes: &[u8]) {
    Positions::of_documents(&String::from_utf8_lossy(bytes));
    let roots = documents(bytes);
    for root in roots.iter().filter(|root| root.as_map().is_some()) {
        let text = print::document(root);
        // YAML allows a plain key 1,024 characters.
        if text.lines().all(|line| line.len() < 1000) {
            assert_eq!(documents(text.as_bytes()), std::slice::from_ref(root), "in\n{text}");
        }
    }
    report(&roots);
}

fn report(roots: &[Node]) {
    let mut olds: Vec<_> = roots.iter().map(|it| Document::new(it.clone(), &"a".into())).collect();
    let news = olds.split_off(olds.len() / 2);
    let pairs = pair(olds, news);
    for format in [Format::Tree, Format::Json, Format::Unified] {
        let options = Options { format, context: 1, ..Options::default() };
        let entries = pairs.iter().map(|pair| Entry::new(&Assessment::of(pair, &[]), &options));
        let text = Report::new(entries.collect(), Vec::new(), &options).render(None).unwrap();
        assert!(!text.contains(|c: char| c.is_control() && !"\n\t".contains(c)), "in {text:?}");
    }
}

/// The shortcut changes no tree, no error and no comparison.
fn shortcut(bytes: &[u8]) {
    let [deferred, whole] = [Reading::Deferred, Reading::Whole].map(|reading| {
        let stream = read_stream(bytes.into(), reading);
        let changes = stream.documents.windows(2).map(|two| compare(&two[0], &two[1], &[]));
        let errors: Vec<_> = stream.unreadable.iter().map(|it| &it.error).collect();
        format!("{:?} {errors:?} {:?}", changes.collect::<Vec<_>>(), stream.documents)
    });
    assert_eq!(deferred, whole);
}

/// A path prints as one that means the same. The first line is the path, and the rest a document.
fn paths(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (line, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let Ok(path) = line.parse::<Path>() else { return };
    let again: Path = path.to_string().parse().unwrap();
    for root in documents(rest.as_bytes()) {
        let rest = |path| Cursor::new(std::slice::from_ref(path), &root).remove_from(&root);
        assert_eq!(rest(&path), rest(&again), "{path:?} and {again:?}");
    }
}

fn records(bytes: &[u8]) {
    for release in
        [bytes, BASE64_STANDARD.encode(bytes).as_bytes()].into_iter().flat_map(Release::decode)
    {
        release.declared().objects.iter().for_each(|object| _ = object.may_be_absent());
        _ = (
            release.rendered(),
            release.chart(),
            release.stored_chart().map(|it| it.definitions()),
        );
    }
}

/// The first document is live, with its `managedFields`, and the second is what was declared.
fn holders(bytes: &[u8]) {
    let [live, declared] = &documents(bytes)[..] else { return };
    let Some(identity) = Identity::of(live) else { return };
    let deviations = Deviations::of(&identity, declared, live, Evidence::default());
    Class::ALL.into_iter().for_each(|class| _ = deviations.finding(class, &identity, &[]));
    report(&[live.clone(), declared.clone()]);
}
