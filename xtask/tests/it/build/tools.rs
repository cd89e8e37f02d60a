//! Where Bazel and LLVM come from. Installing them from conda-forge is part of every other test.

use std::time::Duration;

use slipway::digest::Sha256;

use super::{LINUX, Project, network::Server, put_script};
use crate::support::{self, Run};

/// `setup` on a host that has only the programs in the project's `bin`, and LLVM.
fn bare_setup(project: &Project) -> std::process::Command {
    let mut setup = project.command("setup", LINUX);
    setup.env("PATH", project.path("bin")).env_remove("MAMBA_EXE");
    setup.env("SLIPWAY_TOOLS_DIR", project.path("tools")).env("SLIPWAY_LLVM", support::llvm());
    // Nothing listens on this port, so no test can reach for the real releases.
    setup.env("SLIPWAY_BAZEL_MIRROR", "http://127.0.0.1:1");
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

    let file = format!("bazel-7.4.1-linux-{}", slipway::platform::Cpu::host().unwrap());
    project.edit(
        "matrix.yaml",
        "\ntargets:",
        &format!("\nbazel_sha256: {{ {file}: {} }}\ntargets:", Sha256::of(release)),
    );
    setup().ok().says("tools/bazel-7.4.1/bazel");
    project.edit("matrix.yaml", "bazel: 7.4.1", "bazel: 7.9.9");
    setup().exits(1).says("add `bazel_sha256:");
}

#[test]
fn llvm_that_cannot_be_installed_comes_with_the_command() {
    let project = Project::new();
    project.edit("matrix.yaml", "version: \">=17\", prefer: 19.1.7", "version: \">=99\", prefer: 99");
    bare_setup(&project).env_remove("SLIPWAY_LLVM").run().exits(1).says("apt-get install clang-99 lld-99 llvm-99");
}
