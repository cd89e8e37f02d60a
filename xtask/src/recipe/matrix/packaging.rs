//! The `package` key: what goes into archives beside the libraries.

use std::{fmt, str::FromStr};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Name, Subject, When};
use crate::util::{
    files::RelPath,
    keywords::{keywords, written_as_text},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Packaging {
    /// Ask Bazel which repositories the libraries link, and ship their licences.
    #[serde(default)]
    pub notices: bool,
    /// The SPDX expression of each linked repository, by its name in Bazel.
    #[serde(default)]
    pub licenses: IndexMap<String, String>,
    /// The licence text of a linked repository that has none of its own, as a path in the source.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub license_files: IndexMap<String, RelPath>,
    /// The name for CMake's `find_package`. Default: the matrix's `name`.
    pub cmake_name: Option<Name>,
    /// Ends the names of Windows libraries in the debug profile, as `d` does in `hellod.dll`.
    pub debug_postfix: Option<Postfix>,
    /// Begins each Apple framework's bundle identifier. Default: `org.` and the matrix's `name`.
    pub bundle_id_prefix: Option<Name>,
    /// Applied in order to the targets that match.
    #[serde(default)]
    pub rules: Vec<PackageRule>,
}

impl Packaging {
    pub fn whens(&self) -> Vec<&When> {
        self.rules.iter().map(|rule| &rule.when).collect()
    }

    pub fn rules_for(&self, subject: &Subject<'_>) -> Vec<&PackageRule> {
        self.rules.iter().filter(|rule| rule.when.matches(subject)).collect()
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PackageRule {
    #[serde(default)]
    pub when: When,
    /// A note for the next maintainer.
    pub why: Option<String>,
    /// Options that CMake and pkg-config give the consumer's linker, one word each.
    #[serde(default)]
    pub link_options: Vec<Word>,
    /// System libraries that the consumer must link too, such as `m` or `ws2_32`.
    #[serde(default)]
    pub link_libraries: Vec<Word>,
    /// Macros that CMake and pkg-config define for the consumer: `NAME` or `NAME=value`.
    #[serde(default)]
    pub defines: Vec<Word>,
    /// Source folders that `#include` searches. Their headers move to the top of `include/`.
    #[serde(default)]
    pub header_roots: Vec<RelPath>,
    /// Edits to the packaged headers. The build does not see them.
    #[serde(default)]
    pub replace_in_headers: Vec<HeaderEdit>,
    /// Each entry header must compile alone in all of these. Default: as C++, or else as C. `[]` checks nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_languages: Option<Vec<Language>>,
    /// Link a small program against the finished archive, and run it where that is possible. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_test: Option<bool>,
    /// A C or C++ file of your own for that program, relative to the matrix. It must exit with 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consumer: Option<RelPath>,
    /// Apple's privacy manifest in the source. `{framework}` stands for each library's name.
    pub privacy_manifest: Option<RelPath>,
}

keywords! {
    /// For Apple's systems, these mean Objective-C and Objective-C++.
    Language, "language" {
        C = "c",
        Cxx = "c++" | "cxx" | "cpp",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HeaderEdit {
    /// Paths under `include/`. `*` works. Default: all.
    pub files: Option<String>,
    /// Exact text. It must occur at least once.
    pub find: String,
    /// What it becomes.
    pub with: String,
}

/// Text that means the same in a CMake list and in a pkg-config file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word(String);

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for Word {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty()
            || text.contains(|c: char| c == ';' || c.is_control())
            || text.contains("$<")
            || text.contains("${")
        {
            return Err(format!(
                "`{}` cannot be passed to a consumer's build; write one option an item, without `;`, `$<` or `${{`",
                text.escape_debug()
            ));
        }
        Ok(Self(text.to_owned()))
    }
}

written_as_text!(Word, "one option, without `;`, `$<` or `${`");

/// The end of a file name's stem: `d`, `_d` or `-debug`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Postfix(String);

impl fmt::Display for Postfix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for Postfix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if (1..=32).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            Ok(Self(text.to_owned()))
        } else {
            Err(format!("`{text}` cannot end a library's name; use up to 32 letters, digits, `_` or `-`"))
        }
    }
}

written_as_text!(Postfix, "letters, digits, `_` or `-`");
