//! What was promised of a package, which the audit then checks: its system, processors, exports and so on.

use std::{str::FromStr, sync::Arc};

use super::Bindings;
use crate::{
    formats::{
        platform::{Arch, Os, Profile},
        version::Dotted,
    },
    recipe::{
        matrix::{Waiver, When},
        plan::{LibraryPlan, TargetPlan},
    },
    store::dist::{AuditRecord, LibraryRecord, TargetFile, TargetRecord},
};

/// The default promises nothing beyond what the package's own names and metadata claim.
#[derive(Debug, Clone, Default)]
pub struct Promises {
    pub os: Option<Os>,
    /// Every library has each of these.
    pub archs: Vec<Arch>,
    /// The last that applies to a system holds.
    pub min_os: Vec<MinOs>,
    pub max_glibc: Option<Dotted>,
    /// Default: that of the distributions which have `max_glibc`.
    pub max_glibcxx: Option<Dotted>,
    /// It uses OpenCL, so its AARs must declare those libraries.
    pub opencl: bool,
    /// Patterns of libraries that the end user's system provides.
    pub system_libraries: Vec<String>,
    pub libraries: Vec<Library>,
    pub bindings: Option<Arc<Bindings>>,
    pub waivers: Vec<Waiver>,
    pub profile: Profile,
}

/// What one library must export, and where it is.
#[derive(Debug, Clone, Default)]
pub struct Library {
    /// Its files, frameworks or nested archives. Empty if it may be anywhere in the package.
    pub members: Vec<String>,
    pub exports: Vec<String>,
}

impl Library {
    /// Whether the file at `path` in the package is this library, or a part of it.
    pub(super) fn holds(&self, path: &str) -> bool {
        let inside = |member: &String| {
            let rest = path.strip_prefix(member.trim_end_matches('/'));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '!']))
        };
        self.members.is_empty() || self.members.iter().any(inside)
    }
}

/// `12.0`, or `ios=12.0` for one system of several.
#[derive(Debug, Clone)]
pub struct MinOs {
    pub os: Option<Os>,
    pub version: Dotted,
}

impl MinOs {
    pub fn applies_to(&self, os: Os) -> bool {
        match self.os {
            Some(named) => named == os,
            // An API level has no dot, so a bare `12.0` is not meant for Android.
            None => os != Os::Android || !self.version.to_string().contains('.'),
        }
    }
}

impl FromStr for MinOs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text.split_once('=') {
            Some((os, version)) => Self { os: Some(os.parse()?), version: version.parse()? },
            None => Self { os: None, version: text.parse()? },
        })
    }
}

impl Promises {
    pub fn of_target(target: &TargetPlan) -> Self {
        let library = |plan: &LibraryPlan| Library { members: Vec::new(), exports: plan.exports.clone() };
        Self {
            max_glibc: target.max_glibc.clone(),
            opencl: target.opencl,
            system_libraries: target.system_libraries.clone(),
            libraries: target.libraries.iter().map(library).collect(),
            waivers: target.waivers.clone(),
            ..Self::of_system(target.os, &target.archs, target.min_os.as_ref())
        }
    }

    /// What a release folder knows without the matrix.
    pub fn of_record(record: &TargetRecord) -> Self {
        let library = |built: &LibraryRecord| Library { members: built.members.clone(), exports: Vec::new() };
        Self {
            max_glibc: record.max_glibc.clone(),
            system_libraries: record.system_libraries.clone(),
            libraries: record.libraries.iter().map(library).collect(),
            ..Self::of_system(record.os, &record.archs, record.min_os.as_ref())
        }
        .accepting(&record.audit)
        .in_profile(record.profile)
    }

    /// As [`Self::of_record`], with what only the record's file says.
    pub(super) fn of_record_file(file: &TargetFile) -> Self {
        Self { opencl: file.opencl == Some(true), ..Self::of_record(&file.record) }
    }

