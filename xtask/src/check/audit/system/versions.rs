//! The versions of systems, and of the symbols in their libraries.

use std::sync::LazyLock;

use super::table::Table;
use crate::formats::{binary::Platform, platform::Cpu, version::Dotted};

static MANYLINUX: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("data/manylinux.txt")));
const NEWEST_GLIBC_IN_TABLE: [u32; 2] = [2, 41];

/// The newest version of each family, such as `GLIBCXX`, that goes with a glibc. Empty outside the table.
pub fn ceilings_with(glibc: &Dotted, cpu: Cpu) -> Vec<(&'static str, Dotted)> {
    if *glibc > Dotted::new(NEWEST_GLIBC_IN_TABLE) {
        return Vec::new();
    }
    let applies =
        |heading: &[&str]| heading[0] == cpu.as_str() && heading[1].parse().is_ok_and(|it: Dotted| it <= *glibc);
    let row = MANYLINUX.sections.iter().rfind(|row| applies(&row.heading));
    let split =
        |name: &&'static str| name.split_once('_').and_then(|(family, rest)| Some((family, rest.parse().ok()?)));
    row.iter().flat_map(|row| &row.names).filter_map(split).collect()
}

/// Bionic named its symbol versions after Android's letters, and since level 36 after the level.
pub fn android_version_level(version: &str) -> Option<u32> {
    const LETTERS: [(&str, u32); 10] = [
        ("N", 24),
        ("O", 26),
        ("OMR1", 27),
        ("P", 28),
        ("Q", 29),
        ("R", 30),
        ("S", 31),
        ("T", 33),
        ("U", 34),
        ("V", 35),
    ];
    let name = version.strip_prefix("LIBC_")?;
    LETTERS.iter().find(|(letters, _)| *letters == name).map(|(_, level)| *level).or(name.parse().ok())
}

/// The first version of a platform that ran on a processor. Linkers raise any lower minimum to it.
pub fn first_version(platform: Platform, cpu: Option<Cpu>) -> Dotted {
    Dotted::new(match (platform, cpu) {
        (Platform::Macos, Some(Cpu::Arm64) | None) => vec![11, 0],
        (Platform::IosSimulator | Platform::TvosSimulator, Some(Cpu::Arm64)) | (Platform::Ios, None) => vec![14, 0],
        (Platform::Android, Some(Cpu::Arm64 | Cpu::X86_64)) => vec![21],
        _ => vec![0],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glibc_between_two_rows_has_the_ceilings_of_the_older() {
        let glibcxx = |minor| Some(ceilings_with(&Dotted::new([2, minor]), Cpu::X86_64).first()?.1.part(2));
        assert_eq!(
            [4, 17, 26, 30, 38, 41, 42].map(glibcxx),
            [None, Some(19), Some(22), Some(24), Some(30), Some(33), None]
        );
    }

    #[test]
    fn bionics_versions_have_letters_or_numbers() {
        let levels = ["LIBC", "LIBC_O", "LIBC_OMR1", "LIBC_36", "LIBC_PRIVATE"].map(android_version_level);
        assert_eq!(levels, [None, Some(26), Some(27), Some(36), None]);
    }
}
