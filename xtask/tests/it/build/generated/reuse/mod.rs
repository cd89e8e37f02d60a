//! After any sequence of edits, a build that reuses its caches equals one from empty caches, byte for byte.

mod edits;
mod project;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use slipway::unstable::{Sha256, files};

use self::edits::{EDITS, NOT_EDITED};
use super::Project;
use crate::{
    package::fixture::unpack,
    support::{self, Run},
};

/// A number from the environment, for a longer run than CI's.
fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Builds and bundles, and returns the hash of each file of the release.
fn release(project: &Project, cache: &Utf8Path, out: &Utf8Path, more: &[&str]) -> BTreeMap<String, Sha256> {
    for (verb, more) in [("build", more), ("bundle", &[])] {
        let mut command = support::slipway();
        command.args([verb, "--cache-dir", cache.as_str(), "--out", out.as_str()]).args(more);
        command.current_dir(project.path("")).run().ok();
    }
    let files = out.join("1.0.0").read_dir_utf8().unwrap().flatten();
    files.map(|file| (file.file_name().to_owned(), Sha256::of_file(file.path()).unwrap())).collect()
}

#[test]
fn reuse_equals_a_clean_build() {
    let (seed, steps) = (setting("REUSE_SEED", 66), setting("REUSE_STEPS", 4));
    let (project, work) = (project::new(), support::scratch());
    let reused = || release(&project, &project.cache(), &project.path("dist"), &["--keep-server"]);
    let mut before = reused();
    let windows = unpack(&project.path("dist/1.0.0/all-1.0.0-windows.zip"), &work.path().join("windows"));
    assert!(super::slice_of(&windows.join("bin/tool.exe")).signed);

    // Each round makes or undoes every edit once, in a new order.
    let rounds = (0..).flat_map(|round| {
        let mut order = Vec::from_iter(EDITS);
        order.sort_by_key(|edit| Sha256::of(format!("{seed} {round} {edit:?}")));
        order
    });
    for (step, edit) in rounds.take(steps).enumerate() {
        println!("step {step}: {edit:?}");
        edit.toggle(&project);
        let after = reused();
        let (cache, out) = (work.path().join("cache"), work.path().join("out"));
        assert_eq!(after, release(&project, &cache, &out, &[]), "seed {seed}, step {step}: {edit:?}");
        assert_ne!(after, before, "{edit:?} changed nothing");
        before = after;
        files::remove(&cache).and_then(|()| files::remove(&out)).unwrap();
    }
}

#[test]
fn every_key_of_the_matrix_is_edited_or_is_listed_with_the_reason_why_not() {
    let folder = support::scratch();
    support::slipway().args(["init", "--name", "a"]).current_dir(folder.path()).run().ok();
    let schema = fs_err::read_to_string(folder.path().join("schemas/matrix.schema.json")).unwrap();
    let schema: serde_json::Value = schema.parse().unwrap();
    let types = schema["definitions"].as_object().unwrap().iter().map(|(name, of_type)| (name.as_str(), of_type));
    let mut keys = BTreeSet::new();
    for (name, of_type) in types.chain([("Matrix", &schema)]) {
        keys.extend(of_type["properties"].as_object().into_iter().flatten().map(|(key, _)| format!("{name}.{key}")));
    }

    let mut known = BTreeSet::from_iter(EDITS.iter().filter_map(|edit| edit.key()).map(str::to_owned));
    for (_why, lines) in NOT_EDITED {
        for (name, of_type) in lines.iter().map(|line| line.split_once(": ").unwrap()) {
            known.extend(of_type.split(' ').map(|key| format!("{name}.{key}")));
        }
    }
    let unknown = Vec::from_iter(keys.symmetric_difference(&known));
    assert!(unknown.is_empty(), "add an edit of {unknown:?} to `EDITS`");
}
