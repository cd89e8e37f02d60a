//! The one place that guesses from a file's name what the file is for, or that it uses OpenCL.
//!
//! Records and matrices state these facts. A guess only reads what does not: a record without `roles`, a target
//! without `opencl: true`, and files that come with no record. Stored files rely on these rules, so never change one.

use super::dist::Role;
use crate::formats::binary::Slice;

/// Whether this is a symbols archive, or a path that leads through one.
pub fn is_symbols_archive(path: &str) -> bool {
    path.contains("-symbols.")
}

/// The role of one of a bundle's assets.
pub(super) fn role_in_bundle(file_name: &str) -> Role {
    if file_name.ends_with(".swift") { Role::SwiftManifest } else { Role::Package }
}

/// The target whose release archive this is. `prefix` is `<name>-<release>-`.
pub fn target_of_archive<'a>(file_name: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = file_name.strip_prefix(prefix)?;
    let target = rest.strip_suffix(".tgz").or(rest.strip_suffix(".zip"))?;
    let is_other_asset = ["-symbols", "-debug", ".xcframework"].iter().any(|suffix| target.ends_with(suffix));
    (!is_other_asset && target != "unity").then_some(target)
}

/// Whether Slipway could have made this file for a target or a bundle. `stem` is `<name>-<release>`.
pub fn is_asset(file_name: &str, stem: &str) -> bool {
    let is_archive = [".tgz", ".zip", ".aar"].iter().any(|extension| file_name.ends_with(extension));
    file_name == "Package.swift" || (file_name.starts_with(stem) && is_archive)
}

impl Slice {
    /// Whether its content shows that it uses OpenCL, or its `file_name` has the word `gpu`.
    pub fn may_use_opencl(&self, file_name: &str) -> bool {
        self.uses_opencl() || file_name.split(['_', '-', '.']).any(|word| word == "gpu")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_and_swift_manifests_are_known_by_name() {
        assert!(is_symbols_archive("a-1-linux-symbols.tgz") && is_symbols_archive("a-1-win-symbols.zip!a.pdb"));
        assert!(!is_symbols_archive("a-symbols-1-linux.tgz"));
        assert_eq!(["Package.swift", "a-1.aar"].map(role_in_bundle), [Role::SwiftManifest, Role::Package]);
    }

    #[test]
    fn only_a_release_archive_names_a_target() {
        assert_eq!(target_of_archive("a-1-linux-gpu.tgz", "a-1-"), Some("linux-gpu"));
        assert_eq!(target_of_archive("a-1-ios.zip", "a-1-"), Some("ios"));
        for name in
            ["a-1-ios-symbols.zip", "a-1-ios-debug.zip", "a-1-A.xcframework.zip", "a-1-unity.tgz", "b-1-ios.zip"]
        {
            assert_eq!(target_of_archive(name, "a-1-"), None, "{name}");
        }
    }

    #[test]
    fn an_asset_is_an_archive_of_this_release_or_the_swift_manifest() {
        let names = ["a-1.aar", "Package.swift", "a-1-manual.pdf", "models.zip"];
        assert_eq!(names.map(|name| is_asset(name, "a-1")), [true, true, false, false]);
    }

    #[test]
    fn only_the_whole_word_gpu_suggests_opencl() {
        let names = ["liba_gpu.so", "a-gpu-api.so", "libgputils.so"];
        assert_eq!(names.map(|name| Slice::default().may_use_opencl(name)), [true, true, false]);
    }
}
