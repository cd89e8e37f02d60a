//! `min-os`: nothing needs a newer system than was promised.

use super::Audit;
use crate::{
    check::audit::{
        Finding, Part,
        claims::{self, AndroidManifest},
        report::{mismatch, some_of},
        system,
    },
    formats::{
        binary::{Platform, Slice, elf::Packing},
        platform::Os,
        version::Dotted,
    },
    recipe::matrix::AuditRule,
};

/// The newest version that a binary may need.
pub(super) struct Limit {
    pub version: Dotted,
    /// Where the limit comes from, as the end of a sentence: `as promised`.
    pub why: String,
}

impl Limit {
    pub fn promised(version: &Dotted) -> Self {
        Self { version: version.clone(), why: "as promised".to_owned() }
    }

    pub fn of_wheel_tag(part: &Part<'_>) -> Option<Self> {
        let tag = claims::wheel_tag(part).filter(|tag| part.os() == Some(tag.os))?;
        Some(Self { version: tag.version?, why: format!("as the wheel's tag {} says", tag.text) })
    }

    fn of_android_manifest(part: &Part<'_>) -> Option<Self> {
        Some(Self { version: AndroidManifest::around(part)?.min_sdk?, why: "as minSdkVersion says".to_owned() })
    }
}

pub fn min_os(audit: &Audit<'_>) -> Vec<Finding> {
    (0..audit.parts.len()).filter_map(|index| min_os_of(audit, index)).collect()
}

/// Checks the promise first, and then what the package around the part claims.
fn min_os_of(audit: &Audit<'_>, index: usize) -> Option<Finding> {
    let part = &audit.parts[index];
    let os = part.os()?;
    let promised = audit.promises.min_os_on(os);
    if let Some(finding) = promised.and_then(|version| too_new(audit, index, Limit::promised(version))) {
        return Some(finding);
    }
    match os {
        // Only a warning if promised: an upstream's manifest keeps its level when a recipe promises a later one.
        Os::Android => {
            let claimed = Limit::of_android_manifest(part).or_else(|| Limit::of_wheel_tag(part))?;
            Some(too_new(audit, index, claimed)?.warning_if(promised.is_some()))
        }
        Os::Macos => too_new(audit, index, Limit::of_wheel_tag(part)?),
        Os::Linux | Os::Windows | Os::Ios => None,
    }
}

fn too_new(audit: &Audit<'_>, index: usize, Limit { version: promise, why }: Limit) -> Option<Finding> {
    let part = &audit.parts[index];
    let (platform, os) = (part.platform?, part.os()?);
    let allowed = promise.clone().max(system::first_version(platform, part.slice.machine.cpu()));

    let stated = part.slice.min_os().filter(|version| **version > allowed);
    let unit = if os == Os::Android { "API level" } else { "version" };
    let mut needs = Vec::from_iter(stated.map(|version| format!("{unit} {version}")));
    if os == Os::Android {
        for (level, name) in android_needs(audit, index) {
            if level > allowed.part(0) {
                needs.push(format!("{name} (API level {level})"));
            }
        }
    }
    if needs.is_empty() {
        return None;
    }
    let (symptom, fix) = match os {
        Os::Android => {
            ("`dlopen failed: cannot locate symbol` on older devices", format!("set ANDROID_NDK_API_LEVEL={promise}"))
        }
        Os::Macos => (
            "`built for macOS ... which is newer than running OS` at launch",
            format!("pass --macos_minimum_os={promise}"),
        ),
        Os::Ios => {
            ("a link warning, and a crash at launch on older devices", format!("pass --ios_minimum_os={promise}"))
        }
        Os::Windows | Os::Linux => {
            ("older systems refuse to load it", format!("link with /SUBSYSTEM:WINDOWS,{promise}"))
        }
    };
    let found = format!("{} needs {}", part.describe(), some_of(&needs));
    let finding = mismatch(AuditRule::MinOs, &part.member.path, found, format!("{promise} or lower, {why}"));
    Some(finding.causes(symptom, format!("{fix}, or state the higher minimum")))
}

/// What an Android library takes from the system, with the API level that brought it.
fn android_needs<'a>(audit: &Audit<'a>, index: usize) -> Vec<(u32, &'a str)> {
    let slice = audit.parts[index].slice;
    let mut needs = loader_features(slice);
    for edge in audit.graph.needs(index) {
        needs.extend(system::android_library_level(edge.link.name).map(|level| (level, edge.link.name)));
    }
    // The old libstdc++.so had no versions, which satisfies any.
    for need in slice.elf.versions_needed.iter().filter(|need| need.library != "libstdc++.so") {
        needs.extend(system::android_version_level(&need.version).map(|level| (level, need.version.as_str())));
    }
    // What a static library leaves undefined may come from any other part of the app.
    let imports = slice.imports.sorted().into_iter().filter(|_| slice.kind.is_loaded());
    let scope = audit.graph.scope_of(index);
    let is_shipped = |symbol| scope.shipped.iter().any(|other| audit.parts[*other].slice.provides(symbol));
    // Before the system had an unwinder, any C++ library might export its own copy.
    let needs_unknown_library = scope.outside.iter().any(|name| !system::provides(Platform::Android, name));
    let may_be_elsewhere = |symbol: &str| symbol.starts_with("_Unwind_") && needs_unknown_library;
    for symbol in imports.filter(|symbol| !is_shipped(symbol) && !may_be_elsewhere(symbol)) {
        needs.extend(system::android_symbol_level(slice.machine.cpu(), symbol).map(|level| (level, symbol)));
    }
    needs
}

/// Source: android-changes-for-ndk-developers.md of platform/bionic.
fn loader_features(slice: &Slice) -> Vec<(u32, &'static str)> {
    let image = &slice.elf;
    let features = [
        (image.has_gnu_hash && !image.has_sysv_hash, 23, "the GNU hash table"),
        (image.packings.contains(&Packing::Android), 23, "packed relocations"),
        (image.packings.contains(&Packing::AndroidRelr), 28, "Android's RELR relocations"),
        (image.tls_size.is_some() && !slice.needed.is_empty(), 29, "ELF thread-local storage"),
        (image.packings.contains(&Packing::Relr), 30, "RELR relocations"),
    ];
    features.into_iter().filter(|(is_used, ..)| *is_used).map(|(_, level, name)| (level, name)).collect()
}
