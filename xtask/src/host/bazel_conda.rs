//! conda-forge's Bazel, which needs repairs before it runs.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::{bazel::Launcher, conda, probe};
use crate::{formats::version::Dotted, store::cache::tools_folder, util::progress::Progress};

pub fn find(version: &Dotted) -> Result<Option<Launcher>> {
    let prefix = tools_folder()?.join(folder_name(version));
    Ok(conda::is_finished(&prefix).then(|| launcher(&prefix, version)))
}

pub fn install(version: &Dotted, progress: &dyn Progress) -> Result<Launcher> {
    let prefix = conda::install(&folder_name(version), &[package(version)], redate, progress)?;
    Ok(launcher(&prefix, version))
}

pub fn is_offered(version: &Dotted) -> bool {
    conda::can_solve(&folder_name(version), &package(version))
}

fn package(version: &Dotted) -> String {
    format!("bazel=={version}")
}

fn folder_name(version: &Dotted) -> String {
    format!("bazel-{version}-conda")
}

fn launcher(prefix: &Utf8Path, version: &Dotted) -> Launcher {
    // This Bazel has no JDK built in. Its server runs on the one beside it, whichever the build uses.
    let jdk = prefix.join("lib").join("jvm");
    Launcher {
        program: prefix.join("bin").join("bazel-real"),
        version: version.clone(),
        startup_flags: vec![format!("--install_base={}", redated_base(prefix)), format!("--server_javabase={jdk}")],
        env: vec![("JAVA_HOME", jdk.into_string())],
    }
}

/// As deep as the original, because its helper programs find their libraries relative to themselves.
fn redated_base(prefix: &Utf8Path) -> Utf8PathBuf {
    prefix.join("share").join("bazel").join("redated").join("base")
}

/// Bazel calls its install base corrupt unless every file is dated nine years ahead, and conda's has aged.
/// Conda's files are hard links into its own cache, so a copy gets the new date.
fn redate(prefix: &Utf8Path) -> Result<()> {
    let installs = prefix.join("share").join("bazel").join("install");
    let original = probe::children(&installs, "").into_iter().find(|path| path.is_dir());
    let original = original.with_context(|| format!("there is no install base in `{installs}`"))?;
    let far_ahead = SystemTime::now() + Duration::from_secs(40 * 365 * 86_400);
    for entry in walkdir::WalkDir::new(&original).follow_links(true) {
        let entry = entry?;
        let copy = redated_base(prefix).as_std_path().join(entry.path().strip_prefix(&original)?);
        if entry.file_type().is_dir() {
            fs_err::create_dir_all(copy)?;
        } else {
            fs_err::copy(entry.path(), &copy)?;
            fs_err::File::open(&copy)?.file().set_modified(far_ahead)?;
        }
    }
    Ok(())
}
