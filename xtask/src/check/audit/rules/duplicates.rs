//! `duplicate-symbol`: static libraries that ship side by side can be linked together.

use std::collections::{BTreeMap, HashMap};

use super::{Audit, group_by};
use crate::{
    check::audit::{
        Finding, Part,
        package::stem,
        report::{mismatch, some_of},
    },
    formats::binary::Kind,
    recipe::matrix::AuditRule::DuplicateSymbol,
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let is_static = |part: &&Part<'_>| part.slice.kind == Kind::Static || is_prelinked(part);
    let libraries = audit.parts.iter().filter(is_static);
    let groups = group_by(libraries, |part| (&part.package.path, shelf(part), part.platform, &part.slice.machine));
    groups.filter(|group| group.len() > 1).flat_map(|group| clashes(&group)).collect()
}

/// A framework that is one object file, of which a linker takes all or nothing.
fn is_prelinked(part: &Part<'_>) -> bool {
    part.slice.kind == Kind::Object && part.framework().is_some()
}

/// The folder that holds the library, or its framework or xcframework.
fn shelf<'a>(part: &Part<'a>) -> &'a str {
    let folder = part.member.folder();
    let Some(bundle) = folder.find(".xcframework/").or(folder.find(".framework/")) else { return folder };
    &folder[..folder[..bundle].rfind(['/', '!']).map_or(0, |end| end + 1)]
}

/// The symbols of which a linker takes only one definition.
fn definitions<'a>(part: &Part<'a>) -> Vec<&'a str> {
    let slice = part.slice;
    let only_hidden = slice.hidden.iter().filter(|name| !slice.exports.contains(name));
    let is_exclusive = |name: &&str| *name != "main" && !slice.linking.mergeable.contains(name);
    slice.exports.iter().chain(only_hidden).filter(is_exclusive).collect()
}

/// Checks each library against the first that defines each of its symbols.
fn clashes(libraries: &[Part<'_>]) -> Vec<Finding> {
    let defined: Vec<Vec<&str>> = libraries.iter().map(definitions).collect();
    let mut first_definer = HashMap::new();
    let mut shared: BTreeMap<(usize, usize), Vec<&str>> = BTreeMap::new();
    for (index, symbols) in defined.iter().enumerate() {
        for symbol in symbols {
            let first = *first_definer.entry(*symbol).or_insert(index);
            if first != index {
                shared.entry((first, index)).or_default().push(symbol);
            }
        }
    }

    let mut findings = Vec::new();
    for ((first, second), mut symbols) in shared {
        let [a, b] = [first, second].map(|index| (libraries[index].member.name(), defined[index].len()));
        if !are_alternatives(a, b, symbols.len()) {
            symbols.sort_unstable();
            findings.push(clash(&libraries[first], &libraries[second], &symbols));
        }
    }
    findings
}

/// Whether two libraries are builds of the same code, as `libx.a` and `libx_pic.a` are. Each is a name and a count.
fn are_alternatives(a: (&str, usize), b: (&str, usize), shared: usize) -> bool {
    let (stem_a, stem_b) = (stem(a.0), stem(b.0));
    let are_namesakes = stem_a.starts_with(&stem_b) || stem_b.starts_with(&stem_a);
    let (fewer, more) = (a.1.min(b.1), a.1.max(b.1));
    (are_namesakes && shared * 10 >= fewer * 9) || (shared * 10 >= more * 9 && shared > 1)
}

/// From two archives a linker takes only the members that it needs, so it may never meet both definitions.
fn clash(first: &Part<'_>, second: &Part<'_>, symbols: &[&str]) -> Finding {
    let found = format!("{} defines {}, as {} does", second.describe(), some_of(symbols), first.member.path);
    mismatch(DuplicateSymbol, &second.member.path, found, "each symbol in one library")
        .causes(
            format!("`duplicate symbol {}`, in an app that links both", symbols[0]),
            "keep that code in one of them, or make its symbols local (`ld -r` with an exported symbols list)",
        )
        .warning_if(!is_prelinked(first) && !is_prelinked(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_builds_of_one_library_are_no_clash() {
        assert!(are_alternatives(("libx.a", 100), ("libx_debug.a", 140), 98));
        assert!(are_alternatives(("libx_mt.a", 100), ("libx_st.a", 95), 95));
        assert!(!are_alternatives(("Core", 100), ("CoreGpu", 50), 20));
        assert!(!are_alternatives(("liba.a", 100), ("libb.a", 10), 10));
    }
}
