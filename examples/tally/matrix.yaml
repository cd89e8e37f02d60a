# A C++ library with a dependency, threads and exceptions. Its BUILD file has only a private `cc_library`.
name: tally
upstream:
  license: Apache-2.0
  versions:
    2025-08-12: { path: upstream, bazel: 7.4.1 }
targets:
  linux-x86_64:
    os: linux
    archs: [x86_64]
    max_glibc: 2.17
    libraries: &libraries
      - { label: "//:tally", exports: ["tally::*", "tally_*"] }
      - { label: "//:tally", kind: static }
      - { label: "//:tally-cli", kind: executable }
  linux-arm64: { os: linux, archs: [arm64], max_glibc: 2.28, libraries: *libraries }
  windows-x86_64: { os: windows, archs: [x86_64], libraries: *libraries }
rules:
  - toolchain: generated
    repositories: { digits: digits }
    why: one Linux host builds every target
package:
  rules:
    - consumer: consumer.cc
