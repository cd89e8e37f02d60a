//! How each target's exports differ from the previous release's.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::{GitHub, History, Job, candidate::label};
use crate::{audit, digest::Sha256, error::describe, files::Scratch, text, version::Release};

pub struct ExportChanges {
    pub previous: Release,
    /// By target.
    pub targets: Vec<(String, Comparison)>,
}

pub enum Comparison {
    Made(audit::Diff),
    /// The previous release has no archive of this target.
    NewTarget,
    Unreadable(String),
}

/// Against the highest published release below this one. An archive that is still on this disk is not downloaded.
pub fn since_published(job: &Job, github: &GitHub, history: &History) -> Result<Option<ExportChanges>> {
    let Some((previous, remote)) = history.previous(job.candidate.release()) else { return Ok(None) };
    let (held, scratch) = (github.assets(remote)?, Scratch::new()?);
    let fetch = |name: &str| {
        let Some(asset) = held.iter().find(|asset| asset.name == name) else { return Ok(None) };
        let local = local_folder(job, previous).join(name);
        if asset.sha256().is_some_and(|stated| Sha256::of_file(&local).is_ok_and(|found| found == stated)) {
            return Ok(Some(local));
        }
        let path = scratch.path().join(name);
        github.download(asset, &path)?;
        Ok(Some(path))
    };
    compare(job, previous, fetch).map(Some)
}

/// Against the highest release below this one that has a folder beside it.
pub fn since_local(job: &Job) -> Result<Option<ExportChanges>> {
    let siblings = job.candidate.folder().parent().and_then(|out| out.read_dir_utf8().ok()).into_iter().flatten();
    let releases = siblings.filter_map(|entry| entry.ok()?.file_name().parse::<Release>().ok());
    let Some(previous) = releases.filter(|release| release < job.candidate.release()).max() else { return Ok(None) };
    let folder = local_folder(job, &previous);
    compare(job, &previous, |name| Ok(Some(folder.join(name)).filter(|path| path.is_file()))).map(Some)
}

fn local_folder(job: &Job, release: &Release) -> Utf8PathBuf {
    job.candidate.folder().with_file_name(release.to_string())
}

fn compare(
    job: &Job,
    previous: &Release,
    fetch: impl Fn(&str) -> Result<Option<Utf8PathBuf>>,
) -> Result<ExportChanges> {
    job.progress.step(&format!("comparing exports with {previous}"));
    let manifest = job.candidate.manifest();
    let stem = |release: &Release| format!("{}-{release}-", manifest.name);
    let mut targets = Vec::new();
    for record in &manifest.targets {
        let Some(archive) = record.assets.first() else { continue };
        let comparison = match fetch(&archive.name.replacen(&stem(&manifest.release), &stem(previous), 1))? {
            None => Comparison::NewTarget,
            Some(old) => diff(&old, &job.candidate.folder().join(&archive.name)),
        };
        if let Comparison::Unreadable(cause) = &comparison {
            job.progress.warn(&format!("cannot compare the exports of {}: {cause}", label(record)));
        }
        targets.push((label(record), comparison));
    }
    Ok(ExportChanges { previous: previous.clone(), targets })
}

fn diff(old: &Utf8Path, new: &Utf8Path) -> Comparison {
    audit::diff(old, new).map_or_else(|error| Comparison::Unreadable(describe(&error)), Comparison::Made)
}

impl ExportChanges {
    /// People take a `-pN` as a drop-in for the same upstream version, so it must keep every export.
    pub fn refuse_removals(&self, release: &Release) -> Result<()> {
        let loss = |(target, comparison): &(String, Comparison)| match comparison {
            Comparison::NewTarget => None,
            Comparison::Unreadable(_) => Some(format!("{target}: could not be compared")),
            Comparison::Made(diff) => removals(diff).map(|removed| format!("{target}: {removed}")),
        };
        let losses: Vec<String> = self.targets.iter().filter_map(loss).collect();
        if release.upstream == self.previous.upstream && !losses.is_empty() {
            bail!(
                "{release} removes exports that {} has, which would break programs that take it as an update:\n  - {}\n\
                 Restore them, or pass --allow-removed-exports",
                self.previous,
                losses.join("\n  - ")
            );
        }
        Ok(())
    }
}

/// A library or a slice that is gone takes all its exports with it.
fn removals(diff: &audit::Diff) -> Option<String> {
    let slices = diff.libraries.iter().flat_map(|library| &library.removed_slices);
    let wholes = diff.removed_libraries.iter().chain(slices).map(|whole| format!("all of {whole}"));
    let removed: Vec<String> = wholes.chain(diff.removed_exports().into_iter().map(str::to_owned)).collect();
    (!removed.is_empty()).then(|| audit::printable(&text::some_of(removed, 10)))
}
