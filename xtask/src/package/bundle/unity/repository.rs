//! `--into`: brings the packages in a maintainer's repository up to date, all of them or none.

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::{Definition, Update, changes::Changes, definition, json_text, package_json};
use crate::{
    check::audit::{Report, Severity},
    formats::archive::rel,
    package::bundle::{AUDIT_ADVICE, Bundling, Project, Sources, check},
    recipe::matrix::{AuditRule, BundleKind},
    util::files::Batch,
};

/// In a project's `Packages` folder. It repeats the dependencies of each package there.
const LOCK_FILE: &str = "packages-lock.json";

/// Nothing is written unless the packages, as they would be afterwards, pass the audit.
pub fn update(bundling: &Bundling<'_>, sources: &Sources, into: &Utf8Path, dry_run: bool) -> Result<Update> {
    let definitions = definition::all(bundling.project, Some(into))?;
    let packages = super::assemble(bundling, &definitions)?;
    let changes = packages.iter().map(|package| Changes::plan(bundling.project, package));
    let changes: Vec<Changes<'_>> = changes.collect::<Result<_>>()?;

    let afterwards = changes.iter().map(|changes| Ok((changes.definition(), changes.files_afterwards()?)));
    let tarballs = super::write_tarballs(bundling, afterwards.collect::<Result<Vec<_>>>()?)?;
    let mut report = check::report(bundling, BundleKind::Unity, sources, &tarballs)?;
    excuse_untouched_files(&mut report, &changes);
    if !report.passed() {
        bail!("the unity bundle failed its audit, so `{into}` is unchanged; {AUDIT_ADVICE}\n\n{report}");
    }
    check::show_new_warnings(bundling, sources, &report);

    let mut update = Update::default();
    for changes in &changes {
        changes.warn(bundling.progress)?;
        changes.list_in(&mut update, into)?;
    }
    let lock = edited_lock_file(bundling.project, &definitions, into)?;
    if lock.is_some() {
        update.written.push(rel(LOCK_FILE)?);
    }
    if !dry_run {
        apply(&changes, lock).with_context(|| format!("cannot update `{into}`"))?;
    }
    Ok(update)
}

/// A fault in a file that the update leaves alone, such as a Git LFS pointer, is no reason to hold the others back.
fn excuse_untouched_files(report: &mut Report, changes: &[Changes<'_>]) {
    for finding in report.findings.iter_mut().filter(|finding| finding.rule != AuditRule::Bindings) {
        let Some(member) = finding.member.strip_prefix("package/") else { continue };
        let file = member.split('!').next().unwrap_or(member);
        if !changes.iter().any(|changes| changes.concerns_plugin(file)) {
            finding.severity = Severity::Warning;
        }
    }
}

/// `None` if there is no lock file, or it needs no change.
fn edited_lock_file(
    project: &Project,
    moving: &[Definition],
    into: &Utf8Path,
) -> Result<Option<(Utf8PathBuf, String)>> {
    let file = into.join(LOCK_FILE);
    if !file.is_file() {
        return Ok(None);
    }
    let mut lock = json_text::read(&file)?;
    for definition in moving {
        let entry = lock.get_mut("dependencies").and_then(|locked| locked.get_mut(definition.name.to_string()));
        if let Some(Value::Object(entry)) = entry {
            package_json::move_dependencies(entry, project, moving);
        }
    }
    Ok(json_text::edited(&file, &lock)?.map(|text| (file, text)))
}

fn apply(changes: &[Changes<'_>], lock: Option<(Utf8PathBuf, String)>) -> Result<()> {
    let mut batch = Batch::default();
    changes.iter().try_for_each(|changes| changes.stage(&mut batch))?;
    if let Some((file, text)) = lock {
        batch.rewrite(&file, text)?;
    }
    batch.commit()?;
    changes.iter().for_each(Changes::remove_empty_folders);
    Ok(())
}
