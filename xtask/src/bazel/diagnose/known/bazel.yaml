# Bazel's version, flags and files.

- id: bazel-version
  line: (project you're trying to build requires Bazel|Current Bazel version is .*expected at least) (?<version>[0-9.]*[0-9])
  cause: This source needs Bazel ${version}.
  fix: "Under `upstream.versions` in matrix.yaml, give this version `bazel: ${version}`."

- id: bazel-version
  line: (downgrade your bazel installation to version|expected at most) (?<version>[0-9.]*[0-9])
  cause: This Bazel is too new for the source, which needs ${version} or older.
  fix: &pin "Under `upstream.versions` in matrix.yaml, give this version `bazel: ${version}`."

- id: bazel-version
  line: upgrade your bazel installation to version (?<version>[0-9.]*[0-9])
  cause: This Bazel is too old for the source, which needs ${version} or newer.
  fix: *pin

- id: unknown-flag
  line: "(:: Unrecognized option|ERROR: Unrecognized option|Unknown startup option): '?(?<flag>[^'\\s]+)"
  cause: This Bazel has no option `${flag}`. It is misspelt, or belongs to an older or newer Bazel.
  fix: |
    `slipway plan` shows where each flag comes from. Correct it, or limit its rule with `when: { version: RANGE }`.
    If it is in the source's .bazelrc, use the Bazel version in the source's .bazelversion.

- id: unknown-config
  line: Config value '?(?<config>[^'\s]+)'? is not defined in any \.rc file
  cause: This version's .bazelrc has no configuration `${config}`.
  fix: "`slipway plan` shows where `--config=${config}` comes from. Correct it, or limit its rule with `when: { version: RANGE }`."

- id: bazelrc
  line: "Invalid import declaration in \\S+ file .*: '(try-)?import \\S+ [^'\\s]"
  cause: An `import` line in a .bazelrc has a path with a space, and no quotes around it.
  fix: Quote the path, write it from %workspace%, or move the source to a folder without spaces.

- id: interrupted
  line: "ERROR: (build|command) interrupted|Bazel caught (interrupt|terminate) signal"
  cause: Bazel was stopped by a signal, from Ctrl-C or from a limit on the job's time.
  fix: Build again; what was finished is kept. In CI, raise the job's time limit or use a remote cache.

- id: select-ambiguous
  line: 'Illegal ambiguous match on configurable attribute "(?<attribute>[^"]+)" in (?<label>\S*[^\s:])'
  cause: Two conditions of the select for `${attribute}` in `${label}` both hold, so the flags describe two systems.
  fix: |
    Often one reads --cpu and the other --platforms: give both under
    `platforms` in matrix.yaml. For an AAR, whose ABIs set only --cpu, add a file of platform mappings with a patch.

- id: select-no-match
  line: '[Cc]onfigurable attribute "(?<attribute>[^"]+)"( in \S+)? doesn''t match this configuration'
  cause: No condition of the select for `${attribute}` holds, so it does not know this system by these flags.
  fix: |
    Give the flags that one of the conditions reads (--cpu, --platforms or a
    --define) under `platforms` in matrix.yaml, or add a condition with a patch.
