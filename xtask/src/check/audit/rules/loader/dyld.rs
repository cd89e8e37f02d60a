//! `loader` and `header-padding` on Apple's systems, after `mach_o/Policy.cpp` and `UnsafeHeader.cpp` of dyld-1378.
//!
//! dyld applies each check only to files that were built with an SDK as new as the check.

use std::collections::HashSet;

use super::refusal;
use crate::{
    check::audit::{Finding, Part, report::mismatch},
    formats::{
        binary::{Kind, Platform},
        version::Dotted,
    },
    recipe::matrix::AuditRule,
};

/// Less than this does not take `install_name_tool -add_rpath` with an ordinary path.
const USEFUL_HEADER_ROOM: u64 = 64;
/// The size of `LC_CODE_SIGNATURE`.
const ROOM_FOR_SIGNATURE: u64 = 16;

/// The SDKs of one season.
struct Epoch {
    macos: [u32; 2],
    ios: [u32; 2],
}

const FALL_2015: Epoch = Epoch { macos: [10, 11], ios: [9, 0] };
const FALL_2019: Epoch = Epoch { macos: [10, 15], ios: [13, 0] };
const FALL_2021: Epoch = Epoch { macos: [12, 0], ios: [15, 0] };
const SPRING_2025: Epoch = Epoch { macos: [15, 4], ios: [18, 4] };
const FALL_2025: Epoch = Epoch { macos: [26, 0], ios: [26, 0] };

impl Epoch {
    fn applies_to(&self, part: &Part<'_>) -> bool {
        let first = match part.platform {
            Some(Platform::Macos) => self.macos,
            Some(Platform::Ios | Platform::IosSimulator | Platform::Tvos | Platform::TvosSimulator) => self.ios,
            _ => return false,
        };
        part.slice.macho.sdk.as_ref().is_some_and(|sdk| *sdk >= Dotted::new(first))
    }
}

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    let slice = part.slice;
    let findings = [
        repeated(part, &slice.run_paths, "LC_RPATH"),
        repeated(part, &slice.needed, "linked dylib"),
        no_uuid(part),
        no_library(part),
        wrong_access(part, "__TEXT", "r-x", &FALL_2019),
        wrong_access(part, "__LINKEDIT", "r--", if slice.kind == Kind::Executable { &FALL_2025 } else { &FALL_2015 }),
        wrong_access(part, "__DATA", "rw-", &FALL_2025),
        wrong_access(part, "__DATA_CONST", "rw-", &FALL_2025),
        writable_constants(part),
        header_padding(part),
    ];
    findings.into_iter().flatten().collect()
}

/// macOS 15.4 refused these in older files too, which later versions load again.
fn repeated(part: &Part<'_>, names: &[String], what: &str) -> Option<Finding> {
    let mut seen = HashSet::new();
    let name = names.iter().find(|name| !seen.insert(*name))?;
    let is_always_refused = FALL_2025.applies_to(part);
    let systems = if is_always_refused { "" } else { ", on macOS 15.4 and once it is built with the SDK of macOS 26" };
    let symptom = format!("`duplicate {what} '{name}'`{systems}");
    let finding = refusal(part, format!("it lists {name} twice"), "it once", symptom, "pass it to the linker once");
    Some(finding.warning_if(!is_always_refused))
}

fn no_uuid(part: &Part<'_>) -> Option<Finding> {
    let since = if part.slice.kind == Kind::Executable { FALL_2025 } else { FALL_2021 };
    (part.slice.build_id.is_none() && since.applies_to(part)).then(|| {
        refusal(part, "it has no UUID", "LC_UUID", "`missing LC_UUID load command`", "link without -Wl,-no_uuid")
    })
}

/// A program that needs no library may be a static one, which dyld never sees.
fn no_library(part: &Part<'_>) -> Option<Finding> {
    (part.slice.needed.is_empty() && part.slice.kind != Kind::Executable && SPRING_2025.applies_to(part)).then(|| {
        let symptom = "`missing LC_LOAD_DYLIB (must link with at least libSystem.dylib)`";
        refusal(part, "it needs no library at all", "libSystem", symptom, "link with -lSystem")
    })
}

fn wrong_access(part: &Part<'_>, name: &str, wanted: &str, since: &Epoch) -> Option<Finding> {
    let segment = part.slice.macho.segment(name).filter(|it| it.access != wanted && since.applies_to(part))?;
    let symptom = format!("`{name} segment permissions is not '{wanted}'`");
    Some(refusal(part, format!("its {name} is {}", segment.access), wanted, symptom, "link without -segprot"))
}

fn writable_constants(part: &Part<'_>) -> Option<Finding> {
    let constants = part.slice.macho.segment("__DATA_CONST")?;
    (!constants.becomes_read_only && SPRING_2025.applies_to(part) && !part.slice.needed.is_empty()).then(|| {
        let symptom = "`__DATA_CONST segment missing SG_READ_ONLY flag`";
        refusal(part, "its __DATA_CONST stays writable", "SG_READ_ONLY", symptom, "link it with a newer linker")
    })
}

/// Those who embed a library rewrite its names, and sign it. Python's installers do neither.
fn header_padding(part: &Part<'_>) -> Option<Finding> {
    let is_embedded = part.member.name().ends_with(".dylib") || part.framework().is_some();
    let room = part.slice.macho.header_room()?;
    let symptom = if !part.slice.signed && room < ROOM_FOR_SIGNATURE {
        "codesign finds no room for the signature's load command"
    } else if room < USEFUL_HEADER_ROOM && is_embedded && !part.is_in_wheel() {
        "`larger updated load commands do not fit` from install_name_tool"
    } else {
        return None;
    };
    let found = format!("{} has {room} spare bytes after its load commands", part.describe());
    let finding = mismatch(AuditRule::HeaderPadding, &part.member.path, found, "room for longer names");
    Some(finding.causes(symptom, "link with -Wl,-headerpad_max_install_names").warning())
}
