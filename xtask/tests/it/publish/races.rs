//! Two runs for one tag, with their requests in a chosen order.

use std::collections::BTreeSet;

use slipway::unstable::Sha256;

use super::{
    fake::{
        api::{Kind, Repository},
        http::Blob,
        lockstep::Publisher,
    },
    project::{Project, WINDOWS, unmarked_notes},
};
use crate::support::Ran;

const TAG: &str = "1.0.0";
const MANUAL: &str = "demo-1.0.0-manual.pdf";

fn built(text: &str) -> Project {
    let project = Project::new(WINDOWS);
    project.build(TAG, text);
    project
}

fn start(kind: Kind, project: &Project, args: &[&str]) -> Publisher {
    // A killed process cannot remove its temporary files.
    Publisher::start(project.slipway(&["publish", "--version", TAG]).args(args).env("TMPDIR", project.path()), kind)
}

/// What a visitor gets: the notes, and the first asset of each name.
fn visible(repository: &Repository) -> Option<(String, Vec<(String, u64)>)> {
    let (release, mut names) = (repository.published(TAG)?, BTreeSet::new());
    let served = release.assets.iter().filter(|asset| names.insert(&asset.name));
    Some((release.body.clone(), served.map(|asset| (asset.name.clone(), asset.id)).collect()))
}

/// Asserts that the tag has one release, which is this project's build and whatever was attached by hand.
#[track_caller]
fn assert_holds_only(repository: &Repository, project: &Project, by_hand: &[&str]) {
    let mut release = repository.published(TAG).expect("nothing is published").clone();
    let attached = release.assets.extract_if(.., |asset| by_hand.contains(&asset.name.as_str()));
    assert_eq!(attached.count(), by_hand.len());
    project.assert_is_whole(&release);
    assert!(release.body.contains(&Sha256::of_file(&project.dist(TAG).join("SHA256SUMS")).unwrap().to_string()));
    assert_eq!((repository.releases.len(), &repository.violations), (1, &Vec::new()));
}

#[track_caller]
fn assert_lost(ran: Ran) {
    let ran = ran.exits(1);
    let admissions = ["is published already with other content", "another run is publishing"];
    assert!(admissions.iter().any(|text| ran.stdout.contains(text)), "{}", ran.stdout);
}

/// Runs two publishers in bursts of seeded length. Every other seed starts from a draft that belongs to no build.
fn race(kind: Kind, seed: u32, projects: [&Project; 2]) -> (Repository, [Ran; 2], &'static [&'static str]) {
    let mut repository = Repository::of_kind(kind);
    let mut by_hand: &[&str] = &[];
    if seed % 2 == 1 {
        let draft = repository.add_release(TAG, true);
        repository.release(draft).body = unmarked_notes(&["manifest.json"]);
        repository.add_asset(draft, "manifest.json", Some(Blob::of("{}")));
        repository.add_asset(draft, MANUAL, Some(Blob::of("manual")));
        by_hand = &[MANUAL];
    }
    if kind != Kind::Gitea {
        (repository.lag, repository.omits_digests) = (seed % 3, seed.is_multiple_of(5));
    }
    let mut publishers = projects.map(|project| start(kind, project, &["--takeover-after", "3600"]));
    let (mut is_running, mut first_seen) = ([true; 2], None);
    for burst in 0.. {
        let random = Sha256::of(format!("{seed} {burst}")).to_string();
        let random = usize::from_str_radix(&random[..4], 16).unwrap();
        let (turn, longest) = (random % 2, [1, 3, 12][seed as usize / 2 % 3]);
        for _ in 0..=random / 2 % longest {
            is_running[turn] = publishers[turn].step(&mut repository);
            first_seen = first_seen.or_else(|| visible(&repository));
            assert_eq!(visible(&repository), first_seen, "{kind:?}, seed {seed}: the published release changed");
        }
        if is_running == [false; 2] {
            break;
        }
    }
    let ends = publishers.map(|publisher| publisher.finish(&mut repository));
    (repository, ends, by_hand)
}

