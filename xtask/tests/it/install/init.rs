use camino::Utf8Path;

use crate::{
    source::read,
    support::{self, Ran, Run, put},
};

fn run(folder: &Utf8Path, words: &str) -> Ran {
    support::slipway().current_dir(folder).args(words.split_whitespace()).run()
}

#[test]
fn starts_a_project_that_plans() {
    let scratch = support::scratch();
    put(scratch.path().join("lib #1/.bazelversion"), "\u{feff}6.5.0\r\n");
    let mut init = support::slipway();
    init.current_dir(scratch.path()).args([
        "init",
        "my lib",
        "--source",
        "lib #1",
        "--label=//src:z",
        "--version=2.10.0",
    ]);
    init.run().ok().says("matrix.yaml");

    let project = scratch.path().join("my lib");
    assert!(read(project.join("matrix.yaml")).contains("2.10.0: { path: \"../lib #1\", bazel: 6.5.0 }"));
    let plan = run(&project, "plan --json").ok().says("//src:z").says("my-lib-2.10.0-linux-x86_64.tgz").json();
    assert_eq!(plan["targets"].as_array().unwrap().len(), 4);
    let workflow = read(project.join(".github/workflows/release.yml"));
    assert!(workflow.contains("SLIPWAY_INSTALL: cargo install") && !workflow.contains("xtask"));
    assert!(workflow.contains("SLIPWAY_REVISION: git ls-remote ${{ vars.SLIPWAY_GIT }}"));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_new_project_builds_as_it_is_for_three_systems() {
    let scratch = support::scratch();
    let folder = scratch.path();
    // These stand in for the repositories that Bazel would download.
    let stubs = support::example::folder().join("toolchain/stubs");
    let stubbed = [("rules_cc", "rules_cc"), ("rules_java", "rules_java"), ("rules_java_builtin", "rules_java")]
        .map(|(name, stub)| format!("common --override_repository={name}={stubs}/{stub}\n"));
    put(folder.join(".bazelrc"), format!("common --noenable_bzlmod\n{}", stubbed.concat()));
    put(folder.join(".bazelversion"), "7.x");
    put(folder.join("WORKSPACE"), "");
    put(folder.join("LICENSE"), "free");
    put(folder.join("BUILD"), "cc_library(name = 'demo', srcs = ['demo.c'])");
    put(folder.join("demo.c"), "int Answer(void) { return 42; }");

    run(folder, "init --name demo --label //...").exits(2).says("not one Bazel target");
    run(folder, "init --name demo").ok().says("`7.x`").says("7.4.1");
    run(folder, "build --cache-dir cache").ok().says("libdemo.so loads").says("linux-arm64.tgz").says("x86_64.zip");
    run(folder, "verify dist --require-export Answer").ok();
}

#[test]
fn the_commented_lines_of_the_matrix_are_valid() {
    let scratch = support::scratch();
    run(scratch.path(), "init --name demo").ok();
    let file = scratch.path().join("matrix.yaml");
    let setting = regex::Regex::new(r"(?m)^( *)# ( *(- )?[a-z_]+:)").unwrap();
    let uncommented = setting.replace_all(&read(&file), "$1$2").into_owned();
    assert!(uncommented.contains("\n    cxx_std:") && uncommented.contains("\n        exports:"));
    put(&file, uncommented);
    run(scratch.path(), "plan").ok();
}

#[test]
fn overwrites_nothing_but_the_schemas() {
    let scratch = support::scratch();
    let folder = scratch.path();
    put(folder.join(".github/workflows/release.yml"), "mine");
    run(folder, "init").exits(2).says("--name");
    run(folder, "init --name demo").ok().says("left as it is");
    run(folder, "init --name other").exits(2).says("exists");
    assert_eq!(read(folder.join(".github/workflows/release.yml")), "mine");

    put(folder.join("schemas/patch.schema.json"), "old");
    run(folder, "init --schemas").ok();
    for (file, key) in [("matrix", "targets"), ("patch", "maybe_fixed")] {
        let schema: serde_json::Value = read(folder.join(format!("schemas/{file}.schema.json"))).parse().unwrap();
        assert!(schema["properties"][key].is_object() && schema["additionalProperties"] == false);
        assert!(file == "patch" || schema["definitions"]["CxxStd"]["enum"].as_array().unwrap().contains(&20.into()));
    }
}
