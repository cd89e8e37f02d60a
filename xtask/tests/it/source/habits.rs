//! Dated versions, named tags, files added without a diff, and amended patches.

use super::{FIX, MAIN, Project, git, read};
use crate::support::put;

/// A project whose upstream is a repository with these tags, each with its own name in the file `tag`.
fn with_tags(tags: &[&str], upstream: &str) -> Project {
    let project = Project::new();
    let repository = project.folder.join("upstream");
    git(&repository, "init -q");
    for tag in tags {
        put(repository.join("tag"), tag);
        for words in ["add .", "commit -q -m tagged", &format!("tag {tag}")] {
            git(&repository, words);
        }
    }
    let target = "{ os: linux, archs: [x86_64], libraries: [{ label: //src }] }";
    project.put(
        "matrix.yaml",
        format!("name: demo\nupstream: {{ git: ./upstream, {upstream} }}\ntargets: {{ first: {target} }}\n"),
    );
    project
}

fn news(project: &Project) -> Vec<String> {
    let report = project.run("ci watch --json").ok().json();
    report["releases"].as_array().unwrap().iter().map(|new| new["version"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_dated_version_is_built_ordered_and_watched() {
    for (old, new, ordered) in
        [("2025-08-12", "2025-11-05", "2025.8.1301"), ("20250814.1", "20260107.0", "20250814.1.101")]
    {
        let project = with_tags(&[old, new], &format!("versions: {{ {old}: {{ ref: {old}, bazel: 7.4.1 }} }}"));
        assert_eq!(read(project.tree("").join("tag")), old);
        project.run(&format!("plan --version {old}-p1")).ok().says(&format!("demo-{old}-p1-first.tgz"));
        project.run(&format!("version {old}-p1 --json")).ok().says(ordered);
        assert_eq!(news(&project), [new]);
    }
}

#[test]
fn a_version_takes_its_tag_from_the_pattern_or_names_its_own() {
    let project = with_tags(
        &["first-cut", "release-1.1", "release-1.2", "tools-9.0"],
        "tag: 'release-{version}', versions: { 1.0: { tag: first-cut, bazel: 7.4.1 }, 1.1: { bazel: 7.4.1 } }",
    );
    assert_eq!(read(project.tree("--version 1.0").join("tag")), "first-cut");
    assert_eq!(read(project.tree("--version 1.1").join("tag")), "release-1.1");
    assert_eq!(news(&project), ["1.2"]);
}

#[test]
fn files_are_added_as_any_editor_saved_them_and_replace_nothing_unasked() {
    let project = Project::new();
    project.put("patches/overlay/sub/BUILD", "\u{feff}a\r\nb\r\n");
    project.put("patches/main.cc", "mine\n");
    project.patch("files", "add: [{ from: overlay, to: added }]");
    assert_eq!(read(project.tree("").join("added/sub/BUILD")), "a\nb\n");

    project.patch("files", "add: [{ from: main.cc, to: src/main.cc }]");
    project.run("patches edit").exits(1).says("src/main.cc").says("overwrite");
    project.patch("files", "add: [{ from: main.cc, to: src/main.cc, overwrite: true }]");
    let tree = project.tree("");
    assert_eq!(read(tree.join("src/main.cc")), "mine\n");
    assert!(!tree.join("added").exists());

    project.patch("files", "add: [{ from: absent }]");
    project.run("plan").exits(2).says("files.yaml").says("absent");
}

#[test]
fn edits_are_folded_into_a_patch_that_others_follow() {
    let project = Project::new();
    project.diff("1-fix", FIX);
    project.put("patches/note.txt", "old\n");
    project.patch("2-note", "add: [{ from: note.txt }]");
    project.patch("3-zeros", "replace: [{ file: src/other.cc, find: '= 0', with: '= 7', count: 2 }]");
    let tree = project.tree("");
    project.run("patches amend 1-fix").exits(1).says("has no edits");

    let edited = MAIN.replace("return 1", "return 12");
    put(tree.join("src/main.cc"), &edited);
    project.run("patches amend 1-fox").exits(2).says("1-fix");
    project.run("patches amend 1-fix").ok();
    put(tree.join("note.txt"), "new\n");
    project.run("patches amend 2-note").ok();
    assert_eq!(read(project.folder.join("patches/note.txt")), "new\n");

    project.remove("cache");
    let tree = project.tree("");
    assert_eq!([read(tree.join("src/main.cc")), read(tree.join("note.txt"))], [edited.as_str(), "new\n"]);
    assert_eq!(read(tree.join("src/other.cc")), "int x = 7; int y = 7;\n");
}
