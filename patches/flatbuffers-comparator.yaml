when: { os: [linux, android], version: "2.9" }
why: FlatBuffers 1.12 calls a deleted operator in a template that nothing uses, which clang rejects from 19
repository: flatbuffers
replace:
  - file: include/flatbuffers/flatbuffers.h
    find: "      buf_ = other.buf_;\n      return *this;"
    with: "      return *this;"
