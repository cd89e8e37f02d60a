//! The NDKs and JDKs that can be downloaded from their makers and checked.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Fit, fit, jdk, ndk, probe, setting};
use crate::{
    formats::version::Dotted,
    recipe::{
        matrix::{Need, Tool},
        plan::Plan,
    },
    store::cache::tools_folder,
    util::{digest::Sha256, environment},
};

const PINS: &str = include_str!("downloadable.txt");

/// One archive, for this host.
#[derive(Debug, Clone)]
pub struct Download {
    pub tool: Tool,
    /// As far as its name tells: 26.3, for r26d.
    pub version: Dotted,
    pub file_name: String,
    pub sha256: Sha256,
}

impl Download {
    /// The preferred version, or else the oldest that is known to work. `more` are the matrix's checksums.
    ///
    /// `None` also where the user insists on a copy.
    pub fn choose(tool: Tool, need: &Need, more: &BTreeMap<String, Sha256>) -> Option<Self> {
        let version_in = match tool {
            _ if probe::variable(&setting(tool)).is_some() => return None,
            Tool::Ndk => ndk::version_in_file_name,
            Tool::Jdk => jdk::version_in_file_name,
            _ => return None,
        };
        let built_in = PINS.lines().filter_map(|line| {
            let (name, sha256) = line.split_once(' ')?;
            Some((name.to_owned(), sha256.parse().ok()?))
        });
        let pins: BTreeMap<String, Sha256> = built_in.chain(more.clone()).collect();
        let all = pins
            .into_iter()
            .filter_map(|(file_name, sha256)| Some(Self { tool, version: version_in(&file_name)?, file_name, sha256 }));
        let is_preferred = |version: &Dotted| {
            need.prefer
                .as_ref()
                .is_none_or(|preferred| preferred.starts_with(version) || version.starts_with(preferred))
        };
        let suits = |it: &Self| fit(need, need.prefer.as_ref().unwrap_or(&it.version)) == Fit::Known;
        all.filter(|it| is_preferred(&it.version) && suits(it)).min_by_key(|it| it.version.clone())
    }

    pub fn url(&self) -> Result<String> {
        let usual = if self.tool == Tool::Ndk { ndk::DOWNLOADS } else { jdk::DOWNLOADS };
        let base = environment::text(&format!("{}_MIRROR", setting(self.tool)))?.unwrap_or_else(|| usual.to_owned());
        Ok(format!("{}/{}", base.trim_end_matches('/'), self.file_name))
    }

    /// Where it is, or will be.
    pub fn folder(&self) -> Result<Utf8PathBuf> {
        Ok(tools_folder()?.join(format!("{}-{}-{}", self.tool, self.version, self.sha256.short())))
    }
}

pub fn can_install(plan: &Plan, tool: Tool, need: &Need) -> bool {
    Download::choose(tool, need, &plan.tool_sha256).is_some() || (tool == Tool::Jdk && jdk::can_use_conda())
}

/// The copies of the tool that Slipway has installed.
pub fn installed(tool: Tool) -> Vec<Utf8PathBuf> {
    tools_folder().map(|tools| probe::children(&tools, &format!("{tool}-"))).unwrap_or_default()
}

#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use super::*;

    fn chosen(tool: Tool, need: &str) -> Option<String> {
        Download::choose(tool, &serde_yaml::from_str(need).unwrap(), &BTreeMap::new()).map(|it| it.file_name)
    }

    #[test]
    fn the_preferred_version_is_taken_and_no_other_in_its_place() {
        for (need, release) in [
            ("version: '>=26'", "r26d"),
            ("prefer: 26.3.11579264", "r26d"),
            ("prefer: 28", "r28c"),
            ("prefer: 29.0", "r29"),
        ] {
            assert_eq!(chosen(Tool::Ndk, need), Some(format!("android-ndk-{release}-linux.zip")));
        }
        assert_eq!(chosen(Tool::Ndk, "prefer: 26.1.10909125"), None);
        assert!(chosen(Tool::Jdk, "{ version: '>=11', prefer: 17 }").unwrap().ends_with("linux_x64.tar.gz"));
        assert_eq!(chosen(Tool::Jdk, "version: '11'"), None);
    }
}
