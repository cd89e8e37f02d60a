//! Reads the `.pc` files that Slipway wrote, as pkg-config would.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

pub struct Package {
    pub name: String,
    pub cflags: Vec<String>,
    pub libs: Vec<String>,
    lib_folder: Utf8PathBuf,
}

impl Package {
    pub fn flags(&self) -> Vec<String> {
        [self.cflags.as_slice(), &self.libs].concat()
    }

    /// A static library is given by its path, and a shared one by `-L` and `-l`.
    pub fn static_library(&self) -> Option<&str> {
        self.libs.iter().map(String::as_str).find(|word| word.starts_with(self.lib_folder.as_str()))
    }

    pub fn import_library(&self) -> Option<Utf8PathBuf> {
        let name = self.libs.get(1)?.strip_prefix("-l")?;
        let file = name.strip_prefix(':').map_or_else(|| format!("{name}.lib"), str::to_owned);
        Some(self.lib_folder.join(file)).filter(|file| file.extension() == Some("lib") && file.is_file())
    }
}

/// In the order of their names. `root` is the unpacked archive.
pub fn read_all(root: &Utf8Path) -> Result<Vec<Package>> {
    let (lib_folder, include_folder) = (root.join("lib"), root.join("include"));
    let Ok(files) = lib_folder.join("pkgconfig").read_dir_utf8() else { return Ok(Vec::new()) };
    let mut packages = Vec::new();
    for file in files {
        let file = file?.into_path();
        let text = fs_err::read_to_string(&file)?;
        let words = |field: &str| -> Result<Vec<String>> {
            let line = text.lines().find_map(|line| line.strip_prefix(field)).unwrap_or_default();
            let words = shlex::split(line).with_context(|| format!("pkg-config could not read `{field}{line}`"))?;
            let filled = |word: &String| {
                word.replace("${libdir}", lib_folder.as_str()).replace("${includedir}", include_folder.as_str())
            };
            Ok(words.iter().map(filled).collect())
        };
        let name = file.file_stem().unwrap_or_default().to_owned();
        packages.push(Package {
            name,
            cflags: words("Cflags:")?,
            libs: words("Libs:")?,
            lib_folder: lib_folder.clone(),
        });
    }
    packages.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(packages)
}
