//! Runs the npm client and reads its JSON, whose shapes differ between npm 11 and npm 12.

use std::{path::PathBuf, process::Output};

use anyhow::{Context, Result, anyhow, bail};
use camino::Utf8Path;
use serde::Deserialize;
use serde_json::Value;
use xshell::{Shell, cmd};

use super::trusted;
use crate::{
    recipe::matrix::{NpmAccess, ServerUrl},
    util::net,
};

pub(super) struct Npm<'a> {
    program: PathBuf,
    registry: &'a ServerUrl,
    /// Where npm looks for the project's `.npmrc`.
    project: &'a Utf8Path,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(super) struct Package {
    pub name: String,
    pub version: String,
    pub shasum: String,
}

/// Why npm failed.
struct Refusal {
    /// Such as `E404`.
    code: String,
    summary: String,
}

impl<'a> Npm<'a> {
    pub fn find(registry: &'a ServerUrl, project: &'a Utf8Path) -> Result<Self> {
        let program = which::which("npm").context("cannot find `npm` on PATH; install Node.js, or pass --no-npm")?;
        Ok(Self { program, registry, project })
    }

    pub fn describe(&self, tarball: &Utf8Path) -> Result<Package> {
        let packed = self.read(&["pack", tarball.as_str(), "--dry-run"])?;
        only_package(&packed)
            .with_context(|| format!("npm finds no name and version in `{tarball}`; run `slipway bundle unity` again"))
    }

    /// Empty if the registry does not have the package.
    pub fn versions(&self, name: &str) -> Result<Vec<String>> {
        Ok(strings_in(&self.read(&["view", name, "versions"])?))
    }

    pub fn shasum(&self, name: &str, version: &str) -> Result<Option<String>> {
        Ok(strings_in(&self.read(&["view", &format!("{name}@{version}"), "dist.shasum"])?).pop())
    }

    /// Whether npm has no token for the registry, or one that it rejects.
    pub fn is_logged_out(&self) -> Result<bool> {
        Ok(self.run(&["whoami"])?.is_err_and(|refusal| matches!(refusal.code.as_str(), "ENEEDAUTH" | "E401")))
    }

    /// Whether a push is sure to be refused. Other registries than npm's own may take one from a user they do not know.
    pub fn cannot_push(&self, tarball: &Utf8Path) -> Result<bool> {
        if self.registry.url().host_str() == Some("registry.npmjs.org") {
            return self.is_logged_out();
        }
        let rehearsal =
            self.output(&["publish", tarball.as_str(), "--dry-run", "--tag=rehearsal", "--loglevel=warn"])?;
        Ok(String::from_utf8_lossy(&rehearsal.stderr).contains("requires you to be logged in"))
    }

    pub fn publish(&self, tarball: &Utf8Path, name: &str, dist_tag: &str, access: Option<NpmAccess>) -> Result<()> {
        let mut args = vec!["publish", tarball.as_str(), "--tag", dist_tag];
        if let Some(access) = access {
            args.extend(["--access", access.as_str()]);
        }
        let Err(refusal) = self.run(&args)? else { return Ok(()) };
        // The registry answers 404 to a user who may not publish the package.
        let is_unauthorised = matches!(refusal.code.as_str(), "ENEEDAUTH" | "EOTP" | "E401" | "E403" | "E404");
        if is_unauthorised && let Some(advice) = trusted::advice(name) {
            bail!("`npm publish` failed: {}; {advice}", refusal.summary);
        }
        if refusal.code == "E404" {
            bail!("{} answered 404 to the push; check that npm's user may publish {name}", self.registry);
        }
        Err(self.error("publish", &refusal))
    }

    /// `null` where the registry answers 404.
    fn read(&self, args: &[&str]) -> Result<Value> {
        match self.run(args)? {
            Ok(json) => Ok(json),
            Err(refusal) if refusal.code == "E404" => Ok(Value::Null),
            Err(refusal) => Err(self.error(args[0], &refusal)),
        }
    }

    fn output(&self, args: &[&str]) -> Result<Output> {
        let (npm, registry) = (&self.program, format!("{}/", self.registry));
        let shell = Shell::new()?;
        shell.change_dir(self.project);
        let npm = cmd!(shell, "{npm} {args...} --registry={registry} --json --ignore-scripts --no-update-notifier");
        Ok(npm.quiet().ignore_status().output()?)
    }

    /// The outer error is that npm could not be run.
    fn run(&self, args: &[&str]) -> Result<Result<Value, Refusal>> {
        let output = self.output(args)?;
        let json: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if output.status.success() {
            return Ok(Ok(json));
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        Ok(Err(Refusal {
            code: json["error"]["code"].as_str().unwrap_or_default().to_owned(),
            summary: net::redact(json["error"]["summary"].as_str().unwrap_or(stderr.trim())),
        }))
    }

    fn error(&self, verb: &str, Refusal { summary, .. }: &Refusal) -> anyhow::Error {
        anyhow!("`npm {verb}` failed: {summary}; check `npm whoami --registry {}/` and run this again", self.registry)
    }
}

/// `npm pack` lists its packages in an array, or from npm 12 by name.
fn only_package(packed: &Value) -> Option<Package> {
    let package = match packed {
        Value::Array(packages) => packages.first()?,
        Value::Object(by_name) => by_name.values().next()?,
        _ => return None,
    };
    Package::deserialize(package).ok()
}

/// `npm view` prints a single value bare, or from npm 12 in an array.
fn strings_in(viewed: &Value) -> Vec<String> {
    match viewed {
        Value::String(text) => vec![text.clone()],
        Value::Array(values) => values.iter().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_packed_package_is_read_from_a_list_or_by_name() {
        let package = json!({ "name": "demo", "version": "1.0.100", "shasum": "ab12", "size": 5 });
        let listed = only_package(&json!([package])).unwrap();
        assert_eq!(
            (listed.name.as_str(), listed.version.as_str(), listed.shasum.as_str()),
            ("demo", "1.0.100", "ab12")
        );
        assert_eq!(only_package(&json!({ "demo": package })), Some(listed));
        assert_eq!(only_package(&json!([])), None);
    }

    #[test]
    fn a_viewed_value_is_read_bare_or_in_arrays() {
        for viewed in [json!("1.0.0"), json!(["1.0.0"]), json!([["1.0.0"]])] {
            assert_eq!(strings_in(&viewed), ["1.0.0"]);
        }
        assert!(strings_in(&Value::Null).is_empty());
    }
}
