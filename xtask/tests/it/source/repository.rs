//! A patch to a repository that real Bazel fetches.

use slipway::unstable::Sha256;

use super::{file, read, tar_gz};
use crate::support::{self, Run, example, put};

#[test]
fn check_and_build_patch_a_copy_of_the_repository() {
    let scratch = support::scratch();
    let (project, cache) = (scratch.path().join("project"), scratch.path().join("cache"));
    example::copy(&project);
    let build = "cc_library(name = 'dep', hdrs = ['dep.h'], visibility = ['//visibility:public'])\n";
    let archive = tar_gz(&[file("BUILD", build), file("dep.h", "#error broken upstream\n")]);
    put(scratch.path().join("dep.tar.gz"), &archive);
    let upstream = project.join("upstream").join(example::RELEASE);
    let fetch = format!(
        "load('@bazel_tools//tools/build_defs/repo:http.bzl', 'http_archive')\n\
         http_archive(name = 'dep', url = 'file://{}/dep.tar.gz', sha256 = '{}')\n",
        scratch.path(),
        Sha256::of(archive)
    );
    put(upstream.join("WORKSPACE"), read(upstream.join("WORKSPACE")) + &fetch);
    put(
        upstream.join("user/BUILD"),
        "cc_binary(name = 'libuser.so', srcs = ['a.cc'], deps = ['@dep'], linkshared = True)",
    );
    put(
        upstream.join("user/a.cc"),
        "#include \"dep.h\"\nextern \"C\" __attribute__((visibility(\"default\"))) int NAME() { return 1; }",
    );
    let target = "targets:\n  user:\n    os: linux\n    archs: [x86_64]\n    libraries: [{ label: '//user:libuser.so', exports: [Mended] }]\n";
    put(
        project.join("matrix.yaml"),
        read(project.join("matrix.yaml")).replacen("\ntargets:\n", &format!("\n{target}"), 1),
    );

    let patch = |id: &str, find: &str| {
        let edit = format!("{{ file: dep.h, find: '{find}', with: '#define NAME Mended' }}");
        put(
            project.join(format!("patches/{id}.yaml")),
            format!("why: it is broken\nrepository: dep\nreplace: [{edit}]\n"),
        );
    };
    let run = |words: &str| {
        let options = ["--target=user", "--json", "--cache-dir", cache.as_str()];
        support::slipway().current_dir(&project).args(words.split(' ')).args(options).run()
    };
    patch("dep-a-stale", "#error long gone");
    patch("dep-b", "#error broken upstream");
    let checked = run("patches check").exits(1).says("`dep.h` does not have").json();
    let state =
        |id: &str| checked["patches"].as_array().unwrap().iter().find(|p| p["id"] == id).unwrap()["state"].clone();
    assert_eq!([state("dep-a-stale"), state("dep-b")], ["fails", "applies"]);

    // The audit fails the build unless the library exports `Mended`.
    fs_err::remove_file(project.join("patches/dep-a-stale.yaml")).unwrap();
    run("build").ok().never_says("had edits");
    // The override has left a link to the patched copy in Bazel's folder, which must not pass for the original.
    run("patches check").ok().never_says("already-applied");
    let base =
        cache.join("bazel").read_dir_utf8().unwrap().flatten().map(|entry| entry.path().join("external/dep/dep.h"));
    assert_eq!(base.filter(|path| path.exists()).map(read).collect::<Vec<_>>(), ["#error broken upstream\n"]);

    support::slipway().args(["clean", "--cache-dir", cache.as_str()]).run().ok().never_says("kept");
    let left = walkdir::WalkDir::new(&cache)
        .into_iter()
        .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned());
    assert_eq!(left.filter(|name| name.contains('.') && name != "CACHEDIR.TAG" && !name.ends_with(".lock")).count(), 0);
}
