# TensorFlow Lite. docs/matrix.md explains every key, and docs/tflite.md what this recipe rests on.
name: tflite
description: TensorFlow Lite's C library and delegates

upstream:
  url: https://github.com/tensorflow/tensorflow/archive/refs/tags/v{version}.tar.gz
  git: https://github.com/tensorflow/tensorflow
  license: Apache-2.0
  default: 2.19.0
  versions:
    2.9.1: { bazel: 5.0.0, sha256: 6eaf86ead73e23988fe192da1db68f4d3828bcdd0f3a9dc195935e339c95dbdc }
    2.10.0: { bazel: 5.1.1, sha256: b5a1bb04c84b6fe1538377e5a1f649bb5d5f0b2e3625a3c526ff3a8af88633e8 }
    2.13.0: { bazel: 5.3.0, sha256: e58c939079588623e6fa1d054aec2f90f95018266e0a970fd353a5244f5173dc }
    2.14.0: { bazel: 6.1.0, sha256: ce357fd0728f0d1b0831d1653f475591662ec5bca736a94ff789e6b1944df19f }
    2.15.0: { bazel: 6.1.0, sha256: 9cec5acb0ecf2d47b16891f8bc5bc6fbfdffe1700bdadc0d9ebe27ea34f0c220 }
    2.16.1: { bazel: 6.5.0, sha256: c729e56efc945c6df08efe5c9f5b8b89329c7c91b8f40ad2bb3e13900bd4876d }
    2.17.0: { bazel: 6.5.0, sha256: 9cc4d5773b8ee910079baaecb4086d0c28939f024dd74b33fc5e64779b6533dc }
    2.18.0: { bazel: 6.5.0, sha256: d7876f4bb0235cac60eb6316392a7c48676729860da1ab659fb440379ad5186d }
    2.19.0: { bazel: 6.5.0, sha256: 4691b18e8c914cdf6759b80f1b3b7f3e17be41099607ed0143134f38836d058e }
    2.19.1: { bazel: 6.5.0, sha256: fcfb3e88ab3eebdbab98a03c869a4d2616d52ea166c8d8021de1ef921b47be8d }
    2.20.0: { bazel: 7.4.1, sha256: a640d1f97be316a09301dfc9347e3d929ad4d9a2336e3ca23c32c93b0ff7e5d0 }
    2.21.0: { bazel: 7.7.0, sha256: ef3568bb4865d6c1b2564fb5689c19b6b9a5311572cd1f2ff9198636a8520921 }

bazel_sha256:
  bazel-7.7.0-linux-x86_64: fe7e799cbc9140f986b063e06800a3d4c790525075c877d00a7112669824acbf
  bazel-7.7.0-darwin-arm64: 2533ddc8628a96d1da3c5e99f45442d30fec93ee724316fd9687c78e56a84049

platforms:
  macos:
    x86_64: [--config=macos, --cpu=darwin_x86_64, --macos_cpus=x86_64]
    arm64: [--config=macos_arm64, --macos_cpus=arm64]
  ios:
    arm64: [--config=ios_arm64]
    sim-arm64: [--config=ios_sim_arm64]
    sim-x86_64: [--config=ios_x86_64]
  android:
    arm64-v8a: [--config=android_arm64]
    armeabi-v7a: [--config=android_arm]
    x86_64: [--config=android_x86_64]

