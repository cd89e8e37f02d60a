use slipway::unstable::{self, Installed, Matrix, Plan, Request, Tool};

use super::tflite;
use crate::support::{Run, root};

fn plan_for(version: &str, targets: &[&str], tools: &[(Tool, &str)]) -> Plan {
    let request = Request {
        release: Some(version.parse().unwrap()),
        targets: targets.iter().map(ToString::to_string).collect(),
        tools: tools.iter().map(|(tool, v)| (*tool, Installed { version: v.parse().unwrap(), path: None })).collect(),
        ..Request::default()
    };
    unstable::plan(&Matrix::load(&root().join("matrix.yaml")).unwrap(), &request).unwrap()
}

/// A target's patches, then its last invocation.
fn outline(version: &str) -> String {
    let mut text = String::new();
    for target in plan_for(version, &["linux-x86_64", "windows-x86_64", "macos", "ios-metal", "android*"], &[]).targets
    {
        let patches: Vec<_> = target.patches.iter().map(|patch| patch.id.to_string()).collect();
        text += &format!("{} ({} invocations) {patches:?}\n", target.name, target.invocations.len());
        if let Some(last) = target.invocations.last() {
            let env: Vec<_> = last.env.iter().map(|(name, variable)| format!("{name}={}", variable.value)).collect();
            text += &format!("  {env:?}\n  {}\n", last.args().join(" "));
        }
    }
    text
}

#[test]
fn snapshots() {
    for version in ["2.13.0", "2.17.0", "2.19.0", "2.20.0"] {
        insta::assert_snapshot!(version, outline(version));
    }
}

#[test]
fn every_version_and_target_plans_or_is_refused_with_a_reason() {
    let listed = tflite("targets").arg("--json").run().ok().json();
    let versions = listed["versions"].as_array().unwrap();
    let spec = Matrix::load(&root().join("matrix.yaml")).unwrap().spec;
    assert_eq!(versions.len(), spec.upstream.versions.len());
    for version in versions {
        let (targets, refused) = (version["targets"].as_array().unwrap(), version["refused"].as_array().unwrap());
        assert_eq!(targets.len() + refused.len(), spec.targets.len());
        for target in plan_for(version["version"].as_str().unwrap(), &["android*"], &[]).targets {
            let sysroots = Vec::from_iter(target.invocations.iter().map(|it| it.sysroot.unwrap().to_string()));
            assert_eq!(sysroots, ["android-arm64-api-26", "android-arm-api-26", "android-x86_64-api-26"]);
        }
    }
}

#[test]
fn targets_shows_the_strongest_evidence_and_says_built_of_nothing_else() {
    let shown = |version, target| tflite("targets").args(["--version", version, "--target", target]).run().ok();
    assert_eq!(shown("2.16.1", "linux-gpu").stdout.matches("built").count(), 1);
    shown("2.14.0", "linux-gpu").says("analysed").never_says("built");
    shown("2.14.0", "ios").says("read").never_says("built");
    shown("2.18.0", "ios").says("untried").never_says("built");
}

#[test]
fn windows_gets_cxx20_from_2_17() {
    let args = |version| plan_for(version, &["windows-x86_64"], &[]).targets[0].invocations[0].args().join(" ");
    assert!(args("2.17.0").contains("--cxxopt=/std:c++20 --host_cxxopt=/std:c++20"));
    assert!(!args("2.16.1").contains("c++20"));
}

#[test]
fn the_ios_patch_writes_the_minimum_that_the_matrix_promises() {
    let ios = &plan_for("2.13.0", &["ios"], &[]).targets[0];
    let patch = ios.patches.iter().find(|patch| patch.id.starts_with("ios-minimum")).unwrap();
    assert!(patch.spec.replace[0].with.contains(&format!("= \"{}\"", ios.min_os.as_ref().unwrap())));
}

#[cfg(unix)]
#[test]
fn the_printed_plan_is_a_shell_script() {
    let odd = "--copt=-DNAME=\"it's $(false); `x` *\"";
    let selection = ["--target", "android-gpu", "--", odd];
    let script = tflite("plan").args(selection).run().ok().stdout;
    let stub = "bazel() { printf '%s\\n' \"python $TF_PYTHON_VERSION\" \"$@\"; }\n";
    let ran = std::process::Command::new("bash").args(["-ec", &format!("{stub}{script}")]).run().ok();
    let plan = tflite("plan").arg("--json").args(selection).run().ok().json();
    let mut expected = Vec::new();
    for invocation in plan["targets"][0]["invocations"].as_array().unwrap() {
        expected.push("python 3.11");
        expected.extend(invocation["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    }
    assert!(expected.contains(&odd));
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), expected);
}
