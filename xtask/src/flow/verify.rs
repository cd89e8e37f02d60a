//! `verify`: audits release folders and loose binaries against the user's promises and a target's.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    check::audit::{self, Content, Package, Promises, Records, Report},
    formats::{platform::Os, version::Release},
    recipe::{
        matrix::Matrix,
        plan::{self, Plan, Request},
    },
    store::dist,
    util::{error::usage, files, progress::Progress, text},
};

/// What the files are checked against.
pub struct Expectations {
    /// From the command line.
    pub promises: Promises,
    /// A matrix, and the targets in it whose promises count too.
    pub targets: Option<(Matrix, Request)>,
    /// Symbols that must belong to the loose binaries.
    pub symbols: Option<Utf8PathBuf>,
}

pub fn verify(paths: &[Utf8PathBuf], expected: &Expectations, progress: &dyn Progress) -> Result<Report> {
    let mut report = Report::default();
    let mut packages = Vec::new();
    for path in paths {
        let Found { releases, others } = Found::in_path(path)?;
        for (folder, records) in &releases {
            report.absorb(expected.check_release(folder, records)?);
        }
        for other in others {
            let package = audit::scan(&other)?;
            // Notes and Finder's files beside a release are nothing to audit.
            if releases.is_empty()
                || package
                    .members
                    .iter()
                    .any(|member| member.binary().is_some() || matches!(member.content, Content::Malformed(..)))
            {
                packages.push(package);
            }
        }
    }
    // These are checked together, since one may provide what another needs.
    if !packages.is_empty() {
        warn_of_unused_promises(&expected.promises, &packages, progress);
        report.absorb(expected.check_packages(&packages)?);
    }
    Ok(report)
}

impl Expectations {
    fn check_release(&self, path: &Utf8Path, records: &Records) -> Result<Report> {
        if self.symbols.is_some() {
            let advice = format!("`{path}` is a release folder, whose symbols are checked anyway; drop --symbols");
            return Err(usage(advice));
        }
        match self.plan(records.release())? {
            Some(plan) => records.check_plan(&plan, &self.promises),
            None => records.check(&self.promises),
        }
    }

    fn check_packages(&self, packages: &[Package]) -> Result<Report> {
        let symbols = self.symbols.as_deref().map(audit::scan).transpose()?;
        let of_target = match self.plan(None)? {
            Some(plan) => promises_of_only_target(&plan, &packages[0].path)?,
            None => Promises::default(),
        };
        Ok(audit::check_packages(packages, &of_target.and(&self.promises), symbols.as_ref()))
    }

    /// The plan of the named targets, for `default_release` unless the user named another.
    fn plan(&self, default_release: Option<&Release>) -> Result<Option<Plan>> {
        let Some((matrix, request)) = &self.targets else { return Ok(None) };
        let release = request.release.as_ref().or(default_release).cloned();
        plan::plan(matrix, &Request { release, ..request.clone() }).map(Some)
    }
}

/// What a path on the command line holds.
#[derive(Default)]
pub(super) struct Found {
    /// At any depth, so that no file beside one keeps its checksums from being checked.
    pub releases: Vec<(Utf8PathBuf, Records)>,
    /// The path itself if it holds no release, or else all that is beside the releases.
    pub others: Vec<Utf8PathBuf>,
}

impl Found {
    pub fn in_path(path: &Utf8Path) -> Result<Self> {
        if let Some(records) = Records::find(path)? {
            return Ok(Self { releases: vec![(path.to_owned(), records)], others: Vec::new() });
        }
        let entries = path.read_dir_utf8().into_iter().flatten().flatten();
        let is_wanted = |name: &str| !dist::is_beside_release(name) && !files::is_personal(name);
        let mut inside =
            Vec::from_iter(entries.filter(|entry| is_wanted(entry.file_name())).map(|entry| entry.into_path()));
        inside.sort();
        let mut found = Self::default();
        for entry in inside {
            // A link may lead back up, so it is followed only to a release.
            if entry.is_dir() && (!entry.is_symlink() || Records::find(&entry)?.is_some()) {
                let Self { releases, others } = Self::in_path(&entry)?;
                found.releases.extend(releases);
                found.others.extend(others);
            } else if entry.is_file() {
                found.others.push(entry);
            }
        }
        if found.releases.is_empty() {
            found.others = vec![path.to_owned()];
        }
        Ok(found)
    }
}

fn promises_of_only_target(plan: &Plan, path: &Utf8Path) -> Result<Promises> {
    match &plan.targets[..] {
        [target] => Ok(Promises::of_target(target).in_profile(plan.profile)),
        targets => Err(usage(format!(
            "`{path}` is not a release folder, so it is checked against one target; name one of {}",
            text::list(targets.iter().map(|target| &target.name))
        ))),
    }
}

/// An option that applies to none of the binaries is probably a mistake, and would otherwise look like a pass.
fn warn_of_unused_promises(promises: &Promises, packages: &[Package], progress: &dyn Progress) {
    let systems: BTreeSet<Os> = packages.iter().flat_map(Package::parts).filter_map(|part| part.os()).collect();
    for option in unused_options(promises, &systems) {
        progress.warn(&format!("{option} checks nothing here: these binaries are for {}", text::list(&systems)));
    }
}

fn unused_options(promises: &Promises, systems: &BTreeSet<Os>) -> Vec<&'static str> {
    let mut unused = Vec::new();
    if systems.is_empty() {
        return unused;
    }
    if promises.min_os.iter().any(|min_os| !systems.iter().any(|os| min_os.applies_to(*os))) {
        unused.push("--min-os");
    }
    if promises.max_glibc.is_some() && !systems.contains(&Os::Linux) {
        unused.push("--max-glibc");
    }
    if promises.opencl && !systems.contains(&Os::Android) {
        unused.push("--opencl");
    }
    unused
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_unused_where_no_binary_is_for_its_system() {
        let promises = Promises { max_glibc: "2.28".parse().ok(), opencl: true, ..Promises::default() };
        assert_eq!(unused_options(&promises, &[Os::Linux].into()), ["--opencl"]);
        assert_eq!(unused_options(&promises, &[Os::Windows].into()), ["--max-glibc", "--opencl"]);
        assert!(unused_options(&promises, &BTreeSet::new()).is_empty());
    }
}
