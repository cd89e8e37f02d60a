//! Finds a compiler that can judge a target's headers, and runs it.

use std::{ffi::OsString, path::PathBuf};

use anyhow::{Context, Result};
use camino::Utf8Path;
use xshell::Shell;

use crate::{
    formats::{
        platform::{Arch, Cpu, Os},
        version::Dotted,
    },
    host::{self, sysroot::CrossClang},
    recipe::{
        matrix::{Compiler, Language, Tool},
        plan::{self, TargetPlan},
    },
    util::files::{self, RelPath},
};

/// The folder of the headers, in the one where the compiler runs.
pub const INCLUDE: &str = "include";

pub struct HeaderCompiler {
    command: Command,
    /// False for a compiler that only stands in, and has this host's system headers instead of the target's.
    pub is_targets_own: bool,
    defines: Vec<String>,
    /// The flag that gives Bazel's compiler its C++ standard.
    cxx_standard: Option<String>,
}

struct Command {
    program: PathBuf,
    args: Vec<String>,
    /// For C++ alone.
    cxx_args: Vec<String>,
    env: Vec<(OsString, OsString)>,
    dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Gnu,
    /// As `Gnu`, with Objective-C.
    Apple,
    Msvc,
}

/// Why the compiler refused a header.
pub struct Rejection {
    pub language: Language,
    pub reason: String,
}

impl Rejection {
    /// Whether the target's own system headers and macros might have satisfied it.
    pub fn may_be_for_another_system(&self) -> bool {
        // C1083 and C1189 are Visual C++'s codes for a missing file and for `#error`.
        ["file not found", "No such file", "#error", "C1083", "C1189"].iter().any(|sign| self.reason.contains(sign))
    }
}

impl HeaderCompiler {
    pub fn find(target: &TargetPlan, defines: Vec<String>) -> Option<Self> {
        let own = targets_own(target);
        let is_targets_own = own.is_some();
        let command = own.or_else(|| any_on_this_host(target))?;
        let cxx_standard = cxx_standard(target, command.dialect);
        Some(Self { command, is_targets_own, defines, cxx_standard })
    }

    /// Parses a file that includes only `header`. `folder` holds [`INCLUDE`].
    pub fn compile(&self, header: &RelPath, language: Language, folder: &Utf8Path) -> Result<Option<Rejection>> {
        const SOURCE: &str = "consumer.txt";
        files::write(&folder.join(SOURCE), format!("#include <{header}>\n"))?;
        let Command { program, args, cxx_args, env, dialect } = &self.command;
        let shell = Shell::new()?;
        shell.change_dir(folder);
        let output = shell
            .cmd(program)
            .args(args)
            .args(dialect.only_parse(language))
            .args(cxx_args.iter().chain(&self.cxx_standard).filter(|_| language == Language::Cxx))
            .args(self.defines.iter().map(|define| format!("-D{define}")))
            .args([&format!("-I{INCLUDE}"), SOURCE])
            .envs(env.iter().cloned())
            // These would add folders that a consumer lacks.
            .env_remove("CPATH")
            .env_remove("C_INCLUDE_PATH")
            .env_remove("CPLUS_INCLUDE_PATH")
            .env("LC_ALL", "C")
            .quiet()
            .ignore_status()
            .output()
            .with_context(|| format!("cannot run `{}` to check the headers", program.display()))?;
        if output.status.success() {
            return Ok(None);
        }
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        Ok(Some(Rejection { language, reason: first_error(&said) }))
    }
}

impl Dialect {
    fn only_parse(self, language: Language) -> [&'static str; 3] {
        match (self, language) {
            (Self::Gnu, Language::C) => ["-fsyntax-only", "-x", "c"],
            (Self::Gnu, Language::Cxx) => ["-fsyntax-only", "-x", "c++"],
            (Self::Apple, Language::C) => ["-fsyntax-only", "-x", "objective-c"],
            (Self::Apple, Language::Cxx) => ["-fsyntax-only", "-x", "objective-c++"],
            (Self::Msvc, Language::C) => ["/nologo", "/Zs", "/TC"],
            (Self::Msvc, Language::Cxx) => ["/nologo", "/Zs", "/TP"],
        }
    }
}

