//! Sends requests: many at a time, again when told to slow down, and never for long.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use http::header::{CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::{HeaderName, Method, Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::{OnceCell, Semaphore};
use tokio::time::{Instant, sleep, timeout};

use super::unobserved::root_cause;
use super::{Reason, Unobserved, client};
use crate::yaml::{MAX_BYTES, Node, read_json};

/// An API server allows a hundred on one connection.
const MAX_REQUESTS: usize = 64;
/// The wait after a 429 that names none. It doubles each time.
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);

type Shared = Rc<OnceCell<Result<Option<Node>, Unobserved>>>;

pub(super) struct Transport {
    client: kube::Client,
    server: String,
    timeout: Duration,
    requests: Semaphore,
    answers: Cell<usize>,
    /// Whether a request has waited out its time while no other was answered.
    is_silent: Cell<bool>,
    documents: RefCell<HashMap<String, Shared>>,
}

/// What the server said.
pub(super) struct Reply {
    status: StatusCode,
    retry_after: Option<Duration>,
    text: String,
}

impl Transport {
    pub fn new(config: kube::Config, timeout: Duration) -> Result<Self, Unobserved> {
        let server = config.cluster_url.host().unwrap_or_default().to_owned();
        let client =
            client::build(config).map_err(|error| Unobserved::new(Reason::NoCredentials, error))?;
        Ok(Self {
            client,
            server,
            timeout,
            requests: Semaphore::new(MAX_REQUESTS),
            answers: Cell::new(0),
            is_silent: Cell::new(false),
            documents: RefCell::default(),
        })
    }

    pub fn answers(&self) -> usize {
        self.answers.get()
    }

    pub async fn get(
        &self,
        path: &str,
        headers: &[(HeaderName, &str)],
    ) -> Result<Reply, Unobserved> {
        self.send(Method::GET, path, headers, "").await
    }

    /// Posts a question. Only reviews are asked this way, which the server does not store.
    pub async fn ask(&self, path: &str, review: &str) -> Result<Reply, Unobserved> {
        self.send(Method::POST, path, &[(CONTENT_TYPE, "application/json")], review).await
    }

    pub async fn get_once(&self, path: &str) -> Result<Option<Node>, Unobserved> {
        let shared = self.documents.borrow_mut().entry(path.into()).or_default().clone();
        let read = || async {
            let reply = self.get(path, &[]).await?;
            (reply.status != StatusCode::NOT_FOUND).then(|| reply.document()).transpose()
        };
        shared.get_or_init(read).await.clone()
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        headers: &[(HeaderName, &str)],
        body: &str,
    ) -> Result<Reply, Unobserved> {
        let _permit = self.requests.acquire().await;
        let (started, mut back_off) = (Instant::now(), FIRST_BACK_OFF);
        loop {
            let mut request = Request::builder().method(&method).uri(path);
            for (name, value) in [(USER_AGENT, "helm-chant")].iter().chain(headers) {
                request = request.header(name, *value);
            }
            let request = request.body(body.as_bytes().to_vec().into());
            let reply = self.attempt(request.map_err(Unobserved::failed)?).await?;
            let wait = reply.retry_after.unwrap_or(back_off).max(back_off);
            let is_told_to_wait = reply.status == StatusCode::TOO_MANY_REQUESTS;
            if !is_told_to_wait || started.elapsed().saturating_add(wait) > self.timeout {
                return Ok(reply);
            }
            sleep(wait).await;
            back_off *= 2;
        }
    }

    async fn attempt(&self, request: Request<kube::client::Body>) -> Result<Reply, Unobserved> {
        let timed_out = || {
            let message = format!("{} gave no answer within {:?}", self.server, self.timeout);
            Unobserved::new(Reason::TimedOut, message)
        };
        // Each of a thousand objects need not find out anew that the server hangs.
        if self.is_silent.get() {
            return Err(timed_out());
        }
        let answers_before = self.answers.get();
        let outcome = timeout(self.timeout, self.exchange(request)).await;
        // One aggregated API may hang alone, so only a full house of waiters proves silence.
        let is_full = self.requests.available_permits() == 0;
        self.is_silent.set(outcome.is_err() && is_full && self.answers.get() == answers_before);
        outcome.map_err(|_| timed_out())?
    }

    async fn exchange(&self, request: Request<kube::client::Body>) -> Result<Reply, Unobserved> {
        let failed = |error: &(dyn std::error::Error + 'static)| {
            Unobserved::failed(format!("{}: {}", self.server, root_cause(error)))
        };
        let response = self.client.send(request).await.map_err(|error| match error {
            kube::Error::Auth(error) => Unobserved::new(Reason::NoCredentials, error),
            error => failed(&error),
        })?;
        let (head, body) = response.into_parts();
        let body = Limited::new(body, MAX_BYTES).collect().await.map_err(|it| failed(&*it))?;
        self.answers.set(self.answers.get() + 1);
        let seconds = head.headers.get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        Ok(Reply {
            status: head.status,
            retry_after: seconds.map(Duration::from_secs),
            text: encoding_rs::UTF_8.decode(&body.to_bytes()).0.into_owned(),
        })
    }
}

impl Reply {
    /// Whether an API server says that there is no such object. A proxy's 404 proves nothing.
    pub fn says_not_found(&self) -> bool {
        self.status == StatusCode::NOT_FOUND
            && read_json(&self.text).is_ok_and(|it| it.str_at(&["reason"]) == Some("NotFound"))
    }

    /// The Kubernetes document that was asked for.
    pub fn document(&self) -> Result<Node, Unobserved> {
        let document = read_json(&self.text);
        if self.status.is_success() {
            return document
                .map_err(|error| Unobserved::failed(format!("the answer is unreadable: {error}")));
        }
        let reason = match self.status {
            StatusCode::UNAUTHORIZED => Reason::NoCredentials,
            StatusCode::FORBIDDEN => Reason::Forbidden,
            StatusCode::REQUEST_TIMEOUT | StatusCode::GATEWAY_TIMEOUT => Reason::TimedOut,
            _ => Reason::ReadFailed,
        };
        Err(match document.as_ref().ok().and_then(|status| status.str_at(&["message"])) {
            Some(message) => Unobserved::new(reason, message),
            None => {
                let first_line = self.text.lines().next().unwrap_or_default();
                Unobserved::new(reason, format!("{}: {first_line}", self.status))
            }
        })
    }
}

/// `text` as one segment of a URL's path, or as the value of a parameter.
pub fn escaped(text: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');
    utf8_percent_encode(text, ESCAPED).to_string()
}
