//! Which DLL gets which name.

use anyhow::{Result, anyhow};

use super::Changes;
use crate::util::{error::usage, files::RelPath};

/// How the import library of `NAME.dll` is spelt: by MSVC, Bazel, Rust and MinGW.
const IMPORT_LIBRARIES: [(&str, &str); 6] =
    [("", ".lib"), ("", ".if.lib"), ("", ".dll.if.lib"), ("", ".dll.lib"), ("", ".dll.a"), ("lib", ".dll.a")];

/// Old and new file names. Old ones match in any letter case, as they do on Windows.
#[derive(Debug, Clone, Default)]
pub struct Renames(Vec<(String, String)>);

impl Renames {
    pub fn new(pairs: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let mut renames = Self::default();
        for (old, new) in pairs {
            check(&old)?;
            check(&new)?;
            if renames.get(&old).is_some() {
                return Err(usage(format!("`{old}` is renamed twice; give it one new name")));
            }
            if let Some((other, _)) = renames.0.iter().find(|(_, taken)| taken.eq_ignore_ascii_case(&new)) {
                return Err(usage(format!("`{other}` and `{old}` would both be `{new}`; give each its own name")));
            }
            renames.0.push((old, new));
        }
        Ok(renames)
    }

    /// The new name of a DLL, if it has one.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(old, _)| old.eq_ignore_ascii_case(name)).map(|(_, new)| new.as_str())
    }

    pub fn old_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(old, _)| old.as_str())
    }

    /// As [`Self::get`], for a name in a binary. The loader adds `.dll` to one that has no extension.
    pub fn of_reference(&self, name: &str) -> Option<&str> {
        if name.contains('.') { self.get(name) } else { self.get(&format!("{name}.dll")) }
    }

    /// The new name without its extension, for an old one without.
    pub(super) fn of_stem(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(old, _)| stem(old).eq_ignore_ascii_case(name)).map(|(_, new)| stem(new))
    }

    /// A file's path after renaming. `changes` says which DLLs it is an import library of.
    pub(super) fn path_of(&self, path: &RelPath, changes: &Changes) -> Result<RelPath> {
        let name = path.file_name();
        let new_name = match self.get(name) {
            Some(new_name) => Some(new_name.to_owned()),
            None => changes.import_library.iter().find_map(|dll| self.of_import_library(name, dll)),
        };
        let folder = path.as_str().strip_suffix(name).unwrap_or_default();
        format!("{folder}{}", new_name.as_deref().unwrap_or(name)).parse().map_err(|error: String| anyhow!(error))
    }

    /// The new name of the import library `name`, if it is named after `dll`.
    fn of_import_library(&self, name: &str, dll: &str) -> Option<String> {
        let (prefix, suffix) = IMPORT_LIBRARIES
            .iter()
            .find(|(prefix, suffix)| format!("{prefix}{}{suffix}", stem(dll)).eq_ignore_ascii_case(name))?;
        Some(format!("{prefix}{}{suffix}", stem(self.of_reference(dll)?)))
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn check(name: &str) -> Result<()> {
    let is_allowed = |c: char| (c == ' ' || c.is_ascii_graphic()) && !r#"/\:*?"<>|"#.contains(c);
    let has_extension = name.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && !end.is_empty());
    let problem = if !name.chars().all(is_allowed) || name.trim() != name {
        "Windows looks for an import by a plain ASCII file name, without a folder"
    } else if !has_extension {
        "write it with its extension, as in `name.dll`"
    } else if name.len() > 255 {
        "a file name has at most 255 characters"
    } else {
        return Ok(());
    };
    Err(usage(format!("`{name}` cannot be a DLL's name; {problem}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renames(pairs: &[(&str, &str)]) -> Result<Renames> {
        Renames::new(pairs.iter().map(|(old, new)| (old.to_string(), new.to_string())))
    }

    #[test]
    fn an_import_library_follows_its_dll_only_if_it_is_named_after_it() {
        let renames = renames(&[("old.dll", "new.dll")]).unwrap();
        let changes = Changes { import_library: vec!["OLD.dll".into()], ..Changes::default() };
        let new_path = |path: &str| renames.path_of(&path.parse().unwrap(), &changes).unwrap().to_string();
        assert_eq!(new_path("bin/Old.DLL"), "bin/new.dll");
        assert_eq!(new_path("lib/old.dll.if.lib"), "lib/new.dll.if.lib");
        assert_eq!(new_path("libold.dll.a"), "libnew.dll.a");
        assert_eq!(new_path("other.lib"), "other.lib");
    }

    #[test]
    fn names_that_clash_or_that_windows_cannot_import_are_refused() {
        assert!(renames(&[("a.dll", "b.dll"), ("A.dll", "c.dll")]).is_err());
        assert!(renames(&[("a.dll", "c.dll"), ("b.dll", "C.dll")]).is_err());
        for name in ["bare", ".dll", "sub/a.dll", " a.dll", "é.dll"] {
            assert!(renames(&[("a.dll", name)]).is_err(), "{name}");
        }
    }
}
