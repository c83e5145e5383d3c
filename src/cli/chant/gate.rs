//! Which results make a pipeline stop.

use super::{Exit, Result};
use crate::cli::output::{Delivery, Outcome};
use crate::disruption::Disruption;
use crate::report::{Class, Forecast, Operation, Purpose, Report};

#[derive(clap::Args)]
pub struct Gates {
    /// Exit with 2 if there are differences
    #[arg(long)]
    pub detailed_exitcode: bool,
    /// Exit with 2 on these findings; repeatable
    #[arg(long, value_name = "GATE", value_delimiter = ',')]
    fail_on: Vec<Gate>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Gate {
    /// For drift: a drifted or missing object, or a release that is not deployed
    Drift,
    /// For drift: those, or an unclaimed field
    Unclaimed,
    /// Pods restart, or worse
    Rolling,
    /// An object must be made anew, or worse
    Replace,
    /// Data is lost
    Destroy,
    /// The cost of an update or a deletion is not known
    Unknown,
    /// An object is deleted
    Delete,
    /// The upgrade will fail, on a conflict or anything else that we foresee
    Conflict,
}

impl Gates {
    /// Refuses a gate that a report for `purpose` could never close.
    pub fn check(&self, purpose: Purpose) -> Result<()> {
        let is_for_drift = |gate: &Gate| matches!(gate, Gate::Drift | Gate::Unclaimed);
        match purpose {
            Purpose::Drift | Purpose::Environment if !self.fail_on.iter().all(is_for_drift) => {
                Err("that --fail-on is for an upgrade; name a chart, or use drift or unclaimed"
                    .into())
            }
            Purpose::Preview | Purpose::Plan if self.fail_on.iter().any(is_for_drift) => {
                Err("--fail-on drift and unclaimed are for drift, and not for a prediction".into())
            }
            Purpose::Revisions if !self.fail_on.is_empty() => {
                Err("--fail-on needs a look at the cluster; use --detailed-exitcode".into())
            }
            _ => Ok(()),
        }
    }

    /// The exit code. Gates look at `forecasts`, which no exclude has touched.
    pub fn exit(&self, (outcome, report): Delivery, forecasts: &[Forecast]) -> Exit {
        match outcome {
            Outcome::Failed => Exit::Failed,
            Outcome::Different if self.detailed_exitcode => Exit::Different,
            _ if self.fail_on.iter().any(|gate| gate.closes(report, forecasts)) => Exit::Different,
            _ => Exit::Done,
        }
    }
}

impl Gate {
    fn closes(self, report: &Report, forecasts: &[Forecast]) -> bool {
        let mut disruptions = forecasts.iter().filter_map(Forecast::disruption);
        match self {
            Self::Drift => report.has_differences(),
            Self::Unclaimed => report.has_differences() || report.has(Class::Unclaimed),
            Self::Rolling => disruptions.any(|it| it >= Disruption::Rolling),
            Self::Replace => disruptions.any(|it| it >= Disruption::Replace),
            Self::Destroy => disruptions.any(|it| it >= Disruption::Destroy),
            Self::Unknown => disruptions.any(|it| it == Disruption::Unknown),
            Self::Delete => forecasts.iter().any(|it| it.operation == Operation::Delete),
            Self::Conflict => forecasts.iter().any(|it| !it.failures.is_empty()),
        }
    }
}
