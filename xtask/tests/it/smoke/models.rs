//! Real libraries on real models.
//!
//! `reference.csv` is what the Python interpreter of ai-edge-litert 2.3.0 answers with its default delegate off.
//! Its labels are therefore model-labelled, not the truth: the rocket is a ship.

use serde::Deserialize;
use serde_json::Value;

use super::{
    CIFAR, CIFAR_LABELS,
    fixtures::{file, litert, tflite},
    smoke, with_model,
};
use crate::support::{Run, put, scratch};

const MODELS: [(&str, &str, [&str; 4]); 2] = [
    (CIFAR, CIFAR_LABELS, ["--mean", "128", "--std", "128"]),
    ("visual_wake_words", "person\nnon_person\n", ["--mean", "0", "--std", "1"]),
];

#[derive(Deserialize)]
struct Answer {
    model: String,
    image: String,
    top1: String,
    outputs: String,
}

fn reference(model: &str) -> Vec<Answer> {
    let all = csv::Reader::from_reader(include_str!("reference.csv").as_bytes()).into_deserialize();
    all.map(Result::unwrap).filter(|answer: &Answer| answer.model == model).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[test]
fn raw_inputs_give_exactly_the_reference_outputs() {
    for (library, version) in [(tflite(), "2.17.1"), (litert(), "2.23.0")] {
        for (model, ..) in MODELS {
            let answers = reference(model);
            let inputs =
                answers.iter().map(|answer| format!("--input={}", file(&format!("inputs/{model}.{}", answer.image))));
            let report = with_model(&library, model).args(inputs).arg("--json").run().ok().json();
            assert_eq!(report["version"], version);
            let numbers =
                |run: &Value| items(&run["outputs"][0]["values"]).map(|n| n.as_f64().unwrap() as f32).collect();
            let found: Vec<Vec<f32>> = items(&report["runs"]).map(numbers).collect();
            let parse = |answer: &Answer| answer.outputs.split(' ').map(|n| n.parse().unwrap()).collect();
            assert_eq!(found, answers.iter().map(parse).collect::<Vec<Vec<f32>>>(), "{model} on {library}");
        }
    }
}

#[test]
fn photos_are_classified_as_in_the_reference() {
    let folder = scratch();
    let (list, labels) = (folder.path().join("list.csv"), folder.path().join("labels.txt"));
    for library in [tflite(), litert()] {
        let mut agreed = 0;
        for (model, names, normalisation) in MODELS {
            let answers = reference(model);
            let row = |answer: &Answer| format!("{},{}\n", file("images").join(&answer.image), answer.top1);
            put(&list, answers.iter().map(row).collect::<String>());
            put(&labels, names);
            let options = ["--json", "--images", list.as_str(), "--labels", labels.as_str()];
            let report = with_model(&library, model).args(options).args(normalisation).run().ok().json();
            let right = items(&report["results"])
                .zip(&answers)
                .filter(|(found, answer)| found["predicted"] == answer.top1)
                .count();
            assert_eq!(report["accuracy"], right as f64 / 10.0);
            agreed += right;
        }
        assert!(agreed >= 18, "{library} agrees on {agreed} of 20");
    }
}

#[test]
fn two_libraries_are_compared_in_outputs_and_latency() {
    let report = with_model(&litert(), CIFAR).arg("--against").arg(tflite()).arg("--json").run().ok().json();
    let against = &report["against"];
    assert_eq!((&against["version"], &against["max_difference"]), (&"2.17.1".into(), &0.0.into()));
    let ratios = ["min_ratio", "ratio", "max_ratio"].map(|key| against["latency"][key].as_f64().unwrap());
    assert!(ratios[0] > 0.0 && ratios.is_sorted(), "{against}");
}

#[test]
fn a_model_runs_on_a_fixed_pattern_without_inputs() {
    with_model(&tflite(), CIFAR)
        .run()
        .ok()
        .says("TensorFlow Lite 2.17.1")
        .says("int8[1,32,32,3]")
        .says("int8[1,10] = [");
}

#[test]
fn a_wrong_model_or_input_is_named() {
    let folder = scratch();
    let bad = folder.path().join("bad");
    put(&bad, "version https://git-lfs.github.com/spec/v1\n");
    smoke(&tflite()).arg("--model").arg(&bad).run().exits(1).says("git lfs pull");
    with_model(&tflite(), CIFAR).arg("--input").arg(&bad).run().exits(1).says("has 43 bytes, but the model takes 3072");
    put(&bad, &fs_err::read(file("image_classification.tflite")).unwrap()[..5000]);
    smoke(&tflite()).arg("--model").arg(&bad).run().exits(1).says("cannot read the model");
}
