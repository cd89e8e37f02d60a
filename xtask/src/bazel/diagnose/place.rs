//! Where in a build a failure happened, read from Bazel's heading.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use serde::Serialize;

use super::{grammar::any_of, lines::excerpt};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Place {
    pub phase: Option<Phase>,
    pub target: Option<String>,
    /// The repository that could not be fetched.
    pub repository: Option<String>,
    /// The program that failed, without its folder.
    pub tool: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Startup,
    Fetch,
    Loading,
    Analysis,
    Action,
}

/// The first row that fits a heading gives its phase.
const PHASES: &[(Phase, &str)] = &[
    (
        Phase::Action,
        r"failed:? \(|error executing|inclusion\(s\)|missing input file|not created|(Compiling|Linking|compilation of) ",
    ),
    (Phase::Fetch, r"fetch of repository|[Ff]etching (\w+ rule|repository)|failed to fetch|Error downloading"),
    (Phase::Fetch, r"no such package '@[^']*': (java\.|Traceback)|module extension|accessing registry"),
    (Phase::Startup, r"\.cc:[0-9]+\]|[Uu]nrecognized option|startup option|parsing option|\.rc file|requires Bazel"),
    (Phase::Loading, r"error loading package|no such (package|target)|main repository mapping|Skipping '"),
    (Phase::Analysis, r"in \w+ (rule|aspect|attribute)|Analysis of|onfigurable attribute|toolchains|dependency graph"),
    (Phase::Loading, r"Traceback|(BUILD|BUILD\.bazel|WORKSPACE|\.bzl):[0-9]+:[0-9]+: "),
];

impl Place {
    pub fn of(heading: &str) -> Self {
        static PHASE: LazyLock<Vec<Regex>> = LazyLock::new(|| PHASES.iter().map(|(_, row)| any_of(&[row])).collect());
        static TARGET: LazyLock<Regex> = LazyLock::new(|| {
            any_of(&[r#"(?:target|rule|genrule|" in|Skipping) '?((?:@[\w@.~+-]*)?//[\w/.+-]*(?::[\w/.+-]*\w)?)"#])
        });
        static REPOSITORY: LazyLock<Regex> = LazyLock::new(|| {
            any_of(&[
                r"(?:fetch of repository '|no such package '@|download repository @|rule //external:)@*([^'/:\s]+)",
            ])
        });
        static TOOL: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"([^\s/\\]+) failed: error executing"]));

        let phase = PHASE.iter().position(|pattern| pattern.is_match(heading)).map(|row| PHASES[row].0);
        let first = |pattern: &Regex| pattern.captures(heading).map(|found| excerpt(&found[1], 0));
        Self {
            phase,
            target: first(&TARGET).filter(|label| !label.starts_with("//external:")),
            // One repository fails for want of another, and the last one named is the one at fault.
            repository: REPOSITORY.captures_iter(heading).last().map(|found| excerpt(&found[1], 0)),
            tool: first(&TOOL),
        }
    }
}

impl Phase {
    /// What to look at when nothing more is known.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Startup => "Bazel's version, its flags and the .bazelrc files; `slipway plan` shows them.",
            Self::Fetch => "what the repository's rule downloads or runs, and the variables that it reads.",
            Self::Loading => {
                "the BUILD or .bzl file named, any patch to it, and that Bazel is the one in .bazelversion."
            }
            Self::Analysis => "that the flags describe one system, and that this target is meant for it.",
            Self::Action => {
                "that the tool and the libraries are versions that the source was made for; see `slipway doctor`."
            }
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.phase {
            Some(Phase::Startup) => "starting Bazel",
            Some(Phase::Fetch) => "fetching",
            Some(Phase::Loading) => "loading",
            Some(Phase::Analysis) => "analysing",
            Some(Phase::Action) | None => "building",
        })?;
        let repository = self.repository.as_ref().filter(|_| self.phase == Some(Phase::Fetch));
        if let Some(subject) = repository.or(self.target.as_ref()) {
            write!(f, " {subject}")?;
        }
        self.tool.as_ref().map_or(Ok(()), |tool| write!(f, ", in {tool}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_says_where() {
        for (heading, wanted) in [
            ("ERROR: --x :: Unrecognized option: --x", "starting Bazel"),
            ("ERROR: no such package '@@a//': no such package '@@b//': java.io.IOException: x", "fetching b"),
            ("ERROR: Traceback (most recent call last):", "loading"),
            ("ERROR: /w/BUILD:1:2: in cc_library rule @z//a/b:c: ", "analysing @z//a/b:c"),
            (
                "ERROR: C:/w/BUILD:1:2: Compiling a.cc failed: (Exit 2): cl.exe failed: error executing command (from target //:a)",
                "building //:a, in cl.exe",
            ),
        ] {
            assert_eq!(Place::of(heading).to_string(), wanted);
        }
    }
}
