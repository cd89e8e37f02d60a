//! Symbols, tensor formatters and debugger configurations.

mod formatters;
pub mod symbols;

use anyhow::Result;

use crate::{
    bazel::Built,
    package::{Entries, rel},
    plan::TargetPlan,
};

/// Adds what a debugger needs to an assembled archive of the debug profile.
pub fn add_to_debug_archive(entries: &mut Entries, target: &TargetPlan, built: &[Built]) -> Result<()> {
    symbols::add_beside_libraries(entries, target, built)?;
    entries.add_all(&rel(formatters::FOLDER)?, formatters::entries()?)
}
