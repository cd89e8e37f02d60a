//! `ci merge`: finishes a release folder that was copied together from several hosts.

use anyhow::{Result, ensure};

use crate::{
    flow::{pipeline, remote},
    publish::Contents,
    recipe::{
        matrix::{Matrix, Repo},
        plan::Plan,
    },
    store::{
        dist::{Asset, ReleaseFolder},
        downloads::Downloads,
    },
};

/// Checks the targets, and adds the bundles, the manifest, the SBOM and the checksums. Returns every asset.
pub fn merge(
    matrix: &Matrix,
    plan: &Plan,
    folder: &ReleaseFolder,
    repo: Option<&Repo>,
    downloads: &Downloads<'_>,
) -> Result<Vec<Asset>> {
    let plan = remote::with_chosen_repo(plan, repo, None)?;
    let candidate = pipeline::candidate(matrix, &plan, folder, Contents::TargetsAndBundles, downloads)?;
    let is_saved = candidate.save()?;
    ensure!(is_saved, "`{}` holds more than this release has; remove the rest, or drop --target", folder.path());
    Ok(candidate.files().iter().map(|file| file.asset.clone()).collect())
}
