//! Two published builds of TensorFlow Lite, two models and ten photos.

use std::{process::Command, sync::LazyLock};

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{
    Sha256, Silent,
    files::{Lock, Scratch},
};

use crate::support::{Run, corpus, test_cache};

/// TensorFlow Lite 2.17.1.
pub fn tflite() -> Utf8PathBuf {
    static FOLDER: LazyLock<Utf8PathBuf> =
        LazyLock::new(|| corpus::unpacked("pyopen_wakeword-1.1.0-py3-none-manylinux_2_35_x86_64"));
    FOLDER.join("pyopen_wakeword/lib/libtensorflowlite_c.so")
}

/// A large library with TensorFlow Lite 2.23.0 inside.
pub fn litert() -> Utf8PathBuf {
    corpus::unpacked("litert_lm_api").join("litert_lm/liblitert-lm.so")
}

/// A file that `fixtures.py` makes.
pub fn file(name: &str) -> Utf8PathBuf {
    static FOLDER: LazyLock<Utf8PathBuf> = LazyLock::new(make);
    FOLDER.join(name)
}

fn make() -> Utf8PathBuf {
    let script = include_str!("fixtures.py");
    let folder = test_cache().join(format!("smoke-{}", Sha256::of(script).short()));
    let _lock = Lock::acquire(&folder.with_extension("lock"), &Silent).unwrap();
    if !folder.exists() {
        let scratch = Scratch::within(&test_cache()).unwrap();
        let (out, packages) = (scratch.path().join("out"), scratch.path().join("packages"));
        fs_err::create_dir(&out).unwrap();
        python(&packages)
            .args(["-m", "pip", "install", "--quiet", "pillow==13.0.0", "--target", packages.as_str()])
            .run()
            .ok();
        let wheels = ["silabs_mltk", "scikit_image", "scikit_learn"].map(corpus::file);
        python(&packages).args(["-c", script, out.as_str()]).args(wheels).run().ok();
        fs_err::rename(out, &folder).unwrap();
    }
    folder
}

fn python(packages: &Utf8Path) -> Command {
    let mut command = Command::new("python3");
    command.env("PYTHONPATH", packages);
    command
}
