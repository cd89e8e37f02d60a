//! `models`, over the stand-in tree, where each operator's kernel is a string that says so.

use std::process::Command;

use serde_json::{Value, json};

use super::stand_in::StandIn;
use crate::support::{
    self, Run,
    model::{self, ADD, CONV_2D, Code, GELU},
    put,
};

const TARGET: &str = "android";

#[test]
fn a_library_has_only_its_models_operators() {
    let stand_in = StandIn::new("operators", None);
    let path = |name: &str| stand_in.project().join(name);
    let rule =
        format!("  - {{ when: {{ target: {TARGET} }}, models: ['a.tflite'], app_operators: ['My*'], why: a test }}");
    stand_in.edit("project/matrix.yaml", "\npackage:\n", &format!("\n{rule}\npackage:\n"));
    let build = |operators: &[(Code, i32)]| {
        put(path("a.tflite"), model::with_operators(operators));
        stand_in.command(&["build"], "2.19.0").args(["--target", TARGET, "--no-doctor", "--keep-server"]).run()
    };
    let folder = stand_in.release("2.19.0");
    let kernels = || {
        let archive = folder.join("tflite-2.19.0-android.tgz");
        let unpack = ["xzOf", archive.as_str(), "--wildcards", "*arm64-v8a/libtensorflowlite_c.so"];
        let library = Command::new("tar").args(unpack).output().unwrap().stdout;
        let has = |name: &&str| String::from_utf8_lossy(&library).contains(&format!("kernel of {name}"));
        Vec::from_iter(["ADD", "CONV_2D", "SOFTMAX", "Mfcc"].into_iter().filter(has))
    };

    build(&[(GELU, 1)]).exits(1).says("`a.tflite` needs GELU version 1, which this build of 2.19.0 lacks");
    build(&[(ADD, 6)]).exits(1).says("ADD version 6 (it has versions 1 to 5)");
    build(&[(Code::Custom("FlexErf"), 1)]).exits(1).says("FlexErf version 1 (flex)").says("app_operators");
    assert!(!folder.join("manifest.json").exists());

    build(&[(CONV_2D, 3), (Code::Custom("Mfcc"), 1), (Code::Custom("MyOwn"), 1)]).ok();
    assert_eq!(kernels(), ["CONV_2D", "Mfcc"]);
    let manifest: Value = serde_json::from_slice(&fs_err::read(folder.join("manifest.json")).unwrap()).unwrap();
    assert_eq!(
        manifest["targets"][0]["operators"],
        json!([
            { "kind": "builtin", "name": "CONV_2D", "min_version": 1, "max_version": 7 },
            { "kind": "custom", "name": "Mfcc", "min_version": 1, "max_version": 1 },
        ])
    );

    let verify = |operators: &[(Code, i32)]| {
        put(path("b.tflite"), model::with_operators(operators));
        support::slipway().args(["verify", folder.as_str(), "--model", path("b.tflite").as_str()]).run()
    };
    verify(&[(CONV_2D, 7)]).ok().says("2.19.0 android serves").says("b.tflite\n");
    verify(&[(CONV_2D, 7), (ADD, 1)]).exits(1).says("does not serve").says("it lacks ADD version 1");

    build(&[(ADD, 1)]).ok();
    assert_eq!(kernels(), ["ADD"]);
    stand_in.edit("project/matrix.yaml", &rule, "");
    stand_in.command(&["build"], "2.19.0").args(["--target", TARGET, "--no-doctor"]).run().ok();
    assert_eq!(kernels(), ["ADD", "CONV_2D", "SOFTMAX", "Mfcc"]);
}
