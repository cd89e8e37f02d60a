//! `loader` on Linux, after `elf/dl-load.c` of glibc.

use super::refusal;
use crate::{
    check::audit::{Finding, Part},
    formats::binary::Kind,
};

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    let image = &part.slice.elf;
    let mut findings = Vec::new();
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
