# What the recipe's runners have, by the inventories of actions/runner-images for August 2026.
# The first of each list is the default.
ubuntu-24.04:
  python: 3.12.3
  jdk: ["17", "8", "11", "21", "25"]
  ndk: [27.3.13750724, 28.2.13676358, 29.0.14206865]
  build_tools: [34.0.0, 35.0.0, 35.0.1, 36.0.0, 36.1.0, 37.0.0]
  platforms:
    ["34", 34-ext12, "35", 35-ext14, 35-ext15, "36", 36-ext18, 36-ext19, "36.1", "37.0", "37.1", 37.2-beta3]
macos-15:
  macos: 15.7.7
  xcode: ["16.4", "16.0", "16.1", "16.2", "16.3", 26.0.1, "26.2", "26.3"]
  python: 3.14.6
  jdk: ["21"]
windows-2022:
  msvc_toolsets: [14.44.35207, 14.29.30133]
  python: 3.12.10
