/* The ELF note in which the NDK's start-up code records the API level that a library was built for. */
__attribute__((used, retain, aligned(4), section(".note.android.ident"))) static const struct {
  unsigned owner_size, payload_size, kind;
  char owner[8];
  int api_level;
} note = {sizeof "Android", sizeof(int), 1, "Android", __ANDROID_API__};
