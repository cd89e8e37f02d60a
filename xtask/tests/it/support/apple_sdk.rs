//! An SDK for macOS, iOS and its simulator, from the Darwin headers, the libSystem stub and the libc++ that Zig ships.

use std::{io::Read, process::Command};

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::files::{self, Lock};

use super::{Run, corpus, llvm, put, test_cache};

const TARGETS: &str = "[ x86_64-macos, arm64-macos, arm64-ios, x86_64-ios-simulator, arm64-ios-simulator ]";
/// Each folder of Zig's, and its place here.
const FOLDERS: [(&str, &str); 6] = [
    ("libc/include/any-macos-any/", "usr/include/"),
    ("libc/darwin/libSystem.tbd", "usr/lib/libSystem.tbd"),
    ("libcxx/include/", "usr/include/c++/v1/"),
    ("libcxxabi/include/", "usr/include/c++/v1/"),
    ("libcxx/src/", "src/"),
    ("libcxxabi/src/", "src/"),
];
/// Zig gives these on the command line.
const SETTINGS: &str = "#define _LIBCPP_ABI_VERSION 1\n#define _LIBCPP_ABI_NAMESPACE __1\n#define _LIBCPP_PSTL_BACKEND_SERIAL\n\
    #define _LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS\n#define _LIBCPP_HARDENING_MODE_DEFAULT _LIBCPP_HARDENING_MODE_NONE\n";
/// The parts of libc++ that the examples use. Its stub lists what they define.
const SOURCES: &str = "condition_variable condition_variable_destructor error_category exception future memory mutex \
    mutex_destructor stdexcept string system_error thread cxa_aux_runtime cxa_exception cxa_guard cxa_handlers \
    cxa_personality cxa_virtual private_typeinfo stdlib_exception stdlib_new_delete stdlib_stdexcept stdlib_typeinfo";

pub fn folder() -> Utf8PathBuf {
    let identity = slipway::unstable::Sha256::of(include_str!("apple_sdk.rs")).short();
    let sdk = test_cache().join(format!("sdk-{identity}"));
    let _turn = Lock::acquire(&sdk.with_extension("lock"), &slipway::unstable::Silent).unwrap();
    if !sdk.join("usr/lib/libc++.tbd").exists() {
        files::remove(&sdk).unwrap();
        unpack(&sdk);
        let edit = |file: &str, change: &dyn Fn(&str) -> String| {
            put(sdk.join(file), change(&fs_err::read_to_string(sdk.join(file)).unwrap()));
        };
        edit("usr/include/c++/v1/__config", &|text| format!("{SETTINGS}{text}"));
        let any_targets = regex::Regex::new(r"targets: +\[[^\]]*-macos[^\]]*\]").unwrap();
        edit("usr/lib/libSystem.tbd", &|text| {
            any_targets.replace_all(text, format!("targets: {TARGETS}")).into_owned()
        });
        for part_of_libsystem in ["libm.tbd", "libpthread.tbd", "libdl.tbd"] {
            std::os::unix::fs::symlink("libSystem.tbd", sdk.join("usr/lib").join(part_of_libsystem)).unwrap();
        }
        write_cxx_stub(&sdk);
    }
    sdk
}

fn unpack(sdk: &Utf8Path) {
    let mut wheel = zip::ZipArchive::new(std::fs::File::open(corpus::file("ziglang")).unwrap()).unwrap();
    for index in 0..wheel.len() {
        let mut member = wheel.by_index(index).unwrap();
        let name = member.name().unwrap().trim_start_matches("ziglang/lib/").to_owned();
        if let Some(path) = FOLDERS.iter().find_map(|(from, to)| Some(format!("{to}{}", name.strip_prefix(from)?))) {
            let mut bytes = Vec::new();
            member.read_to_end(&mut bytes).unwrap();
            put(sdk.join(path), bytes);
        }
    }
}

fn write_cxx_stub(sdk: &Utf8Path) {
    let (folder, names) = (sdk.join("src"), Vec::from_iter(SOURCES.split_whitespace()));
    let mut clang = Command::new(llvm().join("clang"));
    clang.args(["--no-default-config", "--target=arm64-apple-macos11", "-isysroot..", "-std=c++23", "-w", "-c"]);
    clang.args(["-D_LIBCPP_BUILDING_LIBRARY", "-D_LIBCXXABI_BUILDING_LIBRARY", "-DLIBCXX_BUILDING_LIBCXXABI"]);
    clang.args(names.iter().map(|name| format!("{name}.cpp"))).current_dir(&folder).run().ok();
    let mut nm = Command::new(llvm().join("llvm-nm"));
    nm.args(["--defined-only", "--extern-only", "--format=just-symbols"]);
    let listed = nm.args(names.iter().map(|name| format!("{name}.o"))).current_dir(&folder).run().ok().stdout;
    let symbols = Vec::from_iter(listed.lines().filter(|line| line.starts_with('_'))).join(", ");
    files::remove(&folder).unwrap();
    put(
        sdk.join("usr/lib/libc++.tbd"),
        format!(
            "--- !tapi-tbd\ntbd-version: 4\ntargets: {TARGETS}\ninstall-name: /usr/lib/libc++.1.dylib\n\
             exports:\n  - targets: {TARGETS}\n    symbols: [ {symbols} ]\n...\n"
        ),
    );
}
