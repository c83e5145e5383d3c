//! A rollback as a patch, without secrets.

use std::fmt::Write;

use futures_util::future::join_all;

use super::checkout::Checkout;
use super::{Comparison, Renderer, Result, Rollback};
use crate::helm::{Capabilities, Helm, Secrets};
use crate::kinds::secret_text::Known;
use crate::report::{StorageMasks, masked_hunks};
use crate::yaml::path::Path;
use crate::yaml::{Node, Reading, Text, print, read_stream};

impl Rollback<'_> {
    /// The patch from the commit that is checked out, with the user's `masks` too.
    pub async fn patch(&self, helm: &Helm, masks: &[Path], shows_secrets: bool) -> Result<String> {
        let secrets = if shows_secrets { None } else { self.secrets(helm).await? };
        let mut patch = String::new();
        for file in &self.files {
            let blobs =
                self.git.blobs(&[&self.head, &self.tree].map(|tree| format!("{tree}:{file}")))?;
            let name = |side: usize| match blobs[side] {
                Some(_) => print::harmless(&format!("{}/{file}", ["a", "b"][side])).into_owned(),
                None => "/dev/null".into(),
            };
            let texts = [0, 1].map(|side| {
                str::from_utf8(blobs[side].as_deref().unwrap_or_default())
                    .ok()
                    .filter(|it| !it.contains('\0'))
            });
            let [Some(old), Some(new)] = texts else {
                _ = writeln!(patch, "Binary files {} and {} differ", name(0), name(1));
                continue;
            };
            let is_values = !file.contains("templates/")
                && !file.ends_with("Chart.yaml")
                && !self.stack.file.ends_with(file);
            let mut known: Vec<Text> =
                secrets.as_ref().map(Secrets::distinctive).unwrap_or_default();
            for text in [old, new].into_iter().filter(|_| is_values) {
                let documents = read_stream(text.into(), Reading::Whole).documents;
                known.extend(
                    documents.iter().flat_map(|it| secret_lines(it, secrets.as_ref(), masks)),
                );
            }
            let known: Known = known.iter().collect();
            let hunks = masked_hunks(old, new, (!shows_secrets).then_some(&known));
            _ = write!(patch, "--- {}\n+++ {}\n{hunks}", name(0), name(1));
        }
        Ok(patch)
    }

    /// What the Secrets on both sides hold, unless a release does not render and that is not known.
    async fn secrets(&self, helm: &Helm) -> Result<Option<Secrets>> {
        let (capabilities, mut secrets) = (&Capabilities::default(), Secrets::default());
        let surroundings = &|_: &str| ("default".into(), Capabilities::default());
        let comparison = Comparison {
            stack: self.stack,
            helm,
            base: &self.head,
            head: None,
            environment: self.environment,
            surroundings,
        };
        for tree in [&self.head, &self.tree] {
            let checkout = Checkout::of(&self.git, Some(tree))?;
            let versions = comparison.versions(&checkout).await?;
            for rendered in
                join_all(versions.values().map(|it| it.render(Renderer { helm, capabilities })))
                    .await
            {
                match rendered {
                    Ok(Some((_, render))) => {
                        secrets.add_masked(render.objects.iter().map(|(_, root)| root));
                        secrets.add_all(render.secrets);
                    }
                    Ok(None) => {}
                    Err(_) => return Ok(None),
                }
            }
        }
        Ok(Some(secrets))
    }
}

/// The lines of those `values` that masks cover, or that may end up in a Secret.
fn secret_lines(values: &Node, secrets: Option<&Secrets>, masks: &[Path]) -> Vec<Text> {
    let paths = secrets.map_or(vec![Path::default()], |secrets| secrets.paths_in(values));
    let covered = StorageMasks::new(&[masks, &paths].concat(), Known::default()).cover(values);
    let mut lines = Vec::new();
    values.walk(&mut |steps, value| {
        let is_hidden = covered.root().below(steps).is_none_or(|it| it.as_str() == Some("***"));
        if value.is_scalar() && is_hidden && !value.is_zero() && !value.is_true() {
            let text = value.as_str().map_or_else(|| print::one_line(value), Into::into);
            // Quotes and escapes may stand between the pieces of a value.
            lines.extend(
                text.split(['\n', '\'', '"', '\\'])
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .map(Text::from),
            );
        }
    });
    lines
}
