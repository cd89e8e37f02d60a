//! Android's NDK: where it is, and whether it can build a slice.

use camino::{Utf8Path, Utf8PathBuf};

use super::{android, downloadable, probe};
use crate::{
    formats::{
        platform::{Cpu, Os},
        version::Dotted,
    },
    recipe::matrix::Tool,
    util::text::list,
};

pub(super) const DOWNLOADS: &str = "https://dl.google.com/android/repository";

pub(super) fn named() -> Option<Utf8PathBuf> {
    probe::variable("ANDROID_NDK_HOME").or_else(|| probe::variable("ANDROID_NDK_ROOT"))
}

pub(super) fn folders() -> Vec<Utf8PathBuf> {
    let in_sdk = android::sdk().map(|sdk| probe::children(&sdk.join("ndk"), "")).unwrap_or_default();
    named().into_iter().chain(in_sdk).chain(downloadable::installed(Tool::Ndk)).collect()
}

pub(super) fn version(ndk: &Utf8Path) -> Option<Dotted> {
    probe::property(&ndk.join("source.properties"), "Pkg.Revision")
}

/// How Google names this system.
fn host_name() -> &'static str {
    if Os::HOST == Os::Macos { "darwin" } else { Os::HOST.as_str() }
}

/// The folder of its clang. A Mac's is named for Intel, and runs on either processor.
pub fn bin(ndk: &Utf8Path) -> Utf8PathBuf {
    ndk.join("toolchains").join("llvm").join("prebuilt").join(format!("{}-x86_64", host_name())).join("bin")
}

/// 26.3, of `android-ndk-r26d-linux.zip`. `None` for a file that does not run on this host.
pub(super) fn version_in_file_name(name: &str) -> Option<Dotted> {
    let runs_here = Os::HOST == Os::Macos || Cpu::host() == Some(Cpu::X86_64);
    let release =
        name.strip_prefix("android-ndk-r")?.strip_suffix(&format!("-{}.zip", host_name())).filter(|_| runs_here)?;
    let major = release.trim_end_matches(|c: char| c.is_ascii_lowercase());
    let minor = release.as_bytes().get(major.len()).map_or(0, |letter| u32::from(letter - b'a'));
    Some(Dotted::new([major.parse().ok()?, minor]))
}

/// What the NDK lacks to build for this processor and API level, and what to do.
pub(super) fn lack(ndk: &Utf8Path, cpu: Cpu, api_level: u32) -> Option<(String, &'static str)> {
    let reinstall = "install it again, or name a whole NDK in SLIPWAY_NDK";
    let bin = bin(ndk);
    if let Some(program) = ["clang", "ld.lld", "llvm-ar"].iter().find(|name| probe::program(bin.join(name)).is_none()) {
        return Some((format!("`{bin}` has no {program}"), reinstall));
    }
    let of_cpu = match cpu {
        Cpu::Arm64 => "aarch64-linux-android",
        Cpu::Arm => "arm-linux-androideabi",
        Cpu::X86_64 => "x86_64-linux-android",
        Cpu::X86 => "i686-linux-android",
    };
    let libraries = bin.with_file_name("sysroot").join("usr").join("lib").join(of_cpu);
    let folders = probe::children(&libraries, "");
    let levels: Vec<u32> = folders.iter().rev().filter_map(|folder| folder.file_name()?.parse().ok()).collect();
    if levels.is_empty() {
        return Some((format!("`{libraries}` has no libraries for {}", cpu.android_abi()), reinstall));
    }
    let message = format!("`{ndk}` has no API level {api_level}, but only {}", list(&levels));
    (!levels.contains(&api_level)).then_some((message, "make `min_os` one of those, or use another NDK"))
}
