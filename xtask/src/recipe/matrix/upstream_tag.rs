//! The tags that the upstream gives its versions.

use std::{fmt, str::FromStr};

use super::UpstreamSpec;
use crate::{
    formats::version::{Scheme, Upstream},
    util::keywords::written_as_text,
};

/// Each placeholder, and what it puts in place of the version's dots.
const PLACEHOLDERS: [(&str, &str); 3] = [("{version}", "."), ("{version:_}", "_"), ("{version:-}", "-")];

impl UpstreamSpec {
    /// The tag of a version, which the matrix need not list.
    pub fn tag_of(&self, version: &Upstream) -> String {
        if let Some(own) = self.versions.get(version).and_then(|pin| pin.tag.as_ref()) {
            return own.clone();
        }
        match (&self.tag, version.scheme()) {
            (Some(template), _) => template.fill(version),
            (None, Scheme::DashedDate | Scheme::CompactDate) => version.to_string(),
            (None, Scheme::Count | Scheme::Dotted | Scheme::Year) => format!("v{version}"),
        }
    }

    /// The version that a tag names, if it is numbered like one that the matrix lists.
    pub fn version_of(&self, tag: &str) -> Option<Upstream> {
        let version = match &self.tag {
            Some(template) => template.read(tag)?,
            None => tag.parse().ok()?,
        };
        self.versions.keys().any(|listed| listed.is_numbered_like(&version)).then_some(version)
    }
}

/// `v{version}`, `llvmorg-{version}`, `curl-{version:_}`.
#[derive(Debug, Clone)]
pub struct TagTemplate {
    before: String,
    placeholder: &'static str,
    separator: &'static str,
    after: String,
}

impl TagTemplate {
    fn fill(&self, version: &Upstream) -> String {
        format!("{}{}{}", self.before, version.to_string().replace('.', self.separator), self.after)
    }

    /// The version for which [`Self::fill`] gives this tag.
    fn read(&self, tag: &str) -> Option<Upstream> {
        let middle = tag.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        let version = middle.replace(self.separator, ".").parse().ok()?;
        (self.fill(&version) == tag).then_some(version)
    }
}

impl fmt::Display for TagTemplate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.before, self.placeholder, self.after)
    }
}

impl FromStr for TagTemplate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        for (placeholder, separator) in PLACEHOLDERS {
            if let Some((before, after)) = text.split_once(placeholder)
                && is_tag(&format!("{before}1{after}"))
            {
                return Ok(Self { before: before.to_owned(), placeholder, separator, after: after.to_owned() });
            }
        }
        Err(format!(
            "`{text}` is not a pattern of tags; write a tag with `{{version}}` once in it, as in \"release-{{version}}\""
        ))
    }
}

written_as_text!(TagTemplate, "a pattern of tags in quotes, such as \"v{version}\"");

/// Whether this is a tag that means the same to git and in a URL.
pub(super) fn is_tag(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "._-+/@".contains(c);
    let is_sound = |part: &str| !part.is_empty() && !part.starts_with(['.', '-']);
    text.chars().all(is_plain) && text.split('/').all(is_sound) && !text.contains("..")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_reads_the_tags_that_it_writes_and_no_others() {
        for (template, version, tag, other) in [
            ("{version}", "2025-08-12", "2025-08-12", "v2025-08-12"),
            ("go/cbrotli/v{version}", "1.1.0", "go/cbrotli/v1.1.0", "v1.1.0"),
            ("curl-{version:_}", "8.5.0", "curl-8_5_0", "curl-8.5.0"),
            ("release-{version:-}-lts", "74.2", "release-74-2-lts", "release-74-2"),
        ] {
            let (template, version): (TagTemplate, Upstream) = (template.parse().unwrap(), version.parse().unwrap());
            assert_eq!(template.fill(&version), tag);
            assert_eq!([template.read(tag), template.read(other)], [Some(version), None]);
        }
    }

    #[test]
    fn a_template_has_one_placeholder_and_gives_a_tag() {
        for bad in ["v", "{Version}", "{version}-{version}", "a b{version}", "--{version}", "../{version}"] {
            assert!(bad.parse::<TagTemplate>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_versions_own_tag_comes_first_and_a_date_has_no_v() {
        let upstream = |more: &str| -> UpstreamSpec {
            serde_yaml::from_str(&format!("versions: {{ 1.3: {{ tag: odd, bazel: 7.4.1 }} }}\n{more}")).unwrap()
        };
        let tags = |more| ["1.3", "1.4", "20250814.1"].map(|version| upstream(more).tag_of(&version.parse().unwrap()));
        assert_eq!(tags(""), ["odd", "v1.4", "20250814.1"]);
        assert_eq!(tags("tag: r{version}"), ["odd", "r1.4", "r20250814.1"]);
    }
}
