//! What the `debug` key does to a plan.

use slipway::unstable::{self, Matrix, Profile, Request, TargetPlan};

use crate::support::{put, scratch};

/// A target `it`, whose one library has this kind.
pub fn matrix(os: &str, kind: &str, debug: &str) -> String {
    format!(
        "name: demo\nupstream: {{ versions: {{ 1.0.0: {{ path: ., bazel: 7.4.1 }} }} }}\n\
         targets: {{ it: {{ os: {os}, archs: [arm64], libraries: [{{ label: //it, kind: {kind} }}] }} }}\ndebug: {debug}\n"
    )
}

fn planned(os: &str, debug: &str, profile: Profile) -> (TargetPlan, String) {
    let folder = scratch();
    put(folder.path().join("matrix.yaml"), matrix(os, "shared", debug));
    let matrix = Matrix::load(&folder.path().join("matrix.yaml")).unwrap();
    let target = unstable::plan(&matrix, &Request { profile, ..Request::default() }).unwrap().targets.remove(0);
    let line = target.invocations[0].args().join(" ");
    (target, line)
}

#[test]
fn a_debug_build_has_its_own_name_and_can_be_limited_to_some_sources() {
    let (target, line) = planned("linux", "{ sources: [lite/c++, 'external/a,b@*'], symbols: it }", Profile::Debug);
    assert_eq!(target.assets().collect::<Vec<_>>(), ["demo-1.0.0-it-debug.tgz"]);
    let limit = r"--copt=-g0 --per_file_copt=^lite/c\+\+(/.*)?$,^external/a\x2cb\x40.*(/.*)?$@-g2";
    assert!(line.starts_with(&format!("build -c dbg --strip=never {limit}")), "{line}");
}

#[test]
fn only_the_listed_targets_ship_symbols() {
    let (target, line) = planned("linux", "{ symbols: 'i*', symbols_flags: [--define=keep=1] }", Profile::Release);
    assert_eq!(target.symbols_archive.as_deref(), Some("demo-1.0.0-it-symbols.tgz"));
    assert!(line.starts_with("build -c opt --strip=never --copt=-g --define=keep=1"), "{line}");

    let (target, line) = planned("linux", "{ sources: [lite], symbols_flags: [--define=keep=1] }", Profile::Release);
    assert_eq!((target.symbols_archive, line.as_str()), (None, "build -c opt //it"));
}

#[test]
fn visual_cxx_gets_its_own_spelling() {
    let (_, line) = planned("windows", "{ sources: [lite], symbols: it }", Profile::Release);
    assert!(
        line.contains("@/Z7 --features=generate_pdb_file --linkopt=/DEBUG:FULL") && !line.contains("=-g"),
        "{line}"
    );
    let (_, line) = planned("windows", "{ sources: [lite] }", Profile::Debug);
    assert!(line.starts_with("build -c dbg --strip=never") && !line.contains("copt"), "{line}");
}
