//! Fills a draft release, and publishes it once the server is known to hold every byte.
//!
//! Each write follows straight on a listing which shows that the draft is still this build's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{
    Job,
    candidate::File,
    github::{GitHub, RemoteAsset, RemoteRelease},
    other_drafts::Attachments,
    ownership::{self, TakenByAnotherRun},
};
use crate::{
    store::dist,
    util::{retry::Retry, text},
};

pub(super) struct Draft<'a> {
    job: &'a Job<'a>,
    github: &'a GitHub<'a>,
    remote: RemoteRelease,
    /// No asset with another name is ever deleted.
    slipways_names: BTreeSet<String>,
    attachments: Attachments,
    /// Assets that are known to have the right bytes.
    verified: BTreeSet<u64>,
    /// This build's `SHA256SUMS` has been seen in the draft.
    is_owned: bool,
    /// What this run sent, in order.
    sent: Vec<(File, RemoteAsset)>,
}

/// How the draft's assets differ from the files that the release must have.
#[derive(Default)]
struct Differences {
    /// Wrong, doubled, or from an earlier build.
    surplus: Vec<RemoteAsset>,
    missing: Vec<File>,
    attached_by_hand: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(
        job: &'a Job,
        github: &'a GitHub,
        remote: RemoteRelease,
        slipways_names: BTreeSet<String>,
        attachments: Attachments,
    ) -> Self {
        Self {
            job,
            github,
            remote,
            slipways_names,
            attachments,
            verified: BTreeSet::new(),
            is_owned: false,
            sent: Vec::new(),
        }
    }

    pub fn remote(&self) -> &RemoteRelease {
        &self.remote
    }

    pub fn uploaded(&self) -> Vec<String> {
        self.sent.iter().map(|(file, _)| file.asset.name.clone()).collect()
    }

    /// Deletes and uploads until a fresh listing shows exactly the right assets. Returns the names of any others.
    pub fn fill(&mut self) -> Result<Vec<String>> {
        let mut retries: BTreeMap<String, Retry> = BTreeMap::new();
        loop {
            self.github.pause();
            let Differences { mut surplus, missing, attached_by_hand } = self.differences()?;
            if !self.is_owned {
                // The rest may be another run's, until the checksums have shown that this one was first.
                surplus.retain(|asset| asset.name == dist::SUMS);
            }
            match (surplus.first(), missing.into_iter().next()) {
                (Some(asset), _) => self.delete(asset)?,
                (None, Some(file)) => {
                    self.upload(retries.entry(file.asset.name.clone()).or_insert(self.github.retry), file)?
                }
                (None, None) => return Ok(attached_by_hand),
            }
        }
    }

    pub fn publish(&mut self, notes: &str, target_commitish: Option<&str>, latest: bool) -> Result<RemoteRelease> {
        self.job.progress.step(&format!("publishing {}", self.remote.tag_name));
        let mut fields = fields(self.job, notes, target_commitish);
        fields["draft"] = false.into();
        fields["make_latest"] = latest.to_string().into();
        if self.github.server.is_gitea() && self.remote.notes() == notes {
            // Should this request be held up until another build has taken the draft over, its notes must stay.
            fields["body"] = Value::Null;
        }
        let mut retry = self.github.retry;
        loop {
            self.fill()?;
            let failure = match self.github.update_release(&self.remote, &fields) {
                Ok(published) => {
                    ensure!(!published.draft, "the server kept {} as a draft; run this again", published.tag_name);
                    return Ok(published);
                }
                Err(failure) => failure,
            };
            retry.wait(failure, self.job.progress)?;
            // If only the answer was lost, an immutable release would refuse the same request again.
            let current = self.github.release(self.remote.id)?;
            if !current.draft {
                return Ok(current);
            }
        }
    }

    /// Checks the published release. Gitea may have stored an interrupted run's upload since the last listing.
    pub fn check_published(&mut self) -> Result<()> {
        let Differences { surplus, missing, .. } = self.differences()?;
        ensure!(
            missing.is_empty(),
            "{} was changed as it was published, and lacks {}; delete the release and run this again",
            self.remote.tag_name,
            text::list(missing.iter().map(|file| &file.asset.name)),
        );
        for asset in surplus {
            self.job.progress.step(&format!("deleting {}, which came late from another run", asset.name));
            self.github.delete_asset(&self.remote, &asset)?;
        }
        Ok(())
    }

    fn differences(&mut self) -> Result<Differences> {
        self.github.with_assets(&self.remote.clone(), |held| self.compare(held))
    }

