//! What `toolchain: generated` adds to a plan: the sysroot to compile against, and the flags that choose its toolchain.

use std::fmt;

use super::Flag;
use crate::{
    formats::{
        platform::{Cpu, Os},
        version::Dotted,
    },
    util::keywords::keywords,
};

/// The folder at the top of the work tree that holds the Bazel files which Slipway writes.
pub(crate) const GENERATED: &str = "_slipway";

keywords! {
    /// The versions that there are sysroots of.
    Glibc, "glibc" {
        V2_17 = "2.17",
        V2_28 = "2.28",
        V2_34 = "2.34",
    }
}

impl Glibc {
    /// That of RHEL 8 and Debian 10.
    const USUAL: Self = Self::V2_28;

    pub fn version(self) -> Dotted {
        let minor = match self {
            Self::V2_17 => 17,
            Self::V2_28 => 28,
            Self::V2_34 => 34,
        };
        Dotted::new([2, minor])
    }

    fn newest_up_to(limit: &Dotted) -> Option<Self> {
        [Self::V2_34, Self::V2_28, Self::V2_17].into_iter().find(|glibc| glibc.version() <= *limit)
    }
}

/// The headers and libraries of one system.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sysroot {
    pub os: Os,
    pub cpu: Cpu,
    /// `None` for Windows.
    pub glibc: Option<Glibc>,
    /// It has EGL and OpenGL ES too.
    pub egl: bool,
}

impl Sysroot {
    /// The newest that keeps the promise of `max_glibc`.
    pub(crate) fn choose(os: Os, cpu: Cpu, max_glibc: Option<&Dotted>, egl: bool) -> Result<Self, String> {
        if !matches!((os, cpu), (Os::Linux, Cpu::X86_64 | Cpu::Arm64) | (Os::Windows, Cpu::X86_64)) {
            return Err(format!(
                "`toolchain: generated` serves Linux x86_64 and arm64, and Windows x86_64, but not {os} {cpu}; \
                 narrow the rule's `when`"
            ));
        }
        if egl && (os, cpu) != (Os::Linux, Cpu::X86_64) {
            return Err(format!("no generated toolchain for {os} {cpu} has `egl`; use another toolchain"));
        }
        let glibc = match (os, max_glibc) {
            (Os::Windows, _) => None,
            (_, None) => Some(Glibc::USUAL),
            (_, Some(limit)) => Some(Glibc::newest_up_to(limit).ok_or_else(|| {
                format!("the oldest sysroot has glibc {}, which is above {limit}; raise `max_glibc`", Glibc::V2_17)
            })?),
        };
        Ok(Self { os, cpu, glibc, egl })
    }

    /// For programs that run on the host during the build. Their glibc is old enough for any host that runs LLVM.
    pub(crate) fn for_tools_on(&self, host: Cpu) -> Option<Self> {
        let glibc = self.glibc.map_or(Glibc::USUAL, |own| own.min(Glibc::USUAL));
        Self::choose(Os::Linux, host, Some(&glibc.version()), false).ok()
    }

    /// The Bazel package of its platform and toolchains, from the top of the work tree.
    pub(crate) fn package(&self) -> String {
        format!("{GENERATED}/{self}")
    }

    pub(super) fn flags(&self, bazel: &Dotted) -> Vec<Flag> {
        let package = self.package();
        let mut flags = vec![
            format!("--platforms=//{package}:platform"),
            format!("--extra_toolchains=//{package}:for_target,//{package}:for_tools"),
            "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1".to_owned(),
        ];
        // Until Bazel 9, BUILD files select by --cpu as often as by platform.
        if bazel.part(0) < 9 {
            let cpu = match (self.os, self.cpu) {
                (Os::Windows, _) => "x64_windows",
                (_, Cpu::Arm64) => "aarch64",
                _ => "k8",
            };
            flags.extend(["--incompatible_enable_cc_toolchain_resolution".to_owned(), format!("--cpu={cpu}")]);
        }
        if bazel.part(0) < 7 {
            flags.push(format!("--crosstool_top=//{package}:by_cpu"));
        }
        Flag::all(&flags, &format!("toolchain: generated, for {self}"))
    }
}

impl fmt::Display for Sysroot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.os, self.cpu)?;
        if let Some(glibc) = self.glibc {
            write!(f, "-glibc-{glibc}")?;
        }
        f.write_str(if self.egl { "-egl" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linux(max_glibc: &str) -> Result<Sysroot, String> {
        Sysroot::choose(Os::Linux, Cpu::Arm64, Some(&max_glibc.parse().unwrap()), false)
    }

    #[test]
    fn the_sysroot_is_never_newer_than_the_promise() {
        for (promised, chosen) in [("2.17", "2.17"), ("2.27", "2.17"), ("2.31", "2.28"), ("2.39", "2.34")] {
            assert_eq!(linux(promised).unwrap().to_string(), format!("linux-arm64-glibc-{chosen}"));
        }
        assert!(linux("2.12").unwrap_err().contains("raise `max_glibc`"));
    }

    #[test]
    fn tools_are_built_for_the_host_and_never_for_a_new_glibc() {
        let tools = linux("2.39").unwrap().for_tools_on(Cpu::X86_64).unwrap();
        assert_eq!(tools.to_string(), "linux-x86_64-glibc-2.28");
    }
}
