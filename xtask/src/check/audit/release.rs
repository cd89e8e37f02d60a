//! Audits a release folder: each asset apart, against what its record promises.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::{Package, Promises, Report, check_packages, report::mismatch, scan};
use crate::{
    formats::version::Release,
    host::sysroot,
    recipe::{matrix::AuditRule, plan::Plan},
    store::dist::{self, Asset, BundleRecord, Manifest, Role, TargetFile},
    util::text,
};

/// The records of a release folder.
#[derive(Debug)]
pub struct Records {
    folder: Utf8PathBuf,
    /// The name of everything in the folder.
    files: BTreeSet<String>,
    targets: Vec<TargetFile>,
    bundles: Vec<BundleRecord>,
}

impl Records {
    /// `None` unless `folder` has records, or the `manifest.json` that a published release has in their place.
    pub fn find(folder: &Utf8Path) -> Result<Option<Self>> {
        if !folder.is_dir() {
            return Ok(None);
        }
        let files = names_in(folder)?;
        let (mut targets, mut bundles) = (Vec::new(), Vec::new());
        for name in &files {
            if name.ends_with(dist::TARGET_RECORD) {
                targets.push(TargetFile::read(&folder.join(name))?);
            } else if name.ends_with(dist::BUNDLE_RECORD) {
                bundles.push(dist::read_json(&folder.join(name))?);
            }
        }
        // Other tools write a `manifest.json` too, so one that cannot be read is no error.
        if targets.is_empty()
            && let Ok(manifest) = dist::read_json::<Manifest>(&folder.join(dist::MANIFEST))
        {
            targets = manifest.targets.into_iter().map(TargetFile::of_record).collect();
            bundles = manifest.bundles;
        }
        if targets.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { folder: folder.to_owned(), files, targets, bundles }))
    }

    pub fn release(&self) -> Option<&Release> {
        self.targets.first().map(|target| &target.record.release)
    }

    /// Audits every asset, and any other binary in the folder. `more` is added to each record's promises.
    pub fn check(&self, more: &Promises) -> Result<Report> {
        let mut report = Report::default();
        for target in &self.targets {
            self.check_target(target, &Promises::of_record_file(target).and(more), &mut report)?;
        }
        for bundle in &self.bundles {
            self.check_bundle(bundle, more, &mut report)?;
        }
        for name in self.unrecorded_files() {
            check_if_native(&scan(&self.folder.join(name))?, more, &mut report);
        }
        Ok(report)
    }

    /// Audits the plan's targets against the matrix as it is now.
    pub fn check_plan(&self, plan: &Plan, more: &Promises) -> Result<Report> {
        let mut report = Report::default();
        let mut found_any = false;
        for built in self.targets.iter().filter(|built| built.record.profile == plan.profile) {
            let record = &built.record;
            let Some(planned) = plan.targets.iter().find(|planned| planned.name == record.target) else { continue };
            let mut promises = Promises::of_target(planned).in_profile(plan.profile);
            let of_callers = record.system_libraries.iter().filter(|library| sysroot::is_callers_runtime(library));
            promises.system_libraries.extend(of_callers.cloned());
            // The record says where each library is, which helps only while the matrix lists the same ones.
            let built_origins = record.libraries.iter().map(|library| &library.origin);
            if built_origins.eq(planned.libraries.iter().map(|library| &library.origin)) {
                let members: Vec<_> = record.libraries.iter().map(|library| library.members.clone()).collect();
                promises = promises.placed_at(&members);
            }
            self.check_target(built, &promises.and(more), &mut report)?;
            found_any = true;
        }
        let built = text::list(self.targets.iter().map(|built| &built.record.target));
        ensure!(
            found_any,
            "`{}` has none of those targets in the {} profile; it has {built}",
            self.folder,
            plan.profile
        );
        Ok(report)
    }

    fn check_target(&self, target: &TargetFile, promises: &Promises, report: &mut Report) -> Result<()> {
        self.check_hashes(&target.record.assets, report)?;
        let Some(archive) = self.present(target, Role::Archive) else { return Ok(()) };
        let symbols_name = self.present(target, Role::Symbols);
        let symbols = symbols_name.map(|name| scan(&self.folder.join(name))).transpose()?;
        let package = scan(&self.folder.join(archive))?;
        report.absorb_archive(archive, symbols_name, check_packages(&[package], promises, symbols.as_ref()));
        Ok(())
    }

    fn check_bundle(&self, bundle: &BundleRecord, more: &Promises, report: &mut Report) -> Result<()> {
        let records = self.targets.iter().map(|target| &target.record);
        let inputs = records.filter(|record| record.assets.iter().any(|asset| bundle.inputs.contains(asset)));
        let promises = Promises::of_bundle(inputs).accepting(&bundle.audit).and(more);
        self.check_hashes(&bundle.assets, report)?;
        let present = bundle.assets.iter().filter(|asset| self.files.contains(&asset.name));
        let packages: Vec<Package> =
            present.map(|asset| scan(&self.folder.join(&asset.name))).collect::<Result<_>>()?;
        for package in &packages {
            // A bundle's packages are installed together, so one may load another's library.
            let others = packages.iter().filter(|other| other.path != package.path).flat_map(Package::binaries);
            let mut promises = promises.clone();
            promises.system_libraries.extend(others.map(|(member, _)| member.name().to_owned()));
            check_if_native(package, &promises, report);
        }
        Ok(())
    }

    /// Reports the assets that are missing, or differ from their record.
    fn check_hashes(&self, assets: &[Asset], report: &mut Report) -> Result<()> {
        let mut findings = Vec::new();
        for asset in assets {
            let found = if self.files.contains(&asset.name) {
                let actual = Asset::of_file(&self.folder.join(&asset.name))?;
                if actual == *asset {
                    continue;
                }
                format!("the SHA-256 {}", actual.sha256)
            } else {
                "no such file".to_owned()
            };
            let wanted = format!("the SHA-256 {}, as its record says", asset.sha256);
            findings.push(mismatch(AuditRule::Malformed, &asset.name, found, wanted).causes(
                "a failed download, or `does not match checksum`",
                "build or download it again; never replace a published asset",
            ));
        }
        report.absorb(Report::new(findings, 0, &Promises::default()));
        Ok(())
    }

    /// The name of the target's asset of this role, if that file is in the folder.
    fn present<'a>(&self, target: &'a TargetFile, role: Role) -> Option<&'a str> {
        let name = target.asset(role)?.name.as_str();
        self.files.contains(name).then_some(name)
    }

    fn unrecorded_files(&self) -> Vec<&String> {
        let of_targets = self.targets.iter().flat_map(|target| &target.record.assets);
        let of_bundles = self.bundles.iter().flat_map(|bundle| &bundle.assets);
        let recorded: BTreeSet<&String> = of_targets.chain(of_bundles).map(|asset| &asset.name).collect();
        self.files.iter().filter(|name| !recorded.contains(name)).collect()
    }
}

/// Audits a file if it holds machine code, and passes over text such as `Package.swift`.
fn check_if_native(package: &Package, promises: &Promises, report: &mut Report) {
    if package.binaries().next().is_some() || package.damaged().next().is_some() {
        report.absorb_archive(package.name(), None, check_packages(std::slice::from_ref(package), promises, None));
    }
}

fn names_in(folder: &Utf8Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for entry in fs_err::read_dir(folder)? {
        if let Ok(name) = entry?.file_name().into_string() {
            names.insert(name);
        }
    }
    Ok(names)
}
