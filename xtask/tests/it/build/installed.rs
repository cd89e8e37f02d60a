//! The `slipway` binary works away from the checkout, however it was installed.

use std::process::Command;

use camino::Utf8Path;

use super::archives;
use crate::support::{Run, example, root, scratch};

/// Installs with `source`'s arguments, and builds a copy of the example with the result.
fn install_and_build(source: &[&str]) {
    let work = scratch();
    let mut install = Command::new(env!("CARGO"));
    install.args(["install", "--locked", "--debug", "--root", work.path().as_str()]).args(source);
    // Both installs share their dependencies, and debug information would only slow them.
    install.arg("--target-dir").arg(Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
    install.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0").current_dir(work.path()).run().ok();

    let (project, sound) = (work.path().join("hello"), archives(example::built()));
    example::copy(&project);
    let slipway = || Command::new(work.path().join("bin/slipway"));
    slipway().args(["build", "--cache-dir", example::cache().as_str()]).current_dir(&project).run().ok();
    assert_eq!(archives(&project.join("dist/1.1.0")), sound);
}

#[test]
fn installed_from_git_and_from_a_package() {
    // A repository of the files as they are now, so that uncommitted work is tested too.
    let work = scratch();
    let git = |folder: &Utf8Path, args: &[&str]| Command::new("git").args(args).current_dir(folder).run().ok().stdout;
    for file in git(root(), &["ls-files", "--cached", "--others", "--exclude-standard"]).lines() {
        if root().join(file).is_file() {
            crate::support::put(work.path().join(file), fs_err::read(root().join(file)).unwrap());
        }
    }
    git(work.path(), &["init", "--quiet"]);
    git(work.path(), &["add", "--all"]);
    git(
        work.path(),
        &["-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "-m", "test"],
    );
    let url = format!("file://{}", work.path());
    install_and_build(&["--git", &url, "slipway"]);
    install_and_build(&["--git", &url]);

    let package = ["package", "--locked", "--no-verify", "--target-dir", "target"];
    Command::new(env!("CARGO")).args(package).current_dir(work.path()).run().ok();
    let (unpacked, name) = (scratch(), format!("slipway-{}", env!("CARGO_PKG_VERSION")));
    let file = work.path().join(format!("target/package/{name}.crate"));
    Command::new("tar").args(["xzf", file.as_str()]).current_dir(unpacked.path()).run().ok();
    install_and_build(&["--path", unpacked.path().join(name).as_str()]);
}
