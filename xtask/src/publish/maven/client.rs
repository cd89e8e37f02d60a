//! Reads and writes the files of a Maven repository by HTTP, and tries again where that may help.

use std::{error::Error, time::Duration};

use anyhow::{Context, Result, bail};
use reqwest::{RequestBuilder, Response, StatusCode, header, redirect::Policy};

use crate::{
    publish::Pace,
    recipe::matrix::ServerUrl,
    util::{environment, error::usage, net, progress::Progress},
};

const USERNAME: &str = "MAVEN_USERNAME";
const PASSWORD: &str = "MAVEN_PASSWORD";
const CHECK_ADDRESS: &str = "give the address that a Maven or Gradle build would deploy to";
/// An upload may take this long, and a second more for each [`SLOWEST_BYTES_PER_SECOND`].
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(120);
const SLOWEST_BYTES_PER_SECOND: u64 = 20_000;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

/// A secret, so it has neither `Display` nor `Debug`.
pub(crate) struct MavenCredentials {
    username: String,
    password: String,
}

impl MavenCredentials {
    /// `None` if neither variable is set.
    pub fn from_environment() -> Result<Option<Self>> {
        // A pasted secret often ends in a line break.
        let read =
            |name| anyhow::Ok(environment::text(name)?.map(|text| text.trim_end_matches(['\r', '\n']).to_owned()));
        match (read(USERNAME)?, read(PASSWORD)?) {
            (Some(username), Some(password)) => Ok(Some(Self { username, password })),
            (None, None) => Ok(None),
            _ => Err(usage(format!("only one of {USERNAME} and {PASSWORD} is set; set both. A token is the password"))),
        }
    }
}

pub(super) struct Client<'a> {
    pub repository: ServerUrl,
    credentials: Option<MavenCredentials>,
    /// It follows redirects, and drops the credentials when one leads to another host.
    reader: reqwest::Client,
    /// It follows none, since most would turn an upload into a download.
    writer: reqwest::Client,
    pace: Pace,
    progress: &'a dyn Progress,
}

enum Failure {
    /// With the wait that the server asks for.
    Transient(String, Option<Duration>),
    Refused(StatusCode),
    WebPage,
}

impl From<reqwest::Error> for Failure {
    /// Only the innermost cause says anything new, and it holds no address.
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
        Self::Transient(cause.map(ToString::to_string).unwrap_or_default(), None)
    }
}

impl<'a> Client<'a> {
    pub fn new(
        repository: ServerUrl,
        credentials: Option<MavenCredentials>,
        pace: Pace,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let writer = net::builder().redirect(Policy::none()).build().context("cannot set up HTTPS")?;
        Ok(Self { repository, credentials, reader: net::client()?, writer, pace, progress })
    }

    /// `None` if the repository lacks the file. Of one that is longer than `limit`, only a little more is read.
    pub fn get(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        self.retrying(&format!("read `{path}`"), || self.try_get(path, limit))
    }

