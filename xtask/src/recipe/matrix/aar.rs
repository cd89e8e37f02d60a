//! A library's `aar` key: the parts from which Slipway assembles an Android archive.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JavaPackage, Name, When, validate::label_problem};
use crate::util::{files::RelPath, keywords::written_as_text};

/// Paths are in the source. Of several parts, later ones replace single values and add to lists.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AarParts {
    #[serde(default)]
    pub when: When,
    /// The manifest's package, which no other AAR may have.
    pub package: Option<JavaPackage>,
    /// A manifest whose entries are kept.
    pub manifest: Option<RelPath>,
    /// The file name of the JNI library. Default: Bazel's.
    pub library: Option<Name>,
    /// The Java sources whose classes ship: files, folders, or the labels of filegroups.
    #[serde(default)]
    pub java: Vec<JavaSources>,
    /// Jars and folders of sources that the Java code refers to. They do not ship.
    #[serde(default)]
    pub class_path: Vec<RelPath>,
    /// Files of ProGuard rules for the app.
    #[serde(default)]
    pub proguard: Vec<RelPath>,
    /// Entry headers for its `headers` folder. Default: the target's, if it has a JNI library.
    #[serde(default)]
    pub headers: Vec<RelPath>,
}

impl AarParts {
    pub fn join<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for part in parts.cloned() {
            all.package = part.package.or(all.package);
            all.manifest = part.manifest.or(all.manifest);
            all.library = part.library.or(all.library);
            all.java.extend(part.java);
            all.class_path.extend(part.class_path);
            all.proguard.extend(part.proguard);
            all.headers.extend(part.headers);
        }
        all
    }
}

#[derive(Debug, Clone)]
pub enum JavaSources {
    Label(String),
    Path(RelPath),
}

impl std::str::FromStr for JavaSources {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.contains("//") && !text.starts_with([':', '@']) {
            return text.parse().map(Self::Path);
        }
        label_problem(text).map_or_else(|| Ok(Self::Label(text.to_owned())), Err)
    }
}

impl std::fmt::Display for JavaSources {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Label(label) => label.fmt(f),
            Self::Path(path) => path.fmt(f),
        }
    }
}

written_as_text!(JavaSources, "a path in the source, or the label of a filegroup");
