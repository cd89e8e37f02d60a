//! After any fault, the next run gives the same bytes with no clean-up by hand.

use std::{
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use slipway::unstable::{Sha256, files};

use super::{LINUX, Project, archives, put_script, wait_until};
use crate::support::{Run, example};

/// Everything in the release folder is whole, and every archive has the bytes of an undisturbed build.
#[track_caller]
fn assert_nothing_partial(project: &Project) -> usize {
    let (folder, sound) = (project.path("dist/1.1.0"), archives(example::built()));
    for entry in folder.read_dir_utf8().into_iter().flatten() {
        let path = entry.unwrap().into_path();
        let bytes = fs_err::read(&path).unwrap();
        match (path.file_name().unwrap(), path.extension()) {
            ("SHA256SUMS", _) => assert!(bytes.ends_with(b"\n")),
            (_, Some("json")) => assert!(serde_json::from_slice::<serde_json::Value>(&bytes).is_ok(), "{path}"),
            (name, _) => assert_eq!(sound.get(name), Some(&Sha256::of(bytes)), "{path}"),
        }
    }
    archives(&folder).len()
}

/// Starts a build in its own process group, and returns when it has reported `steps` steps.
fn start(mut build: Command, steps: usize) -> (Child, impl Sized) {
    let mut child = build.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    lines.by_ref().take(steps).for_each(drop);
    (child, lines)
}

#[test]
fn a_build_survives_being_killed_at_fifty_points() {
    let project = Project::new();
    let targets = "linux-x86_64,windows-x86_64";
    project.build(targets).run().ok();
    let mut killed = 0;
    for seed in 0_u32.. {
        let [area, steps, fraction, ..] = Sha256::of(seed.to_le_bytes()).0;
        // Removing a cache sends the run through the stage that fills it.
        let areas: &[&str] = [&[][..], &["trees"], &["trees"], &["outputs", "trees"]][usize::from(area % 4)];
        areas.iter().for_each(|area| files::remove(&project.cache().join(area)).unwrap());
        files::remove(&project.path("dist")).unwrap();
        let (mut child, _stderr) = start(project.build(targets), usize::from(steps % 4));
        let scale = if areas.contains(&"outputs") { 4000 } else { 40 };
        std::thread::sleep(Duration::from_micros(scale * u64::from(fraction)));
        // Half of the time Bazel's client outlives Slipway.
        let kill = if seed % 2 == 0 { kill_process_group } else { kill_process };
        kill(Pid::from_child(&child), Signal::KILL).unwrap();
        killed += usize::from(child.wait().unwrap().code().is_none());
        if seed == 24 {
            project.stop_servers();
        }
        assert_nothing_partial(&project);
        project.build(targets).run().ok();
        assert_eq!(assert_nothing_partial(&project), 2, "seed {seed}");
        if killed == 50 {
            return;
        }
        assert!(seed < 400, "only {killed} runs were still going when they were killed");
    }
}

#[test]
fn ctrl_c_stops_bazel_and_its_server() {
    let project = Project::new();
    put_script(&project.path("toolchain/clang.sh"), "exec sleep 600");
    let (mut child, _stderr) = start(project.command("build", LINUX), 1);
    let log = project.cache().join("logs/hello-1.1.0-linux-x86_64-build.log");
    wait_until("Bazel is compiling", || std::fs::read_to_string(&log).is_ok_and(|log| log.contains("Compiling")));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(project.servers(), [""; 0]);
    assert_eq!(assert_nothing_partial(&project), 0);
}

#[test]
fn ctrl_c_stops_a_server_that_is_still_starting() {
    let project = Project::new();
    put_script(&project.path("toolchain/clang.sh"), "exec sleep 600");
    let (mut child, _stderr) = start(project.command("build", LINUX), 1);
    wait_until("the server has a process", || !project.servers().is_empty());
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(project.servers(), [""; 0]);
}

#[test]
fn two_builds_at_once_share_one_cache() {
    let project = Project::new();
    std::thread::scope(|scope| {
        for targets in ["linux-x86_64,linux-arm64", "linux-x86_64,windows-x86_64"] {
            scope.spawn(|| project.build(targets).run().ok());
        }
    });
    assert_eq!(assert_nothing_partial(&project), 3);
    assert_eq!(fs_err::read_to_string(project.path("dist/1.1.0/SHA256SUMS")).unwrap().lines().count(), 3);
}

/// Builds with `$1` on a disk of each size in turn, and then on a large one. A namespace hides the mount.
const FULL_DISK: &str = r#"
disk=$1 sizes=$2; shift 2
mkdir -p "$disk" && mount -t tmpfs tmpfs "$disk" || exit 9
for size in $sizes; do
  mount -o "remount,size=$size" "$disk" || exit 9
  "$@"; echo "status $?" >&2
  find dist -type f -name '.slipway-tmp*' | grep . && exit 8
done
mount -o remount,size=2g "$disk" && "$@" && cp -r dist ../kept
"#;

#[test]
fn a_full_disk_is_named_and_leaves_nothing_behind() {
    for (in_cache, sizes) in [(false, "4k 8k"), (true, "8k 32k 64k 1m")] {
        let project = Project::new();
        let disk = if in_cache { project.cache() } else { project.path("dist") };
        let build = project.command("build", LINUX);
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", FULL_DISK, "sh", disk.as_str(), sizes]);
        let ran = command.arg(build.get_program()).args(build.get_args()).current_dir(project.path("")).run();
        ran.ok().says("status 1").says("free some disk").never_says("panicked");
        files::remove(&project.path("dist")).unwrap();
        fs_err::rename(project.work.path().join("kept"), project.path("dist")).unwrap();
        assert_eq!(assert_nothing_partial(&project), 1);
    }
}

#[test]
fn a_build_outlives_the_replacement_of_slipways_own_file() {
    let project = Project::new();
    let program = project.work.path().join("slipway");
    Command::new("cp").args([env!("CARGO_BIN_EXE_slipway"), program.as_str()]).run().ok();
    project.edit("toolchain/clang.sh", "#!/bin/sh\n", &format!("#!/bin/sh\nrm -f {program}\n"));
    let mut build = Command::new(&program);
    build.args(project.build(LINUX).get_args()).args(["--", "--spawn_strategy=local"]).current_dir(project.path(""));
    build.run().ok().says("libhello.so loads");
    assert!(!program.exists());
}
