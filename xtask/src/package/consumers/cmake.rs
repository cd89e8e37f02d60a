//! The files through which CMake's `find_package` finds an archive's libraries.

use anyhow::Result;

use super::{
    Inputs, Linkable, Usage,
    cmake_system::{SYSTEM_CHECK, system_check},
    consumer_name, release_in_integers,
};
use crate::{
    formats::{
        archive::{Entries, rel},
        platform::{Os, Profile},
    },
    recipe::matrix::LibraryKind,
};

const CONFIG: &str = r#"# Written by Slipway. Loads each target and configuration that is unpacked here.
get_filename_component(_slipway_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
file(GLOB _slipway_files "${CMAKE_CURRENT_LIST_DIR}/targets-*.cmake")
foreach(_slipway_file IN LISTS _slipway_files)
  include("${_slipway_file}")
endforeach()
unset(_slipway_files)
unset(_slipway_prefix)
"#;

const VERSION_CHECK: &str = r#"if(PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE FALSE)
elseif(PACKAGE_FIND_VERSION_RANGE)
  if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION_MAX OR (PACKAGE_FIND_VERSION_RANGE_MAX STREQUAL "INCLUDE"
      AND PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION_MAX))
    set(PACKAGE_VERSION_COMPATIBLE TRUE)
  endif()
elseif(PACKAGE_VERSION MATCHES "^${PACKAGE_FIND_VERSION_MAJOR}\\.")
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
    set(PACKAGE_VERSION_EXACT TRUE)
  endif()
endif()
"#;

pub fn add(inputs: &Inputs<'_>, libraries: &[Linkable], usages: &[Usage], entries: &mut Entries) -> Result<()> {
    let plan = inputs.plan;
    let package = plan.packaging.cmake_name.as_ref().unwrap_or(&plan.name);
    let version = release_in_integers(&plan.release);
    let mut targets = Vec::new();
    for (library, usage) in libraries.iter().zip(usages) {
        let target = format!("{package}::{}", consumer_name(library, libraries));
        targets.push(imported_target(inputs, &target, library, usage));
    }
    for (name, text) in [
        (format!("{package}Config.cmake"), CONFIG.to_owned()),
        (
            format!("{package}ConfigVersion.cmake"),
            format!("set(PACKAGE_VERSION \"{version}\")\n{VERSION_CHECK}{SYSTEM_CHECK}"),
        ),
        (format!("system-{}.cmake", inputs.target.name), system_check(inputs.target)),
        (format!("targets-{}-{}.cmake", inputs.target.name, plan.profile), targets.join("\n")),
    ] {
        entries.add(rel(format!("lib/cmake/{package}/{name}"))?, text.into())?;
    }
    Ok(())
}

/// The commands that define `target`, or add this profile to it.
fn imported_target(inputs: &Inputs<'_>, target: &str, library: &Linkable, usage: &Usage) -> String {
    let definition = match library.kind {
        LibraryKind::Shared => format!("add_library({target} SHARED IMPORTED)"),
        LibraryKind::Static => format!("add_library({target} STATIC IMPORTED)"),
        LibraryKind::Framework | LibraryKind::Aar => format!("add_library({target} UNKNOWN IMPORTED)"),
        LibraryKind::Executable => format!("add_executable({target} IMPORTED)"),
    };
    // Properties without a configuration serve RelWithDebInfo and the like, which must not get the debug build.
    let (configuration, suffixes) = match inputs.plan.profile {
        Profile::Release => ("RELEASE", &["", "_RELEASE"][..]),
        Profile::Debug => ("DEBUG", &["_DEBUG"][..]),
    };
    let mut text = format!("if(NOT TARGET {target})\n  {definition}\nendif()\n");
    text += &format!("set_property(TARGET {target} APPEND PROPERTY IMPORTED_CONFIGURATIONS {configuration})\n");
    for suffix in suffixes {
        for (name, value) in file_properties(library, inputs.target.os) {
            text += &format!("set_property(TARGET {target} PROPERTY IMPORTED_{name}{suffix} \"{value}\")\n");
        }
    }
    if library.kind == LibraryKind::Executable {
        return text;
    }
    if usage.has_headers {
        let folder = in_archive("include");
        text += &format!("set_property(TARGET {target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES \"{folder}\")\n");
    }
    // A profile's flags count only in the configurations that get its file.
    let applies = gets_profile(target, inputs.plan.profile);
    let mut append = |name: &str, value: &str| {
        text += &format!("set_property(TARGET {target} APPEND PROPERTY INTERFACE_{name} \"$<{applies}:{value}>\")\n");
    };
    for define in &usage.defines {
        // CMake drops a definition that has a `#` or parameters.
        if define.contains('#') || define.split('=').next().is_some_and(|name| name.contains('(')) {
            append("COMPILE_OPTIONS", &in_expression(&format!("-D{define}")));
        } else {
            append("COMPILE_DEFINITIONS", &in_expression(define));
        }
    }
    if let Some((before, after)) = usage.whole_archive {
        append("LINK_OPTIONS", &format!("{before}{}{after}", in_archive(&library.members[0])));
    }
    usage.link_options.iter().for_each(|option| append("LINK_OPTIONS", &in_expression(option)));
    usage.link_libraries.iter().for_each(|library| append("LINK_LIBRARIES", &in_expression(library)));
    text
}

