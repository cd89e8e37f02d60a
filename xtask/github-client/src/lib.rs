//! Carries one JSON call to GitHub's API, with octocrab.
//!
//! This is a crate of its own for the sake of the first compile, in which octocrab is by far the longest step.
//! Cargo starts first whatever the most crates wait for. Behind this one octocrab starts early, and the other
//! dependencies compile beside it.

pub use octocrab::Error;
use octocrab::Octocrab;
use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;

pub struct Client(Octocrab);

pub enum Verb<'a> {
    Get,
    Post(&'a Value),
    Patch(&'a Value),
    Delete,
}

impl Client {
    /// Makes no request, but starts a task, so it must be called within a tokio runtime.
    pub fn new(api: &str, token: Option<&str>, http: reqwest::Client) -> Result<Self, Error> {
        let builder = Octocrab::builder().base_uri(api)?;
        let octocrab = match token {
            Some(token) => builder.personal_token(token.to_owned()).build_with_reqwest(http),
            None => builder.build_with_reqwest(http),
        };
        octocrab.map(Self)
    }

    /// The status, headers and body of the answer. A refusal is an answer too.
    pub async fn call(&self, verb: &Verb<'_>, url: &str) -> Result<(StatusCode, HeaderMap, String), Error> {
        let response = match verb {
            Verb::Get => self.0._get(url).await,
            Verb::Post(fields) => self.0._post(url, Some(fields)).await,
            Verb::Patch(fields) => self.0._patch(url, Some(fields)).await,
            Verb::Delete => self.0._delete(url, None::<&()>).await,
        }?;
        let (status, headers) = (response.status(), response.headers().clone());
        Ok((status, headers, self.0.body_to_string(response).await?))
    }
}
