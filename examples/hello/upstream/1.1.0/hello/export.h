#pragma once

#if !defined(_WIN32)
#define HELLO_API __attribute__((visibility("default")))
#elif defined(HELLO_BUILD)
#define HELLO_API __declspec(dllexport)
#else
#define HELLO_API __declspec(dllimport)
#endif
