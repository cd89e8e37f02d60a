//! What each system's loader refuses in a file itself, whatever else is installed.

mod bionic;
mod dyld;
mod linux;
mod segments;
mod windows;

use std::fmt::Display;

use super::Audit;
use crate::{
    check::audit::{Finding, Part, report::mismatch},
    formats::binary::Platform,
    recipe::matrix::AuditRule,
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for part in audit.parts.iter().filter(|part| part.slice.kind.is_loaded()) {
        match part.platform {
            Some(Platform::Android) => findings.extend([bionic::check(part), segments::check(part)].concat()),
            Some(Platform::Linux) => findings.extend([linux::check(part), segments::check(part)].concat()),
            Some(Platform::Windows) => findings.extend(windows::check(part)),
            Some(platform) if platform.is_apple() => findings.extend(dyld::check(part)),
            _ => {}
        }
    }
    findings
}

/// A finding of the rule `loader`, from what was found, what was wanted, what users see and the fix.
fn refusal(part: &Part<'_>, found: impl Display, wanted: &str, symptom: impl Display, fix: &str) -> Finding {
    mismatch(AuditRule::Loader, &part.member.path, found, wanted).causes(symptom, fix)
}
