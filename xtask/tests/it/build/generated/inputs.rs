//! Inputs that change during a build or go missing after it, and secrets among them.

use super::{Project, RELEASE};
use crate::support::{self, Run, put, put_script};

/// The example, whose library holds the `MARK` of a header beside the matrix.
fn with_mark_in_project() -> Project {
    let project = Project::tally_in_workspace("7.4.1");
    put(project.path("mark.h"), "#define MARK \"mark-original\"\n");
    let marked = "#include <mark.h>\nextern \"C\" const char* tally_mark() { return MARK; }\n#include";
    project.edit("upstream/src/tally.cc", "#include", marked);
    project.add_rule("flags: ['--copt=-I{project}']");
    project
}

fn ships(project: &Project, text: &str) -> bool {
    let library = fs_err::read(project.unpacked("linux-x86_64").join("lib/libtally.so")).unwrap();
    memchr::memmem::find(&library, text.as_bytes()).is_some()
}

#[test]
fn an_edit_while_bazel_runs_reaches_no_cache() {
    let project = with_mark_in_project();
    // A step of the build that comes before the compile makes the edit, once.
    let (once, edit) = (project.work.path().join("once"), project.work.path().join("edit"));
    put(&once, "");
    put_script(&edit, &format!("rm {once} && sed -i s/original/experiment/ {}; true", project.path("mark.h")));
    let build = fs_err::read_to_string(project.path("upstream/BUILD")).unwrap();
    let build = build.replacen("srcs = [\"src/tally.cc\"", "srcs = [\"edited.h\", \"src/tally.cc\"", 1);
    let step = format!("\ngenrule(name = 'edit', outs = ['edited.h'], local = 1, cmd = '{edit}; touch $@')\n");
    put(project.path("upstream/BUILD"), build + &step);

    project.build("linux-x86_64").run().exits(1).says("mark.h` changed during the build");
    project.edit("mark.h", "experiment", "original");
    project.build("linux-x86_64").run().ok();
    assert!(ships(&project, "mark-original"));
}

#[test]
fn a_deleted_input_is_stale_except_on_a_host_that_never_had_it() {
    let publish = |project: &Project, cache: &str| {
        let mut publish = support::slipway();
        publish.args(["publish", "--dry-run", "--offline", "--target=linux-x86_64", "--cache-dir", cache]);
        publish.current_dir(project.path("")).run()
    };
    let project = with_mark_in_project();
    project.build("linux-x86_64").run().ok();
    put(project.path("build.log"), "a log is no input");
    publish(&project, project.cache().as_str()).ok();
    project.edit("mark.h", "original", "edited");
    publish(&project, project.cache().as_str()).exits(1).says("`.` changed");

    let project = Project::tally_in_workspace("7.4.1");
    project.build("linux-x86_64").run().ok();
    fs_err::remove_dir_all(project.path("digits")).unwrap();
    fs_err::remove_dir_all(project.path("upstream")).unwrap();
    publish(&project, project.cache().as_str()).exits(1).says("the source, `digits` changed");
    publish(&project, project.work.path().join("another-host").as_str()).ok();
}

#[test]
fn no_typed_or_inherited_value_and_no_path_is_published_or_repeated() {
    let project = Project::tally_in_workspace("7.4.1");
    let headers = project.work.path().join("headers");
    put(headers.join("a.h"), "");
    project.add_rule(&format!("flags: [--copt=-I{headers}, --action_env=PASSED_ON]"));
    let build = |flags: &[&str]| {
        let mut build = project.build("linux-x86_64");
        build.env("PASSED_ON", "MadeUp0").env("GITHUB_ACTIONS", "true");
        build.env("GITHUB_STEP_SUMMARY", project.work.path().join("summary")).arg("--").args(flags).run()
    };
    let read = |file| fs_err::read_to_string(file).unwrap();
    build(&["--action_env=AWS_SECRET_ACCESS_KEY=MadeUp1", "--repo_env", "GH_PAT=MadeUp2", "--copt=-DK=MadeUp3"]).ok();
    let manifest = read(project.path(&format!("dist/{RELEASE}/manifest.json")));
    assert!(!manifest.contains("MadeUp") && !manifest.contains(project.work.path().as_str()), "{manifest}");
    assert!(manifest.contains("--action_env=AWS_SECRET_ACCESS_KEY=***"));

    build(&["--remote_header=Authorization: Bearer MadeUp4"]).exits(1).says("header").never_says("MadeUp");
    put(
        project.path("upstream/BUILD"),
        "genrule(name = 'tally', outs = ['a'], cmd = 'echo error: $$PASSED_ON $$B >&2; false')\nalias(name = 'tally-cli', actual = 'tally')",
    );
    build(&["--action_env=B=MadeUp5"]).exits(1).never_says("MadeUp");
    assert!(
        read(project.cache().join(format!("logs/tally-{RELEASE}-linux-x86_64-build.log"))).contains("error: *** ***")
    );
    let logs = project.cache().join("logs").read_dir_utf8().unwrap().flatten().map(|log| log.into_path());
    assert!(logs.chain([project.work.path().join("summary")]).all(|file| !read(file).contains("MadeUp")));
}

#[test]
fn a_build_with_inputs_that_bazel_does_not_watch_uploads_nothing() {
    let (project, nginx) = (with_mark_in_project(), support::example::RemoteCache::start());
    let executed = |flags: &[&str]| {
        let clean = ["clean", "bazel", "outputs", "--cache-dir", &project.cache().into_string()];
        support::slipway().args(clean).args(flags).run().ok();
        let built = project.build("linux-x86_64").args(["--remote-cache", &nginx.url]).run().ok().json();
        built["targets"][0]["actions"]["executed"].as_u64().unwrap()
    };
    let cold = executed(&[]);
    assert!(executed(&[]) < cold, "the disk cache still serves it");
    assert_eq!(executed(&["actions"]), cold);
}
