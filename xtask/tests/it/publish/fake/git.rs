//! The repository's commits and tags, and what GitHub does with a release's `target_commitish`.

use std::collections::BTreeMap;

use serde_json::json;

use super::{
    api::{invalid, not_found},
    http::{Request, Response},
};

pub const DEFAULT_BRANCH: &str = "main";
/// The tip of the default branch.
pub const TIP: &str = "1111111111111111111111111111111111111111";
/// An earlier commit with the same workflows.
pub const OLDER: &str = "2222222222222222222222222222222222222222";
/// A commit that was never pushed. Every other hash is taken to exist.
pub const UNPUSHED: &str = "3333333333333333333333333333333333333333";

#[derive(Clone, Default)]
pub struct Git {
    /// What each tag points at: a commit, or one of `annotated`.
    pub tags: BTreeMap<String, String>,
    /// What each annotated tag's object points at, by its own hash.
    annotated: BTreeMap<String, String>,
    /// Commits whose workflows differ from the default branch's, with the status that refuses each: 403 or 404.
    pub with_other_workflows: BTreeMap<String, u16>,
}

impl Git {
    pub fn add_tag(&mut self, name: &str, commit: &str) {
        self.tags.insert(name.to_owned(), commit.to_owned());
    }

    /// Puts an annotated tag's object between the tag and what it points at.
    pub fn annotate(&mut self, name: &str) {
        let object = format!("{:a>40}", self.annotated.len());
        let target = self.tags.insert(name.to_owned(), object.clone()).unwrap();
        self.annotated.insert(object, target);
    }

    /// The answer to a release that may not have this target. It is given even where the tag exists.
    pub fn refusal_of(&self, target: &str) -> Option<Response> {
        let Some(commit) = resolve(target) else { return Some(invalid("Release", "target_commitish", "invalid")) };
        match self.with_other_workflows.get(commit)? {
            403 => Some(Response::json(403, json!({ "message": "Resource not accessible by integration" }))),
            _ => Some(not_found()),
        }
    }

    /// A tag that exists stays where it is.
    pub fn publish(&mut self, tag: &str, target: &str) {
        self.tags.entry(tag.to_owned()).or_insert_with(|| resolve(target).unwrap().to_owned());
    }

    /// `route` is the path below the repository.
    pub fn answer(&self, route: &str, request: &Request) -> Response {
        let object = |sha: &String| json!({ "type": if self.annotated.contains_key(sha) { "tag" } else { "commit" }, "sha": sha, "url": format!("http://localhost/{sha}") });
        let found = match route.split('/').skip(1).collect::<Vec<_>>()[..] {
            [] => Some(json!({ "default_branch": DEFAULT_BRANCH })),
            ["git", "ref", "tags", name] => {
                self.tags.get(name).map(|sha| json!({ "ref": format!("refs/tags/{name}"), "object": object(sha) }))
            }
            ["git", "tags", sha] => {
                self.annotated.get(sha).map(|target| json!({ "sha": sha, "object": object(target) }))
            }
            ["commits"] => resolve(&request.query("sha").unwrap()).map(|sha| json!([{ "sha": sha }])),
            _ => None,
        };
        found.map_or_else(not_found, |json| Response::json(200, json))
    }
}

fn resolve(name: &str) -> Option<&str> {
    if name == DEFAULT_BRANCH {
        return Some(TIP);
    }
    let hash = [TIP, OLDER].into_iter().find(|hash| hash.starts_with(name)).unwrap_or(name);
    (hash != UNPUSHED && hash.chars().all(|c| c.is_ascii_hexdigit())).then_some(hash)
}
