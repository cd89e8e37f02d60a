//! The repository's tags, commits and default branch.

use anyhow::{Result, bail};
use octocrab::models::repos::Object;
use reqwest::Url;
use serde::Deserialize;

use super::GitHub;

/// An annotated tag can point at another.
const MAX_NESTED_TAGS: usize = 10;

/// A ref or an annotated tag.
#[derive(Deserialize)]
struct Pointer {
    /// Only a ref has this.
    #[serde(rename = "ref")]
    name: Option<String>,
    object: Object,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
}

#[derive(Deserialize)]
struct Repository {
    default_branch: String,
}

impl GitHub<'_> {
    /// The commit that the tag leads to, through any annotated tags. `None` if there is no such tag.
    pub fn tagged_commit(&self, tag: &str) -> Result<Option<String>> {
        let action = format!("look up the tag {tag}");
        let Some(mut pointer) = self.tag_ref(&action, tag)? else { return Ok(None) };
        for _ in 0..MAX_NESTED_TAGS {
            match pointer.object {
                Object::Commit { sha, .. } => return Ok(Some(sha)),
                Object::Tag { sha, .. } => {
                    pointer = self.get(&action, &self.repo_route(&format!("/git/tags/{sha}")))?
                }
                _ => break,
            }
        }
        bail!("cannot {action}: it does not lead to a commit within {MAX_NESTED_TAGS} tags; point it at one")
    }

    /// The full hash for a branch or for the start of a hash. `None` if the server has no such commit.
    pub fn full_hash(&self, commit: &str) -> Result<Option<String>> {
        // GitHub reads `per_page`, and Gitea `limit`.
        let query = [("sha", commit), ("per_page", "1"), ("limit", "1")];
        let url = Url::parse_with_params(&self.repo_route("/commits"), query)?;
        let newest_first: Option<Vec<Commit>> = self.get_if_present(&format!("look up {commit}"), url.as_str())?;
        Ok(newest_first.into_iter().flatten().next().map(|commit| commit.sha))
    }

    pub fn default_branch(&self) -> Result<String> {
        let repository: Repository = self.get("look up the default branch", &self.repo_route(""))?;
        Ok(repository.default_branch)
    }

    fn tag_ref(&self, action: &str, tag: &str) -> Result<Option<Pointer>> {
        if !self.server.is_gitea() {
            return self.get_if_present(action, &self.repo_route(&format!("/git/ref/tags/{tag}")));
        }
        // Gitea lists every ref that begins with the name, so `1.0.0` finds `1.0.0-p1` too.
        let refs: Option<Vec<Pointer>> =
            self.get_if_present(action, &self.repo_route(&format!("/git/refs/tags/{tag}")))?;
        let full_name = format!("refs/tags/{tag}");
        Ok(refs.into_iter().flatten().find(|found| found.name.as_ref() == Some(&full_name)))
    }
}
