//! A tiny NDK: Google's layout around real clang and lld, with a C library of a few names.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::files::{self, Lock};

use super::{Run, llvm, put, put_script, root, test_cache};

pub const REVISION: &str = "26.3.11579264";
const API_LEVELS: [u32; 2] = [21, 26];

/// The triple less its API level, the sysroot's folder, and the name in clang's own libraries.
const ABIS: [(&str, &str, &str); 3] = [
    ("aarch64-linux-android", "aarch64-linux-android", "aarch64"),
    ("armv7a-linux-androideabi", "arm-linux-androideabi", "arm"),
    ("x86_64-linux-android", "x86_64-linux-android", "x86_64"),
];

const LIBC: &str = "int puts(const char* s) { return 0; } void __stack_chk_fail(void) {} long __stack_chk_guard;";
/// As in the real one, these are visible.
const LIBCXXABI: &str = "int __cxa_guard_acquire(char* g) { return !*g; } void __cxa_guard_release(char* g) { *g = 1; }\n\
    void __cxa_guard_abort(char* g) {} void __gxx_personality_v0(void) {} void __cxa_end_cleanup(void) {}";
const LIBUNWIND: &str =
    "void _Unwind_Resume(void* e) {} void __aeabi_unwind_cpp_pr0(void) {} void __aeabi_unwind_cpp_pr1(void) {}";

/// Its folder. It has no links, so it can be zipped.
pub fn tiny() -> Utf8PathBuf {
    let identity = slipway::unstable::Sha256::of(include_str!("ndk.rs")).short();
    let ndk = test_cache().join(format!("ndk-{identity}"));
    let _turn = Lock::acquire(&ndk.with_extension("lock"), &slipway::unstable::Silent).unwrap();
    if !ndk.join("source.properties").exists() {
        files::remove(&ndk).unwrap();
        let host = ndk.join("toolchains/llvm/prebuilt/linux-x86_64");
        write_programs(&host);
        put(host.join("sysroot/usr/include/only_android.h"), "int puts(const char*);\n");
        put(host.join("sysroot/usr/include/c++/v1/only_libcxx"), "#define OF_LIBCXX 1\n");
        // The build's own tools are compiled with this clang too, against glibc.
        for header in llvm().join("../lib/clang/19/include").read_dir_utf8().unwrap().flatten() {
            if header.file_name().trim_start_matches('_').starts_with("std") {
                put(host.join("lib/clang/include").join(header.file_name()), fs_err::read(header.path()).unwrap());
            }
        }
        ABIS.iter().for_each(|abi| write_libraries(&host, abi));
        put(ndk.join("source.properties"), format!("Pkg.Desc = Android NDK\nPkg.Revision = {REVISION}\n"));
    }
    ndk
}

fn write_programs(host: &Utf8Path) {
    let real = llvm();
    for name in ["ld.lld", "llvm-ar", "llvm-objcopy"] {
        put_script(&host.join("bin").join(name), &format!("exec {real}/{name} \"$@\""));
    }
    let clang = format!("exec {real}/clang -resource-dir \"${{0%/bin/clang}}/lib/clang\" \"$@\"");
    put_script(&host.join("bin/clang"), &clang);
}

fn write_libraries(host: &Utf8Path, (triple, folder, cpu): &(&str, &str, &str)) {
    let scratch = super::scratch();
    let compile = |level: u32, source: &str, args: &[&str], output: &Utf8Path| {
        let file = scratch.path().join("source.c");
        put(&file, source);
        put(output, "");
        let mut clang = Command::new(llvm().join("clang"));
        clang.args(["--no-default-config", &format!("--target={triple}{level}"), "-fPIC", "-w", "-fno-builtin"]);
        clang.args(["-fno-unwind-tables", "-fno-asynchronous-unwind-tables", "-ffunction-sections"]);
        clang.args(args).args([file.as_str(), "-o", output.as_str()]).run().ok();
    };
    let archive = |source: &str, output: Utf8PathBuf| {
        let object = scratch.path().join("member.o");
        compile(API_LEVELS[0], source, &["-c"], &object);
        fs_err::create_dir_all(output.parent().unwrap()).unwrap();
        Command::new(llvm().join("llvm-ar")).arg("rcs").args([output, object]).run().ok();
    };
    let libraries = host.join("sysroot/usr/lib").join(folder);
    archive("", libraries.join("libc++_static.a"));
    archive(LIBCXXABI, libraries.join("libc++abi.a"));
    archive(LIBUNWIND, libraries.join("libunwind.a"));
    archive("", host.join(format!("lib/clang/lib/linux/libclang_rt.builtins-{cpu}-android.a")));

    let note = fs_err::read_to_string(root().join("examples/hello/toolchain/sysroot/android_note.c")).unwrap();
    for level in API_LEVELS {
        let of_level = libraries.join(level.to_string());
        compile(level, &note, &["-c"], &of_level.join("crtbegin_so.o"));
        compile(level, "", &["-c"], &of_level.join("crtend_so.o"));
        for (name, source) in [("libc.so", LIBC), ("libm.so", ""), ("libdl.so", "")] {
            let link = ["-shared", "-nostdlib", "-fuse-ld=lld", &format!("-Wl,-soname,{name}")];
            compile(level, source, &link, &of_level.join(name));
        }
    }
}
