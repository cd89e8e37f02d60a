//! GitHub's Releases API, and the part of it that Gitea shares.
//!
//! octocrab carries the JSON calls. The models are our own, because Gitea omits fields that octocrab's require.

mod failure;
mod git;
mod model;
mod server;
mod transfer;

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use octocrab::Octocrab;
use reqwest::{StatusCode, Url, header::HeaderMap, redirect::Policy};
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::failure::{Attempt, Failure, GivenUp};
pub use self::{
    failure::{Pace, Retry},
    model::{RemoteAsset, RemoteRelease},
    server::{Server, Token},
};
use crate::util::{net, progress::Progress};

/// How long a server may stay silent.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(120);
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(50);
const MAX_PAGES: usize = 1000;
const MAX_REDIRECTS: usize = 10;

pub struct GitHub<'a> {
    server: Server,
    api: Octocrab,
    http: reqwest::Client,
    pace: Pace,
    last_write: Cell<Option<Instant>>,
    progress: &'a dyn Progress,
}

enum Verb<'a> {
    Get,
    Post(&'a Value),
    Patch(&'a Value),
    Delete,
}

struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl<'a> GitHub<'a> {
    /// Makes no request.
    pub fn new(server: Server, pace: Pace, progress: &'a dyn Progress) -> Result<Self> {
        // A renamed repository redirects within the API. No other redirect may carry a request's headers.
        let within_origin = Policy::custom(|hop| {
            let stays = hop.previous().first().is_some_and(|first| first.origin() == hop.url().origin());
            if stays && hop.previous().len() <= MAX_REDIRECTS { hop.follow() } else { hop.stop() }
        });
        let http = net::builder().redirect(within_origin).build().context("cannot set up HTTPS")?;
        // octocrab starts a task as it is built.
        let api = net::block_on(async {
            let builder = Octocrab::builder().base_uri(server.api.to_string())?;
            match &server.token {
                Some(token) => builder.personal_token(token.expose().to_owned()).build_with_reqwest(http.clone()),
                None => builder.build_with_reqwest(http.clone()),
            }
        })
        .with_context(|| format!("cannot use `{}` as the API's address; check --api-url", server.api))?;
        Ok(Self { server, api, http, pace, last_write: Cell::new(None), progress })
    }

    /// Drafts too, if the token may push.
    pub(super) fn releases(&self) -> Result<Vec<RemoteRelease>> {
        self.pages("list the releases", "")
    }

    pub(super) fn release(&self, id: u64) -> Result<RemoteRelease> {
        self.get("read the draft", &self.route(&format!("/{id}")))
    }

    /// GitHub finds only published releases in this way; Gitea finds drafts too.
    pub(super) fn release_by_tag(&self, tag: &str) -> Result<Option<RemoteRelease>> {
        self.get_if_present(&format!("look up {tag}"), &self.route(&format!("/tags/{tag}")))
    }

    /// Oldest first.
    pub(super) fn assets(&self, release: &RemoteRelease) -> Result<Vec<RemoteAsset>> {
        let action = format!("list the assets of {}", release.tag_name);
        let mut assets: Vec<RemoteAsset> = self.pages(&action, &format!("/{}/assets", release.id))?;
        assets.sort_by_key(|asset| asset.id);
        Ok(assets)
    }

    /// One try: the caller must look at the server again before another.
    pub(super) fn create_release(&self, fields: &Value) -> Attempt<RemoteRelease> {
        let reply = self.call("start a draft", &Verb::Post(fields), &self.route(""));
        reply.map_err(|failure| failure.of_release(fields))?.json()
    }

    /// One try, as [`Self::create_release`].
    pub(super) fn update_release(&self, release: &RemoteRelease, fields: &Value) -> Attempt<RemoteRelease> {
        let url = self.route(&format!("/{}", release.id));
        let reply = self.call(&format!("publish {}", release.tag_name), &Verb::Patch(fields), &url);
        reply.map_err(|failure| failure.of_release(fields))?.json()
    }

    pub(super) fn delete_release(&self, draft: &RemoteRelease) -> Result<()> {
        self.delete("delete a draft", &format!("/{}", draft.id))
    }

    pub(super) fn delete_asset(&self, draft: &RemoteRelease, asset: &RemoteAsset) -> Result<()> {
        // Gitea, whose assets have no `url`, keeps them under their release.
        let parent = if asset.url.is_some() { String::new() } else { format!("/{}", draft.id) };
        self.delete(&format!("delete {}", asset.name), &format!("{parent}/assets/{}", asset.id))
    }

    /// Sleeps for as long as the failure calls for, or returns it if it is final.
    pub(super) fn wait(&self, retry: &mut Retry, failure: Failure) -> Result<()> {
        let message = self.server.without_secrets(&failure.message);
        let Some(delay) = retry.delay(&failure, self.pace) else {
            bail!(GivenUp { message: format!("{message}; {}", failure.advice(&self.server)), status: failure.status });
        };
        self.progress.warn(&format!("{message}; trying again in {} s", delay.as_secs_f32().ceil()));
        std::thread::sleep(delay);
        Ok(())
    }

    /// Waits until the next write is due, so that nothing need come between a last look and that write.
    pub(super) fn pause(&self) {
        if let Some(last) = self.last_write.get() {
            std::thread::sleep(self.pace.step.saturating_sub(last.elapsed()));
        }
    }

    /// The wait between two looks at what another run is doing.
    pub(super) fn poll_interval(&self) -> Duration {
        self.pace.step.max(MIN_POLL_INTERVAL)
    }

    /// Lists the assets for `read`, and again if one was deleted before `read` could download it.
    pub(super) fn with_assets<T>(
        &self,
        release: &RemoteRelease,
        mut read: impl FnMut(&[RemoteAsset]) -> Result<T>,
    ) -> Result<T> {
        let mut held = self.assets(release)?;
        loop {
            let error = match read(&held) {
                Err(error) if Self::is_gone(&error) => error,
                result => return result,
            };
            let current = self.assets(release)?;
            if held.iter().all(|old| current.iter().any(|new| new.id == old.id)) {
                return Err(error);
            }
            held = current;
        }
    }

    /// Whether the request failed because what it names has been deleted.
    pub(super) fn is_gone(error: &anyhow::Error) -> bool {
        final_status(error) == Some(StatusCode::NOT_FOUND)
    }

    /// Whether the request may have failed because of another run's writes.
    pub(super) fn may_be_a_race(error: &anyhow::Error) -> bool {
        matches!(final_status(error).map(|status| status.as_u16()), Some(404 | 409 | 422))
    }

    fn retrying<T>(&self, attempt: impl Fn() -> Attempt<T>) -> Result<T> {
        let mut retry = Retry::default();
        loop {
            match attempt() {
                Ok(value) => return Ok(value),
                Err(failure) => self.wait(&mut retry, failure)?,
            }
        }
    }

    /// GitHub asks for writes one at a time, with a pause between.
    fn paced<T>(&self, write: impl FnOnce() -> T) -> T {
        self.pause();
        let result = write();
        self.last_write.set(Some(Instant::now()));
        result
    }

    fn repo_route(&self, rest: &str) -> String {
        format!("{}/repos/{}{rest}", self.server.api, self.server.repo)
    }

    /// An address under the repository's releases.
    fn route(&self, rest: &str) -> String {
        self.repo_route(&format!("/releases{rest}"))
    }

    fn get<T: DeserializeOwned>(&self, action: &str, url: &str) -> Result<T> {
        self.retrying(|| self.call(action, &Verb::Get, url)?.json())
    }

    fn get_if_present<T: DeserializeOwned>(&self, action: &str, url: &str) -> Result<Option<T>> {
        self.retrying(|| match unless_absent(self.call(action, &Verb::Get, url))? {
            Some(reply) => reply.json().map(Some),
            None => Ok(None),
        })
    }

    fn delete(&self, action: &str, rest: &str) -> Result<()> {
        self.retrying(|| unless_absent(self.call(action, &Verb::Delete, &self.route(rest))).map(drop))
    }

    fn pages<T: DeserializeOwned>(&self, action: &str, rest: &str) -> Result<Vec<T>> {
        // GitHub reads `per_page`, and Gitea `limit`.
        let (mut url, mut all) = (self.route(rest) + "?per_page=100&limit=100", Vec::new());
        for _ in 0..MAX_PAGES {
            let (items, next): (Vec<T>, _) = self.retrying(|| {
                let reply = self.call(action, &Verb::Get, &url)?;
                Ok((reply.json()?, reply.next_page()))
            })?;
            all.extend(items);
            let Some(next) = next else { return Ok(all) };
            // A server behind a proxy may call itself by another name. Keep to the one that has the token.
            let origin = self.server.api.url().origin().ascii_serialization();
            url = format!("{origin}{}?{}", next.path(), next.query().unwrap_or_default());
        }
        bail!("cannot {action}: there are more than {MAX_PAGES} pages; check --api-url")
    }

    fn call(&self, action: &str, verb: &Verb, url: &str) -> Attempt<Reply> {
        self.progress.detail(&format!("{action}: {url}"));
        let exchange = async {
            let response = match verb {
                Verb::Get => self.api._get(url).await,
                Verb::Post(fields) => self.api._post(url, Some(fields)).await,
                Verb::Patch(fields) => self.api._patch(url, Some(fields)).await,
                Verb::Delete => self.api._delete(url, None::<&()>).await,
            }?;
            let (status, headers) = (response.status(), response.headers().clone());
            Ok::<_, octocrab::Error>(Reply { status, headers, body: self.api.body_to_string(response).await? })
        };
        let send = || net::block_on(async { tokio::time::timeout(SILENCE_TIMEOUT, exchange).await });
        let answer = if matches!(verb, Verb::Get) { send() } else { self.paced(send) };
        let reply = answer.map_err(|_| Failure::silence(action))?.map_err(|error| Failure::broken(action, &error))?;
        reply.accepted(action)
    }
}

fn final_status(error: &anyhow::Error) -> Option<StatusCode> {
    error.downcast_ref::<GivenUp>()?.status
}

/// Turns a 404 into `None`.
fn unless_absent(attempt: Attempt<Reply>) -> Attempt<Option<Reply>> {
    match attempt {
        Err(failure) if failure.status == Some(StatusCode::NOT_FOUND) => Ok(None),
        other => other.map(Some),
    }
}

impl Reply {
    fn accepted(self, action: &str) -> Attempt<Self> {
        if self.status.is_success() { Ok(self) } else { Err(Failure::refused(action, &self)) }
    }

    fn json<T: DeserializeOwned>(&self) -> Attempt<T> {
        serde_json::from_str(&self.body).map_err(|error| Failure::broken("read the server's answer as JSON", &error))
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn next_page(&self) -> Option<Url> {
        // The header is a list of `<URL>; rel="NAME"`.
        let link = self.header("link")?.split('<').find(|link| link.contains("rel=\"next\""))?;
        let (url, _) = link.split_once('>')?;
        url.parse().ok()
    }
}
