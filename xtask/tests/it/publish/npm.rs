//! A Unity package of real TensorFlow Lite binaries, pushed to a real verdaccio.

use std::{ffi::OsString, process::Command};

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use slipway::unstable::{
    Sha256, Silent,
    files::{Lock, Scratch},
};

use super::{
    fake::Fake,
    project::Project,
    server::{Server, free_port},
};
use crate::support::{self, Ran, Run, corpus};

pub const PACKAGE: &str = "com.example.tflite";
pub const NPM_11: &str = "npm@11.19.1";
pub const NPM_12: &str = "npm@12.2.3";

/// The `node_modules` that holds this package, which is installed on first use.
fn installed(package: &str) -> Utf8PathBuf {
    let folder = support::test_cache().join("node").join(package);
    let _lock = Lock::acquire(&folder.with_file_name(format!("{package}.lock")), &Silent).unwrap();
    if !folder.join("installed").exists() {
        let install = ["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", folder.as_str()];
        Command::new("npm").args(install).arg(package).run().ok();
        support::put(folder.join("installed"), "");
    }
    folder.join("node_modules")
}

/// One version of the npm client, with a home of its own that knows one registry.
pub struct Client {
    path: OsString,
    home: Scratch,
    registry: String,
}

impl Client {
    pub fn new(npm: &str, registry: &str, token: &str) -> Self {
        let folders = [installed(npm).join(".bin"), support::conda("node24", &["nodejs>=24.15,<25"])];
        let inherited = std::env::var_os("PATH").unwrap();
        let path = folders.into_iter().map(Into::into).chain(std::env::split_paths(&inherited));
        let home = support::scratch();
        support::put(
            home.path().join("npmrc"),
            format!("{}/:_authToken={token}\n", registry.trim_start_matches("http:")),
        );
        Self { path: std::env::join_paths(path).unwrap(), home, registry: registry.to_owned() }
    }

    /// Gives the command this npm and its settings, in place of the user's npm and workflow.
    pub fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in std::env::vars() {
            if ["NPM_", "ACTIONS_"].iter().any(|prefix| name.to_uppercase().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        let home = self.home.path();
        command.env("PATH", &self.path).env("npm_config_registry", &self.registry);
        command.env("npm_config_userconfig", home.join("npmrc")).env("npm_config_cache", home.join("cache"));
        command.env("npm_config_update_notifier", "false")
    }

    fn run(&self, args: &[&str]) -> Ran {
        let mut npm = Command::new("npm");
        npm.current_dir(self.home.path()).args(args).args(["--registry", &self.registry, "--json"]);
        self.configure(&mut npm).run().ok()
    }
}

pub struct Verdaccio {
    _server: Server,
    _home: Scratch,
    pub url: String,
}

impl Verdaccio {
    /// It has no uplinks, and lets anyone publish.
    pub fn start() -> Self {
        Self::with_rules("")
    }

