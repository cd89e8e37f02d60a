//! The draft: nobody sees it until the server is known to hold every byte.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{
    History, Job,
    candidate::File,
    github::{GitHub, RemoteAsset, RemoteRelease, Retry},
    notes,
};
use crate::{error::describe, text};

pub struct Draft<'a> {
    job: &'a Job<'a>,
    github: &'a GitHub<'a>,
    remote: RemoteRelease,
}

impl<'a> Draft<'a> {
    /// Takes up the tag's draft, or starts one.
    pub fn open(job: &'a Job, github: &'a GitHub, history: &History, notes: &str) -> Result<Self> {
        let tag = job.settings.tag(job.candidate.release());
        if let Some(remote) = history.drafts(&tag).next() {
            job.progress.step(&format!("finishing the draft of {tag}"));
            return Ok(Self { job, github, remote: remote.clone() });
        }
        job.progress.step(&format!("starting a draft of {tag}"));
        let (fields, mut retry) = (fields(job, notes, true), Retry::default());
        loop {
            let failure = match github.create_release(&fields) {
                Ok(remote) => return Ok(Self { job, github, remote }),
                Err(failure) => failure,
            };
            github.wait(&mut retry, failure)?;
            // The answer may have been lost after the draft was made.
            if let Some(remote) = History::read(github, job.settings)?.drafts(&tag).next() {
                return Ok(Self { job, github, remote: remote.clone() });
            }
        }
    }

    /// Uploads until a fresh listing shows exactly the right assets. Returns the names that it sent.
    pub fn fill(&self) -> Result<Vec<String>> {
        let (mut verified, mut sent) = (BTreeSet::new(), Vec::new());
        let mut retries: BTreeMap<&str, Retry> = BTreeMap::new();
        loop {
            let missing = self.prune(&mut verified)?;
            if missing.is_empty() {
                return Ok(sent);
            }
            for file in missing {
                let name = &file.asset.name;
                let retry = retries.entry(name).or_default();
                if sent.contains(name) {
                    sent.retain(|other| other != name);
                    self.github.wait(retry, GitHub::damaged(&file.asset))?;
                }
                self.job.progress.step(&format!("uploading {name} ({})", text::size(file.asset.size)));
                match self.github.upload(&self.remote, &file.path, &file.asset) {
                    Ok(stored) => self.check_name(&stored, name).map(|()| sent.push(name.clone()))?,
                    Err(failure) => {
                        // A failed upload can leave a stump under its name, or have arrived whole: list again.
                        self.github.wait(retry, failure)?;
                        break;
                    }
                }
            }
        }
    }

    pub fn publish(&self, notes: &str, latest: bool) -> Result<RemoteRelease> {
        self.job.progress.step(&format!("publishing {}", self.remote.tag_name));
        let mut fields = fields(self.job, notes, false);
        fields["make_latest"] = latest.to_string().into();
        let mut retry = Retry::default();
        loop {
            let failure = match self.github.update_release(&self.remote, &fields) {
                Ok(published) => {
                    ensure!(!published.draft, "the server kept {} as a draft; run this again", published.tag_name);
                    return Ok(published);
                }
                Err(failure) => failure,
            };
            self.github.wait(&mut retry, failure)?;
            // If only the answer was lost, an immutable release would refuse the same request again.
            let current = self.github.release(self.remote.id)?;
            if !current.draft {
                return Ok(current);
            }
        }
    }

    /// Deletes empty drafts of this tag that Slipway made: a new draft can be slow to show, and so be made twice.
    pub fn discard_twins(&self, history: &History) {
        let is_twin = |other: &&RemoteRelease| {
            let is_ours = other.body.as_deref().is_some_and(|body| body.contains(notes::SIGNATURE));
            other.id != self.remote.id && is_ours && other.assets.is_empty()
        };
        for twin in history.drafts(&self.remote.tag_name).filter(is_twin) {
            if let Err(error) = self.github.delete_release(twin) {
                self.job.progress.warn(&format!("an empty draft of {} is left: {}", twin.tag_name, describe(&error)));
            }
        }
    }

    /// Deletes assets that are wrong, doubled or from an earlier build, and returns the files that are then missing.
    fn prune(&self, verified: &mut BTreeSet<u64>) -> Result<Vec<&'a File>> {
        let files = self.job.candidate.files();
        let own_prefix = format!("{}-{}", self.job.candidate.manifest().name, self.job.candidate.release());
        let is_ours = |name: &str| name.starts_with(&own_prefix) || name == "Package.swift";
        let (mut present, mut wrong, mut foreign) = (BTreeSet::new(), Vec::new(), Vec::new());
        for held in self.github.assets(&self.remote)? {
            match files.iter().find(|file| file.asset.name == held.name) {
                Some(_) if present.contains(&held.name) => wrong.push(held),
                Some(file) if verified.contains(&held.id) || self.github.holds(&held, &file.asset)? => {
                    verified.insert(held.id);
                    present.insert(held.name);
                }
                None if !is_ours(&held.name) => foreign.push(held.name),
                _ => wrong.push(held),
            }
        }
        let missing: Vec<_> = files.iter().filter(|file| !present.contains(&file.asset.name)).collect();
        if !wrong.is_empty() {
            ensure!(
                self.github.release(self.remote.id)?.draft,
                "someone else has just published {}; run this again to compare it with this build",
                self.remote.tag_name
            );
        }
        for asset in &wrong {
            self.job.progress.step(&format!("deleting {} from the draft: it is not this build's", asset.name));
            self.github.delete_asset(&self.remote, asset)?;
        }
        if missing.is_empty() && !foreign.is_empty() {
            let names = text::list(foreign);
            self.job
                .progress
                .warn(&format!("keeping what was added to the draft by hand, outside SHA256SUMS: {names}"));
        }
        Ok(missing)
    }

    fn check_name(&self, stored: &RemoteAsset, name: &str) -> Result<()> {
        if stored.name == name {
            return Ok(());
        }
        let renamed = format!("the server renamed `{name}` to `{}`; use a plainer name in the matrix", stored.name);
        self.github.delete_asset(&self.remote, stored).with_context(|| renamed.clone())?;
        anyhow::bail!(renamed)
    }
}

/// A `-pN` is a full release, whatever SemVer makes of its suffix.
fn fields(job: &Job, notes: &str, draft: bool) -> serde_json::Value {
    let manifest = job.candidate.manifest();
    let mut fields = json!({
        "tag_name": job.settings.tag(&manifest.release),
        "name": format!("{} {}", manifest.name, manifest.release),
        "body": notes,
        "draft": draft,
        "prerelease": false,
    });
    if let Some(commit) = &job.options.commit {
        fields["target_commitish"] = commit.as_str().into();
    }
    fields
}
