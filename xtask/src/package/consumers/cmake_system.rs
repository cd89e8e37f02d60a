//! Keeps CMake from taking an archive that is for another system or processor.

use crate::{
    formats::platform::{Cpu, Os},
    recipe::plan::TargetPlan,
    util::text::list,
};

/// Makes `find_package` pass over an archive for another system, and go on to the next place.
pub const SYSTEM_CHECK: &str = r#"
if(CMAKE_SIZEOF_VOID_P)
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" _slipway_cpus)
  if(APPLE AND CMAKE_OSX_ARCHITECTURES)
    set(_slipway_cpus ${CMAKE_OSX_ARCHITECTURES})
  elseif(CMAKE_C_COMPILER_ARCHITECTURE_ID OR CMAKE_CXX_COMPILER_ARCHITECTURE_ID)
    string(TOLOWER "${CMAKE_C_COMPILER_ARCHITECTURE_ID};${CMAKE_CXX_COMPILER_ARCHITECTURE_ID}" _slipway_cpus)
  endif()
  set(_slipway_fits FALSE)
  set(_slipway_built_for "")
  file(GLOB _slipway_files "${CMAKE_CURRENT_LIST_DIR}/system-*.cmake")
  foreach(_slipway_file IN LISTS _slipway_files)
    include("${_slipway_file}")
  endforeach()
  if(NOT _slipway_fits)
    set(PACKAGE_VERSION "${PACKAGE_VERSION} (for${_slipway_built_for})")
    set(PACKAGE_VERSION_UNSUITABLE TRUE)
  endif()
endif()
"#;

/// The commands that set `_slipway_fits`, unless the consumer is known to be for another system or processor.
pub fn system_check(target: &TargetPlan) -> String {
    let systems = [
        (Os::Linux, "Linux"),
        (Os::Windows, "Windows"),
        (Os::Macos, "Darwin"),
        (Os::Ios, "iOS"),
        (Os::Android, "Android"),
    ];
    let other_systems = systems.iter().filter(|(os, _)| *os != target.os).map(|(_, name)| *name);
    let has = |cpu: &Cpu| target.archs.iter().any(|arch| arch.cpu == *cpu);
    let other_cpus = Cpu::ALL.iter().filter(|cpu| !has(cpu)).map(|cpu| match cpu {
        Cpu::X86_64 => "x86_64|amd64|x64",
        Cpu::Arm64 => "aarch64|arm64",
        Cpu::Arm => "arm|armv[5-7][a-z]*",
        Cpu::X86 => "x86|i[3-6]86",
    });
    let mut mismatches = vec![format!("CMAKE_SYSTEM_NAME MATCHES \"^({})$\"", Vec::from_iter(other_systems).join("|"))];
    if target.archs.iter().all(|arch| arch.cpu.is_64_bit()) {
        mismatches.push("CMAKE_SIZEOF_VOID_P EQUAL 4".to_owned());
    }
    let mut other_cpus = Vec::from_iter(other_cpus);
    if target.archs.iter().all(|arch| !arch.cpu.is_64_bit()) {
        mismatches.push("CMAKE_SIZEOF_VOID_P EQUAL 8".to_owned());
        // A 32-bit build on a 64-bit host still names the host's processor.
        other_cpus.retain(|names| !names.contains("64"));
    }
    other_cpus.push("riscv64|ppc64le|s390x");
    mismatches.push(format!("_slipway_cpus MATCHES \"(^|;)({})(;|$)\"", other_cpus.join("|")));
    format!(
        "string(APPEND _slipway_built_for \" {} {}\")\nif(NOT ({}))\n  set(_slipway_fits TRUE)\nendif()\n",
        target.os,
        list(&target.archs),
        mismatches.join("\n    OR ")
    )
}
