//! The flags that say whether and how to find origins.

use std::path::PathBuf;
use std::time::Duration;

use super::Result;
use super::globals::seconds;
use super::interrupt::unless_interrupted;
use super::session::Session;
use crate::drift::{Checked, Expectation};
use crate::lifecycle::Member;
use crate::origin::{Sources, Tracer, ValuesPatch};
use crate::report::{Inspection, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Origins of drift")]
pub struct OriginFlags {
    /// Do not look for what set each drifted field
    #[arg(long)]
    pub no_origins: bool,
    /// How long to look, for each release
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    origins_timeout: Duration,
}

/// The flags of `helm chant diff` alone.
#[derive(clap::Args)]
#[command(next_help_heading = "Origins of drift")]
pub struct SourceFlags {
    /// The release's chart, or one of its values files in Helm's order; repeatable
    #[arg(long, value_name = "PATH", conflicts_with_all = ["mode", "no_origins"])]
    pub source: Vec<PathBuf>,
    /// Print only the values that keep the live changes
    #[arg(long, conflicts_with_all = ["mode", "no_origins", "output", "json", "artifact", "max_tokens", "fail_on", "detailed_exitcode"])]
    pub values_patch: bool,
    /// Look for origins under -A too
    #[arg(long, conflicts_with_all = ["chart", "revision", "rollback", "no_origins"])]
    pub origins: bool,
}

impl OriginFlags {
    /// Traces those of `objects` that are the release's, as [`Tracer::trace`] does.
    pub async fn trace(
        &self,
        session: &Session,
        (expectation, sources): (&Expectation, &Sources),
        objects: &mut [Checked],
        options: Option<&Options>,
    ) -> Result<(Vec<String>, Option<ValuesPatch>)> {
        let release = expectation.history.to_string();
        let inspections = objects.iter_mut().map(|object| &mut object.inspection);
        let mut own: Vec<&mut Inspection> =
            inspections.filter(|it| it.release == release).collect();
        let (cluster, helm, time_limit) = (&session.cluster, &session.helm, self.origins_timeout);
        unless_interrupted(
            Tracer { cluster, helm, expectation, sources, time_limit }.trace(&mut own, options),
        )
        .await
    }
}

/// The sources that `chant.yaml` names. Drift can be told without them, so a fault is only noted.
pub fn sources_of(member: &Member, notes: &mut Vec<String>) -> Sources {
    Sources::read(&member.paths()).unwrap_or_else(|error| {
        notes.push(format!("the sources in chant.yaml are not used: {error}"));
        Sources::default()
    })
}
