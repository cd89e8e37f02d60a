//! `analyse`, with real Bazel: each kind of mistake is named, and nothing is compiled.

use serde_json::Value;

use super::stand_in::StandIn;
use crate::support::Run;

const MATRIX: &str = "project/matrix.yaml";
const C_BUILD: &str = "tree/tensorflow/lite/c/BUILD";

#[test]
fn each_kind_of_mistake_is_found_without_compiling() {
    let stand_in = StandIn::new("analyse", None);
    let analyse = |flags: &[&str]| {
        let options = ["--target", "linux-x86_64", "--no-doctor", "--json", "--keep-server", "--"];
        stand_in.command(&["analyze"], "2.19.0").args(options).args(flags).run()
    };
    let failure = |flags: &[&str]| analyse(flags).exits(1).json()["targets"][0].clone();
    let with_edit = |file: &str, old: &str, new: &str| {
        stand_in.edit(file, old, new);
        let outcome = failure(&[]);
        stand_in.edit(file, new, old);
        outcome
    };
    let id =
        |outcome: Value| outcome["diagnoses"][0]["id"].as_str().unwrap_or_else(|| panic!("{outcome:#}")).to_owned();
    let says = |outcome: Value, text: &str| assert!(outcome["error"].as_str().unwrap().contains(text), "{outcome:#}");

    // A compile of the library would stop at this.
    assert_eq!(analyse(&["--cxxopt=-no-such-option"]).ok().json()["targets"][0]["state"], "passed");
    assert!(!stand_in.release("2.19.0").exists());

    assert_eq!(id(failure(&["--config=linuks"])), "unknown-config");
    assert_eq!(id(failure(&["--no_such_flag"])), "unknown-flag");
    assert_eq!(id(with_edit(MATRIX, "c:tensorflowlite_c\n", "c:tensorflow_lite_c\n")), "unknown-label");
    let default = "\"//conditions:default\"";
    assert_eq!(id(with_edit(C_BUILD, default, "\"@platforms//os:freebsd\"")), "select-no-match");
    let two = "\"@platforms//cpu:x86_64\": [], \"@platforms//os:linux\"";
    assert_eq!(id(with_edit(C_BUILD, default, two)), "select-ambiguous");

    says(with_edit(MATRIX, "c:tensorflowlite_c\n", "c:headers\n"), "must make exactly one .so file");
    says(with_edit(C_BUILD, "SOURCES = [", "SOURCES = [\"gone.h\", "), "lite/c:gone.h");
    says(with_edit(MATRIX, "lite/c/common.h", "lite/c/comon.h"), "no header `tensorflow/lite/c/comon.h`");
    says(with_edit(MATRIX, "fft2d/LICENSE", "fft2d/COPYING"), "package.license_files.fft2d");

    // The last run stops the server. Without --target, it skips what this host has no tools for.
    let whole = stand_in.command(&["analyse", "--json"], "2.19.0").env_remove("ANDROID_NDK_HOME").run().ok().json();
    let names = |key: &str| Vec::from_iter(whole[key].as_array().unwrap().iter().map(|it| it["name"].to_string()));
    assert!(names("targets").concat().contains("linux-x86_64"), "{whole:#}");
    assert!(names("skipped").concat().contains("\"android\""), "{whole:#}");
}
