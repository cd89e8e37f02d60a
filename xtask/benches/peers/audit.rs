//! `inspect` beside `llvm-readobj`, and `verify` beside `auditwheel show`, on published binaries.

use std::process::{Command, Stdio};

use camino::Utf8PathBuf;

use crate::{
    measure::{Row, race, seconds},
    support::{self, Run, corpus},
};

const PACKAGES: [&str; 9] = [
    "react-native",
    "pyopen_wakeword-1.1.0-py3-none-manylinux_2_35_x86_64",
    "pyopen_wakeword-1.1.0-py3-none-macosx",
    "litert_lm",
    "ai_edge_litert-2.1",
    "ai_edge_litert-2.3",
    "pyarrow",
    "tbb-",
    "tbb_devel",
];

/// The flags with which `llvm-readobj` gives `inspect`'s facts, and the formats that they are for.
const FLAGS: [(&str, &str); 3] = [
    ("elf", "--file-headers --program-headers --dynamic-table --dyn-syms --version-info --notes"),
    ("pe coff-import-lib", "--file-headers --coff-imports --coff-exports --coff-debug-directory"),
    ("macho macho-fat", "--file-headers --macho-version-min --needed-libs --symbols"),
];

pub fn rows() -> Vec<Row> {
    vec![inspect(), verify()]
}

fn time(command: &mut Command) -> f64 {
    seconds(|| assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success(), "{command:?}"))
}

fn inspect() -> Row {
    let folders = PACKAGES.map(corpus::unpacked);
    let found = support::slipway().args(["inspect", "--json"]).args(&folders).run().ok().json();
    let text = |binary: &serde_json::Value, key| binary[key].as_str().unwrap().to_owned();
    let files: Vec<(String, Utf8PathBuf)> = (found["binaries"].as_array().unwrap().iter())
        .map(|binary| (text(binary, "format"), Utf8PathBuf::from(text(binary, "path")).join(text(binary, "member"))))
        .collect();

    let readobj = support::llvm().join("llvm-readobj");
    let peer = |(formats, flags): &(&str, &str)| {
        let chosen = files.iter().filter(|(format, _)| formats.split(' ').any(|it| it == format));
        time(Command::new(&readobj).args(flags.split(' ')).args(chosen.map(|(_, path)| path)))
    };
    let (ours, theirs) = race(
        || time(support::slipway().args(["inspect", "--json"]).args(files.iter().map(|(_, path)| path))),
        || FLAGS.iter().map(peer).sum(),
    );
    Row::speed(&format!("`inspect` of {} unpacked binaries", files.len()), ours, "llvm-readobj", theirs, 3.0)
}

fn verify() -> Row {
    let wheel = corpus::file("ai_edge_litert-2.3");
    let auditwheel = support::conda("auditwheel", &["auditwheel=6"]).join("auditwheel");
    let (ours, theirs) = race(
        || time(support::slipway().arg("verify").arg(&wheel)),
        || time(Command::new(&auditwheel).arg("show").arg(&wheel)),
    );
    Row::speed("`verify` of the ai-edge-litert wheel", ours, "auditwheel show", theirs, 5.0)
}
