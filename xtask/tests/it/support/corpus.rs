//! Published packages from npm and PyPI, pinned in `corpus-pins.csv`. Nothing in them is installed or run to get them.

use std::process::Command;

use camino::Utf8PathBuf;
use slipway::unstable::{
    Sha256, Silent,
    files::{Lock, Scratch},
};

use super::{Run, test_cache};

#[derive(serde::Deserialize)]
struct Pin {
    package: String,
    version: String,
    /// Empty for a package from npm.
    wheel_platform: String,
    file: String,
    sha256: String,
}

/// The one pinned package whose file name begins with `prefix`, downloaded on first use.
pub fn file(prefix: &str) -> Utf8PathBuf {
    let pin = pin(prefix);
    let folder = test_cache().join("corpus");
    let path = folder.join(&pin.file);
    let _lock = Lock::acquire(&folder.join("locks").join(&pin.file), &Silent).unwrap();
    if !path.exists() {
        let scratch = Scratch::within(&folder).unwrap();
        download(&pin).current_dir(scratch.path()).run().ok();
        fs_err::rename(scratch.path().join(&pin.file), &path).unwrap();
    }
    assert_eq!(Sha256::of_file(&path).unwrap().to_string(), pin.sha256, "`{path}` differs from its pin; delete it");
    path
}

/// The folder that holds that package's files. Tests share it, so they only read it.
pub fn unpacked(prefix: &str) -> Utf8PathBuf {
    let name = pin(prefix).file;
    let folder = test_cache().join("corpus").join("unpacked");
    let path = folder.join(format!("{name}.d"));
    let _lock = Lock::acquire(&folder.join(format!("{name}.lock")), &Silent).unwrap();
    if !path.exists() {
        let archive = std::fs::File::open(file(prefix)).unwrap();
        let scratch = Scratch::within(&folder).unwrap();
        let unfinished = scratch.path().join("files");
        if name.ends_with(".tgz") {
            tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(&unfinished).unwrap();
        } else {
            zip::ZipArchive::new(archive).unwrap().extract(&unfinished).unwrap();
        }
        fs_err::rename(unfinished, &path).unwrap();
    }
    path
}

fn pin(prefix: &str) -> Pin {
    let mut pins: Vec<Pin> = csv::Reader::from_reader(include_str!("corpus-pins.csv").as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .filter(|pin: &Pin| pin.file.starts_with(prefix))
        .collect();
    assert_eq!(pins.len(), 1, "`{prefix}` must begin exactly one file name in corpus-pins.csv");
    pins.remove(0)
}

fn download(Pin { package, version, wheel_platform, .. }: &Pin) -> Command {
    let mut command;
    if wheel_platform.is_empty() {
        command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        command.args(["pack", "--ignore-scripts", "--silent", &format!("{package}@{version}")]);
    } else {
        command = Command::new(if cfg!(windows) { "python" } else { "python3" });
        command.args(["-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]);
        command.args(["--python-version=3.11", "--platform", wheel_platform, &format!("{package}=={version}")]);
    }
    command
}
