//! The one selector for rules, patches, libraries and waivers.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::{OneOrMany, Tool};
use crate::formats::{
    platform::{Arch, Os, Profile},
    version::{Dotted, Range, Upstream},
};

/// Every key that is given must match. A list matches if any of its items does.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct When {
    /// Upstream versions.
    pub version: Option<Range>,
    /// Target names. `*` works.
    #[serde(default)]
    pub target: OneOrMany<String>,
    #[serde(default)]
    pub os: OneOrMany<Os>,
    /// For a rule's flags, the slices that get them. Elsewhere, targets that have such a slice.
    #[serde(default)]
    pub arch: OneOrMany<Arch>,
    pub profile: Option<Profile>,
    /// Versions of the tools that the build uses.
    #[serde(default)]
    pub tool: IndexMap<Tool, Range>,
}

/// What a [`When`] is checked against.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    pub version: &'a Upstream,
    pub target: &'a str,
    pub os: Os,
    pub archs: &'a [Arch],
    pub profile: Profile,
    pub tools: &'a BTreeMap<Tool, Dotted>,
}

impl When {
    pub fn matches(&self, subject: &Subject<'_>) -> bool {
        let has_tool = |(tool, range): (&Tool, &Range)| {
            subject.tools.get(tool).is_some_and(|version| range.matches(&version.semver()))
        };
        self.version.as_ref().is_none_or(|range| range.matches(subject.version.semver()))
            && is_empty_or_any(&self.os, |os| *os == subject.os)
            && is_empty_or_any(&self.arch, |arch| subject.archs.contains(arch))
            && is_empty_or_any(&self.target, |pattern| WildMatch::new(pattern).matches(subject.target))
            && self.profile.is_none_or(|profile| profile == subject.profile)
            && self.tool.iter().all(has_tool)
    }
}

fn is_empty_or_any<T>(allowed: &[T], test: impl FnMut(&T) -> bool) -> bool {
    allowed.is_empty() || allowed.iter().any(test)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_must_match_and_any_item_of_a_list() {
        let subject = Subject {
            version: &"2.16.1".parse().unwrap(),
            target: "android-gpu",
            os: Os::Android,
            archs: &["arm64".parse().unwrap()],
            profile: Profile::Release,
            tools: &BTreeMap::from([(Tool::Ndk, "25.1".parse().unwrap())]),
        };
        let matches = |yaml: &str| serde_yaml::from_str::<When>(yaml).unwrap().matches(&subject);
        assert!(
            matches("{}") && matches("{ os: [ios, android], target: '*-gpu', version: '2.16', tool: { ndk: <26 } }")
        );
        assert!(!matches("{ os: android, arch: x86_64 }") && !matches("profile: debug"));
        assert!(!matches("tool: { gcc: <99 }"), "a tool that the build does not use has no version");
    }
}
