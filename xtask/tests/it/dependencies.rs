//! What the first `cargo xtask` compiles. An update of `Cargo.lock` can slow it with no other sign.

use std::process::Command;

use crate::support::{Run, root};

/// A line of `NAME vVERSION` for each crate that `cargo tree` lists with these arguments.
fn crates(arguments: &[&str]) -> Vec<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--locked", "--package", "slipway", "--edges", "normal,build", "--prefix", "none"]);
    let listed = tree.args(arguments).current_dir(root()).run().ok().stdout;
    let crates: Vec<String> = listed.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect();
    assert!(!crates.is_empty());
    crates
}

#[test]
fn no_version_of_a_crate_is_compiled_twice() {
    let duplicates = crates(&["--duplicates", "--depth", "0"]);
    let twice: Vec<&String> = duplicates.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| &pair[0]).collect();
    assert!(twice.is_empty(), "give {twice:?} the same features on both sides, in xtask/Cargo.toml");
}

#[test]
fn urls_are_parsed_without_icu() {
    let icu: Vec<String> = crates(&[]).into_iter().filter(|name| name.starts_with("icu_")).collect();
    assert!(icu.is_empty(), "{icu:?}: run `cargo update idna_adapter --precise 1.1.0`");
}