    /// What holds for a package made of several targets: the most that any of them allows.
    pub fn of_bundle<'a>(targets: impl IntoIterator<Item = &'a TargetRecord>) -> Self {
        let mut joined = Self::default();
        for target in targets.into_iter().map(Self::of_record) {
            joined.min_os.extend(target.min_os);
            joined.system_libraries.extend(target.system_libraries);
        }
        // The last for each system counts, and that must be the highest.
        joined.min_os.sort_by(|a, b| a.version.cmp(&b.version));
        joined
    }

    fn of_system(os: Os, archs: &[Arch], min_os: Option<&Dotted>) -> Self {
        let min_os = min_os.map(|version| MinOs { os: Some(os), version: version.clone() });
        Self { os: Some(os), archs: archs.to_vec(), min_os: Vec::from_iter(min_os), ..Self::default() }
    }

    /// Accepts again what an earlier audit accepted.
    pub(super) fn accepting(mut self, audit: &AuditRecord) -> Self {
        self.waivers.extend(audit.waivers.iter().map(|waived| Waiver {
            when: When::default(),
            rule: waived.rule,
            member: Some(waived.member.clone()),
            why: waived.why.clone(),
        }));
        self
    }

    /// A debug build is for developers, who have Visual Studio's debug runtime and may not pass it on.
    pub fn in_profile(mut self, profile: Profile) -> Self {
        const DEBUG_RUNTIME: [&str; 5] =
            ["ucrtbased.dll", "vcruntime*d.dll", "msvcp*d.dll", "msvcp*d_*.dll", "concrt*d.dll"];
        if profile == Profile::Debug {
            self.system_libraries.extend(DEBUG_RUNTIME.map(str::to_owned));
        }
        self.profile = profile;
        self
    }

    /// Says where each library is.
    pub(super) fn placed_at(mut self, members: &[Vec<String>]) -> Self {
        for (library, members) in self.libraries.iter_mut().zip(members) {
            library.members.clone_from(members);
        }
        self
    }

    /// Adds the promises of the command line, which win where both give a value.
    pub fn and(mut self, more: &Self) -> Self {
        let more = more.clone();
        self.os = more.os.or(self.os);
        if !more.archs.is_empty() {
            self.archs = more.archs;
        }
        self.min_os.extend(more.min_os);
        self.max_glibc = more.max_glibc.or(self.max_glibc);
        self.max_glibcxx = more.max_glibcxx.or(self.max_glibcxx);
        self.opencl |= more.opencl;
        self.system_libraries.extend(more.system_libraries);
        self.libraries.extend(more.libraries);
        self.bindings = more.bindings.or(self.bindings);
        self.waivers.extend(more.waivers);
        self
    }

    pub(super) fn min_os_on(&self, os: Os) -> Option<&Dotted> {
        self.min_os.iter().rfind(|min| min.applies_to(os)).map(|min| &min.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_min_os(values: &[&str]) -> Promises {
        Promises { min_os: values.iter().map(|value| value.parse().unwrap()).collect(), ..Promises::default() }
    }

    #[test]
    fn the_last_minimum_that_suits_a_system_counts() {
        let promises = with_min_os(&["android=21", "ios=11.0"]).and(&with_min_os(&["12.0", "macos=10.15"]));
        let on = |os| promises.min_os_on(os).unwrap().to_string();
        assert_eq!([on(Os::Android), on(Os::Ios), on(Os::Macos)], ["21", "12.0", "10.15"]);
    }

    #[test]
    fn a_library_holds_what_is_inside_its_members() {
        let library = Library { members: vec!["aar/a.aar".to_owned(), "lib/A.framework/".to_owned()], exports: vec![] };
        assert!(library.holds("aar/a.aar!jni/x86/liba.so") && library.holds("lib/A.framework/A"));
        assert!(!library.holds("aar/a.aar.old"));
    }
}
