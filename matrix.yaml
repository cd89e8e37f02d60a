# TensorFlow Lite. docs/matrix.md explains every key, and docs/tflite.md this recipe.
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
      - &delegate-to-2-16
        when: { version: "<2.17" }
        label: //tensorflow/lite/delegates/gpu:delegate
        name: libtensorflowlite_gpu_delegate.so
        exports: &gpu-exports [TfLiteGpuDelegateV2Create, TfLiteGpuDelegateV2Delete, TfLiteGpuDelegateOptionsV2Default, TfLiteGpu*]
      - &delegate-from-2-17
        when: { version: ">=2.17" }
        label: //tensorflow/lite/delegates/gpu:delegate
        name: libtensorflowlite_gpu_delegate.so
        exports: [TfLiteGpuDelegateV2Create, TfLiteGpuDelegateV2Delete, TfLiteGpuDelegateOptionsV2Default, TfLiteGpu*, tflite_plugin_*]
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
      - name: tensorflow-lite.aar
        kind: aar
        label: //tensorflow/lite/java:libtensorflowlite_jni.so
        exports: *c-exports
        aar:
          - package: org.tensorflow.lite
            manifest: &manifest tensorflow/lite/java/AndroidManifest.xml
            java: ["//tensorflow/lite/java:java_runtime_srcs"]
            class_path: &java-folders
              - tensorflow/lite/java/src/main/java
              - tensorflow/lite/delegates/nnapi/java/src/main/java
              - tensorflow/lite/delegates/gpu/java/src/main/java
              - java_annotations # from patches/java-annotations.yaml
            proguard: &proguard [tensorflow/lite/java/proguard.flags]
            headers:
              - tensorflow/lite/builtin_ops.h
              - tensorflow/lite/c/c_api.h
              - tensorflow/lite/c/c_api_experimental.h
              - tensorflow/lite/c/c_api_types.h
              - tensorflow/lite/c/common.h
          - { when: { version: ">=2.10" }, headers: [tensorflow/lite/delegates/nnapi/nnapi_delegate_c_api.h] }
          - { when: { version: ">=2.14" }, headers: [tensorflow/lite/c/c_api_opaque.h] }
          - { when: { version: ">=2.19" }, headers: [tensorflow/lite/c/builtin_op_data.h] }
      # The Java classes that apps call are in an AAR of their own.
      - name: tensorflow-lite-api.aar
        kind: aar
        aar:
          - package: org.tensorflow.lite.api
            manifest: *manifest
            java: ["//tensorflow/lite/java:java_api_srcs"]
            class_path: *java-folders
            proguard: *proguard
          - { when: { version: ">=2.16" }, manifest: tensorflow/lite/java/AndroidManifestApi.xml }
    headers: *c-headers
  android-gpu:
    os: android
    archs: *abis
    opencl: true
    libraries:
      - *delegate-to-2-16
      - *delegate-from-2-17
      - label: //tensorflow/lite/delegates/gpu:gl_delegate
        name: libtensorflowlite_gpu_gl.so
        exports: [TfLiteGpuDelegateCreate, TfLiteGpuDelegateDelete, TfLiteGpuDelegateBindBufferToTensor, TfLiteG*]
      - name: tensorflow-lite-gpu.aar
        kind: aar
        label: //tensorflow/lite/java:libtensorflowlite_gpu_jni.so
        exports: *gpu-exports
        aar:
          - package: org.tensorflow.lite.gpu
            manifest: *manifest
            class_path: *java-folders
            headers: [tensorflow/lite/delegates/gpu/delegate.h]
          - when: { version: "<2.10" }
            java: &gpu-api-java ["//tensorflow/lite/delegates/gpu/java/src/main/java/org/tensorflow/lite/gpu:gpu_delegate"]
            proguard: *proguard
          - when: { version: ">=2.10" }
            java: ["//tensorflow/lite/delegates/gpu/java/src/main/java/org/tensorflow/lite/gpu:gpu_delegate_impl"]
          - { when: { version: ">=2.16" }, manifest: tensorflow/lite/java/AndroidManifestGpu.xml }
      - when: { version: ">=2.10" }
        name: tensorflow-lite-gpu-api.aar
        kind: aar
        aar:
          - package: org.tensorflow.lite.gpu.api
            manifest: tensorflow/lite/java/AndroidManifestGpu.xml
            java: *gpu-api-java
            class_path: *java-folders
            proguard: *proguard
          - { when: { version: ">=2.16" }, manifest: tensorflow/lite/java/AndroidManifestGpuApi.xml }
    headers: [tensorflow/lite/delegates/gpu/delegate.h, tensorflow/lite/delegates/gpu/gl_delegate.h]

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
  - when: { target: macos-metal, profile: release }
    flags: [--linkopt=-s, --strip=always]
    why: as above; a generated toolchain strips by itself
  - when: { os: [linux, android] }
    flags: [--host_copt=-O0]
    why: flatc reads a few schemas, which takes far less time than optimising it

  # Linux

  - when: { os: linux }
    toolchain: generated
    max_glibc: 2.28
    needs: { llvm: &llvm { version: "19", untried: ">=16, <19 || >=20", prefer: 19.1.7 } }
    why: it must load on RHEL 8 and Debian 10, whichever Linux builds it
  - when: { target: linux-arm64, version: "<2.14" }
    flags: [--cxxopt=--include=cstdint]
    why: the source uses uint32_t without that header, which this sysroot's libstdc++ 13 no longer brings in
  - when: { os: [linux, android], version: ">=2.20" }
    flags: [--repo_env=USE_HERMETIC_CC_TOOLCHAIN=0]
    why: upstream otherwise downloads a clang of its own
  - when: { os: [linux, android], profile: release }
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

  - when: { os: linux, version: ">=2.17", tool: { llvm: "<17" } }
    flags: [--define=xnn_enable_avxvnniint8=false]
    why: XNNPACK has these kernels for clang 17 and later

  # Windows

  - when: { os: windows, version: "<2.16" }
    toolchain: generated
    needs: { llvm: *llvm }
    why: Bazel before 6.3 cannot find Visual Studio 17.6 or later, and GitHub's runners have no older one
  - when: { os: windows, tool: { llvm: ">=16" } }
    flags:
      - --copt=-D_USE_MATH_DEFINES
      - --copt=-DWIN32_LEAN_AND_MEAN
      - --copt=-DNOGDI
      - --copt=-w
      - --host_copt=-O0
      - --define=tflite_with_ruy=true
    why: as in upstream's --config=windows, which only a Windows host gets, and as on Linux
  - when: { os: windows, version: ">=2.16" }
    runner: windows-2022
    needs: { msvc: { version: ">=16.9, <18", untried: ">=18", prefer: 17 } }
    flags: [--features=static_link_msvcrt]
    why: with a static C runtime, the DLL loads without the Visual C++ redistributable
  - when: { os: windows, version: ">=2.17" }
    cxx_std: 20
    why: operator.cc uses designated initializers
  - when: { os: windows, version: ">=2.17" }
    flags:
      - --define=xnn_enable_avx512amx=false
      - --define=xnn_enable_avx512bf16=false
      - --define=xnn_enable_avx512fp16=false
      - --define=xnn_enable_avxvnniint8=false
    why: Visual C++ rejects these kernels or compiles them empty, so XNNPACK's CMake build leaves them out too
  - when: { os: windows, version: ">=2.17", tool: { msvc: "<17.12" } }
    flags: [--define=xnn_enable_avx256skx=false, --define=xnn_enable_avx256vnni=false, --define=xnn_enable_avx256vnnigfni=false]
    why: as above, for older ones

  # Apple

  - when: { os: [macos, ios] }
    runner: macos-15
    needs: { xcode: { version: ">=14, <16.3", untried: ">=16.3", prefer: 16.2 } }
    why: Xcode 16.3 rejects the bundled zlib
  - when: { os: [macos, ios], version: "<2.21" }
    needs: { macos: { version: "<26" } }
    why: macOS 26 will not run the clang wrapper of Bazel before 6.6.0, or of apple_support before 1.19
  - when: { os: [macos, ios], tool: { xcode: ">=16.3" } }
    flags: [--copt=-Dfdopen=fdopen, --host_copt=-Dfdopen=fdopen]
    why: keeps the bundled zlib from redefining fdopen
  - when: { os: [macos, ios, android], version: ">=2.17" }
    flags: [--define=xnn_enable_avxvnniint8=false]
    why: the clang of older Xcodes and NDKs rejects -mavxvnniint8, so XNNPACK's CMake build leaves these kernels out too
  - when: { os: [macos, ios], version: ">=2.17", tool: { xcode: "<14.3" } }
    flags: [--define=xnn_enable_avx512amx=false, --define=xnn_enable_avx512bf16=false, --define=xnn_enable_avx512fp16=false]
    why: XNNPACK has these kernels for clang 15 and later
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
    toolchain: generated
    needs:
      ndk: { version: ">=26", prefer: 26.3.11579264 }
      jdk: { version: ">=11", prefer: 17 }
    why: with Slipway's toolchain one NDK serves every version, and no SDK is needed
  - when: { os: android }
    min_os: 26
    why: it serves Android 8.0 and later; before 2.16 the GPU delegate imports AHardwareBuffer, which came with that
  - when: { os: android }
    flags: [--noenable_platform_specific_config, --copt=-w, --define=with_xla_support=false]
    why: as in upstream's --config=android, which would also choose upstream's toolchain
  - when: { target: android-gpu }
    flags: [--copt=-fvisibility=hidden, --copt=-fno-exceptions]
    why: only the C API is exported, and the delegate, like the core, neither throws nor catches
  - when: { os: android, profile: release }
    flags: ["--linkopt=-Wl,--pack-dyn-relocs=android"]
    why: Android reads packed relocations from API level 23, and they make the library smaller

