//! Release numbers, dotted numbers such as an OS or compiler version, and ranges of either.

mod upstream;

use std::{cmp::Ordering, fmt, str::FromStr, sync::LazyLock};

use regex::Regex;
use semver::{Version, VersionReq};

pub use self::upstream::{MAX_COMPONENT, Scheme, Stage, Upstream};
use crate::util::keywords::written_as_text;

/// The highest `-pN`: [`Release::ordered`] gives the revision two digits.
pub const MAX_REVISION: u32 = 99;

/// An upstream version and a revision, 0 for none. `2.9.1 < 2.9.1-p2 < 2.9.1-p10 < 2.10.0`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub upstream: Upstream,
    pub revision: u32,
}

impl Release {
    /// A SemVer that sorts as releases do: 2.19.0 is 2.19.100, 2.19.0-p3 is 2.19.103, and 33.0-rc1 is 33.0.100-rc.100.
    pub fn ordered(&self) -> Version {
        let (&Version { major, minor, patch, .. }, stage) = self.upstream.precedence();
        let first = Version::new(major, minor, (patch + 1) * 100);
        match stage {
            Stage::Final => Version { patch: first.patch + u64::from(self.revision), ..first },
            Stage::Prerelease { name, number } => {
                let pre = format!("{name}.{}", number * 100 + self.revision);
                Version { pre: pre.parse().expect("it is a word and a number"), ..first }
            }
        }
    }

    /// The nearest that SemVer can spell: 2025-08-12-p1 is 2025.8.12-p1. SemVer sorts it below 2025.8.12.
    pub fn spelt_as_semver(&self) -> String {
        let upstream = match self.upstream.precedence() {
            (numbers, Stage::Final) => numbers.to_string(),
            (numbers, Stage::Prerelease { name, number }) => format!("{numbers}-{name}.{number}"),
        };
        match self.revision {
            0 => upstream,
            revision => format!("{upstream}-p{revision}"),
        }
    }
}

impl From<Upstream> for Release {
    fn from(upstream: Upstream) -> Self {
        Self { upstream, revision: 0 }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.revision {
            0 => self.upstream.fmt(f),
            revision => write!(f, "{}-p{revision}", self.upstream),
        }
    }
}

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = text.parse::<Upstream>().map(Self::from);
        let has_no_suffix = whole.is_ok() || !text.contains(|c: char| c == '.' || c.is_alphabetic());
        let Some((upstream, suffix)) = text.trim().rsplit_once('-').filter(|_| !has_no_suffix) else { return whole };
        let revision = suffix
            .strip_prefix(['p', 'P'])
            .filter(|digits| !digits.starts_with(['0', '+']))
            .and_then(|digits| digits.parse().ok())
            .filter(|revision| *revision <= MAX_REVISION)
            .ok_or_else(|| format!("`{text}` is not a release; write 2.19.0, or 2.19.0-p1 up to -p{MAX_REVISION}"))?;
        Ok(Self { upstream: upstream.parse()?, revision })
    }
}

written_as_text!(Release, "a release, such as 2.19.0 or 2.19.0-p1");

/// One or more numbers with dots between: `26`, `12.0`, `2.2.5`. `12` equals `12.0`.
#[derive(Debug, Clone)]
pub struct Dotted(Vec<u32>);

impl Dotted {
    pub fn new(parts: impl Into<Vec<u32>>) -> Self {
        Self(parts.into())
    }

    /// The number at `index`, 0 past the end.
    pub fn part(&self, index: usize) -> u32 {
        self.0.get(index).copied().unwrap_or(0)
    }

    /// 12.3.0 starts with 12 and with 12.3, but not with 1.
    pub fn starts_with(&self, start: &Self) -> bool {
        start.0.iter().enumerate().all(|(index, number)| self.part(index) == *number)
    }

    /// The first three numbers.
    pub fn semver(&self) -> Version {
        Version::new(self.part(0).into(), self.part(1).into(), self.part(2).into())
    }
}

impl Ord for Dotted {
    fn cmp(&self, other: &Self) -> Ordering {
        let places = 0..self.0.len().max(other.0.len());
        places.clone().map(|i| self.part(i)).cmp(places.map(|i| other.part(i)))
    }
}

impl PartialOrd for Dotted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Dotted {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Dotted {}

impl fmt::Display for Dotted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join("."))
    }
}

impl FromStr for Dotted {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Result<_, _> = text.trim().split('.').map(str::parse).collect();
        parts.map(Self).map_err(|_| format!("`{text}` is not a version; write numbers with dots between, as in 12.0"))
    }
}

written_as_text!(Dotted, "a version, such as 26, 12.0 or 6.5.0");

/// `>=2.17`, `>=2.13, <2.15`, `2.13` (every 2.13.x), `>=2025-08-12`, or several joined by `||`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Range {
    text: String,
    alternatives: Vec<VersionReq>,
}