    /// Uploads a file, and reads it back until it `is_right`. Returns what the repository then holds.
    pub fn put(&self, path: &str, bytes: &[u8], is_right: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>> {
        // A server may rewrite a list of versions.
        let limit = bytes.len() + 1_000_000;
        let read_back = || self.try_get(path, limit).map(|held| held.filter(|held| is_right(held)));
        let mut is_first_try = true;
        self.retrying(&format!("upload `{path}`"), || {
            // A try that seemed to fail may have got through, and many servers refuse a file that they have.
            if !std::mem::take(&mut is_first_try)
                && let Some(held) = read_back()?
            {
                return Ok(held);
            }
            match self.try_put(path, bytes) {
                Ok(()) => {
                    read_back()?.ok_or(Failure::Transient("the server's copy is missing or differs".into(), None))
                }
                // Another run of the same build may have sent it first.
                Err(refusal @ Failure::Refused(_)) => read_back()?.ok_or(refusal),
                Err(failure) => Err(failure),
            }
        })
    }

    /// Sends a checksum, and fails only if the answer says that no upload is allowed.
    ///
    /// Some servers refuse a checksum that comes before its file, with 400, 404 or 409.
    pub fn offer(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.retrying(&format!("upload `{path}`"), || match self.try_put(path, bytes) {
            Err(Failure::Refused(status)) if !matches!(status.as_u16(), 300..=399 | 401 | 403 | 405) => Ok(()),
            other => other,
        })
    }

    fn try_get(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>, Failure> {
        let request = self.reader.get(self.url(path)).header(header::CACHE_CONTROL, "no-cache");
        net::block_on(async {
            let mut response = match self.send(request).await {
                Err(Failure::Refused(StatusCode::NOT_FOUND)) => return Ok(None),
                other => other?,
            };
            let mut bytes = Vec::new();
            while bytes.len() <= limit
                && let Some(chunk) = response.chunk().await?
            {
                bytes.extend(chunk);
            }
            if is_web_page(&bytes) { Err(Failure::WebPage) } else { Ok(Some(bytes)) }
        })
    }

    fn try_put(&self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        let timeout = UPLOAD_TIMEOUT + Duration::from_secs(bytes.len() as u64 / SLOWEST_BYTES_PER_SECOND);
        let request = self.writer.put(self.url(path)).header(header::CONTENT_TYPE, "application/octet-stream");
        net::block_on(self.send(request.timeout(timeout).body(bytes.to_vec()))).map(drop)
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.repository)
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<Response, Failure> {
        if let Some(MavenCredentials { username, password }) = &self.credentials {
            request = request.basic_auth(username, Some(password));
        }
        let response = request.send().await?;
        let status = response.status();
        match status.as_u16() {
            200..300 => Ok(response),
            408 | 429 | 500 | 502.. => {
                let stated =
                    response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
                Err(Failure::Transient(format!("the server answered {status}"), stated.map(Duration::from_secs)))
            }
            _ => Err(Failure::Refused(status)),
        }
    }

    fn retrying<T>(&self, action: &str, mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T> {
        let (repository, mut waits) = (&self.repository, self.pace.waits());
        loop {
            let (cause, stated) = match attempt() {
                Ok(value) => return Ok(value),
                Err(Failure::Transient(cause, stated)) => (cause, stated.unwrap_or_default()),
                Err(Failure::Refused(status)) => {
                    bail!("cannot {action}: {repository} answered {status}; {}", self.advice(status))
                }
                Err(Failure::WebPage) => {
                    bail!("cannot {action}: {repository} answered with a web page; {CHECK_ADDRESS}")
                }
            };
            let Some(wait) = waits.next().filter(|_| stated <= MAX_RETRY_AFTER).map(|wait| wait.max(stated)) else {
                bail!(
                    "cannot {action}: {cause}; check {repository} and run this again, which goes on from where it stopped"
                );
            };
            self.progress.warn(&format!("cannot {action}: {cause}; trying again in {} s", wait.as_secs_f32().ceil()));
            std::thread::sleep(wait);
        }
    }

    fn advice(&self, status: StatusCode) -> String {
        match status.as_u16() {
            401 | 403 if self.credentials.is_none() => format!("set {USERNAME} and {PASSWORD}"),
            401 | 403 => format!("check that {USERNAME} and {PASSWORD} are current, and that this user may publish"),
            400 | 409 => "check that it takes releases, and delete any damaged copy of that file there".to_owned(),
            413 => "raise the server's limit on the size of uploads".to_owned(),
            _ => CHECK_ADDRESS.to_owned(),
        }
    }
}

/// A server's pages for people often answer 200 to any path.
fn is_web_page(bytes: &[u8]) -> bool {
    let start = bytes.trim_ascii_start();
    ["<!doctype html", "<html"]
        .iter()
        .any(|tag| start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag.as_bytes())))
}
