//! Apple's SDKs: Xcode's with its own clang, or one that the matrix names with LLVM.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::clang::{CrossClang, words};
use crate::{
    formats::platform::Os,
    host::{probe, xcode},
    recipe::plan::{self, AppleSlice, Sysroot},
};

/// Without an Xcode, this takes the one that `xcrun` knows, or the command-line tools.
pub fn with_xcode(slice: AppleSlice, xcode: Option<&Utf8Path>) -> Result<CrossClang> {
    let (bin, sdk) = match xcode {
        Some(xcode) => {
            let developer = xcode::developer_folder(xcode);
            (developer.join("Toolchains/XcodeDefault.xctoolchain/usr/bin"), sdk_in(&developer, slice))
        }
        None => (ask_xcrun(&["--find", "clang"])?.with_file_name("."), ask_xcrun(&["--show-sdk-path"])?),
    };
    Ok(CrossClang { archiver: "libtool", ..clang(slice, &crate::util::files::plain(&bin), sdk) })
}

pub fn with_llvm(slice: AppleSlice, bin: &Utf8Path, sdk: &Utf8Path) -> CrossClang {
    CrossClang {
        archiver: "llvm-libtool-darwin",
        // LLVM would prefer the headers of its own libc++, which the system's library does not match.
        cxx_args: vec![format!("-stdlib++-isystem{}", sdk.join("usr/include/c++/v1"))],
        ..clang(slice, bin, sdk.to_owned()).with_lld()
    }
}

fn clang(slice: AppleSlice, bin: &Utf8Path, sdk: Utf8PathBuf) -> CrossClang {
    let triple = plan::triple(slice.os, slice.arch, &slice.min_os());
    // Only from this option does clang learn the SDK's version, which the App Store reads.
    let named_sdk = format!("-isysroot{sdk}");
    let mut clang = CrossClang::bare(Sysroot::Apple(slice), bin, sdk, &triple);
    // `min_os` outranks a BUILD file's -mmacosx-version-min, even under -Werror. The warning was renamed in LLVM 18.
    let quiet = words(&["-Wno-unknown-warning-option", "-Wno-overriding-option", "-Wno-overriding-t-option"]);
    clang.compile_args.extend([named_sdk.clone()].into_iter().chain(quiet));
    clang.link_args.push(named_sdk);
    clang.runtime_libraries = words(&["-lc++"]);
    clang.shared_runtime = words(&["-lc++"]);
    clang
}

fn sdk_in(developer: &Utf8Path, slice: AppleSlice) -> Utf8PathBuf {
    let platform = match (slice.os == Os::Ios, slice.arch.simulator) {
        (false, _) => "MacOSX",
        (true, false) => "iPhoneOS",
        (true, true) => "iPhoneSimulator",
    };
    developer.join(format!("Platforms/{platform}.platform/Developer/SDKs/{platform}.sdk"))
}

/// What keeps a slice from being compiled against the named `sdk`, or else against Xcode's, and what to do.
pub fn lack_of_sdk(
    slice: AppleSlice,
    sdk: Option<&Utf8Path>,
    xcode: Option<&Utf8Path>,
) -> Option<(String, &'static str)> {
    let (folder, fix) = match sdk {
        Some(sdk) => (sdk.to_owned(), "make `sdk` the top of an SDK, such as MacOSX.sdk"),
        None => (sdk_in(&xcode::developer_folder(xcode?), slice), "install that platform in Xcode's settings"),
    };
    let missing =
        ["usr/include", "usr/lib/libSystem.tbd", "usr/lib/libc++.tbd"].into_iter().find(|it| !folder.join(it).exists());
    Some((format!("`{folder}` has no {}", missing?), fix))
}

fn ask_xcrun(question: &[&str]) -> Result<Utf8PathBuf> {
    let answer = probe::output("xcrun".into(), &[&["--sdk", "macosx"], question].concat());
    let lacking = "the build's own tools need Apple's compiler, which xcrun cannot find; run `xcode-select --install`";
    Ok(answer.context(lacking)?.trim().into())
}
