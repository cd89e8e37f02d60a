//! `inspect` on models.

use serde_json::json;

use super::{CIFAR, fixtures::file};
use crate::support::{
    Run,
    model::{self, CONV_2D, Code, GELU},
    put, scratch, slipway,
};

#[test]
fn a_real_models_operators_are_listed() {
    let report = slipway().args(["inspect", "--json"]).arg(file(&format!("{CIFAR}.tflite"))).run().ok().json();
    let operators = report["models"][0]["operators"].as_array().unwrap();
    let listed =
        Vec::from_iter(operators.iter().map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["version"])));
    // No node uses the two that quantise, but an interpreter that lacks them refuses the model.
    assert_eq!(
        listed.join(", "),
        "ADD 2, AVERAGE_POOL_2D 2, CONV_2D 3, DEQUANTIZE 2, FULLY_CONNECTED 4, QUANTIZE 1, RESHAPE 1, SOFTMAX 2"
    );
}

#[test]
fn custom_and_flex_operators_are_told_apart_whatever_the_files_name() {
    let folder = scratch();
    let path = folder.path().join("model.bytes");
    put(&path, model::with_operators(&[(Code::Custom("FlexErf"), 1), (GELU, 2), (Code::Custom("Mine"), 3)]));
    assert_eq!(
        slipway().args(["inspect", "--json", path.as_str()]).run().ok().json()["models"][0]["operators"],
        json!([
            { "kind": "builtin", "name": "GELU", "version": 2 },
            { "kind": "custom", "name": "Mine", "version": 3 },
            { "kind": "flex", "name": "FlexErf", "version": 1 },
        ])
    );
}

#[test]
fn a_damaged_model_is_named_and_never_panics() {
    let folder = scratch();
    let (path, sound) =
        (folder.path().join("a.TFLITE"), model::with_operators(&[(CONV_2D, 1), (Code::Custom("A"), 1)]));
    let inspect = |bytes: &[u8]| {
        put(&path, bytes);
        slipway().args(["inspect", path.as_str()]).run().never_says("panicked")
    };
    inspect(&sound[..50]).exits(1).says("a.TFLITE` is damaged");
    inspect(b"version https://git-lfs.github.com/spec/v1\n").exits(1).says("git lfs pull");
    for word in (0..sound.len()).step_by(4) {
        let mut damaged = sound.clone();
        damaged[word..word + 4].fill(0xff);
        assert!(matches!(inspect(&damaged).status, Some(0 | 1)), "at {word}");
    }
}
