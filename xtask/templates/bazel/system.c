/* Spells the compiler's system and processor as the matrix does. */
#if defined __ANDROID__
#define SYSTEM "android "
#elif defined __APPLE_EMBEDDED_SIMULATOR__
#define SYSTEM "ios sim-"
#elif defined __ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__
#define SYSTEM "ios "
#elif defined __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__
#define SYSTEM "macos "
#elif defined _WIN32
#define SYSTEM "windows "
#elif defined __linux__
#define SYSTEM "linux "
#else
#define SYSTEM "another system on "
#endif

#if defined __aarch64__ || defined _M_ARM64
#define PROCESSOR "arm64"
#elif defined __x86_64__ || defined _M_X64
#define PROCESSOR "x86_64"
#elif defined __arm__ || defined _M_ARM
#define PROCESSOR "arm"
#elif defined __i386__ || defined _M_IX86
#define PROCESSOR "x86"
#else
#define PROCESSOR "another processor"
#endif

extern const char slipway_system[];
const char slipway_system[] = "compiled for " SYSTEM PROCESSOR ";";
