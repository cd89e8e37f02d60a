//! Runs a consumer: by itself, under qemu or under wine.

use std::{
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::Result;
use camino::Utf8Path;

use super::linker::Linker;
use crate::{
    formats::platform::{Cpu, Os},
    host::sysroot::CrossClang,
    recipe::plan::TargetPlan,
    store::cache::tools_folder,
    util::{interrupt, process},
};

/// Wine's first start makes its folder, which takes long on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// The outer error is Slipway's own. The inner one ends a sentence about the program.
type Outcome<T> = Result<Result<T, String>>;

pub struct Runner {
    /// What comes before the program on the command line.
    launcher: Vec<String>,
    env: Vec<(&'static str, String)>,
}

impl Runner {
    /// `root` is the unpacked archive, and `control` a program that does nothing. The inner error says what is lacking.
    pub fn find(target: &TargetPlan, linker: &Linker, root: &Utf8Path, control: &Utf8Path) -> Outcome<Self> {
        if !target.system_libraries.is_empty() {
            return Ok(Err("it needs `system_libraries`".to_owned()));
        }
        let runner = match (&linker.cross, target.os) {
            (None, _) => Ok(Self::with_libraries(Vec::new(), root.join("lib").into_string())),
            (Some(cross), Os::Windows) => Self::wine(cross, root, &tools_folder()?),
            (Some(cross), Os::Linux | Os::Android) => Self::sysroots_loader(cross, root),
            (Some(cross), Os::Macos | Os::Ios) if target.os.runs_here(&[cross.sysroot.cpu().into()]) => Ok(Self {
                launcher: Vec::new(),
                env: vec![(target.os.loader_variable(), root.join("lib").into_string())],
            }),
            (Some(_), Os::Macos | Os::Ios) => Err("only a Mac with that processor can run it".to_owned()),
        };
        Ok(match runner {
            Ok(runner) => runner.run(control)?.map(|()| runner).map_err(|how| format!("even an empty program {how}")),
            lacking => lacking,
        })
    }

    fn with_libraries(launcher: Vec<String>, folders: String) -> Self {
        // Every symbol is looked up at the start, not at its first call.
        Self { launcher, env: vec![("LD_LIBRARY_PATH", folders), ("LD_BIND_NOW", "1".to_owned())] }
    }

    /// The program then runs on the very glibc that the archive promises.
    fn sysroots_loader(cross: &CrossClang, root: &Utf8Path) -> Result<Self, String> {
        let (sysroot, cpu) = (&cross.root, cross.sysroot.cpu());
        let (loader, qemu) = match cpu {
            Cpu::Arm64 => ("ld-linux-aarch64.so.1", "qemu-aarch64"),
            _ => ("ld-linux-x86-64.so.2", "qemu-x86_64"),
        };
        let mut launcher = Vec::new();
        if Some(cpu) != Cpu::host() {
            launcher.push(program(&[qemu, &format!("{qemu}-static")])?);
        }
        let folders = [&[root.join("lib")], cross.library_folders.as_slice()].concat();
        let folders = Vec::from_iter(folders.iter().map(|folder| folder.as_str())).join(":");
        launcher.extend([sysroot.join("lib64").join(loader).into_string(), "--library-path".to_owned(), folders]);
        Ok(Self::with_libraries(launcher, String::new()))
    }

    fn wine(cross: &CrossClang, root: &Utf8Path, tools: &Utf8Path) -> Result<Self, String> {
        let folders = [&[root.join("bin")], cross.library_folders.as_slice()].concat();
        let env = vec![
            ("WINEPREFIX", tools.join("wine").into_string()),
            ("WINEPATH", Vec::from_iter(folders.iter().map(|folder| folder.as_str())).join(";")),
            ("WINEDEBUG", "-all,err+module".to_owned()),
            // Wine otherwise offers to install .NET and a browser, and opens a debugger on a crash.
            ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=".to_owned()),
        ];
        Ok(Self { launcher: vec![program(&["wine", "wine64"])?], env })
    }

    pub fn run(&self, program: &Utf8Path) -> Outcome<()> {
        let mut words = self.launcher.iter().map(String::as_str).chain([program.as_str()]);
        // A file, since wine's server would keep a pipe open.
        let log = program.with_extension("log");
        let said = std::fs::File::create(&log)?;
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).envs(self.env.iter().cloned()).current_dir(program.parent().unwrap_or(program));
        command.stdin(Stdio::null()).stdout(said.try_clone()?).stderr(said);
        let ended = process::run_within(command, TIME_LIMIT);
        interrupt::check()?;
        let status = match ended {
            Ok(Some(status)) => status,
            Ok(None) => return Ok(Err(format!("was still running after {} s", TIME_LIMIT.as_secs()))),
            Err(error) => return Ok(Err(format!("cannot be started: {error}"))),
        };
        let said = String::from_utf8_lossy(&fs_err::read(&log)?).into_owned();
        Ok(if status.success() { Ok(()) } else { Err(format!("fails when run ({status})\n{:.2000}", said.trim())) })
    }
}

fn program(names: &[&str]) -> Result<String, String> {
    let found = names.iter().find_map(|name| which::which(name).ok()?.into_os_string().into_string().ok());
    found.ok_or_else(|| format!("{} is not installed", names[0]))
}
