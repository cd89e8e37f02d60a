//! Audits a finished bundle.

use anyhow::Result;

use super::{Bundling, Sources, Written};
use crate::{
    check::audit::{self, Package, Promises, Report},
    recipe::matrix::{AuditRule, BundleKind, Waiver, When},
    store::dist::Role,
};

pub fn report(bundling: &Bundling<'_>, kind: BundleKind, sources: &Sources, written: &Written) -> Result<Report> {
    let mut promises = Promises::of_bundle(sources.targets());
    promises.waivers.extend(waivers(bundling, kind, sources));
    promises.bindings = written.bindings.clone();
    let mut packages = Vec::new();
    for asset in written.assets.iter().filter(|asset| written.roles.of(asset) == Role::Package) {
        packages.push(audit::scan(&bundling.staged.join(&asset.name))?);
    }
    // A Unity package may be C# alone, so long as another has the native code.
    let is_native = |package: &Package| package.binaries().next().is_some() || package.damaged().next().is_some();
    if packages.iter().any(is_native) {
        packages.retain(is_native);
    }
    Ok(audit::check_packages(&packages, &promises, None))
}

/// Other warnings about a target's libraries were shown when it was built.
pub fn show_new_warnings(bundling: &Bundling<'_>, sources: &Sources, report: &Report) {
    for finding in report.findings.iter().filter(|finding| finding.waived.is_none()) {
        if sources.targets().is_empty() || matches!(finding.rule, AuditRule::Bindings | AuditRule::LfsPointer) {
            let (member, message) = (audit::printable(&finding.member), audit::printable(&finding.message));
            bundling.progress.warn(&format!("{member}: {message}"));
        }
    }
}

fn waivers(bundling: &Bundling<'_>, kind: BundleKind, sources: &Sources) -> Vec<Waiver> {
    let project = bundling.project;
    let mut waivers = Vec::new();
    for target in &project.targets {
        if sources.targets().iter().any(|record| record.target == target.name) {
            waivers.extend_from_slice(&target.waivers);
        }
    }
    // Each library passed its target's audit. Here it may have another path and name, so the rule alone counts.
    for waived in sources.targets().iter().flat_map(|record| &record.audit.waivers) {
        waivers.push(waive_everywhere(waived.rule, &waived.why));
    }
    for waiver in &project.waivers {
        if bundling.inputs.libraries.iter().any(|library| library.matches(&waiver.when, &project.release)) {
            waivers.push(waiver.clone());
        }
    }
    if project.leaves_out_opencl(kind) {
        waivers.push(waive_everywhere(AuditRule::Manifest, "the OpenCL entries are left out on purpose"));
    }
    waivers
}

fn waive_everywhere(rule: AuditRule, why: &str) -> Waiver {
    Waiver { when: When::default(), rule, member: None, why: why.to_owned() }
}
