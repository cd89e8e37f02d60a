use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use super::{llvm, rename};
use crate::support::{self, Run, put};

/// The helper that the linker wants for a delay import, as small as it can be.
const DELAY_HELPER: &str = "
    extern char __ImageBase[];
    __declspec(dllimport) void *LoadLibraryA(const char *), *GetProcAddress(void *, const char *);
    void *__delayLoadHelper2(const unsigned *entry, void **slot) {
        return *slot = GetProcAddress(LoadLibraryA(__ImageBase + entry[1]), \"base\");
    }";

/// Compiles one C file and links it, in `folder`.
fn link(folder: &Utf8Path, code: &str, options: &str) {
    let scratch = support::scratch();
    let (source, object) = (scratch.path().join("a.c"), scratch.path().join("a.obj"));
    put(&source, code);
    fs_err::create_dir_all(folder).unwrap();
    llvm("clang").args(["--target=x86_64-pc-windows-msvc", "-c", source.as_str(), "-o", object.as_str()]).run().ok();
    llvm("lld-link").current_dir(folder).args(["/nodefaultlib", object.as_str()]).args(options.split(' ')).run().ok();
}

/// A program that exits with what `function` returns.
fn program(folder: &Utf8Path, function: &str, extra: &str, options: &str) {
    put(folder.join("kernel32.def"), "LIBRARY kernel32.dll\nEXPORTS\nExitProcess\nLoadLibraryA\nGetProcAddress\n");
    llvm("llvm-dlltool")
        .current_dir(folder)
        .args("-m i386:x86-64 -d kernel32.def -l kernel32.lib".split(' '))
        .run()
        .ok();
    let code = format!(
        "int {function}(void); void ExitProcess(int); void start(void) {{ ExitProcess({function}()); }}{extra}"
    );
    link(folder, &code, &format!("/entry:start /subsystem:console kernel32.lib {options}"));
}

/// `top.dll` imports `base.dll`, and `relay.dll` forwards to it.
fn libraries(folder: &Utf8Path, answer: i32) {
    link(folder, &format!("int base(void) {{ return {answer}; }}"), "/dll /noentry /export:base /out:base.dll");
    link(
        folder,
        "int base(void); int top(void) { return base() + 1; }",
        "/dll /noentry /export:top /out:top.dll base.lib",
    );
    link(folder, "int own(void) { return 5; }", "/dll /noentry /export:own /export:relayed=base.base /out:relay.dll");
}

/// Puts something after the section table, where bound imports would be.
fn with_full_header(mut image: Vec<u8>) -> Vec<u8> {
    let number = |at: usize| usize::from(u16::from_le_bytes([image[at], image[at + 1]]));
    let header = number(0x3c);
    let table_end = header + 24 + number(header + 20) + 40 * number(header + 6);
    image[table_end] = 1;
    image
}

struct Wine(Utf8PathBuf);

impl Wine {
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("WINEPREFIX", &self.0).env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        command
    }

    /// Its services would hold a pipe open for seconds, so the output is not captured.
    fn exit_status(&self, program: &Utf8Path) -> Option<i32> {
        let mut command = self.command("wine");
        command.arg(program).stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
        command.status().expect("`.ci/install` installs wine").code()
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        self.command("wineserver").arg("-w").run();
    }
}

#[test]
fn debug_and_release_programs_run_from_one_folder() {
    let wine = Wine(support::test_cache().join("wine-rename"));
    let scratch = support::scratch();
    let (debug, shared) = (scratch.path().join("debug"), scratch.path().join("shared"));
    libraries(&shared, 10);
    program(&shared, "top", "", "top.lib /out:release.exe");
    libraries(&debug, 20);
    program(&debug, "base", DELAY_HELPER, "base.lib /delayload:base.dll /out:delayed.exe");
    program(&debug, "relayed", "", "relay.lib /out:forwarded.exe");
    // These have no padding to spare, so one gains a section and the other, whose header is full, a longer last one.
    program(&debug, "top", "const char filler[200] = {1};", "top.lib /debug:symtab /opt:noref /out:roomy.exe");
    put(debug.join("full.exe"), with_full_header(fs_err::read(debug.join("roomy.exe")).unwrap()));

    let top = format!("top{}", "_debug".repeat(30));
    let maps = ["BASE.DLL=base_d.dll".to_owned(), format!("top.dll={top}.dll"), "relay.dll=r.dll".to_owned()];
    rename(&debug, &maps, &shared).ok();
    program(&shared, "top", "", &format!("{top}.lib /out:debug.exe"));
    program(&shared, "own", "", "r.lib /out:own.exe");

    let sections =
        |name: &str| llvm("llvm-readobj").args(["--sections", "--symbols"]).arg(shared.join(name)).run().ok();
    sections("roomy.exe").says("Name: .names").says("Name: start");
    sections("full.exe").never_says("Name: .names").says("Name: start");
    let expected =
        [("release", 11), ("debug", 21), ("delayed", 20), ("forwarded", 20), ("own", 5), ("full", 21), ("roomy", 21)];
    for (name, status) in expected {
        assert_eq!(wine.exit_status(&shared.join(format!("{name}.exe"))), Some(status), "{name}");
    }
}

#[test]
fn a_32_bit_dll_and_a_mingw_import_library_are_renamed() {
    let scratch = support::scratch();
    let [input, out] = ["in", "out"].map(|name| scratch.path().join(name));
    let tool = |mut command: Command, words: &str| command.current_dir(&input).args(words.split(' ')).run().ok();
    put(input.join("base.def"), "LIBRARY base.dll\nEXPORTS\nbase\n");
    put(input.join("top.c"), "int base(void); int top(void) { return base(); }");
    let binutils = support::conda("mingw", &["binutils_impl_win-64"]);
    tool(Command::new(binutils.join("x86_64-w64-mingw32-dlltool")), "-d base.def -l libbase.dll.a");
    tool(llvm("llvm-dlltool"), "-m i386 -d base.def -l base.lib");
    tool(llvm("clang"), "--target=i686-pc-windows-msvc -c top.c -o top.obj");
    tool(llvm("lld-link"), "/dll /noentry /nodefaultlib /export:top top.obj base.lib /out:top.dll");

    rename(&input, &["base.dll=base_debug.dll".to_owned()], &out).ok();
    link(
        &out,
        "int base(void); int top(void) { return base(); }",
        "/dll /noentry /export:top /out:gnu.dll libbase_debug.dll.a",
    );
    for dll in ["top.dll", "gnu.dll"] {
        let imports = llvm("llvm-readobj").arg("--coff-imports").arg(out.join(dll)).run().ok();
        imports.says("Name: base_debug.dll").says("Symbol: base");
    }
}
