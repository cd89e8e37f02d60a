//! Every job of the release workflow, on an imitation of its runner.

mod machine;

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde_json::{Value, json};

use self::machine::Machine;
use super::tflite;
use crate::support::{self, Run, put};

/// The recipe, with every target allowed on this host, whatever room its disk has.
fn write_recipe(folder: &Utf8Path) {
    let text = fs_err::read_to_string(support::root().join("matrix.yaml")).unwrap();
    let rule = "  - { hosts: linux, disk_gb: 0, why: the runners are imitated }";
    let text = text.replace("\nplatforms:\n", "\nplatforms:\n  windows: { x86_64: [] }\n");
    put(folder.join("matrix.yaml"), text.replace("\npackage:\n", &format!("\n{rule}\npackage:\n")));
    support::copy_tree(&support::root().join("patches"), &folder.join("patches"));
}

fn texts<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// What the job's `setup` installs and what its Bazel is told, as one line.
fn tools_of(job: &Value, version: &str, recipe: &Utf8Path) -> String {
    let mut machine = Machine::new(job["runner"].as_str().unwrap());
    machine.prepare(job);
    let run = |verb: &[&str]| {
        let selection =
            ["--matrix", recipe.as_str(), "--version", version, "--target", job["target"].as_str().unwrap()];
        machine.slipway().args(verb).args(selection).arg("--json").run().ok().json()
    };

    let installs: Vec<String> =
        serde_json::from_value(run(&["setup", "--dry-run", "--accept-licenses"])["install"].take()).unwrap();
    let (bazel, packages) = installs.split_first().unwrap();
    assert!(bazel.starts_with("bazel "), "{bazel}");
    packages
        .iter()
        .filter_map(|package| package.strip_prefix("ndk "))
        .for_each(|version| machine.add_ndk("tools/ndk-own", version));

    for check in run(&["doctor"])["checks"].as_array().unwrap() {
        assert!(!check["message"].as_str().unwrap().contains("untried"), "{version} {check}");
    }
    let plan = run(&["plan"]);
    let env = plan["targets"][0]["invocations"][0]["env"].as_object().unwrap();
    let mut words = packages.to_vec();
    for (name, value) in env.iter().filter(|(name, _)| !name.contains("PYTHON_VERSION")) {
        words.push(format!("{name}={}", value.as_str().unwrap().trim_start_matches(machine.path("").as_str())));
    }
    format!("{}, Python {}: {}", job["runner"].as_str().unwrap(), job["python"].as_str().unwrap(), words.join(" "))
}

#[test]
fn every_job_gets_the_tools_that_the_recipe_prefers() {
    let recipe = support::scratch();
    write_recipe(recipe.path());
    let mut first_versions = BTreeMap::new();
    for listed in tflite("targets").arg("--json").run().ok().json()["versions"].as_array().unwrap() {
        let version = listed["version"].as_str().unwrap();
        for target in texts(&listed["targets"], "name") {
            let planned = tflite("ci").args(["matrix", "--version", version, "--target", target]).run();
            let tools = tools_of(&planned.ok().json()["include"][0], version, recipe.path());
            first_versions.entry(tools).or_insert(version.to_owned());
        }
    }
    let lines = first_versions.iter().map(|(tools, version)| format!("{tools}\n  from {version}\n"));
    insta::assert_snapshot!(lines.collect::<String>());
}

#[test]
fn doctor_says_what_it_passed_over_and_an_untried_ndk_needs_insisting_on() {
    let (machine, recipe) = (Machine::new("ubuntu-24.04"), support::scratch());
    super::put_sdk_matrix(recipe.path());
    let doctor = || {
        let mut doctor = machine.slipway();
        doctor.args(["doctor", "--matrix", recipe.path().as_str()]);
        doctor
    };
    doctor().run().exits(1).says("27.3.13750724").says("run `slipway setup`, or insist on this one with SLIPWAY_NDK");

    for package in ["ndk;21.4.7075529", "build-tools;31.0.0", "platforms;android-31"] {
        machine.add_sdk_package(package);
    }
    doctor()
        .run()
        .says("passed over: ndk 27.3.13750724, 29.0.14206865, 28.2.13676358: it is untried")
        .says("passed over: android-platform 34: the matrix prefers 31")
        .says("37.2-beta3, 37.1, 37.0");

    let newer = machine.path("sdk/ndk/28.2.13676358");
    let report = doctor().arg("--json").env("SLIPWAY_NDK", &newer).env("SLIPWAY_ANDROID_PLATFORM", "34").run().json();
    let check =
        |subject: &str| report["checks"].as_array().unwrap().iter().find(|it| it["subject"] == subject).unwrap();
    assert_eq!([&check("ndk")["state"], &check("android-platform")["state"]], [&json!("warning"), &json!("ok")]);
    assert!(check("android-platform")["message"].as_str().unwrap().starts_with("34 "));
}

#[test]
fn windows_without_a_bash_is_stopped_by_doctor() {
    let (machine, recipe) = (Machine::new("windows-2022"), support::scratch());
    write_recipe(recipe.path());
    let run = |verb: &str| {
        machine.slipway().args([verb, "--target", "windows-x86_64", "--matrix", recipe.path().as_str()]).run()
    };
    fs_err::remove_dir_all(machine.path("C/msys64")).unwrap();
    run("plan").ok().says("Git/usr/bin/bash.exe");
    fs_err::remove_dir_all(machine.path("C/Program Files")).unwrap();
    run("doctor").exits(1).says("winget install MSYS2.MSYS2");
}
