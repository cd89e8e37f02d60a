when: { os: [macos, ios], version: "2.21" }
why: apple_support 1.24.5 counts on a newer rules_cc to list Objective-C's actions, which otherwise get no DEVELOPER_DIR
repository: build_bazel_apple_support
replace:
  - file: crosstool/cc_toolchain_config.bzl
    find: ACTION_NAME_GROUPS.all_cc_compile_actions
    with: _COMPILE_ACTIONS
    count: 4
  - file: crosstool/cc_toolchain_config.bzl
    find: "_DYNAMIC_LINK_ACTIONS = ACTION_NAME_GROUPS.cc_link_executable_actions"
    with: |-
      _COMPILE_ACTIONS = ACTION_NAME_GROUPS.all_cc_compile_actions + [ACTION_NAMES.objc_compile, ACTION_NAMES.objcpp_compile]
      _DYNAMIC_LINK_ACTIONS = [ACTION_NAMES.objc_executable] + ACTION_NAME_GROUPS.cc_link_executable_actions
