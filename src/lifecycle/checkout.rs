//! A private copy of a commit or of the work tree. Git never learns of it, so nothing is left behind.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Git, Member, Result, Stack};
use crate::helm::{Helm, private_folder};
use crate::yaml::{Node, Reading, read_stream};

pub struct Checkout {
    git: Git,
    folder: TempDir,
}

impl Checkout {
    /// The files of `commit`, or else those of the work tree that git does not ignore.
    pub fn of(git: &Git, commit: Option<&str>) -> Result<Self> {
        let checkout = Self { git: git.clone(), folder: private_folder()? };
        fill(&checkout.root(), git, commit)?;
        Ok(checkout)
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("tree")
    }

    /// Where the work tree's `path` is in this copy.
    fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        let copy = self.root().join(self.git.relative(path)?);
        // A link by its full path leads back out of the copy.
        let linked = copy.canonicalize().ok().filter(|it| !it.starts_with(self.root()));
        Some(linked.and_then(|it| self.git.relative(&it)).map_or(copy, |it| self.root().join(it)))
    }

    /// The stack that this copy declares, with its paths still leading into the work tree.
    pub fn stack(&self, today: &Stack) -> Result<Option<Stack>> {
        match self.copy_of(&today.file).and_then(|file| std::fs::read(file).ok()) {
            Some(bytes) => Stack::parse(&today.file, bytes),
            None => Ok(None),
        }
    }

    /// `member` with its paths leading into this copy. What git cannot have stays where it is.
    pub fn moved(&self, member: &Member) -> Member {
        let moved = |name: &String| {
            let path = member.folder.join(name);
            let is_ignored = || {
                self.git
                    .run(["check-ignore".as_ref(), "--quiet".as_ref(), path.as_os_str()])
                    .is_ok()
            };
            match self.copy_of(&path) {
                Some(copy) if copy.exists() || !path.exists() || !is_ignored() => copy,
                _ => path,
            }
        };
        let text = |path: PathBuf| path.to_string_lossy().into_owned();
        let mut copy = member.clone();
        copy.spec.values = member.spec.values.iter().map(moved).map(text).collect();
        if let (Some(chart), None) = (&mut copy.spec.chart, &member.spec.repo)
            && (moved(chart).exists() || member.local_chart().is_some())
        {
            *chart = text(moved(chart));
        }
        copy
    }

    /// Gives the copied `chart` the subcharts that git ignores. Says whether their versions are open.
    pub async fn complete(&self, chart: &Path, helm: &Helm) -> Result<bool> {
        let Ok(relative) = chart.strip_prefix(self.root()) else { return Ok(false) };
        let (wanted, original) = (dependencies(chart), self.git.root.join(relative));
        let lacks = |dependency: &Node| {
            let name = dependency.str_at(&["name"]).unwrap_or_default();
            let archives = archives(chart)
                .into_iter()
                .filter_map(|it| it.file_name()?.to_str().map(String::from));
            !chart.join("charts").join(name).is_dir()
                && !archives.into_iter().any(|it| it.starts_with(&format!("{name}-")))
        };
        if !wanted.iter().any(lacks) {
            return Ok(false);
        }
        let lock = |chart: &Path| std::fs::read(chart.join("Chart.lock")).ok();
        let is_as_in_work_tree = wanted == dependencies(&original)
            && lock(chart).is_none_or(|it| Some(it) == lock(&original));
        // The archive of a chart in this repository may be stale.
        if is_as_in_work_tree && local_dependencies(chart).is_empty() {
            std::fs::create_dir_all(chart.join("charts"))?;
            for archive in archives(&original) {
                std::fs::copy(
                    &archive,
                    chart.join("charts").join(archive.file_name().unwrap_or_default()),
                )?;
            }
        }
        let is_open = |it: &Node| {
            local_path(it).is_none() && !it.str_at(&["version"]).is_some_and(is_exact_version)
        };
        let is_open = lock(chart).is_none() && wanted.iter().any(is_open);
        if wanted.iter().any(lacks) {
            helm.run("default", ["dependency".as_ref(), "build".as_ref(), chart.as_os_str()])
                .await?;
        }
        Ok(is_open)
    }
}

/// Copies `commit` of `git`, or its work tree, into `folder`, with the submodules that are at hand.
fn fill(folder: &Path, git: &Git, commit: Option<&str>) -> Result<()> {
    let scratch = private_folder()?;
    let mut own = git.with("GIT_INDEX_FILE", scratch.path().join("index"));
    own.run(["read-tree", commit.unwrap_or("HEAD")])?;
    if commit.is_none() {
        // What is not committed may be secret, and must not get into the repository's objects.
        let objects = git.root.join(git.line(["rev-parse", "--git-path", "objects"])?);
        own = own
            .with("GIT_OBJECT_DIRECTORY", scratch.path())
            .with("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects);
        own.run(["add", "--all"])?;
    }
    own.run(["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
    let entries = own.line(["ls-files", "--stage", "-z"])?;
    for (about, path) in
        entries.split('\0').filter_map(|it| it.strip_prefix("160000 ")?.split_once('\t'))
    {
        let (inner, pinned) = (git.root.join(path), commit.and(about.split(' ').next()));
        let inner = inner.join(".git").exists().then(|| Git::around(&inner)).transpose()?;
        if let Some(inner) = inner.filter(|inner| inner.commit(pinned.unwrap_or("HEAD")).is_some())
        {
            fill(&folder.join(path), &inner, pinned)?;
        }
    }
    Ok(())
}

fn dependencies(chart: &Path) -> Vec<Node> {
    let bytes = std::fs::read(chart.join("Chart.yaml")).unwrap_or_default();
    let documents = read_stream(bytes, Reading::Whole).documents;
    documents.iter().flat_map(|it| it.items_at(&["dependencies"])).cloned().collect()
}

/// The folders of the charts that `chart` takes from `file://`.
pub fn local_dependencies(chart: &Path) -> Vec<PathBuf> {
    dependencies(chart).iter().filter_map(local_path).map(|path| chart.join(path)).collect()
}

fn local_path(dependency: &Node) -> Option<&str> {
    dependency.str_at(&["repository"])?.strip_prefix("file://")
}

fn archives(chart: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(chart.join("charts")).into_iter().flatten().flatten();
    entries.map(|it| it.path()).filter(|it| it.extension().is_some_and(|it| it == "tgz")).collect()
}

/// Whether `version` is one version and no range.
pub fn is_exact_version(version: &str) -> bool {
    let core = version.trim_start_matches(['v', '=']).split(['-', '+']).next().unwrap_or_default();
    let numbers =
        core.split('.').map(str::parse::<u64>).collect::<std::result::Result<Vec<_>, _>>();
    numbers.is_ok_and(|it| it.len() == 3) && !version.contains([' ', '|', ','])
}
