//! Tells `init` where the release workflow is, of which there is one copy.
//!
//! `templates/release.yml` is a link to it. Cargo packs the file in its place, but Git for Windows makes no links.

fn main() {
    let is_checkout = !std::path::Path::new("Cargo.toml.orig").exists();
    let workflow = if is_checkout { "../.github/workflows/release.yml" } else { "templates/release.yml" };
    println!("cargo::rustc-env=RELEASE_WORKFLOW={workflow}");
    println!("cargo::rerun-if-changed=build.rs");
}
