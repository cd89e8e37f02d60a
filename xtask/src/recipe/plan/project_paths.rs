//! `{project}`, which stands for the matrix's folder in flags and variables.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

const PLACEHOLDER: &str = "{project}";

/// What one invocation's placeholders became.
#[derive(Debug, Clone, Default)]
pub struct ProjectPaths {
    /// Each text as the matrix has it, by what it became.
    written: BTreeMap<String, String>,
    /// The files and folders that the texts name.
    named: BTreeSet<Utf8PathBuf>,
}

impl ProjectPaths {
    pub(super) fn fill_in(&mut self, text: &mut String, project: &Utf8Path) {
        if !text.contains(PLACEHOLDER) {
            return;
        }
        for rest in text.split(PLACEHOLDER).skip(1) {
            // A path ends where a list of options or of folders would go on.
            let path = rest.split([',', ':', ';', '"', '\'']).next().unwrap_or_default().trim_start_matches('/');
            self.named.insert(if path.is_empty() { project.to_owned() } else { project.join(path) });
        }
        let filled = text.replace(PLACEHOLDER, project.as_str());
        self.written.insert(filled.clone(), std::mem::replace(text, filled));
    }

    /// A flag or a variable's value, the same in every checkout.
    pub fn as_written<'a>(&'a self, text: &'a str) -> &'a str {
        self.written.get(text).map_or(text, String::as_str)
    }

    pub fn named(&self) -> impl Iterator<Item = &Utf8Path> {
        self.named.iter().map(Utf8PathBuf::as_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filled_text_remembers_how_it_was_written_and_what_it_names() {
        let written = "--linkopt=-Wl,--version-script,{project}/a b.map,-L{project}";
        let (mut paths, mut flag) = (ProjectPaths::default(), written.to_owned());
        paths.fill_in(&mut flag, "/p".into());
        assert_eq!(flag, "--linkopt=-Wl,--version-script,/p/a b.map,-L/p");
        assert_eq!(paths.as_written(&flag), written);
        assert_eq!(Vec::from_iter(paths.named()), ["/p", "/p/a b.map"].map(Utf8Path::new));
    }
}