    fn compare(&mut self, held: &[RemoteAsset]) -> Result<Differences> {
        self.check_ownership(held)?;
        // The checksums go first, because they mark the draft as this build's.
        let sums = self.job.candidate.sums();
        let others = self.job.candidate.files().iter().filter(|file| file.asset.name != dist::SUMS);
        let wanted: Vec<&File> = [sums].into_iter().chain(others).chain(&self.attachments.files).collect();

        let (mut differences, mut present) = (Differences::default(), BTreeSet::new());
        for asset in held.iter().cloned() {
            let Some(file) = wanted.iter().find(|file| file.asset.name == asset.name) else {
                if self.slipways_names.contains(&asset.name) {
                    differences.surplus.push(asset);
                } else {
                    differences.attached_by_hand.push(asset.name);
                }
                continue;
            };
            let is_second_copy = present.contains(&asset.name);
            if !is_second_copy && self.has_content_of(&asset, file)? {
                self.verified.insert(asset.id);
                present.insert(asset.name);
            } else {
                differences.surplus.push(asset);
            }
        }
        differences.missing = wanted.into_iter().filter(|file| !present.contains(&file.asset.name)).cloned().collect();
        Ok(differences)
    }

    /// Fails if another build has the draft, or is taking it over.
    fn check_ownership(&mut self, held: &[RemoteAsset]) -> Result<()> {
        match ownership::first_sums(held) {
            None if !self.is_owned => Ok(()),
            Some(sums) if self.has_content_of(sums, self.job.candidate.sums())? => {
                self.verified.insert(sums.id);
                self.is_owned = true;
                Ok(())
            }
            // This run's own upload, damaged on the way.
            Some(sums) if self.sent.iter().any(|(_, stored)| stored.id == sums.id) => Ok(()),
            _ => {
                self.withdraw_last_upload(held)?;
                bail!(TakenByAnotherRun { tag: self.remote.tag_name.clone() })
            }
        }
    }

    fn has_content_of(&self, asset: &RemoteAsset, file: &File) -> Result<bool> {
        Ok(self.verified.contains(&asset.id) || self.github.holds(asset, &file.asset)?)
    }

    /// Deletes this run's last upload from a draft that another build now owns, since that build's run may not have
    /// seen it arrive. It stays if it may be that build's only copy of the same file.
    fn withdraw_last_upload(&self, held: &[RemoteAsset]) -> Result<()> {
        let Some((file, stored)) = self.sent.last() else { return Ok(()) };
        let owners_sums = ownership::sums_text(self.github, held)?;
        let is_first = held.iter().all(|other| other.name != stored.name || other.id >= stored.id);
        let may_be_needed = owners_sums.is_empty() || owners_sums.contains(&dist::sums([&file.asset]));
        if is_first && may_be_needed { Ok(()) } else { self.github.delete_asset(&self.remote, stored) }
    }

    fn delete(&self, asset: &RemoteAsset) -> Result<()> {
        if !self.github.release(self.remote.id)?.draft {
            bail!(TakenByAnotherRun { tag: self.remote.tag_name.clone() });
        }
        self.job.progress.step(&format!("deleting {} from the draft: it is not this build's", asset.name));
        self.github.delete_asset(&self.remote, asset)
    }

    /// One try. A failed upload can leave an empty asset under its name, or have arrived whole: the caller lists again.
    fn upload(&mut self, retry: &mut Retry, file: File) -> Result<()> {
        let name = &file.asset.name;
        // A file that was sent and is missing again did not arrive whole, which counts as a failed try.
        if let Some(place) = self.sent.iter().position(|(earlier, _)| earlier.asset.name == *name) {
            self.sent.remove(place);
            return retry.wait(self.github.damaged(&file.asset), self.job.progress);
        }
        self.job.progress.step(&format!("uploading {name} ({})", text::size(file.asset.size)));
        match self.github.upload(&self.remote, &file.path, &file.asset) {
            Ok(stored) => {
                self.check_name(&stored, name)?;
                self.sent.push((file, stored));
                Ok(())
            }
            Err(failure) => retry.wait(failure, self.job.progress),
        }
    }

    fn check_name(&self, stored: &RemoteAsset, name: &str) -> Result<()> {
        if stored.name == name {
            return Ok(());
        }
        let renamed = format!("the server renamed `{name}` to `{}`; use a plainer name in the matrix", stored.name);
        self.github.delete_asset(&self.remote, stored).with_context(|| renamed.clone())?;
        bail!(renamed)
    }
}

/// The fields of a new draft. A `-pN` is a full release, whatever SemVer makes of its suffix.
pub(super) fn fields(job: &Job, notes: &str, target_commitish: Option<&str>) -> Value {
    let manifest = job.candidate.manifest();
    let mut fields = json!({
        "tag_name": job.settings.tag(&manifest.release),
        "name": format!("{} {}", manifest.name, manifest.release),
        "body": notes,
        "draft": true,
        "prerelease": manifest.release.upstream.is_prerelease(),
    });
    if let Some(commit) = target_commitish {
        fields["target_commitish"] = commit.into();
    }
    fields
}
