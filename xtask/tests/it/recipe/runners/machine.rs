//! A runner image as files and variables: the ones by which Slipway recognises each tool.

use std::{collections::BTreeMap, process::Command};

use camino::Utf8PathBuf;
use serde::Deserialize;
use serde_json::Value;
use slipway::unstable::files::Scratch;

use crate::support::{ndk, put, put_script, scratch};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Image {
    python: String,
    jdk: Vec<String>,
    ndk: Vec<String>,
    build_tools: Vec<String>,
    platforms: Vec<String>,
    macos: Option<String>,
    xcode: Vec<String>,
    msvc_toolsets: Vec<String>,
}

pub struct Machine {
    root: Scratch,
    variables: BTreeMap<String, Utf8PathBuf>,
}

impl Machine {
    pub fn new(runner: &str) -> Self {
        let images: BTreeMap<String, Image> = serde_yaml::from_str(include_str!("images.yaml")).unwrap();
        let image = images.get(runner).unwrap_or_else(|| panic!("add {runner} to images.yaml"));
        let mut machine = Self { root: scratch(), variables: BTreeMap::new() };
        for (name, path) in [("PATH", "bin"), ("HOME", "home"), ("SLIPWAY_TOOLS_DIR", "tools")] {
            machine.set(name, path);
        }
        // Bazelisk would download the version that it is asked for, and cannot run a path that does not exist.
        machine.script("bin/bazel", r#"case $USE_BAZEL_VERSION in /*) exit 1; esac; echo "bazel $USE_BAZEL_VERSION""#);
        machine.add_python("bin/python3", &image.python, "");
        for version in image.jdk.iter().rev() {
            machine.add_jdk(version);
        }
        machine.add_android(image);
        machine.add_xcode(image);
        machine.add_windows(image);
        machine
    }

    /// Does what the workflow's steps do before `setup`.
    pub fn prepare(&mut self, job: &Value) {
        let wanted = |key: &str| job[key].as_str().filter(|value| !value.is_empty());
        if let Some(version) = wanted("python") {
            self.add_python("toolcache/python", version, wanted("pip").map_or("", |_| "1.26.4"));
            self.set("PYTHON_BIN_PATH", "toolcache/python");
        }
        if wanted("apt").is_some_and(|packages| packages.contains("clang-19 lld-19 llvm-19")) {
            for program in ["clang", "ld.lld", "llvm-ar", "llvm-objcopy"] {
                self.script(&format!("llvm-19/bin/{program}"), "echo Ubuntu clang version 19.1.1");
            }
            self.set("SLIPWAY_LLVM", "llvm-19/bin");
        }
    }

    /// Installs as sdkmanager does. `package` is such as `ndk;25.1.8937393`.
    pub fn add_sdk_package(&self, package: &str) {
        let (kind, version) = package.split_once(';').unwrap();
        let folder = format!("sdk/{kind}/{version}");
        match kind {
            "ndk" => self.add_ndk(&folder, version),
            "platforms" => put(self.path(&folder).join("android.jar"), ""),
            _ => put(self.path(&folder).join("source.properties"), ""),
        }
    }

    pub fn add_ndk(&self, folder: &str, version: &str) {
        put(self.path(folder).join("source.properties"), format!("Pkg.Revision = {version}\n"));
        fs_err::os::unix::fs::symlink(ndk::tiny().join("toolchains"), self.path(folder).join("toolchains")).unwrap();
    }

    pub fn slipway(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_slipway"));
        command.env_clear().envs(&self.variables).env("SLIPWAY_CACHE_DIR", self.path("s"));
        command.env("SLIPWAY_BAZEL_MIRROR", format!("file://{}", self.bazel_mirror()));
        command
    }

    /// A folder with a file and a checksum for each Bazel of the recipe, which is all that `doctor` looks for.
    fn bazel_mirror(&self) -> Utf8PathBuf {
        let mirror = self.path("bazel-releases");
        if !mirror.exists() {
            let recipe = fs_err::read_to_string(crate::support::root().join("matrix.yaml")).unwrap();
            for version in recipe.split("{ bazel: ").skip(1).filter_map(|rest| rest.split([',', ' ']).next()) {
                let file = format!("{version}/bazel-{version}-linux-{}", slipway::unstable::Cpu::host().unwrap());
                put(mirror.join(format!("{file}.sha256")), "0".repeat(64));
                put(mirror.join(file), "");
            }
        }
        mirror
    }

    pub fn path(&self, path: &str) -> Utf8PathBuf {
        self.root.path().join(path)
    }

    fn set(&mut self, name: &str, path: &str) {
        self.variables.insert(name.to_owned(), self.path(path));
    }

    fn script(&self, path: &str, body: &str) {
        put_script(&self.path(path), body);
    }

    fn add_python(&self, path: &str, version: &str, numpy: &str) {
        self.script(path, &format!(r#"case $2 in *numpy*) echo {numpy};; *) echo {version} "$0";; esac"#));
    }

    /// The last one that is added becomes the default.
    fn add_jdk(&mut self, version: &str) {
        let home = format!("jvm/{version}");
        self.script(&format!("{home}/bin/javac"), "");
        put(self.path(&home).join("release"), format!("JAVA_VERSION=\"{version}\"\n"));
        self.set(&format!("JAVA_HOME_{version}_X64"), &home);
        self.set("JAVA_HOME", &home);
    }

    fn add_android(&mut self, image: &Image) {
        let Some(default_ndk) = image.ndk.first() else { return };
        self.set("ANDROID_HOME", "sdk");
        self.set("ANDROID_NDK_HOME", &format!("sdk/ndk/{default_ndk}"));
        self.script("sdk/cmdline-tools/latest/bin/sdkmanager", "exit 1");
        let kinds =
            [("ndk;", &image.ndk), ("build-tools;", &image.build_tools), ("platforms;android-", &image.platforms)];
        for (prefix, versions) in kinds {
            versions.iter().for_each(|version| self.add_sdk_package(&format!("{prefix}{version}")));
        }
    }

    fn add_xcode(&self, image: &Image) {
        let Some(macos) = &image.macos else { return };
        self.script("bin/sw_vers", &format!("echo {macos}"));
        for version in image.xcode.iter().rev() {
            let contents = self.path(&format!("Applications/Xcode_{version}.app/Contents"));
            let entry = format!("<key>CFBundleShortVersionString</key><string>{version}</string>");
            put(contents.join("version.plist"), format!("<?xml version=\"1.0\"?><plist><dict>{entry}</dict></plist>"));
            self.script("bin/xcode-select", &format!("echo {contents}/Developer"));
        }
    }

    fn add_windows(&mut self, image: &Image) {
        if image.msvc_toolsets.is_empty() {
            return;
        }
        for toolset in &image.msvc_toolsets {
            put(self.path(&format!("C/VS/VC/Tools/MSVC/{toolset}/include/vector")), "");
        }
        self.set("SystemDrive", "C");
        self.set("ProgramFiles", "C/Program Files");
        self.set("ProgramFiles(x86)", "C/x86");
        self.script("C/x86/Microsoft Visual Studio/Installer/vswhere.exe", &format!("echo {}", self.path("C/VS")));
        self.script("C/msys64/usr/bin/bash.exe", "echo 'GNU bash, version 5.3.9(1)-release'");
        self.script("C/Program Files/Git/usr/bin/bash.exe", "echo 'GNU bash, version 5.2.37(1)-release'");
    }
}
