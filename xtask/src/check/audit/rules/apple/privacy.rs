//! `privacy`: a privacy manifest explains each use of an API for which Apple requires a reason.

use std::collections::BTreeSet;

use plist::{Dictionary, Value};

use crate::{
    check::audit::{
        Finding, Member, Part,
        report::{mismatch, some_of},
        system,
    },
    formats::{
        binary::{Kind, Platform},
        property_list,
    },
    recipe::matrix::AuditRule::Privacy,
    util::text,
};

const CATEGORY_PREFIX: &str = "NSPrivacyAccessedAPICategory";

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    if !part.platform.is_some_and(Platform::is_apple_device) {
        return Vec::new();
    }
    let imports = part.slice.imports.iter().chain(part.slice.linking.weak_imports.iter());
    let mut uses = Vec::from_iter(imports.filter_map(|symbol| Some((symbol, system::reason_categories(symbol)?))));
    if uses.is_empty() {
        return Vec::new();
    }

    let mut findings = Vec::new();
    for (manifest, bytes) in manifests(part) {
        match property_list::read(bytes) {
            Ok(keys) => {
                let explained = explained_categories(&keys);
                uses.retain(|(_, categories)| !categories.iter().any(|category| explained.contains(category)));
            }
            Err(why) => findings.push(
                mismatch(Privacy, &manifest.path, format!("it cannot be read ({why})"), "a property list").causes(
                    "the App Store rejects the app (ITMS-91056)",
                    "write it again; `plutil -lint` shows the fault",
                ),
            ),
        }
    }
    if !uses.is_empty() {
        uses.sort_unstable();
        findings.push(unexplained(part, &uses));
    }
    findings
}

/// A dynamic framework must hold its own. Static code becomes the app's, so its manifest may be anywhere.
fn manifests<'a>(part: &Part<'a>) -> impl Iterator<Item = (&'a Member, &'a [u8])> + use<'a> {
    let own_folder = part.framework().filter(|_| part.slice.kind == Kind::Shared).map(|framework| framework.root);
    let files = part.package.under(own_folder.unwrap_or(part.member.scope()));
    files.filter(|file| file.path.ends_with(".xcprivacy")).filter_map(Member::document)
}

/// Those that have at least one reason.
fn explained_categories(manifest: &Dictionary) -> Vec<&str> {
    fn category(entry: &Value) -> Option<&str> {
        let entry = entry.as_dictionary()?;
        entry.get("NSPrivacyAccessedAPITypeReasons")?.as_array()?.first()?;
        entry.get("NSPrivacyAccessedAPIType")?.as_string()?.strip_prefix(CATEGORY_PREFIX)
    }
    let entries = manifest.get("NSPrivacyAccessedAPITypes").and_then(Value::as_array);
    entries.into_iter().flatten().filter_map(category).collect()
}

/// A warning, since the app's own manifest can give the reason.
fn unexplained(part: &Part<'_>, uses: &[(&str, &[&str])]) -> Finding {
    let symbols = Vec::from_iter(uses.iter().map(|(symbol, _)| symbol));
    let categories = BTreeSet::from_iter(uses.iter().map(|(_, either)| format!("{CATEGORY_PREFIX}{}", either[0])));
    let found = format!("it uses {}, and no privacy manifest gives a reason", some_of(&symbols));
    mismatch(Privacy, &part.member.path, found, format!("{} in PrivacyInfo.xcprivacy", text::list(categories)))
        .causes(
            "`Missing API declaration` from the App Store (ITMS-91053), unless the app declares it",
            "put a PrivacyInfo.xcprivacy with those reasons in the framework; the matrix key is `privacy_manifest`",
        )
        .warning()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_category_without_a_reason_explains_nothing() {
        let text = r#"{ NSPrivacyAccessedAPITypes = (
            { NSPrivacyAccessedAPIType = NSPrivacyAccessedAPICategoryDiskSpace; NSPrivacyAccessedAPITypeReasons = ("E174.1"); },
            { NSPrivacyAccessedAPIType = NSPrivacyAccessedAPICategoryUserDefaults; NSPrivacyAccessedAPITypeReasons = (); }
        ); }"#;
        assert_eq!(explained_categories(&property_list::read(text.as_bytes()).unwrap()), ["DiskSpace"]);
    }
}
