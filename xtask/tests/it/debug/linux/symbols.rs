//! Symbols archives and debug archives, read back by LLVM's tools.

use std::{process::Command, sync::LazyLock};

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{
    self, Built, Entries, Matrix, Request, SplitContext, files, split_symbols, symbol_entries, write_archive,
};

use super::{stepping, unpack};
use crate::{
    debug::flags,
    support::{self, Ran, Run, example, put, scratch},
};

/// The example, with symbols for every target and full debug information for one file.
fn project() -> &'static Utf8Path {
    static PROJECT: LazyLock<Utf8PathBuf> = LazyLock::new(|| {
        let project = Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join("example-with-symbols");
        files::remove(&project).unwrap();
        example::copy(&project);
        let mut matrix: serde_yaml::Value =
            serde_yaml::from_slice(&fs_err::read(project.join("matrix.yaml")).unwrap()).unwrap();
        matrix["debug"] = serde_yaml::from_str("{ symbols: '*', sources: [hello/answer.cc] }").unwrap();
        put(project.join("matrix.yaml"), serde_yaml::to_string(&matrix).unwrap());
        project
    });
    &PROJECT
}

fn llvm(tool: &str, arguments: &[&str]) -> Ran {
    Command::new(support::llvm().join(tool)).args(arguments).run().ok()
}

/// What `llvm-symbolizer` makes of the address at which the library exports `HelloAnswer`.
fn symbolize(library: &Utf8Path, options: &[&str]) -> Ran {
    let address = match library.extension() {
        Some("dll") => {
            let exports = llvm("llvm-readobj", &["--coff-exports", library.as_str()]).stdout;
            exports.split("HelloAnswer").nth(1).unwrap().split_whitespace().nth(1).unwrap().to_owned()
        }
        extension => {
            let table = if extension == Some("so") { "--dynamic" } else { "--arch=arm64" };
            let names = llvm("llvm-nm", &[table, library.as_str()]).stdout;
            format!(
                "0x{}",
                names.lines().find(|line| line.ends_with("HelloAnswer")).unwrap().split(' ').next().unwrap()
            )
        }
    };
    let common = ["--relative-address", "--default-arch=arm64", &format!("--obj={library}"), &address];
    llvm("llvm-symbolizer", &[options, &common].concat())
}

const WHERE: &str = "answer.cc:20";

#[test]
fn an_address_in_a_stripped_release_becomes_a_file_and_line() {
    let folder = scratch();
    let out = folder.path().join("dist");
    example::command("build", project())
        .args(["--out", out.as_str(), "--target", "linux-x86_64,windows-x86_64,macos,ios"])
        .run()
        .ok();
    for (target, extension, library) in [
        ("linux-x86_64", "tgz", "lib/libhello.so"),
        ("macos", "tgz", "lib/libhello.dylib"),
        ("ios", "zip", "lib/ios-simulator/libhello.dylib"),
        ("windows-x86_64", "zip", "bin/hello.dll"),
    ] {
        let asset =
            |suffix: &str| unpack(&out.join(format!("1.1.0/hello-1.1.0-{target}{suffix}.{extension}")), folder.path());
        let (library, symbols) = (asset("").join(library), asset("-symbols"));
        assert!(
            memchr::memmem::find(&fs_err::read(&library).unwrap(), b"answer.cc").is_none(),
            "{library} is not stripped"
        );
        let hint = match target {
            "linux-x86_64" => format!("--debug-file-directory={symbols}"),
            "macos" => format!("--dsym-hint={symbols}/libhello.dylib.dSYM"),
            "ios" => format!("--dsym-hint={symbols}/simulator/libhello.dylib.dSYM"),
            _ => fs_err::copy(symbols.join("hello.pdb"), library.with_extension("pdb"))
                .map(|_| "--inlines".to_owned())
                .unwrap(),
        };
        symbolize(&library, &[&hint]).says(WHERE);
    }

    let host = folder.path().join("host");
    let mut configure = example::command("debug-config", project());
    configure.args(["--json", "--profile", "release", "--out", out.as_str(), "--program", host.as_str()]);
    let target = configure.run().ok().json()["targets"][0].take();
    let [unpacked, source] = ["folder", "source"].map(|key| Utf8Path::new(target[key].as_str().unwrap()));
    put(host.with_extension("c"), "int HelloAnswer(void); int main(void) { return HelloAnswer(); }");
    let options = ["-o", host.as_str(), &format!("-L{unpacked}/lib"), "-lhello"];
    Command::new("gcc").arg(host.with_extension("c")).args(options).run().ok();
    for debugger in ["lldb", "gdb"] {
        stepping::plain(&target, debugger, &source.join("hello/answer.cc"), 20, "1").says("return Solve(");
    }
    files::remove(unpacked).unwrap();
}

