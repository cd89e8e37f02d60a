//! Which repository, on which server, with which token.

use std::fmt;

use anyhow::Result;

use crate::{
    recipe::matrix::{Repo, ServerUrl},
    util::{error::usage, net},
};

#[derive(Debug, Clone)]
pub struct Server {
    pub api: ServerUrl,
    pub repo: Repo,
    pub token: Option<Token>,
}

impl Server {
    /// GitHub's API is at the top of its host, and GitHub Enterprise's at `/api/v3`.
    pub fn is_gitea(&self) -> bool {
        self.api.to_string().ends_with("/api/v1")
    }

    /// Makes text that came from the server fit to print, even if it quotes the request.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let text = net::redact(text);
        self.token.as_ref().map_or_else(|| text.clone(), |token| text.replace(&token.0, "***"))
    }
}

/// A secret: it has no `Display`, and its `Debug` hides it.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// From `GITHUB_TOKEN`, or else `GH_TOKEN`. An empty variable counts as unset.
    pub fn from_environment() -> Result<Option<Self>> {
        for variable in ["GITHUB_TOKEN", "GH_TOKEN"] {
            let value = std::env::var_os(variable).unwrap_or_default();
            match value.to_string_lossy().trim() {
                "" => {}
                token if token.chars().all(|c| c.is_ascii_graphic()) => return Ok(Some(Self(token.to_owned()))),
                _ => return Err(usage(format!("{variable} has a space or a stray character in it; copy it again"))),
            }
        }
        Ok(None)
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(***)")
    }
}
