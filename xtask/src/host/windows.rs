//! Finds what Bazel needs on Windows: Visual C++, and a bash.

use camino::{Utf8Path, Utf8PathBuf};

use super::probe::{self, children, first_version, output, variable};
use crate::formats::platform::Cpu;
use crate::formats::version::Dotted;

/// The `VC` folder of each Visual Studio, the newest first.
pub fn vc_folders() -> Vec<Utf8PathBuf> {
    let listed = installation_paths().unwrap_or_default();
    let installed = listed.lines().map(|folder| Utf8Path::new(folder).join("VC"));
    variable("BAZEL_VC").into_iter().chain(installed).collect()
}

fn installation_paths() -> Option<String> {
    let installer = variable("ProgramFiles(x86)")?.join("Microsoft Visual Studio").join("Installer");
    output(&installer.join("vswhere.exe"), &["-products", "*", "-sort", "-utf8", "-property", "installationPath"])
}

/// The newest toolset of a `VC` folder, which is the one that Bazel takes.
pub fn toolset(vc: &Utf8Path) -> Option<Utf8PathBuf> {
    children(&vc.join("Tools").join("MSVC"), "14.").into_iter().next()
}

pub fn compiler_in(toolset: &Utf8Path, cpu: Cpu) -> Utf8PathBuf {
    let folder = if cpu == Cpu::X86_64 { "x64" } else { cpu.as_str() };
    toolset.join("bin").join("Hostx64").join(folder).join("cl.exe")
}

pub fn visual_studio_version(vc: &Utf8Path) -> Option<Dotted> {
    Some(visual_studio_of_toolset(first_version(toolset(vc)?.file_name()?)?.part(1)))
}

/// The toolset 14.29 came with Visual Studio 16.9 or later, and 14.44 with 17.14.
fn visual_studio_of_toolset(minor: u32) -> Dotted {
    Dotted::new(match minor {
        ..20 => [15, minor % 10],
        20..30 => [16, minor - 20],
        30..50 => [17, minor - 30],
        _ => [18, minor - 50],
    })
}

/// MSYS2's bash, which Bazel is made for, comes before Git's.
pub fn bashes() -> Vec<Utf8PathBuf> {
    let bash_in = |root: Utf8PathBuf| root.join("usr").join("bin").join("bash.exe");
    let msys2 = variable("SystemDrive").map(|drive| bash_in(Utf8PathBuf::from(format!("{drive}/")).join("msys64")));
    let git = variable("ProgramFiles").map(|folder| bash_in(folder.join("Git")));
    let on_path = probe::program("bash.exe");
    [variable("BAZEL_SH"), msys2, git, on_path].into_iter().flatten().collect()
}

pub fn bash_version(bash: &Utf8Path) -> Option<Dotted> {
    if starts_wsl(bash) {
        return None;
    }
    first_version(output(bash, &["--version"])?.strip_prefix("GNU bash")?)
}

/// Windows has a `bash.exe` of its own, which runs its command in a Linux machine.
fn starts_wsl(bash: &Utf8Path) -> bool {
    let folder = bash.parent().and_then(Utf8Path::file_name).unwrap_or_default();
    ["System32", "WindowsApps"].iter().any(|name| folder.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toolsets_give_visual_studios_number() {
        let numbers = [16, 29, 35, 44, 50].map(|minor| visual_studio_of_toolset(minor).to_string());
        assert_eq!(numbers, ["15.6", "16.9", "17.5", "17.14", "18.0"]);
    }

    #[test]
    fn wsls_bash_is_known_by_its_folder() {
        assert!(starts_wsl("C:/WINDOWS/system32/bash.exe".into()));
        assert!(!starts_wsl("C:/msys64/usr/bin/bash.exe".into()));
    }
}
