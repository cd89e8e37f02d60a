//! `verify --model`: whether a release's libraries have the operators that a model needs, by its manifest.

use std::fmt;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use wildmatch::WildMatch;

use super::verify::Found;
use crate::{
    formats::{tflite, version::Release},
    recipe::matrix::Name,
    store::dist::{self, Manifest, TargetRecord},
    util::{error::usage, text::list},
};

#[derive(Serialize)]
pub struct Verdict {
    model: Utf8PathBuf,
    release: Release,
    target: Name,
    pub serves: bool,
    missing: Vec<String>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { model, release, target, missing, .. } = self;
        if self.serves {
            writeln!(f, "{release} {target} serves {model}")
        } else {
            writeln!(f, "{release} {target} does not serve {model}: it lacks {}", list(missing))
        }
    }
}

/// One verdict for each model and each target that has operators. `targets` are patterns; none means all.
pub fn check(paths: &[Utf8PathBuf], models: &[Utf8PathBuf], targets: &[String]) -> Result<Vec<Verdict>> {
    if models.is_empty() {
        return Ok(Vec::new());
    }
    let mut records = Vec::new();
    for path in paths {
        let releases = Found::in_path(path)?.releases;
        if releases.is_empty() {
            records.extend(records_with_operators(path)?);
        }
        for (folder, _) in releases {
            records.extend(records_with_operators(&folder)?);
        }
    }
    let is_named =
        |name: &Name| targets.iter().any(|pattern| WildMatch::new_case_insensitive(pattern.trim()).matches(name));
    records.retain(|record| targets.is_empty() || is_named(&record.target));
    if records.is_empty() {
        let advice = "build it with an `operator_registry`, or try `slipway smoke --model`";
        return Err(usage(format!("no target here records its operators; {advice}")));
    }
    let mut verdicts = Vec::new();
    for model in models {
        let needed = tflite::operators_of(model)?;
        for TargetRecord { release, target, operators, .. } in &records {
            let missing: Vec<String> = needed.iter().filter_map(|operator| operator.why_unserved(operators)).collect();
            let (model, release, target) = (model.clone(), release.clone(), target.clone());
            verdicts.push(Verdict { model, release, target, serves: missing.is_empty(), missing });
        }
    }
    Ok(verdicts)
}

/// Those of a release folder, or that of an archive which is in one.
fn records_with_operators(path: &Utf8Path) -> Result<Vec<TargetRecord>> {
    let manifest = if path.is_dir() { path.join(dist::MANIFEST) } else { path.with_file_name(dist::MANIFEST) };
    if !manifest.is_file() {
        return Err(usage(format!("--model needs the release's {}; put it at `{manifest}`", dist::MANIFEST)));
    }
    let mut records = dist::read_json::<Manifest>(&manifest)?.targets;
    let is_meant =
        |record: &TargetRecord| path.is_dir() || record.assets.iter().any(|it| path.file_name() == Some(&it.name));
    records.retain(|record| !record.operators.is_empty() && is_meant(record));
    Ok(records)
}
