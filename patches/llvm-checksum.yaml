when: { version: "2.21.0" }
why: GitHub now serves other bytes for the pinned commit of LLVM, and the mirror has lost its copy
replace:
  - file: third_party/xla/third_party/llvm/workspace.bzl
    find: 3f986184ee126677dbd77edb16d6b82c057ec869fefd7a9871979941e52e837a
    with: 00b1077e029fa57e6f2d9ac24936a49acf23ebc051b04f487131116258be6248
