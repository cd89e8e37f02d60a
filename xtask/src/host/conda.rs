//! Installs conda-forge packages with micromamba, which needs no root.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use xshell::{Shell, cmd};

use super::probe;
use crate::{
    store::cache::tools_folder,
    util::{
        files::{self, Lock},
        progress::Progress,
        retry::{Again, Failure, Retry},
    },
};

/// Written last. A conda prefix cannot be moved, so it cannot be renamed into place.
const FINISHED: &str = "slipway-installed";
const RETRY: Retry = Retry::new(4, Duration::from_secs(1));
/// What micromamba says when the channel lacks a package, which no new try would change.
const NO_SUCH_PACKAGE: &str = "Could not solve for environment specs";

pub fn micromamba() -> Option<Utf8PathBuf> {
    probe::program("micromamba").or_else(|| probe::variable("MAMBA_EXE"))
}

pub fn is_finished(prefix: &Utf8Path) -> bool {
    prefix.join(FINISHED).is_file()
}

/// Installs into the tools folder under `name`, lets `finish` adjust it, and returns the prefix.
pub fn install(
    name: &str,
    packages: &[String],
    finish: impl FnOnce(&Utf8Path) -> Result<()>,
    progress: &dyn Progress,
) -> Result<Utf8PathBuf> {
    let micromamba = micromamba().context("micromamba is not on PATH")?;
    let tools = tools_folder()?;
    let prefix = tools.join(name);
    let _turn = Lock::acquire(&tools.join("install.lock"), progress)?;
    if is_finished(&prefix) {
        return Ok(prefix);
    }
    progress.step(&format!("installing {} from conda-forge into `{prefix}`", packages.join(" ")));
    create(&micromamba, &prefix, packages, progress)?;
    finish(&prefix)?;
    files::write(&prefix.join(FINISHED), "")?;
    Ok(prefix)
}

/// Whether the channel has the package, and all that it needs.
pub fn can_solve(name: &str, package: &str) -> bool {
    let (Some(micromamba), Ok(tools), Ok(sh)) = (micromamba(), tools_folder(), Shell::new()) else { return false };
    let prefix = tools.join(name);
    let dry_run = cmd!(
        sh,
        "{micromamba} create --dry-run --yes --prefix {prefix} --override-channels --channel conda-forge {package}"
    );
    dry_run.quiet().output().is_ok()
}

/// micromamba fails when another one is writing to the package cache that they share, so it gets several tries.
fn create(micromamba: &Utf8Path, prefix: &Utf8Path, packages: &[String], progress: &dyn Progress) -> Result<()> {
    let sh = Shell::new()?;
    RETRY.run(progress, || {
        files::remove(prefix)?;
        let create = cmd!(
            sh,
            "{micromamba} create --yes --prefix {prefix} --override-channels --channel conda-forge {packages...}"
        );
        let output = create.env("NO_COLOR", "1").quiet().ignore_status().output()?;
        if output.status.success() {
            return Ok(());
        }
        let is_final = probe::both_streams(&output).contains(NO_SUCH_PACKAGE);
        bail!(Failure {
            cause: format!("micromamba failed: {}", probe::last_words(&output)),
            advice: "check that it can reach conda-forge".to_owned(),
            again: if is_final { Again::Never } else { Again::Soon },
            status: None,
        })
    })
}
