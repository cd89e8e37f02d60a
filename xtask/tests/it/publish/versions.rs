//! The two orderings of releases, and `slipway version`.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use slipway::unstable::{MAX_COMPONENT, MAX_REVISION, Release};

use super::{fake::Fake, project::Project};
use crate::support::{self, Run};

type Numbers = (u64, u64, u64, u32);

/// Mostly small or extreme numbers, so that pairs often tie in their leading places.
fn numbers() -> impl Strategy<Value = Numbers> {
    let part = || prop_oneof![4 => 0..=1u64, 1 => MAX_COMPONENT - 1..=MAX_COMPONENT, 1 => 0..=MAX_COMPONENT];
    (part(), part(), part(), prop_oneof![Just(0), Just(MAX_REVISION), 0..=MAX_REVISION])
}

fn release((major, minor, patch, revision): Numbers) -> Release {
    let suffix = if revision == 0 { String::new() } else { format!("-p{revision}") };
    format!("{major}.{minor}.{patch}{suffix}").parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn both_orderings_are_that_of_the_four_numbers(a in numbers(), b in numbers()) {
        prop_assert_eq!(release(a).cmp(&release(b)), a.cmp(&b));
        prop_assert_eq!(release(a).ordered().cmp(&release(b).ordered()), a.cmp(&b));
    }

    #[test]
    fn the_ordered_number_is_plain_and_gives_its_release_back(numbers in numbers()) {
        let ordered = release(numbers).ordered();
        prop_assert!(ordered.pre.is_empty() && ordered.patch >= 100 && i32::try_from(ordered.patch).is_ok());
        prop_assert_eq!((ordered.major, ordered.minor, ordered.patch / 100 - 1, (ordered.patch % 100) as u32), numbers);
        prop_assert_eq!(release(numbers).to_string().parse(), Ok(release(numbers)));
    }
}

#[test]
fn every_revision_of_neighbouring_versions_is_in_order() {
    let upstreams = [(2, 9, 0), (2, 9, 1), (2, 9, 10), (2, 9, MAX_COMPONENT), (2, 10, 0), (3, 0, 0)];
    let all =
        upstreams.iter().flat_map(|&(a, b, c)| (0..=MAX_REVISION).map(move |revision| release((a, b, c, revision))));
    assert!(all.is_sorted_by(|low, high| low < high && low.ordered() < high.ordered()));
}

#[test]
fn version_explains_a_release_without_a_matrix() {
    let empty = support::scratch();
    let version = |args: &[&str]| support::slipway().current_dir(empty.path()).arg("version").args(args).run();
    let expected = json!({ "release": "2.19.0-p3", "tag": "2.19.0-p3", "upstream": "2.19.0", "revision": 3, "ordered": "2.19.103" });
    assert_eq!(version(&["v2.19.0-p3", "--json"]).ok().json(), expected);
    version(&["2.19.1"]).ok().says("2.19.200 < 2.19.201");
    for bad in ["2.x", "2.19.0-p0", "2.19.0-p100", "2.19.0-nightly", "2.19.0.1"] {
        version(&[bad]).exits(2).says(bad);
    }
}

#[test]
fn next_follows_the_highest_published_revision() {
    let (project, fake) = (Project::new(""), Fake::start());
    let next =
        |args: &[&str]| fake.aim(project.slipway(&["version", "--next"]).args(args)).env_remove("GITHUB_TOKEN").run();
    assert_eq!(next(&[]).ok().stdout, "1.1.0\n");
    for tag in ["1.0.0", "v1.0.0-p10", "1.0.0-p2", "1.0.0-rc1", "1.1.0", "2.0.0-p99"] {
        fake.state().repository.add_release(tag, false);
    }
    for night in 0..150 {
        fake.state().repository.add_release(&format!("nightly-{night}"), false);
    }
    assert_eq!(next(&["1.0.0"]).ok().stdout, "1.0.0-p11\n");
    next(&["--version", "2.0.0"]).exits(1).says("last revision");

    fake.state().repository.add_release("1.1.0-p1", true);
    assert_eq!(fake.aim(&mut project.slipway(&["version", "--next"])).run().ok().stdout, "1.1.0-p1\n");
}
