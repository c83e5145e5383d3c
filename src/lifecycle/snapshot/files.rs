//! A snapshot as files. None holds a time, so what has not changed adds nothing to a repository.
//!
//! ```text
//! index.json  capabilities.json
//! objects/NAMESPACE/RELEASE.json   what is live of one release; objects/none.json has the rest
//! sources/NAMESPACE/RELEASE.json   what its chart renders
//! trees/live/KIND/NAMESPACE/NAME.json
//! trees/DIGEST.json                a rendered object
//! ```

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{ObjectRecord, Rendered, Snapshot, Source, VERSION};
use crate::lifecycle::record::{Files, in_record, read_file, read_versioned};
use crate::lifecycle::{Branch, Record, Result};
use crate::report::json_text;
use crate::yaml::{Node, read_json};

const INDEX: &str = "index.json";
const CAPABILITIES: &str = "capabilities.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// Which trees of a deep snapshot to read. They are most of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Trees {
    None,
    Live,
    Rendered,
}

impl Snapshot {
    pub fn files(&self) -> Files {
        let mut texts = BTreeMap::from([
            (INDEX.into(), json_text(&self.index)),
            (CAPABILITIES.into(), json_text(&self.capabilities)),
        ]);
        let mut by_release: BTreeMap<&str, Vec<&ObjectRecord>> = BTreeMap::new();
        for object in &self.objects {
            by_release.entry(object.release.as_deref().unwrap_or("none")).or_default().push(object);
            texts.extend(object.tree.iter().map(|tree| (object.tree_path(), json_text(tree))));
        }
        texts.extend(
            by_release
                .iter()
                .map(|(key, objects)| (release_path("objects", key), json_text(objects))),
        );
        for (key, source) in &self.sources {
            texts.insert(release_path("sources", key), json_text(source));
            let trees =
                source.objects.iter().filter_map(|it| Some((it.tree_path(), it.tree.as_ref()?)));
            texts.extend(trees.map(|(path, tree)| (path, json_text(tree))));
        }
        texts.into_iter().map(|(path, text)| (path, text.into_bytes())).collect()
    }

    /// The snapshot in `record`, with the `wanted` trees if it has any.
    pub fn read(branch: &Branch, record: &Record, wanted: Trees) -> Result<Self> {
        let is_wanted = |path: &str| match path.strip_prefix("trees/") {
            Some(rest) => {
                wanted == if rest.starts_with("live/") { Trees::Live } else { Trees::Rendered }
            }
            None => true,
        };
        let files = &branch.files(record, is_wanted)?;
        let index: super::Index = read_versioned(record, files, INDEX, VERSION)?;
        let has = |trees| wanted == trees && index.depth.deep;
        let tree = |path: String| -> Result<Node> {
            let bytes =
                files.get(&path).ok_or_else(|| in_record(record, &path, "it is missing"))?;
            read_json(&String::from_utf8_lossy(bytes))
                .map_err(|cause| in_record(record, &path, cause))
        };
        let (mut objects, mut sources) = (Vec::<ObjectRecord>::new(), BTreeMap::new());
        for path in files.keys() {
            match path.strip_suffix(".json").and_then(|stem| stem.split_once('/')) {
                Some(("objects", _)) => objects.extend(read_file::<Vec<_>>(record, files, path)?),
                Some(("sources", key)) => {
                    let mut source: Source = read_file(record, files, path)?;
                    for object in source.objects.iter_mut().filter(|_| has(Trees::Rendered)) {
                        object.tree = Some(tree(object.tree_path())?);
                    }
                    sources
                        .insert(percent_decode_str(key).decode_utf8_lossy().into_owned(), source);
                }
                _ => {}
            }
        }
        for object in objects.iter_mut().filter(|it| has(Trees::Live) && it.is_live()) {
            object.tree = Some(tree(object.tree_path())?);
        }
        objects.sort_by_cached_key(ObjectRecord::identity);
        Ok(Self { index, objects, sources, capabilities: read_file(record, files, CAPABILITIES)? })
    }
}

impl ObjectRecord {
    fn tree_path(&self) -> String {
        let group = self.identity().group;
        let kind =
            if group.is_empty() { self.kind.to_string() } else { format!("{}.{group}", self.kind) };
        let parts = [&*kind, &self.namespace, &self.name].into_iter().filter(|it| !it.is_empty());
        format!("trees/live/{}.json", parts.map(segment).collect::<Vec<_>>().join("/"))
    }
}

impl Rendered {
    /// Two objects of one render may have the same name, if that is random.
    fn tree_path(&self) -> String {
        format!("trees/{}.json", segment(&self.digest))
    }
}

/// An annotation may give anything as a release's name, so `key` is not trusted.
fn release_path(folder: &str, key: &str) -> String {
    format!("{folder}/{}.json", key.splitn(2, '/').map(segment).collect::<Vec<_>>().join("/"))
}

/// `name` as a file's name that git and every file system take. It is never empty, `..` or `.git`.
fn segment(name: &str) -> String {
    let escaped = utf8_percent_encode(name, ESCAPED).to_string();
    match escaped.strip_prefix('.') {
        _ if name.is_empty() => "_".into(),
        Some(rest) => format!("%2E{rest}"),
        None => escaped,
    }
}
