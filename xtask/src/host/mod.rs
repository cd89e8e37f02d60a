//! Finds, chooses, checks and installs the tools that a plan needs.

pub mod android;
pub mod bazel;
mod bazel_conda;
pub(crate) mod bazel_release;
mod choice;
mod conda;
mod copies;
pub mod doctor;
pub(crate) mod downloadable;
mod fixes;
pub(crate) mod jdk;
pub mod llvm;
pub(crate) mod ndk;
mod probe;
pub(crate) mod sysroot;
mod windows;
mod xcode;

pub use self::choice::{Fit, discover, fit, needs, unmet};
pub(crate) use self::choice::{PassedOver, passed_over, short_of_preferred};
use crate::recipe::matrix::Tool;

/// The variable with which a user insists on one copy of a tool: `SLIPWAY_NDK`.
pub fn setting(tool: Tool) -> String {
    format!("SLIPWAY_{}", tool.as_str().to_uppercase().replace('-', "_"))
}
