when: { target: macos-metal, version: "2.9" }
why: cpuinfo knows an Intel Mac as darwin, but Apple's Bazel rules call it darwin_x86_64
replace:
  - file: third_party/cpuinfo/cpuinfo.BUILD
    find: '"cpu": "darwin",'
    with: '"cpu": "darwin_x86_64",'
