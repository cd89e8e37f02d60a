//! Each defect that reached Linux and Windows users, beside its sound twin.

use super::{forge::*, verify};

#[test]
fn a_dll_needs_the_visual_cpp_runtime() {
    let forge = Forge::new();
    let needing = |dll: &str, flags: &[&str]| {
        forge.dll(&format!("system/{dll}.dll"), WINDOWS, HELPER, &["-export:helper"]);
        let source = format!("{CALLS_HELPER} void __delayLoadHelper2(void) {{}}");
        verify(
            forge.dll("bin/x.dll", WINDOWS, &source, &[&[format!("system/{dll}.lib").as_str()], flags].concat()),
            &[],
        )
    };
    needing("Kernel32", &[]).is_clean();
    needing("api-ms-win-crt-heap-l1-1-0", &[]).is_clean();
    needing("python312", &[]).is_clean();
    needing("optional", &["-delayload:optional.dll"]).passes().has(&["warning dependency", "optional.dll"]);
    needing("VCRUNTIME140", &[]).fails(&["dependency"]).has(&["VCRUNTIME140.dll", "/MT"]);

    forge.put("bin/vcruntime140.dll", forge.read("system/VCRUNTIME140.dll"));
    verify(forge.at("bin"), &[]).is_clean();
}

#[test]
fn built_on_a_newer_distribution() {
    let forge = Forge::new();
    let needing = |library: &str, version: &str| {
        forge.put("versions", format!("{version} {{ helper; }};"));
        forge.elf(library, LINUX, HELPER, &["--version-script=versions"]);
        verify(forge.elf("libx.so", LINUX, CALLS_HELPER, &[library]), &["--max-glibc=2.28"])
    };
    needing("libm.so.6", "GLIBC_2.29")
        .fails(&["glibc"])
        .has(&["version `GLIBC_2.29' not found", "GLIBC_2.28 or lower"]);
    needing("libc.so.6", "GLIBC_ABI_DT_RELR").fails(&["glibc"]).has(&["GLIBC_2.36"]);
    needing("libstdc++.so.6", "GLIBCXX_3.4.25")
        .fails(&["glibc"])
        .has(&["GLIBCXX_3.4.24 or lower", "-static-libstdc++"]);
    needing("libm.so.6", "GLIBC_2.3.4").is_clean();
    needing("libstdc++.so.6", "GLIBCXX_3.4.24").is_clean();
}

#[test]
fn the_stack_is_executable() {
    let forge = Forge::new();
    let linked = |triple, flag| verify(forge.elf("libx.so", triple, ANSWER, &[flag]), &[]);
    linked(LINUX, "-zexecstack").fails(&["exec-stack"]).has(&["-Wl,-z,noexecstack"]);
    linked(LINUX, "-znognustack").fails(&["exec-stack"]).has(&["no PT_GNU_STACK"]);
    linked("aarch64-linux-gnu", "-znognustack").is_clean();
    linked(LINUX, "-znoexecstack").is_clean();
}

#[test]
fn a_dll_does_not_export_a_function() {
    let forge = Forge::new();
    let required = ["--require-export=answer", "--require-export=helper"];
    forge.elf("all/libx.so", LINUX, HELPER, &[]);
    forge.dll("all/x.dll", WINDOWS, HELPER, &[]);
    verify(forge.at("all"), &required)
        .fails(&["exports"])
        .has(&["x.dll windows x86_64 does not export helper;", "dllexport"]);
    forge.dll("all/x.dll", WINDOWS, HELPER, &["-export:helper"]);
    verify(forge.at("all"), &required).is_clean();
}

#[test]
fn the_gl_libraries_are_not_linked() {
    let forge = Forge::new();
    let source = "void glFenceSync(void); void glob(void); void draw(void) { glFenceSync(); glob(); }";
    verify(forge.elf("libx.so", LINUX, source, &[]), &[])
        .fails(&["dependency"])
        .has(&["undefined symbol: glFenceSync"]);
    forge.elf("libGLESv2.so.2", LINUX, "void glFenceSync(void) {}", &[]);
    verify(forge.elf("libx.so", LINUX, source, &["libGLESv2.so.2"]), &[]).is_clean();
}

#[test]
fn run_paths_must_stay_in_the_package() {
    let forge = Forge::new();
    forge.elf("lib/libhelper.so", LINUX, HELPER, &[]);
    let with = |flags: &[&str]| {
        forge.elf("lib/libx.so", LINUX, CALLS_HELPER, &[&["lib/libhelper.so"], flags].concat());
        verify(forge.at("lib"), &[])
    };
    with(&["-rpath=$ORIGIN:/home/ci/.cache/bazel/out"]).passes().has(&["warning", "run path /home/ci"]);
    with(&[]).passes().has(&["warning", "-Wl,-rpath,$ORIGIN"]);
    with(&["-rpath=$ORIGIN/../_solib_k8:$ORIGIN:/usr/lib64"]).is_clean();
    verify(forge.at("lib/libx.so"), &[]).fails(&["dependency"]);
    verify(forge.at("lib/libx.so"), &["--system-library=libhelper.*"]).is_clean();
}

#[cfg(unix)]
#[test]
fn a_link_provides_a_library_and_is_not_read_twice() {
    let forge = Forge::new();
    forge.elf("lib/libhelper.so.1.2", LINUX, HELPER, &["--soname=libhelper.so.1"]);
    forge.elf("lib/libx.so", LINUX, CALLS_HELPER, &["lib/libhelper.so.1.2", "-rpath=$ORIGIN"]);
    verify(forge.at("lib"), &[]).fails(&["dependency"]);
    std::os::unix::fs::symlink("libhelper.so.1.2", forge.at("lib/libhelper.so.1")).unwrap();
    std::os::unix::fs::symlink(".", forge.at("lib/loop")).unwrap();
    verify(forge.at("lib"), &[]).is_clean();
    assert_eq!(super::inspect(forge.at("lib"), &[]).len(), 2);
}

#[test]
fn a_32_bit_dll_is_not_a_64_bit_one() {
    let forge = Forge::new();
    let dll = forge.dll("x.dll", "i686-pc-windows-msvc", ANSWER, &[]);
    verify(&dll, &["--arch=x86_64"]).fails(&["arch"]).has(&["not a valid Win32 application"]);
    verify(&dll, &["--arch=x86", "--os=linux"]).fails(&["platform"]);
    verify(&dll, &["--arch=x86", "--require-export=answer"]).is_clean();
    verify(forge.at("x.lib"), &["--require-export=answer"]).passes().has(&["points at x.dll"]);
}
