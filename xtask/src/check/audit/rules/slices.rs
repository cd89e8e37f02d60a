//! `arch` and `platform`: each library has the slices that were promised, and each slice is in the right folder.

use super::{Audit, describe, group_by};
use crate::{
    check::audit::{Finding, Part, claims, report::mismatch},
    formats::{
        binary::{Format, Kind, Platform},
        platform::{Arch, Cpu, Os},
    },
    recipe::matrix::AuditRule,
    util::text,
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let parts = || audit.parts.iter();
    let mut findings = Vec::new();
    for file in group_by(parts(), |part| (&part.package.path, &part.member.path)) {
        findings.extend(wrong_system(audit, &file));
        findings.extend(wrong_folder(&file));
        findings.extend(mixed_slices(&file));
    }

    // The files of one name, each in the folder of its architecture, are one library.
    let promised = parts().filter(|part| part.os().is_some_and(|os| audit.promises.os.is_none_or(|it| it == os)));
    for library in group_by(promised, |part| (&part.package.path, part.member.scope(), part.member.name(), part.os())) {
        findings.extend(missing_archs(&library, &promised_archs(audit, library[0].os()), "as promised"));
        findings.extend(not_universal(&library));
    }
    for archive in group_by(parts(), |part| (&part.package.path, part.member.scope())) {
        findings.extend(differs_from_wheel_tag(&archive));
    }
    findings
}

fn promised_archs(audit: &Audit<'_>, os: Option<Os>) -> Vec<Arch> {
    let archs = audit.promises.archs.iter().copied();
    if os == Some(Os::Ios) {
        // No iOS device has an Intel processor.
        return archs
            .map(|it| Arch { simulator: it.simulator || matches!(it.cpu, Cpu::X86_64 | Cpu::X86), ..it })
            .collect();
    }
    // Where a package serves several systems, the simulator is asked of iOS alone.
    archs.filter(|arch| !arch.simulator || audit.parts.iter().all(|part| part.os() != Some(Os::Ios))).collect()
}

