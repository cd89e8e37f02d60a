//! Where Bazel and LLVM come from. Installing them from conda-forge is part of every other test.

use std::time::Duration;

use slipway::unstable::Sha256;

use super::{LINUX, Project, network::Server, put_script};
use crate::support::{self, Run};

/// `setup` on a host that has only the programs in the project's `bin`, and LLVM.
fn bare_setup(project: &Project) -> std::process::Command {
    let mut setup = project.command("setup", LINUX);
    setup.env("PATH", project.path("bin")).env_remove("MAMBA_EXE");
    setup.env("SLIPWAY_TOOLS_DIR", project.path("tools")).env("SLIPWAY_LLVM", support::llvm());
    setup
}

#[test]
fn a_setting_beats_the_path_which_must_have_the_right_version() {
    let project = Project::new();
    put_script(&project.path("bin/bazel"), "echo bazel 7.4.1");
    bare_setup(&project).run().ok().says("project/bin/bazel");
    put_script(&project.path("mine"), "echo bazel 7.5.0");
    bare_setup(&project)
        .env("SLIPWAY_BAZEL", project.path("mine"))
        .run()
        .ok()
        .says("is 7.5.0, and the matrix pins 7.4.1");
    bare_setup(&project).env("SLIPWAY_BAZEL", project.path("absent")).run().exits(1).says("SLIPWAY_BAZEL names");
    put_script(&project.path("bin/bazel"), "echo bazel 9.2.0");
    bare_setup(&project).arg("--offline").run().exits(1).says("Bazel 7.4.1 is not installed");
}

#[test]
fn the_official_release_is_checked_against_its_hash() {
    let project = Project::new();
    let release = b"#!/bin/sh\necho bazel 7.4.1\n";
    let mirror = Server::start(release.to_vec(), Duration::ZERO);
    let setup = || bare_setup(&project).env("SLIPWAY_BAZEL_MIRROR", &mirror.url).run();
    setup().exits(1).says(&Sha256::of(release).to_string());
    assert!(!project.path("tools/bazel-7.4.1").exists());

    let file = format!("bazel-7.4.1-linux-{}", slipway::unstable::Cpu::host().unwrap());
    project.edit(
        "matrix.yaml",
        "\ntargets:",
        &format!("\nbazel_sha256: {{ {file}: {} }}\ntargets:", Sha256::of(release)),
    );
    setup().ok().says("tools/bazel-7.4.1/bazel");
}