/// The compiler that Bazel is told to use, where it knows its own system headers.
fn targets_own(target: &TargetPlan) -> Option<Command> {
    let variable = |name: &str| Some(target.invocations.first()?.env.get(name)?.value.clone());
    let arch = *target.archs.first()?;
    if let Ok(Some(clang)) = CrossClang::of(target) {
        return Some(Command { cxx_args: clang.cxx_args.clone(), ..gnu(clang.program().into(), clang.compile_args)? });
    }
    match target.compiler {
        Compiler::Gcc | Compiler::Clang if target.os == Os::HOST => gnu(variable("CC")?.into(), Vec::new()),
        Compiler::Ndk => ndk_clang(variable("ANDROID_NDK_HOME")?.as_str().into(), target, arch),
        Compiler::Xcode => xcode_clang(variable("DEVELOPER_DIR")?, target.os, arch),
        Compiler::Msvc => chosen_visual_cxx(variable("BAZEL_VC")?.as_str().into(), arch.cpu),
        _ => None,
    }
}

fn any_on_this_host(target: &TargetPlan) -> Option<Command> {
    let llvm = target.tool_path(Tool::Llvm).into_iter().map(|bin| bin.join("clang").into());
    let mut programs = llvm.chain(["cc", "clang", "gcc"].map(PathBuf::from));
    programs.find_map(|program| gnu(program, Vec::new())).or_else(|| visual_cxx(Cpu::host()?))
}

fn gnu(program: PathBuf, args: Vec<String>) -> Option<Command> {
    Some(Command {
        program: which::which(program).ok()?,
        args,
        cxx_args: Vec::new(),
        env: Vec::new(),
        dialect: Dialect::Gnu,
    })
}

fn ndk_clang(ndk: &Utf8Path, target: &TargetPlan, arch: Arch) -> Option<Command> {
    let level = target.min_os.clone().unwrap_or_else(|| Dotted::new([plan::OLDEST_API_LEVEL]));
    let args = vec![format!("--target={}", plan::triple(Os::Android, arch, &level))];
    gnu(host::ndk::bin(ndk).join("clang").into(), args)
}

fn xcode_clang(developer_dir: String, os: Os, arch: Arch) -> Option<Command> {
    let sdk = match (os, arch.simulator) {
        (Os::Ios, false) => "iphoneos",
        (Os::Ios, true) => "iphonesimulator",
        (Os::Macos | Os::Linux | Os::Windows | Os::Android, _) => "macosx",
    };
    let cpu = match arch.cpu {
        Cpu::Arm => "armv7",
        Cpu::X86 => "i386",
        other => other.as_str(),
    };
    Some(Command {
        program: which::which("xcrun").ok()?,
        args: ["--sdk", sdk, "clang", "-arch", cpu].map(str::to_owned).into(),
        cxx_args: Vec::new(),
        env: vec![("DEVELOPER_DIR".into(), developer_dir.into())],
        dialect: Dialect::Apple,
    })
}

fn visual_cxx(cpu: Cpu) -> Option<Command> {
    let cl = find_msvc_tools::find_tool(cpu.as_str(), "cl.exe")?;
    let env = cl.env().into_iter().cloned().collect();
    Some(Command { program: cl.path().to_owned(), args: Vec::new(), cxx_args: Vec::new(), env, dialect: Dialect::Msvc })
}

/// The compiler and the headers of the `VC` folder that Bazel is given, with the Windows SDK's headers.
fn chosen_visual_cxx(vc: &Utf8Path, cpu: Cpu) -> Option<Command> {
    let (toolset, any) = (host::windows::toolset(vc)?, visual_cxx(cpu)?);
    let searched = any.env.iter().find(|(name, _)| name == "INCLUDE")?;
    let of_sdk = std::env::split_paths(&searched.1).filter(|folder| !folder.iter().any(|name| name == "MSVC"));
    let folders = std::env::join_paths([toolset.join("include").into()].into_iter().chain(of_sdk)).ok()?;
    let program = host::windows::compiler_in(&toolset, cpu).into();
    Some(Command { program, env: vec![("INCLUDE".into(), folders)], ..any })
}

fn cxx_standard(target: &TargetPlan, dialect: Dialect) -> Option<String> {
    target.cxx_option(if dialect == Dialect::Msvc { "/std:" } else { "-std=" }).map(str::to_owned)
}

/// The first line that names an error, or else the last line.
fn first_error(said: &str) -> String {
    let line = said.lines().find(|line| line.contains("error:") || line.contains("error C"));
    line.or(said.lines().last()).unwrap_or("the compiler gave no reason").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::first_error;

    #[test]
    fn the_reason_is_the_error_and_not_the_path_to_it() {
        let gcc = "In file included from include/error.h:2:\ninclude/a.h:1:10: fatal error: b.h: No such file\n";
        assert_eq!(first_error(gcc), "include/a.h:1:10: fatal error: b.h: No such file");
        let msvc = "consumer.txt\r\ninclude\\a.h(1): fatal error C1083: Cannot open include file\r\n";
        assert_eq!(first_error(msvc), "include\\a.h(1): fatal error C1083: Cannot open include file");
    }
}
