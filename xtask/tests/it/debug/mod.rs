//! Debug builds, symbols, `debug-config` and the formatters.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod formatters;
