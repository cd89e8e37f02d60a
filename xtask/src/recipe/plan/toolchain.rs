//! How each compiler spells the typed settings, and what it must be told about this host.

use std::collections::BTreeMap;

use super::{Flag, Installed, Variable, settings::Settings};
use crate::{
    formats::{
        platform::{Arch, Cpu, Os},
        version::Dotted,
    },
    recipe::matrix::{Compiler, CxxStd, Subject, Tool},
};

/// Holds the folder of the NDK that a generated toolchain uses.
pub const NDK_VARIABLE: &str = "SLIPWAY_NDK";

pub fn usual_compiler(os: Os) -> Compiler {
    match os {
        Os::Linux => Compiler::Gcc,
        Os::Windows => Compiler::Msvc,
        Os::Macos | Os::Ios => Compiler::Xcode,
        Os::Android => Compiler::Ndk,
    }
}

pub fn tool(compiler: Compiler) -> Option<Tool> {
    match compiler {
        Compiler::Gcc => Some(Tool::Gcc),
        Compiler::Clang => Some(Tool::Clang),
        Compiler::Msvc => Some(Tool::Msvc),
        Compiler::Xcode => Some(Tool::Xcode),
        Compiler::Ndk => Some(Tool::Ndk),
        Compiler::Llvm => Some(Tool::Llvm),
        Compiler::Bundled => None,
    }
}

pub fn hosts(compiler: Compiler, os: Os) -> Vec<Os> {
    match compiler {
        Compiler::Msvc => vec![Os::Windows],
        Compiler::Xcode => vec![Os::Macos],
        Compiler::Gcc | Compiler::Clang | Compiler::Bundled if os.is_desktop() => vec![os],
        _ => vec![Os::Linux, Os::Macos],
    }
}

pub fn flags(compiler: Compiler, subject: &Subject<'_>, settings: &Settings) -> Vec<Flag> {
    let mut flags = Vec::new();
    if let Some((standard, why)) = &settings.cxx_std {
        let option = cxx_std_option(compiler, *standard);
        let for_target_and_host = [format!("--cxxopt={option}"), format!("--host_cxxopt={option}")];
        flags.extend(Flag::all(&for_target_and_host, &format!("cxx_std: {why}")));
    }
    if let Some((version, why)) = &settings.min_os {
        flags.extend(Flag::all(&min_os_flags(compiler, subject, version), &format!("min_os: {why}")));
    }
    if let Some(tool) = tool(compiler)
        && let Some(version) = subject.tools.get(&tool)
    {
        let why = "Bazel's caches do not otherwise notice a new compiler";
        flags.push(Flag::new(format!("--action_env=SLIPWAY_COMPILER={tool}-{version}"), why));
    }
    flags
}

fn cxx_std_option(compiler: Compiler, standard: CxxStd) -> String {
    match (compiler, standard) {
        (Compiler::Msvc, CxxStd::Cxx11) => "/std:c++14".to_owned(),
        (Compiler::Msvc, CxxStd::Cxx23) => "/std:c++latest".to_owned(),
        (Compiler::Msvc, _) => format!("/std:c++{standard}"),
        _ => format!("-std=c++{standard}"),
    }
}

fn min_os_flags(compiler: Compiler, subject: &Subject<'_>, version: &Dotted) -> Vec<String> {
    match (compiler, subject.os, subject.archs) {
        (_, Os::Windows, _) => vec![format!("--copt=-D_WIN32_WINNT=0x{:02X}{:02X}", version.part(0), version.part(1))],
        (Compiler::Llvm | Compiler::Clang, os, [arch]) => {
            ["copt", "linkopt"].map(|name| format!("--{name}=--target={}", triple(os, *arch, version))).into()
        }
        (_, Os::Macos, _) => vec![format!("--macos_minimum_os={version}")],
        (_, Os::Ios, _) => vec![format!("--ios_minimum_os={version}")],
        // The NDK takes its API level from the environment.
        (_, Os::Android | Os::Linux, _) => Vec::new(),
    }
}

pub fn triple(os: Os, arch: Arch, version: &Dotted) -> String {
    match (os, arch.cpu) {
        (Os::Android, Cpu::Arm64) => format!("aarch64-linux-android{version}"),
        (Os::Android, Cpu::Arm) => format!("armv7a-linux-androideabi{version}"),
        (Os::Android, Cpu::X86) => format!("i686-linux-android{version}"),
        (Os::Android, Cpu::X86_64) => format!("x86_64-linux-android{version}"),
        (Os::Macos | Os::Ios, cpu) => {
            format!("{cpu}-apple-{os}{version}{}", if arch.simulator { "-simulator" } else { "" })
        }
        (Os::Linux, cpu) => format!("{cpu}-linux-gnu"),
        (Os::Windows, cpu) => format!("{cpu}-pc-windows-msvc"),
    }
}

