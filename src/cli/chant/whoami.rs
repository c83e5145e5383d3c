//! `helm chant whoami`.

use serde::Serialize;

use super::table::{Output, table};
use super::{Exit, Result};
use crate::cli::streams;
use crate::cluster::{Cluster, Session, Target};
use crate::yaml::Node;

/// Show who the cluster takes you for
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant whoami --kube-context prod --strict")]
#[group(id = "whoami")]
pub struct Arguments {
    /// Fail if the server does not say
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: Output,
}

/// A user's `extra` is left out, as some authenticators put credentials' identifiers there.
#[derive(Serialize)]
struct Answer<'a> {
    user: Option<&'a str>,
    uid: Option<&'a str>,
    groups: Vec<&'a str>,
    context: Option<&'a str>,
    namespace: &'a str,
    server: &'a str,
    credential: &'static str,
    /// Why the user is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let cluster = Cluster::connect(target).await?;
    let review = cluster.user().await;
    let (user, failure) = (review.as_ref().ok(), review.as_ref().err());
    let Session { context, namespace, server, credential } = &cluster.session;
    let groups = user.into_iter().flat_map(|user| user.items_at(&["groups"]));
    let answer = Answer {
        user: user.and_then(|user| user.str_at(&["username"])),
        uid: user.and_then(|user| user.str_at(&["uid"])),
        groups: groups.filter_map(Node::as_str).collect(),
        context: context.as_deref(),
        namespace,
        server,
        credential: credential.name(),
        reason: failure.map(|failure| failure.reason.name()),
        message: failure.map(|failure| failure.message.as_str()),
    };
    arguments.output.print(&answer, text)?;
    let Some(failure) = failure else { return Ok(Exit::Done) };
    let (level, exit) =
        if arguments.strict { ("error", Exit::Failed) } else { ("warning", Exit::Done) };
    streams::tell(level, format_args!("the server did not say who you are: {failure}"));
    Ok(exit)
}

fn text(answer: &Answer) -> String {
    let groups = answer.groups.join(", ");
    let rows = [
        ["User:", answer.user.unwrap_or("(unknown)")],
        ["Groups:", if answer.user.is_some() { &groups } else { "(unknown)" }],
        ["Context:", answer.context.unwrap_or("(none)")],
        ["Namespace:", answer.namespace],
        ["Server:", answer.server],
        ["Credential:", answer.credential],
    ];
    table(rows.map(|row| row.map(String::from)))
}
