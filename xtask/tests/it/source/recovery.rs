use std::{
    collections::BTreeMap,
    process::Stdio,
    time::{Duration, Instant},
};

use camino::Utf8Path;

use super::{FIX, MAIN, Project, file, read, tar_gz};
use crate::support::put;

fn contents(tree: &Utf8Path) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(tree).into_iter().map(Result::unwrap).filter(|e| e.file_type().is_file());
    entries.map(|entry| (entry.path().to_owned(), fs_err::read(entry.path()).unwrap())).collect()
}

#[test]
fn the_run_after_a_kill_gives_the_same_tree_and_sees_no_edits() {
    let project = Project::new();
    let write_upstream =
        |text: &str| (0..60).for_each(|n| project.put(&format!("upstream/d{}/{n}", n % 7), format!("{text} {n}\n")));
    let edits = (0..30).map(|n| format!("  - {{ file: d{}/{n}, find: ' ', with: ' patched ' }}\n", n % 7));
    let renames = (20..50).map(|n| format!("  - {{ from: d{}/{n}, to: moved/{n} }}\n", n % 7));
    let (edits, renames): (String, String) = (edits.collect(), renames.collect());
    project.patch("many", &format!("when: {{ target: first }}\nreplace:\n{edits}rename:\n{renames}"));
    let states = [("old", "first"), ("old", "second"), ("new", "first"), ("new", "second")];
    let mut longest = Duration::ZERO;
    let expected = states.map(|(text, target)| {
        write_upstream(text);
        let start = Instant::now();
        let tree = project.tree(&format!("--target {target}"));
        longest = longest.max(start.elapsed());
        contents(&tree)
    });

    for round in 0..40 {
        let (killed, next) = (round % 4, (round / 4 + round) % 4);
        if round % 9 == 0 {
            project.remove("cache");
        }
        write_upstream(states[killed].0);
        let mut command = project.command(&format!("patches edit -q --target {}", states[killed].1));
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(longest * (round as u32 * 17 % 40) / 40);
        child.kill().unwrap();
        child.wait().unwrap();
        write_upstream(states[next].0);
        assert!(contents(&project.tree(&format!("--target {}", states[next].1))) == expected[next], "round {round}");
    }
}

/// A limit on the size of files makes a write fail half-way, as a full disk does.
#[test]
#[cfg(unix)]
fn the_run_after_a_failed_write_succeeds() {
    use crate::support::Run;
    let project = Project::new();
    let big = "x".repeat(300_000) + "end\n";
    project.pin_archive(&tar_gz(&[file("t/src/main.cc", MAIN), file("t/z-big", &big)]));
    let starve = || {
        let mut command = std::process::Command::new("sh");
        command.current_dir(&project.folder).args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "sh"]);
        let inner = project.command("patches edit");
        command.arg(inner.get_program()).args(inner.get_args()).run().exits(1).says("File too large");
    };
    starve();
    let tree = project.tree("");
    project.diff("a", FIX);
    project.patch("b", "replace: [{ file: z-big, find: end, with: finish }]");
    starve();
    assert_eq!(read(tree.join("src/main.cc")), MAIN);
    assert_eq!(read(project.tree("").join("z-big")), big.replace("end", "finish"));
}

#[test]
fn damaged_records_lose_no_edit_and_ship_none() {
    for record in ["index.json", "ledger.json", "blobs"] {
        let project = Project::new();
        project.pin_archive(&tar_gz(&[file("t/src/main.cc", MAIN), file("t/notes", "one\n")]));
        project.diff("fix", FIX);
        let tree = project.tree("");
        put(tree.join("notes"), "two\n");
        slipway::unstable::files::remove(&tree.with_file_name(record)).unwrap();
        project.remove("patches");
        project.patch("other", "replace: [{ file: src/main.cc, find: return 2, with: return 22 }]");
        project.run("patches edit").ok().says("notes");
        assert_eq!([read(tree.join("src/main.cc")), read(tree.join("notes"))], [&MAIN.replace("2;", "22;"), "one\n"]);
    }
}
