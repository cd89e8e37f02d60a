#include "hello/hello.h"

extern "C" __SIZE_TYPE__ strlen(const char* text);

const char* HelloVersion(void) { return "1.0.0"; }

int HelloAnswer(void) { return 41; }

int HelloLength(const char* text) { return static_cast<int>(strlen(text)); }