targets:
  linux-x86_64:
    os: linux
    archs: [x86_64]
    libraries: &desktop-library
      - label: //tensorflow/lite/c:tensorflowlite_c
        exports: &desktop-exports
          [TfLiteVersion, TfLiteModelCreate, TfLiteInterpreterCreate, TfLiteInterpreterInvoke, TfLiteXNNPackDelegateCreate]
    headers: &c-headers
      - tensorflow/lite/c/c_api.h
      - tensorflow/lite/c/c_api_experimental.h
      - tensorflow/lite/c/common.h
      - tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h
  linux-arm64:
    os: linux
    archs: [arm64]
    libraries: *desktop-library
    headers: *c-headers
  linux-gpu:
    os: linux
    archs: [x86_64]
    libraries:
      # Upstream's own shared library exports thousands of C++ symbols, so Slipway links this one.
      - label: //tensorflow/lite/delegates/gpu:delegate
        name: libtensorflowlite_gpu_delegate.so
        # The pattern is for `TfLite*` and, in the versions that have them, `tflite_plugin_*`.
        exports: [TfLiteGpuDelegateV2Create, TfLiteGpuDelegateV2Delete, TfLiteGpuDelegateOptionsV2Default, "?f?ite*"]
    headers: [tensorflow/lite/delegates/gpu/delegate.h]
    system_libraries: [libEGL.so.1, libGLESv2.so.2]
  windows-x86_64:
    os: windows
    archs: [x86_64]
    libraries:
      # The label without `.dll` is a filegroup, which passes on neither the import library nor the PDB.
      - { label: "//tensorflow/lite/c:tensorflowlite_c.dll", exports: *desktop-exports }
    headers: *c-headers
  macos:
    os: macos
    archs: [x86_64, arm64]
    min_os: 11.0
    libraries: *desktop-library
    headers: *c-headers
  macos-metal:
    os: macos
    archs: [x86_64, arm64]
    min_os: 12.0
    libraries:
      - label: //tensorflow/lite/delegates/gpu:tensorflow_lite_gpu_dylib
        name: libtensorflowlite_metal_delegate.dylib
        exports: &metal-exports [TFLGpuDelegateCreate, TFLGpuDelegateDelete, TFLGpuDelegateOptionsDefault]
    headers: [tensorflow/lite/delegates/gpu/metal_delegate.h]
  ios:
    os: ios
    archs: &ios-archs [arm64, sim-arm64, sim-x86_64]
    libraries:
      - label: //tensorflow/lite/ios:TensorFlowLiteC_framework
        kind: framework
        exports: &c-exports [TfLiteVersion, TfLiteModelCreate, TfLiteInterpreterCreate, TfLiteInterpreterInvoke]
    headers: *c-headers
  ios-metal:
    os: ios
    archs: *ios-archs
    libraries:
      - { label: "//tensorflow/lite/ios:TensorFlowLiteCMetal_framework", kind: framework, exports: *metal-exports }
    headers: [tensorflow/lite/delegates/gpu/metal_delegate.h]
  ios-coreml:
    os: ios
    archs: *ios-archs
    libraries:
      - label: //tensorflow/lite/ios:TensorFlowLiteCCoreML_framework
        kind: framework
        exports: [TfLiteCoreMlDelegateCreate, TfLiteCoreMlDelegateDelete]
    headers: [tensorflow/lite/delegates/coreml/coreml_delegate.h]
  android:
    os: android
    archs: &abis [arm64-v8a, armeabi-v7a, x86_64]
    libraries:
      - { label: "//tensorflow/lite/c:tensorflowlite_c", exports: *c-exports }
      - label: //tensorflow/lite/java:tensorflow-lite
        kind: aar
        exports: *c-exports
        # The dexer's two defines are for build-tools 31, which has d8 but no dx.jar.
        flags: &aar-flags
          - --host_crosstool_top=@bazel_tools//tools/cpp:toolchain
          - --define=android_dexmerger_tool=d8_dexmerger
          - --define=android_incremental_dexing_tool=d8_dexbuilder
      # The Java classes that apps call are in an AAR of their own.
      - { label: "//tensorflow/lite/java:tensorflow-lite-api", kind: aar, flags: *aar-flags }
    headers: *c-headers
  android-gpu:
    os: android
    archs: *abis
    opencl: true
    libraries:
      - when: &gpu-builds { version: "<2.17 || >=2.18" }
        label: //tensorflow/lite/delegates/gpu:libtensorflowlite_gpu_delegate.so
        exports: &gpu-exports [TfLiteGpuDelegateV2Create, TfLiteGpuDelegateV2Delete, TfLiteGpuDelegateOptionsV2Default]
        flags: [--copt=-fvisibility=hidden]
      - when: *gpu-builds
        label: //tensorflow/lite/delegates/gpu:libtensorflowlite_gpu_gl.so
        exports: [TfLiteGpuDelegateCreate, TfLiteGpuDelegateDelete, TfLiteGpuDelegateBindBufferToTensor]
        flags: [--copt=-fvisibility=hidden]
      - when: *gpu-builds
        label: //tensorflow/lite/java:tensorflow-lite-gpu
        kind: aar
        exports: *gpu-exports
        flags: *aar-flags
      - when: { version: ">=2.10, <2.17 || >=2.18" }
        label: //tensorflow/lite/java:tensorflow-lite-gpu-api
        kind: aar
        flags: *aar-flags
      - when: { version: "2.17" }
        kind: aar
        name: tensorflow-lite-gpu.aar
        exports: *gpu-exports
        prebuilt:
          maven: com.google.ai.edge.litert:litert-gpu:1.4.0
          # sha256: no checksum is known. Download the file, check it, and pin it here.
          why: 2.17's GPU delegate does not build, so this is LiteRT's, in its first release with 16 KB pages
      - when: { version: "2.17" }
        kind: aar
        name: tensorflow-lite-gpu-api.aar
        prebuilt:
          maven: com.google.ai.edge.litert:litert-gpu-api:1.4.0
          # sha256: as above.
          why: these are the Java classes of LiteRT's GPU delegate
    headers: [tensorflow/lite/delegates/gpu/delegate.h]

