//! Bazel's official releases, and their checksums.

use std::{collections::BTreeMap, fmt};

use anyhow::Context;
use anyhow::Result;
use camino::Utf8PathBuf;

use crate::{
    formats::{
        platform::{Cpu, Os},
        version::Dotted,
    },
    store::downloads,
    store::{cache::tools_folder, downloads::Downloads},
    util::net::redact,
    util::{
        digest::Sha256,
        environment,
        files::{self, Scratch},
    },
};

const MIRROR_SETTING: &str = "SLIPWAY_BAZEL_MIRROR";
const RELEASES: &str = "https://github.com/bazelbuild/bazel/releases/download";
const CHECKSUMS: &str = include_str!("bazel.sha256");

/// One version of Bazel, for one kind of machine.
pub struct Release<'a> {
    pub version: &'a Dotted,
    pub os: Os,
    pub cpu: Option<Cpu>,
    /// The matrix's `bazel_sha256`.
    pub more_checksums: &'a BTreeMap<String, Sha256>,
}

/// A file of a release whose checksum is known.
pub struct PinnedFile {
    pub name: String,
    pub sha256: Sha256,
}

impl PinnedFile {
    pub fn is_zip(&self) -> bool {
        self.name.ends_with(".zip")
    }
}

impl<'a> Release<'a> {
    pub fn for_this_host(version: &'a Dotted, more_checksums: &'a BTreeMap<String, Sha256>) -> Self {
        Self { version, os: Os::HOST, cpu: Cpu::host(), more_checksums }
    }

    pub fn pinned_file(&self) -> Option<PinnedFile> {
        ["", ".exe", ".zip"].iter().find_map(|ending| {
            let name = format!("{self}{ending}");
            let sha256 = self.more_checksums.get(&name).copied().or_else(|| built_in_checksum(&name))?;
            Some(PinnedFile { name, sha256 })
        })
    }

    /// The pinned file, or else the program with the checksum that is published beside it.
    fn file(&self) -> Result<PinnedFile> {
        if let Some(pinned) = self.pinned_file() {
            return Ok(pinned);
        }
        let name = format!("{self}{}", if self.os == Os::Windows { ".exe" } else { "" });
        let url = self.url_of(&format!("{name}.sha256"))?;
        let digits = downloads::beginning(&url, 64)?;
        let sha256 = String::from_utf8_lossy(&digits).parse().ok();
        Ok(PinnedFile { name, sha256: sha256.with_context(|| format!("{} holds no checksum", redact(&url)))? })
    }

    /// Fails unless the server has what [`Self::install`] downloads.
    pub fn ensure_offered(&self) -> Result<()> {
        downloads::beginning(&self.url_of(&self.file()?.name)?, 1).map(drop)
    }

    fn url_of(&self, file_name: &str) -> Result<String> {
        let base = environment::text(MIRROR_SETTING)?.unwrap_or_else(|| RELEASES.to_owned());
        Ok(format!("{}/{}/{file_name}", base.trim_end_matches('/'), self.version))
    }

    /// Where [`Self::install`] puts the program.
    pub fn program(&self) -> Result<Utf8PathBuf> {
        let folder = tools_folder()?.join(format!("bazel-{}", self.version));
        Ok(folder.join(format!("bazel{}", std::env::consts::EXE_SUFFIX)))
    }

    pub fn install(&self, downloads: &Downloads<'_>) -> Result<()> {
        let file = self.file()?;
        let download = downloads.get(&[self.url_of(&file.name)?], &file.sha256)?;
        let staging = Scratch::within(&tools_folder()?)?;
        let staged = staging.path().join("bazel.exe");
        if file.is_zip() {
            zip::ZipArchive::new(fs_err::File::open(&download)?)?.extract(staging.path())?;
        } else {
            fs_err::copy(&download, &staged)?;
        }
        #[cfg(unix)]
        fs_err::set_permissions(&staged, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        files::move_into_place(&staged, &self.program()?)
    }
}

/// The name of the release's file, without an extension.
impl fmt::Display for Release<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = if self.os == Os::Macos { "darwin" } else { self.os.as_str() };
        write!(f, "bazel-{}-{system}-{}", self.version, self.cpu.map_or(std::env::consts::ARCH, Cpu::as_str))
    }
}

fn built_in_checksum(file_name: &str) -> Option<Sha256> {
    CHECKSUMS.lines().find_map(|line| line.strip_suffix(file_name)?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_a_checksum_under_its_own_file_name() {
        let (version, none) = ("6.5.0".parse().unwrap(), BTreeMap::new());
        let file = |os, cpu| Release { version: &version, os, cpu: Some(cpu), more_checksums: &none }.pinned_file();
        assert_eq!(file(Os::Macos, Cpu::Arm64).unwrap().name, "bazel-6.5.0-darwin-arm64");
        assert!(file(Os::Windows, Cpu::X86_64).unwrap().name.starts_with("bazel-6.5.0-windows-x86_64."));
        assert!(file(Os::Linux, Cpu::Arm).is_none());
    }
}