fn not_universal(library: &[Part<'_>]) -> Vec<Finding> {
    let first = &library[0];
    let claimed =
        first.os() == Some(Os::Macos) && claims::wheel_tag(first).is_none() && claims::is_called_universal(first);
    let both = [Cpu::X86_64, Cpu::Arm64].map(Arch::from);
    missing_archs(library, if claimed { &both } else { &[] }, "since it is called universal")
}

/// A wheel may carry helpers for other systems, so its tag is compared with all its binaries together.
fn differs_from_wheel_tag(wheel: &[Part<'_>]) -> Vec<Finding> {
    let Some(tag) = claims::wheel_tag(&wheel[0]) else { return Vec::new() };
    let why = format!("as the wheel's tag {} says", tag.text);
    let native: Vec<Part<'_>> = wheel.iter().copied().filter(|part| part.os() == Some(tag.os)).collect();
    if native.is_empty() {
        return vec![other_system(wheel, tag.os, &why)];
    }
    missing_archs(&native, &Vec::from_iter(tag.cpus.into_iter().map(Arch::from)), &why)
}

/// One finding for each wanted architecture that none of the parts serves.
fn missing_archs(parts: &[Part<'_>], wanted: &[Arch], why: &str) -> Vec<Finding> {
    let os = parts[0].os().unwrap_or(Os::Linux);
    let absent = wanted.iter().filter(|arch| !parts.iter().any(|part| part.serves(**arch)));
    absent.flat_map(|arch| missing_arch(parts, os, *arch, why)).collect()
}

/// Says whether the processor is missing, the platform (device or simulator), or both.
fn missing_arch(parts: &[Part<'_>], os: Os, arch: Arch, why: &str) -> Vec<Finding> {
    let is_simulator = |part: &Part<'_>| part.platform.is_some_and(Platform::is_simulator);
    let has_cpu = parts.iter().find(|part| part.slice.machine.cpu() == Some(arch.cpu));
    let has_platform = parts.iter().find(|part| is_simulator(part) == arch.simulator);
    let member = &has_platform.or(has_cpu).unwrap_or(&parts[0]).member.path;
    let wanted = format!("a slice for {}, {why}", arch.name_on(os));
    let finding = |rule| mismatch(rule, member, format!("only {}", describe(parts)), &wanted);

    let mut findings = Vec::new();
    if has_cpu.is_none() {
        findings.push(finding(AuditRule::Arch).causes(wrong_cpu_symptom(os), how_to_build(os, arch)));
    }
    if has_cpu.is_some() || has_platform.is_none() {
        findings.push(finding(AuditRule::Platform).causes(simulator_symptom(arch.simulator), how_to_build(os, arch)));
    }
    findings
}

fn wrong_system(audit: &Audit<'_>, file: &[Part<'_>]) -> Option<Finding> {
    let os = audit.promises.os?;
    // An xcframework may hold other systems' slices too, since Xcode picks the right one by its Info.plist.
    let is_in_xcframework = file[0].package.locate(file[0].member).contains(".xcframework/")
        && audit.parts.iter().any(|part| part.os() == Some(os));
    let is_foreign = file.iter().all(|part| part.platform.is_some() && part.os() != Some(os));
    (is_foreign && !is_in_xcframework).then(|| other_system(file, os, "as promised"))
}

fn other_system(parts: &[Part<'_>], os: Os, why: &str) -> Finding {
    mismatch(AuditRule::Platform, &parts[0].member.path, describe(parts), format!("a binary for {os}, {why}")).causes(
        "the linker or the loader refuses the file",
        format!(
            "build it with the toolchain for {os}; Bazel takes the host's unless --platforms or --cpu names another"
        ),
    )
}

fn wrong_folder(file: &[Part<'_>]) -> Vec<Finding> {
    let first = &file[0];
    if let Some(cpu) = claims::abi_folder(first) {
        let why = "as its folder says";
        let mut findings =
            Vec::from_iter((first.os() != Some(Os::Android)).then(|| other_system(file, Os::Android, why)));
        if file.iter().all(|part| part.slice.machine.cpu() != Some(cpu)) {
            findings.extend(missing_arch(file, Os::Android, cpu.into(), why));
        }
        return findings;
    }
    let Some(simulator) = claims::simulator_folder(first) else { return Vec::new() };
    let is_misplaced =
        |part: &&Part<'_>| part.platform.is_some_and(|it| it.is_apple() && it.is_simulator() != simulator);
    let wanted = if simulator { "only simulator slices in this folder" } else { "only device slices in this folder" };
    let finding = |part: &Part<'_>| {
        mismatch(AuditRule::Platform, &part.member.path, part.describe(), wanted)
            .causes(simulator_symptom(simulator), how_to_build(Os::Ios, Arch { cpu: Cpu::Arm64, simulator }))
    };
    file.iter().filter(is_misplaced).map(finding).collect()
}

/// Code for several processors or platforms where a linker takes only one.
fn mixed_slices(file: &[Part<'_>]) -> Vec<Finding> {
    let path = &file[0].member.path;
    let mut findings = Vec::new();
    let is_fat = file[0].member.binary().is_some_and(|binary| binary.format == Format::MachoFat);
    let static_slices = file.iter().filter(|part| part.slice.kind == Kind::Static && part.slice.arch().is_some());
    if !is_fat && static_slices.count() > 1 {
        findings.push(
            mismatch(
                AuditRule::Arch,
                path,
                format!("objects for {}", describe(file)),
                "one architecture in an archive",
            )
            .causes("undefined symbols, as the linker skips the other objects", "archive each build's objects apart"),
        );
    }
    for part in file {
        // One slice can serve macOS and Mac Catalyst.
        let platforms: Vec<_> = part.slice.platforms.keys().filter(|it| **it != Platform::MacCatalyst).collect();
        if platforms.len() > 1 {
            let found = format!("{} objects for {}", part.slice.machine, text::list(platforms));
            findings.push(
                mismatch(AuditRule::Platform, path, found, "one platform in a slice")
                    .causes(simulator_symptom(true), "archive each build's objects apart"),
            );
        }
    }
    let has = |platform| file.iter().any(|part| part.platform == Some(platform));
    if has(Platform::Ios) && has(Platform::IosSimulator) {
        let finding =
            mismatch(AuditRule::Platform, path, describe(file), "device and simulator slices in separate files");
        let symptom = format!("on Apple silicon, {}", simulator_symptom(true));
        findings.push(finding.causes(symptom, "add --cpu=ios_sim_arm64 and ship an xcframework").warning());
    }
    findings
}

fn wrong_cpu_symptom(os: Os) -> &'static str {
    match os {
        Os::Linux => "`No such file or directory` from dlopen, though the file is there",
        Os::Android => "`UnsatisfiedLinkError` on devices of that ABI",
        Os::Windows => "`is not a valid Win32 application`",
        Os::Macos => "`incompatible architecture` at launch",
        Os::Ios => "`which is not the architecture being linked`",
    }
}

pub fn simulator_symptom(for_simulator: bool) -> &'static str {
    if for_simulator {
        "`building for iOS Simulator, but linking in object file built for iOS`"
    } else {
        "`building for iOS, but linking in object file built for iOS Simulator`"
    }
}

fn how_to_build(os: Os, arch: Arch) -> String {
    let flag = match (os, arch.cpu) {
        (Os::Ios, Cpu::Arm64) if arch.simulator => "--cpu=ios_sim_arm64".to_owned(),
        (Os::Ios, cpu) => format!("--cpu=ios_{cpu}"),
        (Os::Macos, cpu) => format!("--cpu=darwin_{cpu}"),
        (Os::Android, cpu) => format!("--cpu={0}, or --fat_apk_cpu={0} for an AAR", cpu.android_abi()),
        (Os::Linux | Os::Windows, cpu) => format!("a --platforms or --cpu flag for {cpu}"),
    };
    format!("build that slice with {flag}")
}
