//! Signing with rcodesign and osslsigncode, on certificates that each test makes. No time server is asked.
#![cfg(target_os = "linux")]

mod ad_hoc;
mod commands;
pub mod signers;
