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
    assert_eq!(plan["targets"].as_array().unwrap().len(), 6);
    let workflow = read(project.join(".github/workflows/release.yml"));
    assert!(workflow.contains("SLIPWAY_INSTALL: cargo install") && !workflow.contains("xtask"));
    assert!(workflow.contains("SLIPWAY_REVISION: git ls-remote ${{ vars.SLIPWAY_GIT }}"));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_new_project_builds_as_it_is_for_the_systems_whose_sdk_is_here() {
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
    run(folder, "build --cache-dir cache")
        .ok()
        .says("libdemo.so loads")
        .says("linux-arm64.tgz")
        .says("x86_64.zip")
        .says("needs a host with macos; left for the release workflow")
        .says("needs the NDK, which --accept-licenses installs; left for");
    run(folder, "verify dist --require-export Answer").ok();
}

#[test]
fn the_version_the_licence_and_the_library_are_read_from_a_git_repository() {
    let scratch = support::scratch();
    let upstream = scratch.path().join("zippy.git");
    put(upstream.join("MODULE.bazel"), "module(\n    name = \"zippy\",\n    version = \"1.3\",\n)");
    put(upstream.join("COPYING.txt"), "free");
    put(upstream.join(".gitattributes"), "MODULE.bazel export-ignore");
    put(upstream.join("src/BUILD"), "cc_library(name = 'base')\ncc_library(name = 'zippy', deps = [':base'])");
    let git = |words: &str| {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
            .args(words.split(' '))
            .current_dir(&upstream)
            .run()
            .ok();
    };
    ["init", "add .", "commit -m one"].into_iter().for_each(git);
    let matrix_of = |options: &str| {
        slipway::unstable::files::remove(&scratch.path().join("a/new")).unwrap();
        run(scratch.path(), &format!("init a/new --cache-dir cache {options}")).ok();
        run(&scratch.path().join("a/new"), "patches check --cache-dir ../../cache").ok();
        read(scratch.path().join("a/new/matrix.yaml"))
    };
    assert!(matrix_of("--source zippy.git").contains("1.3: { path: \"../../zippy.git\""));
    assert!(matrix_of("--git zippy.git").contains("1.3: { ref: \""));

    ["tag release-1.9", "tag release-1.10", "tag release-2.0-rc1"].into_iter().for_each(git);
    let matrix = matrix_of("--git zippy.git");
    for line in [
        "name: \"zippy\"",
        "tag: \"release-{version}\"",
        "1.10: { bazel",
        "\"COPYING.txt\"",
        "\"//src:zippy\" # it also has //src:base",
    ] {
        assert!(matrix.contains(line), "no `{line}` in {matrix}");
    }
    assert!(matrix_of("--git zippy.git --version 2.0-rc1").contains("2.0-rc1: { bazel"));
    run(scratch.path(), "init other --git zippy.git --version 1.11").exits(2).says("no tag names the version 1.11");
}

#[test]
fn releases_are_added_to_an_existing_gitignore_once() {
    for (before, after) in [("*.o\r\nout", "*.o\r\nout\r\n/dist/\r\n"), ("\u{feff}dist/\n", "\u{feff}dist/\n")] {
        let scratch = support::scratch();
        put(scratch.path().join(".gitignore"), before);
        run(scratch.path(), "init --name demo").ok();
        assert_eq!(read(scratch.path().join(".gitignore")), after);
    }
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
