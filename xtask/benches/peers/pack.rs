//! The `pack` rows.

use std::process::Command;

use camino::Utf8Path;

use crate::{
    measure::{Row, peak_megabytes, race, seconds},
    support::{self, Run, corpus},
};

const TOTAL: u64 = 200_000_000;
/// Published packages for Android, iOS, Windows and Linux.
const PACKAGES: [&str; 4] = ["react-native", "pyarrow", "ai_edge_litert-2.3.0", "ai_edge_litert-2.1.0"];

pub fn rows() -> Vec<Row> {
    let work = support::scratch();
    let (small, large) = (work.path().join("small"), work.path().join("large"));
    gather_libraries(&small);
    let mut rows = Vec::new();
    let mut tgz_seconds = 0.0;
    for (kind, peer, arguments) in [("tgz", "tar", "czf"), ("zip", "zip", "-r")] {
        let (our_file, their_file) =
            (work.path().join(format!("ours.{kind}")), work.path().join(format!("theirs.{kind}")));
        let baseline = || {
            slipway::unstable::files::remove(&their_file).unwrap();
            seconds(|| {
                Command::new(peer).args([arguments, their_file.as_str(), "."]).current_dir(&small).run().ok();
                Command::new("sha256sum").arg(&their_file).run().ok();
            })
        };
        let (ours, theirs) = race(|| time_pack(&small, &our_file), baseline);
        let work = format!("`pack` of 200 MB of libraries, {kind}");
        rows.push(Row::speed(&work, ours, &format!("`{peer} {arguments}`, `sha256sum`"), theirs, 4.0));
        let [our_size, their_size] = [our_file, their_file].map(|file| file.metadata().unwrap().len() as f64 / 1e6);
        rows.push(Row {
            work: format!("The size of that {kind}"),
            ours: format!("{our_size:.1} MB"),
            baseline: format!("{their_size:.1} MB"),
            result: format!("{:+.1}%", (our_size / their_size - 1.0) * 100.0),
            goal: "at most +3%".to_owned(),
            met: our_size <= their_size * 1.03,
        });
        if kind == "tgz" {
            tgz_seconds = ours;
        }
    }

    for copy in 0..10 {
        fs_err::create_dir_all(large.join(copy.to_string())).unwrap();
        for file in small.read_dir_utf8().unwrap().map(Result::unwrap) {
            fs_err::hard_link(file.path(), large.join(copy.to_string()).join(file.file_name())).unwrap();
        }
    }
    let large_seconds = time_pack(&large, &work.path().join("large.tgz"));
    rows.push(Row {
        work: "`pack` of 2 GB".to_owned(),
        ours: format!("{large_seconds:.2} s"),
        baseline: format!("200 MB: {tgz_seconds:.2} s"),
        result: format!("{:.1}× the time", large_seconds / tgz_seconds),
        goal: "linear: at most 12×".to_owned(),
        met: large_seconds <= 12.0 * tgz_seconds,
    });
    // Without cargo in front, whose own peak would be the one reported.
    let peak = |folder: &Utf8Path| {
        peak_megabytes(support::slipway().args(["pack", folder.as_str(), "--out"]).arg(work.path().join("peak.zip")))
    };
    let (small_peak, large_peak) = (peak(&small), peak(&large));
    rows.push(Row {
        work: "Peak memory for those 2 GB".to_owned(),
        ours: format!("{large_peak:.0} MB"),
        baseline: format!("200 MB: {small_peak:.0} MB"),
        result: format!("{:.1}× the memory", large_peak / small_peak),
        goal: "under 100 MB".to_owned(),
        met: large_peak < 100.0,
    });
    rows
}

fn time_pack(folder: &Utf8Path, out: &Utf8Path) -> f64 {
    slipway::unstable::files::remove(out).unwrap();
    let mut pack = support::slipway();
    seconds(|| drop(pack.args(["pack", folder.as_str(), "--out", out.as_str()]).run().ok()))
}

/// Copies the packages' libraries of 1 MB or more into one folder, for as long as they fit in the total.
fn gather_libraries(into: &Utf8Path) {
    fs_err::create_dir_all(into).unwrap();
    let mut total = 0;
    let found =
        PACKAGES.iter().flat_map(|package| walkdir::WalkDir::new(corpus::unpacked(package)).sort_by_file_name());
    for (index, file) in found.map(Result::unwrap).enumerate() {
        let (path, size) = (Utf8Path::from_path(file.path()).unwrap(), file.metadata().unwrap().len());
        if size >= 1_000_000 && total + size <= TOTAL && matches!(path.extension(), None | Some("so" | "dll" | "pyd")) {
            fs_err::copy(path, into.join(format!("{index}-{}", path.file_name().unwrap()))).unwrap();
            total += size;
        }
    }
    assert!(total > TOTAL - 2_000_000, "the packages have only {total} bytes of libraries");
}
