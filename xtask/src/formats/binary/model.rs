//! What the readers return.

use std::{collections::BTreeMap, fmt};

use super::{
    Names,
    details::{Linking, Seal},
    elf, macho, pe,
};
use crate::{
    formats::{
        platform::{Arch, Cpu, Os},
        version::Dotted,
    },
    util::keywords::keywords,
};

#[derive(Debug, Clone)]
pub struct Binary {
    pub format: Format,
    /// One for each architecture. None in a Git LFS pointer, or in an archive without machine code.
    pub slices: Vec<Slice>,
}

keywords! {
    Format, "format" {
        Elf = "elf",
        Pe = "pe",
        Macho = "macho",
        MachoFat = "macho-fat",
        Ar = "ar",
        CoffImportLib = "coff-import-lib",
        CoffStaticLib = "coff-static-lib",
        Pdb = "pdb",
        LfsPointer = "lfs-pointer",
    }
}

keywords! {
    #[derive(Default)]
    Kind, "kind of binary" {
        Shared = "shared",
        /// A Mach-O plug-in.
        Bundle = "bundle",
        Executable = "executable",
        #[default]
        Object = "object",
        Static = "static",
        Import = "import",
        /// A `.debug` file, a dSYM's DWARF file or a PDB.
        Debug = "debug",
    }
}

impl Kind {
    /// Whether the system's loader opens it, rather than a linker or a debugger.
    pub fn is_loaded(self) -> bool {
        matches!(self, Self::Shared | Self::Bundle | Self::Executable)
    }
}

keywords! {
    /// A system as binaries name it, which is finer than [`Os`].
    Platform, "platform" {
        Linux = "linux",
        Android = "android",
        Windows = "windows",
        Macos = "macos",
        Ios = "ios",
        IosSimulator = "ios-simulator",
        MacCatalyst = "maccatalyst",
        Tvos = "tvos",
        TvosSimulator = "tvos-simulator",
        Watchos = "watchos",
        WatchosSimulator = "watchos-simulator",
        Visionos = "visionos" | "xros",
        VisionosSimulator = "visionos-simulator" | "xros-simulator",
        OtherApple = "other-apple",
        Freebsd = "freebsd",
        Netbsd = "netbsd",
        Openbsd = "openbsd",
        /// Solaris, OpenHarmony, QNX and so on.
        OtherElf = "other-elf",
    }
}

impl Platform {
    /// `None` for a system that Slipway does not build for.
    pub fn os(self) -> Option<Os> {
        match self {
            Self::Linux => Some(Os::Linux),
            Self::Android => Some(Os::Android),
            Self::Windows => Some(Os::Windows),
            Self::Macos => Some(Os::Macos),
            Self::Ios | Self::IosSimulator => Some(Os::Ios),
            _ => None,
        }
    }

    pub fn is_apple(self) -> bool {
        !self.uses_elf() && self != Self::Windows
    }

    pub fn uses_elf(self) -> bool {
        matches!(self, Self::Linux | Self::Android | Self::Freebsd | Self::Netbsd | Self::Openbsd | Self::OtherElf)
    }

    /// An iPhone, an iPad or another of Apple's devices whose apps come only from the App Store.
    pub fn is_apple_device(self) -> bool {
        matches!(self, Self::Ios | Self::Tvos | Self::Watchos | Self::Visionos)
    }

    pub fn is_simulator(self) -> bool {
        matches!(self, Self::IosSimulator | Self::TvosSimulator | Self::WatchosSimulator | Self::VisionosSimulator)
    }
}

/// The processor that a slice's code is for.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Machine {
    Known(Cpu),
    /// One that Slipway does not build for, such as `arm64e` or `riscv`.
    Other(String),
    #[default]
    Unstated,
}

impl Machine {
    pub fn cpu(&self) -> Option<Cpu> {
        if let Self::Known(cpu) = self { Some(*cpu) } else { None }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Known(Cpu::Arm64) => "aarch64",
            Self::Known(cpu) => cpu.as_str(),
            Self::Other(name) => name,
            Self::Unstated => "unknown",
        })
    }
}

/// What ties a binary to its debug information: a GNU build id, a Mach-O UUID, or a CodeView GUID and age.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BuildId {
    /// In the order in which tools print them.
    pub bytes: Vec<u8>,
    pub age: Option<u32>,
}