#[test]
fn a_debug_archive_has_formatters_and_the_symbols_of_the_chosen_sources() {
    let folder = scratch();
    let out = folder.path().join("dist");
    let options = ["--profile", "debug", "--out", out.as_str(), "--target", "linux-x86_64,windows-x86_64,macos"];
    example::command("build", project()).args(options).run().ok();
    let asset = |name: &str| unpack(&out.join(format!("1.1.0/hello-1.1.0-{name}")), folder.path());
    let linux = asset("linux-x86_64-debug.tgz");
    for library in [
        linux.join("lib/libhello.so"),
        asset("macos-debug.tgz").join("lib/libhello.dylib"),
        asset("windows-x86_64-debug.zip").join("bin/hellod.dll"),
    ] {
        symbolize(&library, &[]).says(WHERE);
    }
    llvm("llvm-dwarfdump", &["--show-sources", linux.join("lib/libhello.so").as_str()])
        .says("answer.cc")
        .never_says("hello.cc");
    let load = format!("source {linux}/formatters/slipway_gdb.py");
    Command::new("gdb").args(["-nx", "-batch", "-ex", &load, "-ex", "info pretty-printer"]).run().ok().says("lookup");
}

/// Links one function for `triple` at `member` of a zip, and splits that. Returns it and its symbols, unpacked.
fn split_zip(
    folder: &Utf8Path,
    (os, kind): (&str, &str),
    member: &str,
    options: &[&str],
) -> anyhow::Result<[Utf8PathBuf; 2]> {
    put(folder.join("matrix.yaml"), flags::matrix(os, kind, "{ symbols: it }"));
    let plan = unstable::plan(&Matrix::load(&folder.join("matrix.yaml"))?, &Request::default())?;
    put(folder.join("answer.cc"), "\n".repeat(19) + "extern \"C\" int HelloAnswer() { return 42; }\n");
    put(folder.join("zip/notes.txt"), "not a library");
    put(folder.join("zip").join(member), "");
    let clang = || {
        let mut clang = Command::new(support::llvm().join("clang"));
        clang.current_dir(folder).args(options);
        clang
    };
    clang().args(["-g", "-c", "answer.cc"]).run().ok();
    clang().args(["-shared", "-nostdlib", "-fuse-ld=lld", "answer.o", "-o", &format!("zip/{member}")]).run().ok();
    let file = folder.join("it.zip");
    write_archive(&Entries::of_folder(&folder.join("zip"))?, &file)?;

    let (target, llvm) = (&plan.targets[0], support::llvm());
    let site = SplitContext { plan: &plan, target, exec_root: folder, llvm_bin: Some(&llvm), folder };
    let built = split_symbols(Built { library: 0, arch: None, file, import_library: None, symbols: None }, &site)?;
    write_archive(&symbol_entries(target, std::slice::from_ref(&built))?, &folder.join("symbols.zip"))?;
    Ok([unpack(&built.file, folder), unpack(&folder.join("symbols.zip"), folder)])
}

#[test]
fn the_libraries_in_an_aar_are_split_too() {
    let (folder, member) = (scratch(), "jni/arm64-v8a/libit.so");
    let options = ["--target=aarch64-linux-android26", "-Wl,--build-id"];
    let [aar, symbols] = split_zip(folder.path(), ("android", "aar"), member, &options).unwrap();
    assert!(aar.join("notes.txt").is_file());
    symbolize(&aar.join(member), &[]).never_says(".cc:");
    symbolize(&aar.join(member), &[&format!("--debug-file-directory={symbols}")]).says(WHERE);

    let stripped = split_zip(folder.path(), ("android", "aar"), member, &[options[0], "-s"]).unwrap_err();
    assert!(format!("{stripped:#}").contains("libit.so: it has no debug information"), "{stripped:#}");
}

#[test]
fn a_dynamic_framework_is_split_too() {
    let (folder, member) = (scratch(), "It.framework/It");
    let [zip, symbols] =
        split_zip(folder.path(), ("ios", "framework"), member, &["--target=arm64-apple-ios12.0"]).unwrap();
    symbolize(&zip.join(member), &[]).never_says(".cc:");
    symbolize(&zip.join(member), &[&format!("--dsym-hint={symbols}/device/It.dSYM")]).says(WHERE);
}
