//! An API, a core and a GPU library, published to Maven repositories and resolved by Maven itself.

mod faults;
mod fixture;

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use self::fixture::{Android, GROUP};
use super::{fake::Fake, gitea::Gitea};
use crate::{
    package::fixture::{read, unpack},
    support::{self, Run, example::RemoteCache, put},
};

/// Debian's Maven plugins, since the tests cannot reach Maven Central.
const PLUGINS: &str = "/usr/share/maven-repo";
const APP: &str = "class App { int run() { return new demo.Core().run(new demo.Gpu()) + ((demo.Api) null).level(); } }";

/// Has Maven fetch the GPU library and all that it depends on, with strict checksums. Returns the AARs' folder.
fn resolve(home: &Utf8Path, repository: &str, password: &str, version: &str) -> Utf8PathBuf {
    let server =
        format!("<server><id>ours</id><username>maintainer</username><password>{password}</password></server>");
    // Any other repository that a POM names is a folder too, so Maven reaches no other host.
    let mirror = format!("<mirror><id>debian</id><mirrorOf>*,!ours</mirrorOf><url>file://{PLUGINS}</url></mirror>");
    put(
        home.join("settings.xml"),
        format!("<settings><servers>{server}</servers><mirrors>{mirror}</mirrors></settings>"),
    );
    put(
        home.join("pom.xml"),
        format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>app</groupId><artifactId>app</artifactId>\
             <version>1</version><repositories><repository><id>ours</id><url>{repository}</url>\
             <releases><checksumPolicy>fail</checksumPolicy></releases></repository></repositories>\
             <dependencies><dependency><groupId>{GROUP}</groupId><artifactId>demo-gpu</artifactId>\
             <version>{version}</version><type>aar</type></dependency></dependencies></project>"
        ),
    );
    let plugin = Utf8Path::new(PLUGINS).join("org/apache/maven/plugins/maven-dependency-plugin");
    let plugin = plugin.read_dir_utf8().expect("`.ci/install` installs it").next().unwrap().unwrap();
    let goal = format!("org.apache.maven.plugins:maven-dependency-plugin:{}:copy-dependencies", plugin.file_name());
    let mut maven = Command::new("mvn");
    maven.args(["--batch-mode", "--quiet", "--settings", "settings.xml", "--global-settings", "settings.xml"]);
    maven.args(["-Dmaven.repo.local=local", "-DoutputDirectory=aars", &goal]).current_dir(home).run().ok();
    home.join("aars")
}

/// Compiles a class against the three AARs, as the Android Gradle plugin does: with each one's `classes.jar`.
fn assert_app_compiles(aars: &Utf8Path, version: &str) {
    assert_eq!(aars.read_dir().unwrap().count(), 3);
    let unpacked =
        ["demo-api", "demo", "demo-gpu"].map(|id| unpack(&aars.join(format!("{id}-{version}.aar")), &aars.join(id)));
    put(aars.join("App.java"), APP);
    let compile = |aars_used: &[Utf8PathBuf]| {
        let class_path = std::env::join_paths(aars_used.iter().map(|aar| aar.join("classes.jar"))).unwrap();
        Command::new("javac").arg("-cp").arg(class_path).arg("App.java").current_dir(aars).run()
    };
    compile(&unpacked[1..]).exits(1).says("Api");
    compile(&unpacked).ok();

    let manifests = unpacked.each_ref().map(|aar| read(aar.join("AndroidManifest.xml")));
    assert_eq!(manifests.each_ref().map(|manifest| manifest.contains("libOpenCL.so")), [false, false, true]);
    // The upstream's three manifests have one package, which the Android Gradle plugin does not allow.
    assert_eq!(manifests.iter().filter(|manifest| manifest.contains("package=\"demo.lite\"")).count(), 1);
    assert!(unpacked[2].join("jni/arm64-v8a/libdemo_gpu.so").is_file() && !unpacked[0].join("prefab").exists());
}

#[test]
fn maven_resolves_the_highest_release_from_a_plain_web_server() {
    let (nginx, fake) = (RemoteCache::start(), Fake::start());
    let android = Android::new(&nginx.url);
    for release in ["1.1.0-p2", "1.1.0-p10", "1.0.0"] {
        android.build(release, "");
        android.project.publish(&fake, release).run().ok().says(&format!("Maven: {GROUP}:demo-gpu:1."));
    }
    let home = support::scratch();
    assert_app_compiles(&resolve(home.path(), &nginx.url, "unused", "[1.0,)"), "1.1.110");
    let metadata = read(home.path().join("local/com/example/demo-gpu/maven-metadata-ours.xml"));
    assert!(metadata.contains("<release>1.1.110<") && metadata.matches("<version>").count() == 3, "{metadata}");
}

#[test]
fn giteas_registry_takes_a_release_once_and_never_other_content() {
    let (gitea, fake) = (Gitea::start(), Fake::start());
    let repository = gitea.api.replace("/api/v1", "/api/packages/maintainer/maven");
    let android = Android::new(&repository);
    android.build("1.1.0", "");
    let publish = |fake: &Fake, password: &str| {
        let mut command = android.project.publish(fake, "1.1.0");
        command.args(["--json", "-v"]).env("MAVEN_USERNAME", "maintainer").env("MAVEN_PASSWORD", password).run()
    };
    publish(&fake, "a-wrong-password").exits(1).says("MAVEN_PASSWORD").never_says("a-wrong-password");

    let uploaded = publish(&fake, &gitea.token).ok().never_says(&gitea.token).json()["maven"]["artifacts"].take();
    let order = uploaded.as_array().unwrap().iter().map(|artifact| artifact["coordinates"].as_str().unwrap());
    assert_eq!(Vec::from_iter(order), ["demo-api", "demo", "demo-gpu"].map(|id| format!("{GROUP}:{id}:1.1.100")));
    let home = support::scratch();
    assert_app_compiles(&resolve(home.path(), &repository, &gitea.token, "1.1.100"), "1.1.100");

    let again = publish(&fake, &gitea.token).ok().json();
    assert_eq!((&again["state"], &again["maven"]["artifacts"][2]["files"]), (&json!("already-published"), &json!([])));

    android.build("1.1.0", "another build of the GPU library");
    let elsewhere = Fake::start();
    publish(&elsewhere, &gitea.token).exits(1).says(":1.1.100 with other content").says("next -pN");
    assert_eq!(elsewhere.take_log(), Vec::<String>::new());
}
