//! How each system names a library's file.

use crate::{
    formats::{platform::Os, version::Dotted},
    recipe::matrix::LibraryKind,
};

/// The name that a library ships under. `given` is the matrix's `name`, and `original` the file that was built.
pub fn shipped(given: Option<&str>, original: &str, kind: LibraryKind, os: Os) -> String {
    // Bazel marks an `alwayslink` archive with `.lo`, which no linker looks for.
    let usual =
        original.strip_suffix(".lo").map_or_else(|| original.replace(".lo.lib", ".lib"), |it| format!("{it}.a"));
    let Some(given) = given else { return usual };
    if !is_stem(given) {
        return given.to_owned();
    }
    let with_prefix = format!("lib{}", without_prefix(given));
    match (kind, os) {
        (LibraryKind::Executable, _) => given.to_owned(),
        (LibraryKind::Aar, _) => format!("{given}.aar"),
        (LibraryKind::Framework, _) => format!("{given}.framework"),
        (LibraryKind::Static, _) if usual.ends_with(".lib") => format!("{given}.lib"),
        (LibraryKind::Static, _) => format!("{with_prefix}.a"),
        (LibraryKind::Shared, Os::Windows) => format!("{given}.dll"),
        (LibraryKind::Shared, Os::Macos | Os::Ios) => format!("{with_prefix}.dylib"),
        (LibraryKind::Shared, Os::Linux | Os::Android) => format!("{with_prefix}.so"),
    }
}

/// `snappy` and `glib-2.0` are stems. `libz.so.1` is not.
fn is_stem(name: &str) -> bool {
    name.split('.').skip(1).all(|part| part.starts_with(|c: char| c.is_ascii_digit()))
}

/// A shared library's name with a version in it. Android and iOS would not load such a file, and Windows has no such names.
pub fn versioned(name: &str, version: &Dotted, os: Os) -> String {
    match (os, name.strip_suffix(".dylib")) {
        (Os::Linux, _) => format!("{}.{version}", unversioned(name).unwrap_or(name)),
        (Os::Macos, Some(stem)) => format!("{stem}.{version}.dylib"),
        (Os::Macos | Os::Ios | Os::Android | Os::Windows, _) => name.to_owned(),
    }
}

/// `libz.so`, of `libz.so.1`.
pub fn unversioned(name: &str) -> Option<&str> {
    name.find(".so.").map(|at| &name[..at + ".so".len()])
}

/// `hello`, of `libhello.so.1`, `libhello.1.dylib`, `hello.dll` or `hello.framework`.
pub fn bare_name(file_name: &str) -> &str {
    if let Some(framework) = file_name.strip_suffix(".framework") {
        return framework;
    }
    let (stem, extension) = file_name.split_once(".so.").or(file_name.rsplit_once('.')).unwrap_or((file_name, ""));
    let is_digit = |c: char| c.is_ascii_digit();
    without_prefix(match stem.split_once('.') {
        // In `libglib-2.0.dylib`, the number is part of the name.
        Some((name, version)) if extension == "dylib" && version.starts_with(is_digit) && !name.contains('-') => name,
        _ => stem,
    })
}

fn without_prefix(stem: &str) -> &str {
    stem.strip_prefix("lib").filter(|rest| !rest.is_empty()).unwrap_or(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_is_spelt_for_each_system_and_a_file_name_is_kept() {
        let everywhere =
            |given| Vec::from_iter(Os::ALL.iter().map(|os| shipped(Some(given), "x", LibraryKind::Shared, *os)));
        assert_eq!(
            everywhere("z-1.0"),
            ["libz-1.0.so", "z-1.0.dll", "libz-1.0.dylib", "libz-1.0.dylib", "libz-1.0.so"]
        );
        assert_eq!(everywhere("libz")[..2], ["libz.so", "libz.dll"]);
        assert_eq!(everywhere("libz.so.1"), ["libz.so.1"; 5]);
        let of_windows = |built| shipped(Some("z"), built, LibraryKind::Static, Os::Windows);
        assert_eq!([of_windows("x.lo.lib"), of_windows("libx.lo")], ["z.lib", "libz.a"]);
    }

    #[test]
    fn a_version_is_no_part_of_the_bare_name() {
        let one = Dotted::new([1]);
        let names = [versioned("libz.so.7", &one, Os::Linux), versioned("libz.dylib", &one, Os::Macos)];
        assert_eq!(names, ["libz.so.1", "libz.1.dylib"]);
        assert_eq!(versioned("libz.so", &one, Os::Android), "libz.so");
        assert_eq!([&names[0], &names[1], "libglib-2.0.dylib"].map(bare_name), ["z", "z", "glib-2.0"]);
    }

    #[test]
    fn a_bare_name_has_no_prefix_extension_or_version() {
        for name in ["libhello.so", "libhello.so.1.2", "hello.dll", "libhello.a", "hello.framework", "hello"] {
            assert_eq!(bare_name(name), "hello", "{name}");
        }
        assert_eq!(bare_name("libhello.framework"), "libhello");
        assert_eq!(bare_name("lib.so"), "lib");
    }

    #[test]
    fn an_alwayslink_archive_gets_the_usual_extension() {
        assert_eq!(
            ["liba.lo", "a.lo.lib", "liba.so"].map(|built| shipped(None, built, LibraryKind::Static, Os::Linux)),
            ["liba.a", "a.lib", "liba.so"]
        );
    }
}
