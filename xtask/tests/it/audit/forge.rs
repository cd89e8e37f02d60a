//! Makes small real binaries for every system with clang and lld, and packs them.

use std::{
    io::{Cursor, Write},
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use camino::Utf8PathBuf;
use slipway::unstable::files::Scratch;

use crate::support::{self, Run, put};

pub const ANSWER: &str = "int answer(void) { return 42; }";
pub const HELPER: &str = "int helper(void) { return 1; } int answer(void) { return 1; }";
pub const CALLS_HELPER: &str = "int helper(void); int answer(void) { return helper(); }";
pub const LINUX: &str = "x86_64-linux-gnu";
pub const MAC: &str = "arm64-apple-macos11.0";
pub const IOS: &str = "arm64-apple-ios12.0";
pub const SIMULATOR: &str = "arm64-apple-ios14.0-simulator";
pub const INTEL_SIMULATOR: &str = "x86_64-apple-ios12.0-simulator";
pub const WINDOWS: &str = "x86_64-pc-windows-msvc";
pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 47105920\n";

/// Every path that its methods take is inside its folder.
pub struct Forge {
    scratch: Scratch,
    llvm: Utf8PathBuf,
    objects: AtomicUsize,
}

impl Forge {
    pub fn new() -> Self {
        Self { scratch: support::scratch(), llvm: support::llvm(), objects: AtomicUsize::new(0) }
    }

    pub fn at(&self, path: &str) -> Utf8PathBuf {
        self.scratch.path().join(path)
    }

    pub fn put(&self, path: &str, bytes: impl AsRef<[u8]>) -> Utf8PathBuf {
        put(self.at(path), bytes);
        self.at(path)
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs_err::read(self.at(path)).unwrap()
    }

    /// Overwrites each `old` in a file with `new`, which is as long.
    pub fn replace(&self, path: &str, old: &str, new: &str) -> Utf8PathBuf {
        let mut bytes = self.read(path);
        for start in Vec::from_iter(memchr::memmem::find_iter(&bytes, old)) {
            bytes[start..start + old.len()].copy_from_slice(new.as_bytes());
        }
        self.put(path, bytes)
    }

    /// Runs an LLVM program that writes `out`.
    pub fn tool(&self, out: &str, program: &str, args: &[&str]) -> Utf8PathBuf {
        fs_err::create_dir_all(self.at(out).parent().unwrap()).unwrap();
        Command::new(self.llvm.join(program)).args(args).current_dir(self.scratch.path()).run().ok();
        self.at(out)
    }

    pub fn object(&self, triple: &str, source: &str) -> String {
        let name = format!("objects/{}", self.objects.fetch_add(1, Ordering::Relaxed));
        let (file, object) = (format!("{name}.c"), format!("{name}.o"));
        self.put(&file, source);
        let code = if triple.contains("windows") { "-gcodeview" } else { "-fPIC" };
        self.tool(
            &object,
            "clang",
            &["--no-default-config", "-target", triple, "-w", "-g", code, "-c", &file, "-o", &object],
        );
        object
    }

    pub fn elf(&self, out: &str, triple: &str, source: &str, flags: &[&str]) -> Utf8PathBuf {
        let soname = format!("--soname={}", self.at(out).file_name().unwrap());
        self.tool(
            out,
            "ld.lld",
            &[&["-shared", "-s", &soname, &self.object(triple, source), "-o", out], flags].concat(),
        )
    }

    /// With the note that the NDK's start-up file adds, and aligned to 16 KB unless `flags` say otherwise.
    pub fn android(&self, out: &str, cpu: &str, api_level: u32, source: &str, flags: &[&str]) -> Utf8PathBuf {
        let note = format!(
            r#"__asm__(".pushsection .note.android.ident,\"a\",%note\n.balign 4\n.long 8,4,1\n.asciz \"Android\"\n.long {api_level}\n.popsection");"#
        );
        let flags = [&["-zmax-page-size=16384"], flags].concat();
        self.elf(out, &format!("{cpu}-linux-android"), &format!("{note}\n{source}"), &flags)
    }

    /// `triple` is as in `arm64-apple-ios14.0-simulator`.
    pub fn dylib(&self, out: &str, triple: &str, source: &str, flags: &[&str]) -> Utf8PathBuf {
        let words: Vec<&str> = triple.split('-').collect();
        let (system, version) = words[2].split_at(words[2].find(|c: char| c.is_ascii_digit()).unwrap());
        let platform = if words.len() > 3 { format!("{system}-simulator") } else { system.to_owned() };
        let bundle = out.rfind(".framework/").map_or(out, |end| &out[..end]);
        let name = format!("@rpath/{}", &out[bundle.rfind('/').map_or(0, |slash| slash + 1)..]);
        let object = self.object(triple, source);
        let target = ["-arch", words[0], "-platform_version", &platform, version, version];
        let library = ["-dylib", "-headerpad_max_install_names", "-install_name", &name, &object, "-o", out];
        self.tool(out, "ld64.lld", &[&target[..], &library, flags].concat())
    }

    /// A flat, dynamic one. `path` is without `.framework`.
    pub fn framework(&self, path: &str, triple: &str, source: &str) -> Utf8PathBuf {
        let name = path.rsplit('/').next().unwrap();
        self.dylib(&format!("{path}.framework/{name}"), triple, source, &[]);
        self.put(&format!("{path}.framework/Info.plist"), framework_plist(name, &[]));
        self.at(&format!("{path}.framework"))
    }

    pub fn fat(&self, out: &str, slices: &[&str]) -> Utf8PathBuf {
        self.tool(out, "llvm-lipo", &[&["-create", "-output", out], slices].concat())
    }

    /// Also writes the import library beside it.
    pub fn dll(&self, out: &str, triple: &str, source: &str, flags: &[&str]) -> Utf8PathBuf {
        let (object, to) = (self.object(triple, source), format!("-out:{out}"));
        self.tool(
            out,
            "lld-link",
            &[&["-dll", "-noentry", "-nodefaultlib", "-export:answer", &object, &to], flags].concat(),
        )
    }

    /// One member for each triple.
    pub fn archive(&self, out: &str, triples: &[&str], source: &str) -> Utf8PathBuf {
        let objects: Vec<String> = triples.iter().map(|triple| self.object(triple, source)).collect();
        self.tool(out, "llvm-ar", &[vec!["rc", out], objects.iter().map(String::as_str).collect()].concat())
    }

    /// Packs a folder as a zip, or as a tgz if `out` is called so.
    pub fn pack(&self, out: &str, folder: &str) -> Utf8PathBuf {
        let root = self.at(folder);
        let files = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
        let entry = |file: walkdir::DirEntry| {
            let name = file.path().strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            (name, fs_err::read(file.path()).unwrap())
        };
        let entries: Vec<_> = files.filter(|file| file.file_type().is_file()).map(entry).collect();
        self.put(out, if out.ends_with(".tgz") { gzip(&tar(&entries)) } else { zip(&entries) })
    }
}

pub fn zip(entries: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn tar(entries: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name.as_ref(), bytes.as_slice()).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn android_manifest(min_sdk: u32, application: &str) -> String {
    format!(
        r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.example">
             <uses-sdk android:minSdkVersion="{min_sdk}"/><application>{application}</application></manifest>"#
    )
}

pub fn plist(body: &str) -> String {
    format!(r#"<?xml version="1.0" encoding="UTF-8"?><plist version="1.0"><dict>{body}</dict></plist>"#)
}

/// A sound `Info.plist` for iOS 12, but for the `changes`.
pub fn framework_plist(name: &str, changes: &[(&str, &str)]) -> String {
    let identifier = format!("org.example.{name}");
    let sound = [
        ("CFBundleExecutable", name),
        ("CFBundleIdentifier", &identifier),
        ("CFBundleShortVersionString", "1.0"),
        ("CFBundleVersion", "1.0"),
        ("MinimumOSVersion", "12.0"),
    ];
    let kept = sound.iter().filter(|(key, _)| changes.iter().all(|(changed, _)| changed != key));
    plist(&plist_strings(&Vec::from_iter(kept.chain(changes).copied())))
}

pub fn plist_strings(keys: &[(&str, &str)]) -> String {
    keys.iter().map(|(key, value)| format!("<key>{key}</key><string>{value}</string>")).collect()
}
