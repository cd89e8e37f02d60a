//! Why a request failed, and whether and when to try again.

use std::{
    error::Error,
    fmt,
    time::{Duration, SystemTime},
};

use reqwest::StatusCode;
use serde_json::Value;

use super::{Reply, SILENCE_TIMEOUT, Server};

const MAX_RETRIES: u32 = 5;
/// GitHub's least wait for a rate limit that states none.
const RATE_LIMIT_WAIT: Duration = Duration::from_secs(60);
/// A rate limit resets within the hour.
const MAX_WAIT: Duration = Duration::from_secs(65 * 60);

pub type Attempt<T> = Result<T, Failure>;

#[derive(Debug, Clone, Copy)]
pub struct Pace {
    /// The pause between writes, and the first wait after a failure.
    pub(super) step: Duration,
    retries: u32,
}

impl Pace {
    pub fn patient(step: Duration) -> Self {
        Self { step, retries: MAX_RETRIES }
    }

    /// For a dry run, which has something to show even without the server.
    pub fn single_try() -> Self {
        Self { step: Duration::ZERO, retries: 0 }
    }

    /// The wait before each further try of a request that keeps failing.
    pub(crate) fn waits(self) -> impl Iterator<Item = Duration> {
        (0..self.retries).map(move |failures| self.step * (1 << failures))
    }
}

/// Counts the failures of one piece of work.
#[derive(Debug, Default)]
pub struct Retry(u32);

