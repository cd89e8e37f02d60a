#ifndef GREET_H_
#define GREET_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a greeting for `name` into `buffer`, and returns its whole length. */
size_t greet(const char* name, char* buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
