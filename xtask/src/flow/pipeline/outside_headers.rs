//! The headers that flags bring in from outside the work tree.
//!
//! Bazel does not watch them, so Slipway does. A generated toolchain lets a source include these and no others.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    bazel,
    package::headers,
    recipe::plan::Invocation,
    source,
    util::{digest::Sha256, files},
};

/// Each folder on the include path, and each header that is forced in, with those beside it that it includes.
pub fn of(invocation: &Invocation) -> Result<BTreeSet<Utf8PathBuf>> {
    let mut found = BTreeSet::new();
    let mut waiting = bazel::include_paths(invocation);
    while let Some(path) = waiting.pop() {
        if path.exists() && found.insert(path.clone()) && path.is_file() {
            let included = headers::quoted_includes(&fs_err::read(&path)?);
            waiting.extend(included.iter().map(|name| files::plain(&path.with_file_name(name))));
        }
    }
    Ok(found)
}

/// The paths that the toolchain must allow. A folder that holds `output_base` gets another name, in the flags too.
///
/// Bazel would otherwise take every header of the work tree for the system's, and notice no change to one.
pub fn allow(invocation: &mut Invocation, output_base: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let mut allowed = Vec::new();
    for path in of(invocation)? {
        if !files::real(output_base)?.starts_with(&path) && !output_base.starts_with(&path) {
            allowed.push(path);
            continue;
        }
        let link = output_base.join(format!("slipway-include-{}", Sha256::of(path.as_str()).short()));
        if !link.is_symlink() {
            fs_err::create_dir_all(output_base)?;
            source::make_link(path.as_str(), &link)?;
        }
        for flag in &mut invocation.flags {
            if let Some(option) = flag.text.trim_end_matches(['/', '.']).strip_suffix(path.as_str()) {
                flag.text = format!("{option}{link}");
            }
        }
        allowed.push(link);
    }
    Ok(allowed)
}
