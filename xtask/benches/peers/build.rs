//! `build` beside a shell loop, beside its own cold run, and `plan` at two sizes.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use slipway::unstable::{
    self, Matrix, Request,
    files::{self, Scratch},
};

use crate::{
    measure::{Row, median, race, seconds},
    support::{Run, copy_tree, example, put, root, scratch, slipway},
};

pub fn rows() -> Vec<Row> {
    let bench = Bench::new();
    let (cold, cold_loop) = race(|| bench.cold(&[]).0, || bench.cold_loop());
    bench.run_loop();
    let (again, warm_loop) = race(|| bench.unchanged(), || bench.run_loop());
    bench.stop_loop();
    let patch_release = bench.patch_release();
    let nginx = example::RemoteCache::start();
    bench.cold(&["--remote-cache", &nginx.url]);
    let remote = bench.cold(&["--remote-cache", &nginx.url]);
    let counted = |work: &str, (time, result): (f64, Value), goal: u64, meaning: &str| {
        let executed: u64 =
            result["targets"].as_array().unwrap().iter().map(|t| t["actions"]["executed"].as_u64().unwrap()).sum();
        let (result, met) = (format!("{executed} actions ran"), executed == goal);
        Row { result, met, goal: meaning.to_owned(), ..Row::speed(work, time, "the cold build", cold, 1.0) }
    };
    vec![
        Row::comparison("The example, all targets, cold", cold, "shell loop", cold_loop),
        Row::comparison("The same, nothing changed", again, "the loop, warm server", warm_loop),
        counted("A `-p1` that changes one file of one target", patch_release, 2, "1 compile, 1 link"),
        counted("Empty local cache, warm remote one", remote, 0, "none"),
        planning(),
    ]
}

struct Bench {
    work: Scratch,
    /// The shell function that starts the same Bazel as Slipway does.
    bazel: String,
    script: String,
}

impl Bench {
    fn new() -> Self {
        let work = scratch();
        let (project, tree) = (work.path().join("project"), work.path().join("tree"));
        example::copy(&project);
        let matrix = project.join("matrix.yaml");
        slipway().args(["setup", "--matrix", matrix.as_str()]).run().ok();
        copy_tree(&project.join("upstream").join(example::RELEASE), &tree);
        Command::new("git").arg("apply").arg(project.join("patches/answer-factor.patch")).current_dir(&tree).run().ok();

        let launcher = example::bazel();
        let env: String = launcher.env.iter().map(|(name, value)| format!("{name}='{value}' ")).collect();
        let (program, flags, base) = (launcher.program, launcher.startup_flags.join(" "), work.path().join("loop"));
        let bazel = format!("set -e; bazel() {{ {env}'{program}' {flags} --output_user_root='{base}' \"$@\"; }}\n");

        // The command lines are the ones that `plan` prints.
        let mut script = "rm -rf ../out; mkdir ../out\n".to_owned();
        for target in example::TARGETS {
            let library = match target {
                "windows-x86_64" => "hello.dll",
                "macos" | "ios" => "libhello.dylib",
                _ => "libhello.so",
            };
            let printed = slipway()
                .args(["plan", "--target", target, "--matrix", matrix.as_str(), "--", "--sandbox_add_mount_pair=/tmp"])
                .run()
                .ok();
            for (index, line) in printed.stdout.lines().filter(|line| line.contains(" bazel build ")).enumerate() {
                script += &format!(
                    "{line}\nmkdir -p ../out/{target}/{index}; cp bazel-bin/hello/{library} ../out/{target}/{index}\n"
                );
            }
            script +=
                &format!("cp LICENSE hello/*.h ../out/{target}; tar czf ../out/{target}.tgz -C ../out/{target} .\n");
        }
        Self { work, bazel, script: script + "sha256sum ../out/*.tgz > ../out/SHA256SUMS\n" }
    }

    fn path(&self, name: &str) -> Utf8PathBuf {
        self.work.path().join(name)
    }

    fn build(&self, args: &[&str]) -> (f64, Value) {
        let mut command = slipway();
        command.args([
            "build",
            "--json",
            "--matrix",
            self.path("project").as_str(),
            "--cache-dir",
            self.path("cache").as_str(),
        ]);
        let mut result = Value::Null;
        (seconds(|| result = command.args(args).run().ok().json()), result)
    }

    fn cold(&self, args: &[&str]) -> (f64, Value) {
        ["cache", "project/dist"].iter().for_each(|folder| files::remove(&self.path(folder)).unwrap());
        self.build(args)
    }

    fn unchanged(&self) -> f64 {
        files::remove(&self.path("cache/logs")).unwrap();
        let (time, _) = self.build(&[]);
        assert!(!self.path("cache/logs").exists(), "Bazel was started");
        time
    }

    fn patch_release(&self) -> (f64, Value) {
        let patch = self.path("project/patches/more.yaml");
        put(
            &patch,
            "when: { target: linux-x86_64 }\nwhy: more\nreplace: [{ file: hello/answer.cc, find: base = 6, with: base = 7 }]",
        );
        let built = self.build(&["--version", "1.1.0-p1"]);
        files::remove(&patch).unwrap();
        built
    }

    fn shell(&self, script: &str) -> f64 {
        seconds(|| {
            drop(
                Command::new("bash")
                    .arg("-c")
                    .arg(self.bazel.clone() + script)
                    .current_dir(self.path("tree"))
                    .run()
                    .ok(),
            )
        })
    }

    fn run_loop(&self) -> f64 {
        self.shell(&self.script)
    }

    fn stop_loop(&self) {
        self.shell("bazel shutdown");
    }

    /// The loop stops its server, as Slipway does.
    fn cold_loop(&self) -> f64 {
        files::remove(&self.path("loop")).unwrap();
        self.shell(&format!("{}bazel shutdown", self.script))
    }
}

/// Loads a matrix and plans every target, in this process: starting one would take longer than the work.
fn planning() -> Row {
    let work = scratch();
    copy_tree(&root().join("patches"), &work.path().join("patches"));
    let mut spec = Matrix::load(&root().join("matrix.yaml")).unwrap().spec;
    let (small, large) = (work.path().join("small.yaml"), work.path().join("large.yaml"));
    put(&small, serde_yaml::to_string(&spec).unwrap());
    let (targets, versions) = (spec.targets.clone(), spec.upstream.versions.clone());
    for copy in 1..10 {
        spec.targets
            .extend(targets.iter().map(|(name, target)| (format!("{name}-{copy}").parse().unwrap(), target.clone())));
        spec.upstream
            .versions
            .extend(versions.iter().map(|(version, pin)| (format!("{copy}{version}").parse().unwrap(), pin.clone())));
    }
    put(&large, serde_yaml::to_string(&spec).unwrap());
    let time = |file: &Utf8Path| {
        median(
            (0..21)
                .map(|_| seconds(|| drop(unstable::plan(&Matrix::load(file).unwrap(), &Request::default()).unwrap())))
                .collect(),
        )
    };
    let (small, large) = (time(&small), time(&large));
    Row {
        work: "`plan` with ten times the versions and targets".to_owned(),
        ours: format!("{:.1} ms", large * 1e3),
        baseline: format!("the root matrix: {:.1} ms", small * 1e3),
        result: format!("{:.1}× as long", large / small),
        goal: "at most 10×".to_owned(),
        met: large / small <= 10.0,
    }
}
