use slipway::unstable::{Cache, Downloads, Silent, Source, SourceId, resolve};

use super::{FIX, MAIN, Project, git, read};

fn id(project: &Project, source: &Source) -> SourceId {
    let cache = Cache::locate(Some(&project.cache())).unwrap();
    resolve(source, &Downloads { cache: &cache, offline: false, progress: &Silent }).unwrap().id
}

#[test]
fn a_git_ref_becomes_a_commit_and_works_offline_once_fetched() {
    let project = Project::new();
    let upstream = project.folder.join("upstream");
    for words in ["init -q -b main", "add .", "commit -qm first", "tag -a v1 -m v1"] {
        git(&upstream, words);
    }
    let first = git(&upstream, "rev-parse HEAD");
    project.pin(&format!("git: {}", project.url("upstream")), "ref: v1");
    project.run("patches edit --offline").exits(1).says("not in the cache");
    project.run("patches edit --ref v2").exits(1).says("no tag or branch `v2`");
    assert_eq!(id(&project, &Source::Git { url: project.url("upstream"), git_ref: "v1".into() }).content(), first);

    let branch = project.tree("--ref main");
    project.put("upstream/src/main.cc", "later\n");
    git(&upstream, "commit -qam second");
    assert_eq!(read(project.tree("--ref main").join("src/main.cc")), "later\n");
    assert_eq!(project.tree("--ref main"), branch);
    project.run("clean").ok();
    assert_eq!(read(project.tree(&format!("--ref {first}")).join("src/main.cc")), MAIN);

    project.tree("");
    project.run("clean trees").ok();
    project.remove("upstream");
    assert_eq!(read(project.tree("--offline").join("src/main.cc")), MAIN);
}

#[test]
fn a_folder_is_named_by_its_content_alone() {
    let project = Project::new();
    let folder = Source::Folder { path: project.folder.join("upstream") };
    let hash = || id(&project, &folder).content();
    assert_eq!(hash(), "c85de0fbd122061f45bdd8a416b4710f9ffa6d7364652b71d71aa6509efbf262", "the same on every host");

    let before = hash();
    for path in [".git/HEAD", ".vscode/launch.json", "cache/trees/CACHEDIR.TAG"] {
        project.put(&format!("upstream/{path}"), "");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(&project.folder, project.folder.join("upstream/bazel-out")).unwrap();
    assert_eq!(hash(), before);

    let mut hashes = std::collections::BTreeSet::from([before]);
    for path in ["1.0.0/SHA256SUMS", "1.0.0/lib.h", "1.0.0/a.target.json", "1.0.0/lib.cc", "1.0.0.rejected/a"] {
        project.put(&format!("upstream/vendor/{path}"), "");
        assert!(hashes.insert(hash()), "{path}");
    }
}

#[test]
fn only_releases_in_the_projects_output_folders_are_left_out() {
    let project = Project::new();
    project.pin("", "path: .");
    let releases = ["dist/1.0.0/manifest.json", "dist/1.0.0-p1.rejected/a", "out/1.0.0/a.target.json"];
    let sources = ["vendor/1.0.0/manifest.json", "vendor/1.0.0.rejected/a", "out/2.0.0/SHA256SUMS", "dist/notes"];
    releases.iter().chain(&sources).for_each(|path| project.put(path, ""));
    let tree = project.tree("--out upstream/../out");
    assert_eq!(releases.map(|path| tree.join(path).exists()), [false; 3]);
    assert_eq!(sources.map(|path| tree.join(path).exists()), [true; 4]);
}

#[test]
fn the_tree_follows_a_folder_and_touches_only_what_changed() {
    let project = Project::new();
    project.diff("fix", FIX);
    let tree = project.tree("");
    let modified = || tree.join("src/main.cc").metadata().unwrap().modified().unwrap();
    let before = modified();

    project.put("upstream/src/other.cc", "changed\n");
    project.remove("upstream/BUILD.apple");
    project.put("upstream/BUILD.apple/now-a-folder", "new\n");
    assert_eq!(project.tree("--version 1.0.0-p3"), tree);
    assert_eq!([read(tree.join("src/other.cc")), read(tree.join("BUILD.apple/now-a-folder"))], ["changed\n", "new\n"]);
    assert_eq!(modified(), before);

    project.put("upstream/src/main.cc", format!("{MAIN}\n// more\n"));
    project.remove("patches");
    project.patch("fix", "replace: [{ file: src/main.cc, find: return 1, with: return 11 }]");
    assert_eq!(
        read(project.tree("").join("src/main.cc")),
        format!("{MAIN}\n// more\n").replace("return 1", "return 11")
    );
    assert!(!read(project.folder.join("upstream/src/main.cc")).contains("11"));
    assert_eq!(project.tree("--matrix upstream/../matrix.yaml --source patches/../upstream/"), tree);
    assert_ne!(project.tree("--profile debug"), tree);
    project.run("patches edit --source nowhere").exits(2).says("not a folder");
}

#[test]
#[cfg(unix)]
fn a_folders_links_must_stay_inside() {
    let project = Project::new();
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(project.folder.join(target), project.folder.join(name)).unwrap();
    };
    link("upstream/BUILD.apple", "upstream/src/BUILD");
    assert_eq!(project.tree("").join("src/BUILD").read_link_utf8().unwrap(), "../BUILD.apple");
    link("matrix.yaml", "upstream/LICENSE");
    project.run("patches edit").exits(1).says("leads out of the source");
}
