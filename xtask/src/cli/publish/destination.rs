//! The options that name a repository and its server.

use std::time::Duration;

use anyhow::Result;

use crate::{
    cli::Context,
    flow::remote::Remote,
    publish::GitHub,
    recipe::matrix::{Publishing, Repo},
};

#[derive(clap::Args)]
pub struct RepoChoice {
    /// The repository [default: GITHUB_REPOSITORY, or else the matrix's `publish.repo`]
    #[arg(long, value_name = "OWNER/NAME")]
    pub repo: Option<Repo>,
}

#[derive(clap::Args)]
pub struct Destination {
    #[command(flatten)]
    choice: RepoChoice,
    /// The API: `https://HOST/api/v3` for GitHub Enterprise, `/api/v1` for Gitea [default: GITHUB_API_URL, or else GitHub's]
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
    /// Seconds between writes, and before the first retry. GitHub asks for 1; your own server may need none
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    pace: Duration,
}

impl Destination {
    pub fn remote<'a>(&self, cx: &'a Context) -> Remote<'a> {
        Remote {
            repo: self.choice.repo.clone(),
            api_url: self.api_url.clone(),
            pace: self.pace,
            offline: cx.global.offline,
            progress: cx.progress(),
        }
    }

    pub fn reader<'a>(&self, settings: &Publishing, cx: &'a Context) -> Result<GitHub<'a>> {
        self.remote(cx).reader(settings)
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=60.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "write a number from 0 to 60".to_owned())
}
