//! Which packages make up each sysroot.

use anyhow::Result;

use crate::{
    recipe::plan::Sysroot,
    util::{digest::Sha256, environment},
};

const PINS: &str = include_str!("packages.txt");
const CHANNEL: &str = "https://conda.anaconda.org/conda-forge";
/// Names a mirror of the channel.
const CHANNEL_SETTING: &str = "SLIPWAY_CONDA_FORGE";

/// Raised when the same packages are installed in another way.
const LAYOUT: &str = "6";

pub(super) struct Package {
    pub path: &'static str,
    pub sha256: &'static str,
}

impl Package {
    pub fn url(&self) -> Result<String> {
        let channel = environment::text(CHANNEL_SETTING)?.unwrap_or_else(|| CHANNEL.to_owned());
        Ok(format!("{}/{}.conda", channel.trim_end_matches('/'), self.path))
    }
}

pub(super) fn of(sysroot: &Sysroot) -> Vec<Package> {
    let system = format!("{}-{}", sysroot.os(), sysroot.cpu());
    let mut groups = vec![system.clone()];
    if let Sysroot::Glibc { version, egl, .. } = sysroot {
        groups.push(format!("{system}-glibc-{version}"));
        groups.extend(egl.then(|| format!("{system}-egl")));
    }

    let mut packages = Vec::new();
    for line in PINS.lines() {
        if let [group, path, sha256] = line.split(' ').collect::<Vec<_>>()[..]
            && groups.iter().any(|wanted| wanted == group)
        {
            packages.push(Package { path, sha256 });
        }
    }
    packages
}

/// Changes with any of the sysroot's packages, and with what is made of them.
pub fn identity(sysroot: &Sysroot) -> Sha256 {
    Sha256::of(of(sysroot).iter().map(|package| package.sha256).chain([LAYOUT]).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::platform::Cpu;

    #[test]
    fn each_linux_sysroot_has_its_own_c_library_and_a_cxx_library() {
        for (cpu, spelt) in [(Cpu::X86_64, "64"), (Cpu::Arm64, "aarch64")] {
            for glibc in ["2.17", "2.28", "2.34"] {
                let sysroot = Sysroot::Glibc { cpu, version: glibc.parse().unwrap(), egl: false };
                let packages = of(&sysroot);
                let count = |start: &str| packages.iter().filter(|it| it.path.starts_with(start)).count();
                assert_eq!(count("noarch/sysroot"), 1);
                assert_eq!(count(&format!("noarch/sysroot_linux-{spelt}-{glibc}-")), 1);
                assert_eq!(count(&format!("noarch/libstdcxx-devel_linux-{spelt}-")), 1);
                assert!(packages.iter().all(|package| package.sha256.parse::<Sha256>().is_ok()));
            }
        }
    }
}
