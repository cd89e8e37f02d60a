//! `bundles.xcframework.link`: what an app must link with an xcframework, where its binary does not show it.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Name, OneOrMany};
use crate::{formats::platform::Os, util::text::suggest};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkRule {
    /// The xcframeworks that need these.
    pub xcframework: OneOrMany<Name>,
    /// Default: both iOS and macOS.
    #[serde(default)]
    pub os: OneOrMany<Os>,
    /// Other xcframeworks of the bundle.
    #[serde(default)]
    pub depends: OneOrMany<Name>,
    /// System libraries, without `lib`: `c++`, `z`.
    #[serde(default)]
    pub libraries: OneOrMany<String>,
    /// System frameworks, such as Metal.
    #[serde(default)]
    pub frameworks: OneOrMany<Name>,
}

impl LinkRule {
    pub fn applies_to(&self, xcframework: &str, os: Os) -> bool {
        self.xcframework.iter().any(|name| **name == *xcframework) && (self.os.is_empty() || self.os.contains(&os))
    }

    /// The key whose value is wrong, and why. `listed` is empty where the xcframeworks are named after the libraries.
    pub(super) fn check<T>(&self, listed: &IndexMap<Name, T>) -> Result<(), (&'static str, String)> {
        for (key, names) in [("xcframework", &self.xcframework), ("depends", &self.depends)] {
            if let Some(unknown) = names.iter().find(|name| !listed.is_empty() && !listed.contains_key(*name)) {
                return Err((key, format!("unknown xcframework `{unknown}`; {}", suggest(unknown, listed.keys()))));
            }
        }
        if let Some(os) = self.os.iter().find(|os| !os.is_apple()) {
            return Err(("os", format!("{os} has no xcframeworks; write `ios` or `macos`")));
        }
        let is_bare = |name: &str| {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "+._-".contains(c));
            let is_file_name = [".tbd", ".dylib", ".a"].iter().any(|extension| name.ends_with(extension));
            is_plain && !is_file_name && name.starts_with(char::is_alphanumeric) && !name.starts_with("lib")
        };
        if let Some(name) = self.libraries.iter().find(|name| !is_bare(name)) {
            return Err(("libraries", format!("`{name}` is not a library's bare name; write `z` for libz.tbd")));
        }
        match self.frameworks.iter().find_map(|name| name.strip_suffix(".framework")) {
            Some(bare) => Err(("frameworks", format!("write `{bare}`, without `.framework`"))),
            None => Ok(()),
        }
    }
}
