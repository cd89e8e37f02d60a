//! `glibc`: nothing needs a newer C or C++ library than was promised, or the other C library.

use super::{Audit, group_by, versions::Limit};
use crate::{
    check::audit::{Finding, Part, claims, report::mismatch, system},
    formats::{platform::Os, version::Dotted},
    recipe::matrix::AuditRule::Glibc,
};

/// Versions without a number, which mark a feature of the loader, and the glibc 2.N that brought each.
const FEATURES: [(&str, u32); 4] =
    [("GLIBC_ABI_DT_RELR", 36), ("GLIBC_ABI_DT_X86_64_PLT", 42), ("GLIBC_ABI_GNU2_TLS", 42), ("GLIBC_ABI_GNU_TLS", 42)];

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let linux = || audit.parts.iter().filter(|part| part.os() == Some(Os::Linux));
    let mut findings = Vec::new();
    for part in linux().filter(|part| !claims::is_for_musl(part)) {
        let limits = limits(audit, part);
        findings.extend(private_symbols(part).filter(|_| !limits.is_empty()));
        findings.extend(limits.into_iter().filter_map(|(family, limit)| too_new(part, family, limit)));
    }
    for archive in group_by(linux(), |part| (&part.package.path, part.member.scope())) {
        findings.extend(other_c_library(audit, &archive));
    }
    findings
}

/// The limit for each family of symbol versions that has one.
fn limits(audit: &Audit<'_>, part: &Part<'_>) -> Vec<(&'static str, Limit)> {
    let promised = audit.promises.max_glibc.as_ref().map(Limit::promised);
    let glibc = promised.into_iter().chain(Limit::of_wheel_tag(part)).min_by(|a, b| a.version.cmp(&b.version));

    let mut limits = Vec::new();
    if let Some(mut glibc) = glibc {
        let why = format!("which systems with glibc {} have", glibc.version);
        let ceilings = part.slice.machine.cpu().map(|cpu| system::ceilings_with(&glibc.version, cpu));
        for (family, version) in ceilings.unwrap_or_default() {
            match family {
                "GLIBC" => glibc.version = glibc.version.max(version),
                _ => limits.push((family, Limit { version, why: why.clone() })),
            }
        }
        limits.push(("GLIBC", glibc));
    }
    if let Some(version) = &audit.promises.max_glibcxx {
        limits.retain(|(family, _)| !matches!(*family, "GLIBCXX" | "CXXABI" | "GCC"));
        limits.push(("GLIBCXX", Limit::promised(version)));
    }
    limits
}

fn too_new(part: &Part<'_>, family: &str, Limit { version, why }: Limit) -> Option<Finding> {
    let (needed, library) = highest_need(part, family).filter(|(needed, _)| *needed > version)?;
    let is_shipped = part.package.under(part.member.scope()).any(|member| member.name() == library);
    let fix = match family {
        "GLIBC" => "build in an older container or against an older --sysroot, or raise `max_glibc`",
        _ if is_shipped => return None,
        "GCC" => "link with -static-libgcc, or build with an older GCC",
        "ZLIB" => "link zlib statically, or build against an older one",
        _ => "raise `max_glibc`, build with an older GCC, or for a C API link with -static-libstdc++",
    };
    let found = format!("needs {family}_{needed}");
    let finding = mismatch(Glibc, &part.member.path, found, format!("{family}_{version} or lower, {why}"));
    Some(finding.causes(format!("version `{family}_{needed}' not found"), fix))
}

/// With the library that must have it.
fn highest_need<'a>(part: &Part<'a>, family: &str) -> Option<(Dotted, &'a str)> {
    let number = |name: &str| match FEATURES.iter().find(|(feature, _)| *feature == name) {
        Some((_, minor)) => (family == "GLIBC").then(|| Dotted::new([2, *minor])),
        None => name.strip_prefix(family)?.strip_prefix('_')?.parse().ok(),
    };
    let needs = part.slice.elf.versions_needed.iter();
    needs.filter_map(|need| Some((number(&need.version)?, need.library.as_str()))).max()
}

fn private_symbols(part: &Part<'_>) -> Option<Finding> {
    part.slice.version_needs.iter().any(|name| name == "GLIBC_PRIVATE").then(|| {
        mismatch(Glibc, &part.member.path, "needs GLIBC_PRIVATE", "public symbols")
            .causes("`undefined symbol` with some other builds of glibc", "do not ship or call glibc's own internals")
            .warning()
    })
}

/// A package may serve both C libraries, so this is a fault only where no binary has the one that was promised.
fn other_c_library(audit: &Audit<'_>, archive: &[Part<'_>]) -> Option<Finding> {
    let tag = claims::wheel_tag(&archive[0]).filter(|tag| tag.os == Os::Linux);
    let for_musl = archive.iter().find(|part| claims::is_for_musl(part));
    let for_glibc = archive.iter().find(|part| part.slice.needed.iter().any(|name| name == "libc.so.6"));
    let (part, found, wanted) = match (for_musl, for_glibc, &tag) {
        (None, Some(part), Some(tag)) if tag.text.starts_with("musl") => (part, "glibc", "musl"),
        (Some(part), None, Some(tag)) if tag.text.starts_with("many") => (part, "musl", "glibc"),
        (Some(part), None, None) if audit.promises.max_glibc.is_some() => (part, "musl", "glibc"),
        _ => return None,
    };
    let why = tag.map_or("as promised".to_owned(), |tag| format!("as the wheel's tag {} says", tag.text));
    let finding = mismatch(Glibc, &part.member.path, format!("it needs {found}"), format!("{wanted}, {why}"));
    Some(finding.causes("its C library is not found", format!("build it on a system with {wanted}")))
}
