//! The branch `chant/lifecycle`, on which each commit replaces one folder:
//!
//! ```text
//! shop/prod/snapshot/…
//! shop/prod/baseline/…
//! ```
//!
//! Objects are written first and the branch moves last, so a process that is killed leaves it whole.

use std::collections::BTreeMap;
use std::io::Write;

use super::record::{DIRTY, Files};
use super::{Error, Git, Record, Result, Stack, Topic};
use crate::yaml::print;

const NAME: &str = "chant/lifecycle";
const LOCAL: &str = "refs/heads/chant/lifecycle";
/// fast-import needs a ref to commit to. It is reset before the end, and so never written.
const SCRATCH: &str = "refs/chant/scratch";
const FOLDER_TRAILER: &str = "Chant-Record";
const SOURCE_TRAILER: &str = "Chant-Source";
/// How often to start over when another process moves the branch first.
const ATTEMPTS: usize = 20;

pub struct Branch {
    git: Git,
    stack: String,
    remote: Option<String>,
    /// The remote's branch, as it was when we last saw it.
    remote_tip: Option<String>,
    /// Why that may be out of date.
    pub warning: Option<String>,
}

impl Branch {
    /// The branch in the repository of `stack`, with what its remote has.
    pub fn open(stack: &Stack) -> Result<Self> {
        let (git, remote) = (Git::around(stack.folder())?, stack.remote.clone());
        let mut branch =
            Self { git, stack: stack.name.clone(), remote, remote_tip: None, warning: None };
        if let Some(remote) = &stack.remote {
            // Unlike a plain name, a pattern may match nothing.
            let refspec = format!("+{LOCAL}*:refs/remotes/{remote}/{NAME}*");
            let fetch = [
                "fetch",
                "--quiet",
                "--prune",
                "--no-tags",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                remote,
                &refspec,
            ];
            let failure = branch.git.run(fetch).err();
            branch.warning =
                failure.map(|error| format!("{remote} may have newer snapshots: {error}"));
            branch.remote_tip = branch.git.commit(&format!("refs/remotes/{remote}/{NAME}"));
        }
        Ok(branch)
    }

    /// This stack's records, here or on the remote, the newest first.
    pub fn records(&self) -> Result<Vec<Record>> {
        let tips: Vec<String> =
            self.git.commit(LOCAL).into_iter().chain(self.remote_tip.clone()).collect();
        Ok(self.log(&tips)?.into_iter().filter(|record| record.stack == self.stack).collect())
    }

    pub fn latest(&self, environment: &str, topic: Topic) -> Result<Option<Record>> {
        Ok(self
            .records()?
            .into_iter()
            .find(|it| it.environment == environment && it.topic == topic))
    }

    /// The snapshot that `reference` means: `latest`, `latest~2`, or the last one up to a commit.
    pub fn snapshot_at(&self, environment: &str, reference: &str) -> Result<Record> {
        let back = match reference.strip_prefix("latest") {
            Some("") => Some(0),
            Some(rest) => rest.strip_prefix('~').map(|count| count.parse().unwrap_or(usize::MAX)),
            None => None,
        };
        let records = match back {
            Some(_) => self.records()?,
            None => self.log(&[self.git.named_commit(reference)?])?,
        };
        let is_wanted = |it: &Record| {
            (&*it.stack, &*it.environment, it.topic) == (&self.stack, environment, Topic::Snapshot)
        };
        records.into_iter().filter(is_wanted).nth(back.unwrap_or(0)).ok_or_else(|| {
            let (reference, hint) = (print::harmless(reference), "see `helm chant lifecycle log`");
            Error::Refused(format!("{reference} is no snapshot of {environment}; {hint}"))
        })
    }

