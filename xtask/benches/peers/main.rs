//! `cargo bench [-- GROUP...]`: measures each job beside its baseline in one run, and prints the ratios.

#[path = "../../tests/it/support/mod.rs"]
pub mod support;

#[path = "../../tests/it/smoke/fixtures.rs"]
pub mod models;

mod audit;
mod build;
mod compile;
pub mod measure;
mod pack;
mod publish;
mod source;
mod verbs;

use std::process::ExitCode;

use measure::Row;

type Group = (&'static str, fn() -> Vec<Row>);

const GROUPS: [Group; 7] = [
    ("build", build::rows),
    ("source", source::rows),
    ("pack", pack::rows),
    ("audit", audit::rows),
    ("publish", publish::rows),
    ("verbs", verbs::rows),
    ("compile", compile::rows),
];

fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|name| GROUPS.iter().all(|group| group.0 != *name)) {
        eprintln!("unknown group `{unknown}`; name some of {}", GROUPS.map(|group| group.0).join(", "));
        return ExitCode::from(2);
    }
    println!("| Work | Slipway | Baseline | Result | Goal | Met |\n|---|---|---|---|---|---|");
    let mut all_met = true;
    for (_, rows) in GROUPS.iter().filter(|group| wanted.is_empty() || wanted.iter().any(|name| name == group.0)) {
        for Row { work, ours, baseline, result, goal, met } in rows() {
            println!("| {work} | {ours} | {baseline} | {result} | {goal} | {} |", if met { "yes" } else { "NO" });
            all_met &= met;
        }
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
