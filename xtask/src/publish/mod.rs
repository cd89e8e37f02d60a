//! Turns a finished `dist/<release>/` into a GitHub release, all or nothing.
//!
//! [`Candidate`] is a folder that has passed every local check. [`rehearse`] and [`publish`] hold it against
//! the server; only the second writes.

mod candidate;
mod checks;
mod draft;
mod exports;
mod github;
mod history;

mod notes;
mod npm;
mod outcome;
mod sbom;

use anyhow::{Result, bail};

pub use self::{
    candidate::{Candidate, Contents},
    github::{GitHub, Pace, Server, Token},
    history::History,
    npm::{NpmOutcome, Registry},
    outcome::{Outcome, State},
};
use self::{draft::Draft, exports::ExportChanges, github::RemoteRelease};
pub use crate::markdown;
use crate::{error::describe, matrix::Publishing, progress::Progress, text};

/// What the maintainer decides.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The commit that a new tag points at. `None` leaves it to the server: the default branch's tip.
    pub commit: Option<String>,
    pub allow_removed_exports: bool,
}

/// One release on its way to one server.
pub struct Job<'a> {
    pub candidate: &'a Candidate,
    pub settings: &'a Publishing,
    pub options: &'a Options,
    pub progress: &'a dyn Progress,
}

/// Draft, upload, check, publish. Safe to run again after any interruption.
pub fn publish(job: &Job, github: &GitHub) -> Result<Outcome> {
    let history = History::read(github, job.settings)?;
    if let Some(existing) = find_published(job, github, &history)? {
        return confirm_same(job, github, &history, &existing);
    }
    let changes = exports::since_published(job, github, &history)?;
    let mut outcome = describe_release(job, changes.as_ref(), State::Published)?;
    let draft = Draft::open(job, github, &history, &outcome.notes)?;
    outcome.uploaded = draft.fill()?;

    // The uploads may have taken an hour, and another release may have come out in it.
    let history = History::read(github, job.settings)?;
    if let Some(existing) = history.published(job.candidate.release()) {
        return confirm_same(job, github, &history, existing);
    }
    let latest = history.would_be_latest(job.candidate.release());
    outcome.url = draft.publish(&outcome.notes, latest)?.html_url;
    outcome.latest = Some(latest);
    draft.discard_twins(&history);
    Ok(outcome)
}

/// What [`publish`] would do, found by reading alone. With no server, or one that does not answer, the
/// releases beside the candidate's folder stand in for the published ones.
pub fn rehearse(job: &Job, github: Option<&GitHub>) -> Result<Outcome> {
    let unreachable = |error: &anyhow::Error| {
        job.progress.warn(&format!("{}\nThis dry run goes on without the server's releases.", describe(error)));
    };
    let seen =
        github.and_then(|github| Some((github, History::read(github, job.settings).inspect_err(unreachable).ok()?)));
    let Some((github, history)) = seen else {
        let changes = exports::since_local(job)?;
        return describe_release(job, changes.as_ref(), State::DryRun);
    };
    if let Some(existing) = history.published(job.candidate.release()) {
        return confirm_same(job, github, &history, existing);
    }
    let changes = exports::since_published(job, github, &history)?;
    let latest = Some(history.would_be_latest(job.candidate.release()));
    Ok(Outcome { latest, ..describe_release(job, changes.as_ref(), State::DryRun)? })
}

/// The list of releases can lag behind, and GitHub accepts a draft for a tag that is published: so ask twice.
fn find_published(job: &Job, github: &GitHub, history: &History) -> Result<Option<RemoteRelease>> {
    let release = job.candidate.release();
    match history.published(release) {
        Some(listed) => Ok(Some(listed.clone())),
        None => Ok(github.release_by_tag(&job.settings.tag(release))?.filter(|found| !found.draft)),
    }
}

fn describe_release(job: &Job, changes: Option<&ExportChanges>, state: State) -> Result<Outcome> {
    if let Some(changes) = changes.filter(|_| !job.options.allow_removed_exports) {
        changes.refuse_removals(job.candidate.release())?;
    }
    Ok(Outcome {
        previous: changes.map(|changes| changes.previous.clone()),
        notes: notes::write(job.candidate, changes),
        ..Outcome::new(job, state)
    })
}

/// A published release is never changed: it is either this one, or a reason for the next revision.
fn confirm_same(job: &Job, github: &GitHub, history: &History, existing: &RemoteRelease) -> Result<Outcome> {
    let (release, held) = (job.candidate.release(), github.assets(existing)?);
    let mut different = Vec::new();
    for file in job.candidate.files() {
        match held.iter().find(|remote| remote.name == file.asset.name) {
            Some(remote) if github.holds(remote, &file.asset)? => {}
            _ => different.push(&file.asset.name),
        }
    }
    if !different.is_empty() {
        let next = history.next_after(release)?;
        bail!(
            "{} is published already with other content ({}), and nothing was changed; \
             release this build as {next}: `slipway release --version {next}`",
            existing.tag_name,
            text::list(different),
        );
    }
    Ok(Outcome {
        tag: existing.tag_name.clone(),
        url: existing.html_url.clone(),
        latest: Some(history.would_be_latest(release)),
        notes: existing.body.clone().unwrap_or_default(),
        ..Outcome::new(job, State::AlreadyPublished)
    })
}
