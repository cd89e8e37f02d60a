//! Reads and writes a registry's files by HTTP, and tries again where that may help.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::{RequestBuilder, Response, StatusCode, header, redirect::Policy};

use super::Shipment;
use crate::{
    recipe::matrix::ServerUrl,
    util::{
        net,
        progress::Progress,
        retry::{self, Again, Failure, Retry},
    },
};

/// An upload may take this long, and a second more for each [`SLOWEST_BYTES_PER_SECOND`].
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(120);
const SLOWEST_BYTES_PER_SECOND: u64 = 20_000;

/// A secret, so it has neither `Display` nor `Debug`.
pub struct Login {
    pub username: String,
    pub password: String,
}

/// What to tell the user of one kind of registry.
pub struct Advice {
    /// The variables that hold the login.
    pub variables: &'static str,
    pub wrong_address: &'static str,
}

pub struct Client<'a> {
    pub address: &'a ServerUrl,
    login: Option<Login>,
    advice: Advice,
    /// It follows redirects, and drops the login when one leads to another host.
    reader: reqwest::Client,
    /// It follows none, since most would turn an upload into a download.
    writer: reqwest::Client,
    retry: Retry,
    progress: &'a dyn Progress,
}

impl<'a> Client<'a> {
    pub fn new(shipment: &Shipment<'a>, login: Option<Login>, advice: Advice) -> Result<Self> {
        let Shipment { address, retry, progress, .. } = *shipment;
        let writer = net::builder().redirect(Policy::none()).build().context("cannot set up HTTPS")?;
        Ok(Self { address, login, advice, reader: net::client()?, writer, retry, progress })
    }

    /// `None` if the registry lacks the file. Of one that is longer than `limit`, only a little more is read.
    pub fn get(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        self.retry.run(self.progress, || self.try_get(path, limit))
    }

    /// Uploads a file, and reads it back until it `is_right`. Returns what the registry then holds.
    pub fn put(&self, path: &str, bytes: &[u8], is_right: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>> {
        // A server may rewrite a list of versions.
        let limit = bytes.len() + 1_000_000;
        let read_back = || self.try_get(path, limit).map(|held| held.filter(|held| is_right(held)));
        let mut is_first_try = true;
        self.retry.run(self.progress, || {
            // A try that seemed to fail may have got through, and many servers refuse a file that they have.
            if !std::mem::take(&mut is_first_try)
                && let Some(held) = read_back()?
            {
                return Ok(held);
            }
            let failure = match self.try_put(path, bytes) {
                Ok(()) => self.transient(format!("cannot upload `{path}`: the server's copy is missing or differs")),
                // Another run of the same build may have sent it first.
                Err(refusal) if refusal.again == Again::Never => refusal,
                Err(failure) => bail!(failure),
            };
            Ok(read_back()?.ok_or(failure)?)
        })
    }

    /// Sends a file, and fails only if the answer says that no upload is allowed.
    pub fn offer(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let forbids_all = |status: StatusCode| matches!(status.as_u16(), 300..=399 | 401 | 403 | 405);
        self.retry.run(self.progress, || match self.try_put(path, bytes) {
            Err(Failure { again: Again::Never, status: Some(status), .. }) if !forbids_all(status) => Ok(()),
            other => Ok(other?),
        })
    }

    fn try_get(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let action = &format!("read `{path}`");
        let request = self.reader.get(self.url(path)).header(header::CACHE_CONTROL, "no-cache");
        net::block_on(async {
            let mut response = match self.send(action, request).await {
                Err(Failure { status: Some(StatusCode::NOT_FOUND), .. }) => return Ok(None),
                other => other?,
            };
            let mut bytes = Vec::new();
            while bytes.len() <= limit
                && let Some(chunk) = response.chunk().await.map_err(|error| self.broken(action, error))?
            {
                bytes.extend(chunk);
            }
            if is_web_page(&bytes) {
                bail!("cannot {action}: {} answered with a web page; {}", self.address, self.advice.wrong_address);
            }
            Ok(Some(bytes))
        })
    }

    fn try_put(&self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        let timeout = UPLOAD_TIMEOUT + Duration::from_secs(bytes.len() as u64 / SLOWEST_BYTES_PER_SECOND);
        let request = self.writer.put(self.url(path)).header(header::CONTENT_TYPE, "application/octet-stream");
        net::block_on(self.send(&format!("upload `{path}`"), request.timeout(timeout).body(bytes.to_vec()))).map(drop)
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.address)
    }

    async fn send(&self, action: &str, mut request: RequestBuilder) -> Result<Response, Failure> {
        if let Some(Login { username, password }) = &self.login {
            request = request.basic_auth(username, Some(password));
        }
        let response = request.send().await.map_err(|error| self.broken(action, error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let failure = self.transient(format!("cannot {action}: {} answered {status}", self.address));
        let again = Again::of_answer(status, response.headers());
        let advice = if again == Again::Never { self.advice_on(status) } else { failure.advice };
        Err(Failure { cause: failure.cause, advice, again, status: Some(status) })
    }

    fn broken(&self, action: &str, error: reqwest::Error) -> Failure {
        self.transient(format!("cannot {action}: {}", retry::innermost_cause(&error.without_url())))
    }

    fn transient(&self, cause: String) -> Failure {
        let advice = format!("check {} and run this again, which goes on from where it stopped", self.address);
        Failure { cause, advice, again: Again::Soon, status: None }
    }

    fn advice_on(&self, status: StatusCode) -> String {
        let Advice { variables, wrong_address } = self.advice;
        match status.as_u16() {
            401 | 403 if self.login.is_none() => format!("set {variables}"),
            401 | 403 => format!("check that {variables} are current, and that this user may publish"),
            400 | 409 => "check that it takes releases, and delete any damaged copy of that file there".to_owned(),
            413 => "raise the server's limit on the size of uploads".to_owned(),
            _ => wrong_address.to_owned(),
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
