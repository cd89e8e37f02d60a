//! A framework's `Info.plist` agrees with its binary and with the App Store.

use plist::{Dictionary, Value};

use super::parse;
use crate::{
    check::audit::{
        Finding, Member, Part,
        report::mismatch,
        rules::{Audit, group_by},
        system,
    },
    formats::{
        binary::{Kind, Platform},
        platform::Os,
        version::Dotted,
    },
    recipe::matrix::AuditRule::Plist,
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let apple = audit.parts.iter().filter(|part| part.platform.is_some_and(Platform::is_apple));
    for file in group_by(apple, |part| (&part.package.path, &part.member.path)) {
        findings.extend(framework(audit, &file));
    }
    findings
}

/// `file` is the slices of one binary. Nothing is checked unless it is a framework's main binary.
fn framework(audit: &Audit<'_>, file: &[Part<'_>]) -> Vec<Finding> {
    let Part { package, member: binary, .. } = file[0];
    let located = package.locate(binary);
    let Some((bundle, inside)) = located.rsplit_once(".framework/") else { return Vec::new() };
    // macOS keeps the binary in Versions/A, and the plist in Resources beside it.
    let is_versioned = inside.starts_with("Versions/") && inside.split('/').count() == 3;
    if !(is_versioned || inside == binary.name()) {
        return Vec::new();
    }
    let is_named_after_bundle = bundle.rsplit(['/', '!']).next() == Some(binary.name());
    let found = ["Info.plist", "Resources/Info.plist"]
        .iter()
        .find_map(|name| package.member(&format!("{}{name}", binary.folder()))?.document());
    let Some((member, bytes)) = found else {
        if !is_named_after_bundle {
            return Vec::new();
        }
        let finding = mismatch(Plist, &binary.path, "a framework without Info.plist", "one with MinimumOSVersion")
            .causes("Xcode or the App Store refuses an app that embeds it (ITMS-90530)", "add an Info.plist");
        // A static framework is only linked, unless SwiftPM delivers it.
        let is_static = file.iter().all(|part| part.slice.kind != Kind::Shared);
        return vec![finding.warning_if(is_static)];
    };
    let keys = match parse(member, bytes) {
        Ok(keys) => keys,
        Err(finding) => return vec![*finding],
    };
    let text = |key| keys.get(key).and_then(Value::as_string);
    if !is_named_after_bundle && text("CFBundleExecutable") != Some(binary.name()) {
        return Vec::new();
    }

    let mut findings = invalid_values(member, &keys, binary.name());
    findings.extend(missing_keys(file, member, &keys));
    findings.extend(minimum_os(audit, file, member, text("MinimumOSVersion")));
    findings
}

fn invalid_values(plist: &Member, keys: &Dictionary, binary_name: &str) -> Vec<Finding> {
    let text = |key| keys.get(key).and_then(Value::as_string);
    let mut findings = Vec::new();
    let mut reject = |key: &str, value: &str, wanted: &str, symptom: &str| {
        let finding = mismatch(Plist, &plist.path, format!("{key} is `{value}`"), wanted);
        findings.push(finding.causes(symptom, format!("change {key}")));
    };
    for (key, code) in [("CFBundleShortVersionString", "ITMS-90060"), ("CFBundleVersion", "ITMS-90058")] {
        if let Some(value) = text(key).filter(|value| !is_bundle_version(value)) {
            let symptom = format!("the App Store rejects the app ({code})");
            reject(key, value, "at most three numbers with dots between", &symptom);
        }
    }
    if let Some(value) = text("CFBundleIdentifier").filter(|value| !is_bundle_identifier(value)) {
        reject("CFBundleIdentifier", value, "letters, digits, dots and hyphens", "the App Store rejects the app");
    }
    if let Some(value) = text("CFBundleExecutable").filter(|value| *value != binary_name) {
        reject("CFBundleExecutable", value, binary_name, "the app cannot be signed or installed");
    }
    findings
}