/// The name, less `IMPORTED_`, and the value of each property that describes the library's files.
fn file_properties(library: &Linkable, os: Os) -> Vec<(&'static str, String)> {
    let mut properties = vec![("LOCATION", in_archive(&library.members[0]))];
    if let Some(import_library) = library.members.get(1) {
        properties.push(("IMPLIB", in_archive(import_library)));
    }
    if let Some(name) = &library.own_name {
        properties.push(("SONAME", escape(name)));
    } else if os == Os::Linux && library.kind == LibraryKind::Shared {
        properties.push(("NO_SONAME", "TRUE".to_owned()));
    }
    properties
}

/// A generator expression that is true in the configurations which link this profile's file.
///
/// The debug file is linked in Debug if it is there, and in every configuration if the release file is not.
fn gets_profile(target: &str, profile: Profile) -> String {
    let has_debug = format!("$<BOOL:$<TARGET_PROPERTY:{target},IMPORTED_LOCATION_DEBUG>>");
    let has_release = format!("$<BOOL:$<TARGET_PROPERTY:{target},IMPORTED_LOCATION_RELEASE>>");
    let gets_debug = format!("$<OR:$<AND:$<CONFIG:Debug>,{has_debug}>,$<NOT:{has_release}>>");
    match profile {
        Profile::Debug => gets_debug,
        Profile::Release => format!("$<NOT:{gets_debug}>"),
    }
}

fn in_archive(path: &str) -> String {
    format!("${{_slipway_prefix}}/{}", escape(path))
}

/// As one item of a list, inside a generator expression.
fn in_expression(text: &str) -> String {
    let spelt = |c: char| match c {
        '>' => "$<ANGLE-R>".to_owned(),
        '$' => r"$<1:\$>".to_owned(),
        ';' => r"\\$<SEMICOLON>".to_owned(),
        other => escape(&other.to_string()),
    };
    text.chars().map(spelt).collect()
}

/// For use between double quotes.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$")
}

#[cfg(test)]
mod tests {
    use super::{super::tests::linkable, *};

    #[test]
    fn a_dll_has_an_import_library_and_a_linux_library_may_lack_a_soname() {
        let dll = file_properties(&linkable(LibraryKind::Shared, &["bin/a.dll", "lib/a.lib"]), Os::Windows);
        assert_eq!(dll[1], ("IMPLIB", "${_slipway_prefix}/lib/a.lib".to_owned()));
        let elf = file_properties(&linkable(LibraryKind::Shared, &["lib/liba.so"]), Os::Linux);
        assert_eq!(elf[1], ("NO_SONAME", "TRUE".to_owned()));
    }

    #[test]
    fn quotes_and_variables_stay_literal() {
        assert_eq!(escape(r#"A="${b}\c""#), r#"A=\"\${b}\\c\""#);
    }
}
