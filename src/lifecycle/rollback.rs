//! A commit that puts an environment's charts and values back as they were. No cluster is involved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::checkout::{Checkout, local_dependencies};
use super::splice::{root, with_entry_of};
use super::{Branch, Error, Git, Result, Stack};
use crate::helm::private_folder;
use crate::yaml::print;

/// What goes back of a chart whose folder holds `chant.yaml`, and so perhaps a whole project.
const CHART_PARTS: [&str; 7] = [
    "Chart.lock", "Chart.yaml", "charts", "crds", "templates", "values.schema.json", "values.yaml",
];

pub struct Rollback<'a> {
    pub(super) git: Git,
    pub(super) stack: &'a Stack,
    pub(super) environment: Option<&'a str>,
    /// The commit that is checked out.
    pub(super) head: String,
    /// The commit to go back to.
    pub target: String,
    /// The tree of `head`, with the sources as `target` has them.
    pub(super) tree: String,
    /// The files that differ between the two.
    pub files: Vec<String>,
    pub warnings: Vec<String>,
}

impl<'a> Rollback<'a> {
    /// The rollback of one `environment`, or of all, to a commit or to the source of a snapshot.
    pub fn prepare(
        stack: &'a Stack,
        environment: Option<&'a str>,
        reference: &str,
    ) -> Result<Self> {
        environment.map(|name| stack.spec(name)).transpose()?;
        let git = Git::around(stack.folder())?.with("GIT_LITERAL_PATHSPECS", "1");
        let (head, (target, warnings)) =
            (git.named_commit("HEAD")?, target(&git, stack, environment, reference)?);
        let mut rollback = Self {
            git,
            stack,
            environment,
            head,
            target,
            tree: String::new(),
            files: Vec::new(),
            warnings,
        };

        let checkout = Checkout::of(&rollback.git, Some(&rollback.target))?;
        let then = checkout.stack(stack)?;
        if let (Some(then), Some(name)) = (&then, environment)
            && then.spec(name).is_err()
        {
            return Err(Error::Refused(format!(
                "{} has no environment {name} yet",
                rollback.short_target()
            )));
        }
        let paths = rollback.paths(then.as_ref().unwrap_or(stack), &checkout, environment)?;
        let folder = private_folder()?;
        let index = rollback.git.with("GIT_INDEX_FILE", folder.path().join("index"));
        index.run(["read-tree", &rollback.head])?;
        if !paths.is_empty() {
            let restore = ["reset", "--quiet", &rollback.target, "--"].map(PathBuf::from);
            index.run(restore.iter().chain(&paths))?;
        }
        if then.is_some() {
            rollback.restore_declaration(&index)?;
        }
        rollback.tree = index.line(["write-tree"])?;
        let files =
            index.line(["diff-tree", "-r", "-z", "--name-only", &rollback.head, &rollback.tree])?;
        rollback.files = files.split_terminator('\0').map(Into::into).collect();
        rollback.warn_of_sharers(&checkout)?;
        Ok(rollback)
    }

    pub fn short_target(&self) -> &str {
        &self.target[..8]
    }

    pub(super) fn title(&self) -> String {
        format!(
            "Roll {} back to {}",
            self.environment.unwrap_or(&self.stack.name),
            self.short_target()
        )
    }

    /// Commits it on a new branch, and returns that. A branch that holds just this is used again.
    pub fn commit(&self) -> Result<String> {
        let stem =
            format!("chant/rollback-{}-{}", self.environment.unwrap_or("all"), self.short_target());
        let git = self.git.with_identity();
        for name in (1..).map(|nth| if nth == 1 { stem.clone() } else { format!("{stem}-{nth}") }) {
            let reference = format!("refs/heads/{name}");
            let Some(commit) = git.commit(&reference) else {
                let commit =
                    git.line(["commit-tree", "-p", &self.head, "-m", &self.title(), &self.tree])?;
                return git.run(["update-ref", &reference, &commit, ""]).map(|_| name);
            };
            if git.line(["rev-parse", &format!("{commit}^{{tree}}")])? == self.tree
                && git.commit(&format!("{commit}^")).as_ref() == Some(&self.head)
            {
                return Ok(name);
            }
        }
        unreachable!("there is no last number")
    }

