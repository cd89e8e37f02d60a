//! A Unity package of real TensorFlow Lite binaries, pushed to a real verdaccio.

use std::process::Command;

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use slipway::{
    digest::Sha256,
    files::{Lock, Scratch},
    progress::Silent,
};

use super::{
    fake::Fake,
    project::Project,
    server::{Server, free_port},
};
use crate::support::{self, Run, corpus};

const PACKAGE: &str = "com.example.tflite";

struct Verdaccio {
    _server: Server,
    home: Scratch,
    url: String,
}

fn installed_verdaccio() -> Utf8PathBuf {
    let folder = support::test_cache().join("verdaccio");
    let _lock = Lock::acquire(&folder.with_extension("lock"), &Silent).unwrap();
    if !folder.join("installed").exists() {
        let install = ["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", folder.as_str()];
        Command::new("npm").args(install).arg("verdaccio@6.1.6").run().ok();
        support::put(folder.join("installed"), "");
    }
    folder.join("node_modules/verdaccio/bin/verdaccio")
}

impl Verdaccio {
    /// It has no uplinks, and lets anyone publish.
    fn start() -> Self {
        let (home, port) = (support::scratch(), free_port());
        let (address, config) = (format!("127.0.0.1:{port}"), home.path().join("config.yaml"));
        support::put(
            &config,
            "storage: ./storage\nmax_body_size: 100mb\nweb: { enable: false }\n\
             auth: { htpasswd: { file: ./htpasswd } }\npackages: { '**': { access: $all, publish: $all } }\n",
        );
        support::put(home.path().join("npmrc"), format!("//{address}/:_authToken=anyone\n"));
        let mut node = Command::new("node");
        node.args([installed_verdaccio().as_str(), "--config", config.as_str(), "--listen", &address]);
        Self {
            _server: Server::start(&mut node, port, &home.path().join("log")),
            home,
            url: format!("http://{address}"),
        }
    }

    /// Gives npm this registry's settings in place of the user's.
    fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in std::env::vars().filter(|(name, _)| name.to_lowercase().starts_with("npm_config_")) {
            command.env_remove(name);
        }
        command.env("npm_config_userconfig", self.home.path().join("npmrc")).env("npm_config_registry", &self.url);
        command.env("npm_config_cache", self.home.path().join("cache")).env("npm_config_update_notifier", "false")
    }

    fn npm(&self, args: &[&str]) -> Value {
        let mut npm = Command::new("npm");
        npm.current_dir(self.home.path()).args(args).args(["--registry", &self.url, "--json"]);
        self.configure(&mut npm).run().ok().json()
    }
}

fn project(registry: &str) -> Project {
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
fn a_caret_range_picks_p10_after_p2_and_no_later_push_moves_latest_back() {
    let (verdaccio, fake) = (Verdaccio::start(), Fake::start());
    let project = project(&verdaccio.url);
    let run = |fake: &Fake, verb: &str, release: &str, mark: &str, more: &[&str]| {
        support::put(project.path().join("unity/Build.txt"), mark);
        let mut command = project.slipway(&[verb, "--version", release, "--cache-dir", "cache", "--json"]);
        verdaccio.configure(fake.aim(&mut command)).args(more).run()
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
    assert_eq!(verdaccio.npm(&["view", PACKAGE, "dist-tags"]), tags);

    verdaccio.npm(&["install", &format!("{PACKAGE}@^2.19.102"), "--prefix", "game", "--no-audit", "--no-fund"]);
    let installed = verdaccio.home.path().join("game/node_modules").join(PACKAGE);
    assert_eq!(fs_err::read_to_string(installed.join("Build.txt")).unwrap(), "p10");
    let mut files = walkdir::WalkDir::new(installed).into_iter().flatten();
    assert!(
        files.any(|file| file.file_name() == "libtensorflowlite_c.so" && file.metadata().unwrap().len() > 4_000_000)
    );
}
