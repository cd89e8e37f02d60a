//! `dependency`: all that a binary needs is part of the system or of the package, and the loader can find it.

mod libraries;
mod paths;
mod symbols;

use super::Audit;
use crate::check::audit::{Finding, system};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, part) in audit.parts.iter().enumerate() {
        findings.extend(libraries::import_library_without_dll(audit, part));
        if part.slice.kind.is_loaded() && part.platform.is_some_and(system::is_described) {
            let needs = audit.graph.needs(index);
            findings.extend(libraries::check(part, needs));
            findings.extend(paths::check(part, needs));
            findings.extend(symbols::check(audit, index));
        }
    }
    findings
}
