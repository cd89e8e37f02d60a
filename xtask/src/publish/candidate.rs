//! A release that is ready to go: checked targets, fresh bundles, and the files that describe them.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::{checks, sbom};
use crate::{
    formats::{platform::Profile, version::Release},
    package::bundle,
    recipe::{matrix::BundleKind, plan::Plan},
    store::dist::{self, Asset, BundleRecord, Manifest, ReleaseFolder, TargetRecord},
    util::{
        files::{self, Scratch},
        progress::Progress,
        text,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Targets,
    /// Also the bundles that the matrix switches on.
    TargetsAndBundles,
}

#[derive(Clone)]
pub struct File {
    pub asset: Asset,
    pub path: Utf8PathBuf,
}

pub struct Candidate {
    manifest: Manifest,
    /// The checksums last.
    files: Vec<File>,
    folder: ReleaseFolder,
    /// Nothing in the folder is left out.
    is_whole_folder: bool,
    /// Holds what is made here, so that a dry run leaves the release folder as it was.
    scratch: Scratch,
}

impl Candidate {
    /// Takes the plan's targets, in every profile that was built. `why_stale` judges whether each is current.
    pub fn assemble(
        plan: &Plan,
        folder: &ReleaseFolder,
        contents: Contents,
        why_stale: &mut dyn FnMut(&TargetRecord) -> Result<Option<String>>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut manifest = folder.manifest()?;
        let (recorded, old_bundles) = (manifest.targets.len(), std::mem::take(&mut manifest.bundles));
        manifest.targets.retain(|record| plan.targets.iter().any(|target| target.name == record.target));
        progress.step(&format!("checking {} in `{}`", text::count(manifest.assets().count(), "asset"), folder.path()));
        let mut stale = Vec::new();
        for record in &manifest.targets {
            stale.extend(why_stale(record)?);
        }
        checks::targets(plan, folder, &manifest, stale)?;

        let mut candidate = Self {
            files: manifest.assets().map(|asset| File::within(folder.path(), asset)).collect(),
            is_whole_folder: manifest.targets.len() == recorded,
            manifest,
            folder: folder.clone(),
            scratch: Scratch::new()?,
        };
        if contents == Contents::TargetsAndBundles && !plan.bundles.enabled().is_empty() {
            candidate.make_bundles(plan, &old_bundles, progress)?;
        }
        let made = &candidate.manifest.bundles;
        for old in old_bundles.iter().filter(|old| made.iter().all(|new| new.bundle != old.bundle)) {
            candidate.is_whole_folder = false;
            if contents == Contents::TargetsAndBundles {
                progress.warn(&format!(
                    "the {0} bundle is left out; `bundles.{0}` in the matrix would publish it",
                    old.bundle
                ));
            }
        }

        let bom = sbom::document(plan, &candidate.manifest);
        candidate.generate(dist::MANIFEST, serde_json::to_string_pretty(&candidate.manifest)? + "\n")?;
        candidate.generate(&format!("{}-{}.cdx.json", plan.name, plan.release), format!("{bom:#}\n"))?;
        candidate.generate(dist::SUMS, dist::sums(candidate.files.iter().map(|file| &file.asset)))?;
        Ok(candidate)
    }

    pub fn release(&self) -> &Release {
        &self.manifest.release
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The files of one bundle, in its record's order.
    pub(super) fn bundle(&self, kind: BundleKind) -> Vec<&File> {
        let records = self.manifest.bundles.iter().filter(|record| record.bundle == kind.name());
        let assets = records.flat_map(|record| &record.assets);
        assets.filter_map(|asset| self.files.iter().find(|file| file.asset == *asset)).collect()
    }

    /// `SHA256SUMS`, whose own hash names this build.
    pub(super) fn sums(&self) -> &File {
        self.files.last().expect("a candidate has its checksums")
    }

    pub fn folder(&self) -> &Utf8Path {
        self.folder.path()
    }

    /// Puts all that was made here in the release folder, which then mirrors the release. A folder that holds
    /// more than is published stays as it is; this returns false for it.
    pub fn save(&self) -> Result<bool> {
        if !self.is_whole_folder {
            return Ok(false);
        }
        // Links are moved in place of the files themselves, which are still to be uploaded.
        let links = Scratch::within(self.scratch.path())?;
        for File { asset, path } in self.files.iter().filter(|file| file.path.starts_with(self.scratch.path())) {
            link(path, &links.path().join(&asset.name))?;
        }
        let stage = ReleaseFolder::new(self.scratch.path(), &self.manifest.name, &self.manifest.release);
        for record in &self.manifest.bundles {
            self.folder.add_bundle_from(&stage, record, links.path())?;
        }
        let generated = &self.files[self.files.len() - checks::GENERATED..];
        for File { asset, .. } in generated {
            files::move_into_place(&links.path().join(&asset.name), &self.folder().join(&asset.name))?;
        }
        Ok(true)
    }

    /// Makes the bundles in a folder that holds only this release's targets.
    fn make_bundles(&mut self, plan: &Plan, existing: &[BundleRecord], progress: &dyn Progress) -> Result<()> {
        let scratch = self.scratch.path();
        let stage = self.folder.copy_in(scratch);
        let link_asset = |asset: &Asset| link(&self.folder().join(&asset.name), &scratch.join(&asset.name));
        for record in &self.manifest.targets {
            record.assets.iter().try_for_each(link_asset)?;
            stage.add_target_from(&self.folder, record, scratch)?;
        }
        // One that was made from prebuilt files cannot be made again here.
        let prebuilt = existing.iter().filter(|record| record.inputs.is_empty());
        for record in prebuilt.filter(|record| plan.bundles.enabled().contains(&record.bundle)) {
            checks::bundle(plan, &self.folder, record)?;
            record.assets.iter().try_for_each(link_asset)?;
            stage.add_bundle_from(&self.folder, record, scratch)?;
        }
        let mut bundles = bundle::build_enabled(plan, &stage, progress)
            .context("cannot make the bundles (`slipway bundle all` tries that alone; --no-bundles leaves them out)")?;
        bundles.sort_by(|a, b| a.bundle.cmp(&b.bundle));
        bundles.iter().try_for_each(|record| checks::bundle(plan, &stage, record))?;
        self.files
            .extend(bundles.iter().flat_map(|record| &record.assets).map(|asset| File::within(stage.path(), asset)));
        self.manifest.bundles = bundles;
        Ok(())
    }

    fn generate(&mut self, name: &str, text: String) -> Result<()> {
        let path = self.scratch.path().join(name);
        fs_err::write(&path, text)?;
        self.files.push(File { asset: Asset::of_file(&path)?, path });
        Ok(())
    }
}

impl File {
    fn within(folder: &Utf8Path, asset: &Asset) -> Self {
        Self { asset: asset.clone(), path: folder.join(&asset.name) }
    }
}

/// A hard link, or a copy where the two are on different disks.
fn link(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    Ok(fs_err::hard_link(from, to).or_else(|_| fs_err::copy(from, to).map(drop))?)
}

/// The target's name, with its profile where that is not the usual one.
pub(super) fn label(record: &TargetRecord) -> String {
    match record.profile {
        Profile::Release => record.target.to_string(),
        profile => format!("{} ({profile})", record.target),
    }
}
