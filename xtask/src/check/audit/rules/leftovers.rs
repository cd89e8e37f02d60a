//! `stripped` and `cxx-runtime`: what a release library carries that its users did not ask for.

use super::Audit;
use crate::{
    check::audit::{
        Finding, Part,
        report::{mismatch, some_of},
    },
    formats::{binary::Kind, platform::Profile},
    recipe::matrix::AuditRule::{CxxRuntime, Stripped},
    util::text,
};

/// Only a C++ runtime defines these, whereas any user of a standard template may export a copy of that.
const OF_RUNTIME: [&str; 7] = [
    "__cxa_throw",
    "__cxa_begin_catch",
    "__cxa_guard_acquire",
    "__gxx_personality_v0",
    "_ZSt9terminatev",
    "_ZTVN10__cxxabiv117__class_type_infoE",
    "_Unwind_Resume",
];

/// How the names of the libraries begin that are meant to export them.
const RUNTIMES: [&str; 8] =
    ["libc++", "libstdc++", "libgnustl", "libstlport", "libgcc_s", "libunwind", "libclang_rt", "libc.so"];

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let libraries = audit.parts.iter().filter(|part| part.slice.kind == Kind::Shared);
    let is_release = audit.promises.profile == Profile::Release;
    let findings = libraries.flat_map(|part| [symbol_table(part).filter(|_| is_release), exported_runtime(part)]);
    findings.flatten().map(Finding::warning).collect()
}

fn symbol_table(part: &Part<'_>) -> Option<Finding> {
    let size = Some(part.slice.elf.symbol_table_size).filter(|size| *size > 0)?;
    let found = format!("{} has a symbol table of {}", part.describe(), text::size(size));
    Some(mismatch(Stripped, &part.member.path, found, "none in a release").causes(
        "a larger download, and the names of internal functions",
        "link with -Wl,-s and without --strip=always, whose -S undoes it; `debug.symbols` ships the symbols apart",
    ))
}

fn exported_runtime(part: &Part<'_>) -> Option<Finding> {
    let is_runtime = RUNTIMES.iter().any(|start| part.member.name().starts_with(start));
    let exported: Vec<&str> = OF_RUNTIME.into_iter().filter(|symbol| part.slice.exports.contains(symbol)).collect();
    let found = format!("{} exports its C++ runtime: {}", part.describe(), some_of(&exported));
    (!is_runtime && !exported.is_empty()).then(|| {
        mismatch(CxxRuntime, &part.member.path, found, "only its API").causes(
            "other libraries of the app bind to this runtime in place of their own, and crash",
            "name a `cc_library` and list its `exports`, or link with a version script",
        )
    })
}
