//! `bundle maven`. The tests of `publish` resolve its result with Maven.

use super::{Hello, aar::gpu_aar, listing, prebuilt};
use crate::{
    package::fixture::{Project, python, read, unpack},
    support::{Run, slipway},
};

const CHECK_SUMS: &str = "
import hashlib, pathlib, sys
files = [file for file in pathlib.Path(sys.argv[1]).rglob('*') if file.suffix in ('.aar', '.pom', '.xml')]
for file in files:
    for name in ('md5', 'sha1', 'sha256', 'sha512'):
        assert pathlib.Path(f'{file}.{name}').read_text() == hashlib.new(name, file.read_bytes()).hexdigest()
print(len(files))";

#[test]
fn by_default_one_artifact_has_every_library_and_its_checksums() {
    let bundles = "bundles:\n  aar: { package: com.example.hello }\n  maven: { group: com.example }";
    let (hello, again) = (Hello::new(bundles), Hello::new(bundles));
    hello.bundle(&[]).ok();
    again.bundle(&[]).ok();
    assert_eq!(read(hello.path("dist/1.1.0/SHA256SUMS")), read(again.path("dist/1.1.0/SHA256SUMS")));
    slipway().arg("verify").arg(hello.asset("-maven.zip")).run().ok().says("0 errors, 0 warnings");

    let repository = hello.unpack("-maven.zip");
    assert_eq!(python(CHECK_SUMS, &[&repository]).stdout, "3\n");
    let aar = fs_err::read(repository.join("com/example/hello/1.1.100/hello-1.1.100.aar")).unwrap();
    assert!(aar == fs_err::read(hello.asset(".aar")).unwrap());
    assert!(read(repository.join("com/example/hello/1.1.100/hello-1.1.100.pom")).contains("<name>Apache-2.0</name>"));
}

#[test]
fn prebuilt_libraries_need_no_matrix() {
    let (project, work) = (Project::new(""), crate::support::scratch());
    let gpu = gpu_aar(&project);
    let bundle = |more: &[&str]| prebuilt("maven", work.path(), "2.9.1-p1").args(more).arg("--from").arg(&gpu).run();
    bundle(&[]).exits(2).says("--group");
    bundle(&["--group", "io.github.my-org"]).ok();
    let repository = unpack(&work.path().join("dist/2.9.1-p1/tflite-2.9.1-p1-maven.zip"), &work.path().join("out"));
    let aar = unpack(&repository.join("io/github/my-org/tflite/2.9.201/tflite-2.9.201.aar"), &work.path().join("aar"));
    assert!(read(aar.join("AndroidManifest.xml")).contains("libOpenCL-car.so"));
}

#[test]
fn a_dependency_is_dropped_only_if_this_version_has_no_such_artifact() {
    let hello = Hello::new("");
    let bundle = |artifacts: &str| {
        hello.set_bundles(&format!(
            "bundles:\n  maven: {{ group: org.a, version: release, artifacts: {{ {artifacts} }} }}"
        ));
        hello.bundle(&["maven"])
    };
    bundle("api: { files: api.aar, when: { version: '>=2' } }, core: { depends: api }").ok().never_says("warning");
    let repository = hello.unpack("-maven.zip");
    assert!(!read(repository.join("org/a/core/1.1.0/core-1.1.0.pom")).contains("api"));
    assert!(listing(&repository).iter().all(|path| !path.contains("api")));

    bundle("gpu: { files: gpu.aar, depends: core }, core: {}").ok().says("gpu has no library");
    bundle("api: { files: api.aar }, core: { depends: api }").exits(1).says("depends on api, which has no library");
    bundle("core: { files: helo.so }").exits(1).says("some of libhello.so");
    bundle("api: {}, core: { depends: apy }").exits(2).says("matrix.yaml:").says("did you mean `api`");
    bundle("a: { depends: b }, b: { depends: a }").exits(2).says("a -> b -> a is a circle");
    for (maven, message) in [("{}", "there is no `group`"), ("{ group: a/../b }", "not a Maven group")] {
        hello.set_bundles(&format!("bundles:\n  maven: {maven}"));
        hello.bundle(&["maven"]).exits(2).says(message);
    }
}
