//! Each imported symbol is in a library that the loader will search.

use std::collections::BTreeMap;

use crate::{
    check::audit::{
        Finding, Part, Provider,
        graph::Scope,
        report::{mismatch, some_of},
        rules::Audit,
        system,
    },
    formats::binary::{Kind, Platform},
    recipe::matrix::AuditRule::Dependency,
};

/// What every process has loaded, whether or not a library lists it.
const ALWAYS_LOADED: [&str; 3] = ["libc.so.6", "libc.so", "libdl.so"];

pub fn check(audit: &Audit<'_>, index: usize) -> Vec<Finding> {
    let part = &audit.parts[index];
    let mut findings = missing_from_sibling(audit, index);
    findings.extend(versions_missing_from_sibling(audit, index));
    // A linker leaves nothing open in a program.
    match part.platform.filter(|_| part.slice.kind == Kind::Shared) {
        Some(platform) if platform.uses_elf() => findings.extend(unresolved(audit, index, platform)),
        Some(platform) if platform.is_apple() => findings.extend(left_to_dyld(audit, part)),
        _ => {}
    }
    findings
}

/// The shipped library is another build than the one that it was linked against.
fn missing_from_sibling(audit: &Audit<'_>, index: usize) -> Vec<Finding> {
    let part = &audit.parts[index];
    // An ELF loader takes a symbol from any library that it has loaded.
    let searched = part.platform.is_some_and(Platform::uses_elf).then(|| audit.graph.scope_of(index));
    let mut findings = Vec::new();
    for edge in audit.graph.needs(index).iter().filter(|edge| matches!(edge.link.provider, Provider::Package(_))) {
        let Some(sibling) = edge.shipped.map(|index| &audit.parts[index]) else { continue };
        let Some(imports) = part.slice.linking.imports_from.get(edge.link.name) else { continue };
        let is_missing = |symbol: &&str| match &searched {
            Some(scope) => !is_shipped(audit, scope, symbol),
            None => !sibling.slice.exports.contains(symbol) && !sibling.slice.linking.reexports,
        };
        let missing: Vec<&str> = imports.sorted().into_iter().filter(is_missing).collect();
        if let Some(first) = missing.first() {
            let found = format!("imports {}, which {} does not export", some_of(&missing), sibling.member.path);
            findings.push(other_build(part, sibling, &found, &not_found(part, first)));
        }
    }
    findings
}

fn versions_missing_from_sibling(audit: &Audit<'_>, index: usize) -> Vec<Finding> {
    let part = &audit.parts[index];
    let mut findings = Vec::new();
    for need in &part.slice.elf.versions_needed {
        let edge = audit.graph.needs(index).iter().find(|edge| edge.link.name == need.library);
        let Some(sibling) = edge.and_then(|edge| edge.shipped).map(|index| &audit.parts[index]) else { continue };
        // A library that has no versions at all satisfies any.
        let defined = &sibling.slice.elf.versions_defined;
        if !defined.is_empty() && !defined.contains(&need.version) {
            let found = format!("needs the version {}, which {} does not define", need.version, sibling.member.path);
            findings.push(other_build(part, sibling, &found, &format!("version `{}' not found", need.version)));
        }
    }
    findings
}

/// Only a warning if the sibling is in another folder, since the loader may find another file of its name first.
fn other_build(part: &Part<'_>, sibling: &Part<'_>, found: &str, symptom: &str) -> Finding {
    mismatch(Dependency, &part.member.path, found, "the library that it was linked against")
        .causes(symptom, "ship both from the same build")
        .warning_if(sibling.member.folder() != part.member.folder())
}

