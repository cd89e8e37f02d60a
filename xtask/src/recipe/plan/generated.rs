//! What `toolchain: generated` adds to a plan: the sysroot to compile against, and the flags that choose its toolchain.

use std::fmt;

use super::Flag;
use crate::{
    formats::{
        platform::{Arch, Cpu, Os},
        version::Dotted,
    },
    recipe::matrix::Compiler,
    util::keywords::keywords,
};

/// The folder at the top of the work tree that holds the Bazel files which Slipway writes.
pub const GENERATED: &str = "_slipway";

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

/// The lowest that every NDK from r26 can build for.
pub const OLDEST_API_LEVEL: u32 = 21;

/// BUILD files that select by flags know Android by this `--crosstool_top`.
const ANDROID_CROSSTOOL: &str = "//external:android/crosstool";

/// The headers and libraries that one slice is compiled against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sysroot {
    Glibc {
        cpu: Cpu,
        version: Glibc,
        /// It has EGL and OpenGL ES too.
        egl: bool,
    },
    Mingw,
    Ndk {
        cpu: Cpu,
        api_level: u32,
    },
    Apple(AppleSlice),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AppleSlice {
    pub os: Os,
    pub arch: Arch,
    min_os: [u32; 3],
}

impl AppleSlice {
    /// By default, the first macOS for Apple silicon, or the first iOS with all of C++17's library.
    fn new(os: Os, arch: Arch, min_os: Option<&Dotted>) -> Self {
        let usual = [if os == Os::Ios { 13 } else { 11 }, 0, 0];
        Self { os, arch, min_os: min_os.map_or(usual, |version| [0, 1, 2].map(|index| version.part(index))) }
    }

    pub fn min_os(&self) -> Dotted {
        Dotted::new(&self.min_os[..if self.min_os[2] == 0 { 2 } else { 3 }])
    }
}

/// What a target asks of its sysroot.
pub struct Wanted<'a> {
    pub os: Os,
    pub arch: Arch,
    pub min_os: Option<&'a Dotted>,
    pub max_glibc: Option<&'a Dotted>,
    pub egl: bool,
}

impl Sysroot {
    /// The newest that keeps the target's promises.
    pub fn choose(wanted: &Wanted<'_>) -> Result<Self, String> {
        let Wanted { os, arch, min_os, max_glibc, egl } = *wanted;
        let cpu = arch.cpu;
        let unserved = || {
            format!(
                "`toolchain: generated` serves Android, Windows x86_64, and x86_64 and arm64 on the other systems, but \
                 not {os} {cpu}; narrow the rule's `when`"
            )
        };
        let chosen = match os {
            Os::Linux if matches!(cpu, Cpu::X86_64 | Cpu::Arm64) => {
                Self::Glibc { cpu, version: glibc(max_glibc)?, egl }
            }
            Os::Windows if cpu == Cpu::X86_64 => Self::Mingw,
            Os::Android => Self::Ndk { cpu, api_level: api_level(min_os)? },
            Os::Macos | Os::Ios if cpu.is_64_bit() => Self::Apple(AppleSlice::new(os, arch, min_os)),
            Os::Linux | Os::Windows | Os::Macos | Os::Ios => return Err(unserved()),
        };
        let has_egl = os == Os::Android || (os, cpu) == (Os::Linux, Cpu::X86_64);
        if egl && !has_egl {
            return Err(format!("no generated toolchain for {os} {cpu} has `egl`; use another toolchain"));
        }
        Ok(chosen)
    }

    pub fn os(&self) -> Os {
        match self {
            Self::Glibc { .. } => Os::Linux,
            Self::Mingw => Os::Windows,
            Self::Ndk { .. } => Os::Android,
            Self::Apple(slice) => slice.os,
        }
    }

    pub fn cpu(&self) -> Cpu {
        match *self {
            Self::Glibc { cpu, .. } | Self::Ndk { cpu, .. } => cpu,
            Self::Apple(slice) => slice.arch.cpu,
            Self::Mingw => Cpu::X86_64,
        }
    }

    pub fn glibc(&self) -> Option<Glibc> {
        if let Self::Glibc { version, .. } = self { Some(*version) } else { None }
    }

    /// The systems that can run its compiler.
    pub fn hosts(&self, compiler: Compiler) -> Vec<Os> {
        match self {
            Self::Glibc { .. } | Self::Mingw => vec![Os::Linux],
            Self::Apple(_) if compiler == Compiler::Xcode => vec![Os::Macos],
            Self::Ndk { .. } | Self::Apple(_) => vec![Os::Linux, Os::Macos],
        }
    }

