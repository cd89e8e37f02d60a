//! Whole releases of a prebuilt library, which take no compile.

use slipway::unstable::Sha256;

use super::{fake::Fake, npm, project::Project};
use crate::support::{self, Run, put};

/// Its matrix ends with `more`.
fn android(more: &str) -> Project {
    let project = Project::new("");
    let library = project.path().join("liba.so");
    put(project.path().join("a.c"), "int a(void) { return 1; }");
    let mut clang = std::process::Command::new(support::llvm().join("clang"));
    clang.args([
        "--target=aarch64-linux-android26",
        "-shared",
        "-nostdlib",
        "-fuse-ld=lld",
        "-s",
        "a.c",
        "-o",
        "liba.so",
    ]);
    clang.arg("-Wl,-soname,liba.so,-z,max-page-size=16384").current_dir(project.path()).run().ok();
    let prebuilt = format!("url: 'file://{library}', sha256: {}, why: a test", Sha256::of_file(&library).unwrap());
    let matrix = format!(
        "name: demo\nupstream: {{ versions: {{ 1.0.0: {{ path: upstream, bazel: 6.5.0 }} }} }}\ntargets:\n  android: \
         {{ os: android, archs: [arm64-v8a], min_os: 26, hosts: linux, libraries: [{{ prebuilt: {{ {prebuilt} }} }}] }}\n{more}"
    );
    put(project.path().join("matrix.yaml"), matrix);
    project
}

#[test]
fn next_makes_a_revision_only_for_a_change_or_when_forced() {
    let (project, fake) = (android("bundles: { unity: { package: com.example.a, folder: unity } }"), Fake::start());
    put(project.path().join("unity/A.cs"), "class A {}");
    let next = |more: &[&str]| fake.aim(project.slipway(&["release", "--next"]).args(more)).run().ok();
    next(&[]).says("Published 1.0.0 ");
    next(&[]).says("nothing has changed since 1.0.0").says("already published");
    put(project.path().join("unity/A.cs"), "class B {}");
    next(&[]).says("Published 1.0.0-p1 ");
    next(&["--force"]).says("Published 1.0.0-p2 ");
    let manifest = fs_err::read_to_string(project.dist("1.0.0").join("manifest.json")).unwrap();
    assert!(!manifest.contains(project.path().as_str()), "{manifest}");
}

#[test]
fn where_a_release_is_sent_is_no_part_of_it() {
    let settings =
        "bundles: { maven: { group: com.example } }\npublish: { maven: { repository: 'http://127.0.0.1:1' } }";
    let (project, fake, maven) = (android(settings), Fake::start(), support::example::RemoteCache::start());
    fake.aim(&mut project.slipway(&["release", "--no-maven"])).run().ok();
    let matrix = project.path().join("matrix.yaml");
    put(&matrix, fs_err::read_to_string(&matrix).unwrap().replace("http://127.0.0.1:1", &maven.url));
    fake.aim(&mut project.slipway(&["release"])).run().ok().says("already published").says("uploading");
}

#[test]
fn a_private_package_or_a_missing_login_is_found_before_the_release() {
    let registry = npm::Verdaccio::start();
    let settings =
        format!("bundles: {{ unity: {{ folder: unity }} }}\npublish: {{ npm: {{ registry: '{}' }} }}", registry.url);
    let (project, fake, client) =
        (android(&settings), Fake::start(), npm::Client::new("npm@11.19.1", &registry.url, "a"));
    put(project.path().join("unity/package.json"), r#"{ "name": "com.example.a", "private": true }"#);
    client.configure(fake.aim(&mut project.slipway(&["release"]))).run().exits(1).says("\"private\"");
    put(project.path().join("unity/package.json"), r#"{ "name": "com.example.a" }"#);
    let mut logged_out = project.slipway(&["release"]);
    client.configure(fake.aim(&mut logged_out)).env("npm_config_userconfig", project.path().join("none"));
    logged_out.run().exits(1).says("npm login");
    assert!(fake.state().repository.releases.is_empty());
}

#[test]
fn a_stray_file_in_dist_hides_no_changed_archive() {
    let project = android("");
    project.slipway(&["build"]).run().ok();
    put(project.path().join("dist/.DS_Store"), "");
    put(project.path().join("dist/notes/a.txt"), "");
    project.slipway(&["verify", "dist"]).run().ok();
    project.slipway(&["pack", "upstream", "--out", "other.tgz"]).run().ok();
    fs_err::rename(project.path().join("other.tgz"), project.dist("1.0.0").join("demo-1.0.0-android.tgz")).unwrap();
    for path in ["dist", "."] {
        project.slipway(&["verify", path]).run().exits(1).says("demo-1.0.0-android.tgz");
    }
}

#[test]
fn a_home_that_bazel_cannot_work_in_gets_a_private_cache_elsewhere() {
    let project = android("");
    let at_home = |args: &[&str]| {
        let mut command = project.slipway(args);
        command.env("HOME", project.path().join("山田 太郎")).env_remove("XDG_CACHE_HOME").env_remove("XDG_DATA_HOME");
        command.env_remove("SLIPWAY_CACHE_DIR").env("SLIPWAY_TOOLS_DIR", project.path().join("tools")).run()
    };
    at_home(&["build"]).ok();
    let cache = at_home(&["clean", "--dry-run", "--json"]).ok().json()["cache"].as_str().unwrap().to_owned();
    assert!(cache.is_ascii() && !cache.contains(' '), "{cache}");
    std::process::Command::new("chmod").args(["o+w", &cache]).run().ok();
    at_home(&["build"]).exits(1).says("only you");
    fs_err::remove_dir_all(cache).unwrap();
}
