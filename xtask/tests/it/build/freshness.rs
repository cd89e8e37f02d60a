//! `build`, `bundle`, `publish` and `release` agree on whether a built target is current, and name what changed.

use std::process::Command;

use super::{LINUX, LINUX_ARCHIVE, Project, answer, outcome, put_script};
use crate::support::{self, Ran, Run, put};

impl Project {
    /// A publish that stops short of the network, on a host with no compiler and no cache.
    fn rehearse(&self, targets: &str) -> Ran {
        let bare = support::scratch();
        let mut command = support::slipway();
        command.args(["publish", "--dry-run", "--no-bundles", "--target", targets]).current_dir(self.path(""));
        command
            .env("SLIPWAY_CACHE_DIR", bare.path())
            .env("SLIPWAY_TOOLS_DIR", bare.path())
            .env("SLIPWAY_LLVM", "/none");
        command.run()
    }

    fn bundle_unity(&self) -> Ran {
        let options = ["bundle", "unity", "--cache-dir", self.cache().as_str()].map(str::to_owned);
        support::slipway().args(options).current_dir(self.path("")).run()
    }

    fn git(&self, args: &[&str]) {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        Command::new("git").current_dir(self.path("upstream/1.1.0")).args(identity).args(args).run().ok();
    }
}

#[test]
fn an_edit_to_a_targets_own_input_is_named_and_any_other_is_harmless() {
    let project = Project::new();
    project.build(LINUX).run().ok();
    for (file, old, new, named) in [
        ("upstream/1.1.0/hello/answer.cc", ".base = 6", ".base = 1", "the source"),
        ("toolchain/clang.sh", "exec ", "exec env ", "`toolchain`"),
        ("patches/answer-factor.patch", "question.factor;", "question.factor + 1;", "the patch `answer-factor`"),
        ("matrix.yaml", "max_glibc: 2.17", "max_glibc: 2.28", "`max_glibc`"),
        ("matrix.yaml", "cxx_std: 20", "cxx_std: 23", "the Bazel flags"),
        ("matrix.yaml", "HelloLength]", "HelloLength, HelloMore]", "`libraries`"),
        ("matrix.yaml", "[hello/hello.h]", "[hello/export.h]", "`headers`"),
        ("matrix.yaml", "package:\n", "package:\n  cmake_name: Hi\n", "`package`"),
        ("matrix.yaml", "bazel: 7.4.1", "bazel: 7.4.0", "the version of Bazel"),
    ] {
        project.edit(file, old, new);
        let message = format!("linux-x86_64 is out of date: {named} changed");
        project.rehearse(LINUX).exits(1).says(&message);
        project.bundle_unity().exits(1).says(&message);
        let release = project.command("release", LINUX).args(["--dry-run", "--offline"]).run().ok().json();
        assert_eq!(release["to_build"][0], LINUX);
        project.edit(file, new, old);
    }

    project.edit("matrix.yaml", "min_os: 26", "min_os: 28");
    project.edit("matrix.yaml", "bundles:", "publish: { tag_prefix: v }\nbundles:");
    project.edit("matrix.yaml", "debug_postfix: d", "debug_postfix: _d");
    project.edit("matrix.yaml", "why: answer.cc uses", "why: it has");
    put(project.path("upstream/1.0.0/hello/hello.cc"), "another version's source");
    put(project.path("patches/ios.yaml"), "when: { os: ios }\nwhy: iOS\nrename: [{ from: a, to: b }]\n");
    project.rehearse(LINUX).ok();
    assert_eq!(outcome(&mut project.build(LINUX))["state"], "up-to-date");

    project.edit("matrix.yaml", "\nbundles:", "\nevidence: { read: [{}] }\nbundles:");
    project.rehearse(LINUX).ok();

    project.edit("upstream/1.1.0/hello/answer.cc", ".base = 6", ".base = 1");
    project.build(LINUX).run().ok().says("linux-x86_64 is out of date: the source changed");
    project.rehearse(LINUX).ok();
}

#[test]
fn a_project_that_is_its_own_source_is_not_changed_by_its_matrix_or_its_releases() {
    let project = Project::new();
    support::copy_tree(&project.path("upstream/1.1.0"), &project.path(""));
    put(project.path(".bazelignore"), "toolchain\nupstream\n");
    project.edit("matrix.yaml", "path: upstream/1.1.0", "path: .");
    project.build(LINUX).run().ok();
    project.edit("matrix.yaml", "bundles:", "publish: { tag_prefix: v }\nbundles:");
    project.rehearse(LINUX).ok();

    // Bazel reads a repository where it is, whatever tag a folder in it has.
    put(project.path("toolchain/sysroot/CACHEDIR.TAG"), "");
    project.build(LINUX).run().ok();
    project.edit("toolchain/sysroot/libc.c", "\n", "\n\n");
    project.rehearse(LINUX).exits(1).says("`toolchain` changed");
}

