//! Why a request failed, whether to try again, and what to tell the user.

use std::{
    error::Error,
    time::{Duration, SystemTime},
};

use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;

use super::{SILENCE_TIMEOUT, Server};
use crate::util::retry::{self, Again, Failure};

/// GitHub's least wait for a rate limit that states none.
const RATE_LIMIT_WAIT: Duration = Duration::from_secs(60);
const RUN_AGAIN: &str = "run this again, which goes on from where it stopped";

/// An answer that is not a success.
pub(super) struct Refusal<'a> {
    pub status: StatusCode,
    pub headers: &'a HeaderMap,
    pub message: &'a str,
    pub errors: &'a [Value],
}

impl Server {
    pub(super) fn failure(&self, cause: String, again: Again) -> Failure {
        let advice = format!("check {} and {RUN_AGAIN}", self.api);
        Failure { cause: self.without_secrets(&cause), advice, again, status: None }
    }

    pub(super) fn silent(&self, action: &str) -> Failure {
        self.failure(format!("cannot {action}: the server was silent for {} s", SILENCE_TIMEOUT.as_secs()), Again::Soon)
    }

    pub(super) fn broken(&self, action: &str, error: &(dyn Error + 'static)) -> Failure {
        self.failure(format!("cannot {action}: {}", retry::innermost_cause(error)), Again::Soon)
    }

    pub(super) fn refused(&self, action: &str, refusal: &Refusal<'_>) -> Failure {
        let (status, said) = (refusal.status, refusal.explanation());
        let failure = self.failure(format!("cannot {action}: the server answered {status}{said}"), refusal.again());
        Failure { advice: self.advice(refusal, &said), status: Some(status), ..failure }
    }

    fn advice(&self, refusal: &Refusal<'_>, said: &str) -> String {
        let Self { api, repo, token } = self;
        match refusal.status.as_u16() {
            _ if refusal.is_rate_limit() => "run this again when the rate limit has passed".to_owned(),
            401 | 403 | 404 if token.is_none() => {
                format!("check that {repo} is on {api}, and set GITHUB_TOKEN if it is private")
            }
            401 => format!("check that the token in GITHUB_TOKEN or GH_TOKEN is current, and is for {api}"),
            403 | 404 => format!("check that {repo} is on {api}, and that the token has `contents: write`"),
            301 | 302 | 307 | 308 => format!("{api} redirects to another host, which gets no token; correct --api-url"),
            413 => "raise the server's limit on the size of attachments".to_owned(),
            _ if said.contains("immutable") => "that tag is spent; release the next -pN with --version".to_owned(),
            _ if said.contains("target_commitish") => "push the commit, or name another with --commit".to_owned(),
            _ => RUN_AGAIN.to_owned(),
        }
    }

    /// Where a release with these fields was refused, the advice names the tag and the commit that it asked for.
    pub(super) fn with_advice_on_tag(&self, failure: Failure, fields: &Value) -> Failure {
        let is_refused =
            failure.again == Again::Never && failure.status.is_some_and(|it| matches!(it.as_u16(), 403 | 404));
        let new_tag = fields["tag_name"].as_str().zip(fields["target_commitish"].as_str());
        let Some((name, commit)) = new_tag.filter(|_| is_refused) else { return failure };
        let advice = if self.is_gitea() {
            format!("check that {commit} is pushed to {}, and that the token may write", self.repo)
        } else {
            // GitHub gives the same answer to a token that may not write at all, so this names both causes.
            format!(
                "check that the token has `contents: write`. If it has, GitHub refuses to tag {commit}: a workflow's \
                 token may not tag a commit whose workflows differ from the default branch's, or that is on no branch. \
                 Push the tag yourself (`git tag {name} {commit}`, `git push origin {name}`) and run this again"
            )
        };
        Failure { advice, ..failure }
    }
}

impl Refusal<'_> {
    fn again(&self) -> Again {
        match self.status.as_u16() {
            _ if self.is_rate_limit() => self.stated_wait().map_or(Again::Slowly(RATE_LIMIT_WAIT), Again::After),
            // An earlier try got through, wholly or in part. The caller looks again before it repeats.
            409 => Again::Soon,
            422 if self.explanation().contains("ReleaseAsset name already_exists") => Again::Soon,
            _ => Again::of_answer(self.status, self.headers),
        }
    }

    fn is_rate_limit(&self) -> bool {
        let says_so = self.stated_wait().is_some() || self.message.to_lowercase().contains("rate limit");
        self.status == StatusCode::TOO_MANY_REQUESTS || (self.status == StatusCode::FORBIDDEN && says_so)
    }

    /// From `Retry-After`, or else the time until a rate limit that is used up is reset.
    fn stated_wait(&self) -> Option<Duration> {
        let number = |header: &str| self.headers.get(header)?.to_str().ok()?.trim().parse::<u64>().ok();
        retry::retry_after(self.headers).or_else(|| {
            let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
            Some(Duration::from_secs(reset.saturating_sub(now).saturating_add(1)))
        })
    }

    /// ` (message: resource field code)`. A proxy's HTML page explains nothing.
    fn explanation(&self) -> String {
        if self.message.is_empty() || self.message.starts_with('<') {
            return String::new();
        }
        let detail = |error: &Value| {
            let words = ["resource", "field", "code", "message"].into_iter().filter_map(|key| error[key].as_str());
            format!(": {}", Vec::from_iter(words.chain(error.as_str())).join(" "))
        };
        let details: String = self.errors.iter().take(5).map(detail).collect();
        format!(" ({:.500}{details})", self.message).replace(char::is_control, " ")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_rate_limit_makes_a_403_worth_another_try() {
        let again = |status, message, wait: Option<u32>| {
            let headers = &wait.map(|seconds| (reqwest::header::RETRY_AFTER, seconds.into())).into_iter().collect();
            Refusal { status: StatusCode::from_u16(status).unwrap(), headers, message, errors: &[] }.again()
        };
        assert_eq!(again(403, "no", None), Again::Never);
        assert_eq!(again(403, "no", Some(7)), Again::After(Duration::from_secs(7)));
        assert_eq!([again(403, "Rate limit", None), again(429, "", None)], [Again::Slowly(RATE_LIMIT_WAIT); 2]);
    }

    #[test]
    fn a_web_page_explains_no_refusal() {
        let errors = &[json!({"resource": "Release", "code": "invalid"}), json!("two\nlines")];
        let headers = &HeaderMap::new();
        let explain = |message| Refusal { status: StatusCode::BAD_GATEWAY, headers, message, errors }.explanation();
        assert_eq!(explain("Failed"), " (Failed: Release invalid: two lines)");
        assert_eq!(explain("<html>Bad Gateway</html>"), "");
    }
}
