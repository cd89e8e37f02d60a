//! What a release folder must pass before any request is made. All problems are reported at once.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::candidate::label;
use crate::{
    recipe::{matrix::Name, plan::Plan},
    store::dist::{Asset, BundleRecord, Manifest, ReleaseFolder},
    util::text,
};

/// GitHub's limits.
const MAX_ASSET_BYTES: u64 = (1 << 31) - 1;
const MAX_ASSETS: usize = 1000;
/// The manifest, the SBOM and the checksums.
pub const GENERATED: usize = 3;

/// `stale` says why each target that is out of date is so.
pub fn targets(plan: &Plan, folder: &ReleaseFolder, manifest: &Manifest, stale: Vec<String>) -> Result<()> {
    let assets: Vec<&Asset> = manifest.targets.iter().flat_map(|record| &record.assets).collect();
    fail_on(plan, [target_problems(plan, manifest), stale, asset_problems(folder, &assets)].concat())
}

pub fn bundle(plan: &Plan, folder: &ReleaseFolder, record: &BundleRecord) -> Result<()> {
    let mut problems = asset_problems(folder, &record.assets.iter().collect::<Vec<_>>());
    if !record.audit.passed || record.recipe != plan.recipe {
        let name = &record.bundle;
        problems
            .push(format!("the {name} bundle failed its audit or is from another recipe; run `slipway bundle {name}`"));
    }
    fail_on(plan, problems)
}

fn fail_on(plan: &Plan, problems: Vec<String>) -> Result<()> {
    ensure!(problems.is_empty(), "{} is not ready to publish:\n  - {}", plan.release, problems.join("\n  - "));
    Ok(())
}

fn target_problems(plan: &Plan, manifest: &Manifest) -> Vec<String> {
    let mut problems = Vec::new();
    let is_built =
        |name: &Name| manifest.targets.iter().any(|record| record.target == *name && record.profile == plan.profile);
    let missing: Vec<_> = plan.targets.iter().map(|target| &target.name).filter(|name| !is_built(name)).collect();
    if plan.targets.is_empty() {
        problems.push(format!("no selected target exists in {}; `slipway targets` lists those that do", plan.release));
    }
    if !missing.is_empty() {
        problems.push(format!(
            "no {} build of {}; run `slipway build`, copy in the folders of other hosts, or name the targets to \
             publish with --target",
            plan.profile,
            text::list(missing),
        ));
    }
    for record in &manifest.targets {
        let target = label(record);
        if !record.audit.passed {
            problems.push(format!("{target} did not pass its audit; fix it or waive the finding, and build it again"));
        }
        if record.release != plan.release {
            problems.push(format!("{target} was built as {}, not {}; build it again", record.release, plan.release));
        }
    }
    let sources: BTreeSet<String> = manifest.targets.iter().map(|record| record.source.id.content()).collect();
    if sources.len() > 1 {
        let users = |source: &String| {
            let records = manifest.targets.iter().filter(|record| record.source.id.content() == *source);
            format!("{} from {source:.12}", text::list(records.map(label)))
        };
        let groups = sources.iter().map(users).collect::<Vec<_>>().join("; ");
        problems.push(format!("the targets were built from different sources ({groups}); build them all from one"));
    }
    problems
}

fn asset_problems(folder: &ReleaseFolder, assets: &[&Asset]) -> Vec<String> {
    let problem = |asset: &&Asset| {
        let name = &asset.name;
        if !is_kept_by_github(name) {
            Some(format!("GitHub would rename `{name}`; use only letters, digits, `.`, `_` and `-` in it"))
        } else if asset.size > MAX_ASSET_BYTES {
            Some(format!("`{name}` is {}, but an asset must be under 2 GiB; split the target", text::size(asset.size)))
        } else if !folder.path().join(name).is_file() {
            Some(format!("`{name}` is missing; copy it here or build it again"))
        } else if !folder.holds(asset) {
            Some(format!("`{name}` does not match its recorded checksum; build it again"))
        } else {
            None
        }
    };
    let mut problems: Vec<String> = assets.par_iter().filter_map(problem).collect();
    let mut names = BTreeSet::new();
    for duplicate in assets.iter().filter(|asset| !names.insert(asset.name.to_lowercase())) {
        problems.push(format!("two records list `{}`; delete the stray record", duplicate.name));
    }
    if assets.len() + GENERATED > MAX_ASSETS {
        problems.push(format!("a release holds up to {MAX_ASSETS} assets; choose fewer with --target"));
    }
    problems
}

/// GitHub rewrites an asset's name that has other characters than these, or a dot at either end.
fn is_kept_by_github(name: &str) -> bool {
    let has_plain_characters = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    has_plain_characters && !name.is_empty() && !name.starts_with('.') && !name.ends_with('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn github_keeps_only_plain_names() {
        assert!(is_kept_by_github("demo-1.0.0-p1-linux_x86.tgz"));
        for name in ["", ".hidden", "dot.", "a b.zip", "c++.zip", "é.zip"] {
            assert!(!is_kept_by_github(name), "{name}");
        }
    }
}
