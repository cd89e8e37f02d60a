//! The NDK's clang and sysroot, with the options that Android asks of every build system.

use camino::Utf8Path;

use super::clang::{CrossClang, words};
use crate::{
    formats::{
        platform::{Arch, Cpu, Os},
        version::Dotted,
    },
    recipe::plan::{self, Sysroot},
};

/// From this level, Android's unwinder can cross a library whose code is not in its first segment.
const READS_ANY_SEGMENT: u32 = 29;

pub fn clang(cpu: Cpu, api_level: u32, bin: &Utf8Path) -> CrossClang {
    let triple = plan::triple(Os::Android, Arch { cpu, simulator: false }, &Dotted::new([api_level]));
    let root = bin.with_file_name("sysroot");
    let mut clang = CrossClang::bare(Sysroot::Ndk { cpu, api_level }, bin, root, &triple).with_lld();

    clang.compile_args.extend(words(&["-fPIC", "-DANDROID", "-D_FORTIFY_SOURCE=2", "-funwind-tables"]));
    match cpu {
        // Left unsaid, the second ends with a BUILD file's `-march=armv6`.
        Cpu::Arm => clang.compile_args.extend(words(&["-mthumb", "-mfloat-abi=softfp"])),
        // Before level 24, an x86 process may start with its stack misaligned.
        Cpu::X86 if api_level < 24 => clang.compile_args.push("-mstackrealign".to_owned()),
        Cpu::X86 | Cpu::X86_64 | Cpu::Arm64 => {}
    }

    // Google Play requires 16 KB pages.
    clang.link_args.push("-Wl,-z,max-page-size=16384,-z,common-page-size=16384".to_owned());
    if api_level < READS_ANY_SEGMENT {
        clang.link_args.push("-Wl,--no-rosegment".to_owned());
    }
    clang.runtime_libraries = words(&[
        "-lc++_static",
        "-lc++abi",
        "-Wl,--exclude-libs,libc++_static.a:libc++abi.a:libunwind.a",
        "-Wl,--as-needed",
        "-lm",
    ]);
    clang.shared_runtime = words(&["-lc++_shared", "-Wl,--exclude-libs,libunwind.a", "-Wl,--as-needed", "-lm"]);
    clang
}
