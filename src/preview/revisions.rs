//! Two stored revisions of a release: their charts, their values and their objects.

use super::{PreviewError, stored};
use crate::diff::{self, Document, Pair, Sides, Subject};
use crate::helm::{History, Manifest, Release, Secrets, Store};
use crate::yaml::Node;
use crate::yaml::path::Path;

/// Two revisions, paired.
pub struct Revisions {
    /// The user's values.
    pub values: Pair,
    /// The places in those that the Secrets of either revision hold.
    pub secret_values: Vec<Path>,
    /// The chart's version, and each object.
    pub pairs: Vec<Pair>,
    /// What is wrong with the documents that are not among them.
    pub errors: Vec<String>,
    /// What the Secrets of either revision hold.
    pub secrets: Secrets,
}

impl Revisions {
    /// Reads the revisions of `history` that have `numbers`.
    pub async fn read(
        store: &Store<'_>,
        history: &History,
        numbers: [u32; 2],
    ) -> Result<Self, PreviewError> {
        let [old, new] = numbers.map(|number| stored::read(store, history, number));
        let releases: [Release; 2] = tokio::try_join!(old, new)?.into();
        let manifests = releases.each_ref().map(Release::declared);
        let values = releases.each_ref().map(Release::values);

        let mut secrets = Secrets::default();
        manifests.iter().for_each(|manifest| secrets.add_manifest(manifest));
        secrets.add_masked(manifests.iter().flat_map(|it| &it.objects).map(|it| &it.rendered));
        let [olds, news] = manifests.each_ref().map(documents);
        let charts = releases.each_ref().map(|release| chart(history, release));
        let faults = manifests.iter().zip(numbers).flat_map(|(manifest, number)| {
            manifest
                .faults
                .iter()
                .map(move |fault| format!("revision {number}: its manifest: {fault}"))
        });
        Ok(Self {
            secret_values: (values.iter().flat_map(|values| secrets.paths_in(values)))
                .chain(unaccounted(&values, &manifests))
                .collect(),
            values: file("values.yaml", values),
            pairs: [file("Chart.yaml", charts)].into_iter().chain(diff::pair(olds, news)).collect(),
            errors: faults.collect(),
            secrets,
        })
    }
}

/// If a Secret has changed, the strings that show in no other object. It may hold them in any form.
fn unaccounted(values: &[Node; 2], manifests: &[Manifest; 2]) -> Vec<Path> {
    let [(old_secrets, olds), (new_secrets, news)] = manifests.each_ref().map(|manifest| {
        let roots = manifest.objects.iter().map(|object| &object.rendered);
        roots.partition::<Vec<_>, _>(|root| root.str_at(&["kind"]) == Some("Secret"))
    });
    let mut paths = Vec::new();
    for (side, objects) in [olds, news].iter().enumerate().filter(|_| old_secrets != new_secrets) {
        let mut shown = String::new();
        objects.iter().for_each(|root| {
            root.walk(&mut |_, it| shown.extend([it.as_str().unwrap_or_default(), "\n"]))
        });
        values[side].walk(&mut |steps, value| {
            let is_changed = values[1 - side].below(steps) != Some(value);
            if is_changed && value.as_str().is_some_and(|text| !shown.contains(text.trim())) {
                paths.push(Path { scope: None, steps: steps.to_vec() });
            }
        });
    }
    paths
}

fn documents(manifest: &Manifest) -> Vec<Document> {
    let objects = manifest.objects.iter();
    objects
        .map(|it| Document {
            subject: Subject::Object(it.identity.clone()),
            root: it.rendered.clone(),
        })
        .collect()
}

fn chart(history: &History, release: &Release) -> Node {
    let listed =
        || history.revisions().iter().find(|it| it.number == release.revision)?.chart.clone();
    let name = release.chart().or_else(listed);
    let fields = [("chart", name.as_deref()), ("appVersion", release.app_version())];
    fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect()
}

fn file(name: &str, [old, new]: [Node; 2]) -> Pair {
    Pair { subject: Subject::Yaml(name.into()), ordinal: None, sides: Sides::Both(old, new) }
}
