//! Picks from the upstream's tags the releases that are worth adding to the matrix.

use anyhow::Result;

use crate::{
    formats::version::{Scheme, Upstream},
    recipe::matrix::UpstreamSpec,
    util::{error::usage, text},
};

/// Newest first, each with one of its tags. Fails if no tag names a version, since news would then go unseen.
pub(super) fn new_releases(upstream: &UpstreamSpec, tags: &[String]) -> Result<Vec<(Upstream, String)>> {
    let mut releases: Vec<(Upstream, String)> =
        tags.iter().filter_map(|tag| Some((upstream.version_of(tag)?, tag.clone()))).collect();
    if releases.is_empty() {
        return Err(usage(none_understood(upstream, tags)));
    }
    releases.retain(|(version, _)| !version.is_prerelease());
    // Of `v1.3` and `v1.3.0`, the longer stays.
    releases.sort_by(|a, b| b.cmp(a));
    releases.dedup_by(|a, b| a.0.semver() == b.0.semver());

    let listed: Vec<&Upstream> = upstream.versions.keys().collect();
    let is_listed_tag = |tag: &String| upstream.versions.values().any(|pin| pin.tag.as_ref() == Some(tag));
    releases.retain(|(version, tag)| is_newer(version, &listed) && !is_listed_tag(tag));
    Ok(releases)
}

fn none_understood(upstream: &UpstreamSpec, tags: &[String]) -> String {
    if tags.is_empty() {
        return "`upstream.git` has no tags, so no release would ever be noticed; name the repository that has them"
            .to_owned();
    }
    format!(
        "no tag of `upstream.git` ({}) names a version like the matrix's ({}), so no release would ever be noticed; \
         spell the versions as the tags do, and set `upstream.tag` to the tags' pattern, as in \"release-{{version}}\"",
        text::some_of(tags.iter().rev(), 5),
        text::some_of(upstream.versions.keys(), 2),
    )
}

/// Above all that the matrix has, or above all that it has of the same line. Other gaps were left on purpose.
fn is_newer(version: &Upstream, listed: &[&Upstream]) -> bool {
    let alike = || listed.iter().filter(|other| other.is_numbered_like(version));
    let highest = alike().filter(|other| is_in_line_of(version, other)).max().or(alike().max());
    highest.is_none_or(|highest| version.precedence() > highest.precedence())
}

/// A line is the versions that differ only from this one's last number on: 2.19.x, or 20250814.x. Dates have none.
fn is_in_line_of(version: &Upstream, other: &Upstream) -> bool {
    let mut line = version.parts();
    line.pop();
    let numbers = other.semver();
    version.scheme() != Scheme::DashedDate && [numbers.major, numbers.minor].starts_with(&line)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `versions` and `tags` have spaces between. `more` is further keys of `upstream`.
    fn news(versions: &str, more: &str, tags: &str) -> Result<String> {
        let pins = versions.split(' ').map(|version| format!("  {version}: {{ bazel: 7.4.1 }}\n"));
        let upstream = serde_yaml::from_str(&format!("versions:\n{}{more}", pins.collect::<String>()))?;
        let tags: Vec<String> = tags.split_whitespace().map(str::to_owned).collect();
        Ok(text::list(new_releases(&upstream, &tags)?.into_iter().map(|(_, tag)| tag)))
    }

    #[test]
    fn a_release_is_new_above_the_matrix_or_above_its_own_line() {
        let tags = "v2.9.0 v2.9.1 v2.9.3 v2.10.0 v2.12.0 2.12.0 v2.13.0-rc1 nightly";
        assert_eq!(news("2.9.1 2.11.0", "", tags).unwrap(), "v2.12.0, v2.9.3");
        let tags = "20200225 20250127.1 20250127.2 20250512.0 20260107.0 20260107.rc1";
        assert_eq!(news("20250127.1 20250814.1", "", tags).unwrap(), "20260107.0, 20250127.2");
        let tags = "2025-07-17 2025-07-22 2025-11-05 abseil.old";
        assert_eq!(news("2025-07-17 2025-08-12", "", tags).unwrap(), "2025-11-05");
    }

    #[test]
    fn two_numbers_are_a_release_but_floating_and_nightly_tags_are_not() {
        let tags = "v1.3 v1.3.1 v1.4 v1.5 v1.5.0 v2 20250814 2025-08-12";
        assert_eq!(news("1.3.1", "", tags).unwrap(), "v1.5.0, v1.4");
    }

    #[test]
    fn a_template_picks_the_tags_and_a_listed_versions_own_tag_is_no_news() {
        let more = "  1.1.0: { tag: go/v1.1.1, bazel: 7.4.1 }\ntag: go/v{version}";
        assert_eq!(news("1.0.0", more, "v1.3.0 go/v1.1.1 go/v1.2.0").unwrap(), "go/v1.2.0");
    }

    #[test]
    fn tags_that_name_no_version_are_an_error() {
        for tags in ["", "release-1.2.0 nightly", "2025-08-12"] {
            assert!(news("1.1.0", "", tags).unwrap_err().to_string().contains("ever be noticed"), "{tags}");
        }
    }
}
