//! The signing programs, their keys, and their verdicts on a file.

use std::{collections::BTreeMap, process::Command};

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{
    Silent,
    files::{Lock, Scratch},
};

use crate::support::{self, Ran, Run};

pub const PASSWORD: &str = "pass word; $(of) the 'key'";
pub const SIGNER: &str = "Slipway Test";
const COMMANDS: &str = "signing:
  - kind: [dylib, framework]
    command: ['RCODESIGN', sign, --timestamp-url, none, --p12-file, '{base64:APPLE_SIGNING_KEY}',
              --p12-password, '{env:APPLE_SIGNING_PASSWORD}', '{file}']
  - kind: dll
    command: [osslsigncode, sign, -pkcs12, '{base64:WINDOWS_SIGNING_KEY}', -pass, '{env:WINDOWS_SIGNING_PASSWORD}',
              -h, sha256, -in, '{file}', -out, '{out}']
";

/// It is built from its maker's crate on first use, without the part that talks to Apple's notary.
pub fn rcodesign() -> Utf8PathBuf {
    let root = support::test_cache().join("rcodesign");
    let _lock = Lock::acquire(&root.with_extension("lock"), &Silent).unwrap();
    let program = root.join("bin/rcodesign");
    if !program.exists() {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["install", "--locked", "--debug", "--no-default-features", "--root", root.as_str()]);
        cargo.arg("apple-codesign@0.29.0").env("CARGO_PROFILE_DEV_DEBUG", "false").run().ok();
    }
    program
}

/// A PKCS #12 file for each system. Both are of elliptic curves, whose signatures differ each time.
pub struct Keys(Scratch);

impl Keys {
    pub fn new() -> Self {
        let keys = Self(support::scratch());
        let run = |program: &str, words: &str, more: &[&str]| {
            Command::new(program).args(words.split(' ')).args(more).current_dir(keys.0.path()).run().ok();
        };
        let apple = "generate-self-signed-certificate --algorithm ecdsa --p12-file apple.p12";
        run(rcodesign().as_str(), apple, &["--person-name", SIGNER, "--p12-password", PASSWORD]);
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out windows.pem";
        run("openssl", request, &["-subj", &format!("/CN={SIGNER}"), "-addext", "extendedKeyUsage=codeSigning"]);
        let export = "pkcs12 -export -inkey key.pem -in windows.pem -out windows.p12 -passout";
        run("openssl", export, &[&format!("pass:{PASSWORD}")]);
        keys
    }

    pub fn apple(&self) -> Utf8PathBuf {
        self.0.path().join("apple.p12")
    }

    pub fn windows(&self) -> Utf8PathBuf {
        self.0.path().join("windows.p12")
    }

    /// Sets the variables that the release workflow sets.
    pub fn give<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs(self.variables())
    }

    pub fn variables(&self) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::new();
        for system in ["apple", "windows"] {
            let key = Command::new("base64").arg(self.0.path().join(format!("{system}.p12"))).run().ok().stdout;
            let variable = |ending: &str| format!("{}_SIGNING_{ending}", system.to_uppercase());
            variables.extend([(variable("KEY"), key), (variable("PASSWORD"), PASSWORD.to_owned())]);
        }
        variables
    }

    pub fn verify_dll(&self, dll: &Utf8Path) -> Ran {
        let certificate = self.0.path().join("windows.pem");
        Command::new("osslsigncode").args(["verify", "-CAfile", certificate.as_str(), "-in", dll.as_str()]).run()
    }
}

/// The matrix's `signing` key, with both programs.
pub fn commands() -> String {
    COMMANDS.replace("RCODESIGN", rcodesign().as_str())
}

/// What rcodesign finds wrong with a Mach-O file, one line for each problem.
pub fn problems(binary: &Utf8Path) -> String {
    let verdict = Command::new(rcodesign()).arg("verify").arg(binary).run();
    assert!(verdict.status == Some(0) || !verdict.stdout.is_empty(), "{}", verdict.stderr);
    verdict.stdout
}

#[track_caller]
pub fn assert_signed_with_key(binary: &Utf8Path) {
    assert_eq!(problems(binary), "", "{binary}");
    Command::new(rcodesign()).arg("print-signature-info").arg(binary).run().ok().says(SIGNER);
}

/// Every page must match its hash. All that rcodesign may miss is a certificate.
#[track_caller]
pub fn assert_signed_ad_hoc(binary: &Utf8Path) {
    let problems = problems(binary);
    // It says the second of a signature that has an empty place for one, as its own ad hoc ones have.
    let keyless = ["no cryptographic signature present", "CMS error: missing further values (at position 0)"];
    let is_only_keyless = problems.lines().all(|line| keyless.iter().any(|words| line.contains(words)));
    assert!(is_only_keyless && !problems.is_empty(), "{binary}: {problems}");
}