/// A framework that is embedded in an iOS app is a bundle of its own, which must say what it is.
fn missing_keys(file: &[Part<'_>], plist: &Member, keys: &Dictionary) -> Option<Finding> {
    const REQUIRED: [&str; 4] =
        ["CFBundleExecutable", "CFBundleIdentifier", "CFBundleShortVersionString", "CFBundleVersion"];
    let is_embedded =
        |part: &Part<'_>| part.slice.kind == Kind::Shared && part.platform.is_some_and(Platform::is_apple_device);
    let missing: Vec<&str> = REQUIRED.into_iter().filter(|key| !keys.contains_key(key)).collect();
    (file.iter().any(is_embedded) && !missing.is_empty()).then(|| {
        mismatch(Plist, &plist.path, format!("no {}", missing.join(", ")), "a name, an identifier and both versions")
            .causes("the app cannot be installed, or the App Store rejects it (ITMS-90056, ITMS-90057)", "add them")
    })
}

fn is_bundle_version(text: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.split('.').count() <= 3 && text.split('.').all(is_number)
}

fn is_bundle_identifier(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
}

/// `MinimumOSVersion` must be present, no lower than the binary needs, and no higher than was promised.
fn minimum_os(audit: &Audit<'_>, file: &[Part<'_>], plist: &Member, stated: Option<&str>) -> Option<Finding> {
    // The key does not apply to Macs.
    let is_for_mac = |part: &Part<'_>| matches!(part.platform, Some(Platform::Macos | Platform::MacCatalyst));
    let slices: Vec<&Part<'_>> = file.iter().filter(|part| !is_for_mac(part)).collect();
    let first_slice = slices.first()?;
    let needed = slices.iter().filter_map(|part| chosen_minimum(part)).max();
    let advised = needed.or(first_slice.slice.min_os()).map_or("the binary's minimum".to_owned(), Dotted::to_string);
    let finding = |found: &str, wanted: &str, symptom: &str| {
        mismatch(Plist, &plist.path, found, wanted).causes(symptom, format!("set MinimumOSVersion to {advised}"))
    };

    let Some(version) = stated.and_then(|text| text.parse::<Dotted>().ok()) else {
        let found = stated.map_or("no MinimumOSVersion".to_owned(), |text| format!("MinimumOSVersion is `{text}`"));
        return Some(finding(&found, &advised, "the App Store rejects the app (ITMS-90530, ITMS-90360)"));
    };
    let found = format!("MinimumOSVersion is {version}");
    if needed.is_some_and(|needed| version < *needed) {
        let wanted = format!("{advised}, as the binary says");
        return Some(finding(&found, &wanted, "the App Store rejects the app (ITMS-90208)"));
    }
    if file[0].os() != Some(Os::Ios) {
        return None;
    }
    let promise = audit.promises.min_os_on(Os::Ios)?;
    let lowest_possible = slices.iter().filter_map(|part| first_version(part)).max()?;
    let symptom = "the App Store rejects an app that supports older systems (ITMS-90208)";
    let is_too_high = version > *promise && version > lowest_possible;
    is_too_high.then(|| finding(&found, &format!("{promise} or lower, as promised"), symptom))
}

/// The first version of the part's platform that ran on its processor.
fn first_version(part: &Part<'_>) -> Option<Dotted> {
    Some(system::first_version(part.platform?, part.slice.machine.cpu()))
}

/// The part's minimum system, unless it is only the [`first_version`], to which linkers raise any lower one.
fn chosen_minimum<'a>(part: &Part<'a>) -> Option<&'a Dotted> {
    part.slice.min_os().filter(|minimum| first_version(part).is_none_or(|first| **minimum > first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_version_is_at_most_three_numbers() {
        assert!(is_bundle_version("2") && is_bundle_version("2.19.103"));
        for bad in ["", "2..1", "2.19.0.1", "2.19.0-p1"] {
            assert!(!is_bundle_version(bad), "{bad}");
        }
    }
}
