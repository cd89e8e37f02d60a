//! Symbols that are imported and not provided, or defined twice, beside their sound twins.

use super::{forge::*, verify};

#[test]
fn nothing_defines_a_symbol() {
    let forge = Forge::new();
    let android = |source| verify(forge.android("libx.so", "aarch64", 24, source, &[]), &[]);
    android(CALLS_HELPER).fails(&["dependency"]).has(&["cannot locate symbol \"helper\"", "--no-undefined"]);
    android("__attribute__((weak)) int helper(void); int answer(void) { return helper(); }").is_clean();
    android("void abort(void); void answer(void) { abort(); }").is_clean();

    let linux = |name, source| verify(forge.elf(name, LINUX, source, &[]), &[]);
    linux("libx.so", CALLS_HELPER).fails(&["dependency"]).has(&["undefined symbol: helper"]);
    // The program that opens a plug-in may have it.
    linux("plugin.so", CALLS_HELPER).passes().has(&["warning dependency", "helper"]);
    linux("libx.so", "void PyErr_Clear(void); void answer(void) { PyErr_Clear(); }").is_clean();
}

#[test]
fn a_library_of_unknown_content_may_define_anything() {
    let forge = Forge::new();
    forge.elf("libvendor.so", LINUX, HELPER, &[]);
    verify(forge.elf("libx.so", LINUX, CALLS_HELPER, &["libvendor.so"]), &["--system-library=libvendor.so"]).is_clean();
}

#[test]
fn a_system_library_is_called_but_not_listed() {
    let forge = Forge::new();
    let logs = "int __android_log_print(); int answer(void) { return __android_log_print(); }";
    verify(forge.android("libx.so", "aarch64", 24, logs, &[]), &[]).fails(&["dependency"]).has(&["link with -llog"]);
    forge.android("liblog.so", "aarch64", 24, "void __android_log_print(void) {}", &[]);
    verify(forge.android("libx.so", "aarch64", 24, logs, &["liblog.so"]), &[]).is_clean();
}

#[test]
fn a_sibling_is_called_but_not_listed() {
    let forge = Forge::new();
    forge.android("android/libcore.so", "aarch64", 24, HELPER, &[]);
    forge.android("android/libx.so", "aarch64", 24, CALLS_HELPER, &[]);
    verify(forge.at("android"), &[]).fails(&["dependency"]).has(&["helper from libcore.so", "does not list"]);
    forge.android("android/libx.so", "aarch64", 24, CALLS_HELPER, &["android/libcore.so"]);
    verify(forge.at("android"), &[]).is_clean();

    // On Linux it loads in a program that links both.
    forge.elf("linux/libcore.so", LINUX, HELPER, &[]);
    forge.elf("linux/libx.so", LINUX, CALLS_HELPER, &[]);
    verify(forge.at("linux"), &[]).passes().has(&["warning dependency", "helper from libcore.so"]);
}

#[test]
fn the_shipped_sibling_is_another_build() {
    let forge = Forge::new();
    forge.dll("windows/core.dll", WINDOWS, HELPER, &["-export:helper"]);
    forge.dll("windows/x.dll", WINDOWS, CALLS_HELPER, &["windows/core.lib"]);
    verify(forge.at("windows"), &[]).is_clean();
    forge.dll("windows/core.dll", WINDOWS, ANSWER, &[]);
    verify(forge.at("windows"), &[]).fails(&["dependency"]).has(&["entry point helper could not be located"]);

    forge.dylib("mac/libcore.dylib", MAC, HELPER, &[]);
    forge.dylib("mac/libx.dylib", MAC, CALLS_HELPER, &["mac/libcore.dylib", "-undefined", "dynamic_lookup"]);
    verify(forge.at("mac"), &[]).is_clean();
    forge.dylib("mac/libcore.dylib", MAC, ANSWER, &[]);
    verify(forge.at("mac"), &[]).fails(&["dependency"]).has(&["Symbol not found: _helper"]);

    let core = |version: &str| {
        forge.put("versions", format!("{version} {{ helper; }};"));
        forge.elf("linux/libcore.so", LINUX, HELPER, &["--version-script=versions"]);
    };
    core("CORE_2");
    forge.elf("linux/libx.so", LINUX, CALLS_HELPER, &["linux/libcore.so", "-rpath=$ORIGIN"]);
    verify(forge.at("linux"), &[]).is_clean();
    core("CORE_1");
    verify(forge.at("linux"), &[]).fails(&["dependency"]).has(&["version `CORE_2' not found"]);
}

#[test]
fn a_dylib_leaves_a_symbol_for_dyld_to_find() {
    let forge = Forge::new();
    let open = forge.dylib("libx.dylib", MAC, CALLS_HELPER, &["-undefined", "dynamic_lookup"]);
    verify(open, &[]).passes().has(&["warning dependency", "flat namespace '_helper'"]);
}

