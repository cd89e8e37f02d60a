//! Picks the library among the files that a label made.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::events::Groups;
use crate::{formats::platform::Os, recipe::matrix::LibraryKind, util::text::list};

/// Files in Bazel's output tree, which its next run may replace.
pub struct Products {
    pub file: Utf8PathBuf,
    pub import_library: Option<Utf8PathBuf>,
    pub pdb: Option<Utf8PathBuf>,
}

pub fn pick(label: &str, kind: LibraryKind, os: Os, groups: &Groups) -> Result<Products> {
    let group = |name: &str| groups.get(name).map_or(&[][..], Vec::as_slice);
    let made = group("default");
    let extensions = extensions(kind, os);
    let is_wanted = |file: &&Utf8PathBuf| match extensions {
        [] => file.extension().is_none(),
        _ => has_extension(file, extensions),
    };
    let libraries: Vec<&Utf8PathBuf> = made.iter().filter(is_wanted).collect();
    let [library] = libraries[..] else {
        bail!(
            "`{label}` must make exactly one {}, but it made [{}]; correct the library's `label` or `kind`",
            extensions.first().map_or("program".to_owned(), |extension| format!(".{extension} file")),
            list(made.iter().filter_map(|file| file.file_name())),
        );
    };
    let mut products = Products { file: library.clone(), import_library: None, pdb: None };
    if os == Os::Windows && matches!(kind, LibraryKind::Shared | LibraryKind::Executable) {
        let find = |group_name: &str, extension: &str| {
            group(group_name).iter().chain(made).find(|file| file.extension() == Some(extension)).cloned()
        };
        products.import_library = find("interface_library", "lib").filter(|_| kind == LibraryKind::Shared);
        products.pdb = find("pdb_file", "pdb");
    }
    Ok(products)
}

/// Whether these could be the outputs of a plain `cc_library`: an archive, or nothing if it has only dependencies.
pub fn may_be_cc_library(kind: LibraryKind, os: Os, groups: &Groups) -> bool {
    let made = groups.get("default").map_or(&[][..], Vec::as_slice);
    let is_archive = |file: &Utf8PathBuf| {
        has_extension(file, extensions(LibraryKind::Static, os)) && !file.as_str().ends_with(".if.lib")
    };
    matches!(kind, LibraryKind::Shared | LibraryKind::Static) && (made.is_empty() || made.iter().any(is_archive))
}

fn extensions(kind: LibraryKind, os: Os) -> &'static [&'static str] {
    match (kind, os) {
        (LibraryKind::Shared, Os::Windows) => &["dll"],
        (LibraryKind::Shared, Os::Macos | Os::Ios) => &["dylib", "so"],
        (LibraryKind::Shared, Os::Linux | Os::Android) => &["so"],
        (LibraryKind::Static, _) => &["a", "lo", "lib"],
        (LibraryKind::Framework, _) => &["zip"],
        (LibraryKind::Aar, _) => &["aar"],
        (LibraryKind::Executable, Os::Windows) => &["exe"],
        (LibraryKind::Executable, Os::Linux | Os::Macos | Os::Ios | Os::Android) => &[],
    }
}

/// A version may follow the extension, as in `libz.so.1.3`.
fn has_extension(file: &Utf8Path, extensions: &[&str]) -> bool {
    let unversioned = file.as_str().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    unversioned.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick_among(files: &[&str], os: Os) -> Result<Products> {
        let groups = Groups::from([("default".to_owned(), files.iter().map(Utf8PathBuf::from).collect())]);
        pick("//:z", LibraryKind::Shared, os, &groups)
    }

    #[test]
    fn the_one_library_is_taken_and_two_are_refused() {
        assert_eq!(pick_among(&["libz.a", "libz.so.1.3"], Os::Linux).unwrap().file, "libz.so.1.3");
        assert_eq!(pick_among(&["z.dll", "z.pdb"], Os::Windows).unwrap().pdb.unwrap(), "z.pdb");
        assert!(pick_among(&["liby.so", "libz.so"], Os::Linux).is_err());
    }
}
