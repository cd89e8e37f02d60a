//! Runs Bazel and collects what it built.

mod built;

pub use self::built::*;
