//! Slipway's folder for one user, at a path where Bazel can work.

use std::path::PathBuf;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::util::digest::Sha256;

/// The first space, or letter outside ASCII. Bazel fails under either.
pub fn unfit_letter(path: &Utf8Path) -> Option<char> {
    path.as_str().chars().find(|c| c.is_whitespace() || !c.is_ascii())
}

/// `slipway` in the system's folder `usual`, or a private folder outside the home if Bazel cannot work there.
///
/// `setting` is how the user names another.
pub(super) fn for_bazel(usual: Option<PathBuf>, setting: &str) -> Result<Utf8PathBuf> {
    let usual = usual.with_context(|| format!("cannot find a home folder; name a folder with {setting}"))?;
    // Every Mac keeps the tools there, and a tool's path may have a space.
    let is_fit = |usual: &&Utf8Path| {
        usual.iter().all(|name| name == "Application Support" || unfit_letter(name.into()).is_none())
    };
    if let Some(usual) = Utf8Path::from_path(&usual).filter(is_fit) {
        return Ok(usual.join("slipway"));
    }
    let folder = shared_folder()?.join(format!("slipway-{}", Sha256::of(usual.as_os_str().as_encoded_bytes()).short()));
    make_private(&folder).with_context(|| format!("cannot use `{folder}`; name another folder with {setting}"))?;
    Ok(folder)
}

/// Unlike `/tmp`, it outlasts a restart.
#[cfg(unix)]
fn shared_folder() -> Result<Utf8PathBuf> {
    Ok("/var/tmp".into())
}

#[cfg(not(unix))]
fn shared_folder() -> Result<Utf8PathBuf> {
    Ok(crate::util::environment::text("ProgramData")?.context("ProgramData is not set; set it")?.into())
}

/// Another user could have made the folder first, to put programs in it.
#[cfg(unix)]
fn make_private(folder: &Utf8Path) -> Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let found = fs_err::symlink_metadata(folder)?;
    let is_private = found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o077 == 0;
    anyhow::ensure!(is_private, "it is not a folder that only you can use");
    Ok(())
}

/// Takes away the rights that other users inherit.
#[cfg(not(unix))]
fn make_private(folder: &Utf8Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    let user = crate::util::environment::text("USERNAME")?.context("USERNAME is not set; set it")?;
    let (sh, grant) = (xshell::Shell::new()?, format!("{user}:(OI)(CI)F"));
    // Setting rights visits every file below, so it is done once.
    let done = folder.join("private");
    if std::fs::read(&done).is_err() {
        xshell::cmd!(sh, "icacls {folder} /inheritance:r /grant:r {grant}").quiet().ignore_stdout().run()?;
        fs_err::write(done, "")?;
    }
    Ok(())
}
