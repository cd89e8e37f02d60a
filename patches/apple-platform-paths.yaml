when: { os: [macos, ios], version: ">=2.20, <2.22" }
why: .bazelrc names a package that the pinned apple_support lacks (fixed upstream by pull request 106143)
maybe_fixed: true
replace:
  - file: .bazelrc
    find: "@build_bazel_apple_support//configs/platforms:"
    with: "@build_bazel_apple_support//platforms:"
    count: 5
