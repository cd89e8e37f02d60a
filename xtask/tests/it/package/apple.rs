//! Universal files, install names and frameworks.

use slipway::unstable::{Entries, rel, write_archive};

use super::fixture::{Project, archs, built, plist, python, read, tool};
use crate::support::{Run, corpus};

const SOURCE: &str = "int answer(void) { return 42; }";

/// Checks every page hash of a Mach-O file's code signature, as the kernel would.
const CHECK_SIGNATURE: &str = "import hashlib, struct, sys
data = open(sys.argv[1], 'rb').read()
start = data.rindex(bytes.fromhex('fade0c02'))
hashes, _, _, pages, limit, _, _, _, shift = struct.unpack_from('>5I4B', data, start + 16)
for page in range(pages):
    found = hashlib.sha256(data[page << shift:min(page + 1 << shift, limit)]).digest()
    assert found == data[start + hashes + 32 * page:][:32], page
print(pages > 0)";

#[test]
fn a_renamed_macos_library_is_universal_signed_and_linkable() {
    let matrix = |name: &str| {
        Project::new(&format!(
            "targets:\n  macos:\n    os: macos\n    archs: [arm64, x86_64]\n    min_os: 11.0\n    \
             libraries: [{{ label: //x, name: {name} }}, {{ label: //y, kind: static }}]\n"
        ))
    };
    let project = matrix("libanswer_renamed.dylib");
    let mut all = Vec::new();
    for cpu in ["arm64", "x86_64"] {
        let triple = format!("{cpu}-apple-macos11");
        let flags = ["-shared", "-Wl,-install_name,out/libx.dylib"];
        all.push(built(0, cpu, &project.compile(&format!("{cpu}/libx.dylib"), &triple, SOURCE, &flags)));
        let (object, archive) =
            (project.compile(&format!("{cpu}/y.o"), &triple, SOURCE, &["-c"]), project.path(&format!("{cpu}/liby.a")));
        tool("llvm-ar").args(["rcs", archive.as_str(), object.as_str()]).run().ok();
        all.push(built(1, cpu, &archive));
    }
    let unpacked = project.unpack(&all, "out");
    let (dylib, thin) = (unpacked.join("lib/libanswer_renamed.dylib"), project.path("thin"));
    assert_eq!((archs(&dylib), archs(&unpacked.join("lib/liby.a"))), ("x86_64 arm64".into(), "x86_64 arm64".into()));
    tool("llvm-lipo").args([dylib.as_str(), "-thin", "arm64", "-output", thin.as_str()]).run().ok();
    python(CHECK_SIGNATURE, &[&thin]).says("True");
    let flags = ["-shared", dylib.as_str(), "-Wl,-undefined,dynamic_lookup"];
    let user = project.compile(
        "user.dylib",
        "arm64-apple-macos11",
        "int answer(void); int use(void) { return answer(); }",
        &flags,
    );
    tool("llvm-otool").arg("-L").arg(user).run().ok().says("@rpath/libanswer_renamed.dylib");

    let error = matrix(&format!("lib{}.dylib", "x".repeat(70))).assemble(&all).unwrap_err();
    assert!(format!("{error:#}").contains("-headerpad_max_install_names"), "{error:#}");
    all[2].file = all[0].file.clone();
    assert!(format!("{:#}", project.assemble(&all).unwrap_err()).contains("both for arm64"));
}

#[test]
fn frameworks_are_joined_for_simulators_and_gain_a_plist_and_a_privacy_manifest() {
    let project = Project::new(
        "targets:\n  ios:\n    os: ios\n    archs: [arm64, sim-arm64, sim-x86_64]\n    min_os: 14\n    \
         libraries: [{ label: //x, kind: framework }]\npackage:\n  rules: [privacy_manifest: 'ios/{framework}.xcprivacy']\n",
    );
    let zip = |(arch, triple): (&str, &str)| {
        let (mut entries, zip) = (Entries::new(), project.path(&format!("{arch}/My_Kit_framework.zip")));
        let object = project.compile(&format!("{arch}/x.o"), triple, SOURCE, &["-c"]);
        entries.add_file(rel("My_Kit.framework/My_Kit").unwrap(), &object).unwrap();
        entries.add_bytes(rel("My_Kit.framework/Headers/kit.h").unwrap(), b"int answer(void);".to_vec()).unwrap();
        write_archive(&entries, &zip).unwrap();
        built(0, arch, &zip)
    };
    let all = [
        ("arm64", "arm64-apple-ios14"),
        ("sim-arm64", "arm64-apple-ios14-simulator"),
        ("sim-x86_64", "x86_64-apple-ios14-simulator"),
    ]
    .map(zip);
    assert!(format!("{:#}", project.assemble(&all).unwrap_err()).contains("no `ios/My_Kit.xcprivacy`"));
    project.put("source/ios/My_Kit.xcprivacy", "privacy");

    let unpacked = project.unpack(&all, "out");
    for (folder, cpus, platform) in [("ios", "arm64", "iPhoneOS"), ("ios-simulator", "x86_64 arm64", "iPhoneSimulator")]
    {
        let framework = unpacked.join(format!("lib/{folder}/My_Kit.framework"));
        assert_eq!(archs(&framework.join("My_Kit")), cpus);
        assert_eq!(
            (read(framework.join("PrivacyInfo.xcprivacy")), framework.join("Headers/kit.h").exists()),
            ("privacy".into(), true)
        );
        let info = plist(&framework.join("Info.plist"));
        let keys = ["MinimumOSVersion", "CFBundleShortVersionString", "CFBundleIdentifier", "CFBundleExecutable"];
        assert_eq!(keys.map(|key| info[key].as_str().unwrap()), ["14.0", "1.2.404", "org.demo.My-Kit", "My_Kit"]);
        assert_eq!(info["CFBundleSupportedPlatforms"][0], platform);
    }
}

#[test]
fn a_prebuilt_framework_that_mixes_device_and_simulator_is_split() {
    let project = Project::new(
        "targets:\n  ios: { os: ios, archs: [arm64, sim-x86_64], min_os: 12.0, libraries: [{ label: //x, kind: framework }] }\n",
    );
    let mixed = corpus::unpacked("react-native").join("package/ios/TensorFlowLiteCCoreML.framework");
    let assembled = project.assemble(&[built(0, "", &mixed)]).unwrap();
    let binary =
        |member: &String| archs(&project.put("binary", assembled.entries.get(member).unwrap().read().unwrap()));
    assert_eq!(assembled.members[0].iter().map(binary).collect::<Vec<_>>(), ["arm64", "x86_64"]);
}
