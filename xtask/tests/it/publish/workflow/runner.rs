//! Runs a workflow's jobs on this machine: its `run` steps in bash, and a stand-in for each action.

use std::{collections::BTreeMap, process::Command};

use camino::{Utf8Path, Utf8PathBuf};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::support::{self, Run};

pub struct Runner<'a> {
    pub workflow: Value,
    /// What `actions/checkout` copies.
    pub repository: &'a Utf8Path,
    /// Holds each job's folder, and the artifacts.
    pub home: &'a Utf8Path,
    /// `github`, `inputs`, `runner`, `secrets`, and then `needs`.
    pub contexts: Value,
    /// Overrides the workflow's variables.
    pub machine: BTreeMap<String, String>,
    pub attested: Vec<String>,
}

impl Runner<'_> {
    /// Runs the job once for each entry of its matrix, each time in a new folder.
    pub fn run_job(&mut self, name: &str) {
        let job = self.workflow["jobs"][name].clone();
        let matrix =
            job["strategy"]["matrix"].as_str().map(|text| serde_json::from_str::<Value>(&self.expand(text)).unwrap());
        for entry in matrix.map_or(vec![Value::Null], |matrix| matrix["include"].as_array().unwrap().clone()) {
            self.contexts["matrix"] = entry;
            let folder = slipway::files::Scratch::within(self.home).unwrap();
            for step in job["steps"].as_array().unwrap() {
                if step["if"]
                    .as_str()
                    .is_some_and(|condition| self.evaluate(condition.trim_matches(['$', '{', '}'])).is_empty())
                {
                    continue;
                }
                match step["uses"].as_str() {
                    Some(action) => self.stand_in(action.split('@').next().unwrap(), &step["with"], folder.path()),
                    None => self.run_step(&job, step, folder.path()),
                }
            }
        }
        self.contexts["needs"][name]["outputs"] = json!(self.expand_all(&job["outputs"]));
    }

    pub fn artifact(&self, name: &str) -> Utf8PathBuf {
        self.home.join("artifacts").join(name)
    }

    fn run_step(&mut self, job: &Value, step: &Value, folder: &Utf8Path) {
        let outputs = self.home.join("outputs");
        support::put(&outputs, "");
        let mut bash = Command::new("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"].as_str().unwrap()])
            .current_dir(folder);
        for (name, _) in support::slipway().get_envs() {
            bash.env_remove(name);
        }
        for scope in [&self.workflow, job, step] {
            bash.envs(self.expand_all(&scope["env"]));
        }
        bash.envs(&self.machine).env("GITHUB_OUTPUT", &outputs).run().ok();
        if let Some(id) = step["id"].as_str() {
            let written = fs_err::read_to_string(outputs).unwrap();
            self.contexts["steps"][id]["outputs"] = written.lines().filter_map(|line| line.split_once('=')).collect();
        }
    }

    fn stand_in(&mut self, action: &str, with: &Value, folder: &Utf8Path) {
        let with = self.expand_all(with);
        match action {
            "actions/checkout" => support::copy_tree(self.repository, folder),
            "actions/cache/restore" | "actions/cache/save" => {
                assert!(with["key"].contains(&self.evaluate("matrix.target")))
            }
            "actions/upload-artifact" => {
                slipway::files::remove(&self.artifact(&with["name"])).unwrap();
                support::copy_tree(&folder.join(&with["path"]), &self.artifact(&with["name"]));
            }
            "actions/download-artifact" => {
                assert_eq!(with["merge-multiple"], "true");
                let pattern = wildmatch::WildMatch::new(&with["pattern"]);
                for artifact in
                    self.artifact("").read_dir_utf8().unwrap().flatten().filter(|a| pattern.matches(a.file_name()))
                {
                    support::copy_tree(artifact.path(), &folder.join(&with["path"]));
                }
            }
            "actions/attest-build-provenance" => {
                self.attested.push(fs_err::read_to_string(folder.join(&with["subject-checksums"])).unwrap());
            }
            _ => panic!("there is no stand-in for {action}"),
        }
    }

    fn expand_all(&self, map: &Value) -> BTreeMap<String, String> {
        let expand = |value: &Value| value.as_str().map_or(value.to_string(), |text| self.expand(text));
        map.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), expand(value))).collect()
    }

    fn expand(&self, text: &str) -> String {
        Regex::new(r"\$\{\{(.*?)\}\}")
            .unwrap()
            .replace_all(text, |found: &Captures| self.evaluate(&found[1]))
            .into_owned()
    }

    /// The operators that the workflows use. False is the empty string.
    fn evaluate(&self, expression: &str) -> String {
        let (expression, truth) = (expression.trim(), |holds: bool| if holds { "true" } else { "" }.to_owned());
        if let Some((left, right)) = expression.split_once("||") {
            Some(self.evaluate(left)).filter(|value| !value.is_empty()).unwrap_or_else(|| self.evaluate(right))
        } else if let Some((left, right)) = expression.split_once("&&") {
            if self.evaluate(left).is_empty() { String::new() } else { self.evaluate(right) }
        } else if let Some((left, right)) = expression.split_once("==") {
            truth(self.evaluate(left) == self.evaluate(right))
        } else if let Some(negated) = expression.strip_prefix('!') {
            truth(self.evaluate(negated).is_empty())
        } else if let Some(json) = expression.strip_prefix("fromJSON(") {
            self.evaluate(json.trim_end_matches(')'))
        } else if expression.starts_with('\'') {
            expression.trim_matches('\'').to_owned()
        } else {
            let value = expression.split('.').fold(&self.contexts, |context, key| &context[key]);
            value.as_str().map_or(truth(*value == true), str::to_owned)
        }
    }
}