rules:
  # Every target

  - disk_gb: 10 # an estimate
    runner: ubuntu-24.04
    why: Bazel fetches LLVM's source even for Lite
  - when: { version: "<2.11" }
    needs: { python: { version: ">=3.7, <3.11", prefer: 3.10 }, numpy: {} }
    why: the workspace is configured with the host's Python
  - when: { version: ">=2.11, <2.14" }
    needs: { python: { version: ">=3.8, <3.12", prefer: 3.11 }, numpy: {} }
    why: the workspace is configured with the host's Python
  - when: { version: ">=2.14" }
    needs: { python: { version: ">=3.9", prefer: 3.11 } }
    env: { TF_PYTHON_VERSION: "3.11", HERMETIC_PYTHON_VERSION: "3.11" }
    why: Bazel downloads its own Python, which must be one that has a lock file
  - when: { target: [linux-x86_64, linux-arm64, windows-x86_64, macos] }
    flags: [--define=tflite_with_xnnpack=true]
    why: XNNPACK has the fast CPU kernels
  - when: { target: &with-operators [linux-x86_64, linux-arm64, windows-x86_64, macos, ios, android] }
    operator_registry: tensorflow/lite/core/kernels/register.cc
    why: the manifest records the operators that it lists, and `models` takes the others out of it
  - when: { target: *with-operators, version: "<2.12" }
    operator_registry: tensorflow/lite/kernels/register.cc
    why: it was here
  - when: { target: [android*, ios*, macos-metal], version: ">=2.10" }
    cxx_std: 17
    why: the cross toolchains default to an older standard
  - when: { target: [android-gpu, linux-gpu, macos-metal], profile: release }
    flags: [--copt=-Os, --copt=-DTFLITE_GPU_BINARY_RELEASE]
    why: GPU delegates are built for size
  - when: { target: [android-gpu, macos-metal], profile: release }
    flags: [--linkopt=-s, --strip=always]
    why: as above; a generated toolchain strips by itself

  # Linux

  - when: { os: linux }
    toolchain: generated
    max_glibc: 2.28
    needs: { llvm: { version: "19", untried: ">=16, <19 || >=20", prefer: 19.1.7 } }
    why: it must load on RHEL 8 and Debian 10, whichever Linux builds it
  - when: { target: linux-arm64, version: "<2.14" }
    flags: [--cxxopt=--include=cstdint]
    why: the source uses uint32_t without that header, which this sysroot's libstdc++ 13 no longer brings in
  - when: { os: linux, version: ">=2.20" }
    flags: [--repo_env=USE_HERMETIC_CC_TOOLCHAIN=0]
    why: upstream otherwise downloads a clang of its own
  - when: { os: linux, profile: release }
    flags: ["--linkopt=-Wl,--icf=all"]
    why: folding identical functions makes the library smaller; docs/performance.md has the figures
  - when: { target: linux-x86_64 }
    flags: [--define=tflite_with_ruy=true]
    why: with ruy in place of Eigen and gemmlowp, as on arm64, the library is smaller and float models are faster
  - when: { target: linux-gpu }
    needs: { egl: {} }
    flags:
      - --copt=-DMESA_EGL_NO_X11_HEADERS
      - --copt=-DEGL_NO_X11
      - --linkopt=-lEGL
      - --linkopt=-lGLESv2
    why: it uses EGL without X11, and upstream links the GL libraries only on Android

  # Windows

  - when: { os: windows }
    runner: windows-2022
    needs: { msvc: { version: ">=16.9, <18", untried: ">=18", prefer: 17 } }
    flags: [--features=static_link_msvcrt]
    why: with a static C runtime, the DLL loads without the Visual C++ redistributable
  - when: { os: windows, version: "<2.16" }
    needs: { msvc: { version: ">=16, <17.6", prefer: 16 } }
    runner: none
    why: Bazel before 6.3 cannot find Visual Studio 17.6 or later, and GitHub's runners have no older one
  - when: { os: windows, version: ">=2.17" }
    cxx_std: 20
    why: operator.cc uses designated initializers

  # Apple

  - when: { os: [macos, ios] }
    runner: macos-15
    needs:
      xcode: { version: ">=14, <16.3", untried: ">=16.3", prefer: 16.2 }
      macos: { version: "<26" }
    why: Xcode 16.3 rejects the bundled zlib, and macOS 26 will not run Bazel's clang wrapper
  - when: { os: [macos, ios], tool: { xcode: ">=16.3" } }
    flags: [--copt=-Dfdopen=fdopen, --host_copt=-Dfdopen=fdopen]
    why: keeps the bundled zlib from redefining fdopen
  - when: { os: macos }
    flags: ["--linkopt=-Wl,-headerpad_max_install_names"]
    why: packaging rewrites the install name
  - when: { target: macos, arch: x86_64, version: "<2.14" }
    flags: [--cpu=darwin]
    why: the bundled cpuinfo knows an Intel Mac only by this name
  - when: { os: macos, arch: x86_64, version: ">=2.20" }
    flags: ["--platforms=@build_bazel_apple_support//platforms:darwin_x86_64"]
    why: upstream selects by platform, and would take that of an Apple silicon host
  - when: { target: macos-metal }
    flags: [--apple_platform_type=macos, --copt=-fvisibility=default]
    why: the delegate is otherwise built for iOS, with its functions hidden
  - when: { os: ios }
    min_os: 12.0
    why: the Metal delegate uses any_cast, which iOS has from 12

  # Android. `min_os` is the API level; `ndk` is the NDK's revision, a different number.

  - when: { os: android }
    min_os: 26
    why: the GPU delegate uses AHardwareBuffer, which Android has from API level 26
  - when: { os: android }
    flags: ["--linkopt=-Wl,-z,max-page-size=16384", "--linkopt=-Wl,-z,common-page-size=16384"]
    why: Google Play requires 16 KB pages, and upstream sets them for only some libraries
  - when: { os: android }
    needs:
      android-platform: { version: ">=31, <35", untried: ">=35", prefer: 31 }
      android-build-tools: { version: "31", untried: ">=32", prefer: 31.0.0 }
      jdk: { version: ">=11", prefer: 17 }
    why: the AAR's manifest needs build-tools 31, whose aapt2 cannot read platforms from 35
  - when: { os: android, version: "<2.15" }
    needs: { ndk: { version: ">=19, <22", prefer: 21.4.7075529 } }
    why: Bazel's own NDK rule needs the platforms folder, which r22 dropped
  - when: { os: android, version: ">=2.15, <2.18" }
    needs: { ndk: { version: ">=19, <22 || >=25, <25.2", prefer: 25.1.8937393 } }
    why: from r25 the pinned rules_android_ndk takes over, and it looks for clang 14.0.6, which r25c and later lack
  - when: { os: android, version: ">=2.18" }
    needs: { ndk: { version: ">=19, <22 || 25", untried: ">=26", prefer: 25.1.8937393 } }
    why: upstream supports r19 to r21 and r25, and builds with r25b
  - when: { os: android, version: "<2.11" }
    flags: [--dynamic_mode=off]
    why: the libraries can otherwise need libc++_shared.so
  - when: { os: android, version: ">=2.20" }
    flags:
      - --noincompatible_enable_cc_toolchain_resolution
      - --noincompatible_enable_android_toolchain_resolution
      - --repo_env=USE_HERMETIC_CC_TOOLCHAIN=0
      - --platform_mappings=android_platform_mappings
    why: an AAR picks its ABIs by --cpu, while upstream selects by platform; see patches/android-platform-mappings.yaml
  - when: { arch: [arm64, arm], version: ">=2.14", tool: { ndk: "<22" } }
    flags: [--define=xnn_enable_arm_i8mm=false, --define=xnn_enable_arm_bf16=false]
    why: NDK r21's clang 9 lacks these instructions
  - when: { arch: [arm64, arm], version: "2.15", tool: { ndk: "<22" } }
    flags: [--define=xnn_enable_arm_fp16=false]
    why: NDK r21 cannot compile 2.15's half-precision kernels
  - when: { arch: x86_64, version: ">=2.15", tool: { ndk: "<22" } }
    flags: [--define=xnn_enable_avxvnni=false, --define=xnn_enable_avx512amx=false, --define=xnn_enable_avx512fp16=false]
    why: NDK r21's clang 9 lacks these instructions
  - when: { arch: x86_64, version: ">=2.18", tool: { ndk: "<26" } }
    flags: [--define=xnn_enable_avxvnniint8=false]
    why: clang has -mavxvnniint8 from 16, and NDK r25's is 14
  - when: { target: android-gpu, version: "<2.17 || >=2.18" }
    headers: [tensorflow/lite/delegates/gpu/gl_delegate.h]
    why: the GL delegate ships only where it is built
  - when: { target: android-gpu, version: "2.21" }
    refuse: true
    why: the only known build of this delegate is from a fork whose changes are unknown

  # What each recipe rests on, from the weakest to the strongest. All else is untried. docs/status.md has the method.

  - when: { version: "2.17.0 || 2.19.0", target: &dena-targets [linux-x86_64, linux-arm64, windows-x86_64, macos*, ios*] }
    evidence: "a peer's build: DeNA/tflite-runtime-builder"
    why: its workflow at these tags, and asus4's fork of it for 2.17
  - when: { version: "2.17.0 || 2.19.0", os: android }
    evidence: "a peer's build with NDK r21: DeNA/tflite-runtime-builder"
    why: as above
  - when: { version: "2.17", target: android-gpu }
    evidence: "untried: prebuilt by Google as LiteRT"
    why: it is not a build of this source

  - when: { version: &tags-read "2.9.1 || 2.10.0 || 2.13.0 || 2.14.0 || 2.15.0 || 2.16.1" }
    evidence: read against the source only
    why: its patches apply, and its labels, configs, exports and headers are there
  - when: { version: "2.21.0" }
    evidence: read against a tree from before 2.21, which is no release
    why: as above
  - when: { version: &asus4-tags "2.9.1 || 2.10.0 || 2.13.0", target: [windows-x86_64, macos*] }
    evidence: "read against the source; a peer's build: asus4/tf-lite-unity-sample"
    why: its script and patches at these tags
  - when: { version: *asus4-tags, os: ios }
    evidence: "read against the source; a peer's build for devices: asus4/tf-lite-unity-sample"
    why: as above
  - when: { version: "2.15.0", target: *dena-targets }
    evidence: "read against the source; a peer's build: DeNA/tflite-runtime-builder"
    why: its workflow at this tag

  - when: { version: *tags-read, os: linux }
    evidence: analysed by Bazel, not compiled
    why: slipway analyse passed
  - when: { version: *tags-read, os: android }
    evidence: analysed by Bazel with a made-up NDK, not compiled
    why: as above
  - when: { version: "2.21.0", os: linux }
    evidence: analysed by Bazel, on a tree from before 2.21, which is no release
    why: as above
  - when: { version: "2.21.0", os: android }
    evidence: analysed by Bazel with a made-up NDK, on a tree from before 2.21, which is no release
    why: as above

  - when: { version: "2.9.1 || 2.10.0", target: linux-x86_64 }
    evidence: built by Slipway with LLVM 19 at -O0 and Bazel 5.4.1; repositories that Lite only loads were empty
    why: it passed the audit and loaded
  - when: { version: "2.13.0", target: linux-x86_64 }
    evidence: built by Slipway with LLVM 19 and Bazel 5.4.1; repositories that Lite only loads were empty
    why: as above
  - when: { version: "2.16.1", os: linux }
    evidence: built by Slipway with LLVM 19; repositories that Lite only loads were empty
    why: as above
  - when: { version: "2.21.0", target: linux-x86_64 }
    evidence: >-
      built by Slipway with LLVM 19 and Bazel 7.4.1, from a tree from before 2.21, which is no release;
      repositories that Lite only loads were empty
    why: as above

