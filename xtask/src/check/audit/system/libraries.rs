//! The libraries that each system has.

use std::sync::LazyLock;

use super::table::{Table, level};
use crate::formats::binary::Platform;

static LIBRARIES: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("data/libraries.txt")));

/// Which of a system's machines have a library.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Always,
    /// Desktops do, and servers or containers may not.
    Usual,
    /// Those with a certain graphics driver.
    WithDriver,
}

fn headings_of(library: &str) -> impl Iterator<Item = &'static [&'static str]> + use<> {
    LIBRARIES.headings_of(library)
}

fn windows_name(library: &str) -> String {
    library.to_lowercase().trim_end_matches(".dll").to_owned()
}

/// `None` for a library that is no part of the system.
pub fn presence(platform: Platform, library: &str) -> Option<Presence> {
    if platform.is_apple() {
        let is_apples = ["/usr/lib/", "/System/", "@rpath/libswift"].iter().any(|start| library.starts_with(start));
        return is_apples.then_some(Presence::Always);
    }
    let name = if platform == Platform::Windows { windows_name(library) } else { library.to_owned() };
    let heading = headings_of(&name).find(|heading| heading[0] == platform.as_str())?;
    Some(match heading.get(1) {
        Some(&"usual") => Presence::Usual,
        Some(&"driver") => Presence::WithDriver,
        _ => Presence::Always,
    })
}

pub fn provides(platform: Platform, library: &str) -> bool {
    presence(platform, library) == Some(Presence::Always)
}

/// Whether the tables say what the system has. They do not for the BSDs.
pub fn is_described(platform: Platform) -> bool {
    !platform.uses_elf() || platform.os().is_some()
}

pub fn is_visual_cpp_runtime(library: &str) -> bool {
    headings_of(&windows_name(library)).any(|heading| heading == ["visual-c++"])
}

/// As `ucrtbased.dll`, `vcruntime140d.dll`, `msvcp140d_atomic_wait.dll` and `mfc140ud.dll` are.
pub fn is_debug_runtime(library: &str) -> bool {
    let name = windows_name(library);
    let mut after_numbers = name.split(|c: char| c.is_ascii_digit()).skip(1);
    let is_marked = |rest: &str| matches!(rest.split('_').next(), Some("d" | "ud"));
    name == "ucrtbased" || (is_visual_cpp_runtime(library) && after_numbers.any(is_marked))
}

/// Whether it is the program that loads a plug-in, or that program's own library.
pub fn is_host(library: &str) -> bool {
    headings_of(&windows_name(library)).any(|heading| heading == ["host"])
}

pub fn is_python(library: &str) -> bool {
    is_host(library) && library.to_lowercase().contains("python")
}

pub fn android_library_level(library: &str) -> Option<u32> {
    headings_of(library).filter(|heading| heading[0] == "android").find_map(level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drivers_library_is_not_always_there() {
        assert_eq!(presence(Platform::Linux, "libcuda.so.1"), Some(Presence::WithDriver));
        assert_eq!(presence(Platform::Windows, "OpenCL.DLL"), Some(Presence::WithDriver));
        assert_eq!(presence(Platform::Linux, "liblog.so"), None);
        assert!(provides(Platform::Android, "libc.so") && provides(Platform::Windows, "KERNEL32.dll"));
        assert_eq!(["libicu.so", "libnativehelper.so"].map(android_library_level), [Some(31); 2]);
    }

    #[test]
    fn the_debug_runtime_is_told_from_the_release_one() {
        for name in ["ucrtbased.dll", "VCRUNTIME140_1D.dll", "msvcp140d_atomic_wait.dll", "mfc140ud.dll"] {
            assert!(is_debug_runtime(name), "{name}");
        }
        for name in ["ucrtbase.dll", "vcruntime140_threads.dll", "msvcp140_codecvt_ids.dll", "d3d12.dll"] {
            assert!(!is_debug_runtime(name), "{name}");
        }
    }
}
