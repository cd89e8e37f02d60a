//! Debug and release DLLs in one folder, linked by CMake and run under wine.

use std::process::{Command, Stdio};

use slipway::unstable::{Built, Profile};

use super::{
    desktop::cmake,
    fixture::{Project, built, tool},
};
use crate::support::{Run, llvm, test_cache};

const TRIPLE: &str = "x86_64-pc-windows-msvc";

/// `front.dll`, which imports `base.dll`. Only `base.dll` comes with its import library.
fn dlls(project: &Project, folder: &str, answer: u32) -> [Built; 2] {
    let dll = |name: &str, source: &str, flags: &[&str]| {
        project.compile(
            &format!("{folder}/{name}.dll"),
            TRIPLE,
            source,
            &[&["-shared", "-Wl,/noentry"], flags].concat(),
        )
    };
    let base = dll("base", &format!("__declspec(dllexport) int base(void) {{ return {answer}; }}"), &[]);
    let import_library = base.with_extension("lib");
    let source = format!(
        "__declspec(dllimport) int base(void); __declspec(dllexport) int front(void) {{ return base() + 1; }}\
         __declspec(dllexport) void forced_{folder}(void) {{}}"
    );
    let front = dll("front", &source, &[import_library.as_str()]);
    [Built { import_library: Some(import_library), ..built(0, "x86_64", &base) }, built(1, "x86_64", &front)]
}

#[test]
fn debug_and_release_programs_run_from_one_folder() {
    let mut project = Project::new(
        "targets:
  windows:
    os: windows
    archs: [x86_64]
    libraries: [{ label: //base, name: libbase_with_a_longer_name.dll }, label: //front]
package:
  debug_postfix: _d
  rules:
    - { when: { profile: release }, link_options: ['/INCLUDE:forced_release'] }
    - { when: { profile: debug }, link_options: ['/INCLUDE:forced_debug'] }
",
    );
    project.unpack(&dlls(&project, "release", 10), "out");
    project.profile = Profile::Debug;
    let debug = dlls(&project, "debug", 20);
    let members = project.assemble(&debug).unwrap().members.concat();
    let expected = [
        "bin/libbase_with_a_longer_name_d.dll",
        "lib/libbase_with_a_longer_name_d.lib",
        "bin/front_d.dll",
        "lib/front_d.lib",
    ];
    assert_eq!(members, expected);
    let prefix = project.unpack(&debug, "out");
    let imports = tool("llvm-readobj").arg("--coff-imports").arg(prefix.join("bin/front_d.dll")).run().ok();
    imports.says("libbase_with_a_longer_name_d.dll").never_says(" base.dll");

    let main = "__declspec(dllimport) int front(void); __declspec(dllimport) int base(void);\nint start(void) { return front() + base(); }\n";
    project.put("app/main.c", main);
    let lists = "cmake_minimum_required(VERSION 3.19)\nproject(app C)\nfind_package(demo CONFIG REQUIRED)\n\
        set(CMAKE_C_STANDARD_LIBRARIES \"\")\nadd_executable(app main.c)\n\
        target_link_libraries(app PRIVATE demo::front demo::base_with_a_longer_name)\n\
        target_link_options(app PRIVATE /entry:start /nodefaultlib /manifest:no)\n";
    project.put("app/CMakeLists.txt", lists);
    let wine = |program: &str| {
        let mut command = Command::new(program);
        command
            .env("WINEPREFIX", test_cache().join("wine-rename"))
            .env("WINEDEBUG", "-all")
            .env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        // Its services would hold a pipe open for seconds.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    };
    let mut answers = Vec::new();
    for configuration in ["Release", "Debug", "RelWithDebInfo"] {
        let options = [
            "-DCMAKE_SYSTEM_NAME=Windows",
            &format!("-DCMAKE_C_COMPILER={}", llvm().join("clang-cl")),
            &format!("-DCMAKE_LINKER={}", llvm().join("lld-link")),
            "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
            "-DCMAKE_C_COMPILER_FORCED=ON",
            "-DCMAKE_C_FLAGS_DEBUG=/Od",
            &format!("-DCMAKE_BUILD_TYPE={configuration}"),
        ];
        cmake(&project.path("app"), &prefix, &options).ok().says("/INCLUDE:forced_");
        let program = prefix.join(format!("bin/{configuration}.exe"));
        fs_err::copy(project.path("app/build/app.exe"), &program).unwrap();
        answers.push(program);
    }
    let answers: Vec<_> = answers.iter().map(|program| wine("wine").arg(program).status().unwrap().code()).collect();
    wine("wineserver").arg("-w").run().ok();
    assert_eq!(answers, [Some(21), Some(41), Some(21)]);
}