impl BuildId {
    pub(super) fn plain(bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), age: None }
    }

    /// A GUID's first three fields are stored little-endian.
    pub(super) fn code_view(mut guid: [u8; 16], age: u32) -> Self {
        [0..4, 4..6, 6..8].into_iter().for_each(|field| guid[field].reverse());
        Self { bytes: guid.to_vec(), age: Some(age) }
    }
}

impl fmt::Display for BuildId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(&self.bytes))?;
        self.age.map_or(Ok(()), |age| write!(f, "-{age}"))
    }
}

/// What an ELF file asks of its stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stack {
    NotExecutable,
    Executable,
    /// There is no `PT_GNU_STACK`.
    Unstated,
}

/// One architecture's code in a binary.
#[derive(Debug, Clone, Default)]
pub struct Slice {
    pub machine: Machine,
    pub kind: Kind,
    /// Each platform that it names, with the oldest version that loads it. An archive's members can disagree.
    pub platforms: BTreeMap<Platform, Option<Dotted>>,
    /// The soname, install name or DLL name. For an import library, the DLL that it points at.
    pub soname: Option<String>,
    /// In the file's order.
    pub needed: Vec<String>,
    /// Those of `needed` that may be absent.
    pub weak_needed: Vec<String>,
    /// DLLs that are loaded at their first use.
    pub delay_needed: Vec<String>,
    pub run_paths: Vec<String>,
    pub exports: Names,
    /// Symbols of an object or an archive that a linker sees but would not export.
    pub hidden: Names,
    /// The undefined symbols without which it does not link or load. In an archive, those that no member defines.
    pub imports: Names,
    /// The symbol versions that an ELF file needs, such as `GLIBC_2.34`.
    pub version_needs: Vec<String>,
    /// The smallest alignment of an ELF file's loaded segments.
    pub load_align: Option<u64>,
    pub stack: Option<Stack>,
    pub build_id: Option<BuildId>,
    /// It has an Authenticode signature or a Mach-O code signature.
    pub signed: bool,
    /// A .NET assembly without machine code.
    pub managed: bool,
    /// An ELF library that names `libOpenCL`, as one does that opens it at run time.
    pub names_opencl: bool,
    /// Its platform comes from `LC_VERSION_MIN_*`, which cannot name the simulator.
    pub legacy_version_min: bool,
    /// The size of its part of the file.
    pub size: u64,
    pub linking: Linking,
    /// Whether its signature still fits its content.
    pub seal: Seal,
    /// Empty for the other formats.
    pub elf: elf::Image,
    /// Empty for the other formats.
    pub macho: macho::Image,
    /// Empty for the other formats.
    pub pe: pe::Image,
}

impl Slice {
    /// Its first platform: macOS, for a library that also serves Mac Catalyst.
    pub fn platform(&self) -> Option<Platform> {
        self.platforms.keys().next().copied()
    }

    pub fn os(&self) -> Option<Os> {
        self.platform()?.os()
    }

    pub fn arch(&self) -> Option<Arch> {
        Some(Arch { cpu: self.machine.cpu()?, simulator: self.platform().is_some_and(Platform::is_simulator) })
    }

    /// The oldest version of [`Self::platform`] that loads it. On Android, the API level.
    pub fn min_os(&self) -> Option<&Dotted> {
        self.platforms.values().next()?.as_ref()
    }

    /// The highest version that it needs of a family such as `GLIBC` or `GLIBCXX`.
    pub fn highest_need(&self, family: &str) -> Option<Dotted> {
        self.version_needs.iter().filter_map(|name| name.strip_prefix(family)?.strip_prefix('_')?.parse().ok()).max()
    }

    /// Whether a program that links or loads this finds the symbol.
    pub fn provides(&self, symbol: &str) -> bool {
        self.exports.contains(symbol) || self.hidden.contains(symbol)
    }

    /// Whether its content shows that it uses OpenCL: it links the library, or holds the name to open it by.
    pub fn uses_opencl(&self) -> bool {
        self.names_opencl || self.needed.iter().any(|name| name.starts_with("libOpenCL"))
    }

    pub(super) fn add_platform(&mut self, platform: Platform, min_os: Option<Dotted>) {
        let highest = self.platforms.entry(platform).or_default();
        *highest = highest.take().max(min_os);
    }
}
