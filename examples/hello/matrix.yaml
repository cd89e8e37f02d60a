# A small C++20 library, built for five systems from one Linux or macOS machine with no SDK.
name: hello
description: A tiny library that shows what Slipway does

upstream:
  license: Apache-2.0
  default: 1.1.0
  versions:
    1.0.0: { path: upstream/1.0.0, bazel: 6.5.0 }
    1.1.0: { path: upstream/1.1.0, bazel: 7.4.1 }

platforms:
  linux:
    x86_64: ["--platforms=@toolchain//:linux_x86_64"]
    arm64: ["--platforms=@toolchain//:linux_arm64"]
  windows:
    x86_64: ["--platforms=@toolchain//:windows_x86_64"]
  macos:
    arm64: ["--platforms=@toolchain//:macos_arm64"]
    x86_64: ["--platforms=@toolchain//:macos_x86_64"]
  ios:
    arm64: ["--platforms=@toolchain//:ios_arm64"]
    sim-arm64: ["--platforms=@toolchain//:ios_sim_arm64"]
    sim-x86_64: ["--platforms=@toolchain//:ios_sim_x86_64"]
  android:
    arm64-v8a: ["--platforms=@toolchain//:android_arm64"]
    armeabi-v7a: ["--platforms=@toolchain//:android_arm"]
    x86_64: ["--platforms=@toolchain//:android_x86_64"]

targets:
  linux-x86_64:
    os: linux
    archs: [x86_64]
    max_glibc: 2.17
    libraries: &hello
      - label: //hello
        exports: [HelloVersion, HelloAnswer, HelloLength]
  linux-arm64:
    os: linux
    archs: [arm64]
    max_glibc: 2.17
    libraries: *hello
  windows-x86_64:
    os: windows
    archs: [x86_64]
    libraries: *hello
  macos:
    os: macos
    archs: [arm64, x86_64]
    min_os: 11.0
    libraries: *hello
  ios:
    os: ios
    archs: [arm64, sim-arm64, sim-x86_64]
    min_os: 12.0
    libraries: *hello
  android:
    os: android
    archs: [arm64-v8a, armeabi-v7a, x86_64]
    min_os: 26
    libraries: *hello

rules:
  - why: the upstream has no toolchain, so this recipe brings one that needs only LLVM
    compiler: llvm
    needs:
      llvm: { version: ">=17", prefer: 19.1.7 }
    repositories:
      toolchain: toolchain
      rules_cc: toolchain/stubs/rules_cc
      rules_java: toolchain/stubs/rules_java
      rules_java_builtin: toolchain/stubs/rules_java
    flags:
      - --extra_toolchains=@toolchain//:all
      - --incompatible_enable_cc_toolchain_resolution
      - --incompatible_strict_action_env
      - --action_env=LLVM_BIN
      - --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1
    headers: [hello/hello.h]

  - when: { version: ">=1.1" }
    cxx_std: 20
    why: answer.cc uses a concept

  - when: { os: android }
    flags: ["--linkopt=-Wl,-z,max-page-size=16384"]
    why: Google Play requires 16 KB pages

package:
  debug_postfix: d

bundles:
  unity: { package: com.example.hello }
  aar: { package: com.example.hello }
  xcframework: {}
