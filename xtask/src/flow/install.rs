//! Installs an NDK or a JDK into the tools folder.

use anyhow::{Context, Result, bail};

use crate::{
    host::{android::Licenses, downloadable::Download, jdk},
    recipe::{
        matrix::{Need, Tool},
        plan::Plan,
    },
    source,
    store::{cache::tools_folder, downloads::Downloads},
    util::{
        files::{self, Lock, Scratch},
        progress::Progress,
    },
};

const ANDROID_TERMS: &str = "https://developer.android.com/studio/terms";
/// In the tools folder, once the user has agreed.
const ACCEPTED: &str = "android-sdk-license-accepted";

/// Whether the NDK's licence is accepted, or can be without a question.
pub fn is_licensed(licenses: Licenses) -> bool {
    licenses == Licenses::Accept || tools_folder().is_ok_and(|tools| tools.join(ACCEPTED).is_file())
}

/// Asks only the first time.
pub fn accept_android_license(licenses: Licenses, progress: &dyn Progress) -> Result<()> {
    if !is_licensed(licenses) {
        match progress
            .confirm(&format!("The Android NDK must be downloaded. Do you accept its licence, {ANDROID_TERMS}?"))
        {
            Some(true) => {}
            Some(false) => bail!(
                "the NDK's licence was not accepted, so nothing was started; name an NDK of your own in SLIPWAY_NDK"
            ),
            None => bail!(
                "the Android NDK must be downloaded, and there is no terminal at which to ask about its licence; read \
                 {ANDROID_TERMS} and pass --accept-licenses, or name an NDK of your own in SLIPWAY_NDK"
            ),
        }
    }
    files::write(&tools_folder()?.join(ACCEPTED), format!("{ANDROID_TERMS}\n"))
}

/// A JDK comes from conda-forge where micromamba is at hand, unless the matrix pins the download.
pub fn install(plan: &Plan, tool: Tool, need: &Need, downloads: &Downloads<'_>) -> Result<()> {
    let download = Download::choose(tool, need, &plan.tool_sha256);
    let is_pinned_by_matrix = download.as_ref().is_some_and(|it| plan.tool_sha256.contains_key(&it.file_name));
    if tool == Tool::Jdk && jdk::can_use_conda() && !is_pinned_by_matrix {
        match jdk::install_with_conda(need, downloads.progress) {
            Err(error) if download.is_some() => {
                downloads.progress.warn(&format!("trying Azul's JDK, because {error:#}"))
            }
            outcome => return outcome.context("cannot install a JDK; name one in SLIPWAY_JDK"),
        }
    }
    let download =
        download.with_context(|| format!("no checksum of such a {tool} is known; add one to `tool_sha256`"))?;
    unpack(&download, downloads).with_context(|| format!("cannot install {}", download.file_name))
}

fn unpack(download: &Download, downloads: &Downloads<'_>) -> Result<()> {
    let (tools, folder) = (tools_folder()?, download.folder()?);
    let _turn = Lock::acquire(&tools.join("download.lock"), downloads.progress)?;
    if folder.is_dir() {
        return Ok(());
    }
    let archive = downloads.get(&[download.url()?], &download.sha256)?;
    downloads.progress.step(&format!("installing {} {} into `{folder}`", download.tool, download.version));
    let scratch = Scratch::within(&tools)?;
    let unpacked = source::unpack(&archive, &scratch.path().join("unpacked"), downloads.progress)?;
    files::rename(unpacked.root, folder)?;
    // It is most of a gigabyte, and is not needed again.
    files::remove(&archive)
}
