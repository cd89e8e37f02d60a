//! Archives, and what goes into them.

mod apple;
mod containers;
#[cfg(target_os = "linux")]
mod desktop;
pub mod fixture;
mod layout;
#[cfg(target_os = "linux")]
mod windows;
