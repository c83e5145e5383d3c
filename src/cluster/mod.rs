//! Reads a cluster. Nothing here can change one, and every read that fails says why.

mod binding;
mod children;
mod client;
mod connection;
mod credential;
mod discovery;
mod objects;
mod pages;
mod transport;
mod unobserved;

pub use binding::Binding;
pub use children::{Child, Children};
pub use connection::{Session, Target};
pub use discovery::Resource;
pub use objects::{Observation, Presence};
pub use pages::Query;
pub use transport::escaped;
pub use unobserved::{Reason, Unobserved};

use crate::yaml::Node;
use transport::Transport;

/// A connection to one API server.
pub struct Cluster {
    transport: Transport,
    /// What the connection was made from.
    pub session: Session,
}

impl Cluster {
    /// Prepares to read the cluster that `target` and the kubeconfig name. It sends no request.
    pub async fn connect(target: &Target) -> Result<Self, Unobserved> {
        let (config, session) = connection::configure(target).await?;
        Ok(Self { transport: Transport::new(config, target.timeout)?, session })
    }

    /// The object at `path`, or nothing if the server says that there is none.
    pub async fn get(&self, path: &str) -> Result<Option<Node>, Unobserved> {
        let reply = self.transport.get(path, &[]).await?;
        if reply.says_not_found() { Ok(None) } else { reply.document().map(Some) }
    }

    /// What is at `path`, which is asked for once however many callers want it.
    pub async fn get_once(&self, path: &str) -> Result<Option<Node>, Unobserved> {
        self.transport.get_once(path).await
    }

    /// Who the server takes us for. A review is answered and not stored, and anyone may ask.
    pub async fn user(&self) -> Result<Node, Unobserved> {
        const PATH: &str = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
        const REVIEW: &str =
            r#"{"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"}"#;
        let review = self.transport.ask(PATH, REVIEW).await?.document()?;
        let user = review.at(&["status", "userInfo"]).cloned();
        user.ok_or_else(|| Unobserved::failed("the server's review names no user"))
    }

    /// How many requests have been answered.
    pub fn answers(&self) -> usize {
        self.transport.answers()
    }
}
