//! Which of the matrix's signing commands apply, and whether this host can run them.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::command;
use crate::{
    formats::platform::Os,
    recipe::{
        matrix::{LibraryKind, Piece, SignedKind, SigningRule, VariableName, When},
        plan::{Plan, TargetPlan},
    },
    util::{digest::Sha256, environment, text},
};

/// Those of the files that hold a key or its certificate.
const KEY_EXTENSIONS: [&str; 8] = ["p12", "pfx", "pem", "key", "der", "crt", "cer", "spc"];

/// Some of the matrix's signing rules, in its order.
#[derive(Clone)]
pub struct Rules<'a>(Vec<&'a SigningRule>);

impl<'a> Rules<'a> {
    pub fn matching(all: &'a [SigningRule], applies: impl Fn(&When) -> bool) -> Self {
        Self(all.iter().filter(|rule| applies(&rule.when)).collect())
    }

    /// Those that may sign a file of the target's archive, on any host.
    pub fn of_target(plan: &'a Plan, target: &TargetPlan) -> Self {
        let matching = Self::matching(&plan.signing, |when| when.matches(&target.subject(plan)));
        let kinds = matching.kinds_in(target);
        matching.filter(|rule| rule.kind.iter().any(|kind| kinds.contains(kind)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a SigningRule> {
        self.0.iter().copied()
    }

    /// Whether they sign this kind of file, on some host.
    pub fn sign(&self, kind: SignedKind) -> bool {
        self.iter().any(|rule| rule.kind.contains(&kind))
    }

    /// Whether a file of this kind is either left unsigned everywhere, or can be signed on `host`.
    pub fn suit(&self, kind: SignedKind, host: Os) -> bool {
        !self.sign(kind) || self.filter(|rule| rule.runs_on(host)).sign(kind)
    }

    /// The commands to run here on a file of this kind. Fails if only other hosts have one.
    pub fn on_this_host(&self, kind: SignedKind) -> Result<Self> {
        let of_kind = self.filter(|rule| rule.kind.contains(&kind));
        let hosts: BTreeSet<&Os> = of_kind.iter().flat_map(|rule| rule.hosts.iter()).collect();
        ensure!(
            self.suit(kind, Os::HOST),
            "`signing` has a command for `{kind}` only on {0}; run this there, or add one for {1}",
            text::list(hosts),
            Os::HOST
        );
        Ok(of_kind.filter(|rule| rule.runs_on(Os::HOST)))
    }

    /// What a target's fingerprint holds of them. It is the same on every host.
    pub fn settings(&self) -> Value {
        self.iter().map(|rule| json!([rule.kind, rule.hosts, rule.command])).collect()
    }

    /// The files that this host's commands name, such as a script or a key, wherever they are.
    pub fn named_files(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        self.iter().filter(|rule| rule.runs_on(Os::HOST)).flat_map(|rule| files_of(rule, folder)).collect()
    }

    /// Those that the matrix spells out. A variable may hold another path on each host, or in each run.
    pub fn written_files(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        let arguments = self.iter().filter(|rule| rule.runs_on(Os::HOST)).flat_map(|rule| &rule.command);
        let written = arguments.filter(|argument| argument.pieces.iter().all(|piece| matches!(piece, Piece::Text(_))));
        written.filter_map(|argument| file_named_by(&argument.to_string(), folder)).collect()
    }

    /// Whether [`Self::identity`] is sure to change with the signer. It is not for a key that a script, a keychain or
    /// a service holds.
    pub fn show_their_signer(&self, folder: &Utf8Path) -> bool {
        let names_a_key = |rule: &SigningRule| {
            let is_key = |file: &Utf8PathBuf| {
                KEY_EXTENSIONS.contains(&file.extension().unwrap_or_default().to_lowercase().as_str())
            };
            rule.pieces().any(|piece| matches!(piece, Piece::Base64(_))) || files_of(rule, folder).iter().any(is_key)
        };
        self.iter().filter(|rule| rule.runs_on(Os::HOST) && !rule.is_notary()).all(names_a_key)
    }

    /// Whether this run was given the variables that the commands need.
    pub fn have_their_secrets(&self) -> bool {
        self.iter().flat_map(SigningRule::variables).all(|name| environment::variable(name.as_str()).is_some())
    }

    /// The hash of who signs here, as far as Slipway can see: the commands, their files and their `{base64:}` keys.
    ///
    /// Other variables are left out, since a password decides nothing and an access token changes by the hour.
    pub fn identity(&self, folder: &Utf8Path) -> Result<Sha256> {
        let here = self.filter(|rule| rule.runs_on(Os::HOST));
        let mut hashes = Vec::new();
        for file in here.named_files(folder) {
            hashes.push(Sha256::of_file(&file)?);
        }
        for piece in here.iter().flat_map(SigningRule::pieces) {
            if let Piece::Base64(name) = piece {
                hashes.push(Sha256::of(environment::text(name.as_str())?.unwrap_or_default()));
            }
        }
        Sha256::of_value(&(Vec::from_iter(here.iter().map(|rule| &rule.command)), hashes))
    }

    fn filter(&self, keep: impl Fn(&SigningRule) -> bool) -> Self {
        Self(self.iter().filter(|rule| keep(rule)).collect())
    }

    /// The kinds under which these rules would sign the target's libraries.
    fn kinds_in(&self, target: &TargetPlan) -> BTreeSet<SignedKind> {
        let kinds = target.libraries.iter().filter_map(|library| match (library.kind, target.os) {
            (LibraryKind::Shared | LibraryKind::Executable, Os::Windows) => Some(SignedKind::Dll),
            (LibraryKind::Framework, _) if self.sign(SignedKind::Framework) => Some(SignedKind::Framework),
            (LibraryKind::Shared | LibraryKind::Framework | LibraryKind::Executable, Os::Macos | Os::Ios) => {
                Some(SignedKind::Dylib)
            }
            (_, Os::Linux | Os::Android | Os::Windows | Os::Macos | Os::Ios) => None,
        });
        kinds.collect()
    }
}

/// The files that a rule's arguments and `secrets` name.
fn files_of(rule: &SigningRule, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let value = |name: &VariableName| environment::text(name.as_str()).ok().flatten();
    let text_of = |piece: &Piece| match piece {
        Piece::Text(text) => Some(text.clone()),
        Piece::Env(name) => value(name),
        Piece::File | Piece::Out | Piece::Zip | Piece::Base64(_) => None,
    };
    let arguments =
        rule.command.iter().filter_map(|argument| argument.pieces.iter().map(text_of).collect::<Option<String>>());
    arguments.chain(rule.secrets.iter().filter_map(value)).filter_map(|text| file_named_by(&text, folder)).collect()
}

/// `text` is a path, or an option with one after its `=`.
fn file_named_by(text: &str, folder: &Utf8Path) -> Option<Utf8PathBuf> {
    let values = [Some(text), text.split_once('=').map(|(_, value)| value)];
    values.into_iter().flatten().map(|value| folder.join(value)).find(|path| path.is_file())
}

/// Fails, before hours of compiling, if a planned target could not be signed. It names every problem.
pub fn check_ready(plan: &Plan) -> Result<()> {
    let (mut problems, mut affected) = (BTreeSet::new(), BTreeSet::new());
    for target in &plan.targets {
        let rules = Rules::of_target(plan, target);
        for kind in rules.kinds_in(target) {
            let found: Vec<String> = match rules.on_this_host(kind) {
                Ok(commands) => commands.iter().flat_map(|rule| command::problems(rule, &plan.folder)).collect(),
                Err(error) => vec![error.to_string()],
            };
            for problem in found {
                problems.insert(format!("- {problem}\n"));
                affected.insert(&target.name);
            }
        }
    }
    ensure!(
        problems.is_empty(),
        "{} cannot be signed, so nothing was started\n{}`slipway build --no-sign` makes files to try, but not to publish",
        text::list(affected),
        String::from_iter(problems)
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_that_only_another_host_signs_is_an_error_here() {
        let yaml = "- { kind: dll, hosts: android, command: [a] }\n\
                    - { kind: dylib, hosts: android, command: [b] }\n\
                    - { kind: [dylib, framework], command: [c] }";
        let all: Vec<SigningRule> = serde_yaml::from_str(yaml).unwrap();
        let rules = Rules::matching(&all, |_| true);
        let programs = |kind| rules.on_this_host(kind).map(|here| text::list(here.iter().map(|rule| &rule.command[0])));
        assert_eq!(programs(SignedKind::Dylib).unwrap(), "c");
        assert_eq!(programs(SignedKind::Xcframework).unwrap(), "");
        assert!(programs(SignedKind::Dll).unwrap_err().to_string().contains("only on android"));
    }
}
