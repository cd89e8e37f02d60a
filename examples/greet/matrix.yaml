# A plain `cc_library`, for five systems. `slipway init` writes such a matrix for yours.
name: greet
upstream:
  license: Apache-2.0
  versions:
    1.1.0: { path: upstream, bazel: 7.4.1 }
targets:
  linux-x86_64:
    os: linux
    archs: [x86_64]
    libraries: &libraries
      - { label: "//:greet", exports: [greet] }
  linux-arm64: { os: linux, archs: [arm64], libraries: *libraries }
  windows-x86_64: { os: windows, archs: [x86_64], libraries: *libraries }
  macos: { os: macos, archs: [x86_64, arm64], libraries: *libraries }
  ios: { os: ios, archs: [arm64, sim-arm64, sim-x86_64], libraries: *libraries }
  android: { os: android, archs: [arm64-v8a, armeabi-v7a, x86_64], libraries: *libraries }
rules:
  - toolchain: generated
    why: Slipway gives Bazel each system's compiler
