//! `ci matrix`.

use serde_json::{Value, json};

use super::{fake::Fake, project::Project};
use crate::support::{self, Run};

#[test]
fn tflite_gets_runners_and_tools_that_can_build_it() {
    let jobs = |version| {
        let ran = support::slipway().current_dir(support::root()).args(["ci", "matrix", "--version", version]).run();
        ran.ok().json()["include"].as_array().unwrap().clone()
    };
    let all = jobs("2.19.0");
    let text = |job: &Value, key: &str| job[key].as_str().unwrap().to_owned();
    let of = |system: &str| {
        let found: Vec<_> = all.iter().filter(|job| text(job, "target").starts_with(system)).collect();
        assert!(!found.is_empty(), "{system}");
        found
    };
    assert!(all.iter().all(|job| !text(job, "runner").ends_with("latest")));
    assert!(of("android").iter().all(|job| text(job, "runner").starts_with("ubuntu")));
    assert!(of("android").iter().any(|job| text(job, "ndk").starts_with("25.")));
    assert!(of("ios").iter().all(|job| job["runner"] == "macos-15" && job["xcode"] == "16.2"));
    assert!(of("windows").iter().all(|job| job["runner"] == "windows-2022" && job["apt"] == ""));
    assert!(jobs("2.9.1").iter().any(|job| text(job, "ndk").starts_with("21.")));
}

#[test]
fn needs_become_set_up_steps() {
    let project = Project::new(
        "  pi: { os: linux, archs: [arm64], libraries: [{ label: '//:libdemo.so' }] }
rules:
  - when: { target: linux }
    why: it needs them
    needs:
      python: { version: '>=3.9, <3.11' }
      numpy: { version: '<2' }
      jdk: { prefer: 11 }
      gcc: { version: '<13' }
      egl: {}
",
    );
    let jobs = project.slipway(&["ci", "matrix"]).run().ok().json();
    let expected = json!({
        "target": "linux", "runner": "ubuntu-24.04", "python": "3.10", "pip": "numpy==1.26.*", "jdk": "11",
        "apt": "libegl-dev libgles-dev g++-12", "ndk": "", "xcode": "", "cache": "demo-1.1.0-linux-release",
    });
    assert_eq!(jobs["include"][0], expected);
    assert_eq!(
        (&jobs["include"][1]["runner"], &jobs["include"][1]["python"]),
        (&json!("ubuntu-24.04-arm"), &json!(""))
    );
}

#[test]
fn the_release_comes_from_the_tag_or_the_next_free_revision() {
    let (project, fake) = (Project::new("publish: { tag_prefix: v }\n"), Fake::start());
    fake.state().repository.add_release("v1.1.0", false);
    let outputs = project.path().join("outputs");
    let matrix = |argument| {
        support::put(&outputs, "");
        fake.aim(&mut project.slipway(&["ci", "matrix", argument]))
            .env("GITHUB_OUTPUT", &outputs)
            .env("GITHUB_ACTIONS", "true")
            .run()
    };
    for (argument, release) in [("--next", "1.1.0-p1"), ("--tag=v1.0.0-p7", "1.0.0-p7")] {
        let jobs = matrix(argument).ok().stdout;
        assert_eq!(
            fs_err::read_to_string(&outputs).unwrap(),
            format!("matrix={jobs}release={release}\nnpm-registry=\n")
        );
    }
    matrix("--tag=1.0.0").exits(2).says("::error::the tag is `1.0.0`, but 1.0.0 is published as `v1.0.0`");
    matrix("--tag=v1.0.0-rc1").exits(2).says("names no release");
}
