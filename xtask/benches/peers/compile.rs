//! The first `cargo xtask` in a new checkout, beside that of the first release.

use std::process::Command;

use crate::{
    measure::{Row, gnu_time},
    support::{self, Run},
};

const FIRST_RELEASE: &str = "d96c9bb";

pub fn rows() -> Vec<Row> {
    // Once each, since that takes minutes.
    let (ours, theirs) = (cold_compile("HEAD"), cold_compile(FIRST_RELEASE));
    let row = |work, time: fn(&Seconds) -> f64| Row::speed(work, time(&ours), FIRST_RELEASE, time(&theirs), 1.0);
    vec![
        row("The first `cargo xtask`", |seconds| seconds.elapsed),
        row("The same, in processor time", |seconds| seconds.processor),
    ]
}

struct Seconds {
    elapsed: f64,
    processor: f64,
}

fn cold_compile(commit: &str) -> Seconds {
    let work = support::scratch();
    let checkout = &work.path().join("slipway");
    Command::new("git").args(["clone", "--no-checkout", support::root().as_str(), checkout.as_str()]).run().ok();
    Command::new("git").args(["checkout", commit]).current_dir(checkout).run().ok();
    Command::new("cargo").arg("fetch").current_dir(checkout).run().ok();

    let mut xtask = Command::new("cargo");
    xtask.args(["xtask", "--version"]).current_dir(checkout).env_remove("CARGO_TARGET_DIR");
    let [elapsed, user, system] = gnu_time("%e %U %S", &xtask).try_into().unwrap();
    eprintln!("{commit}: {elapsed:.0} s, and {:.0} s of processor time", user + system);
    Seconds { elapsed, processor: user + system }
}
