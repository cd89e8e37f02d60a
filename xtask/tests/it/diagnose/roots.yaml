# Logs whose cause is not known, written for these tests. `line` is the one to show, and `phase` is where it stopped.

- name: a Starlark traceback, with the cause at its end
  log: |
    ERROR: Traceback (most recent call last):
    	File "/w/a.bzl", line 6, column 7, in <toplevel>
    		check("error: not this")
    Error in fail: no luck
    ERROR: error loading package 'a': initialization of module 'a.bzl' failed
  line: "Error in fail: no luck"
  phase: loading
- name: a rule quotes the program that it ran
  log: |
    ERROR: An error occurred during the fetch of repository 'probe':
       Traceback (most recent call last):
    	File "/w/a.bzl", line 6, column 7, in run
    		fail(
    Error in fail: Repository command failed
    Traceback (most recent call last):
      File "<string>", line 1, in <module>
    KeyError: 'lib'
  line: "KeyError: 'lib'"
  phase: fetch
- name: the log begins inside a traceback
  log: |
    Error in template: no luck
    ERROR: /w/BUILD:1:2: //:a depends on @b//:c in repository @b which failed to fetch. no such package '@b//': see above
  line: "Error in template: no luck"
  phase: fetch
- name: a warning and a mirror's failure come first
  log: |
    WARNING: Download from https://mirror.example/a.zip failed: GET returned 404 Not Found
    ERROR: /w/BUILD:1:2: Compiling a.cc failed: (Exit 1): gcc failed: error executing command
    a.cc:1:2: warning: a: error: is odd
    a.cc:3:4: error: no luck
  line: "a.cc:3:4: error: no luck"
  phase: action
- name: the terminal broke the heading
  log: |
    ERROR: /w/BUILD:1:2: C++ compilation of rule '//a:lo
    ng' failed (Exit 1): gcc failed: error executing command
    a.cc:3:4: error: no luck
  line: "a.cc:3:4: error: no luck"
  phase: action
- name: an early Bazel prints the output before the heading
  log: |
    INFO: From Executing genrule //:a [for host]:
    the probe failed twice.
    ERROR: /w/BUILD:1:2: Executing genrule //:a failed: bash failed: error executing command
  line: the probe failed twice.
  phase: action
- name: a tool's words have no form of an error, and are indented
  log: |
    ERROR: /w/BUILD:1:2: Packing a.jar failed: (Exit 1): pack failed: error executing command
      (cd /o && \
      bazel-out/pack --on error --out a.jar)
      pack: this is not supported here
  line: "pack: this is not supported here"
  phase: action
- name: pasted in bold, with a summary after it
  log: |
    **ERROR: /w/WORKSPACE:1:2: no luck
    ERROR: error loading package 'external': Failed to parse WORKSPACE file
  line: "ERROR: /w/WORKSPACE:1:2: no luck"
  phase: loading
- name: pasted with the colours' remains
  log: "[31m[1mERROR: [0m/w/BUILD:1:2: in genrule rule //:a: no luck"
  line: "ERROR: /w/BUILD:1:2: in genrule rule //:a: no luck"
  phase: analysis
- name: the client stops before the server starts
  log: |
    [INFO 10:20:30.400 src/main/cpp/rc_file.cc:56] Parsing the RcFile /w/.bazelrc
    [FATAL 10:20:30.401 src/main/cpp/blaze.cc:1100] no luck
  line: "[FATAL 10:20:30.401 src/main/cpp/blaze.cc:1100] no luck"
  phase: startup
- name: an editor wrapped the heading twice
  log: |
    > ERROR: /w/BUILD:1:2:
    > in genrule rule
    > //:a: no luck
  line: "ERROR: /w/BUILD:1:2: in genrule rule //:a: no luck"
  phase: analysis
