//! Chooses among a host's copies of a tool: the preferred version, then one known to work, then an untried one.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::Serialize;

use super::{android, copies, probe, setting};
use crate::{
    formats::version::Dotted,
    recipe::{
        matrix::{Need, Tool},
        plan::{Installed, Plan},
    },
};

/// How well a version suits a need, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Known,
    Untried,
    Wrong,
}

pub fn fit(need: &Need, version: &Dotted) -> Fit {
    let version = version.semver();
    if need.untried.as_ref().is_some_and(|range| range.matches(&version)) {
        Fit::Untried
    } else if need.version.as_ref().is_none_or(|range| range.matches(&version)) {
        Fit::Known
    } else {
        Fit::Wrong
    }
}

/// Whether the need prefers some other version. `prefer: 12` is met by 12.3.0, but not by 121.
fn prefers_another(need: &Need, version: &Dotted) -> bool {
    need.prefer.as_ref().is_some_and(|preferred| !version.starts_with(preferred))
}

/// How well one version suits all the targets that need the tool. The lowest is the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    worst_fit: Fit,
    unmet_preferences: usize,
}

impl Rank {
    const BEST: Self = Self { worst_fit: Fit::Known, unmet_preferences: 0 };

    fn of(needs: &[&Need], version: &Dotted) -> Self {
        Self {
            worst_fit: needs.iter().map(|need| fit(need, version)).max().unwrap_or(Fit::Known),
            unmet_preferences: needs.iter().filter(|need| prefers_another(need, version)).count(),
        }
    }
}

/// What the plan's targets ask of each tool.
pub fn needs(plan: &Plan) -> BTreeMap<Tool, Vec<&Need>> {
    let mut needs: BTreeMap<Tool, Vec<&Need>> = BTreeMap::new();
    for (tool, needed) in plan.targets.iter().flat_map(|target| &target.needs) {
        needs.entry(*tool).or_default().push(&needed.need);
    }
    needs
}

/// The copy of each needed tool that suits the plan best. It may still be a wrong one; `doctor` says.
pub fn discover(plan: &Plan) -> BTreeMap<Tool, Installed> {
    let mut chosen = BTreeMap::new();
    for (tool, needs) in needs(plan) {
        if let Some(copy) = best(&needs, copies::of(tool, &chosen)) {
            chosen.insert(tool, copy);
        }
    }
    chosen
}

/// The first of the copies that rank best. It stops at one that none could beat, since each costs a process to examine.
fn best(needs: &[&Need], copies: impl Iterator<Item = Installed>) -> Option<Installed> {
    let mut best: Option<(Rank, Installed)> = None;
    for copy in copies {
        let rank = Rank::of(needs, &copy.version);
        if rank == Rank::BEST {
            return Some(copy);
        }
        if best.as_ref().is_none_or(|(best_rank, _)| rank < *best_rank) {
            best = Some((rank, copy));
        }
    }
    best.map(|(_, copy)| copy)
}

/// The needs for which `found` has no tool, or a wrong one.
pub fn unmet<'a>(plan: &'a Plan, found: &BTreeMap<Tool, Installed>) -> BTreeMap<Tool, &'a Need> {
    first_need_where(plan, |tool, need| found.get(&tool).is_none_or(|copy| fit(need, &copy.version) == Fit::Wrong))
}

/// The needs that installing something would serve better, unless the user insists on a copy.
pub fn short_of_preferred<'a>(plan: &'a Plan, found: &BTreeMap<Tool, Installed>) -> BTreeMap<Tool, &'a Need> {
    first_need_where(plan, |tool, need| match found.get(&tool) {
        None => true,
        Some(_) if probe::variable(&setting(tool)).is_some() => false,
        Some(copy) => Rank::of(&[need], &copy.version) != Rank::BEST,
    })
}

fn first_need_where(plan: &Plan, test: impl Fn(Tool, &Need) -> bool) -> BTreeMap<Tool, &Need> {
    let mut matching = BTreeMap::new();
    for (tool, needs) in needs(plan) {
        if let Some(need) = needs.into_iter().find(|need| test(tool, need)) {
            matching.insert(tool, need);
        }
    }
    matching
}

/// A copy of a tool that this host has, and that the build will not use.
#[derive(Debug, Serialize)]
pub struct PassedOver {
    pub tool: Tool,
    pub version: String,
    pub path: Option<Utf8PathBuf>,
    pub why: String,
}

/// Every other version of each chosen tool. This examines all copies, and so is slower than [`discover`].
pub fn passed_over(plan: &Plan, chosen: &BTreeMap<Tool, Installed>) -> Vec<PassedOver> {
    let mut others = Vec::new();
    for (tool, needs) in needs(plan) {
        let mut seen: Vec<Dotted> = chosen.get(&tool).map(|copy| copy.version.clone()).into_iter().collect();
        for Installed { version, path } in copies::of(tool, chosen) {
            if !seen.contains(&version) {
                let why = why_not(&needs, &version);
                others.push(PassedOver { tool, version: version.to_string(), path, why });
                seen.push(version);
            }
        }
        if tool == Tool::AndroidPlatform {
            for version in android::unusable_platforms() {
                let why = "Bazel takes only a whole API level".to_owned();
                others.push(PassedOver { tool, version, path: None, why });
            }
        }
    }
    others
}

fn why_not(needs: &[&Need], version: &Dotted) -> String {
    let with_fit = |wanted: Fit| needs.iter().find(|need| fit(need, version) == wanted);
    if let Some(range) = with_fit(Fit::Wrong).and_then(|need| need.version.as_ref()) {
        return format!("the build needs {range}");
    }
    if with_fit(Fit::Untried).is_some() {
        return "it is untried".to_owned();
    }
    match needs.iter().find(|need| prefers_another(need, version)).and_then(|need| need.prefer.as_ref()) {
        Some(preferred) => format!("the matrix prefers {preferred}"),
        None => "another that is as good came first".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn need(yaml: &str) -> Need {
        serde_yaml::from_str(yaml).unwrap()
    }

    fn choose(needs: &[&Need], versions: &str) -> String {
        let copies = versions.split(' ').map(|version| Installed { version: version.parse().unwrap(), path: None });
        best(needs, copies).unwrap().version.to_string()
    }

    #[test]
    fn preferred_beats_known_beats_untried_beats_wrong() {
        let ndk = need("{ version: '>=19, <26', untried: '>=26', prefer: 25.1 }");
        assert_eq!(choose(&[&ndk], "18.1 27.3 21.4 25.1.89 25.2"), "25.1.89");
        assert_eq!(choose(&[&ndk], "18.1 27.3 21.4 25.2"), "21.4");
        assert_eq!(choose(&[&ndk], "18.1 27.3 28.2"), "27.3");
        assert_eq!(choose(&[&ndk], "18.1 17.2"), "18.1");
    }

    #[test]
    fn a_preference_matches_whole_numbers() {
        let is_met = |prefer: &str, version: &str| {
            !prefers_another(&need(&format!("prefer: {prefer}")), &version.parse().unwrap())
        };
        assert!(is_met("12", "12.3.0") && is_met("16.0", "16") && is_met("3.10", "3.10.21"));
        assert!(!is_met("12", "121") && !is_met("3.1", "3.10.21") && !is_met("16.2", "16"));
    }

    #[test]
    fn one_targets_preference_yields_to_anothers_limit() {
        assert_eq!(choose(&[&need("prefer: 13"), &need("version: <13")], "13.2 12.4"), "12.4");
    }
}
