//! `build`, `analyse` and `fetch`: each makes the host ready, and then runs the pipeline.

use anyhow::{Result, ensure};

use super::{
    host::{Checks, Host},
    pipeline::{self, Analysis, Summary},
    remote::Remote,
};
use crate::{bazel, package::sign, store::dist::ReleaseFolder};

pub fn build(
    mut host: Host<'_>,
    folder: &ReleaseFolder,
    checks: &Checks,
    options: &bazel::Options,
    remote: &Remote<'_>,
) -> Result<Summary> {
    host.skip_without_sdk(checks.licenses.answer())?;
    sign::check_ready(&host.plan)?;
    host.make_ready(checks)?;
    let downloads = host.downloads();
    if !host.plan.source_is_pinned {
        let upstream = &host.plan.release.upstream;
        let warning = format!("this is not the source that the matrix pins for {upstream}; the manifest will say so");
        downloads.progress.warn(&warning);
    }
    let summary = pipeline::build(&host.plan, folder, options, &downloads, remote)?;
    Ok(Summary { skipped: host.skipped, ..summary })
}

/// What `analyse` does about a target whose tools this host lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WithoutTools {
    Skip,
    Fail,
}

pub fn analyse(
    mut host: Host<'_>,
    without_tools: WithoutTools,
    checks: &Checks,
    options: &bazel::Options,
) -> Result<Analysis> {
    if without_tools == WithoutTools::Skip && !checks.no_doctor {
        host.skip_unready()?;
        ensure!(
            !host.plan.targets.is_empty(),
            "this host lacks a tool for every target; `slipway doctor` names each, with its fix"
        );
    }
    host.make_ready_for_bazel(checks)?;
    let analysis = pipeline::analyse(&host.plan, options, &host.downloads())?;
    Ok(Analysis { skipped: host.skipped, ..analysis })
}

pub fn fetch(host: &mut Host<'_>, checks: &Checks) -> Result<()> {
    host.make_ready(checks)?;
    pipeline::fetch(&host.plan, &host.downloads())
}
