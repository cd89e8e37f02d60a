//! What a profile and the `debug` key add to a target's plan.

use super::Flag;
use crate::{
    matrix::{Compiler, Debugging, Subject},
    platform::Profile,
};

/// Whether the target ships a symbols archive, for which the build needs LLVM's tools.
pub fn ships_symbols(_debugging: &Debugging, _subject: &Subject<'_>) -> bool {
    false
}

/// The flags that begin each of the target's invocations.
pub fn profile_flags(_debugging: &Debugging, subject: &Subject<'_>, _compiler: Compiler) -> Vec<Flag> {
    match subject.profile {
        Profile::Release => ["-c", "opt"].map(|flag| Flag::new(flag, "the release profile")).into(),
        Profile::Debug => ["-c", "dbg", "--strip=never"].map(|flag| Flag::new(flag, "the debug profile")).into(),
    }
}
