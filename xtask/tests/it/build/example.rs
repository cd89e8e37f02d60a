use std::process::Command;

use serde_json::Value;

use super::{LINUX, LINUX_ARCHIVE, Project, answer, archives, outcome};
use crate::support::{self, Run, example, put, scratch};

#[test]
fn six_archives_are_built_and_the_linux_one_gives_the_patched_answer() {
    let release = example::built();
    let manifest: Value = serde_json::from_slice(&fs_err::read(release.join("manifest.json")).unwrap()).unwrap();
    assert_eq!(manifest["format"], 1);
    for name in example::TARGETS {
        let target = manifest["targets"].as_array().unwrap().iter().find(|target| target["target"] == name).unwrap();
        assert!(release.join(target["assets"][0]["name"].as_str().unwrap()).is_file());
        assert_eq!(
            (&target["patches"][0]["id"], &target["tools"]["bazel"]),
            (&"answer-factor".into(), &"7.4.1".into())
        );
    }
    assert!(!manifest.to_string().contains(support::root().as_str()), "the manifest has a path of this host");
    Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(release).run().ok();
    assert_eq!(answer(&release.join("hello-1.1.0-linux-x86_64.tgz")), 42);
}

#[test]
fn other_folders_and_thread_counts_give_the_same_bytes_and_leave_no_server() {
    let project = Project::new();
    let moved = project.work.path().join("my プロジェクト");
    fs_err::rename(project.path(""), &moved).unwrap();
    let mut build = support::slipway();
    build.args(["build", "--out", "出力 folder", "--cache-dir", project.cache().as_str()]).current_dir(&moved);
    build.env("RAYON_NUM_THREADS", "1").run().ok();
    let (first, second) = (archives(example::built()), archives(&moved.join("出力 folder/1.1.0")));
    assert_eq!((first.len(), &first), (6, &second));
    assert_eq!(project.servers(), [""; 0]);
}

#[test]
fn a_cache_path_that_bazel_cannot_use_is_refused_up_front() {
    let work = scratch();
    for name in ["my cache", "キャッシュ"] {
        let mut build = support::slipway();
        build.args(["build", "--cache-dir", work.path().join(name).as_str()]).current_dir(example::folder());
        build.run().exits(2).says("--cache-dir");
        assert!(!work.path().join(name).exists());
    }
}

#[test]
fn the_older_version_builds_with_its_own_bazel_and_no_patch() {
    let project = Project::new();
    project.command("build", LINUX).args(["--version", "1.0.0"]).run().ok();
    assert_eq!(answer(&project.path("dist/1.0.0/hello-1.0.0-linux-x86_64.tgz")), 41);
    assert!(fs_err::read_to_string(project.path("dist/1.0.0/manifest.json")).unwrap().contains("\"bazel\": \"6.5.0\""));
}

#[test]
fn a_target_fails_alone_without_its_patch_its_standard_or_its_page_size() {
    let project = Project::new();
    project.edit("patches/answer-factor.yaml", "version: \"1.1\"", "target: [linux-x86_64, windows*, android]");
    project.edit("matrix.yaml", "version: \">=1.1\"", "os: [linux, android]");
    project.edit("matrix.yaml", "max-page-size=16384", "max-page-size=4096");
    let summary = project.work.path().join("summary.md");
    let mut build = project.build("linux-*,windows-*,android");
    let ran = build.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", &summary).run().exits(1);
    let ran = ran
        .says("no member named 'times'")
        .says("cxx_std")
        .says("::error::android: the audit failed%0A")
        .never_says("retrying");
    let targets = ran.json()["targets"].as_array().unwrap().clone();
    assert_eq!(
        Vec::from_iter(targets.iter().map(|target| &target["state"])),
        ["built", "failed", "failed", "rejected"]
    );
    assert!(fs_err::read_to_string(targets[1]["log"].as_str().unwrap()).unwrap().contains("answer.cc"));
    assert_eq!(Vec::from_iter(archives(&project.path("dist/1.1.0")).into_keys()), ["hello-1.1.0-linux-x86_64.tgz"]);
    assert!(project.path("dist/1.1.0.rejected/hello-1.1.0-android.tgz").is_file());
    assert!(fs_err::read_to_string(summary).unwrap().contains("| android | rejected |"));

    // A waiver lets the kept libraries through without compiling them again.
    project.edit("matrix.yaml", "\nrules:", "\nwaivers: [{ rule: page-size, why: never sent to Play }]\nrules:");
    project.build("android").run().ok().never_says("building");
    assert!(fs_err::read_to_string(project.path("dist/1.1.0/manifest.json")).unwrap().contains("never sent to Play"));
}

#[test]
fn a_patch_release_compiles_one_file_and_reuses_the_other_targets() {
    let project = Project::new();
    project.build("linux-*").run().ok();
    let patch = "when: { target: linux-x86_64 }\nwhy: more\nreplace: [{ file: hello/answer.cc, find: base = 6, with: base = 7 }]";
    put(project.path("patches/more.yaml"), patch);
    let built =
        project.build("linux-*").args(["--version", "1.1.0-p1"]).run().ok().never_says("linux-arm64: building").json();
    assert_eq!(built["targets"][0]["actions"]["executed"], 2, "one compile and one link");
    assert_eq!(answer(&project.path("dist/1.1.0-p1/hello-1.1.0-p1-linux-x86_64.tgz")), 49);

    fs_err::remove_file(project.path("patches/more.yaml")).unwrap();
    assert_eq!(outcome(&mut project.build(LINUX))["actions"]["executed"], 0);
    assert_eq!(answer(&project.path(LINUX_ARCHIVE)), 42);
}

#[test]
fn folders_from_two_hosts_merge_by_copying() {
    let work = scratch();
    let build = |target: &str, out: &str| {
        example::built();
        example::command("build", &example::folder())
            .args(["--target", target, "--out", work.path().join(out).as_str()])
            .run()
            .ok()
    };
    build("macos", "a");
    build("ios", "b");
    support::copy_tree(&work.path().join("b"), &work.path().join("a"));
    build("macos", "a").says("up-to-date");
    let check =
        Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(work.path().join("a/1.1.0")).run();
    check.ok().says("macos.tgz: OK").says("ios.zip: OK");

    let verify = |args: &[&str]| support::slipway().arg("verify").args(args).current_dir(work.path()).run();
    verify(&["a/1.1.0/hello-1.1.0-macos.tgz", "--min-os", "ios=12.0"]).ok().says("--min-os checks nothing");
    fs_err::remove_file(work.path().join("a/1.1.0/hello-1.1.0-ios.zip")).unwrap();
    verify(&["a"]).exits(1).says("hello-1.1.0-ios.zip");
}
