//! What the loaders of Android, Linux, Windows and Apple's systems refuse in a file itself, beside its sound twin.

use super::{forge::*, inspect, verify};

/// Its address is in the code, where the loader must write it.
const TEXT_RELOCATION: &str = r#"int value; __asm__(".text\n.quad value");"#;

fn thread_local(bytes: u32, model: &str) -> String {
    format!(r#"__attribute__((tls_model("{model}"))) __thread char a[{bytes}]; char *get(void) {{ return a; }}"#)
}

#[test]
fn bionic_refuses_what_glibc_takes() {
    let forge = Forge::new();
    let android = |source, flags: &[&str]| verify(forge.android("libx.so", "aarch64", 24, source, flags), &[]);
    android(TEXT_RELOCATION, &["-znotext"]).fails(&["loader"]).has(&["has text relocations"]);
    android(ANSWER, &["--omagic"]).has(&["error loader", "both writable and executable"]);
    android(ANSWER, &[]).is_clean();
    forge.tool("bare/libx.so", "llvm-objcopy", &["--strip-sections", "libx.so", "bare/libx.so"]);
    verify(forge.at("bare"), &[]).fails(&["loader"]).has(&[".dynamic section header was not found"]);

    verify(forge.elf("libx.so", LINUX, TEXT_RELOCATION, &["-znotext"]), &[]).passes().has(&["warning loader"]);
}

#[test]
fn an_android_library_is_misnamed() {
    let forge = Forge::new();
    let object = forge.object("aarch64-linux-android", ANSWER);
    let out = "jni/arm64-v8a/libx.so";
    forge.tool(out, "ld.lld", &["-shared", "-zmax-page-size=16384", &object, "-o", out]);
    verify(forge.at("jni"), &[]).passes().has(&["warning dependency", "no soname", "-Wl,-soname,libx.so"]);

    forge.android("aar/jni/arm64-v8a/libx.so.1", "aarch64", 21, ANSWER, &[]);
    verify(forge.pack("x.aar", "aar"), &[]).fails(&["loader"]).has(&["called libx.so.1", "lib*.so"]);
}

#[test]
fn relro_ends_in_a_page_that_holds_variables() {
    let forge = Forge::new();
    let source = "int counter = 1; int *const table[] = { &counter };";
    let ending_at = |page: u32| {
        let relro = format!(".dynamic : {{ *(.dynamic) }} .data.rel.ro : {{ *(.data.rel.ro*) . = ALIGN({page}); }}");
        let sections = format!(". = SIZEOF_HEADERS; .text : {{ *(.text*) }} . = ALIGN(16384); {relro} .data : {{ }}");
        forge.put("layout", format!("SECTIONS {{ {sections} }}"));
        let flags = ["-Tlayout", &format!("-zcommon-page-size={page}")];
        verify(forge.android("libx.so", "aarch64", 24, source, &flags), &[])
    };
    ending_at(4096).fails(&["page-size"]).has(&["RELRO ends at", "common-page-size=16384"]);
    ending_at(16384).is_clean();
    // By itself, lld leaves the rest of that page empty.
    verify(forge.android("libx.so", "aarch64", 24, source, &["-zcommon-page-size=4096"]), &[]).is_clean();
}

#[test]
fn an_android_library_needs_a_later_level_than_it_states() {
    let forge = Forge::new();
    let needs = |level: u32, source: &str, flags: &[&str], what: &str| {
        let library = forge.android("libx.so", "aarch64", 21, source, flags);
        verify(&library, &[&format!("--min-os={}", level - 1)]).fails(&["min-os"]).has(&[what]);
        verify(&library, &[&format!("--min-os={level}")]).is_clean();
    };
    needs(24, "int getgrgid_r(); int answer(void) { return getgrgid_r(); }", &[], "getgrgid_r (API level 24)");
    needs(23, ANSWER, &["--hash-style=gnu"], "GNU hash table");
    needs(30, "static int a; int *b = &a;", &["--pack-dyn-relocs=relr"], "RELR");
    for library in ["libicu.so", "libnativehelper.so"] {
        forge.android(library, "aarch64", 21, "", &[]);
        needs(31, ANSWER, &[library], library);
    }
    forge.put("versions", "LIBC_OMR1 { late; };");
    forge.android("libdl.so", "aarch64", 21, "void late(void) {}", &["--version-script=versions"]);
    needs(27, "void late(void); void answer(void) { late(); }", &["libdl.so"], "LIBC_OMR1");
}

#[test]
fn static_thread_local_storage_leaves_no_room_for_dlopen() {
    let forge = Forge::new();
    for triple in [LINUX, "aarch64-linux-gnu", "i686-linux-gnu"] {
        let with = |bytes, model| verify(forge.elf("libx.so", triple, &thread_local(bytes, model), &[]), &[]);
        with(65536, "initial-exec").fails(&["static-tls"]).has(&["65536 bytes", "static TLS block"]);
        with(1024, "initial-exec").passes().has(&["warning static-tls"]);
        with(64, "initial-exec").is_clean();
        with(65536, "global-dynamic").is_clean();
    }
}

/// The verdict on each of these is checked against this machine's own `dlopen`.
#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
#[test]
fn an_error_is_what_glibc_refuses() {
    use crate::support::Run;

    let forge = Forge::new();
    let cases: [(&str, &[&str], bool); 8] = [
        (ANSWER, &[], true),
        (ANSWER, &["-rpath=/home/ci/out"], true),
        (ANSWER, &["-znodlopen"], false),
        (CALLS_HELPER, &[], false),
        (TEXT_RELOCATION, &["-znotext"], true),
        (&thread_local(1024, "initial-exec"), &[], true),
        (&thread_local(4096, "initial-exec"), &[], false),
        (&thread_local(4096, "global-dynamic"), &[], true),
    ];
    for (source, flags, loads) in cases {
        let library = forge.elf("libx.so", LINUX, source, flags);
        let open = ["-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", library.as_str()];
        std::process::Command::new("python3").args(open).run().exits((!loads).into());
        assert_eq!(verify(&library, &[]).count(&["error "]) == 0, loads, "{source} {flags:?}");
    }
}

#[test]
fn musl_and_the_bsds_are_not_taken_for_android_or_glibc() {
    let forge = Forge::new();
    for (c_library, system) in [("libc.so", "linux"), ("libc.so.7", "freebsd"), ("libc.so.12", "netbsd")] {
        forge.elf(c_library, LINUX, "", &[]);
        let library = forge.elf("libx.so", LINUX, ANSWER, &[c_library]);
        assert_eq!(inspect(&library, &[])[0]["slices"][0]["os"], system);
        verify(&library, &[]).is_clean();
    }
    // A Go program names its system only by the loader that it asks for.
    let object = forge.object(LINUX, "void _start(void) {}");
    let program = forge.tool("x", "ld.lld", &[&object, "libc.so", "--dynamic-linker=/lib/amd64/ld.so.1", "-o", "x"]);
    assert_ne!(inspect(&program, &[])[0]["slices"][0]["os"], "linux");

    verify(forge.elf("libx.so", LINUX, ANSWER, &["libc.so"]), &["--max-glibc=2.28"]).fails(&["glibc"]).has(&["musl"]);
    verify(forge.elf("libx.so", LINUX, ANSWER, &["libc.so.7"]), &["--os=linux"]).fails(&["platform"]);
}

#[test]
fn a_signature_no_longer_fits_its_file() {
    let forge = Forge::new();
    let source = r#"const char text[] = "as it was signed";"#;
    forge.dylib("intel", "x86_64-apple-macos11.0", source, &["-adhoc_codesign"]);
    forge.dylib("arm", MAC, source, &[]);
    verify(forge.fat("libx.dylib", &["intel", "arm"]), &[]).is_clean();

    let mut bytes = forge.read("libx.dylib");
    let in_last_slice = memchr::memmem::rfind(&bytes, b"as it was signed").unwrap();
    bytes[in_last_slice] = b'A';
    let verdict = verify(forge.put("libx.dylib", bytes), &[]);
    verdict.fails(&["signature"]).has(&["macos arm64", "does not match 1 of its", "codesign --force"]);
    assert_eq!(verdict.0.len(), 1);

    let unsigned = |triple| verify(forge.dylib("libx.dylib", triple, ANSWER, &["-no_adhoc_codesign"]), &[]);
    unsigned(MAC).fails(&["signature"]).has(&["no code signature"]);
    unsigned("x86_64-apple-macos11.0").is_clean();
}

#[test]
fn dyld_is_as_strict_as_the_sdk_is_new() {
    let forge = Forge::new();
    let linked = |triple, flags: &[&str]| verify(forge.dylib("libx.dylib", triple, ANSWER, flags), &[]);
    // lld drops a repeated run path.
    let twice = |triple| {
        forge.dylib("libx.dylib", triple, ANSWER, &["-rpath", "@loader_path/a", "-rpath", "@loader_path/b"]);
        verify(forge.replace("libx.dylib", "@loader_path/b", "@loader_path/a"), &[])
    };
    twice("x86_64-apple-macos26.0").fails(&["loader"]).has(&["error", "duplicate LC_RPATH"]);
    twice("x86_64-apple-macos11.0").passes().has(&["warning loader", "macOS 15.4"]);
    linked("arm64-apple-macos26.0", &["-no_uuid"]).fails(&["loader"]).has(&["missing LC_UUID"]);
    linked(MAC, &["-no_uuid"]).is_clean();
    linked("arm64-apple-macos15.4", &[]).fails(&["loader"]).has(&["missing LC_LOAD_DYLIB"]);
    linked(MAC, &["-segprot", "__TEXT", "rwx", "rwx"]).fails(&["loader"]).has(&["its __TEXT is rwx"]);
}

#[test]
fn windows_maps_only_a_finished_image_without_gaps() {
    let forge = Forge::new();
    verify(forge.dll("x.dll", WINDOWS, ANSWER, &["-fixed"]), &[]).passes().has(&["warning loader", "/FIXED"]);
    verify(forge.dll("x.dll", WINDOWS, ANSWER, &[]), &[]).is_clean();

    let sound = forge.read("x.dll");
    let edited = |marker: &[u8], distance: usize, bits: u8| {
        let mut bytes = sound.clone();
        bytes[memchr::memmem::find(&sound, marker).unwrap() + distance] ^= bits;
        verify(forge.put("x.dll", bytes), &[])
    };
    // The file's characteristics, and then the second byte of the code's size in memory.
    edited(b"PE\0\0", 22, 0x02).fails(&["loader"]).has(&["not marked as an executable image", "error 193"]);
    edited(b".text\0", 9, 0x10).fails(&["loader"]).has(&["section .rdata does not begin where"]);
}

#[test]
fn glibc_must_be_asked_for_packed_relocations() {
    let forge = Forge::new();
    forge.put("versions", "GLIBC_2.17 { helper; };");
    forge.elf("libc.so.6", LINUX, HELPER, &["--version-script=versions"]);
    let source = format!("{CALLS_HELPER} static int a; int *b = &a;");
    let packed = |flag| verify(forge.elf("libx.so", LINUX, &source, &["libc.so.6", flag]), &[]);
    packed("--pack-dyn-relocs=relr").fails(&["loader"]).has(&["DT_RELR without GLIBC_ABI_DT_RELR"]);
    packed("--pack-dyn-relocs=android").fails(&["loader"]).has(&["Android's form"]);
    packed("-zpack-relative-relocs").is_clean();
}

#[test]
fn a_dylib_has_no_room_for_a_longer_name() {
    let forge = Forge::new();
    let object = forge.object(MAC, ANSWER);
    let target = ["-arch", "arm64", "-platform_version", "macos", "11.0", "11.0"];
    let library = ["-dylib", "-install_name", "@rpath/libx.dylib", &object, "-o", "libx.dylib"];
    let tight = forge.tool("libx.dylib", "ld64.lld", &[&target[..], &library].concat());
    verify(tight, &[]).passes().has(&["warning header-padding", "-headerpad_max_install_names"]);
    verify(forge.dylib("libx.dylib", MAC, ANSWER, &[]), &[]).is_clean();
}
