//! `cargo xtask`, over a stand-in for Slipway that compiles at once.

use std::process::Command;

use crate::support::{Run, copy_tree, put, root, scratch};

#[test]
fn the_launcher_never_runs_a_stale_binary() {
    let checkout = scratch();
    let path = |file: &str| checkout.path().join(file);
    for folder in [".cargo", "xtask/launcher"] {
        copy_tree(&root().join(folder), &path(folder));
    }
    for file in ["Cargo.toml", "Cargo.lock"] {
        fs_err::copy(root().join(file), path(file)).unwrap();
    }
    let manifest = |version: &str| format!("[package]\nname = 'slipway'\nedition = '2024'\nversion = '{version}'");
    put(path("xtask/Cargo.toml"), manifest("0.1.0"));
    put(path("xtask/src/word"), "one");
    let main = r#"fn main() {
        let (word, args) = (include_str!("word"), Vec::from_iter(std::env::args().skip(1)));
        print!("{word} {} {} {args:?}", env!("CARGO_PKG_VERSION"), cfg!(debug_assertions));
        std::process::exit(args.len() as i32)
    }"#;
    put(path("xtask/src/main.rs"), main);
    let xtask = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("xtask").env("CARGO_TARGET_DIR", path("target")).current_dir(path("xtask/src"));
        cargo
    };
    assert_eq!(xtask().args(["a b", "--"]).run().exits(2).stdout, r#"one 0.1.0 false ["a b", "--"]"#);

    // The first run rewrote Cargo.lock. The memo is written after each build, and only then.
    xtask().run().ok();
    let built_at = || path("target/release/examples/xtask.built").metadata().unwrap().modified().unwrap();
    let before = built_at();
    xtask().run().ok().says("one");
    assert_eq!(built_at(), before);

    put(path("xtask/src/word"), "two");
    xtask().run().ok().says("two");
    put(path("xtask/Cargo.toml"), manifest("0.2.0"));
    xtask().run().ok().says("0.2.0");
    xtask().env("RUSTFLAGS", "-Cdebug-assertions").run().ok().says("true");
    xtask().run().ok().says("false");
    fs_err::remove_file(path("target/release/slipway").with_extension(std::env::consts::EXE_EXTENSION)).unwrap();
    xtask().run().ok().says("two");
    put(path("xtask/src/main.rs"), "not Rust");
    for _ in 0..2 {
        assert_eq!(xtask().run().exits(101).says("could not compile").stdout, "");
    }
}
