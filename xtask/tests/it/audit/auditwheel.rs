//! The `glibc` rule, checked against auditwheel's verdicts.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{
    Promises, Silent,
    files::{Lock, Scratch},
};

use super::{audit_file, forge::*};
use crate::support::{Run, test_cache};

const AUDITWHEEL: &str = "auditwheel==6.8.2";

/// The glibc 2.N of each policy that auditwheel has for all of [`PROCESSORS`].
const POLICIES: [u32; 13] = [17, 24, 26, 27, 28, 31, 34, 35, 36, 37, 38, 39, 41];

/// With their names in a wheel's tag.
const PROCESSORS: [(&str, &str); 3] = [(LINUX, "x86_64"), ("aarch64-linux-gnu", "aarch64"), ("i686-linux-gnu", "i686")];

/// Versions that exist on all of [`PROCESSORS`], from each side of a policy's ceiling.
const NEEDS: [(&str, &str); 4] = [
    ("libc.so.6", "GLIBC_2.17 GLIBC_2.18 GLIBC_2.25 GLIBC_2.28 GLIBC_2.34 GLIBC_ABI_DT_RELR"),
    (
        "libstdc++.so.6",
        "GLIBCXX_3.4.19 GLIBCXX_3.4.20 GLIBCXX_3.4.22 GLIBCXX_3.4.23 GLIBCXX_3.4.24 GLIBCXX_3.4.25 GLIBCXX_3.4.28 \
         GLIBCXX_3.4.29 GLIBCXX_3.4.30 GLIBCXX_3.4.31 GLIBCXX_3.4.33 GLIBCXX_3.4.34 \
         CXXABI_1.3.7 CXXABI_1.3.8 CXXABI_1.3.11 CXXABI_1.3.12 CXXABI_1.3.13 CXXABI_1.3.14",
    ),
    ("libgcc_s.so.1", "GCC_4.7.0 GCC_7.0.0 GCC_13.0.0"),
    ("libz.so.1", "ZLIB_1.2.5.2 ZLIB_1.2.9 ZLIB_1.2.12"),
];

/// Prints the most widely usable tag of each wheel. One process judges all, since it is slow to start.
const SHOW_EACH: &str = "
import sys
from auditwheel.main import main
for wheel in sys.argv[1:]:
    sys.argv = ['auditwheel', 'show', '--json', wheel]
    main()
";

#[test]
fn a_symbol_version_passes_on_the_glibcs_that_auditwheel_allows() {
    let forge = Forge::new();
    let mut wheels = Vec::new();
    for (triple, processor) in PROCESSORS {
        for (library, versions) in NEEDS {
            wheels.extend(versions.split(' ').map(|version| wheel(&forge, triple, processor, library, version)));
        }
    }
    let mut python = Command::new("python3");
    let verdicts = python.env("PYTHONPATH", installed()).args(["-c", SHOW_EACH]).args(&wheels).run().ok().stdout;
    let verdicts = serde_json::Deserializer::from_str(&verdicts).into_iter::<serde_json::Value>();
    let verdicts = Vec::from_iter(verdicts.map(Result::unwrap));
    assert_eq!(verdicts.len(), wheels.len());

    for (wheel, verdict) in wheels.iter().zip(verdicts) {
        let tag = verdict["sym_tag"].as_str().unwrap();
        let oldest = tag.strip_prefix("manylinux_2_").map(|rest| rest.split('_').next().unwrap().parse().unwrap());
        for glibc in POLICIES {
            let is_allowed = oldest.is_some_and(|oldest: u32| oldest <= glibc);
            assert_eq!(passes(wheel, glibc), is_allowed, "{wheel} on glibc 2.{glibc}, which auditwheel calls {tag}");
        }
    }
}

/// A wheel whose one library needs that version of a system library.
fn wheel(forge: &Forge, triple: &str, processor: &str, library: &str, version: &str) -> Utf8PathBuf {
    forge.put("versions", format!("{version} {{ helper; }};"));
    forge.elf(library, triple, HELPER, &["--version-script=versions"]);
    forge.elf("libc.so.6", triple, HELPER, &["--version-script=versions"]);
    forge.elf("wheel/libx.so", triple, CALLS_HELPER, &[library, "libc.so.6"]);
    forge.put("wheel/x-1.dist-info/RECORD", "libx.so,,\n");
    forge.pack(&format!("{version}/x-1-py3-none-linux_{processor}.whl"), "wheel")
}

fn passes(wheel: &Utf8Path, glibc: u32) -> bool {
    let promises = Promises { max_glibc: Some(format!("2.{glibc}").parse().unwrap()), ..Promises::default() };
    audit_file(wheel, &promises).unwrap().passed()
}

/// The folder that auditwheel is imported from.
fn installed() -> Utf8PathBuf {
    let folder = test_cache().join(AUDITWHEEL);
    let _lock = Lock::acquire(&test_cache().join("auditwheel.lock"), &Silent).unwrap();
    if !folder.exists() {
        let scratch = Scratch::within(&test_cache()).unwrap();
        let packages = scratch.path().join("packages");
        let install = ["-m", "pip", "install", "--quiet", AUDITWHEEL, "--target", packages.as_str()];
        Command::new("python3").args(install).run().ok();
        fs_err::rename(packages, &folder).unwrap();
    }
    folder
}
