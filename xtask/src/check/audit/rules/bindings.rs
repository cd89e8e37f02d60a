//! `bindings`: each C# `DllImport` that is compiled for a platform finds its entry point there.

use std::collections::BTreeMap;

use super::{Audit, exports};
use crate::{
    check::audit::{
        Finding, Member, Package, Part,
        csharp::{Import, LINKED_IN},
        package::stem,
        report::mismatch,
        system,
    },
    formats::{
        binary::{Format, Platform},
        platform::Os,
    },
    recipe::matrix::AuditRule::Bindings,
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let Some(bindings) = &audit.promises.bindings else { return Vec::new() };
    let binaries = audit.packages.iter().flat_map(Package::binaries);
    let pointers: Vec<&Member> = binaries.filter(|(_, it)| it.format == Format::LfsPointer).map(|(it, _)| it).collect();
    let mut findings = Vec::new();
    for build in exports::builds(&audit.parts) {
        if let Some((os, platform)) = build[0].os().zip(build[0].platform) {
            findings.extend(check_build(&build, platform, bindings.on(os), &pointers));
        }
    }
    findings
}

/// `build` is the libraries of one platform and processor.
fn check_build(build: &[Part<'_>], platform: Platform, imports: &[Import], pointers: &[&Member]) -> Vec<Finding> {
    let mut by_library: BTreeMap<&str, Vec<&Import>> = BTreeMap::new();
    for import in imports.iter().filter(|import| !is_system(platform, &import.library)) {
        by_library.entry(&import.library).or_default().push(import);
    }
    let mut findings = Vec::new();
    by_library.retain(|library, imports| {
        let required: Vec<&str> = imports.iter().map(|import| import.entry_point.as_str()).collect();
        let is_open = files_named(build, library).is_empty() && !exports::missing(build, &required).1.is_empty();
        let suspects: Vec<&&Member> =
            pointers.iter().filter(|it| is_open && may_stand_for(it, library, platform)).collect();
        findings.extend(suspects.iter().map(|pointer| unchecked(pointer, library)));
        suspects.is_empty()
    });
    let has_pointers = !findings.is_empty();
    let ships_any = has_pointers || by_library.iter().any(|(library, imports)| is_shipped(build, library, imports));

    for (library, imports) in &by_library {
        if *library != LINKED_IN && !is_shipped(build, library, imports) {
            // Bindings often cover optional libraries, such as a GPU delegate, that ship apart.
            findings.push(absent(&build[0], library, imports).warning_if(ships_any));
            continue;
        }
        let named = files_named(build, library);
        let candidates = if named.is_empty() { build } else { &named };
        let required: Vec<&str> = imports.iter().map(|import| import.entry_point.as_str()).collect();
        let (part, missing) = exports::missing(candidates, &required);
        let unmet = imports.iter().filter(|import| missing.contains(&import.entry_point.as_str()));
        findings.extend(unmet.map(|import| not_exported(&part, import)));
    }
    findings
}

/// Whether a file has the library's name, or any file has one of the functions that are imported from it.
fn is_shipped(build: &[Part<'_>], library: &str, imports: &[&Import]) -> bool {
    let is_provided = |import: &&Import| build.iter().any(|part| part.slice.provides(&import.entry_point));
    !files_named(build, library).is_empty() || imports.iter().any(is_provided)
}

fn files_named<'a>(build: &[Part<'a>], library: &str) -> Vec<Part<'a>> {
    build.iter().copied().filter(|part| stem(part.member.name()) == stem(library)).collect()
}

/// Whether the file behind a Git LFS pointer may be this platform's `library`, or hold it.
fn may_stand_for(pointer: &Member, library: &str, platform: Platform) -> bool {
    let name = pointer.name().to_lowercase();
    let has_its_name = stem(&name) == stem(library);
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    match platform.os() {
        Some(Os::Android) if extension == Some("aar") => library != LINKED_IN,
        Some(Os::Android) if extension == Some("a") => library == LINKED_IN || has_its_name,
        Some(Os::Ios) => matches!(extension, Some("a") | None) && (library == LINKED_IN || has_its_name),
        Some(Os::Android | Os::Linux) => extension == Some("so") && has_its_name,
        Some(Os::Windows) => extension == Some("dll") && has_its_name,
        Some(Os::Macos) => matches!(extension, Some("dylib" | "bundle") | None) && has_its_name,
        None => false,
    }
}

fn unchecked(pointer: &Member, library: &str) -> Finding {
    mismatch(Bindings, &pointer.path, "a Git LFS pointer", format!("the library, to check the imports from {library}"))
        .causes("whatever is wrong with those imports", "run `git lfs pull`")
        .warning()
}

fn is_system(platform: Platform, library: &str) -> bool {
    system::provides(platform, library)
        || system::provides(Platform::Windows, library)
        || matches!(stem(library).as_str(), "c" | "dl" | "m" | "pthread" | "system" | "objc" | "log" | "android")
}

fn not_exported(part: &Part<'_>, Import { entry_point, place, .. }: &Import) -> Finding {
    let fix = match nearest_name(entry_point, part.slice.exports.iter()) {
        Some(name) => format!("export it, or correct the import; the nearest export is {name}"),
        None => "export it, or remove the import".to_owned(),
    };
    let symptom = match part.os() {
        Some(Os::Ios) => format!("`Undefined symbol: _{entry_point}` when Xcode links the app"),
        Some(Os::Linux | Os::Windows | Os::Macos | Os::Android) | None => {
            "`EntryPointNotFoundException` at the first call".to_owned()
        }
    };
    let found = format!("{} does not export {entry_point}", part.describe());
    mismatch(Bindings, &part.member.path, found, format!("it, since {place} imports it")).causes(symptom, fix)
}

/// The name most like `wanted`, if any is much like it. Of equals, the first in the alphabet.
fn nearest_name<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let start: String = wanted.chars().take(4).collect();
    let (_, nearest) = names
        .filter(|name| name.starts_with(&start))
        .map(|name| (strsim::sorensen_dice(name, wanted), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|(a_likeness, a), (b_likeness, b)| a_likeness.total_cmp(b_likeness).then(b.cmp(a)))?;
    Some(nearest)
}

fn absent(part: &Part<'_>, library: &str, imports: &[&Import]) -> Finding {
    let found = format!("no library called {library} for {}", part.describe());
    mismatch(Bindings, part.package.name(), found, format!("it, since {} imports from it", imports[0].place))
        .causes("`DllNotFoundException` at the first call", "ship it, or name its package too")
}
