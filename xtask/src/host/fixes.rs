//! The command that fixes a missing or wrong tool.

use std::collections::BTreeMap;

use super::{android, downloadable::Download, probe, setting};
use crate::{
    formats::platform::Os,
    recipe::matrix::{Need, Tool},
};

pub fn fix(tool: Tool, need: &Need) -> String {
    let setting = setting(tool);
    if let Some(chosen) = probe::variable(&setting) {
        return format!("{setting} names `{chosen}`; point it at a suitable {tool}, or unset it");
    }
    let major = |usual: u32| need.prefer.as_ref().map_or(usual, |version| version.part(0));
    let preferred = |usual: &str| need.prefer.as_ref().map_or(usual.to_owned(), ToString::to_string);
    let by_host = |apt: &str, brew: &str, winget: &str| match Os::HOST {
        Os::Windows => format!("run `winget install {winget}`"),
        Os::Macos => format!("run `brew install {brew}`"),
        Os::Linux | Os::Ios | Os::Android => format!("run `sudo apt-get install {apt}`"),
    };
    match tool {
        Tool::Llvm | Tool::Clang => by_host(&format!("clang-{0} lld-{0} llvm-{0}", major(19)), "llvm lld", "LLVM.LLVM"),
        Tool::Gcc => format!("run `sudo apt-get install gcc-{0} g++-{0}`", major(12)),
        Tool::Jdk => {
            let major = major(17);
            by_host(&format!("openjdk-{major}-jdk"), &format!("openjdk@{major}"), &format!("Microsoft.OpenJDK.{major}"))
        }
        Tool::Python => {
            let version = preferred("3.11");
            by_host(&format!("python{version}"), &format!("python@{version}"), &format!("Python.Python.{version}"))
        }
        Tool::Bash => "run `winget install MSYS2.MSYS2`, or name the bash.exe of MSYS2 or Git in BAZEL_SH".to_owned(),
        Tool::Macos => "build on a Mac with such a version, or with the release workflow".to_owned(),
        Tool::Numpy => "run `python3 -m pip install numpy`".to_owned(),
        Tool::Egl => "run `sudo apt-get install libegl1-mesa-dev libgles2-mesa-dev mesa-common-dev`".to_owned(),
        Tool::Xcode => format!("run `xcodes install {}`, or put that Xcode in /Applications", preferred("--latest")),
        Tool::Msvc => format!(
            "run `winget install Microsoft.VisualStudio.{}.BuildTools --override \"--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended\"`",
            if major(17) < 17 { 2019 } else { 2022 }
        ),
        Tool::Ndk if Download::choose(tool, need, &BTreeMap::new()).is_some() => {
            "run `slipway setup` without --offline, or name an NDK's folder in SLIPWAY_NDK".to_owned()
        }
        Tool::Ndk | Tool::AndroidPlatform | Tool::AndroidBuildTools => {
            let or_named = if tool == Tool::Ndk { ", or name its folder in SLIPWAY_NDK" } else { "" };
            match android::package(tool, need) {
                Some(package) => {
                    format!("set ANDROID_HOME and run `slipway setup` (or `sdkmanager \"{package}\"`){or_named}")
                }
                None => format!("install it with sdkmanager and set ANDROID_HOME{or_named}"),
            }
        }
    }
}
