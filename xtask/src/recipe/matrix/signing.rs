//! The `signing` key: the commands that sign each kind of file.

use std::{fmt, num::NonZeroU32, str::FromStr, sync::LazyLock, time::Duration};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OneOrMany, When};
use crate::{
    formats::platform::Os,
    util::keywords::{keywords, written_as_text},
};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SigningRule {
    /// The kinds of file that it signs.
    pub kind: OneOrMany<SignedKind>,
    #[serde(default)]
    pub when: When,
    /// The systems on which it runs. Default: all.
    #[serde(default)]
    pub hosts: OneOrMany<Os>,
    /// The program and its arguments. No shell reads them.
    pub command: Vec<Argument>,
    /// Variables that the program reads for itself. They must be set, and are masked in what it prints.
    #[serde(default)]
    pub secrets: Vec<VariableName>,
    /// Seconds after which the program is stopped. Default: 300, or 3600 for a notary, which takes `{zip}`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<NonZeroU32>,
}

keywords! {
    SignedKind, "kind of file to sign" {
        /// A DLL or a program for Windows.
        Dll = "dll",
        /// A Mach-O dynamic library or program, and a framework's binary where no command signs the `framework`.
        Dylib = "dylib",
        /// The folder of a dynamic framework.
        Framework = "framework",
        /// The folder of an xcframework, once its frameworks are signed.
        Xcframework = "xcframework",
    }
}

impl SigningRule {
    pub fn runs_on(&self, host: Os) -> bool {
        self.hosts.is_empty() || self.hosts.contains(&host)
    }

    /// A notary is given a copy, and leaves the signature as it is.
    pub fn is_notary(&self) -> bool {
        self.pieces().any(|piece| *piece == Piece::Zip)
    }

    pub fn time_limit(&self) -> Duration {
        let usual = if self.is_notary() { 3600 } else { 300 };
        Duration::from_secs(self.timeout.map_or(usual, NonZeroU32::get).into())
    }

    /// The command as the matrix has it, with placeholders where the secrets go.
    pub fn command_line(&self) -> String {
        Vec::from_iter(self.command.iter().map(|argument| argument.text.as_str())).join(" ")
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.command.iter().flat_map(|argument| &argument.pieces)
    }

    /// Every variable that it needs.
    pub fn variables(&self) -> impl Iterator<Item = &VariableName> {
        let in_command = self.pieces().filter_map(|piece| match piece {
            Piece::Env(name) | Piece::Base64(name) => Some(name),
            _ => None,
        });
        in_command.chain(&self.secrets)
    }

    /// The key whose value is wrong, and why.
    pub(super) fn check(&self) -> Result<(), (&'static str, String)> {
        if self.kind.is_empty() {
            return Err(("kind", "there is no kind of file to sign; name one, such as `dll`".to_owned()));
        }
        let problem = match self.command.as_slice() {
            [] => "the command is empty; give the program and its arguments",
            [program, ..] if program.text.trim().is_empty() => "the command has no program; name one first",
            [only] if only.text.contains(' ') => "this is shell text; write each argument as its own item",
            _ => return Ok(()),
        };
        Err(("command", problem.to_owned()))
    }
}

/// One word of a signing command, with its placeholders.
#[derive(Debug, Clone)]
pub struct Argument {
    text: String,
    pub pieces: Vec<Piece>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// The file or folder to sign.
    File,
    /// Where the signed copy goes, for a program that does not sign in place.
    Out,
    /// A zip of the file or folder, for a notary.
    Zip,
    /// A variable's value.
    Env(VariableName),
    /// A file that holds a variable's decoded value.
    Base64(VariableName),
}

impl FromStr for Argument {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        static PLACEHOLDER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{([A-Za-z0-9_]+(?::[^{}]*)?)\}").expect("the pattern is constant"));
        if let Some(name) = shell_variable(text) {
            return Err(format!(
                "no shell reads this command, so `{text}` would stay as it is; write \"{{env:{name}}}\""
            ));
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in PLACEHOLDER.captures_iter(text) {
            let whole = found.get_match();
            // `${NAME}` belongs to a script that the command hands to a shell.
            if !text[..whole.start()].ends_with('$') {
                pieces.push(Piece::Text(text[done..whole.start()].to_owned()));
                pieces.push(placeholder(&found[1])?);
                done = whole.end();
            }
        }
        pieces.push(Piece::Text(text[done..].to_owned()));
        pieces.retain(|piece| *piece != Piece::Text(String::new()));
        Ok(Self { text: text.to_owned(), pieces })
    }
}

fn placeholder(inside: &str) -> Result<Piece, String> {
    match (inside, inside.split_once(':')) {
        ("file", _) => Ok(Piece::File),
        ("out", _) => Ok(Piece::Out),
        ("zip", _) => Ok(Piece::Zip),
        (_, Some(("env", name))) => name.trim().parse().map(Piece::Env),
        (_, Some(("base64", name))) => name.trim().parse().map(Piece::Base64),
        _ => Err(format!(
            "unknown placeholder `{{{inside}}}`; use {{file}}, {{out}}, {{zip}}, {{env:NAME}} or {{base64:NAME}}"
        )),
    }
}

/// The name in an argument that is just `$NAME`, `${NAME}` or `%NAME%`.
fn shell_variable(text: &str) -> Option<VariableName> {
    let between = |start: &str, end: &str| text.strip_prefix(start)?.strip_suffix(end)?.parse().ok();
    between("$", "").or_else(|| between("${", "}")).or_else(|| between("%", "%"))
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

written_as_text!(Argument, "one argument, in quotes if it has braces");

/// The name of an environment variable.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariableName(String);

impl VariableName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for VariableName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_plain && text.starts_with(|c: char| !c.is_ascii_digit()) {
            Ok(Self(text.to_owned()))
        } else {
            Err(format!("`{text}` cannot name a variable; use letters, digits and `_`"))
        }
    }
}

impl fmt::Display for VariableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

written_as_text!(VariableName, "the name of an environment variable");

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Result<Vec<Piece>, String> {
        text.parse::<Argument>().map(|argument| argument.pieces)
    }

    #[test]
    fn placeholders_may_be_part_of_an_argument() {
        let expected = [Piece::Text("pass:".to_owned()), Piece::Env("A_1".parse().unwrap()), Piece::File];
        assert_eq!(pieces("pass:{env:A_1}{file}").unwrap(), expected);
    }

    #[test]
    fn other_braces_are_text() {
        for text in [r#"{"a": 1}"#, "echo ${HOME} {}", "cost$"] {
            assert_eq!(pieces(text).unwrap(), [Piece::Text(text.to_owned())]);
        }
    }

    #[test]
    fn a_misspelt_placeholder_or_a_shells_variable_is_refused() {
        assert!(pieces("{File}").unwrap_err().contains("unknown placeholder `{File}`"));
        assert!(pieces("{env:MY-KEY}").unwrap_err().contains("cannot name a variable"));
        for text in ["$KEY", "${KEY}", "%KEY%"] {
            assert!(pieces(text).unwrap_err().contains("{env:KEY}"), "{text}");
        }
    }
}
