//! Turns a target's libraries into as few runs of Bazel as their flags allow.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::{Flag, Invocation, ProjectPaths, Request, Sysroot, debugging, settings::Settings, toolchain};
use crate::{
    formats::{
        platform::{Arch, Os},
        version::Dotted,
    },
    recipe::matrix::{Compiler, Library, LibraryKind, Matrix, Subject, Target},
    util::files,
};

/// All that a target's invocations are made from.
pub struct Planner<'a> {
    pub matrix: &'a Matrix,
    pub request: &'a Request,
    pub target: &'a Target,
    pub subject: Subject<'a>,
    pub compiler: Compiler,
    /// Empty unless the toolchain is generated.
    pub sysroots: BTreeMap<Arch, Sysroot>,
    pub bazel: &'a Dotted,
}

impl Planner<'_> {
    /// One invocation for each architecture and set of flags, and then those of the upstream's own AAR rules.
    pub fn invocations(&self, libraries: &[&Library]) -> Result<Vec<Invocation>, String> {
        let each_arch = self.target.archs.iter().copied().map(Some);
        let all_archs_at_once = None;

        let mut invocations = Vec::new();
        for arch in each_arch.chain([all_archs_at_once]) {
            for (index, library) in libraries.iter().enumerate() {
                let holds_all_archs = is_upstreams_aar(library);
                if let Some(label) = &library.label
                    && holds_all_archs == (arch == all_archs_at_once)
                {
                    let mut invocation = self.without_labels(arch, library)?;
                    invocation.labels.insert(index, label.clone());
                    add_or_join(&mut invocations, invocation);
                }
            }
        }
        Ok(invocations)
    }

    fn without_labels(&self, arch: Option<Arch>, library: &Library) -> Result<Invocation, String> {
        // A rule's `when.arch` is checked against this architecture alone.
        let archs = if arch.is_some() { arch.as_slice() } else { self.subject.archs };
        let subject = Subject { archs, ..self.subject };
        let settings = Settings::of(self.target, &self.matrix.spec.rules, &subject);

        let sysroot = self.sysroot(arch);
        let sdk = self.sdk(sysroot, &settings)?;
        let mut flags = self.flags(arch, &subject, &settings, library)?;
        let mut env = match sysroot {
            Some(Sysroot::Ndk { .. }) => toolchain::env_without_android(&subject, &self.request.tools),
            _ => toolchain::env(self.compiler, &subject, &settings, &self.request.tools),
        };
        env.extend(settings.env);
        let mut repositories = BTreeMap::new();
        for (name, folder) in settings.repositories {
            repositories.insert(name, self.matrix.folder.join(folder));
        }
        let (mut startup_flags, mut project_paths) = (settings.startup_flags, ProjectPaths::default());
        let flag_texts = flags.iter_mut().map(|flag| &mut flag.text).chain(&mut startup_flags);
        for text in flag_texts.chain(env.values_mut().map(|variable| &mut variable.value)) {
            project_paths.fill_in(text, &self.matrix.folder);
        }
        Ok(Invocation {
            arch,
            sysroot,
            sdk,
            startup_flags,
            flags,
            labels: BTreeMap::new(),
            env,
            inherit_env: settings.inherit_env,
            repositories,
            project_paths,
        })
    }

    /// The upstream's own AAR rule, which builds every architecture at once, brings the upstream's toolchain.
    fn sysroot(&self, arch: Option<Arch>) -> Option<Sysroot> {
        self.sysroots.get(&arch?).copied()
    }

    fn sdk(&self, sysroot: Option<Sysroot>, settings: &Settings) -> Result<Option<Utf8PathBuf>, String> {
        match (sysroot, &settings.sdk) {
            (Some(Sysroot::Apple(_)), Some(sdk)) => Ok(Some(files::plain(&self.matrix.folder.join(sdk)))),
            (Some(Sysroot::Apple(slice)), None) if self.compiler == Compiler::Llvm => {
                Err(format!("only some of its architectures have an `sdk`; name one for {} too", slice.arch))
            }
            (_, Some(_)) => {
                Err("`sdk` is for macOS and iOS, with `toolchain: generated`; add that, or narrow the rule's `when`"
                    .to_owned())
            }
            (_, None) => Ok(None),
        }
    }

    /// Bazel lets the last flag win, so the most specific come last.
    fn flags(
        &self,
        arch: Option<Arch>,
        subject: &Subject<'_>,
        settings: &Settings,
        library: &Library,
    ) -> Result<Vec<Flag>, String> {
        let debug = &self.matrix.spec.debug;
        let mut flags = match self.sysroot(arch) {
            Some(_) => debugging::generated_profile_flags(debug, subject),
            None => debugging::profile_flags(debug, subject, self.compiler),
        };
        match arch {
            Some(arch) => flags.extend(self.platform_flags(arch)?),
            None => flags.push(self.all_abis_flag()),
        }
        flags.extend(toolchain::flags(self.compiler, subject, settings));
        if self.target.os == Os::Windows {
            flags.push(Flag::new("--output_groups=+interface_library,+pdb_file", "they are not default outputs"));
        }
        flags.extend_from_slice(&settings.flags);
        flags.extend(Flag::all(&library.flags, "set on the library"));
        flags.extend(self.request.bazel_args.iter().map(Flag::from_command_line));
        Ok(flags)
    }

    fn platform_flags(&self, arch: Arch) -> Result<Vec<Flag>, String> {
        if let Some(sysroot) = self.sysroot(Some(arch)) {
            return Ok(sysroot.flags(self.bazel));
        }
        let os = self.target.os;
        let name = arch.name_on(os);
        let listed = self.matrix.spec.platforms.get(&os).and_then(|archs| archs.get(&arch));
        match listed {
            Some(flags) => Ok(Flag::all(flags, &format!("selects {os} {name}"))),
            None if self.target.archs.len() == 1 => Ok(Vec::new()),
            None => Err(format!(
                "nothing tells Bazel to build for {name}; add `toolchain: generated`, or give the upstream's own \
                     flags under `platforms.{os}.{name}`"
            )),
        }
    }

    /// Whether Bazel is left to build for the host.
    pub fn lacks_platform(&self) -> bool {
        let listed = self.matrix.spec.platforms.get(&self.target.os);
        let is_listed = self.target.archs.iter().all(|arch| listed.is_some_and(|archs| archs.contains_key(arch)));
        let settings = Settings::of(self.target, &self.matrix.spec.rules, &self.subject);
        let of_libraries = self.target.libraries.iter().flat_map(|library| &library.flags);
        let mut flags =
            settings.flags.iter().map(|flag| &flag.text).chain(of_libraries).chain(&self.request.bazel_args);
        let builds_only_aars = self.target.libraries.iter().all(is_upstreams_aar);
        self.sysroots.is_empty() && !is_listed && !builds_only_aars && !flags.any(|flag| may_choose_platform(flag))
    }

    fn all_abis_flag(&self) -> Flag {
        let why = "an AAR holds every ABI";
        let abis = self.target.archs.iter().map(|arch| arch.name_on(Os::Android));
        if self.bazel.part(0) < 8 {
            return Flag::new(format!("--fat_apk_cpu={}", Vec::from_iter(abis).join(",")), why);
        }
        let platforms = abis.zip(&self.target.archs).map(|(abi, arch)| self.android_platform(*arch, &abi));
        Flag::new(format!("--android_platforms={}", Vec::from_iter(platforms).join(",")), why)
    }

    /// The platform that the matrix gives the ABI, or else the one of rules_android.
    fn android_platform(&self, arch: Arch, abi: &str) -> String {
        let flags = self.matrix.spec.platforms.get(&Os::Android).and_then(|archs| archs.get(&arch));
        let listed = flags.into_iter().flatten().rev().find_map(|flag| flag.strip_prefix("--platforms="));
        listed.map_or_else(|| format!("@rules_android//:{abi}"), str::to_owned)
    }
}

/// A `--config` may stand for any flag.
fn may_choose_platform(flag: &str) -> bool {
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    match name {
        "--config" | "--cpu" | "--platforms" | "--crosstool_top" | "--apple_platform_type" => true,
        "--android_platforms" | "--android_cpu" | "--fat_apk_cpu" | "--macos_cpus" | "--ios_multi_cpus" => true,
        "--copt" => value.starts_with("--target="),
        _ => false,
    }
}

fn is_upstreams_aar(library: &Library) -> bool {
    library.kind == LibraryKind::Aar && library.aar.is_none()
}

/// Gives `new`'s labels to an invocation that has the same flags, if there is one.
fn add_or_join(invocations: &mut Vec<Invocation>, new: Invocation) {
    let flag_texts = |invocation: &Invocation| Vec::from_iter(invocation.flags.iter().map(|flag| flag.text.clone()));
    match invocations.iter_mut().find(|other| other.arch == new.arch && flag_texts(other) == flag_texts(&new)) {
        Some(same) => same.labels.extend(new.labels),
        None => invocations.push(new),
    }
}
