//! BUILD files that take Windows to mean Visual C++, and what Windows expects of a DLL.

use super::Project;
use crate::support::{Run, put};

const BUILD: &str = r#"config_setting(name = "mingw", values = {"compiler": "mingw-gcc"})
cc_library(
    name = "a",
    srcs = select({":mingw": ["a.cc"]}),
    hdrs = ["a.h"],
    copts = ["/std:c++20", "-utf-8", "/DNAME=7", "/W4", "-Werror", "/wd4005", "/EHsc", "/GR-", "/bigobj", "/Zc:__cplusplus", "/MT"],
    linkopts = ["-DEFAULTLIB:Shlwapi.lib", "Ws2_32.lib", "/DEFAULTLIB:msvcrt.lib", "/OPT:REF,ICF", "/DEBUG", "-ignore:4221"],
)"#;
const SOURCE: &str = r#"
#include "a.h"
#include <WinSock2.h>
#include <Shlwapi.h>
#include <intrin.h>
#if __cplusplus != 202002L || defined __GXX_RTTI
#error an option was lost
#endif
int a_count = NAME;
int a_use(void) { WSASetLastError(0); return StrToIntA("35"); }
"#;
const HEADER: &str = "#ifdef __cplusplus\nextern \"C\" {\n#endif\nextern int a_count;\nint a_use(void);\n#ifdef __cplusplus\n}\n#endif\n";
/// It reads the DLL's version as Explorer does.
const CONSUMER: &str = r#"
#include <a.h>
#include <string.h>
#include <windows.h>
int main() {
  char data[4096], *text; VS_FIXEDFILEINFO* fixed; UINT size;
  if (a_use() + a_count != 42) return 1;
  if (!GetModuleHandleA("b.dll")) return 0;
  if (!GetFileVersionInfoA("b.dll", 0, sizeof data, data) || !VerQueryValueA(data, "\\", (void**)&fixed, &size)) return 2;
  if (fixed->dwFileVersionMS != (2025 << 16 | 8) || fixed->dwFileVersionLS != (12 << 16 | REVISION)) return 3;
  return !VerQueryValueA(data, "\\StringFileInfo\\040904B0\\OriginalFilename", (void**)&text, &size) || strcmp(text, "b.dll");
}
"#;
const WINDOWS: &str = "windows-x86_64";

fn project() -> Project {
    let project = Project::with_library(BUILD, "{ label: '//:a', name: b }, { label: '//:a', name: b, kind: static }");
    put(project.path("upstream/a.cc"), SOURCE);
    put(project.path("upstream/a.h"), HEADER);
    put(project.path("consumer.cc"), CONSUMER.replace("REVISION", "0"));
    project.edit("matrix.yaml", "consumer: consumer.cc", "{ consumer: consumer.cc, link_libraries: [version] }");
    project
}

#[test]
fn visual_cxx_options_work_and_the_dll_has_its_releases_version() {
    let project = project();
    project.build(WINDOWS).run().ok().says("data a_count without `__declspec(dllimport)`").never_says("not run");
    let package = project.unpacked(WINDOWS);
    assert!(super::slice_of(&package.join("bin/b.dll")).needed.iter().all(|name| !name.starts_with("msvcrt")));
    let pc = fs_err::read_to_string(package.join("lib/pkgconfig/b_static.pc")).unwrap();
    assert!(pc.contains("libb.a -lshlwapi -lws2_32 -l"), "{pc}");

    // A revision compiles nothing, and still has its own number.
    put(project.path("consumer.cc"), CONSUMER.replace("REVISION", "3"));
    project.build(WINDOWS).args(["--version", "2025-08-12-p3"]).run().ok();

    project.edit("upstream/a.h", "extern int", "#ifdef _MSC_VER\n__declspec(dllimport)\n#endif\nextern int");
    project.build(WINDOWS).args(["--version", "2025-08-12-p3"]).run().ok().never_says("warning");

    project.edit("upstream/BUILD", "/bigobj", "/clr");
    project.build(WINDOWS).run().exits(1).says("`/clr` is an option of Visual C++");
}