package:
  notices: true
  license_files: { fft2d: third_party/fft2d/LICENSE }
  cmake_name: TensorFlowLite
  debug_postfix: d
  bundle_id_prefix: org.tensorflow
  rules:
    - when: { os: ios, version: ">=2.19" }
      privacy_manifest: tensorflow/lite/ios/{framework}.xcprivacy
    - when: { target: [linux-x86_64, linux-arm64, windows-x86_64, macos, ios, android] }
      header_languages: [c, c++]
    - when: { target: android-gpu, version: "<2.17 || >=2.18" }
      why: gl_delegate.h takes one macro from Abseil, whose headers would shadow an app's own if they shipped
      replace_in_headers:
        - { files: "*/gl_delegate.h", find: "#include \"absl/base/attributes.h\"\n", with: "" }
        - files: "*/gl_delegate.h"
          find: ABSL_DEPRECATED("Use TfLiteGpuDelegateV2Create defined in delegate.h instead.")
          with: __attribute__((deprecated("Use TfLiteGpuDelegateV2Create, in delegate.h")))

debug:
  sources: [tensorflow/lite]

bundles:
  unity:
    package: com.github.asus4.tflite # the package whose bindings these names suit; use your own
    display_name: TensorFlow Lite
    # In that package's repository, these keys release its three packages together. docs/unity.md has the steps.
    #   folder: Packages/com.github.asus4.tflite
    #   companions: [{ folder: Packages/com.github.asus4.tflite.common }, { folder: Packages/com.github.asus4.mediapipe }]
    #   version: release
    #   replace_only: true
    # Those bindings import these from the GPU delegate. Upstream has the first only in the GL one, and lacks the others.
    optional_imports: [TfLiteGpuDelegateBindBufferToTensor, TfLiteGpuDelegateV2BindInputBuffer, TfLiteGpuDelegateV2BindOutputBuffer]
    plugins:
      - { file: tensorflowlite_c.dll, name: libtensorflowlite_c.dll }
      # On Android the bindings load the libraries inside the AARs.
      - { when: { os: android }, file: libtensorflowlite_c.so, skip: true }
      - { when: { os: android }, file: libtensorflowlite_gpu_delegate.so, skip: true }
      # The bindings call no Java.
      - { file: "*-api.aar", skip: true }
      - { file: TensorFlowLiteCMetal.framework, frameworks: [Metal] }
      - { file: TensorFlowLiteCCoreML.framework, frameworks: [CoreML] }
  aar: { package: org.tensorflow.lite }
  maven:
    group: com.example.tflite # use your own
    artifacts:
      tensorflow-lite-api: { files: tensorflow-lite-api.aar }
      tensorflow-lite: { files: tensorflow-lite.aar, depends: tensorflow-lite-api }
      tensorflow-lite-gpu-api: { when: { version: ">=2.10" }, files: tensorflow-lite-gpu-api.aar, depends: tensorflow-lite-api }
      tensorflow-lite-gpu:
        files: tensorflow-lite-gpu.aar
        depends: [tensorflow-lite, tensorflow-lite-api, tensorflow-lite-gpu-api]
  xcframework:
    frameworks:
      TensorFlowLiteC: [TensorFlowLiteC.framework, libtensorflowlite_c.dylib]
      TensorFlowLiteCMetal: [TensorFlowLiteCMetal.framework, libtensorflowlite_metal_delegate.dylib]
      TensorFlowLiteCCoreML: [TensorFlowLiteCCoreML.framework]
    # A delegate is of no use alone, but has its own copy of each function of the core that it calls.
    link:
      - { xcframework: [TensorFlowLiteCMetal, TensorFlowLiteCCoreML], depends: TensorFlowLiteC }

# A release goes to the GitHub repository that runs the workflow. Its packages go further only if you say where.
# publish:
#   npm: { registry: https://npm.example.com }
#   maven: { repository: https://maven.example.com/releases }

# Without `signing`, Apple's libraries have ad hoc signatures and the DLL has none. docs/signing.md has the commands.
