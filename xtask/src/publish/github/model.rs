//! The fields of the server's JSON that publishing reads.

use serde::Deserialize;

use crate::util::digest::Sha256;

#[derive(Debug, Clone, Deserialize)]
pub struct RemoteRelease {
    pub id: u64,
    pub tag_name: String,
    pub draft: bool,
    #[serde(default)]
    pub prerelease: bool,
    /// The branch or commit for its tag, unless that exists by the time it is published.
    pub target_commitish: Option<String>,
    pub body: Option<String>,
    pub html_url: Option<String>,
    /// On GitHub, a URI template on another host.
    pub upload_url: Option<String>,
}

impl RemoteRelease {
    pub fn notes(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct RemoteAsset {
    pub id: u64,
    pub name: String,
    pub size: u64,
    state: Option<String>,
    digest: Option<String>,
    /// Its address in the API. Gitea has none.
    pub url: Option<String>,
    pub browser_download_url: Option<String>,
}

impl RemoteAsset {
    /// False for the empty asset, in the state `starter`, that a failed upload leaves on GitHub.
    pub fn is_whole(&self) -> bool {
        self.state.as_deref().is_none_or(|state| state == "uploaded")
    }

    /// Gitea and older GitHub assets state none.
    pub fn sha256(&self) -> Option<Sha256> {
        self.digest.as_deref()?.strip_prefix("sha256:")?.parse().ok()
    }
}
