//! A project with three upstream AARs, whose classes javac compiled.

use std::{process::Command, sync::OnceLock};

use slipway::unstable::write_archive;

use crate::{
    package::fixture::Project as Folder,
    publish::project::Project,
    support::{self, Run},
};

pub const GROUP: &str = "com.example";

/// Each AAR's name, its class, and that class's source.
const CLASSES: [(&str, &str, &str); 3] = [
    ("api", "Api", "public interface Api { int level(); }"),
    ("core", "Core", "public class Core { public int run(Api delegate) { return delegate.level(); } }"),
    ("gpu", "Gpu", "public class Gpu implements Api { public int level() { return 2; } }"),
];

pub struct Android {
    pub project: Project,
}

impl Android {
    pub fn new(repository: &str) -> Self {
        let project = Project::with_matrix(&format!(
            "name: demo
upstream:
  versions: {{ 1.0.0: {{ path: upstream, bazel: 6.5.0 }}, 1.1.0: {{ path: upstream, bazel: 6.5.0 }} }}
targets:
  android: {{ os: android, archs: [arm64-v8a], min_os: 28, libraries: [{{ label: '//:a', kind: aar }}] }}
bundles:
  maven:
    group: {GROUP}
    artifacts:
      demo-gpu: {{ files: gpu.aar, depends: [demo, demo-api] }}
      demo: {{ files: core.aar, depends: demo-api }}
      demo-api: {{ files: api.aar }}
publish:
  maven: {{ repository: '{repository}' }}
"
        ));
        Self { project }
    }

    /// `mark` goes into the GPU library's AAR alone.
    pub fn build(&self, release: &str, mark: &str) {
        let folder = support::scratch();
        for (path, bytes) in compiled() {
            support::put(folder.path().join(path), bytes);
        }
        support::put(folder.path().join("gpu/assets/mark"), mark);
        let aars = ["api", "core", "gpu"].map(|name| {
            let file = format!("{name}.aar");
            support::slipway().args(["pack", name, "--out", &file]).current_dir(folder.path()).run().ok();
            (format!("aar/{file}"), fs_err::read(folder.path().join(file)).unwrap())
        });
        let members = aars.each_ref().map(|(path, bytes)| (path.as_str(), bytes.as_slice()));
        self.project.build_target(release, "android", &members, |_| {});
    }
}

/// The files of each AAR, under its name.
fn compiled() -> &'static [(String, Vec<u8>)] {
    static FILES: OnceLock<Vec<(String, Vec<u8>)>> = OnceLock::new();
    FILES.get_or_init(|| {
        let (folder, mut files) = (Folder::new(""), Vec::new());
        let sources =
            CLASSES.map(|(_, class, code)| folder.put(&format!("{class}.java"), format!("package demo; {code}")));
        Command::new("javac").args(["-d", folder.path("").as_str()]).args(sources).run().ok();
        for (name, class, _) in CLASSES {
            let (jar, class) = (folder.path("classes.zip"), format!("demo/{class}.class"));
            let mut entries = slipway::unstable::Entries::new();
            entries.add_file(class.parse().unwrap(), &folder.path(&class)).unwrap();
            write_archive(&entries, &jar).unwrap();
            files.push((format!("{name}/classes.jar"), fs_err::read(jar).unwrap()));
            files.push((format!("{name}/AndroidManifest.xml"), b"<manifest package=\"demo.lite\"/>".to_vec()));
        }
        for (name, source) in [("core", "int core;"), ("gpu", "const char opens[] = \"libOpenCL.so\";")] {
            let flags = ["-shared", "-fPIC", "-Wl,-z,max-page-size=16384", &format!("-Wl,-soname,libdemo_{name}.so")];
            let library = folder.compile("a.so", "aarch64-linux-android28", source, &flags);
            files.push((format!("{name}/jni/arm64-v8a/libdemo_{name}.so"), fs_err::read(library).unwrap()));
        }
        files
    })
}
