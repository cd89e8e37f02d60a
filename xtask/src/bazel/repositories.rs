//! The names of repositories. Under bzlmod, Bazel keeps each under a canonical name that its users never write.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::Result;
use camino::Utf8Path;
use regex::Regex;

use super::{Failure, Job, Session};
use crate::recipe::plan::Invocation;

const MODULE_FILE: &str = "MODULE.bazel";

/// The canonical name of each repository that the upstream's own files can name. Empty without bzlmod.
pub(super) type Mapping = BTreeMap<String, String>;

impl Session<'_> {
    /// The flags that make Bazel take the job's repositories from their folders.
    pub(super) fn override_flags(&mut self, job: &Job<'_>) -> Result<Vec<String>> {
        let mut flags = self.module_flags(job.invocation);
        for (name, folder) in &job.invocation.repositories {
            if self.module_in(name, folder).is_none() {
                flags.push(format!("--override_repository={}={folder}", self.canonical_name(job, name)?));
            } else if self.launcher.version.part(0) < 8 {
                // The upstream's bazelrc may yet turn bzlmod off.
                flags.push(format!("--override_repository={name}={folder}"));
            }
        }
        Ok(flags)
    }

    pub(super) fn canonical_name(&mut self, job: &Job<'_>, name: &str) -> Result<String> {
        let suffix = if self.launcher.version.part(0) < 8 { '~' } else { '+' };
        let is_in_workspace = self.is_only_in_workspace(name);
        let mapping = self.mapping(job)?;
        Ok(match mapping.get(name) {
            Some(canonical) => canonical.clone(),
            None if mapping.is_empty() || is_in_workspace => name.to_owned(),
            // A module that only another module depends on.
            None => format!("{name}{suffix}"),
        })
    }

    fn mapping(&mut self, job: &Job<'_>) -> Result<&Mapping> {
        let version = &self.launcher.version;
        let can_ask = (version.part(0), version.part(1)) >= (7, 1) && self.has_modules();
        let key = (text_of(&self.tree.join(MODULE_FILE)), self.module_flags(job.invocation));
        if !self.mappings.contains_key(&key) {
            let mapping = if can_ask { self.ask_for_mapping(job, &key.1)? } else { Mapping::new() };
            self.mappings.insert(key.clone(), mapping);
        }
        Ok(&self.mappings[&key])
    }

    fn ask_for_mapping(&mut self, job: &Job<'_>, module_flags: &[String]) -> Result<Mapping> {
        // `mod` takes none of a build's other flags.
        let is_about_modules =
            |flag: &String| ["bzlmod", "registry", "_module", "lockfile"].iter().any(|it| flag.contains(it));
        let mut args: Vec<String> =
            job.invocation.flags.iter().map(|flag| flag.text.clone()).filter(is_about_modules).collect();
        args.extend_from_slice(module_flags);
        args.extend(["dump_repo_mapping", ""].map(str::to_owned));
        match self.run_as_given("mod", job, &args) {
            Ok(printed) => Ok(serde_json::from_str(&printed)?),
            // Either bzlmod is off, or the next command fails for the same reason and says why.
            Err(error) if error.is::<Failure>() => Ok(Mapping::new()),
            Err(error) => Err(error),
        }
    }

    fn module_flags(&self, invocation: &Invocation) -> Vec<String> {
        let mut flags = Vec::new();
        for (name, folder) in &invocation.repositories {
            flags.extend(self.module_in(name, folder).map(|module| format!("--override_module={module}={folder}")));
        }
        flags
    }

    /// The module that `folder` holds, if the upstream would load the repository as one.
    fn module_in(&self, name: &str, folder: &Utf8Path) -> Option<String> {
        let is_module = self.launcher.version.part(0) >= 6 && self.has_modules() && !self.is_only_in_workspace(name);
        module_name(&text_of(&folder.join(MODULE_FILE))).filter(|_| is_module)
    }

    fn has_modules(&self) -> bool {
        let text = text_of(&self.tree.join(MODULE_FILE));
        text.lines().any(|line| !line.trim().is_empty() && !line.starts_with('#'))
    }

    fn is_only_in_workspace(&self, name: &str) -> bool {
        let mentions = |file: &str| text_of(&self.tree.join(file)).contains(&format!("\"{name}\""));
        !mentions(MODULE_FILE) && ["WORKSPACE", "WORKSPACE.bazel", "WORKSPACE.bzlmod"].into_iter().any(mentions)
    }
}

fn text_of(file: &Utf8Path) -> String {
    std::fs::read_to_string(file).unwrap_or_default()
}

fn module_name(module_file: &str) -> Option<String> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)^module\((?:[^)]*?[\s,])?name\s*=\s*["']([^"']+)"#).expect("it is valid"));
    Some(NAME.captures(module_file)?[1].to_owned())
}

/// The module's name, or the name that an extension gave the repository.
pub(super) fn friendly_name(canonical: &str) -> &str {
    match canonical.split(['~', '+']).collect::<Vec<_>>()[..] {
        [_, _, .., of_extension] => of_extension,
        [module, ..] => module,
        [] => canonical,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bazels_canonical_names_come_back_to_what_people_write() {
        for canonical in ["zlib", "zlib~1.3", "zlib~", "zlib+", "_main~deps~zlib", "a~~deps~zlib", "+http_archive+zlib"]
        {
            assert_eq!(friendly_name(canonical), "zlib", "{canonical}");
        }
    }

    #[test]
    fn a_modules_name_is_not_its_repo_name_or_a_dependencys() {
        let file = "# module(name = \"x\")\nmodule(\n  repo_name = \"y\",\n  name = \"abseil-cpp\",\n)\n";
        assert_eq!(module_name(file).unwrap(), "abseil-cpp");
        assert_eq!(module_name("module(name='z')").unwrap(), "z");
        assert_eq!(module_name("module()\nbazel_dep(name = \"z\")"), None);
    }
}