/// What a `configure` script would have asked for.
pub fn env(
    compiler: Compiler,
    subject: &Subject<'_>,
    settings: &Settings,
    found: &BTreeMap<Tool, Installed>,
) -> BTreeMap<String, Variable> {
    let mut env = BTreeMap::new();
    if let (Compiler::Ndk, Some((level, why))) = (compiler, &settings.min_os) {
        let variable = Variable { value: level.to_string(), why: format!("min_os: {why}"), local: false };
        env.insert("ANDROID_NDK_API_LEVEL".to_owned(), variable);
    }
    for (tool, version) in subject.tools {
        if let Some((name, value)) = version_variable(*tool, version) {
            env.insert(name.to_owned(), Variable { value, why: format!("the version of {tool}"), local: false });
        }
        env.extend(path_variable(*tool, compiler).and_then(|name| located(name, *tool, found)));
    }
    env
}

/// For the NDK as a generated toolchain. An upstream that saw Android's own variables would set up its own NDK rules.
pub fn env_without_android(subject: &Subject<'_>, found: &BTreeMap<Tool, Installed>) -> BTreeMap<String, Variable> {
    let name = |tool: Tool| match tool {
        Tool::Ndk => Some(NDK_VARIABLE),
        Tool::AndroidPlatform | Tool::AndroidBuildTools => None,
        other => path_variable(other, Compiler::Ndk),
    };
    subject.tools.keys().filter_map(|tool| located(name(*tool)?, *tool, found)).collect()
}

fn located(name: &str, tool: Tool, found: &BTreeMap<Tool, Installed>) -> Option<(String, Variable)> {
    let value = found.get(&tool)?.path.as_ref()?.to_string();
    Some((name.to_owned(), Variable { value, why: format!("where {tool} is on this host"), local: true }))
}

fn version_variable(tool: Tool, version: &Dotted) -> Option<(&'static str, String)> {
    match tool {
        Tool::Ndk => Some(("ANDROID_NDK_VERSION", version.part(0).to_string())),
        Tool::AndroidPlatform => Some(("ANDROID_SDK_API_LEVEL", version.to_string())),
        Tool::AndroidBuildTools => Some(("ANDROID_BUILD_TOOLS_VERSION", version.to_string())),
        _ => None,
    }
}

fn path_variable(tool: Tool, compiler: Compiler) -> Option<&'static str> {
    match tool {
        Tool::Llvm => (compiler == Compiler::Llvm).then_some("LLVM_BIN"),
        Tool::Gcc | Tool::Clang => Some("CC"),
        Tool::Msvc => Some("BAZEL_VC"),
        Tool::Bash => Some("BAZEL_SH"),
        Tool::Xcode => Some("DEVELOPER_DIR"),
        Tool::Ndk => Some("ANDROID_NDK_HOME"),
        Tool::AndroidPlatform | Tool::AndroidBuildTools => Some("ANDROID_SDK_HOME"),
        Tool::Jdk => Some("JAVA_HOME"),
        Tool::Python => Some("PYTHON_BIN_PATH"),
        Tool::Macos | Tool::Numpy | Tool::Egl => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn visual_cxx_has_its_own_names_for_standards() {
        assert_eq!(cxx_std_option(Compiler::Gcc, CxxStd::Cxx11), "-std=c++11");
        let of_msvc = [CxxStd::Cxx11, CxxStd::Cxx20, CxxStd::Cxx23].map(|it| cxx_std_option(Compiler::Msvc, it));
        assert_eq!(of_msvc, ["/std:c++14", "/std:c++20", "/std:c++latest"]);
    }

    #[test]
    fn a_triple_carries_the_oldest_system() {
        let of = |os, arch: &str, version: &str| triple(os, arch.parse().unwrap(), &version.parse().unwrap());
        assert_eq!(of(Os::Android, "armeabi-v7a", "26"), "armv7a-linux-androideabi26");
        assert_eq!(of(Os::Ios, "sim-arm64", "14.0"), "arm64-apple-ios14.0-simulator");
    }
}
