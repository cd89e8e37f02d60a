//! Takes from a conda package the files that a compiler and a linker need.

use std::io::{self, BufReader};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use ruzstd::decoding::StreamingDecoder;

use super::shared_runtime;
use crate::{
    formats::archive::{self, Budget, Kind, Member, rel},
    util::{
        files::{self, link_stays_inside},
        interrupt,
    },
};

const MAX_MEMBERS: u64 = 100_000;
const MAX_BYTES: u64 = 2_000_000_000;

/// Folders that only a running system needs.
const UNUSED_FOLDERS: [&str; 8] = ["audit", "bin", "etc", "gconv", "libexec", "locale", "sbin", "share"];
/// The shared C++ runtime. It is kept off the linker's path, so that `-lstdc++` finds the static one.
const SHARED_RUNTIME_FILES: [&str; 8] = [
    "libstdc++.so",
    "libstdc++.dll.a",
    "libstdc++-6.dll",
    "libpthread.dll.a",
    "libwinpthread.dll.a",
    "libwinpthread-1.dll",
    "libgcc_s.a",
    "libgcc_s_seh-1.dll",
];

/// A `.conda` file is a zip, whose `pkg-*.tar.zst` holds the files.
pub(super) fn package(file: &Utf8Path, root: &Utf8Path) -> Result<()> {
    let budget = Budget::new(MAX_MEMBERS, MAX_BYTES);
    archive::read(file, &budget, &mut |Member { name, kind }| match kind {
        Kind::File { content, .. } if name.starts_with(b"pkg-") => {
            let tar = StreamingDecoder::new(BufReader::new(content))?;
            archive::tar::read(tar, &budget, &mut |member| place(member, root))
        }
        _ => Ok(()),
    })
}

fn place(Member { name, kind }: Member<'_>, root: &Utf8Path) -> Result<()> {
    interrupt::check()?;
    let Some(path) = destination(archive::text(name)?) else { return Ok(()) };
    let file = rel(&path)?.under(root);
    fs_err::create_dir_all(file.parent().unwrap_or(root))?;
    match kind {
        Kind::File { content, mode, .. } => {
            io::copy(content, &mut fs_err::File::create(&file)?)?;
            unix::set_mode(&file, mode)?;
        }
        Kind::Link(target) => {
            let target = archive::text(target)?;
            if link_stays_inside(&path, target) {
                files::remove(&file)?;
                unix::link(target, &file)?;
            }
        }
        Kind::HardLink(target) => {
            let original = destination(archive::text(target)?).with_context(|| format!("`{path}` links to no file"))?;
            fs_err::copy(rel(original)?.under(root), &file)?;
        }
        Kind::Folder => {}
        Kind::Special => ensure!(false, "`{path}` is not a file"),
    }
    Ok(())
}

/// Where a package's file goes in the sysroot. `None` for one that is not needed.
fn destination(name: &str) -> Option<String> {
    if let Some(license) = name.strip_prefix("info/licenses/") {
        return Some(format!("licenses/{license}"));
    }
    let (folders, file) = name.rsplit_once('/')?;
    let is_header = folders.split('/').any(|folder| folder == "include");
    if SHARED_RUNTIME_FILES.iter().any(|library| file.starts_with(library)) {
        return Some(format!("{}/{file}", shared_runtime::FOLDER));
    }
    if folders.split('/').any(|folder| UNUSED_FOLDERS.contains(&folder)) && !is_header {
        return None;
    }
    let name = name.strip_prefix("Library/").unwrap_or(name);
    match name.split_once('/')? {
        ("lib", rest) if rest.starts_with("gcc/") => Some(rest.to_owned()),
        ("lib", rest) => Some(format!("usr/lib64/{rest}")),
        ("include", rest) => Some(format!("usr/include/{rest}")),
        // The first folder is named for the system, as in x86_64-conda-linux-gnu.
        (_, rest) if rest.starts_with("lib/libgcc_s") => Some(format!("usr/lib64/{file}")),
        (_, rest) => rest.strip_prefix("sysroot/").map(str::to_owned),
    }
}

#[cfg(unix)]
mod unix {
    use std::{io, os::unix::fs::PermissionsExt};

    use camino::Utf8Path;

    /// The loader must stay executable.
    pub fn set_mode(file: &Utf8Path, mode: u32) -> io::Result<()> {
        fs_err::set_permissions(file, PermissionsExt::from_mode(mode & 0o755 | 0o644))
    }

    pub fn link(target: &str, file: &Utf8Path) -> io::Result<()> {
        fs_err::os::unix::fs::symlink(target, file)
    }
}

#[cfg(not(unix))]
mod unix {
    use std::io;

    use camino::Utf8Path;

    pub fn set_mode(_: &Utf8Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn link(_: &str, _: &Utf8Path) -> io::Result<()> {
        Err(io::Error::other("`toolchain: generated` needs a Linux host"))
    }
}

#[cfg(test)]
mod tests {
    use super::destination;

    #[test]
    fn every_package_lands_in_one_root() {
        for (name, expected) in [
            ("x86_64-conda-linux-gnu/sysroot/usr/include/stdio.h", "usr/include/stdio.h"),
            ("Library/x86_64-w64-mingw32/sysroot/usr/lib/libm.a", "usr/lib/libm.a"),
            ("lib/gcc/t/11.4.0/include/c++/locale", "gcc/t/11.4.0/include/c++/locale"),
            ("x86_64-conda-linux-gnu/lib/libgcc_s.so.1", "usr/lib64/libgcc_s.so.1"),
            ("lib/gcc/t/11.4.0/libstdc++.so.6", "shared-runtime/libstdc++.so.6"),
            ("lib/libEGL.so.1", "usr/lib64/libEGL.so.1"),
        ] {
            assert_eq!(destination(name).as_deref(), Some(expected));
        }
        for name in ["t/sysroot/usr/lib64/gconv/UTF-7.so", "share/doc/a"] {
            assert_eq!(destination(name), None, "{name}");
        }
    }
}