#[test]
fn a_record_without_a_fingerprint_is_current_while_its_whole_recipe_is() {
    let (project, stored) = (Project::new(), support::root().join("xtask/tests/format-1"));
    support::copy_tree(&stored, &project.path(""));
    // The archive is not kept with the record, so today's takes its place.
    let archive = project.path(LINUX_ARCHIVE);
    put(&archive, fs_err::read(support::example::built().join(archive.file_name().unwrap())).unwrap());
    let name = "hello-1.1.0-linux-x86_64.target.json";
    let mut record: serde_json::Value = serde_json::from_slice(&fs_err::read(stored.join(name)).unwrap()).unwrap();
    record["assets"] = serde_json::json!([slipway::unstable::Asset::of_file(&archive).unwrap()]);
    put(archive.with_file_name(name), record.to_string());

    project.rehearse(LINUX).ok();
    project.bundle_unity().ok();
    support::slipway().args(["verify", project.path("dist/1.1.0").as_str()]).run().ok();
    project.edit("matrix.yaml", "min_os: 26", "min_os: 28");
    project.rehearse(LINUX).exits(1).says("linux-x86_64 was built from another recipe");
}

#[test]
fn a_fingerprint_that_names_its_settings_by_phrases_still_opens() {
    let (project, stored) = (Project::new(), support::root().join("xtask/tests/format-1"));
    support::copy_tree(&stored, &project.path(""));
    let archive = project.path(LINUX_ARCHIVE);
    put(&archive, fs_err::read(support::example::built().join(archive.file_name().unwrap())).unwrap());
    let read = |name| serde_json::from_slice::<serde_json::Value>(&fs_err::read(stored.join(name)).unwrap()).unwrap();
    let (mut record, built) = (read("hello-1.1.0-linux-x86_64.target.json"), support::example::built());
    let today = fs_err::read(built.join("hello-1.1.0-linux-x86_64.target.json")).unwrap();
    let today: serde_json::Value = serde_json::from_slice(&today).unwrap();
    for key in ["assets", "source"] {
        record[key] = today[key].clone();
    }
    record["fingerprint"] = serde_json::json!({ "settings": read("settings-by-phrase.json"), "paths": {} });
    put(archive.with_file_name("hello-1.1.0-linux-x86_64.target.json"), record.to_string());

    project.rehearse(LINUX).ok();
    project.edit("patches/answer-factor.patch", "\n+", "\n+ ");
    project.edit("matrix.yaml", "max_glibc: 2.17", "max_glibc: 2.28");
    project.rehearse(LINUX).exits(1).says("is out of date: `max_glibc`, the patch `answer-factor` changed");
    let targets = support::slipway().arg("targets").current_dir(project.path("")).run();
    targets.ok().says("built by Slipway's own tests");
}

#[test]
fn a_rebuild_that_fails_leaves_nothing_to_publish() {
    let project = Project::new();
    project.build(LINUX).run().ok();
    project.build(LINUX).args(["--", "--copt=-no-such-option"]).run().exits(1);
    project.rehearse(LINUX).exits(1).says("no release build of linux-x86_64");
    assert!(project.path("dist/1.1.0.rejected/hello-1.1.0-linux-x86_64.tgz").is_file());
    assert_eq!(fs_err::read_to_string(project.path("dist/1.1.0/SHA256SUMS")).unwrap(), "");
}

#[test]
fn a_ref_that_has_moved_and_a_folder_given_as_source_are_watched() {
    let project = Project::new();
    project.build(LINUX).args(["--source", "upstream/1.1.0"]).run().ok();
    project.rehearse(LINUX).ok();
    put(project.path("upstream/1.1.0/NEWS"), "");
    project.rehearse(LINUX).exits(1).says("`upstream/1.1.0` changed");

    project.git(&["init", "-q", "-b", "stable"]);
    project.git(&["add", "."]);
    project.git(&["commit", "-q", "-m", "first"]);
    project.edit("matrix.yaml", "path: upstream/1.1.0", "ref: stable");
    project.edit("matrix.yaml", "upstream:\n", "upstream:\n  git: ./upstream/1.1.0\n");
    project.build(LINUX).run().ok();
    project.rehearse(LINUX).ok();
    project.git(&["commit", "-q", "--allow-empty", "-m", "second"]);
    project.rehearse(LINUX).exits(1).says("the source changed");
}