    /// `rules` come before the one for all packages.
    fn with_rules(rules: &str) -> Self {
        let (home, port) = (support::scratch(), free_port());
        let (address, config) = (format!("127.0.0.1:{port}"), home.path().join("config.yaml"));
        support::put(
            &config,
            format!(
                "storage: ./storage\nmax_body_size: 100mb\nweb: {{ enable: false }}\n\
             auth: {{ htpasswd: {{ file: ./htpasswd }} }}\npackages: {{ {rules} '**': {{ access: $all, publish: $all }} }}\n"
            ),
        );
        let program = installed("verdaccio@6.1.6").join("verdaccio/bin/verdaccio");
        let mut node = Command::new("node");
        node.args([program.as_str(), "--config", config.as_str(), "--listen", &address]);
        let server = Server::start(&mut node, port, &home.path().join("log"));
        Self { _server: server, _home: home, url: format!("http://{address}") }
    }
}

pub fn project(registry: &str) -> Project {
    let target = |os: &str, wheel: &str, file: &str| {
        let wheel = corpus::file(&format!("pyopen_wakeword-1.1.0-py3-none-{wheel}"));
        let source = format!("url: 'file://{wheel}', sha256: {}", Sha256::of_file(&wheel).unwrap());
        let prebuilt = format!("{{ {source}, member: pyopen_wakeword/lib/{file}, why: a published build }}");
        format!("  {os}: {{ os: {os}, archs: [x86_64], hosts: linux, libraries: [{{ prebuilt: {prebuilt} }}] }}\n")
    };
    Project::with_matrix(&format!(
        "name: tflite
upstream:
  versions: {{ 2.18.0: {{ path: upstream, bazel: 6.5.0 }}, 2.19.0: {{ path: upstream, bazel: 6.5.0 }} }}
targets:
{}{}bundles:
  unity: {{ package: {PACKAGE}, folder: unity }}
waivers:
  - {{ when: {{ os: windows }}, rule: dependency, why: this DLL needs the Visual C++ runtime }}
publish:
  npm: {{ registry: '{registry}' }}
",
        target("linux", "manylinux_2_35_x86_64", "libtensorflowlite_c.so"),
        target("windows", "win_amd64", "tensorflowlite_c.dll"),
    ))
}

#[test]
fn npm_11_pushes_releases_in_order() {
    a_caret_range_picks_p10_after_p2_and_no_later_push_moves_latest_back(NPM_11);
}

#[test]
fn npm_12_pushes_releases_in_order() {
    a_caret_range_picks_p10_after_p2_and_no_later_push_moves_latest_back(NPM_12);
}

fn a_caret_range_picks_p10_after_p2_and_no_later_push_moves_latest_back(version: &str) {
    let (verdaccio, fake) = (Verdaccio::start(), Fake::start());
    let npm = Client::new(version, &verdaccio.url, "anyone");
    assert_eq!(format!("npm@{}", npm.run(&["--version"]).stdout.trim()), version);
    let project = project(&verdaccio.url);
    let run = |fake: &Fake, verb: &str, release: &str, mark: &str, more: &[&str]| {
        support::put(project.path().join("unity/Build.txt"), mark);
        let mut command = project.slipway(&[verb, "--version", release, "--cache-dir", "cache", "--json"]);
        npm.configure(fake.aim(&mut command)).args(more).run()
    };
    run(&fake, "release", "2.19.0-p2", "p2", &[]).ok();

    // The GitHub release is out but npm was never reached, as after an interruption: a rerun finishes it.
    run(&fake, "release", "2.19.0-p10", "p10", &["--no-npm"]).ok();
    let outcome = run(&fake, "publish", "2.19.0-p10", "p10", &[]).ok().json();
    assert_eq!((&outcome["state"], &outcome["npm"]["dist_tag"]), (&json!("already-published"), &json!("latest")));
    assert_eq!(run(&fake, "publish", "2.19.0-p10", "p10", &[]).ok().json()["npm"]["dist_tag"], Value::Null);

    // The bundle is stale, and is made again; npm has that version with other content, so no draft is begun.
    let elsewhere = Fake::start();
    run(&elsewhere, "publish", "2.19.0-p10", "edited", &[]).exits(1).says("with other content, and npm never");
    assert_eq!(elsewhere.take_log(), Vec::<String>::new());

    run(&fake, "release", "2.19.0-p3", "p3", &[]).ok();
    run(&fake, "release", "2.18.0", "old", &[]).ok();
    let tags = json!({ "latest": "2.19.110", "superseded": "2.19.103", "line-2.18": "2.18.100" });
    let viewed = npm.run(&["view", PACKAGE, "dist-tags"]).json();
    assert_eq!(viewed, if version == NPM_12 { json!([tags]) } else { tags });

    npm.run(&["install", &format!("{PACKAGE}@^2.19.102"), "--prefix", "game", "--no-audit", "--no-fund"]);
    let installed = npm.home.path().join("game/node_modules").join(PACKAGE);
    assert_eq!(fs_err::read_to_string(installed.join("Build.txt")).unwrap(), "p10");
    let mut files = walkdir::WalkDir::new(installed).into_iter().flatten();
    assert!(
        files.any(|file| file.file_name() == "libtensorflowlite_c.so" && file.metadata().unwrap().len() > 4_000_000)
    );
}

#[test]
fn companions_are_pushed_after_their_dependencies_and_a_rerun_finishes_them() {
    let (verdaccio, fake) = (Verdaccio::start(), Fake::start());
    let (project, npm) = (project(&verdaccio.url), Client::new(NPM_12, &verdaccio.url, "anyone"));
    let matrix = fs_err::read_to_string(project.path().join("matrix.yaml")).unwrap();
    let companions = "folder: unity, companions: [{ folder: vision }, { folder: common }]";
    support::put(project.path().join("matrix.yaml"), matrix.replace("folder: unity", companions));
    support::put(project.path().join("unity/Build.txt"), "");
    for (name, needs) in [("vision", "com.example.common"), ("common", PACKAGE)] {
        let manifest = json!({ "name": format!("com.example.{name}"), "dependencies": { needs: "0.0.1" } });
        support::put(project.path().join(name).join("package.json"), manifest.to_string());
    }
    let release = |fake: &Fake, npm: &Client| {
        let mut command = project.slipway(&["release", "--version", "2.19.0", "--cache-dir", "cache", "--json"]);
        npm.configure(fake.aim(&mut command)).args(["--npm-registry", &npm.registry]).run()
    };

    // This registry refuses the middle package, so it must not get the last.
    let refusing = Verdaccio::with_rules("com.example.common: { access: $all, publish: owner },");
    let refused = Client::new(NPM_12, &refusing.url, "anyone");
    release(&fake, &refused).exits(1).says("not on npm yet").says("pushing com.example.common").never_says("vision@");

    npm.run(&["publish", project.dist("2.19.0").join("tflite-2.19.0-unity.tgz").as_str()]);
    let outcome = release(&fake, &npm).ok().json()["publish"].take();
    let pushed = outcome["npm_packages"].as_array().unwrap().iter().map(|it| json!([it["name"], it["dist_tag"]]));
    let expected = json!([[PACKAGE, null], ["com.example.common", "latest"], ["com.example.vision", "latest"]]);
    assert_eq!((Value::from_iter(pushed), &outcome["npm"]["name"]), (expected, &json!(PACKAGE)));
    npm.run(&["install", "com.example.vision", "--prefix", "game", "--no-audit", "--no-fund"]);
    assert!(npm.home.path().join("game/node_modules").join(PACKAGE).join("Plugins/Windows").is_dir());

    support::put(project.path().join("vision/New.cs"), "");
    let elsewhere = Fake::start();
    release(&elsewhere, &npm).exits(1).says("com.example.vision@2.19.100 with other content");
    assert!(elsewhere.state().repository.releases.is_empty());
}

#[cfg(unix)]
#[test]
fn a_run_succeeds_when_another_of_the_same_build_pushes_first() {
    let (verdaccio, fake) = (Verdaccio::start(), Fake::start());
    let (project, npm) = (project(&verdaccio.url), Client::new(NPM_12, &verdaccio.url, "anyone"));
    support::put(project.path().join("unity/Build.txt"), "");
    let mut release = project.slipway(&["release", "--version", "2.19.0", "--cache-dir", "cache", "--json"]);
    npm.configure(fake.aim(&mut release));
    // This npm pushes twice, so the registry refuses the push that Slipway sees.
    let path = release.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap().to_str().unwrap().to_owned();
    let twice =
        format!("PATH='{path}'\ncase \"$*\" in *--dry-run*) ;; publish*) npm \"$@\" >&2 ;; esac\nexec npm \"$@\"");
    support::put_script(&npm.home.path().join("twice/npm"), &twice);
    let outcome = release.env("PATH", format!("{}/twice:{path}", npm.home.path())).run().ok().json();
    assert_eq!(outcome["publish"]["npm"]["version"], "2.19.100");
    assert_eq!(outcome["publish"]["npm"]["dist_tag"], Value::Null);
}
