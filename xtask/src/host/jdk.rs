//! Finds the installed JDKs, and installs one from conda-forge.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::{conda, downloadable, probe, setting};
use crate::{
    formats::{
        platform::{Cpu, Os},
        version::Dotted,
    },
    recipe::matrix::{Need, Tool},
    util::progress::Progress,
};

pub(super) const DOWNLOADS: &str = "https://cdn.azul.com/zulu/bin";
const USUAL_VERSION: u32 = 17;

/// The home folder of each: the one in use, those that a CI image names as `JAVA_HOME_17_X64`, then the system's.
pub fn homes() -> Vec<Utf8PathBuf> {
    let mut homes: Vec<Utf8PathBuf> = probe::variable("JAVA_HOME").into_iter().chain(home_of_javac()).collect();

    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let mut names: Vec<String> = names.filter(|name| name.starts_with("JAVA_HOME_")).collect();
    names.sort();
    homes.extend(names.iter().filter_map(|name| probe::variable(name)));

    homes.extend(probe::children("/usr/lib/jvm".into(), ""));
    let of_macos = probe::children("/Library/Java/JavaVirtualMachines".into(), "");
    homes.extend(of_macos.iter().map(|bundle| bundle.join("Contents").join("Home")));
    homes.extend(probe::output("/usr/libexec/java_home".into(), &[]).map(Utf8PathBuf::from));
    for own in downloadable::installed(Tool::Jdk) {
        let of_conda = Some(own.join("lib").join("jvm")).filter(|_| conda::is_finished(&own));
        homes.extend(of_conda.into_iter().chain([own.join("Contents").join("Home"), own]));
    }
    homes
}

fn home_of_javac() -> Option<Utf8PathBuf> {
    let javac = probe::program("javac")?.canonicalize_utf8().ok()?;
    Some(javac.parent()?.parent()?.to_owned())
}

/// `None` for a folder that has only a Java runtime.
pub fn version(home: &Utf8Path) -> Option<Dotted> {
    probe::program(home.join("bin").join("javac"))?;
    let stated = probe::property(&home.join("release"), "JAVA_VERSION=")?;
    // Java 8 calls itself 1.8.0.
    Some(if stated.part(0) == 1 { Dotted::new([stated.part(1), stated.part(2)]) } else { stated })
}

/// 17.0.20, of `zulu17.68.17-ca-jdk17.0.20-linux_x64.tar.gz`. `None` for a file that does not run on this host.
pub(super) fn version_in_file_name(name: &str) -> Option<Dotted> {
    let system = match Os::HOST {
        Os::Macos => "macosx",
        Os::Windows => "win",
        Os::Linux | Os::Ios | Os::Android => "linux",
    };
    let processor = if Cpu::host()? == Cpu::Arm64 { "aarch64" } else { "x64" };
    let (version, rest) = name.split_once("-ca-jdk")?.1.split_once('-')?;
    version.parse().ok().filter(|_| rest.starts_with(&format!("{system}_{processor}.")))
}

/// Whether [`install_with_conda`] can be expected to work.
pub fn can_use_conda() -> bool {
    conda::micromamba().is_some() && Os::HOST != Os::Windows && probe::variable(&setting(Tool::Jdk)).is_none()
}

pub fn install_with_conda(need: &Need, progress: &dyn Progress) -> Result<()> {
    let major = need.prefer.as_ref().map_or(USUAL_VERSION, |version| version.part(0));
    conda::install(&format!("jdk-{major}-conda"), &[format!("openjdk={major}")], |_| Ok(()), progress).map(drop)
}
