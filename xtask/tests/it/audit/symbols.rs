//! Symbols belong to the libraries that they ship with.

use super::{forge::*, verify};

const OTHER: &str = "int answer(void) { return 43; }";

/// Writes `lib/` and `symbols/` under `build`.
type Build = fn(&Forge, &str, &str);

pub fn elf(forge: &Forge, build: &str, source: &str) {
    let (whole, library, debug) = (
        format!("{build}/libx.so"),
        format!("{build}/lib/libx.so"),
        format!("{build}/symbols/.build-id/ab/cdef.debug"),
    );
    forge.elf(&whole, LINUX, source, &["--build-id"]);
    forge.tool(&debug, "llvm-objcopy", &["--only-keep-debug", &whole, &debug]);
    forge.tool(&library, "llvm-objcopy", &["--strip-all", &whole, &library]);
}

fn mach_o(forge: &Forge, build: &str, source: &str) {
    let (library, dsym) = (format!("{build}/lib/libx.dylib"), format!("{build}/symbols/libx.dylib.dSYM"));
    forge.dylib(&library, MAC, source, &[]);
    forge.tool(&dsym, "dsymutil", &[&library, "-o", &dsym]);
}

fn pe(forge: &Forge, build: &str, source: &str) {
    fs_err::create_dir_all(forge.at(&format!("{build}/symbols"))).unwrap();
    forge.dll(&format!("{build}/lib/x.dll"), WINDOWS, source, &["-debug", &format!("-pdb:{build}/symbols/x.pdb")]);
}

#[test]
fn symbols_of_another_build_are_refused() {
    for build in [elf as Build, mach_o, pe] {
        let forge = Forge::new();
        build(&forge, "one", ANSWER);
        build(&forge, "two", OTHER);
        let with = |symbols| verify(forge.at("one/lib"), &["--symbols", forge.pack("symbols.zip", symbols).as_str()]);
        with("one/symbols").is_clean();
        with("two/symbols").fails(&["symbols"]).has(&["error symbols symbols.zip!", "the build id", "from one build"]);
        forge.put("none/README.txt", "");
        with("none").fails(&["symbols"]).has(&["no symbols in symbols.zip"]);

        // Companions are no libraries, alone or beside theirs.
        verify(forge.at("one/symbols"), &["--arch=arm"]).is_clean();
        verify(forge.at("one"), &["--require-export=answer"]).is_clean();
    }
}

#[test]
fn a_stale_pdb_beside_its_dll_is_refused() {
    let forge = Forge::new();
    pe(&forge, "one", ANSWER);
    pe(&forge, "two", OTHER);
    forge.put("one/symbols/x.pdb", forge.read("two/symbols/x.pdb"));
    verify(forge.at("one"), &[]).fails(&["symbols"]).has(&["symbols/x.pdb", "lib/x.dll has the build id"]);
}

#[test]
fn a_pdb_of_another_age_is_refused() {
    let forge = Forge::new();
    pe(&forge, "one", ANSWER);
    let mut dll = forge.read("one/lib/x.dll");
    let age = memchr::memmem::find(&dll, b"RSDS").unwrap() + 20;
    dll[age] += 1;
    verify(forge.put("x.dll", dll), &["--symbols", forge.at("one/symbols/x.pdb").as_str()]).fails(&["symbols"]);
}