impl Retry {
    /// `None` to give up.
    pub(super) fn delay(&mut self, failure: &Failure, pace: Pace) -> Option<Duration> {
        if self.0 >= pace.retries {
            return None;
        }
        let doubling = 1 << self.0;
        self.0 += 1;
        match failure.kind {
            Kind::Final | Kind::Local => None,
            Kind::Transient => Some(pace.step * doubling),
            Kind::RateLimit(None) => Some(RATE_LIMIT_WAIT * doubling),
            Kind::RateLimit(Some(stated)) => Some(stated.max(pace.step)).filter(|_| stated <= MAX_WAIT),
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    pub(super) message: String,
    pub(super) status: Option<StatusCode>,
    kind: Kind,
    /// What the request asked the server to tag, if anything.
    new_tag: Option<NewTag>,
}

#[derive(Debug)]
struct NewTag {
    name: String,
    commit: String,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    /// Another try may succeed.
    Transient,
    /// With the wait that the server states.
    RateLimit(Option<Duration>),
    Final,
    /// A file on this host is at fault.
    Local,
}

/// The error of a request that is not tried again.
#[derive(Debug)]
pub(super) struct GivenUp {
    pub message: String,
    pub status: Option<StatusCode>,
}

impl fmt::Display for GivenUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for GivenUp {}

impl Failure {
    /// Gitea's answer to a second release of one tag.
    pub(crate) fn is_conflict(&self) -> bool {
        self.status == Some(StatusCode::CONFLICT)
    }

    pub(super) fn transient(message: String) -> Self {
        Self { message, status: None, kind: Kind::Transient, new_tag: None }
    }

    pub(super) fn fatal(message: String) -> Self {
        Self { message, status: None, kind: Kind::Final, new_tag: None }
    }

    pub(super) fn local(error: impl ToString) -> Self {
        Self { message: error.to_string(), status: None, kind: Kind::Local, new_tag: None }
    }

    pub(super) fn silence(action: &str) -> Self {
        Self::transient(format!("cannot {action}: the server was silent for {} s", SILENCE_TIMEOUT.as_secs()))
    }

    /// Only the innermost cause says anything that the action does not.
    pub(super) fn broken(action: &str, error: &(dyn Error + 'static)) -> Self {
        let cause = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
        Self::transient(format!("cannot {action}: {cause}"))
    }

    pub(super) fn refused(action: &str, reply: &Reply) -> Self {
        let (status, said) = (reply.status, explanation(&reply.body));
        let stated = stated_wait(reply);
        let kind = match status.as_u16() {
            429 => Kind::RateLimit(stated),
            403 if stated.is_some() || said.to_lowercase().contains("rate limit") => Kind::RateLimit(stated),
            // An earlier try got through, wholly or in part. The caller looks again before it repeats.
            409 => Kind::Transient,
            422 if said.contains("ReleaseAsset name already_exists") => Kind::Transient,
            408 | 500.. => Kind::Transient,
            _ => Kind::Final,
        };
        let message = format!("cannot {action}: the server answered {status}{said}");
        Self { message, status: Some(status), kind, new_tag: None }
    }

    /// Notes the fields that the failed request gave a release, so that the advice can name its commit.
    pub(super) fn of_release(mut self, fields: &Value) -> Self {
        if let (Some(name), Some(commit)) = (fields["tag_name"].as_str(), fields["target_commitish"].as_str()) {
            self.new_tag = Some(NewTag { name: name.to_owned(), commit: commit.to_owned() });
        }
        self
    }

    pub(super) fn advice(&self, server: &Server) -> String {
        let Server { api, repo, token } = server;
        match (self.kind, self.status.map(|status| status.as_u16())) {
            (Kind::Local, _) => "mend that and run this again".to_owned(),
            (Kind::RateLimit(_), _) => "run this again when the rate limit has passed".to_owned(),
            (_, Some(401 | 403 | 404)) if token.is_none() => {
                format!("check that {repo} is on {api}, and set GITHUB_TOKEN if it is private")
            }
            (_, Some(401)) => format!("check that the token in GITHUB_TOKEN or GH_TOKEN is current, and is for {api}"),
            (_, Some(403 | 404)) => match &self.new_tag {
                Some(tag) if !server.is_gitea() => tag.advice_if_refused(),
                Some(tag) => format!("check that {} is pushed to {repo}, and that the token may write", tag.commit),
                None => format!("check that {repo} is on {api}, and that the token has `contents: write`"),
            },
            (_, Some(301 | 302 | 307 | 308)) => {
                format!("{api} redirects to another host, which gets no token; correct --api-url")
            }
            (_, Some(413)) => "raise the server's limit on the size of attachments".to_owned(),
            _ if self.message.contains("immutable") => {
                "that tag is spent; release the next -pN with --version".to_owned()
            }
            _ if self.message.contains("target_commitish") => {
                "push the commit, or name another with --commit".to_owned()
            }
            (_, None) => format!("check {api} and run this again, which goes on from where it stopped"),
            _ => "run this again, which goes on from where it stopped".to_owned(),
        }
    }
}

impl NewTag {
    /// GitHub gives the same answer to a token that may not write at all, so this names both causes.
    fn advice_if_refused(&self) -> String {
        let Self { name, commit } = self;
        format!(
            "check that the token has `contents: write`. If it has, GitHub refuses to tag {commit}: a workflow's token \
             may not tag a commit whose workflows differ from the default branch's, or that is on no branch. \
             Push the tag yourself (`git tag {name} {commit}`, `git push origin {name}`) and run this again"
        )
    }
}

/// From `Retry-After`, or else the time until a rate limit that is used up is reset.
fn stated_wait(reply: &Reply) -> Option<Duration> {
    let number = |header| reply.header(header).and_then(|value| value.trim().parse::<u64>().ok());
    if let Some(seconds) = number("retry-after") {
        return Some(Duration::from_secs(seconds));
    }
    if number("x-ratelimit-remaining") != Some(0) {
        return None;
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let until_reset = number("x-ratelimit-reset")?.saturating_sub(now);
    Some(Duration::from_secs(until_reset.saturating_add(1)))
}

/// ` (message: resource field code)` from an error's JSON. A proxy's HTML page explains nothing.
fn explanation(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let detail = |error: &Value| {
        let words = ["resource", "field", "code", "message"].into_iter().filter_map(|key| error[key].as_str());
        words.chain(error.as_str()).collect::<Vec<_>>().join(" ")
    };
    let details = json["errors"].as_array().into_iter().flatten().take(5).map(detail);
    let parts: Vec<String> = json["message"].as_str().map(str::to_owned).into_iter().chain(details).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(": ").replace(char::is_control, " ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds waited after each try of a request that always gets this answer.
    fn waits(status: u16, retry_after: Option<u32>) -> Vec<u64> {
        let headers = retry_after.map(|seconds| (reqwest::header::RETRY_AFTER, seconds.into())).into_iter().collect();
        let reply = Reply { status: StatusCode::from_u16(status).unwrap(), headers, body: String::new() };
        let (failure, mut retry) = (Failure::refused("try", &reply), Retry::default());
        let delays = std::iter::from_fn(|| retry.delay(&failure, Pace::patient(Duration::from_secs(1))));
        delays.map(|delay| delay.as_secs()).collect()
    }

    #[test]
    fn the_wait_doubles_unless_the_server_states_one() {
        assert_eq!(waits(502, None), [1, 2, 4, 8, 16]);
        assert_eq!(waits(429, None), [60, 120, 240, 480, 960]);
        assert_eq!(waits(403, Some(7)), [7; 5]);
    }

    #[test]
    fn a_refusal_or_a_wait_of_hours_is_final() {
        assert!(waits(403, None).is_empty() && waits(429, Some(7200)).is_empty());
    }

    #[test]
    fn only_json_explains_a_refusal() {
        let body = r#"{"message": "Failed", "errors": [{"resource": "Release", "code": "invalid"}, "two\nlines"]}"#;
        assert_eq!(explanation(body), " (Failed: Release invalid: two lines)");
        assert_eq!(explanation("<html>Bad Gateway</html>"), "");
    }
}
