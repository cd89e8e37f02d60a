//! Chooses the repository, the server and the token, from the options, the environment and the matrix.

use std::{net::IpAddr, str::FromStr, time::Duration};

use anyhow::Result;

use crate::{
    formats::version::{Release, Upstream},
    publish::{GitHub, History, Server, Token},
    recipe::{
        matrix::{Publishing, Repo, ServerUrl},
        plan::Plan,
    },
    util::{error::usage, progress::Progress, retry::Retry},
};

const MAX_RETRIES: u32 = 5;
const GITHUB_API: &str = "https://api.github.com";

/// What the user said about the server that holds the releases. Making a client for it sends no request.
pub struct Remote<'a> {
    pub repo: Option<Repo>,
    /// Still text, because clap would quote a bad address, and with it any password.
    pub api_url: Option<String>,
    /// The pause between writes.
    pub pace: Duration,
    pub offline: bool,
    pub progress: &'a dyn Progress,
}

impl<'a> Remote<'a> {
    /// For a verb that has no options for the server: the environment and the matrix name it.
    pub fn unnamed(offline: bool, progress: &'a dyn Progress) -> Self {
        Self { repo: None, api_url: None, pace: Duration::ZERO, offline, progress }
    }

    pub fn retry(&self) -> Retry {
        Retry::new(MAX_RETRIES, self.pace)
    }

    /// A client for reading, which needs no token if the repository is public.
    pub fn reader(&self, settings: &Publishing) -> Result<GitHub<'a>> {
        GitHub::new(self.required_server(settings)?, self.retry(), self.progress)
    }

    pub fn writer(&self, settings: &Publishing) -> Result<GitHub<'a>> {
        let server = self.required_server(settings)?;
        if server.token.is_none() {
            return Err(usage("there is no token; set GITHUB_TOKEN or GH_TOKEN, or try --dry-run, which needs none"));
        }
        GitHub::new(server, self.retry(), self.progress)
    }

    /// A client that tries each request once. `None` if no repository is named, or `--offline` forbids its server.
    pub fn dry_run_reader(&self, settings: &Publishing) -> Result<Option<GitHub<'a>>> {
        match self.server(settings)? {
            Some(server) if self.may_reach(&server.api) => GitHub::new(server, Retry::NEVER, self.progress).map(Some),
            _ => Ok(None),
        }
    }

    /// Asks the server for the first release of `upstream` that is not published.
    pub fn next_release(&self, settings: &Publishing, upstream: &Upstream) -> Result<Release> {
        History::read(&self.reader(settings)?, settings)?.next(upstream)
    }

    /// `--offline` still allows a server on this machine.
    pub fn may_reach(&self, server: &ServerUrl) -> bool {
        !self.offline || is_this_machine(server)
    }

    pub fn require_reach(&self, server: &ServerUrl) -> Result<()> {
        if !self.may_reach(server) {
            return Err(usage(format!("this needs {server}; run it without --offline")));
        }
        Ok(())
    }

    pub fn warn_if_in_the_clear(&self, server: &ServerUrl, secret: &str) {
        if server.url().scheme() == "http" && !is_this_machine(server) {
            self.progress.warn(&format!("{server} is not HTTPS, so the {secret} travels in the clear"));
        }
    }

    fn required_server(&self, settings: &Publishing) -> Result<Server> {
        let unnamed = "no repository is named; pass --repo OWNER/NAME, or set `publish.repo` in the matrix";
        let server = self.server(settings)?.ok_or_else(|| usage(unnamed))?;
        self.require_reach(&server.api)?;
        Ok(server)
    }

    /// `None` if no repository is named.
    fn server(&self, settings: &Publishing) -> Result<Option<Server>> {
        let api = choose_api(self.api_url.as_deref())?;
        let Some(repo) = choose_repo(self.repo.as_ref(), settings)? else { return Ok(None) };
        let token = Token::from_environment()?;
        if token.is_some() {
            self.warn_if_in_the_clear(&api, "token");
        }
        Ok(Some(Server { api, repo, token }))
    }
}

/// The plan with the chosen repository in it, so that the bundles link to the one that they are published in.
pub(super) fn with_chosen_repo(plan: &Plan, given: Option<&Repo>, api_url: Option<&str>) -> Result<Plan> {
    let mut plan = plan.clone();
    plan.publishing.repo = choose_repo(given, &plan.publishing)?;
    plan.publishing.api = Some(choose_api(api_url)?);
    Ok(plan)
}

/// `--api-url`, or else the workflow's server, or else GitHub.
fn choose_api(given: Option<&str>) -> Result<ServerUrl> {
    match given {
        Some(given) => parse("--api-url", given),
        None => parse("GITHUB_API_URL", &variable("GITHUB_API_URL").unwrap_or(GITHUB_API.to_owned())),
    }
}

/// `--repo`, or else the workflow's repository, or else the matrix's.
fn choose_repo(given: Option<&Repo>, settings: &Publishing) -> Result<Option<Repo>> {
    match (given, variable("GITHUB_REPOSITORY")) {
        (Some(given), _) => Ok(Some(given.clone())),
        (None, Some(of_workflow)) => parse("GITHUB_REPOSITORY", &of_workflow).map(Some),
        (None, None) => Ok(settings.repo.clone()),
    }
}

fn is_this_machine(server: &ServerUrl) -> bool {
    let host = server.url().host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// `None` for a variable that is unset or blank.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// `origin` is the option or variable that gave the text. The error names it in place of quoting a password.
pub(super) fn parse<T: FromStr<Err = String>>(origin: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| usage(format!("{origin}: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_this_machine() {
        let is_here = |url: &str| is_this_machine(&url.parse().unwrap());
        assert!(is_here("http://localhost:3000") && is_here("http://127.0.0.1/api/v1") && is_here("http://[::1]:1"));
        assert!(!is_here("https://localhost.example.com") && !is_here("http://192.0.2.1"));
    }
}
