use std::process::Command;

use serde_json::json;
use slipway::unstable::{Cache, Downloads, Matrix, Request, Silent, WorkTree, plan, resolve};

use super::{FIX, MAIN, Project, file, read, tar_gz};
use crate::support::{Run, put};

/// Opens the work tree as a build does.
fn with_tree(project: &Project, work: impl FnOnce(&mut WorkTree, &[slipway::unstable::Patch], &Downloads)) {
    let plan = plan(&Matrix::load(&project.folder.join("matrix.yaml")).unwrap(), &Request::default()).unwrap();
    let cache = Cache::locate(Some(&project.cache())).unwrap();
    let downloads = Downloads { cache: &cache, offline: true, progress: &Silent };
    let mut tree = WorkTree::open(&plan, &resolve(&plan.source, &downloads).unwrap(), &downloads).unwrap();
    work(&mut tree, &plan.targets[0].patches, &downloads);
}

#[test]
fn edits_become_a_patch_that_gives_the_same_files() {
    let project = Project::new();
    project.run("patches new mine").exits(2).says("patches edit");
    project.diff("fix", FIX);
    let tree = project.tree("");
    project.run("patches new mine").exits(1).says("has no edits");
    let edits: [(&str, &[u8]); 5] = [
        ("run.bat", b"echo\r\n"),
        ("src/main.cc", b"no final newline"),
        ("a b/new", b"new\n"),
        ("latin1", b"caf\xe9\r\nx\n"),
        ("empty", b""),
    ];
    edits.iter().for_each(|(path, bytes)| put(tree.join(path), bytes));
    fs_err::remove_file(tree.join("BUILD.apple")).unwrap();
    project.run("patches edit").ok().says("keeping your edits to 6 files");
    project.run("patches check").ok();

    project.run("patches new fix").exits(2).says("choose another");
    project.run("patches new a-mine").exits(1).says("sorts after `fix`");
    project.command("patches new mine --target first --why").arg("it's: \"broken\" # here").run().ok();
    assert_eq!(
        Matrix::load(&project.folder.join("matrix.yaml")).unwrap().patches[1].spec.why,
        "it's: \"broken\" # here"
    );
    project.tree("--target first");

    project.run("clean").ok().never_says("kept");
    project.tree("--target first");
    edits.iter().for_each(|(path, bytes)| assert_eq!(fs_err::read(tree.join(path)).unwrap(), *bytes));
    assert!(!tree.join("BUILD.apple").exists());
    assert!(project.tree("--target second").join("BUILD.apple").exists());
}

#[test]
fn edits_are_set_aside_with_a_warning_and_can_be_put_back() {
    let project = Project::new();
    project.pin_archive(&tar_gz(&[file("t/src/main.cc", MAIN), file("t/notes", "one\r\n")]));
    let tree = project.tree("");
    put(tree.join("notes"), "two\r\n");
    put(tree.join("extra"), "three\n");
    project.diff("fix", FIX);
    project.run("patches edit").ok().says("warning: 2 files").says("(extra, notes)");
    assert_eq!(read(tree.join("notes")), "one\r\n");
    assert!(!tree.join("extra").exists());

    project.run("clean").ok();
    let saved = project.cache().join("edits").read_dir().unwrap().next().unwrap().unwrap().path();
    Command::new("git").current_dir(project.tree("")).arg("apply").arg(saved).run().ok();
    assert_eq!([read(tree.join("notes")), read(tree.join("extra"))], ["two\r\n", "three\n"]);
}

#[test]
fn an_edit_survives_a_change_to_the_same_file_upstream() {
    let project = Project::new();
    put(project.tree("").join("src/main.cc"), "mine\n");
    project.put("upstream/src/main.cc", "theirs\n");
    project.run("patches edit").ok().says("warning: 1 file");
    let saved = project.cache().join("edits").read_dir_utf8().unwrap().next().unwrap().unwrap();
    assert!(read(saved.path()).ends_with("-theirs\n+mine\n"));
}

#[test]
fn what_bazel_leaves_is_no_edit() {
    let project = Project::new();
    let tree = project.tree("");
    put(tree.join("MODULE.bazel"), "#####\n# Bazel now uses Bzlmod\n\n");
    put(tree.join("MODULE.bazel.lock"), "{}");
    put(tree.join("src/__pycache__/tool.pyc"), "");
    project.tree("");
    put(tree.join("MODULE.bazel"), "bazel_dep(name = \"mine\")\n");
    assert_eq!(project.run("patches edit --json").json()["edits"], json!(["MODULE.bazel"]));
}

#[test]
fn a_build_never_gets_an_edit() {
    let project = Project::new();
    project.diff("fix", FIX);
    with_tree(&project, |tree, patches, downloads| {
        tree.apply(patches, downloads).unwrap();
        tree.ensure_unedited().unwrap();
        put(tree.path().join("src/main.cc"), MAIN);
        assert!(tree.ensure_unedited().unwrap_err().to_string().contains("src/main.cc"));
        tree.apply(patches, downloads).unwrap();
        assert!(read(tree.path().join("src/main.cc")).contains("return 11"));
    });
}

#[test]
fn a_repository_is_patched_in_a_copy() {
    let project = Project::new();
    project.put("fetched/src/main.cc", MAIN);
    project.put("patches/dep.diff", FIX);
    project.patch("dep", "repository: dep\ndiff: dep.diff");
    with_tree(&project, |tree, patches, downloads| {
        assert!(tree.apply(patches, downloads).unwrap().is_empty());
        let fetched = project.folder.join("fetched");
        let (copy, records) = tree.patch_repository(&"dep".parse().unwrap(), &fetched, patches, downloads).unwrap();
        assert_eq!(records.len(), 1);
        assert!(read(copy.join("src/main.cc")).contains("return 11"));
        assert_eq!([read(fetched.join("src/main.cc")), read(tree.path().join("src/main.cc"))], [MAIN, MAIN]);
    });
}
