//! Proposes a rollback through `gh` or `glab`.

use std::process::{Command, Stdio};

use super::git::complaint;
use super::{Error, Result, Rollback};
use crate::yaml::print;

impl Rollback<'_> {
    /// Pushes `branch` and returns the URL of its pull request. With no remote or program it does neither.
    pub fn propose(&self, branch: &str) -> Result<Option<String>> {
        let remote = self.stack.remote.as_deref().unwrap_or("origin");
        let Ok(url) = self.git.line(["remote", "get-url", remote]) else { return Ok(None) };
        let programs: &[&str] = match url {
            _ if url.contains("gitlab") => &["glab"],
            _ if url.contains("github") => &["gh"],
            _ => &["gh", "glab"],
        };
        let Some((name, program)) =
            programs.iter().find_map(|it| Some((*it, which::which(it).ok()?)))
        else {
            return Ok(None);
        };
        let failed = |cause: String| {
            Error::Refused(format!("the rollback is on the branch {branch}, but {cause}"))
        };
        let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
        self.git
            .run(["push", "--quiet", remote, &refspec])
            .map_err(|error| failed(error.to_string()))?;

        let (command, [head, base, body]) = match name {
            "gh" => (&["pr", "create"][..], ["head", "base", "body"]),
            _ => {
                (&["mr", "create", "--yes"][..], ["source-branch", "target-branch", "description"])
            }
        };
        let current = self.git.line(["symbolic-ref", "--quiet", "--short", "HEAD"]).ok();
        let text = format!("This puts the charts and values back as they were at {}.", self.target);
        let flags = [
            Some((head, branch.into())),
            current.map(|it| (base, it)),
            Some(("title", self.title())),
            Some((body, text)),
        ];
        let flags =
            flags.into_iter().flatten().flat_map(|(flag, value)| [format!("--{flag}"), value]);
        let output = Command::new(program)
            .args(command)
            .args(flags)
            .current_dir(&self.git.root)
            .stdin(Stdio::null())
            .output();
        let output = output.map_err(|cause| failed(format!("{name} cannot be run: {cause}")))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        match printed.split_whitespace().rfind(|word| word.starts_with("http")) {
            Some(url) if output.status.success() => Ok(Some(print::harmless(url).into_owned())),
            _ => {
                Err(failed(format!("{name} opened no pull request: {}", complaint(&output.stderr))))
            }
        }
    }
}