#[test]
fn two_static_libraries_define_one_symbol() {
    let forge = Forge::new();
    let with_helper = |attribute: &str, other: &str| {
        format!("{attribute} int helper(void) {{ return 1; }} int {other}(void) {{ return helper(); }}")
    };
    let archives = |triple, attribute| {
        let folder = format!("{triple}-{}", str::len(attribute));
        forge.archive(&format!("{folder}/libcore.a"), &[triple], &with_helper(attribute, "core"));
        forge.archive(&format!("{folder}/libops.a"), &[triple], &with_helper(attribute, "ops"));
        verify(forge.at(&folder), &[])
    };
    for triple in [LINUX, IOS, WINDOWS] {
        archives(triple, "").passes().has(&["warning duplicate-symbol", "libops.a", "helper", "libcore.a"]);
        archives(triple, "static").is_clean();
        archives(triple, "__attribute__((weak))").is_clean();
    }

    // A linker takes all of a framework that is one object.
    for (name, source) in [("Core", with_helper("", "core")), ("Ops", with_helper("", "ops"))] {
        forge.put(&format!("ios/{name}.framework/{name}"), forge.read(&forge.object(IOS, &source)));
        forge.put(&format!("ios/{name}.framework/Info.plist"), framework_plist(name, &[]));
    }
    verify(forge.at("ios"), &[]).fails(&["duplicate-symbol"]).has(&["`duplicate symbol helper`"]);
}

#[test]
fn a_dll_needs_the_debug_runtime() {
    let forge = Forge::new();
    forge.dll("system/ucrtbased.dll", WINDOWS, HELPER, &["-export:helper"]);
    let verdict = verify(forge.dll("x.dll", WINDOWS, CALLS_HELPER, &["system/ucrtbased.lib"]), &[]);
    verdict.fails(&["dependency"]).has(&["debug C runtime", "-c opt", "may not be redistributed"]);
    assert_eq!(verdict.count(&["ship its DLLs"]), 0);
}

#[test]
fn a_plug_ins_host_is_there_and_a_driver_may_not_be() {
    let forge = Forge::new();
    forge.dll("node.exe", WINDOWS, HELPER, &["-export:helper"]);
    verify(forge.dll("x.node", WINDOWS, CALLS_HELPER, &["node.lib"]), &[]).is_clean();

    for driver in ["libcuda.so.1", "libOpenCL.so.1"] {
        forge.elf(driver, LINUX, HELPER, &[]);
        let user = forge.elf("libx.so", LINUX, ANSWER, &[driver]);
        verify(&user, &[]).passes().has(&["warning dependency", driver, "graphics drivers"]);
        verify(&user, &["--system-library", driver]).is_clean();
    }
}

#[test]
fn an_android_plug_in_may_get_the_cpp_runtime_from_its_host() {
    let forge = Forge::new();
    forge.android("libc++_shared.so", "aarch64", 21, "", &[]);
    let add_on = "void napi_get_null(void); void answer(void) { napi_get_null(); }";
    let needing = |name, source| verify(forge.android(name, "aarch64", 21, source, &["libc++_shared.so"]), &[]);
    needing("x.node", add_on).passes().has(&["warning dependency", "libc++_shared.so"]);
    needing("libx.so", ANSWER).fails(&["dependency"]);
}

#[test]
fn gradle_brings_what_an_aars_pom_lists() {
    let forge = Forge::new();
    for library in ["libc++_shared.so", "libengine.so"] {
        forge.android(library, "aarch64", 21, "", &[]);
    }
    let needing = |libraries: &[&str]| {
        forge.android("aar/jni/arm64-v8a/libx.so", "aarch64", 21, ANSWER, libraries);
        forge.pack("maven/x-1.0.aar", "aar");
        verify(forge.at("maven"), &[])
    };
    needing(&["libengine.so", "libc++_shared.so"]).fails(&["dependency"]);
    forge.put("maven/x-1.0.pom", "<project/>");
    needing(&["libengine.so", "libc++_shared.so"]).passes().has(&["warning dependency", "libengine.so"]);
    // It needs no other package's library, so nothing says that one brings the runtime.
    needing(&["libc++_shared.so"]).fails(&["dependency"]);
}

#[test]
fn cocoapods_brings_what_a_podspec_lists() {
    let forge = Forge::new();
    forge.framework("Engine", IOS, HELPER);
    forge.framework("pod/X", IOS, ANSWER);
    forge.dylib("pod/X.framework/X", IOS, ANSWER, &["Engine.framework/Engine"]);
    verify(forge.at("pod"), &[]).fails(&["dependency"]);
    forge.put("pod/X.podspec", "");
    verify(forge.at("pod"), &[]).passes().has(&["warning dependency", "Engine.framework"]);
}

#[test]
fn an_unwinder_may_come_from_an_unknown_library() {
    let forge = Forge::new();
    let source = "void _Unwind_Resume(void); void answer(void) { _Unwind_Resume(); }";
    let options = ["--min-os=21", "--system-library=libengine.so"];
    verify(forge.android("libx.so", "aarch64", 21, source, &[]), &options).fails(&["min-os"]);
    forge.android("libengine.so", "aarch64", 21, "", &[]);
    verify(forge.android("libx.so", "aarch64", 21, source, &["libengine.so"]), &options).is_clean();
}

#[test]
fn a_packages_own_copy_of_a_system_library_counts() {
    let forge = Forge::new();
    forge.elf("lib/libGLX.so.0", LINUX, HELPER, &[]);
    forge.elf("lib/libx.so", LINUX, CALLS_HELPER, &["lib/libGLX.so.0"]);
    verify(forge.at("lib"), &[]).is_clean();
}
