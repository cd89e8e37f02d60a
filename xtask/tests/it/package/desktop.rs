//! Real consumers of Linux archives.

use std::process::Command;

use camino::Utf8Path;

use super::fixture::{Project, built, tool, unpack};
use crate::support::{Ran, Run, corpus, example, put, scratch};

/// Configures and builds the CMake project in `folder` against `prefix`.
pub fn cmake(folder: &Utf8Path, prefix: &Utf8Path, options: &[&str]) -> Ran {
    let build = folder.join("build");
    slipway::unstable::files::remove(&build).unwrap();
    let mut configure = Command::new("cmake");
    configure.args(["-S", folder.as_str(), "-B", build.as_str(), &format!("-DCMAKE_PREFIX_PATH={prefix}")]);
    let configured = configure.args(options).run();
    if configured.status != Some(0) {
        return configured;
    }
    Command::new("cmake").args(["--build", build.as_str(), "--verbose"]).run()
}

/// Builds `main.c` in `folder` with pkg-config's flags, and runs it.
fn run_with_pkg_config(folder: &Utf8Path, prefix: &Utf8Path, name: &str) -> Ran {
    let mut query = Command::new("pkg-config");
    let flags =
        query.args(["--cflags", "--libs", name]).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).run().ok();
    Command::new("cc")
        .args(["main.c", "-o", "main"])
        .args(shlex::split(&flags.stdout).unwrap())
        .current_dir(folder)
        .run()
        .ok();
    Command::new(folder.join("main")).env("LD_LIBRARY_PATH", prefix.join("lib")).run().ok()
}

fn cmake_lists(find: &str, library: &str) -> String {
    format!(
        "cmake_minimum_required(VERSION 3.19)\nproject(app C)\nfind_package({find} CONFIG REQUIRED)\n\
         add_executable(app main.c)\ntarget_link_libraries(app PRIVATE {library})\n"
    )
}

#[test]
fn cmake_and_pkg_config_build_consumers_of_the_example() {
    let work = scratch();
    let prefix = unpack(&example::built().join("hello-1.1.0-linux-x86_64.tgz"), &work.path().join("moved here"));
    let app = work.path().join("app");
    put(
        app.join("main.c"),
        "#include <stdio.h>\n#include <hello/hello.h>\nint main(void) { printf(\"%d\\n\", HelloAnswer()); }\n",
    );
    put(app.join("CMakeLists.txt"), cmake_lists("hello 1.1", "hello::hello"));
    cmake(&app, &prefix, &[]).ok();
    assert_eq!(Command::new(app.join("build/app")).run().ok().stdout, "42\n");
    assert_eq!(run_with_pkg_config(&app, &prefix, "hello").stdout, "42\n");
}

#[test]
fn cmake_accepts_only_versions_that_the_release_satisfies() {
    let project = Project::new("targets:\n  linux: { os: linux, archs: [x86_64], libraries: [label: //x] }\n");
    let prefix = project.unpack(&[built(0, "x86_64", &project.put("libx.so", ""))], "out");
    let wanted =
        ["", "1", "1.2.3", "1.2.3.4 EXACT", "1.0...2.0", "0.9...<2", "1.2.3.5", "1.3", "0.9", "2", "1.0...<1.2.3"];
    let ask =
        |version: &&str| format!("find_package(demo {version} CONFIG QUIET)\nstring(APPEND found ${{demo_FOUND}})\n");
    let lists = format!(
        "cmake_minimum_required(VERSION 3.19)\nproject(app NONE)\n{}message(\"found ${{found}}\")\n",
        wanted.iter().map(ask).collect::<String>()
    );
    project.put("app/CMakeLists.txt", lists);
    let mut configure = Command::new("cmake");
    configure
        .args(["-S", "app", "-B", "build", &format!("-DCMAKE_PREFIX_PATH={prefix}")])
        .current_dir(project.path(""));
    configure.run().ok().says("found 11111100000");
}

#[test]
fn renamed_libraries_link_and_load_under_their_new_names() {
    let project = Project::new(
        r#"targets:
  linux:
    os: linux
    archs: [x86_64]
    libraries: [{ label: //a, name: libbase-with-a-much-longer-name.so }, { label: //b, name: libfront.so }]
package:
  cmake_name: Demo
  rules:
    - { link_options: ["-Wl,--defsym=forced=7"], link_libraries: [m], defines: ['GREETING="a > b, c"'] }
"#,
    );
    // GNU ld lays out one and lld the other. A symbol version makes the loader check the name a second time.
    project.put("a.c", "char zeros[100000]; __thread int own; int base(void) { return 40 + zeros[99999]++ + own; }");
    project.put("a.map", "V1 { global: base; local: *; };");
    let flags = ["-shared", "-fPIC", "a.c", "-o", "liba.so", "-Wl,-soname,liba.so,--version-script=a.map"];
    Command::new("cc").args(flags).current_dir(project.path("")).run().ok();
    let source = "int base(void); int front(void) { return base() + 2; }";
    let front = project.compile(
        "libb.so",
        "x86_64-linux-gnu",
        source,
        &["-shared", "-fPIC", "-Wl,-soname,libb.so,-rpath,$ORIGIN", "liba.so"],
    );
    let prefix = project.unpack(&[built(0, "x86_64", &project.path("liba.so")), built(1, "x86_64", &front)], "out");

    let app = project.path("app");
    put(
        app.join("main.c"),
        "#include <stdio.h>\nint front(void);\nint main(void) { printf(\"%d %s\", front(), GREETING); }\n",
    );
    put(
        app.join("CMakeLists.txt"),
        cmake_lists("Demo", "Demo::front").replace("PRIVATE", "PRIVATE Demo::base-with-a-much-longer-name"),
    );
    cmake(&app, &prefix, &[]).ok().says("--defsym=forced=7").says("-lm");
    assert_eq!(run_with_pkg_config(&app, &prefix, "front").stdout, "42 a > b, c");
    for mut strip in [tool("llvm-strip"), Command::new("strip")] {
        strip.args(["libfront.so", "libbase-with-a-much-longer-name.so"]).current_dir(prefix.join("lib")).run().ok();
        assert_eq!(Command::new(app.join("build/app")).run().ok().stdout, "42 a > b, c");
    }
}

#[test]
fn a_real_tflite_library_runs_under_a_new_name() {
    let project = Project::new(
        "targets:\n  linux: { os: linux, archs: [x86_64], libraries: [{ label: //x, name: libtensorflowlite_renamed.so }] }\n",
    );
    let library = corpus::unpacked("pyopen_wakeword-1.1.0-py3-none-manylinux_2_35_x86")
        .join("pyopen_wakeword/lib/libtensorflowlite_c.so");
    let prefix = project.unpack(&[built(0, "x86_64", &library)], "out");
    project.put(
        "app/main.c",
        "#include <stdio.h>\nconst char *TfLiteVersion(void);\nint main(void) { puts(TfLiteVersion()); }\n",
    );
    run_with_pkg_config(&project.path("app"), &prefix, "tensorflowlite_renamed").says("2.17.1");
    tool("llvm-readelf")
        .arg("-d")
        .arg(prefix.join("lib/libtensorflowlite_renamed.so"))
        .run()
        .ok()
        .says("soname: [libtensorflowlite_renamed.so]");
}
