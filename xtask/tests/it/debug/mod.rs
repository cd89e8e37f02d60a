//! Debug builds, symbols, `debug-config` and the formatters.

mod flags;
mod launch_json;

/// These run real debuggers and libraries, which are installed for x86-64 Linux.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod linux;
