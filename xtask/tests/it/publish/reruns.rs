//! Publishing again, and beside other releases.

use serde_json::json;

use super::{
    fake::{
        Fake, Fault, REPO, TOKEN,
        api::{Kind, Repository},
        http::Blob,
    },
    project::{Project, WINDOWS, unmarked_notes},
};
use crate::support::Run;

const BY_HAND: [&str; 3] = ["demo-1.0.0-manual.pdf", "demo-1.0.0-samples.zip", "signature.asc"];

fn only_reads(fake: &Fake) -> bool {
    fake.take_log().iter().all(|line| line.starts_with("GET"))
}

#[test]
fn the_same_content_again_does_nothing_and_other_content_names_the_next_revision() {
    for omits_digests in [false, true] {
        let (project, fake) = (Project::new(""), Fake::start());
        fake.state().repository.omits_digests = omits_digests;
        for release in ["1.0.0", "1.0.0-p1"] {
            project.build(release, "first");
            project.publish(&fake, release).run().ok();
        }
        fake.take_log();
        assert_eq!(project.publish(&fake, "1.0.0").arg("--json").run().ok().json()["state"], "already-published");
        project.build("1.0.0", "other");
        project.publish(&fake, "1.0.0").run().exits(1).says("demo-1.0.0-linux").says("--version 1.0.0-p2");
        project.publish(&fake, "1.0.0").arg("--dry-run").run().exits(1).says("--version 1.0.0-p2");
        assert!(only_reads(&fake));
    }
}

/// Leaves a full draft, and attaches files to it whose names are like the release's own.
fn interrupt(project: &Project, fake: &Fake) -> u64 {
    fake.state().repository.spent_tags.push("1.0.0".to_owned());
    project.publish(fake, "1.0.0").run().exits(1).says("cannot publish 1.0.0");
    let repository = &mut fake.state().repository;
    repository.spent_tags.clear();
    let draft = repository.releases[0].id;
    for name in BY_HAND {
        repository.add_asset(draft, name, Some(Blob::of(name)));
    }
    draft
}

/// Asserts that the only release is the folder's files and those attached by hand. Returns its id.
#[track_caller]
fn assert_kept_attachments(project: &Project, fake: &Fake) -> u64 {
    let repository = fake.state().repository.clone();
    let mut release = repository.published("1.0.0").unwrap().clone();
    let attached = release.assets.extract_if(.., |asset| BY_HAND.contains(&asset.name.as_str()));
    assert_eq!(attached.map(|asset| asset.content.unwrap().bytes).collect::<Vec<_>>(), BY_HAND.map(str::as_bytes));
    project.assert_is_whole(&release);
    assert_eq!(repository.releases.len(), 1);
    release.id
}

#[test]
fn a_rerun_uploads_only_what_is_missing_and_keeps_what_was_added_by_hand() {
    let (project, fake) = (Project::new(WINDOWS), Fake::start());
    project.build("1.0.0", "first");
    let draft = interrupt(&project, &fake);
    fake.state().repository.release(draft).assets.retain(|asset| asset.name != "manifest.json");
    let outcome = project.publish(&fake, "1.0.0").arg("--json").run().ok().says("demo-1.0.0-manual.pdf").json();
    assert_eq!(outcome["uploaded"], json!(["manifest.json"]));
    assert_eq!(assert_kept_attachments(&project, &fake), draft);
}

#[test]
fn another_build_with_fewer_targets_keeps_what_was_added_by_hand_and_no_old_archive() {
    for kind in [Kind::GitHub, Kind::Gitea] {
        let (earlier, project, fake) = (Project::new(WINDOWS), Project::new(""), Fake::start());
        fake.state().repository = Repository::of_kind(kind);
        earlier.build("1.0.0", "first");
        interrupt(&earlier, &fake);
        project.build("1.0.0", "other");
        project.publish(&fake, "1.0.0").args(["--takeover-after", "0"]).run().ok().says("demo-1.0.0-manual.pdf");
        assert_kept_attachments(&project, &fake);
    }
}

#[test]
fn a_draft_stays_if_it_has_the_only_copy_of_a_file() {
    let (project, fake) = (Project::new(""), Fake::start());
    project.build("1.0.0", "content");
    project.publish(&fake, "1.0.0").run().ok();
    let draft = fake.state().repository.add_release("1.0.0", true);
    fake.state().repository.release(draft).body = unmarked_notes(&[]);
    fake.state().repository.add_asset(draft, "demo-1.0.0-manual.pdf", Some(Blob::of("manual")));
    fake.take_log();
    project.publish(&fake, "1.0.0").run().ok().says("a draft of 1.0.0 is left").says("demo-1.0.0-manual.pdf");
    assert!(only_reads(&fake));
}

