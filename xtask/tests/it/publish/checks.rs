//! What stops a publish before its first request.

use slipway::unstable::{Sha256, SourceId, TargetRecord};

use super::{
    fake::Fake,
    project::{Project, WINDOWS},
};
use crate::support::{self, Run};

const RELEASE: &str = "1.0.0";

#[track_caller]
fn refused(spoil: impl FnOnce(&Project), message: &str) {
    let (project, fake) = (Project::new(WINDOWS), Fake::start());
    project.build(RELEASE, "content");
    spoil(&project);
    project.publish(&fake, RELEASE).run().exits(1).says(message);
    project.publish(&fake, RELEASE).arg("--dry-run").run().exits(1).says(message);
    assert_eq!(fake.take_log(), Vec::<String>::new());
}

fn rebuilt(edit: impl FnOnce(&mut TargetRecord)) -> impl FnOnce(&Project) {
    |project| project.build_target(RELEASE, "windows", &[("README", b"content")], edit)
}

fn archive(project: &Project) -> camino::Utf8PathBuf {
    project.dist(RELEASE).join(&project.plan(RELEASE).targets[0].archive)
}

#[test]
fn an_unsound_target_is_refused() {
    refused(|project| fs_err::remove_dir_all(project.dist(RELEASE)).unwrap(), "no release build of linux, windows");
    refused(|project| fs_err::remove_file(archive(project)).unwrap(), "is missing");
    refused(|project| support::put(archive(project), "changed"), "does not match its recorded checksum");
    refused(rebuilt(|record| record.audit.passed = false), "windows did not pass its audit");
    refused(rebuilt(|record| record.recipe = Sha256::of("old")), "windows was built from another recipe");
    let other = SourceId::Folder { name: "fork".to_owned(), sha256: Sha256::of("fork") };
    refused(rebuilt(|record| record.source.id = other), "built from different sources");
    refused(rebuilt(|record| record.assets[0].size = 1 << 31), "must be under 2 GiB");
}

#[test]
fn a_record_cannot_name_a_file_outside_its_folder() {
    let spoil = |project: &Project| {
        let record = project.dist(RELEASE).join("demo-1.0.0-linux.target.json");
        let text = fs_err::read_to_string(&record).unwrap();
        support::put(record, text.replace("\"demo-1.0.0-linux.", "\"../demo-1.0.0-linux."));
    };
    refused(spoil, "use only letters");
}

#[test]
fn target_chooses_a_part_and_the_index_lists_only_that() {
    let (project, fake) = (Project::new(WINDOWS), Fake::start());
    project.build_target(RELEASE, "linux", &[("README", b"content")], |_| {});
    project.publish(&fake, RELEASE).run().exits(1).says("no release build of windows").says("--target");
    rebuilt(|record| record.audit.passed = false)(&project);
    project.publish(&fake, RELEASE).args(["--target", "lin*"]).run().ok();
    let release = fake.state().repository.published(RELEASE).unwrap().clone();
    assert_eq!(release.assets.len(), 4);
    let text =
        |asset: &super::fake::api::Asset| String::from_utf8_lossy(&asset.content.as_ref().unwrap().bytes).into_owned();
    assert!(release.assets.iter().all(|asset| !text(asset).contains("windows")));
}

#[test]
fn bad_usage_exits_2() {
    let (project, fake) = (Project::new(""), Fake::start());
    project.build(RELEASE, "content");
    project.publish(&fake, RELEASE).env_remove("GITHUB_TOKEN").run().exits(2).says("GH_TOKEN");
    project.publish(&fake, RELEASE).args(["--npm-registry", &fake.api_url()]).run().exits(2).says("bundles.unity");
    let with = |args: &[&str]| project.slipway(&["publish", "--version", RELEASE]).args(args).run().exits(2);
    with(&["--api-url", &fake.api_url()]).says("--repo OWNER/NAME");
    with(&["--api-url", &fake.api_url(), "--repo", "a/b/../c"]).says("owner/name");
    let with_password = fake.api_url().replace("//", "//me:hunter2@");
    with(&["--api-url", &with_password, "--repo", "a/b"]).says("--api-url").never_says("hunter2");
    assert_eq!(fake.take_log(), Vec::<String>::new());
}

#[test]
fn release_finds_what_would_stop_the_publish_before_it_builds() {
    let foreign = if cfg!(windows) { WINDOWS.replace("os: windows", "os: macos") } else { WINDOWS.to_owned() };
    let (project, fake) = (Project::new(&foreign), Fake::start());
    let release = || {
        let mut command = project.slipway(&["release", "--offline", "--cache-dir", "cache"]);
        fake.aim(&mut command);
        command
    };
    release().run().exits(1).says("this host cannot build").says("windows");
    project.build("1.1.0", "content");
    release().env("GITHUB_TOKEN", "ghp_expired").run().exits(1).says("401");
    assert!(!project.path().join("cache").exists());
}
