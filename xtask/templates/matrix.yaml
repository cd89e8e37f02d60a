# yaml-language-server: $schema=schemas/matrix.schema.json
#
# `slipway plan` shows what this recipe would do, and `slipway build` does it.
name: @NAME@

upstream:
  # license: Apache-2.0        # an SPDX expression
  # license_file: LICENSE      # it ships in every archive

  # Each version's source is a folder (`path`), an archive (`sha256`) or a git tag (`ref`).
  # url: https://example.com/project/archive/v{version}.tar.gz
  # git: https://example.com/project.git
  versions:
    @VERSION@: { path: @SOURCE@, bazel: @BAZEL@ }

# One archive each. `build` takes those that this host can build.
targets:
  linux-x86_64:
    os: linux
    archs: [x86_64]
    max_glibc: 2.28            # picks the sysroot, down to 2.17
    libraries: &libraries
      - label: @LABEL@
        # exports: ["my_*", "my::*"] # a cc_library exports only these
        # kind: static         # or executable
    # headers: [include/api.h] # they ship with all that they include; default: a cc_library's hdrs
  linux-arm64: { os: linux, archs: [arm64], max_glibc: 2.28, libraries: *libraries }
  windows-x86_64: { os: windows, archs: [x86_64], libraries: *libraries }
  macos: { os: macos, archs: [arm64], min_os: 11.0, libraries: *libraries }

# Rules add settings to the targets that `when` selects, in order.
rules:
  - when: { os: [linux, windows] }
    toolchain: generated
    why: one Linux host builds all three. This DLL is MinGW's, so Visual C++ can call a C API in it, but no C++ one
  # - when: { os: windows, version: ">=2.0" }
  #   cxx_std: 20
  #   flags: [--define=fast_math=true]
  #   why: parser.cc uses designated initializers

# Fixes to the upstream go in patches/. `slipway patches edit` and `slipway patches new NAME` write them.
