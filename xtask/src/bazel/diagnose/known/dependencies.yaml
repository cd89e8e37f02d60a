# What the source expects of the machine: libraries, Python, Java and CUDA.

- id: egl-headers
  line: "(?<header>(EGL|GLES[23]?|KHR)/\\w+\\.h)(: No such file|' file not found)"
  cause: The GPU delegate needs ${header}, and the EGL and OpenGL ES headers are not installed.
  fix: |
    On Debian and Ubuntu:
      sudo apt-get install libegl1-mesa-dev libgles2-mesa-dev mesa-common-dev

- id: gl-not-linked
  line: undefined (symbol:|reference to) ['‘`]?e?gl[A-Z]
  cause: The GPU delegate calls OpenGL ES or EGL, but is not linked to them.
  fix: |
    Link them, in matrix.yaml:
      rules:
        - when: { target: linux-gpu }
          why: upstream links these only on Android
          flags: [--linkopt=-lEGL, --linkopt=-lGLESv2]

- id: support-library
  line: undefined (reference to|symbol:) [`'‘]?__(?<library>atomic)_
  cause: This processor's atomic operations are in libatomic, which is not linked.
  fix: Add --linkopt=-l${library} and --host_linkopt=-l${library}.

- id: support-library
  line: "undefined (reference to|symbol:) [`'‘]?std::(experimental::)?filesystem::"
  cause: "`std::filesystem` is not linked. Before gcc 9 it is in a library of its own."
  fix: Use gcc 9 or later, or add --linkopt=-lstdc++fs.

- id: support-library
  line: undefined (reference to|symbol:) [`'‘]?(operator (new|delete)|__gxx_personality|__cxa_(throw|begin_catch)|std::ios_base::Init)
  cause: The C++ runtime is not linked.
  fix: Add --linkopt=-lstdc++ (-lc++ for LLVM's), or set BAZEL_LINKLIBS. CC should name gcc or clang.

- id: opencv
  line: "(?<header>opencv2/[\\w/]+\\.h(pp)?)('?: No such file|' file not found)"
  cause: The header ${header} is not on the include path. OpenCV is not installed, or is OpenCV 4, whose headers are under include/opencv4.
  fix: Install it (libopencv-dev on Debian), and make the path and `includes` of its repository match. In MediaPipe they are in WORKSPACE and third_party/opencv_*.BUILD.

- id: python-version
  line: Could not find requirements_lock\.txt file matching specified Python version
  cause: TensorFlow has no lock file for this machine's Python version.
  fix: |
    Name one that it has, in matrix.yaml:
      rules:
        - why: there is no lock file for newer Pythons
          env: { HERMETIC_PYTHON_VERSION: "3.12" }

- id: python-numpy
  line: No module named '?numpy|Is numpy installed
  unless: (Import|Syntax|Attribute)Error:.*(DLL|symbol|cannot)|No module named '?[^n']|No such file|not found|CreateProcess
  cause: The build asks Python for NumPy, which it lacks.
  fix: |
    Install it for the Python that `slipway doctor` shows:
      python3 -m pip install numpy

- id: python-wheel
  line: invalid command 'bdist_wheel'
  cause: The Python that packs the wheel lacks the `wheel` package.
  fix: Run `python3 -m pip install --upgrade wheel setuptools`, with the Python in PYTHON_BIN_PATH.

- id: python-too-new
  line: No module named '(?<module>distutils|imp|pipes|cgi)[.']
  cause: The source uses Python's `${module}` module, which Python 3.12 or 3.13 removed.
  fix: Build with Python 3.11 or older. For distutils, `python3 -m pip install setuptools` also brings it back.

- id: numpy-version
  line:
    - module compiled against (API|ABI) version|compiled using NumPy 1\.x|numpy\.core\.(_?multiarray|umath) failed to import
    - module 'numpy' has no attribute '(object|bool|int|float)'|no matching function for call to .*PyUFuncGenericFunction
  cause: The installed NumPy is not a version that this source, or a module that it loads, was made for.
  fix: Install the NumPy that the source's requirements name, then run `bazel clean --expunge`.

- id: python-not-found
  line:
    - "env: ['‘]?python[0-9.]*['’]?: No such file|python[0-9.]*(\\.exe)?: (command )?not found"
    - Cannot find python in PATH|Python was not found; run without|PYTHON_BIN_PATH='[^']*' is not executable
  cause: Python is not found under the name or path that the build uses. Many systems have `python3` but no `python`.
  fix: Put one on PATH (python-is-python3 on Debian), and name it in PYTHON_BIN_PATH. `slipway doctor` shows which is found.

- id: python-package
  line: Could not find a version that satisfies the requirement (?<package>\S+)|No matching distribution found for (?<package2>\S+)
  cause: pip finds no `${package}` for this Python and this platform, or cannot reach its index.
  fix: Use a Python that the source has a lock file for (HERMETIC_PYTHON_VERSION in TensorFlow), and check PIP_INDEX_URL and any proxy.

- id: java-version
  line:
    - UnsupportedClassVersionError|Unsupported class file major version|class file has wrong version
    - "Unrecognized (VM )?option:? '?(--add-(opens|exports)|-Xbootclasspath|--patch-module)|invalid (source|target) release"
  cause: The JDK is older or newer than a Java tool of this build was made for.
  fix: Name another in JAVA_HOME, or have Bazel download one with --java_runtime_version=remotejdk_11 and --tool_java_runtime_version=remotejdk_11.

- id: java-not-found
  line: Cannot find Java binary|[Cc]ould(n't| not) find (system javabase|java at)|Unable to locate a Java Runtime|local_jdk.*(JDK|JAVA_HOME)
  cause: Bazel finds no JDK.
  fix: Install one and name it in JAVA_HOME, or have Bazel download one with --java_runtime_version=remotejdk_11.

- id: cuda-compiler
  line: unsupported (GNU|clang|Microsoft Visual Studio) version
  cause: This CUDA does not support this version of the host compiler.
  fix: Use a compiler that this CUDA's installation guide lists, or a newer CUDA.

- id: cuda-architecture
  line: "[Uu]nsupported (CUDA )?gpu architecture:? '?(?<architecture>\\w+)"
  cause: The CUDA compiler does not know the GPU architecture `${architecture}`, which is too new or too old for it.
  fix: Take it out of the compute capabilities, or use a CUDA and a compiler that have it.

- id: cuda-not-found
  line:
    - Could not find any (cu|nccl|libcu|NvInfer|libnv)\S+|Cannot find (cuda library|cudnn\.h|libdevice|cuda toolkit)
    - No library found under. .*(cuda|cudnn|cublas)|cannot find (CUDA installation|libdevice)
  cause: A part of CUDA or cuDNN is not installed, or not in the version or the folder that the build was told.
  fix: Check TF_CUDA_PATHS, TF_CUDA_VERSION and TF_CUDNN_VERSION against what is installed, or build without --config=cuda.

- id: protobuf-version
  line: generated by an? (older|newer) version of protoc|Protobuf C\+\+ gencode is built with an incompatible
  cause: The protobuf headers are of another version than the protoc that generated this file.
  fix: Look for a second protobuf on the include path, as in /usr/local/include or a conda environment, and take it off.

- id: signature-rename
  line: (undeclared|undefined|unresolved|implicit declaration|not declared|EntryPointNotFound).*TfLiteInterpreterGetSignatureName|TfLiteInterpreterGetSignatureName.*not declared
  cause: TensorFlow Lite 2.10 renamed `TfLiteInterpreterGetSignatureName`.
  fix: Call `TfLiteInterpreterGetSignatureKey`. `slipway diff OLD NEW` lists such renames.
