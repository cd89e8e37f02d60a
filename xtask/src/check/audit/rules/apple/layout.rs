//! `framework`: a library is in the kind of bundle that its system takes, and holds nothing that the App Store bans.

use crate::{
    check::audit::{Content, Finding, Part, place::Framework, report::mismatch},
    formats::binary::{Kind, Platform},
    recipe::matrix::AuditRule,
};

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    let mut findings = Vec::from_iter(banned_code(part));
    match part.framework() {
        Some(framework) => {
            findings.extend(wrong_layout(part, &framework).or_else(|| links_lost(part, &framework)));
            findings.extend(nested_frameworks(part, &framework));
        }
        None => findings.extend(bare_dylib(part)),
    }
    findings
}

fn finding(part: &Part<'_>, found: &str, wanted: &str, symptom: &str, fix: &str) -> Finding {
    mismatch(AuditRule::Framework, &part.member.path, found, wanted).causes(symptom, fix)
}

fn is_for_mac(part: &Part<'_>) -> bool {
    matches!(part.platform, Some(Platform::Macos | Platform::MacCatalyst))
}

/// Whether an app that uses it copies it into what is sent to the App Store.
fn is_embedded_on_devices(part: &Part<'_>) -> bool {
    part.slice.kind == Kind::Shared && part.platform.is_some_and(Platform::is_apple_device)
}

fn bare_dylib(part: &Part<'_>) -> Option<Finding> {
    let name = part.member.name();
    // `lib/ios/` is where Slipway's own archives keep what `bundle` wraps.
    let is_exempt = name.starts_with("libswift") || part.is_under("lib/ios/");
    (is_embedded_on_devices(part) && name.ends_with(".dylib") && !is_exempt).then(|| {
        let goes_into_apps =
            [".xcframework/", ".framework/", ".app/", "Plugins/iOS/"].iter().any(|it| part.is_under(it));
        let symptom = "the App Store rejects an app that embeds it (ITMS-90426, ITMS-90171)";
        let fix = "wrap it in a framework, as `slipway bundle xcframework` does";
        finding(part, "a dylib that is not a framework", "a framework", symptom, fix).warning_if(!goes_into_apps)
    })
}

/// macOS keeps a framework's files in `Versions/A`, and the other systems at its top.
fn wrong_layout(part: &Part<'_>, framework: &Framework<'_>) -> Option<Finding> {
    let is_versioned = part.package.under(&format!("{}Versions/", framework.root)).next().is_some();
    let has_plist_at_top = part.package.member(&format!("{}Info.plist", framework.root)).is_some();
    let wrong = match (is_for_mac(part), is_versioned) {
        (true, false) if has_plist_at_top => finding(
            part,
            "a flat framework for macOS",
            "its files in Versions/A, with links from the top",
            "`expected Versions/Current/Resources/Info.plist since the platform does not use shallow bundles`",
            "lay it out again, as `slipway bundle xcframework` does with a bare library",
        ),
        (false, true) => finding(
            part,
            "a versioned framework for another system than macOS",
            "its binary and Info.plist at the top",
            "Xcode refuses to embed it, since the platform uses shallow bundles",
            "move its files from Versions/A to the top",
        ),
        _ => return None,
    };
    // A static framework is only linked.
    Some(wrong.warning_if(part.slice.kind != Kind::Shared))
}

fn links_lost(part: &Part<'_>, framework: &Framework<'_>) -> Option<Finding> {
    if matches!(framework.version, "" | "Versions/Current/") {
        return None;
    }
    let at = |path: &str| part.package.member(&format!("{}{path}", framework.root));
    let is_copied = |path: &str| at(path).is_some_and(|file| !matches!(file.content, Content::Link));
    let current = format!("Versions/Current/{}", framework.name);
    let (found, symptom) = if is_copied(framework.name) || is_copied(&current) {
        ("copies stand where its links should be", "`bundle format is ambiguous` from codesign")
    } else if at(framework.name).is_none() {
        ("it has no link to its binary", "`framework not found` from the linker")
    } else {
        return None;
    };
    let wanted = "links for Versions/Current and for each name at the top";
    let lost = finding(part, found, wanted, symptom, "pack it with `zip -y`, `ditto` or tar, which keep links");
    // npm cannot hold links, so such a package fixes them or opens the binary by its whole path.
    Some(lost.warning_if(part.slice.kind != Kind::Shared || part.is_in_npm_package()))
}

fn nested_frameworks(part: &Part<'_>, framework: &Framework<'_>) -> Option<Finding> {
    let nested = part.package.under(&format!("{}Frameworks/", framework.root)).next()?;
    is_embedded_on_devices(part).then(|| {
        let symptom = "the App Store rejects the app (ITMS-90205, ITMS-90206)";
        let found = format!("it holds {}", nested.path);
        finding(part, &found, "no Frameworks folder in a framework", symptom, "ship those frameworks beside it")
    })
}

fn banned_code(part: &Part<'_>) -> Vec<Finding> {
    let slice = part.slice;
    let mut findings = Vec::new();
    if !part.platform.is_some_and(Platform::is_apple_device) {
        return findings;
    }
    if is_embedded_on_devices(part) && slice.macho.segment("__LLVM").is_some() {
        let symptom = "the App Store rejects an app from Xcode 16 or later (ITMS-90482)";
        let fix = "build it without -fembed-bitcode, or run `xcrun bitcode_strip -r`";
        findings.push(finding(part, "it holds bitcode", "machine code alone", symptom, fix));
    }
    if let Some(private) = slice.needed.iter().find(|name| name.contains("/PrivateFrameworks/")) {
        let symptom = "the App Store rejects the app (ITMS-90338)";
        findings.push(finding(part, &format!("it needs {private}"), "public frameworks", symptom, "do without it"));
    }
    if slice.imports.contains("OBJC_CLASS_$_UIWebView") {
        let symptom = "the App Store rejects a new app that links this code (ITMS-90809)";
        let uses = finding(part, "it uses UIWebView", "WKWebView", symptom, "use WKWebView");
        findings.push(uses.warning_if(slice.kind == Kind::Static));
    }
    findings
}
