//! Makes sure that a release's tag names the commit that built it.
//!
//! A release's `target_commitish` says where to make its tag. The server ignores it if the tag exists, even at another
//! commit. GitHub can also refuse it to a workflow's token, so it is sent only for a tag that does not exist.

use anyhow::{Result, bail};

use super::{GitHub, History, Job, github::RemoteRelease};
use crate::{formats::version::Release, recipe::matrix::Publishing};

/// Fails if the release is still to be published, and its tag exists at another commit than `commit`.
pub fn check_tag(github: &GitHub, settings: &Publishing, release: &Release, commit: Option<&str>) -> Result<()> {
    let is_published = History::read(github, settings)?.published(release).is_some();
    if let (Some(commit), false) = (commit, is_published) {
        exists_at(github, &settings.tag(release), commit)?;
    }
    Ok(())
}

/// The `target_commitish` for a new draft. Fails if the tag exists at another commit.
pub(super) fn target_of_new_draft(job: &Job, github: &GitHub) -> Result<Option<String>> {
    let Some(commit) = &job.options.commit else { return Ok(None) };
    let tag = job.settings.tag(job.candidate.release());
    Ok(if exists_at(github, &tag, commit)? { None } else { Some(commit.clone()) })
}

/// The `target_commitish` to publish `draft` with. The tag is looked up again, as it may have been pushed since.
pub(super) fn target_to_publish(job: &Job, github: &GitHub, draft: &RemoteRelease) -> Result<Option<String>> {
    let Some(commit) = &job.options.commit else { return Ok(None) };
    if !exists_at(github, &draft.tag_name, commit)? {
        return Ok(Some(commit.clone()));
    }
    // A draft from before the tag still names the commit, and GitHub would refuse that as if it were sent again.
    if draft.target_commitish.as_ref() == Some(commit) {
        return Ok(Some(github.default_branch()?).filter(|branch| branch != commit));
    }
    Ok(None)
}

/// Whether the tag exists. Fails if it is at another commit, or if the server lacks `commit`, which may also be a
/// branch or a short hash.
fn exists_at(github: &GitHub, tag: &str, commit: &str) -> Result<bool> {
    let Some(tagged) = github.tagged_commit(tag)? else {
        // Gitea would take a draft at such a commit, and fail only after every upload.
        if github.full_hash(commit)?.is_none() {
            bail!(
                "the tag {tag} cannot be made until {commit} is pushed, so nothing was published; \
                 push the commit, or name another with --commit"
            );
        }
        return Ok(false);
    };
    if tagged == commit || github.full_hash(commit)?.is_some_and(|hash| hash == tagged) {
        return Ok(true);
    }
    bail!(
        "the tag {tag} is at {tagged}, but this release is from {commit}, so it was not published; \
         release from the tag's commit, delete the tag, or name the next -pN with --version"
    )
}