    /// For programs that run on the host during the build. Their glibc is old enough for any host that runs LLVM.
    pub fn for_tools_on(&self, os: Os, cpu: Cpu) -> Option<Self> {
        match os {
            Os::Linux if matches!(cpu, Cpu::X86_64 | Cpu::Arm64) => {
                let version = self.glibc().map_or(Glibc::USUAL, |own| own.min(Glibc::USUAL));
                Some(Self::Glibc { cpu, version, egl: false })
            }
            Os::Macos => Some(Self::Apple(AppleSlice::new(os, cpu.into(), None))),
            Os::Linux | Os::Windows | Os::Ios | Os::Android => None,
        }
    }

    /// The Bazel package of its platform and toolchains, from the top of the work tree.
    pub fn package(&self) -> String {
        format!("{GENERATED}/{self}")
    }

    pub(super) fn flags(&self, bazel: &Dotted) -> Vec<Flag> {
        let package = self.package();
        let mut flags = vec![
            format!("--platforms=//{package}:platform"),
            format!("--extra_toolchains=//{package}:for_target,//{package}:for_tools"),
            "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1".to_owned(),
        ];
        // Until Bazel 9, BUILD files select by --cpu, --compiler and --crosstool_top as often as by platform.
        if bazel.part(0) < 9 {
            flags.push("--incompatible_enable_cc_toolchain_resolution".to_owned());
            flags.push(format!("--cpu={}", self.bazel_cpu()));
            if *self == Self::Mingw {
                flags.push("--compiler=mingw-gcc".to_owned());
            }
            if self.os().is_apple() {
                flags.push(format!("--apple_platform_type={}", self.os()));
            }
            if self.os() == Os::Android {
                flags.push(format!("--crosstool_top={ANDROID_CROSSTOOL}"));
                flags.push("--host_crosstool_top=@bazel_tools//tools/cpp:toolchain".to_owned());
            } else if bazel.part(0) < 7 {
                flags.push(format!("--crosstool_top=//{package}:by_cpu"));
            }
        }
        Flag::all(&flags, &format!("toolchain: generated, for {self}"))
    }

    fn bazel_cpu(&self) -> &'static str {
        match self {
            Self::Glibc { cpu: Cpu::Arm64, .. } => "aarch64",
            Self::Glibc { .. } => "k8",
            Self::Mingw => "x64_windows",
            Self::Ndk { cpu, .. } => cpu.android_abi(),
            Self::Apple(AppleSlice { os, arch, .. }) => match (*os == Os::Ios, arch.cpu == Cpu::Arm64) {
                (false, true) => "darwin_arm64",
                (false, false) => "darwin_x86_64",
                (true, true) if arch.simulator => "ios_sim_arm64",
                (true, true) => "ios_arm64",
                (true, false) => "ios_x86_64",
            },
        }
    }
}

fn glibc(max_glibc: Option<&Dotted>) -> Result<Glibc, String> {
    let Some(limit) = max_glibc else { return Ok(Glibc::USUAL) };
    Glibc::newest_up_to(limit).ok_or_else(|| {
        format!("the oldest sysroot has glibc {}, which is above {limit}; raise `max_glibc`", Glibc::V2_17)
    })
}

fn api_level(min_os: Option<&Dotted>) -> Result<u32, String> {
    match min_os.map_or(OLDEST_API_LEVEL, |level| level.part(0)) {
        level @ ..OLDEST_API_LEVEL => {
            Err(format!("the NDK builds for API level {OLDEST_API_LEVEL} and later, not for {level}; raise `min_os`"))
        }
        level => Ok(level),
    }
}

impl fmt::Display for Sysroot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.os(), self.cpu())?;
        match self {
            Self::Glibc { version, egl, .. } => write!(f, "-glibc-{version}{}", if *egl { "-egl" } else { "" }),
            Self::Ndk { api_level, .. } => write!(f, "-api-{api_level}"),
            Self::Apple(slice) => {
                write!(f, "{}-{}", if slice.arch.simulator { "-simulator" } else { "" }, slice.min_os())
            }
            Self::Mingw => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linux(max_glibc: &str) -> Result<Sysroot, String> {
        let max_glibc = Some(&max_glibc.parse().unwrap());
        Sysroot::choose(&Wanted { os: Os::Linux, arch: Cpu::Arm64.into(), min_os: None, max_glibc, egl: false })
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
        let tools = linux("2.39").unwrap().for_tools_on(Os::Linux, Cpu::X86_64).unwrap();
        assert_eq!(tools.to_string(), "linux-x86_64-glibc-2.28");
    }
}