    /// The local charts, their local subcharts and the values files that `checkout` has.
    fn paths(
        &self,
        stack: &Stack,
        checkout: &Checkout,
        only: Option<&str>,
    ) -> Result<BTreeSet<PathBuf>> {
        let mut pending = Vec::new();
        for name in stack.environments.keys().filter(|it| only.is_none_or(|wanted| wanted == *it)) {
            pending.extend(
                stack
                    .environment(name, "-")?
                    .members
                    .iter()
                    .flat_map(|it| checkout.moved(it).paths()),
            );
        }
        let (mut paths, top) = (BTreeSet::new(), checkout.root().canonicalize()?);
        while let Some(path) = pending.pop() {
            // A link goes back, and so does what it leads to.
            let link =
                path.parent().and_then(|it| Some(it.canonicalize().ok()?.join(path.file_name()?)));
            for whole in link.into_iter().chain(path.canonicalize()).filter(|it| it.exists()) {
                let Ok(relative) = whole.strip_prefix(&top) else { continue };
                if self.git.relative(&self.stack.file).is_some_and(|it| it.starts_with(relative)) {
                    paths.extend(CHART_PARTS.map(|part| relative.join(part)));
                    continue;
                }
                // Git knows a submodule only as a whole.
                let submodule = relative.ancestors().find(|it| {
                    it.parent().is_some() && self.git.root.join(it).join(".git").exists()
                });
                if paths.insert(submodule.unwrap_or(relative).into()) {
                    pending.extend(local_dependencies(&whole));
                }
            }
        }
        Ok(paths)
    }

    /// Puts back the releases in `chant.yaml`, with the versions of their charts. Contexts stay.
    fn restore_declaration(&self, index: &Git) -> Result<()> {
        let Some(file) = self.git.relative(&self.stack.file) else { return Ok(()) };
        let file = file.to_string_lossy().replace('\\', "/");
        let blobs =
            self.git.blobs(&[&self.head, &self.target].map(|commit| format!("{commit}:{file}")))?;
        let [Some(now), Some(then)] = &blobs[..] else { return Ok(()) };
        let [now, then] = [now, then].map(|bytes| encoding_rs::UTF_8.decode(bytes).0.into_owned());
        let mut text = now.clone();
        for name in self
            .stack
            .environments
            .keys()
            .filter(|it| self.environment.is_none_or(|wanted| wanted == *it))
        {
            let keys = ["environments", name, "releases"];
            let releases = |text: &str| root(text)?.at(&keys).cloned();
            if releases(&then).is_some_and(|it| Some(it) != releases(&text)) {
                let problem = format!(
                    "the releases of {name} cannot be put back in this layout; write them in block style, without aliases"
                );
                text = with_entry_of(&text, &then, &keys)
                    .ok_or_else(|| Error::in_file(&self.stack.file, problem))?;
            }
        }
        if text != now {
            let blob = index.feed(text.as_bytes(), ["hash-object", "-w", "--stdin"])?;
            index.run([
                "update-index",
                "--cacheinfo",
                "100644",
                String::from_utf8_lossy(&blob).trim(),
                &file,
            ])?;
        }
        Ok(())
    }

    fn warn_of_sharers(&mut self, checkout: &Checkout) -> Result<()> {
        for other in self
            .stack
            .environments
            .keys()
            .filter(|it| self.environment.is_some_and(|own| own != *it))
        {
            let is_touched =
                |path: &&PathBuf| self.files.iter().any(|file| Path::new(file).starts_with(path));
            if let Some(path) =
                self.paths(self.stack, checkout, Some(other))?.iter().find(is_touched)
            {
                self.warnings.push(format!(
                    "{other} uses {} too, and goes back with it",
                    crate::origin::shown_path(path)
                ));
            }
        }
        Ok(())
    }
}

/// The commit that `reference` names. A snapshot stands for the commit that it was taken at.
fn target(
    git: &Git,
    stack: &Stack,
    environment: Option<&str>,
    reference: &str,
) -> Result<(String, Vec<String>)> {
    let branch = Branch::open(stack)?;
    let record = match (git.commit(reference), environment) {
        (None, Some(name)) if reference.starts_with("latest") => {
            branch.snapshot_at(name, reference)?
        }
        (None, None) if reference.starts_with("latest") => {
            return Err(Error::Refused("name the environment whose snapshot you mean".into()));
        }
        _ => {
            let commit = git.named_commit(reference)?;
            let Some(record) = branch.records()?.into_iter().find(|it| it.commit == commit) else {
                return Ok((commit, Vec::new()));
            };
            record
        }
    };
    let problem = || format!("{} was taken before the first commit", print::harmless(reference));
    let warning = record
        .dirty
        .then(|| "that snapshot was taken with uncommitted edits, which cannot be put back".into());
    Ok((
        git.named_commit(&record.source.ok_or_else(|| Error::Refused(problem()))?)?,
        Vec::from_iter(warning),
    ))
}