#[test]
fn an_edited_compiler_script_is_compiled_with() {
    let project = Project::new();
    let wrapper = project.work.path().join("cc-wrapper");
    let install = |base: u32| put_script(&wrapper, &format!("exec \"$LLVM_BIN/clang\" -DBASE={base} \"$@\""));
    project.edit("upstream/1.1.0/hello/answer.cc", ".base = 6", ".base = BASE");
    project.edit("toolchain/clang.sh", "\"$LLVM_BIN/clang\"", "\"$CC\"");
    project.edit(
        "matrix.yaml",
        "    flags:\n",
        &format!("    env: {{ CC: {wrapper} }}\n    flags:\n      - --action_env=CC\n"),
    );
    let built = || {
        project.build(LINUX).run().ok();
        answer(&project.path(LINUX_ARCHIVE))
    };
    install(1);
    assert_eq!(built(), 7);
    install(2);
    project.rehearse(LINUX).exits(1).says("cc-wrapper` changed");
    assert_eq!(built(), 14);

    fs_err::remove_file(&wrapper).unwrap();
    project.rehearse(LINUX).ok();
}

#[test]
fn a_bundle_leaves_out_a_target_that_the_matrix_has_lost() {
    let project = Project::new();
    support::copy_tree(support::example::built(), &project.path("dist/1.1.0"));
    project.edit("matrix.yaml", "  windows-x86_64:\n    os: windows\n    archs: [x86_64]\n    libraries: *hello\n", "");
    project.bundle_unity().ok().says("leaves out windows-x86_64, which is not in the matrix");
    let package = project.path("dist/1.1.0/hello-1.1.0-unity.tgz");
    Command::new("tar").args(["tzf", package.as_str()]).run().ok().says("libhello.so").never_says("hello.dll");
}

#[test]
fn one_targets_trouble_costs_no_other_target_and_no_compile() {
    let project = Project::new();
    project.edit("matrix.yaml", "    max_glibc: 2.17\n", "    max_glibc: 2.17\n    smoke: { model: absent.tflite }\n");
    let summary = project.build("linux-*").run().exits(1).says("absent.tflite").json();
    assert_eq!([&summary["targets"][0]["state"], &summary["targets"][1]["state"]], ["failed", "built"]);

    // A Bazel that cannot answer a query while a file exists.
    let (bazel, broken) = (project.work.path().join("bazel"), project.work.path().join("broken"));
    let real = support::example::bazel();
    let variables: Vec<String> = real.env.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let script = format!(
        "[ \"$1\" = --version ] && exec echo bazel 7.4.1\n\
         case \"$*\" in *cquery*) [ -e {broken} ] && exit 1;; esac\n\
         exec env {} {} {} \"$@\"",
        variables.join(" "),
        real.program,
        real.startup_flags.join(" "),
    );
    put_script(&bazel, &script);
    project.edit("matrix.yaml", "package:\n", "package:\n  notices: true\n");
    let build = || project.build("linux-arm64").env("SLIPWAY_BAZEL", &bazel).run();
    put(&broken, "");
    build().exits(1).says(": building").says("the libraries are compiled, and kept");
    fs_err::remove_file(&broken).unwrap();
    build().ok().never_says(": building");
}

#[test]
fn a_disk_cache_that_is_emptied_or_damaged_costs_only_time() {
    let project = Project::new();
    let actions = project.cache().join("actions");
    let clean =
        || drop(support::slipway().args(["clean", "actions", "--cache-dir", project.cache().as_str()]).run().ok());
    let damage = || {
        let blobs = walkdir::WalkDir::new(actions.join("cas")).into_iter().map(Result::unwrap);
        blobs.filter(|blob| blob.file_type().is_file()).for_each(|blob| put(blob.path().to_str().unwrap(), "damaged"));
    };
    project.command("build", LINUX).run().ok();
    for (spoil, old, new, expected) in [(&clean as &dyn Fn(), "= 6", "= 2", 14), (&damage, "= 2", "= 3", 21)] {
        // A new output base takes object files from the disk cache.
        support::slipway().args(["clean", "bazel", "outputs", "--cache-dir", project.cache().as_str()]).run().ok();
        assert_ne!(outcome(&mut project.command("build", LINUX))["actions"]["cached"], 0);
        spoil();
        project.edit("upstream/1.1.0/hello/answer.cc", &format!(".base {old}"), &format!(".base {new}"));
        project.command("build", LINUX).run().ok();
        assert_eq!(answer(&project.path(LINUX_ARCHIVE)), expected);
    }
}
