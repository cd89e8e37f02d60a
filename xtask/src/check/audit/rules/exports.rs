//! `exports`: each architecture has the required symbols.

use super::{Audit, group_by};
use crate::{
    check::audit::{
        Finding, Part,
        report::{mismatch, some_of},
    },
    formats::binary::{ExportPatterns, Kind, Platform},
    recipe::matrix::AuditRule::Exports,
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for library in audit.promises.libraries.iter().filter(|library| !library.exports.is_empty()) {
        let required: Vec<&str> = library.exports.iter().map(String::as_str).collect();
        let builds = builds(audit.parts.iter().filter(|part| library.holds(&part.member.path)));
        if builds.is_empty() {
            let place = library.members.first().map(String::as_str).or(audit.packages.first().map(|it| it.name()));
            let finding = mismatch(
                Exports,
                place.unwrap_or_default(),
                "no library",
                format!("one that exports {}", some_of(&required)),
            );
            findings.push(finding.causes("nothing to link", "check what the package is made from"));
        }
        for build in builds.iter().flat_map(|build| sets_to_check(build, &required)) {
            let (part, missing) = missing(&build, &required);
            let Some(first) = missing.first() else { continue };
            let found = format!("{} does not export {}", part.describe(), some_of(&missing));
            let fix = match part.platform {
                Some(Platform::Windows) => "mark them __declspec(dllexport), or list them in the .def file",
                Some(platform) if platform.is_apple() => "add them to -exported_symbols_list, with default visibility",
                _ => "add them to the --version-script, with default visibility",
            };
            findings.push(mismatch(Exports, &part.member.path, found, "every required symbol").causes(
                format!("`undefined symbol: {first}`, or a failed lookup at run time"),
                format!("{fix}; `alwayslink = True` keeps their code in"),
            ));
        }
    }
    findings
}

/// The libraries of each platform and processor. Programs and import libraries count only where there is nothing else.
pub fn builds<'a, 'b: 'a>(parts: impl IntoIterator<Item = &'a Part<'b>>) -> Vec<Vec<Part<'b>>> {
    let is_library = |part: &Part<'_>| !matches!(part.slice.kind, Kind::Executable | Kind::Import);
    let mut parts: Vec<&Part<'b>> = parts.into_iter().collect();
    if parts.iter().any(|part| is_library(part)) {
        parts.retain(|part| is_library(part));
    }
    group_by(parts, |part| (part.platform, &part.slice.machine)).collect()
}

/// The sets of files that must each have all the symbols.
///
/// If one file has them all, so must every file of that name, such as the copy in an AAR. Otherwise the whole build
/// is one set.
fn sets_to_check<'a>(build: &[Part<'a>], required: &[&str]) -> Vec<Vec<Part<'a>>> {
    let Some(whole) = build.iter().find(|part| missing(&[**part], required).1.is_empty()) else {
        return vec![build.to_vec()];
    };
    build.iter().filter(|part| part.member.name() == whole.member.name()).map(|part| vec![*part]).collect()
}

/// The symbols that no library of a build has, and the library that comes nearest.
pub fn missing<'a, 'b>(build: &[Part<'a>], required: &[&'b str]) -> (Part<'a>, Vec<&'b str>) {
    let patterns = ExportPatterns::new(required.iter().copied());
    let provided: Vec<Vec<bool>> = build.iter().map(|part| provided_by(part, required, &patterns)).collect();
    let nearness = |at: &usize| (provided[*at].iter().filter(|has| **has).count(), build[*at].slice.exports.len());
    let nearest = build[(0..build.len()).max_by_key(nearness).unwrap_or(0)];
    let absent = (0..required.len()).filter(|index| provided.iter().all(|has| !has[*index]));
    (nearest, absent.map(|index| required[index]).collect())
}

/// Whether the library has each of the required symbols.
fn provided_by(part: &Part<'_>, required: &[&str], patterns: &ExportPatterns<'_>) -> Vec<bool> {
    let has_exactly = |symbol: &&str| {
        // Apple's tools print a symbol with its underscore.
        let as_printed = symbol.strip_prefix('_').filter(|_| part.platform.is_some_and(Platform::is_apple));
        part.slice.provides(symbol) || as_printed.is_some_and(|symbol| part.slice.provides(symbol))
    };
    let mut provided: Vec<bool> = required.iter().map(has_exactly).collect();
    if !patterns.are_all_exact() {
        for symbol in part.slice.exports.iter().chain(part.slice.hidden.iter()) {
            patterns.matching(symbol).into_iter().for_each(|index| provided[index] = true);
        }
    }
    provided
}