fn one_of_two_builds_wins(kind: Kind) {
    let projects = [built("first"), built("other")];
    let winner = |seed| {
        let (repository, [first, second], by_hand) = race(kind, seed, projects.each_ref());
        println!("{kind:?}, seed {seed}:\n{}\n{}", first.stdout, second.stdout);
        let (winner, won, lost) = if first.status == Some(0) { (0, first, second) } else { (1, second, first) };
        won.ok().says("Published 1.0.0");
        assert_lost(lost);
        assert_holds_only(&repository, &projects[winner], by_hand);
        winner
    };
    let winners: BTreeSet<usize> = (0..50).map(winner).collect();
    assert_eq!(winners.len(), 2, "the seeds must favour neither");
}

#[test]
fn one_of_two_builds_wins_on_github() {
    one_of_two_builds_wins(Kind::MutableGitHub);
}

#[test]
fn one_of_two_builds_wins_on_gitea() {
    one_of_two_builds_wins(Kind::Gitea);
}

#[test]
fn two_runs_of_one_build_both_succeed() {
    let projects = [built("same"), built("same")];
    for kind in [Kind::MutableGitHub, Kind::Gitea] {
        for seed in 0..12 {
            let (repository, ends, by_hand) = race(kind, seed, projects.each_ref());
            drop(ends.map(Ran::ok));
            assert_holds_only(&repository, &projects[0], by_hand);
        }
    }
}

/// On Gitea, the other run takes the stalled one for dead.
#[test]
fn a_run_that_stalls_at_any_request_leaves_the_other_builds_release_as_it_is() {
    let (slow, quick) = (built("first"), built("other"));
    for kind in [Kind::MutableGitHub, Kind::Gitea] {
        for place in 0.. {
            let (mut repository, mut stalled) = (Repository::of_kind(kind), start(kind, &slow, &[]));
            stalled.steps(place, &mut repository);
            if repository.published(TAG).is_some() {
                assert!(place > 10);
                break;
            }
            stalled.next_request();
            start(kind, &quick, &["--takeover-after", "0"]).finish(&mut repository).ok();
            let before = visible(&repository);
            assert_lost(stalled.finish(&mut repository));
            assert_eq!(visible(&repository), before, "{kind:?}, request {place}");
            assert_holds_only(&repository, &quick, &[]);
        }
    }
}

#[test]
fn a_killed_runs_upload_that_arrives_at_any_time_leaves_no_duplicate() {
    let project = built("content");
    let is_archive = |name: String| name.ends_with(".tgz");
    for place in 0.. {
        let (mut repository, mut killed) = (Repository::of_kind(Kind::Gitea), start(Kind::Gitea, &project, &[]));
        while !killed.next_request().unwrap().query("name").is_some_and(is_archive) {
            killed.step(&mut repository);
        }
        killed.kill();
        let mut rerun = start(Kind::Gitea, &project, &[]);
        rerun.steps(place, &mut repository);
        let was_published = repository.published(TAG).is_some();
        assert!(killed.step(&mut repository));
        rerun.finish(&mut repository).ok();
        assert_holds_only(&repository, &project, &[]);
        if was_published {
            break;
        }
    }
}

#[test]
fn a_run_whose_release_doubles_anothers_does_not_claim_success() {
    let (project, mut repository) = (built("content"), Repository::of_kind(Kind::MutableGitHub));
    let other = repository.add_release(TAG, true);
    repository.add_asset(other, "SHA256SUMS", Some(Blob::of("another build's")));
    let mut publisher = start(Kind::MutableGitHub, &project, &[]);
    while repository.published(TAG).is_none() {
        assert!(publisher.step(&mut repository));
    }
    repository.release(other).draft = false;
    publisher.finish(&mut repository).exits(1).says("at the same instant");
}
