//! A release's tag names the commit that built it.

use super::{
    fake::{
        Fake, Fault,
        api::Repository,
        git::{DEFAULT_BRANCH, OLDER, TIP, UNPUSHED},
        lockstep::Publisher,
    },
    project::Project,
};
use crate::support::{Ran, Run};

const TAG: &str = "1.0.0";

fn built() -> Project {
    let project = Project::new("");
    project.build(TAG, "content");
    project
}

fn publish_from(project: &Project, fake: &Fake, commit: &str) -> Ran {
    project.publish(fake, TAG).env("GITHUB_SHA", commit).run()
}

/// A server whose tag leads to `commit` through this many annotated tags.
fn tagged(commit: &str, annotations: usize) -> Fake {
    let fake = Fake::start();
    fake.state().repository.git.add_tag(TAG, commit);
    (0..annotations).for_each(|_| fake.state().repository.git.annotate(TAG));
    fake
}

/// A run from [`OLDER`] that has started its draft.
fn uploading(project: &Project, repository: &mut Repository) -> Publisher {
    let mut publisher = Publisher::start(
        &mut project.slipway(&["publish", "--version", TAG, "--commit", OLDER]),
        super::fake::api::Kind::MutableGitHub,
    );
    while repository.releases.is_empty() {
        assert!(publisher.step(repository));
    }
    publisher
}

#[test]
fn a_new_tag_is_made_at_the_commit() {
    let (project, fake) = (built(), Fake::start());
    fake.state().repository.git.add_tag("1.0.0-p1", TIP);
    publish_from(&project, &fake, UNPUSHED).exits(1).says("push the commit");
    publish_from(&project, &fake, OLDER).ok();
    assert_eq!(fake.state().repository.git.tags[TAG], OLDER);

    // The same files from a later commit are still the same release.
    publish_from(&project, &fake, TIP).ok().says("already published");
}

#[test]
fn no_commit_is_sent_for_a_tag_that_is_there_already() {
    let project = built();
    for (annotations, commit) in [(0, TIP), (1, TIP), (2, TIP), (0, &TIP[..7]), (1, DEFAULT_BRANCH)] {
        let fake = tagged(TIP, annotations);
        publish_from(&project, &fake, commit).ok();
        assert_eq!(fake.state().repository.published(TAG).unwrap().commit, None);
    }
}

#[test]
fn a_tag_at_another_commit_stops_a_publish_its_dry_run_and_a_build_before_any_write() {
    let project = built();
    let message = format!("the tag {TAG} is at {OLDER}, but this release is from");
    for (annotations, commit) in [(0, TIP), (1, TIP), (0, DEFAULT_BRANCH), (0, UNPUSHED)] {
        let fake = tagged(OLDER, annotations);
        for verb in [&["publish"][..], &["publish", "--dry-run"], &["release"]] {
            let mut command = project.slipway(verb);
            fake.aim(&mut command).args(["--version", TAG, "--commit", commit, "--cache-dir", "cache", "--offline"]);
            command.run().exits(1).says(&message);
        }
        assert!(fake.take_log().iter().all(|line| line.starts_with("GET")));
    }
}

#[test]
fn a_look_up_that_fails_is_not_taken_for_a_missing_tag() {
    let (project, fake) = (built(), tagged(OLDER, 1));
    publish_from(&project, &fake, TIP).exits(1);
    for place in 0..fake.take_log().len() {
        for fault in [Fault::BadGateway, Fault::CutAfter, Fault::Forbidden] {
            fake.state().faults = vec![(place, fault)];
            publish_from(&project, &fake, TIP).exits(1);
            assert!(fake.take_log().iter().all(|line| line.starts_with("GET")), "{fault:?} at request {place}");
        }
    }
}

#[test]
fn a_tag_that_is_pushed_elsewhere_during_the_uploads_stops_the_publish() {
    let (project, mut repository) = (built(), Repository::default());
    let publisher = uploading(&project, &mut repository);
    repository.git.add_tag(TAG, TIP);
    publisher.finish(&mut repository).exits(1).says(&format!("is at {TIP}"));
    assert!(repository.published(TAG).is_none());
}

#[test]
fn a_commit_that_the_token_may_not_tag_is_explained_and_the_advice_works() {
    let project = built();
    for status in [403, 404] {
        let fake = Fake::start();
        fake.state().repository.git.with_other_workflows.insert(OLDER.to_owned(), status);
        publish_from(&project, &fake, OLDER).exits(1).says("workflows differ").says(&format!("git tag {TAG} {OLDER}"));
        assert!(fake.state().repository.releases.is_empty());

        fake.state().repository.git.add_tag(TAG, OLDER);
        publish_from(&project, &fake, OLDER).ok();
    }
}

#[test]
fn the_advice_works_too_if_the_workflows_change_during_the_uploads() {
    let (project, mut repository) = (built(), Repository::default());
    let publisher = uploading(&project, &mut repository);
    repository.git.with_other_workflows.insert(OLDER.to_owned(), 403);
    publisher.finish(&mut repository).exits(1).says("cannot publish").says("workflows differ");

    repository.git.add_tag(TAG, OLDER);
    let fake = Fake::start();
    fake.state().repository = repository;
    publish_from(&project, &fake, OLDER).ok().says("finishing the draft");
    assert_eq!(fake.state().repository.git.tags[TAG], OLDER);
}

#[test]
fn in_a_git_repository_the_recipe_must_be_committed_and_its_commit_is_tagged() {
    let (project, fake) = (built(), Fake::start());
    let git = |words: &str| {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(words.split(' '));
        git.current_dir(project.path()).run().ok().stdout
    };
    git("init --quiet");
    git("add matrix.yaml");
    git("commit --quiet --message recipe");
    project.publish(&fake, TAG).run().exits(1).says("not committed").says("upstream/LICENSE");
    git("add upstream");
    git("commit --quiet --message source");
    project.publish(&fake, TAG).run().ok();
    assert_eq!(fake.state().repository.published(TAG).unwrap().commit.as_deref(), Some(git("rev-parse HEAD").trim()));
}
