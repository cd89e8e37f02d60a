//! The files that Slipway, Bazel, git, Python and editors leave in a tree.

use camino::Utf8Path;

use super::walk::Found;
pub(super) use crate::util::files::is_personal;
use crate::{recipe::plan::GENERATED, store::cache::TAG_FILE, util::files::is_clutter};

/// Bazel rewrites this as it pleases.
pub const BAZEL_LOCK: &str = "MODULE.bazel.lock";

/// Whether this is one of the links to its outputs that Bazel makes.
pub fn is_bazel_link(found: &Found) -> bool {
    found.metadata.is_symlink() && found.name().starts_with("bazel-")
}

/// Whether this is the cache of any tool, Slipway's among them.
pub fn is_cache(path: &Utf8Path, found: &Found) -> bool {
    found.metadata.is_dir() && path.join(TAG_FILE).exists()
}

/// Whether a file that neither the source nor a patch has was left by a tool, and so is no one's edit.
pub fn is_left_by_tool(root: &Utf8Path, found: &Found) -> bool {
    let path = found.path.as_str();
    is_bazel_link(found) || has_tool_name(path) || (path == "MODULE.bazel" && has_only_comments(&root.join(path)))
}

fn has_tool_name(path: &str) -> bool {
    path == BAZEL_LOCK || is_clutter(path) || path.split('/').next() == Some(GENERATED)
}

/// Bazel writes a `MODULE.bazel` of comments where there is none.
fn has_only_comments(file: &Utf8Path) -> bool {
    let Ok(text) = std::fs::read_to_string(file) else { return false };
    text.lines().all(|line| line.starts_with('#') || line.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tools_name_must_match_whole() {
        for path in ["MODULE.bazel.lock", "a/__pycache__/b.pyc", ".git/HEAD", "a/.b.swp", "a.cc~"] {
            assert!(has_tool_name(path), "{path}");
        }
        for path in ["a/MODULE.bazel.lock", ".gitignore", "a.idea/b", "~a"] {
            assert!(!has_tool_name(path), "{path}");
        }
    }
}
