//! The compiler that builds a consumer for the target.

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use xshell::Shell;

use crate::{
    formats::platform::Cpu,
    formats::platform::Os,
    host::sysroot::CrossClang,
    recipe::{
        matrix::{Compiler, Language},
        plan::TargetPlan,
    },
};

/// How many of the compiler's lines an error quotes.
const SHOWN_LINES: usize = 6;

pub struct Source {
    pub file: Utf8PathBuf,
    pub language: Language,
}

pub struct Linker {
    program: Utf8PathBuf,
    /// `None` for this host's own compiler.
    pub cross: Option<CrossClang>,
    is_gcc: bool,
    cxx_standard: Option<String>,
    extension: &'static str,
    folder: Utf8PathBuf,
}

impl Linker {
    /// `None` unless Slipway knows how to call the target's compiler outside Bazel. Programs go into `folder`.
    pub fn of(target: &TargetPlan, folder: &Utf8Path) -> Result<Option<Self>> {
        let mut sysroots = target.invocations.iter().filter_map(|invocation| invocation.sysroot);
        let sysroot = sysroots.find(|sysroot| Some(sysroot.cpu()) == Cpu::host()).or(target.sysroot());
        let cross = sysroot.map(|sysroot| CrossClang::new(sysroot, target)).transpose()?;
        let is_hosts_own = matches!(target.compiler, Compiler::Gcc | Compiler::Clang)
            && target.os == Os::Linux
            && target.os.runs_here(&target.archs);
        let hosts_own = target.invocations.first().and_then(|it| it.env.get("CC")).filter(|_| is_hosts_own);
        let program = cross.as_ref().map(CrossClang::program).or(hosts_own.map(|cc| cc.value.as_str().into()));
        Ok(program.map(|program| Self {
            program,
            cross,
            is_gcc: target.compiler == Compiler::Gcc,
            cxx_standard: target.cxx_option("-std=").map(str::to_owned),
            extension: if target.os == Os::Windows { ".exe" } else { "" },
            folder: folder.to_owned(),
        }))
    }

    /// It makes the compiler emit inline functions that nothing calls.
    pub fn flag_to_keep_inline_code(&self) -> &'static str {
        if self.is_gcc { "-fkeep-inline-functions" } else { "-femit-all-decls" }
    }

    pub fn compiles(&self, source: &Source, cflags: &[String]) -> bool {
        self.run(source, &[cflags, &["-fsyntax-only".to_owned()]].concat()).is_ok()
    }

    pub fn link(&self, source: &Source, args: &[String]) -> Result<Utf8PathBuf> {
        self.link_as(source.file.file_stem().unwrap_or_default(), source, args)
    }

    pub fn link_as(&self, name: &str, source: &Source, args: &[String]) -> Result<Utf8PathBuf> {
        let program = self.folder.join(format!("{name}{}", self.extension));
        let mut all = vec!["-o".to_owned(), program.to_string()];
        all.extend(self.cross.iter().flat_map(|cross| cross.link_args.clone()));
        // Started by its loader, as it is here, a movable program on glibc 2.17 runs its constructors twice.
        all.extend(self.cross.iter().filter(|cross| cross.sysroot.os() == Os::Linux).map(|_| "-no-pie".to_owned()));
        all.extend_from_slice(args);
        match (&self.cross, source.language) {
            (_, Language::C) => {}
            // A static library asks for that, and a sysroot has it as a static library too.
            (Some(cross), Language::Cxx) if args.iter().any(|arg| arg == "-lstdc++") => {
                all.extend_from_slice(&cross.runtime_libraries)
            }
            (Some(cross), Language::Cxx) => all.extend_from_slice(&cross.shared_runtime),
            (None, Language::Cxx) => all.extend(["-lstdc++", "-lm", "-pthread"].map(str::to_owned)),
        }
        self.run(source, &all).map(|()| program)
    }

    fn run(&self, source: &Source, args: &[String]) -> Result<()> {
        let mut before = Vec::from_iter(self.cross.iter().flat_map(|cross| cross.compile_args.clone()));
        if source.language == Language::Cxx {
            before.extend(self.cross.iter().flat_map(|cross| cross.cxx_args.clone()).chain(self.cxx_standard.clone()));
        }
        let shell = Shell::new()?;
        shell.change_dir(&self.folder);
        let mut command = shell.cmd(&self.program).args(before).arg(&source.file).args(args).env("LC_ALL", "C");
        // These would add folders that a consumer lacks.
        for variable in ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"] {
            command = command.env_remove(variable);
        }
        let output =
            command.quiet().ignore_status().output().with_context(|| format!("cannot run `{}`", self.program))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", self.folder), "");
            let errors = said.lines().filter(|line| line.contains("error") || line.contains("undefined"));
            bail!("{}", Vec::from_iter(errors.take(SHOWN_LINES)).join("\n"));
        }
        Ok(())
    }
}
