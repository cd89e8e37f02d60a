//! What `cargo xtask` runs.
//!
//! Cargo takes longer to find Slipway's dependencies unchanged than Slipway takes for most short jobs. This
//! program lacks them, and has Cargo build Slipway only if a file differs at all from the last time that it did.

use std::{
    env,
    error::Error,
    fs,
    io::{self, IsTerminal},
    path::Path,
    process::{Command, ExitCode},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// What Slipway is built from, relative to the checkout.
const INPUTS: [&str; 4] = ["xtask", "Cargo.toml", "Cargo.lock", ".cargo"];
/// Folders in those that it is not built from.
const NOT_INPUTS: [&str; 2] = ["xtask/tests", "xtask/benches"];
/// Cargo's own exit status for a failed build.
const CANNOT_BUILD: u8 = 101;

fn main() -> ExitCode {
    launch().unwrap_or_else(|error| {
        eprintln!("error: {error}; `cargo run --release -- ARGUMENTS` starts Slipway without this launcher");
        ExitCode::from(CANNOT_BUILD)
    })
}

fn launch() -> Result<ExitCode> {
    let package = env::var_os("CARGO_MANIFEST_DIR").ok_or("this program is to be started as `cargo xtask`")?;
    let checkout = Path::new(&package).join("..").join("..");
    let launcher = env::current_exe()?;
    let slipway = launcher.ancestors().nth(2).unwrap_or(&launcher).join(format!("slipway{}", env::consts::EXE_SUFFIX));
    let memo = launcher.with_extension("built");

    // Cargo builds the launcher again for another compiler, target or flag, so its own file stands for those.
    // The inputs are described before the build, so that an edit made during it is seen by the next run.
    let inputs = describe(&launcher) + &INPUTS.map(|input| describe(&checkout.join(input))).concat();
    if fs::read_to_string(&memo).ok() != Some(inputs.clone() + &describe(&slipway)) {
        if !build()? {
            return Ok(ExitCode::from(CANNOT_BUILD));
        }
        fs::write(&memo, inputs + &describe(&slipway)).map_err(|error| format!("cannot write {memo:?}: {error}"))?;
    }
    hand_over(Command::new(&slipway).args(env::args_os().skip(1)))
        .map_err(|error| format!("cannot run {slipway:?}: {error}").into())
}

/// The name, size and time of a file, or of every file in a folder.
fn describe(path: &Path) -> String {
    match fs::metadata(path) {
        _ if NOT_INPUTS.iter().any(|folder| path.ends_with(folder)) => String::new(),
        Ok(metadata) if metadata.is_dir() => {
            fs::read_dir(path).into_iter().flatten().flatten().map(|entry| describe(&entry.path())).collect()
        }
        found => format!("{path:?} {:?}\n", found.ok().map(|metadata| (metadata.len(), metadata.modified().ok()))),
    }
}

/// Returns whether it succeeded. If not, Cargo has said why.
fn build() -> Result<bool> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--release", "--package", "slipway"]);
    if !io::stderr().is_terminal() {
        cargo.arg("--quiet");
    }
    // These describe the launcher, and a build script that watches one would run again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    Ok(cargo.status().map_err(|error| format!("cannot run Cargo: {error}"))?.success())
}

#[cfg(unix)]
fn hand_over(slipway: &mut Command) -> Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(slipway).into())
}

/// Ctrl-C reaches both processes, and this one waits while Slipway stops Bazel.
#[cfg(windows)]
fn hand_over(slipway: &mut Command) -> Result<ExitCode> {
    ctrlc::set_handler(|| {})?;
    std::process::exit(slipway.status()?.code().unwrap_or(1))
}
