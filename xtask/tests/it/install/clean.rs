use slipway::unstable::{Area, Cache, Silent, files::Lock};

use crate::{
    source::{Project, read},
    support::put,
};

/// A project with a work tree, and a file of 1,000 bytes in its output base and in the disk cache.
fn filled() -> (Project, [camino::Utf8PathBuf; 3]) {
    let project = Project::new();
    let tree = project.tree("");
    let cache = Cache::locate(Some(&project.cache())).unwrap();
    let slot = tree.parent().unwrap().file_name().unwrap();
    let base = cache.open(Area::Bazel).unwrap().join(slot);
    let action = cache.open(Area::Actions).unwrap().join("cas");
    put(base.join("out/lib.so"), [0; 1000]);
    put(&action, [0; 1000]);
    (project, [tree, base, action])
}

#[test]
fn shows_then_removes_only_its_own_files() {
    let (project, ours) = filled();
    let theirs = ["cache/notes", "cache/logs/diary", "cache/trees/oak", "upstream/src/keep"];
    theirs.iter().for_each(|path| project.put(path, "mine"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::{PermissionsExt, symlink};
        symlink(project.folder.join("upstream"), ours[1].join("out/workspace")).unwrap();
        fs_err::set_permissions(ours[1].join("out"), PermissionsExt::from_mode(0o555)).unwrap();
    }
    let shown = project.run("clean bazel,actions --dry-run --json").ok().json();
    assert_eq!(shown["bytes"], 2000);
    assert!(ours.iter().all(|path| path.exists()));

    project.run("clean").ok().says("Slipway did not make this folder").says("oak");
    assert!(ours.iter().all(|path| !path.exists()));
    theirs.iter().for_each(|path| assert_eq!(read(project.folder.join(path)), "mine"));
    project.tree("");
    project.run("clean tress").exits(2).says("did you mean `trees`?");
}

#[test]
fn another_tools_tag_is_not_taken_for_slipways() {
    let signature = "Signature: 8a477f597d28d172789f06886806bc55";
    for tag in [String::new(), signature.to_owned(), format!("{signature}\n"), format!("{signature}\n# Another's.\n")] {
        let project = Project::new();
        let cache = Cache::locate(Some(&project.cache())).unwrap();
        let theirs = |area: Area| cache.path(area).join("0123456789".repeat(4));
        for &area in Area::ALL {
            put(cache.path(area).join("CACHEDIR.TAG"), &tag);
            put(theirs(area), "theirs");
            cache.open(area).unwrap();
        }
        project.run("clean").ok().says("Slipway did not make this folder").says("removed 0 B");
        assert!(Area::ALL.iter().all(|area| theirs(*area).exists()));
    }
}

#[test]
fn a_folder_whose_tag_was_never_finished_is_tagged_again() {
    let project = Project::new();
    let cache = Cache::locate(Some(&project.cache())).unwrap();
    put(cache.path(Area::Logs).join(format!("{}killed", slipway::unstable::files::UNFINISHED)), "Sig");
    cache.open(Area::Logs).unwrap();
    assert!(cache.owns(Area::Logs));
}

#[test]
fn leaves_what_a_build_is_using() {
    let (project, ours) = filled();
    let idle = project.tree("--profile debug");
    let _build = Lock::acquire(&ours[0].parent().unwrap().with_extension("lock"), &Silent).unwrap();
    project.run("clean").ok().says("another Slipway process");
    assert!(ours.iter().all(|path| path.exists()) && !idle.exists());
}

#[test]
fn leaves_unsaved_edits_unless_told() {
    let (project, [tree, ..]) = filled();
    put(tree.join("src/main.cc"), "mine");
    project.run("clean").ok().says("1 edited file").says("--discard-edits");
    assert_eq!(read(tree.join("src/main.cc")), "mine");
    project.run("clean --discard-edits").ok();
    assert!(!tree.exists());
}

#[test]
fn makes_no_cache_where_there_is_none() {
    let project = Project::new();
    project.run("clean").ok().says("removed 0 B");
    assert!(!project.cache().exists());
}
