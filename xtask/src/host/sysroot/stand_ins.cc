// For a libstdc++ as old as GCC 4.8's: the few functions with state that threads and futures need.
// supplement.rs gives the names that begin with S.

// No header is included, since a link is not told where they are.
extern "C" void* dlvsym(void* library, const char* symbol, const char* version);

#define STAND_IN extern "C" __attribute__((weak, visibility("hidden")))

typedef void (*Handler)();
extern "C" void _ZSt9terminatev();
extern "C" void _ZSt10unexpectedv();

// std::make_exception_ptr notes the handlers. These call whichever is installed by then.
STAND_IN Handler SZSt13get_terminatev() { return _ZSt9terminatev; }
STAND_IN Handler SZSt14get_unexpectedv() { return _ZSt10unexpectedv; }

typedef const void* (*Category)();
extern "C" const void* SZNSt3_V216generic_categoryEv();
extern "C" const void* SZNSt3_V215system_categoryEv();

// A category is known by its address, so the library uses a copy only where the system has none.
static const void* category(const char* symbol, Category copy) {
  void* systems = dlvsym(nullptr, symbol, "GLIBCXX_3.4.21");
  return systems ? reinterpret_cast<Category>(systems)() : copy();
}

STAND_IN const void* _ZNSt3_V216generic_categoryEv() {
  static const void* found = category("_ZNSt3_V216generic_categoryEv", SZNSt3_V216generic_categoryEv);
  return found;
}

STAND_IN const void* _ZNSt3_V215system_categoryEv() {
  static const void* found = category("_ZNSt3_V215system_categoryEv", SZNSt3_V215system_categoryEv);
  return found;
}