/// Where a symbol is that no needed library has.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Whereabouts<'a> {
    SystemLibrary(&'static str),
    Sibling(&'a str),
    Nowhere,
}

/// An ELF linker lets a library keep symbols that it found nowhere.
fn unresolved(audit: &Audit<'_>, index: usize, platform: Platform) -> Vec<Finding> {
    let part = &audit.parts[index];
    let scope = audit.graph.scope_of(index);
    let unlisted = Vec::from_iter(scope.outside.iter().filter(|name| !system::knows_exports_of(platform, name)));
    // The system's own libraries have C interfaces, but of any other nothing is known.
    if unlisted.iter().any(|name| system::presence(platform, name).is_none()) {
        return Vec::new();
    }
    let mut symbols = Vec::from_iter(part.slice.imports.iter().filter(|symbol| !part.slice.linking.is_bound(symbol)));
    symbols
        .retain(|symbol| (unlisted.is_empty() || symbol.starts_with("_Z")) && !is_found(audit, part, &scope, symbol));
    let has_host = symbols.iter().any(|symbol| system::is_host_symbol(symbol));
    symbols.retain(|symbol| !system::is_host_symbol(symbol));
    if symbols.is_empty() {
        return Vec::new();
    }
    let with_users = audit.graph.scope_of_users(index);
    symbols.retain(|symbol| !is_found(audit, part, &with_users, symbol));
    // A package may hold its own copy of a system library, with more in it than the tables know.
    let is_needed = |other: Part<'_>| other.slice.soname.as_deref().is_some_and(|name| scope.outside.contains(name));
    symbols.retain(|symbol| !definers(audit, part, symbol).any(is_needed));
    symbols.sort_unstable();

    let mut groups: BTreeMap<Whereabouts<'_>, Vec<&str>> = BTreeMap::new();
    for symbol in symbols {
        if let Some(place) = whereabouts(audit, part, platform, symbol) {
            groups.entry(place).or_default().push(symbol);
        }
    }
    // A program that loads a plug-in can supply anything, and so can another package.
    let may_be_supplied = has_host || !part.is_named_as_library() || part.has_installed_dependencies();
    let finding = |(place, symbols): (Whereabouts<'_>, Vec<&str>)| {
        // Linux, unlike Android, searches all that the program has linked.
        let works_if_both_are_linked = matches!(place, Whereabouts::Sibling(_)) && platform == Platform::Linux;
        unresolved_finding(part, &place, &symbols).warning_if(may_be_supplied || works_if_both_are_linked)
    };
    groups.into_iter().map(finding).collect()
}

fn is_shipped(audit: &Audit<'_>, scope: &Scope<'_>, symbol: &str) -> bool {
    scope.shipped.iter().any(|index| audit.parts[*index].slice.exports.contains(symbol))
}

fn is_found(audit: &Audit<'_>, part: &Part<'_>, scope: &Scope<'_>, symbol: &str) -> bool {
    let is_loaded = |library: &&str| ALWAYS_LOADED.contains(library) || scope.outside.contains(library);
    let libraries = part.platform.map(|it| system::libraries_with(it, part.slice.machine.cpu(), symbol));
    let libraries = libraries.unwrap_or_default();
    // Each release of Android adds to libandroid, whose names begin as `AAsset` does.
    let is_newer_than_table = libraries.is_empty()
        && is_loaded(&"libandroid.so")
        && matches!(symbol.as_bytes(), [b'A', b'A'..=b'Z', b'a'..=b'z', ..]);
    libraries.iter().any(is_loaded) || is_newer_than_table || is_shipped(audit, scope, symbol)
}

/// `None` if a program in the package has it, which makes the part that program's plug-in.
fn whereabouts<'a>(audit: &Audit<'a>, part: &Part<'_>, platform: Platform, symbol: &str) -> Option<Whereabouts<'a>> {
    let definers = Vec::from_iter(definers(audit, part, symbol));
    if definers.iter().any(|other| other.slice.kind == Kind::Executable) {
        return None;
    }
    let in_system = system::libraries_with(platform, part.slice.machine.cpu(), symbol);
    Some(match (in_system.first(), definers.first()) {
        (Some(library), _) => Whereabouts::SystemLibrary(library),
        (None, Some(sibling)) => Whereabouts::Sibling(sibling.member.name()),
        (None, None) => Whereabouts::Nowhere,
    })
}

/// The shipped binaries for the same system and processor that export the symbol.
fn definers<'a, 'b>(audit: &'b Audit<'a>, part: &'b Part<'_>, symbol: &'b str) -> impl Iterator<Item = Part<'a>> {
    let is_alike = |other: &Part<'_>| other.platform == part.platform && other.slice.machine == part.slice.machine;
    let defines = move |other: &Part<'_>| other.slice.kind.is_loaded() && other.slice.exports.contains(symbol);
    audit.parts.iter().copied().filter(move |other| is_alike(other) && defines(other))
}

fn unresolved_finding(part: &Part<'_>, place: &Whereabouts<'_>, symbols: &[&str]) -> Finding {
    let (problem, fix) = match place {
        Whereabouts::SystemLibrary(library) => {
            let stem = library.trim_start_matches("lib").split(".so").next().unwrap_or(library);
            (format!("from {library}, which it does not list as needed"), format!("link with -l{stem}"))
        }
        Whereabouts::Sibling(library) => {
            (format!("from {library}, which it does not list as needed"), format!("link it against {library}"))
        }
        Whereabouts::Nowhere => {
            ("that neither the package nor the system defines".to_owned(), "link the code that defines them".to_owned())
        }
    };
    let found = format!("imports {} {problem}", some_of(symbols));
    mismatch(Dependency, &part.member.path, found, "each import in a library that it needs")
        .causes(not_found(part, symbols[0]), format!("{fix}; -Wl,--no-undefined makes this an error of the link"))
}

/// With `-undefined dynamic_lookup`, dyld searches the whole process, whose system libraries are not known here.
fn left_to_dyld(audit: &Audit<'_>, part: &Part<'_>) -> Option<Finding> {
    let slice = part.slice;
    let open = Vec::from_iter(slice.imports.sorted().into_iter().filter(|symbol| !slice.linking.is_bound(symbol)));
    let is_library = part.is_named_as_library() || part.framework().is_some();
    if slice.macho.is_flat || !is_library || open.iter().any(|symbol| system::is_host_symbol(symbol)) {
        return None;
    }
    let is_standard = |symbol: &str| {
        symbol == "dyld_stub_binder" || !system::libraries_with(Platform::Linux, None, symbol).is_empty()
    };
    let is_missing = |symbol: &&str| !is_standard(symbol) && definers(audit, part, symbol).next().is_none();
    let missing: Vec<&str> = open.into_iter().filter(is_missing).collect();
    let first = missing.first()?;
    let found = format!("imports {} from no library, and nothing in the package defines them", some_of(&missing));
    let finding = mismatch(Dependency, &part.member.path, found, "each import in a library that it needs").causes(
        format!("`symbol not found in flat namespace '_{first}'`, unless the program has them"),
        "link the code that defines them, and drop -undefined dynamic_lookup",
    );
    Some(finding.warning())
}

/// What the loader says.
fn not_found(part: &Part<'_>, symbol: &str) -> String {
    match part.platform {
        Some(Platform::Android) => format!("`dlopen failed: cannot locate symbol \"{symbol}\"`"),
        Some(Platform::Linux) => format!("`undefined symbol: {symbol}`"),
        Some(Platform::Windows) => format!("`The procedure entry point {symbol} could not be located`"),
        _ => format!("`Symbol not found: _{symbol}`"),
    }
}
