//! `signature`: a signature still fits its file, and there is one where the system insists.

use super::Audit;
use crate::{
    check::audit::{Finding, Part, report::mismatch},
    formats::{
        binary::{Platform, Seal},
        platform::Cpu,
    },
    recipe::matrix::AuditRule::Signature,
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let check = |part: &Part<'_>| match part.platform? {
        Platform::Windows => authenticode(part),
        platform if platform.is_apple() => code_signature(part),
        _ => None,
    };
    audit.parts.iter().filter(|part| part.slice.kind.is_loaded()).filter_map(check).collect()
}

fn code_signature(part: &Part<'_>) -> Option<Finding> {
    const FIX: &str = "sign it after its last edit, such as strip or install_name_tool: `codesign --force --sign -`";
    let finding = |found: &str| {
        let found = format!("{}: {found}", part.describe());
        mismatch(Signature, &part.member.path, found, "a signature that matches every page")
    };
    if let Seal::Broken(why) = &part.slice.seal {
        let symptom = "`Code Signature Invalid`: Apple silicon and the hardened runtime kill the process that loads it";
        return Some(finding(why).causes(symptom, FIX));
    }
    let is_for_apple_silicon = part.platform == Some(Platform::Macos) && part.slice.machine.cpu() == Some(Cpu::Arm64);
    (is_for_apple_silicon && !part.slice.signed).then(|| {
        // Xcode signs a framework as it embeds it.
        let is_signed_later = part.is_under("framework/");
        finding("it has no code signature")
            .causes("`missing code signature`, since Apple silicon runs only signed code", FIX)
            .warning_if(is_signed_later)
    })
}

/// Windows loads a file whatever its signature, unless the file or the PC's policy says otherwise.
fn authenticode(part: &Part<'_>) -> Option<Finding> {
    let must_be_signed = part.slice.pe.must_be_signed;
    let found = match &part.slice.seal {
        Seal::Broken(why) => why,
        _ if must_be_signed && !part.slice.signed => "it was linked with /INTEGRITYCHECK and has no signature",
        _ => return None,
    };
    let symptom = if must_be_signed {
        "`Windows cannot verify the digital signature for this file` (error 577)"
    } else {
        "it loads, but counts as unsigned, so Smart App Control and policies that ask for a signature block it"
    };
    let finding = mismatch(Signature, &part.member.path, found, "a signature that matches the file");
    Some(finding.causes(symptom, "sign it after its last edit").warning_if(!must_be_signed))
}
