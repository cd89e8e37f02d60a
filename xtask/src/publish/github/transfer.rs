//! Assets' bytes, streamed up and down with reqwest. octocrab would hold a whole file in memory.

use std::{
    io::{self, Read, Write},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use camino::Utf8Path;
use reqwest::{Body, RequestBuilder, Response, Url, header};
use serde_json::Value;
use tokio::time::timeout;

use super::{GitHub, MAX_REDIRECTS, RemoteAsset, RemoteRelease, SILENCE_TIMEOUT, failure::Refusal};
use crate::{
    store::dist::Asset,
    util::{
        digest::{Hashing, Sha256},
        net,
        progress::Unit,
        retry::{Again, Failure},
    },
};

const CHUNK_BYTES: u64 = 256 << 10;
const TICK: Duration = Duration::from_millis(200);

impl GitHub<'_> {
    /// One try: the caller must list the assets again before another.
    pub fn upload(&self, draft: &RemoteRelease, path: &Utf8Path, asset: &Asset) -> Result<RemoteAsset> {
        let action = format!("upload {}", asset.name);
        let mut url = self.upload_url(draft)?;
        url.query_pairs_mut().append_pair("name", &asset.name);
        let sent = Arc::new(AtomicU64::new(0));
        let file = fs_err::File::open(path)?;
        let request = self
            .authorized(self.http.post(url))
            .header(header::ACCEPT, "application/vnd.github+json")
            .header(header::CONTENT_TYPE, content_type(&asset.name))
            .header(header::CONTENT_LENGTH, asset.size)
            .body(counted(file, sent.clone()));

        let meter = self.progress.meter(&asset.name, Unit::Bytes);
        // An upload may take any time, so long as it moves.
        let watched = async {
            let mut exchange = pin!(request.send());
            let (mut seen, mut moved_at) = (0, Instant::now());
            loop {
                if let Ok(reply) = timeout(TICK, &mut exchange).await {
                    let response = reply.map_err(|error| self.server.broken(&action, &error))?;
                    return self.stored_asset(&action, response).await;
                }
                if sent.load(Relaxed) > seen {
                    (seen, moved_at) = (sent.load(Relaxed), Instant::now());
                    meter.set(seen, Some(asset.size));
                } else if moved_at.elapsed() > SILENCE_TIMEOUT {
                    bail!(self.server.silent(&action));
                }
            }
        };
        self.paced(|| net::block_on(watched))
    }

    async fn stored_asset(&self, action: &str, response: Response) -> Result<RemoteAsset> {
        if !response.status().is_success() {
            bail!(self.refusal(action, response).await?);
        }
        let body = self.in_time(action, response.bytes()).await?;
        Ok(serde_json::from_slice(&body).map_err(|error| self.server.broken(action, &error))?)
    }

    /// Whether the server has the asset's bytes.
    pub fn holds(&self, remote: &RemoteAsset, asset: &Asset) -> Result<bool> {
        if !remote.is_whole() || remote.size != asset.size {
            return Ok(false);
        }
        Ok(self.sha256(remote)? == asset.sha256)
    }

    /// The server's digest, or else that of the bytes read back.
    pub fn sha256(&self, remote: &RemoteAsset) -> Result<Sha256> {
        remote.sha256().map_or_else(|| self.retry.run(self.progress, || self.read(remote, io::sink())), Ok)
    }

    /// For a small asset: it is held in memory.
    pub fn text(&self, remote: &RemoteAsset) -> Result<String> {
        self.retry.run(self.progress, || {
            let mut bytes = Vec::new();
            self.read(remote, &mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        })
    }

    pub fn download(&self, remote: &RemoteAsset, path: &Utf8Path) -> Result<()> {
        let found = self.retry.run(self.progress, || self.read(remote, fs_err::File::create(path)?))?;
        let is_sound = remote.sha256().is_none_or(|stated| stated == found);
        ensure!(is_sound, "the download of `{}` does not match the server's digest; run this again", remote.name);
        Ok(())
    }

    /// An upload that the server accepted, but does not hold.
    pub fn damaged(&self, asset: &Asset) -> anyhow::Error {
        self.server
            .failure(format!("the server's copy of {} does not match its checksum", asset.name), Again::Soon)
            .into()
    }

    fn upload_url(&self, draft: &RemoteRelease) -> Result<Url> {
        let template = draft.upload_url.as_deref().unwrap_or_default();
        let is_as_safe = |url: &Url| url.scheme() == "https" || url.scheme() == self.server.api.url().scheme();
        let url = template.split('{').next().and_then(|url| Url::parse(url).ok()).filter(is_as_safe);
        let unsafe_address = format!("cannot send the token to the server's upload address `{template}`");
        Ok(url.ok_or_else(|| self.server.failure(unsafe_address, Again::Never))?)
    }

    fn read(&self, remote: &RemoteAsset, sink: impl Write) -> Result<Sha256> {
        let action = format!("download {}", remote.name);
        let meter = self.progress.meter(&remote.name, Unit::Bytes);
        net::block_on(async {
            let mut response = self.open(&action, remote).await?;
            let (mut sink, mut received) = (Hashing::new(sink), 0);
            while let Some(chunk) = self.in_time(&action, response.chunk()).await? {
                received += chunk.len() as u64;
                if received > remote.size {
                    break;
                }
                sink.write_all(&chunk)?;
                meter.set(received, Some(remote.size));
            }
            if received != remote.size {
                bail!(
                    self.server
                        .failure(format!("cannot {action}: it is not the {} bytes stated", remote.size), Again::Soon)
                );
            }
            Ok(sink.finish().1)
        })
    }

    /// Follows the redirect to the storage host by hand, so that only the API's own origin sees the token.
    async fn open(&self, action: &str, remote: &RemoteAsset) -> Result<Response> {
        let lost = || {
            self.server.failure(format!("cannot {action}: the server gives no address that leads to it"), Again::Never)
        };
        let address = remote.url.as_ref().or(remote.browser_download_url.as_ref());
        let mut url: Url = address.and_then(|url| url.parse().ok()).ok_or_else(lost)?;
        for _ in 0..MAX_REDIRECTS {
            let request = self.http.get(url.clone()).header(header::ACCEPT, "application/octet-stream");
            let is_api = url.origin() == self.server.api.url().origin();
            let response = self.in_time(action, if is_api { self.authorized(request) } else { request }.send()).await?;
            if response.status().is_success() {
                return Ok(response);
            }
            let location = response.headers().get(header::LOCATION).and_then(|value| value.to_str().ok());
            match location.filter(|_| response.status().is_redirection()) {
                Some(location) => url = response.url().join(location).map_err(|_| lost())?,
                None => bail!(self.refusal(action, response).await?),
            }
        }
        bail!(lost())
    }

    async fn refusal(&self, action: &str, response: Response) -> Result<Failure> {
        let (status, headers) = (response.status(), &response.headers().clone());
        let body: Value = serde_json::from_slice(&self.in_time(action, response.bytes()).await?).unwrap_or_default();
        let message = body["message"].as_str().unwrap_or_default();
        let errors = body["errors"].as_array().map(Vec::as_slice).unwrap_or_default();
        Ok(self.server.refused(action, &Refusal { status, headers, message, errors }))
    }

    async fn in_time<T>(&self, action: &str, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
        let answer = timeout(SILENCE_TIMEOUT, step).await.map_err(|_| self.server.silent(action))?;
        answer.map_err(|error| self.server.broken(action, &error))
    }

    fn authorized(&self, request: RequestBuilder) -> RequestBuilder {
        match &self.server.token {
            Some(token) => request.bearer_auth(token.expose()),
            None => request,
        }
    }
}

/// The file as a request body that adds what has been read to `sent`.
fn counted(mut file: fs_err::File, sent: Arc<AtomicU64>) -> Body {
    let chunks = std::iter::from_fn(move || {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
        let read = (&mut file).take(CHUNK_BYTES).read_to_end(&mut chunk);
        sent.fetch_add(chunk.len() as u64, Relaxed);
        read.map(|length| (length > 0).then_some(chunk)).transpose()
    });
    Body::wrap_stream(futures_util::stream::iter(chunks))
}

fn content_type(name: &str) -> &'static str {
    match Utf8Path::new(name).extension() {
        Some("zip" | "aar") => "application/zip",
        Some("tgz" | "gz") => "application/gzip",
        Some("json") => "application/json",
        _ => "application/octet-stream",
    }
}
