//! `loader` on Windows, after what Microsoft's "PE Format" demands of an image.

use super::refusal;
use crate::{
    check::audit::{Finding, Part},
    formats::binary::Kind,
};

const BAD_FORMAT: &str = "`is not a valid Win32 application` (error 193)";

pub fn check(part: &Part<'_>) -> Vec<Finding> {
    let image = &part.slice.pe;
    let mut findings = Vec::new();
    if image.is_unfinished {
        let found = "it is not marked as an executable image, which means that its link failed";
        findings.push(refusal(part, found, "IMAGE_FILE_EXECUTABLE_IMAGE", BAD_FORMAT, "link it again"));
    }
    if let Some(name) = &image.misplaced_section {
        let found = format!("its section {name} does not begin where the one before it ends");
        let fix = "link it again, and add or remove no section afterwards with objcopy or a packer";
        findings.push(refusal(part, found, "sections at adjacent addresses", BAD_FORMAT, fix));
    }
    if image.has_fixed_address && part.slice.kind == Kind::Shared {
        let symptom = "`Attempt to access invalid address` (error 487), in a process where that address is taken";
        let finding = refusal(part, "it has a fixed address", "base relocations", symptom, "link without /FIXED");
        findings.push(finding.warning());
    }
    findings
}