    /// Those files of `record` whose paths `is_wanted`.
    pub fn files(&self, record: &Record, is_wanted: impl Fn(&str) -> bool) -> Result<Files> {
        let tree = format!("{}:{}", record.commit, record.folder());
        let listing = self.git.line(["ls-tree", "-r", "-z", &tree])?;
        let entries = listing.split_terminator('\0').filter_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            is_wanted(path).then_some((path.to_owned(), about.rsplit(' ').next()?.to_owned()))
        });
        let (paths, blobs): (Vec<String>, Vec<String>) = entries.unzip();
        let file = |(path, blob): (String, Option<_>)| match blob {
            Some(bytes) => Ok((path, bytes)),
            None => {
                Err(Error::in_file(format!("{tree}/{path}"), "git lacks this file; run git fsck"))
            }
        };
        paths.into_iter().zip(self.git.blobs(&blobs)?).map(file).collect()
    }

    /// Commits `files` as the environment's new snapshot or baseline, and returns the commit.
    pub fn commit(
        &self,
        environment: &str,
        topic: Topic,
        summary: &str,
        files: &Files,
    ) -> Result<String> {
        let worktrees = self.git.line(["worktree", "list", "--porcelain"])?;
        if worktrees.lines().any(|line| line.strip_prefix("branch ") == Some(LOCAL)) {
            return Err(Error::Refused(format!(
                "{NAME} is checked out; switch to another branch first"
            )));
        }
        let folder = format!("{}/{environment}/{}", self.stack, topic.name());
        let edits = self
            .git
            .with("GIT_OPTIONAL_LOCKS", "0")
            .line(["status", "--porcelain", "--untracked-files=no"])?;
        let dirty = if edits.is_empty() { "" } else { DIRTY };
        let source =
            self.git.commit("HEAD").map(|head| format!("{SOURCE_TRAILER}: {head}{dirty}\n"));
        let message = format!(
            "{} of {environment}: {summary}\n\n{FOLDER_TRAILER}: {folder}\n{}",
            topic.name(),
            source.unwrap_or_default()
        );
        let (git, mut attempts) = (self.git.with_identity(), 1..ATTEMPTS);
        loop {
            let tip = git.commit(LOCAL);
            let mut stream =
                self.opening(&git.line(["var", "GIT_COMMITTER_IDENT"])?, &message, tip.as_ref())?;
            writeln!(stream, "D {folder}")?;
            for (path, bytes) in files {
                write!(stream, "M 100644 inline {folder}/{path}\ndata {}\n", bytes.len())?;
                stream.extend_from_slice(bytes);
            }
            write!(stream, "\nget-mark :1\nreset {SCRATCH}\n\ndone\n")?;
            let commit = git.feed(&stream, ["fast-import", "--quiet", "--done"])?;
            let commit = String::from_utf8_lossy(&commit).trim().to_owned();
            match git.run(["update-ref", LOCAL, &commit, tip.as_deref().unwrap_or_default()]) {
                Err(_) if git.commit(LOCAL) != tip && attempts.next().is_some() => {}
                moved => return moved.map(|_| commit),
            }
        }
    }

    /// Pushes `commit` unless the remote's branch has moved since we fetched it. Returns the remote.
    pub fn push(&self, commit: &str) -> Result<Option<&str>> {
        let Some(remote) = &self.remote else { return Ok(None) };
        let lease = format!(
            "--force-with-lease={LOCAL}:{}",
            self.remote_tip.as_deref().unwrap_or_default()
        );
        let push =
            ["push", "--quiet", "--no-follow-tags", &lease, remote, &format!("{commit}:{LOCAL}")];
        let Err(error) = self.git.run(push) else { return Ok(Some(remote)) };
        let now = self.git.line(["ls-remote", remote, LOCAL]).ok();
        let cause = match now.map(|line| line.split_whitespace().next().map(String::from)) {
            Some(tip) if tip != self.remote_tip => {
                format!("someone else pushed {NAME} to {remote} meanwhile")
            }
            _ => error.to_string(),
        };
        Err(Error::Refused(format!(
            "{cause}; ours is kept on the local branch; run this command again to push it"
        )))
    }

    /// The start of a commit that follows both `tip` and the remote's.
    fn opening(&self, committer: &str, message: &str, tip: Option<&String>) -> Result<Vec<u8>> {
        let mut parents: Vec<String> = self.remote_tip.iter().chain(tip).cloned().collect();
        if let [theirs, ours] = &parents[..] {
            let independent = self.git.line(["merge-base", "--independent", theirs, ours])?;
            parents = independent.lines().map(Into::into).collect();
        }
        let mut stream = Vec::new();
        write!(
            stream,
            "commit {SCRATCH}\nmark :1\ncommitter {committer}\ndata {}\n{message}\n",
            message.len()
        )?;
        for (word, parent) in ["from", "merge"].iter().zip(&parents) {
            writeln!(stream, "{word} {parent}")?;
        }
        if parents.len() > 1 {
            // Each folder is taken from whichever side wrote it last.
            let newest: BTreeMap<String, String> =
                self.log(&parents)?.into_iter().rev().map(|it| (it.folder(), it.commit)).collect();
            for (folder, commit) in newest {
                let tree = self.git.line(["rev-parse", &format!("{commit}:{folder}")])?;
                writeln!(stream, "M 040000 {tree} {folder}")?;
            }
        }
        Ok(stream)
    }

    fn log(&self, tips: &[String]) -> Result<Vec<Record>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let trailer = |key| format!("%(trailers:key={key},valueonly,separator=%x20)");
        let format = format!(
            "--format=%H%x1f%cd%x1f{}%x1f{}%x1f%s",
            trailer(FOLDER_TRAILER),
            trailer(SOURCE_TRAILER)
        );
        let arguments = ["rev-list", "--date-order", "--date=iso-strict-local", &format];
        let log = self
            .git
            .with("TZ", "UTC")
            .line(arguments.into_iter().chain(tips.iter().map(|it| &**it)))?;
        Ok(log.lines().filter_map(Record::parse).collect())
    }
}