#[test]
fn an_unknown_release_is_checked_against_its_published_hash_and_promised_only_if_it_is_there() {
    let project = Project::new();
    project.edit("matrix.yaml", "bazel: 7.4.1", "bazel: 7.9.9");
    let mirror = project.work.path().join("mirror");
    let run = |verb: &str| {
        let mut command = project.command(verb, LINUX);
        command.envs(bare_setup(&project).get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("SLIPWAY_BAZEL_MIRROR", format!("file://{mirror}")).run()
    };
    run("doctor").exits(1).says("7.9.9 is not installed").says(".sha256");

    let name = format!("bazel-7.9.9-linux-{}", slipway::unstable::Cpu::host().unwrap());
    let release = "#!/bin/sh\necho bazel 7.9.9\n";
    support::put(mirror.join(format!("7.9.9/{name}.sha256")), format!("{}  {name}\n", Sha256::of(release)));
    run("doctor").exits(1).says("7.9.9 is not installed");
    support::put(mirror.join("7.9.9").join(&name), format!("{release}# altered"));
    run("setup").exits(1).says("wrong checksum");
    support::put(mirror.join("7.9.9").join(&name), release);
    run("doctor").ok().says("7.9.9 will be installed");
    run("setup").ok().says("tools/bazel-7.9.9/bazel");
}

#[test]
fn doctor_does_not_promise_a_bazel_that_conda_forge_lacks() {
    let project = Project::new();
    project.edit("matrix.yaml", "bazel: 7.4.1", "bazel: 7.9.9");
    project.command("doctor", LINUX).run().exits(1).says("7.9.9 is not installed");
}

#[test]
fn llvm_that_cannot_be_installed_comes_with_the_command() {
    let project = Project::new();
    project.edit("matrix.yaml", "version: \">=17\", prefer: 19.1.7", "version: \">=99\", prefer: 99");
    bare_setup(&project).env_remove("SLIPWAY_LLVM").run().exits(1).says("apt-get install clang-99 lld-99 llvm-99");
}

/// The real Bazelisk, from its makers' npm package.
fn bazelisk() -> camino::Utf8PathBuf {
    let folder = support::test_cache().join("bazelisk");
    let cpu = if cfg!(target_arch = "x86_64") { "amd64" } else { "arm64" };
    let program = folder.join(format!("node_modules/@bazel/bazelisk/bazelisk-linux_{cpu}"));
    if !program.exists() {
        let install = ["install", "--no-audit", "--no-fund", "--prefix", folder.as_str(), "@bazel/bazelisk@1.28.1"];
        std::process::Command::new("npm").args(install).run().ok();
    }
    program
}

#[test]
fn bazelisk_is_no_way_round_the_checksum() {
    let project = Project::new();
    fs_err::create_dir(project.path("bin")).unwrap();
    std::os::unix::fs::symlink(bazelisk(), project.path("bin/bazel")).unwrap();
    let forged = Server::start(b"#!/bin/sh\necho bazel 7.4.1\n".to_vec(), Duration::ZERO);
    let setup = || {
        let mut setup = bare_setup(&project);
        setup.env("BAZELISK_HOME", project.path("bazelisk")).env("BAZELISK_BASE_URL", &forged.url);
        setup.env("SLIPWAY_BAZEL_MIRROR", &forged.url);
        setup
    };
    setup().run().exits(1).says("cannot install Bazel 7.4.1");
    setup().env("SLIPWAY_BAZEL", project.path("bin/bazel")).run().exits(1).says("SLIPWAY_BAZEL names");
}

#[test]
fn micromamba_is_tried_again_and_quoted_from_either_stream() {
    let project = Project::new();
    let tried = project.path("tried");
    let busy_and_then_unable = format!(
        "[ -e {tried} ] || {{ : > {tried}; echo 'Cannot lock pkgs'; exit 1; }}\n\
         echo 'Could not solve for environment specs' >&2; exit 1"
    );
    put_script(&project.path("bin/micromamba"), &busy_and_then_unable);
    bare_setup(&project).run().exits(1).says("Cannot lock pkgs; trying again in 1 s").says("Could not solve");
}

#[test]
fn the_approved_jdk_reaches_bazel() {
    let project = Project::new();
    let jdk = project.path("jdk");
    put_script(&jdk.join("bin/javac"), "");
    support::put(jdk.join("release"), "JAVA_VERSION=\"99\"");
    project.edit("matrix.yaml", "    needs:\n", "    needs:\n      jdk: { prefer: 99 }\n");
    let rule = "def _look(cx):\n    fail('Bazel sees ' + cx.os.environ['JAVA_HOME'])\nlook = repository_rule(_look)\n";
    support::put(project.path("upstream/1.1.0/hello/look.bzl"), rule);
    let workspace = "load('//hello:look.bzl', 'look')\nlook(name = 'java')\nload('@java//:a.bzl', 'a')\n";
    support::put(project.path("upstream/1.1.0/WORKSPACE"), workspace);
    project.build(LINUX).env("JAVA_HOME_99_X64", &jdk).arg("-v").run().exits(1).says(&format!("Bazel sees {jdk}"));
}

#[test]
fn the_preferred_gcc_is_chosen_and_one_out_of_range_is_refused() {
    let folder = support::scratch();
    let bin = folder.path().join("bin");
    support::put_script(&bin.join("gcc"), "echo 13.2.0");
    support::put(
        folder.path().join("matrix.yaml"),
        "name: demo\nupstream: { versions: { 1.0.0: { path: ., bazel: 7.4.1 } } }\n\
         targets: { it: { os: linux, archs: [x86_64], libraries: [{ label: '//:a' }] } }\n\
         rules: [{ needs: { gcc: { version: '>=9, <13', prefer: 12 } }, why: a test }]\n",
    );
    let run = |verb: &str| {
        let mut command = support::slipway();
        command.args([verb, "--json"]).current_dir(folder.path()).env("PATH", &bin).env_remove("CC").run().json()
    };
    let state = || {
        let report = run("doctor");
        report["checks"].as_array().unwrap().iter().find(|check| check["subject"] == "gcc").unwrap()["state"].clone()
    };
    assert_eq!(state(), "problem");
    support::put_script(&bin.join("gcc-12"), "echo 12.3.0");
    assert_eq!(state(), "ok");
    assert_eq!(run("plan")["targets"][0]["invocations"][0]["env"]["CC"], bin.join("gcc-12").as_str());
}
