//! Which of the matrix's signing commands apply, and whether this host can run them.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::command;
use crate::{
    formats::platform::Os,
    recipe::{
        matrix::{LibraryKind, Piece, SignedKind, SigningRule, When},
        plan::{Plan, TargetPlan},
    },
    util::{digest::Sha256, environment, files::RelPath, text},
};

/// Some of the matrix's signing rules, in its order.
#[derive(Clone)]
pub(crate) struct Rules<'a>(Vec<&'a SigningRule>);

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

    /// The project's files that this host's commands name, such as a script or a certificate.
    pub fn named_files(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        let arguments = self.iter().filter(|rule| rule.runs_on(Os::HOST)).flat_map(|rule| &rule.command);
        let values = arguments.filter_map(|argument| argument.literal()?.rsplit('=').next());
        let paths = values.filter_map(|value| value.parse::<RelPath>().ok());
        paths.map(|path| path.under(folder)).filter(|path| path.is_file()).collect()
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
            _ => None,
        });
        kinds.collect()
    }
}

/// Fails, before hours of compiling, if a planned target could not be signed. It names every problem.
pub(crate) fn check_ready(plan: &Plan) -> Result<()> {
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
