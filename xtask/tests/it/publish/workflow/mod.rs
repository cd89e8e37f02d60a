//! The workflows themselves.

mod runner;

use std::process::Command;

use serde_json::{Value, json};

use self::runner::Runner;
use super::fake::{Fake, REPO, TOKEN};
use crate::support::{self, Run, example};

const WORKFLOWS: [&str; 3] = ["ci", "release", "watch"];

fn workflow(name: &str) -> Value {
    let file = support::root().join(format!(".github/workflows/{name}.yml"));
    serde_yaml::from_str(&fs_err::read_to_string(file).unwrap()).unwrap()
}

#[test]
fn actionlint_finds_nothing() {
    let actionlint = support::conda("actionlint", &["actionlint"]).join("actionlint");
    let files = WORKFLOWS.map(|name| format!(".github/workflows/{name}.yml"));
    Command::new(actionlint).args(files).current_dir(support::root()).run().ok();
}

#[test]
fn no_expression_reaches_a_shell_line_and_only_two_jobs_may_write() {
    let mut writers = Vec::new();
    for workflow in WORKFLOWS.map(workflow) {
        assert_eq!(workflow["permissions"], json!({ "contents": "read" }));
        for (name, job) in workflow["jobs"].as_object().unwrap() {
            writers.extend(job.get("permissions").map(|_| name.clone()));
            let mut scripts = job["steps"].as_array().unwrap().iter().filter_map(|step| step["run"].as_str());
            assert_eq!(scripts.find(|script| script.contains("${{")), None);
        }
    }
    assert_eq!(writers, ["publish", "report"]);
}

#[test]
fn the_release_workflow_builds_each_target_apart_then_rehearses_and_publishes() {
    let (fake, home) = (Fake::start(), support::scratch());
    fake.state().repository.add_release("1.1.0", false);
    // The shared cache stands in for the one that a workflow restores.
    let temp = home.path().join("temp");
    example::built();
    fs_err::create_dir(&temp).unwrap();
    std::os::unix::fs::symlink(example::cache(), temp.join("s")).unwrap();
    let repository = home.path().join("repository");
    example::copy(&repository);
    let mut matrix: serde_yaml::Value =
        serde_yaml::from_slice(&fs_err::read(repository.join("matrix.yaml")).unwrap()).unwrap();
    matrix["bundles"] =
        serde_yaml::from_str("{ unity: { package: com.example.hello }, aar: {}, xcframework: {} }").unwrap();
    support::put(repository.join("matrix.yaml"), serde_yaml::to_string(&matrix).unwrap());
    let machine = [
        ("SLIPWAY", env!("CARGO_BIN_EXE_slipway")),
        ("SLIPWAY_INSTALL", "true"),
        ("RUNNER_TEMP", temp.as_str()),
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_API_URL", &fake.api_url()),
        ("GITHUB_REPOSITORY", REPO),
        ("GITHUB_SHA", "0123abc"),
    ];
    let mut runner = Runner {
        workflow: workflow("release"),
        repository: &repository,
        home: home.path(),
        contexts: json!({
            "github": { "event_name": "workflow_dispatch", "ref_name": "main", "token": TOKEN },
            "inputs": { "next": true, "rehearsal": true },
            "runner": { "temp": temp },
        }),
        machine: machine.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
        attested: Vec::new(),
    };
    for job in ["plan", "build", "publish"] {
        runner.run_job(job);
    }
    assert_eq!((fake.state().repository.releases.len(), runner.attested.len()), (1, 0));

    runner.contexts["inputs"]["rehearsal"] = false.into();
    runner.run_job("publish");
    let release = fake.state().repository.published("1.1.0-p1").unwrap().clone();
    let held = release.assets.iter().map(|asset| (asset.name.clone(), asset.content.clone().unwrap().bytes)).collect();
    super::project::assert_mirrors(&held, &runner.artifact("rehearsal"));
    assert_eq!(runner.attested, [String::from_utf8_lossy(&held["SHA256SUMS"])]);
    assert!(String::from_utf8_lossy(&held["Package.swift"]).contains(&format!("{REPO}/releases/download/1.1.0-p1/")));
    assert!(held.contains_key("hello-1.1.0-p1-unity.tgz") && held.contains_key("hello-1.1.0-p1.aar"));
    let manifest: Value = serde_json::from_slice(&held["manifest.json"]).unwrap();
    assert_eq!(
        (manifest["targets"].as_array().unwrap().len(), release.commit.as_deref()),
        (example::TARGETS.len(), Some("0123abc"))
    );
}