#[test]
fn a_release_candidate_is_a_prerelease_and_never_the_latest() {
    let (project, fake) = (Project::new(""), Fake::start());
    let matrix = fs_err::read_to_string(project.path().join("matrix.yaml")).unwrap();
    let candidate = "    1.1.0-rc1: { path: upstream, bazel: 6.5.0 }\ntargets:";
    crate::support::put(project.path().join("matrix.yaml"), matrix.replace("targets:", candidate));
    for (release, latest) in [("1.0.0", "1.0.0"), ("1.1.0-rc1", "1.0.0"), ("1.1.0-rc1-p1", "1.0.0"), ("1.1.0", "1.1.0")]
    {
        project.build(release, "content");
        project.publish(&fake, release).run().ok();
        let repository = fake.state().repository.clone();
        assert_eq!(repository.latest.as_deref(), Some(latest));
        assert_eq!(repository.published(release).unwrap().prerelease, release != latest);
    }
}

#[test]
fn latest_moves_only_to_the_highest_release() {
    let (project, fake) = (Project::new(""), Fake::start());
    let steps = [
        ("1.0.0", "1.0.0"),
        ("1.0.0-p10", "1.0.0-p10"),
        ("1.0.0-p2", "1.0.0-p10"),
        ("1.1.0", "1.1.0"),
        ("1.0.0-p11", "1.1.0"),
    ];
    for (release, latest) in steps {
        project.build(release, "content");
        project.publish(&fake, release).run().ok();
        let repository = fake.state().repository.clone();
        assert_eq!(repository.latest.as_deref(), Some(latest));
        project.assert_is_whole(repository.published(release).unwrap());
    }
}

#[test]
fn a_release_that_the_list_does_not_show_yet_gets_no_second_draft() {
    let (project, fake) = (Project::new(""), Fake::start());
    project.build("1.0.0", "content");
    project.publish(&fake, "1.0.0").run().ok();
    fake.state().repository.releases[0].unlisted_for = 9;
    fake.take_log();
    project.publish(&fake, "1.0.0").run().ok().says("already published");
    assert!(only_reads(&fake));
}

#[test]
fn the_actions_environment_and_the_matrix_give_the_defaults() {
    let (project, fake) = (Project::new("publish: { repo: upstream/of-this-fork, tag_prefix: v }\n"), Fake::start());
    project.build("1.1.0", "content");
    let summary = project.path().join("summary.md");
    let mut command = project.slipway(&["publish", "--pace", "0", "--api-url", &fake.api_url()]);
    command.env("GH_TOKEN", TOKEN).run().exits(1).says("check that upstream/of-this-fork is on");

    // `--offline` refuses any server but one on this machine, should the variable be missed.
    let mut command = project.slipway(&["publish", "--pace", "0", "--offline"]);
    command.env("GITHUB_API_URL", fake.api_url() + "/").env("GITHUB_REPOSITORY", REPO).env("GITHUB_SHA", "abc123");
    command.env("GH_TOKEN", TOKEN).env("GITHUB_STEP_SUMMARY", &summary).run().ok();
    assert_eq!(fake.state().repository.published("v1.1.0").unwrap().commit.as_deref(), Some("abc123"));
    assert!(fs_err::read_to_string(summary).unwrap().starts_with("# Published v1.1.0"));
}

#[test]
fn a_dry_run_needs_no_token_and_writes_nothing() {
    let (project, fake) = (Project::new(""), Fake::start());
    fake.state().repository.add_release("1.1.0", false);
    project.build("1.0.0", "content");
    let dry_run = || {
        let mut command = project.publish(&fake, "1.0.0");
        command.arg("--dry-run").env_remove("GITHUB_TOKEN").run().ok()
    };
    dry_run().says("would publish 1.0.0 with 4 assets, leaving \"latest\"").says("`SHA256SUMS`");
    assert!(only_reads(&fake));
    assert_eq!(project.dist("1.0.0").read_dir().unwrap().count(), 2);

    fake.state().faults = vec![(0, Fault::Cut)];
    dry_run().says("goes on without").says("would publish 1.0.0");
}
