when: { os: [linux, android], version: "2.10" }
why: FlatBuffers 2.0 assigns to a const member in a template that nothing uses, which clang rejects from 19
repository: flatbuffers
replace:
  - file: include/flatbuffers/stl_emulation.h
    find: "const size_type count_;"
    with: "size_type count_;"
