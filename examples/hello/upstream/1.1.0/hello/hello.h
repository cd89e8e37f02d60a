#pragma once

#include "hello/export.h"

#ifdef __cplusplus
extern "C" {
#endif

HELLO_API const char* HelloVersion(void);
HELLO_API int HelloAnswer(void);
HELLO_API int HelloLength(const char* text);

#ifdef __cplusplus
}
#endif
