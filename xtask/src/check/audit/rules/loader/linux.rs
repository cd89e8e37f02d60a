//! `loader` on Linux, after `elf/dl-load.c` and `elf/dl-version.c` of glibc.

use super::refusal;
use crate::{
    check::audit::{Finding, Part},
    formats::binary::{Kind, elf::Packing},
};

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    let image = &part.slice.elf;
    let mut findings = Vec::from_iter(unknown_relocations(part));
    if image.is_program && part.is_named_as_library() {
        let symptom = "`cannot dynamically load executable` from dlopen";
        findings.push(refusal(part, "it is a program", "a shared library", symptom, "link with -shared, and not -pie"));
    }
    if part.slice.kind != Kind::Shared {
        return findings;
    }
    if image.refuses_dlopen {
        let symptom = "`shared object cannot be dlopen()ed`";
        findings.push(refusal(part, "it is marked NOOPEN", "no such flag", symptom, "link without -z nodlopen"));
    }
    if image.has_text_relocations {
        let symptom = "`cannot restore segment prot after reloc` under SELinux, and a crash with musl";
        let fix = "compile everything with -fPIC, assembly too; -Wl,-z,text names what is not";
        findings.push(refusal(part, "it has text relocations", "position-independent code", symptom, fix).warning());
    }
    findings
}

/// glibc passes over a form that it does not know, so the pointers in the file stay unset.
fn unknown_relocations(part: &Part<'_>) -> Option<Finding> {
    let (slice, packings) = (part.slice, &part.slice.elf.packings);
    let is_declared = slice.version_needs.iter().any(|name| name == "GLIBC_ABI_DT_RELR");
    let (found, symptom) = if packings.iter().any(|packing| *packing != Packing::Relr) {
        ("its relocations are packed in Android's form", "a crash as it is loaded")
    } else if packings.contains(&Packing::Relr) && !is_declared {
        let symptom = "`DT_RELR without GLIBC_ABI_DT_RELR dependency`, and a crash before glibc 2.36";
        ("it has RELR relocations, and does not ask glibc for them", symptom)
    } else {
        return None;
    };
    let fix = "link without --pack-dyn-relocs; for glibc 2.36 and later there is -z pack-relative-relocs";
    let needs_glibc = slice.highest_need("GLIBC").is_some() && slice.needed.iter().any(|name| name == "libc.so.6");
    needs_glibc.then(|| refusal(part, found, "relocations that glibc applies", symptom, fix))
}