package:
  notices: true
  license_files: { fft2d: third_party/fft2d/LICENSE }
  licenses: { pthreadpool: BSD-2-Clause } # the copy that 2.19 uses has no licence file
  cmake_name: TensorFlowLite
  debug_postfix: d
  bundle_id_prefix: org.tensorflow
  rules:
    - when: { os: ios, version: ">=2.19" }
      privacy_manifest: tensorflow/lite/ios/{framework}.xcprivacy
    - when: { target: [linux-x86_64, linux-arm64, windows-x86_64, macos, ios, android] }
      header_languages: [c, c++]
    - when: { target: android-gpu }
      why: gl_delegate.h takes one macro from Abseil, whose headers would shadow an app's own if they shipped
      replace_in_headers:
        - { files: "*/gl_delegate.h", find: "#include \"absl/base/attributes.h\"\n", with: "" }
        - files: "*/gl_delegate.h"
          find: ABSL_DEPRECATED("Use TfLiteGpuDelegateV2Create defined in delegate.h instead.")
          with: __attribute__((deprecated("Use TfLiteGpuDelegateV2Create, in delegate.h")))
    - when: { target: android-gpu, profile: release }
      why: the release library lacks TfLiteGpuDelegateGetModelMetadata, and an app does not define the macro that says so
      replace_in_headers:
        - { files: "*/gl_delegate.h", find: "#ifndef TFLITE_GPU_BINARY_RELEASE", with: "#if 0  // Not in this build." }

debug:
  sources: [tensorflow/lite]

# How far each cell has been tried. docs/status.md has the method and the sources.
evidence:
  read: [{ version: &tried "2.9.1 || 2.10.0 || 2.13.0 || 2.14.0 || 2.15.0 || 2.16.1 || 2.17.0 || 2.19.0 || 2.20.0" }]
  analysed: [{ version: *tried, os: linux }]
  built:
    - { version: "2.9.1 || 2.10.0 || 2.13.0", target: linux-x86_64 }
    - { version: "2.13.0", target: android-gpu }
    - { version: "2.15.0", os: windows }
    - { version: "2.16.1", os: [linux, android] }
    # On trees that stand for these versions, and are no releases.
    - { version: "2.17.0 || 2.19.0 || 2.20.0", target: [linux-x86_64, linux-gpu, android, android-gpu] }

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
  aar:
    package: org.tensorflow.lite
    # The AARs' JNI libraries have the same code and the same C API. The GL delegate is an older form of the other.
    skip: [libtensorflowlite_c.so, libtensorflowlite_gpu_delegate.so, libtensorflowlite_gpu_gl.so]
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
