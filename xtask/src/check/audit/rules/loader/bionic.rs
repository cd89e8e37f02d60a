//! `loader` on Android, after `linker/linker.cpp` and `linker/linker_phdr.cpp` of bionic.
//!
//! Some of these faults pass in an app that targets an API level below 26, which Google Play no longer takes.

use super::refusal;
use crate::{
    check::audit::{Finding, Part, claims},
    formats::binary::Kind,
};

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    let image = &part.slice.elf;
    let mut findings = Vec::from_iter(not_packaged(part));
    // The kernel alone loads a static program.
    if part.slice.kind == Kind::Executable && part.slice.needed.is_empty() {
        return findings;
    }
    let mut refuse = |found, wanted, message: &str, fix| {
        findings.push(refusal(part, found, wanted, format!("`{message}` from the loader"), fix));
    };
    if image.has_text_relocations {
        let fix = "compile everything with -fPIC, assembly too; -Wl,-z,text names what is not";
        refuse("it has text relocations", "position-independent code", "has text relocations", fix);
    }
    if image.segments.iter().any(|segment| segment.is_writable && segment.is_executable) {
        let message = "has load segments that are both writable and executable";
        refuse("a segment is both writable and executable", "one or the other", message, "link without -N or a packer");
    }
    if !image.has_dynamic_section {
        let found = "its section headers are missing, or disagree with its segments";
        let fix = "strip it with llvm-strip, without --strip-sections, and not with sstrip or a packer";
        refuse(found, "a .dynamic section", ".dynamic section header was not found", fix);
    }
    if !image.has_sysv_hash && !image.has_gnu_hash {
        let fix = "link with -Wl,--hash-style=both";
        refuse("it has no hash table", "DT_HASH or DT_GNU_HASH", "empty/missing DT_HASH/DT_GNU_HASH", fix);
    }
    if image.has_fixed_address {
        let message = "Android only supports position-independent executables";
        refuse("it has a fixed address", "position-independent code", message, "link with -pie or -shared");
    }
    findings
}

/// Gradle packs only `*.so`, and until API level 36 the installer extracts only `lib*.so`.
fn not_packaged(part: &Part<'_>) -> Option<Finding> {
    let name = part.member.name();
    let is_for_gradle = claims::abi_folder(part).is_some() && ["!jni/", "/jniLibs/"].iter().any(|it| part.is_under(it));
    (is_for_gradle && !(name.starts_with("lib") && name.ends_with(".so"))).then(|| {
        let symptom = "`UnsatisfiedLinkError`, since the file is left out of the app or not extracted from it";
        refusal(part, format!("it is called {name}"), "lib*.so", symptom, "rename it, and its soname too")
            .warning_if(name.ends_with(".so"))
    })
}
