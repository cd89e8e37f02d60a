//! Trusted publishing, in which npm trades a workflow's identity for a short-lived token.
//!
//! The npm client makes that trade itself. This module only explains why the registry would refuse it.

use serde_json::Value;

use crate::util::{environment, net};

const MIN_NPM: &str = "11.5.1";

/// Why the registry would refuse the package with this package.json from this workflow.
pub(super) fn problem_with(manifest: &Value) -> Option<String> {
    let repo = workflow_repo()?;
    let repository = &manifest["repository"];
    let url = repository["url"].as_str().or(repository.as_str()).unwrap_or_default();
    if github_repo(url) == repo {
        return None;
    }
    Some(format!(
        "its `repository.url` is `{}`, but the workflow runs in {repo}; \
         correct or remove `repository` in your package.json",
        net::redact(url)
    ))
}

/// What to check when the registry does not let a workflow push. `None` outside a workflow.
pub(super) fn advice(package: &str) -> Option<String> {
    let repo = workflow_repo()?;
    if !is_possible() {
        return Some("give the job `id-token: write` for trusted publishing, or give npm a token".to_owned());
    }
    Some(format!(
        "trusted publishing needs npm {MIN_NPM} or later, a first version of {package} that was pushed by hand, and \
         `npm trust github {package} --repo {repo} --file WORKFLOW.yml --allow-publish`. Then run this again"
    ))
}

fn workflow_repo() -> Option<String> {
    environment::variable("GITHUB_ACTIONS")?;
    environment::variable("GITHUB_REPOSITORY")?.into_string().ok()
}

/// Actions sets this variable in a job that has `id-token: write`.
pub(super) fn is_possible() -> bool {
    environment::variable("ACTIONS_ID_TOKEN_REQUEST_URL").is_some()
}

/// `owner/name`, from any of npm's spellings of a repository on github.com. Other text is returned nearly as it is.
fn github_repo(url: &str) -> &str {
    let prefixes = ["github.com/", "github.com:", "github:"];
    let path = prefixes.iter().find_map(|prefix| url.split_once(prefix)).map_or(url, |(_, path)| path);
    let without_branch = path.split_once('#').map_or(path, |(repo, _)| repo);
    without_branch.trim_end_matches('/').trim_end_matches(".git")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_known_by_each_of_its_spellings() {
        let spellings = [
            "git+https://github.com/acme/demo.git",
            "https://github.com/acme/demo/",
            "git@github.com:acme/demo.git#main",
            "github:acme/demo",
            "acme/demo",
        ];
        assert_eq!(spellings.map(github_repo), ["acme/demo"; 5]);
        assert_ne!(github_repo("https://example.com/acme/demo"), "acme/demo");
    }
}