impl Range {
    pub fn matches(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|alternative| alternative.matches(version))
    }

    /// The first number of each bound.
    pub fn first_numbers(&self) -> impl Iterator<Item = u64> {
        self.alternatives.iter().flat_map(|all_of| &all_of.comparators).map(|bound| bound.major)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let alternatives: Result<Vec<_>, _> = text.split("||").map(requirement).collect();
        let alternatives = alternatives.map_err(|error| {
            format!("`{text}` is not a version range ({error}); write it like \">=2.13, <2.17\" or \"2.13 || 2.15\"")
        })?;
        if alternatives.iter().flat_map(|all_of| &all_of.comparators).any(|bound| !bound.pre.is_empty()) {
            return Err(format!("`{text}` has a suffix, but a range selects upstream versions; drop the suffix"));
        }
        Ok(Self { text: text.trim().to_owned(), alternatives })
    }
}

/// Parses bounds with commas between, all of which must hold.
fn requirement(text: &str) -> Result<VersionReq, semver::Error> {
    let mut bounds = Vec::new();
    for bound in text.split(',') {
        let bound = as_plain_numbers(bound.trim().trim_start_matches('v'));
        // To `semver`, a bare `2.13` means "2.13 or any later 2.x", which would apply a patch to far too many versions.
        let is_bare = bound.starts_with(|c: char| c.is_ascii_digit());
        bounds.push(if is_bare { format!("={bound}") } else { bound });
    }
    VersionReq::parse(&bounds.join(","))
}

/// `>=2025.8.12` for `>=2025-08-12`: `semver` reads neither dashes nor leading zeros.
fn as_plain_numbers(bound: &str) -> String {
    static DATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[<>=~^ ]*[0-9]{4}(-[0-9]+){1,2}").expect("the pattern is constant"));
    static ZEROS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(^|[^0-9])0+([0-9])").expect("the pattern is constant"));
    let dotted = DATE.replace(bound, |date: &regex::Captures<'_>| date[0].replace('-', "."));
    ZEROS.replace_all(&dotted, "$1$2").into_owned()
}

written_as_text!(Range, "a version range, such as \">=2.13, <2.17\"");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_and_their_plain_numbers_sort_alike() {
        for texts in [
            ["2.9.1", "2.9.1-p2", "2.9.1-p10", "2.9.2", "2.10.0"],
            ["33.0-beta3", "33.0-rc1", "33.0-rc1-p10", "33.0-rc10", "33.0"],
            ["1.2.13-p99", "1.3", "1.3-p2", "1.3.1", "1.10"],
            ["2024-12-31-p99", "2025-08-05", "2025-08-05-p10", "2025-08-12", "2025-11-05"],
            ["20200225", "20200225-p99", "20200225.1", "20200225.10", "20210324.0"],
        ] {
            let releases = texts.map(|it| it.parse::<Release>().unwrap());
            assert!(releases.is_sorted_by(|a, b| a < b && a.ordered() < b.ordered()), "{texts:?}");
            assert_eq!(releases.map(|release| release.to_string()), texts);
        }
        for bad in ["2.9.1-1", "2.9.1-p0", "2.9.1-p01", "2.9.1-p100", "2.9.1-rc1-1", "2025-08-p1", "2025-08-12-1"] {
            assert!(bad.parse::<Release>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_bare_number_in_a_range_means_only_that_series() {
        let range: Range = "2.13 || >=2.17, <2.19".parse().unwrap();
        let matching: Vec<u64> = (12..20).filter(|minor| range.matches(&Version::new(2, *minor, 1))).collect();
        assert_eq!(matching, [13, 17, 18]);
    }

    #[test]
    fn a_range_is_spelt_as_its_versions_are() {
        let matching = |range: &str, versions: [&'static str; 3]| -> Vec<&str> {
            let range: Range = range.parse().unwrap();
            versions.into_iter().filter(|it| range.matches(it.parse::<Upstream>().unwrap().semver())).collect()
        };
        let dates = ["2024-07-02", "2025-08-05", "2025-08-12"];
        assert_eq!(matching(">= 2025-08-05, <2025-08-10", dates), ["2025-08-05"]);
        assert_eq!(matching("2025-08", dates), ["2025-08-05", "2025-08-12"]);
        assert_eq!(matching("2024 || 2025-08-12", dates), ["2024-07-02", "2025-08-12"]);
        let branches = ["20200225", "20200225.1", "20250814.1"];
        assert_eq!(matching("20200225", branches), ["20200225", "20200225.1"]);
        assert_eq!(matching(">=20200225.1", branches), ["20200225.1", "20250814.1"]);
        assert_eq!(matching("2.00.100", ["2.0.1", "2.0.10", "2.0.100"]), ["2.0.100"]);
        assert!("2025-08-12-p1".parse::<Range>().unwrap_err().contains("drop the suffix"));
    }

    #[test]
    fn dotted_versions_compare_by_number_and_ignore_trailing_zeros() {
        assert_eq!(Dotted::new([12]), Dotted::new([12, 0]));
        assert!(Dotted::new([2, 9]) < Dotted::new([2, 10]));
    }
}
