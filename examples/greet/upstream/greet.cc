#include "greet.h"

#include <cstdio>
#include <string>

size_t greet(const char* name, char* buffer, size_t size) {
  const std::string greeting = "Helo, " + std::string(name);
  std::snprintf(buffer, size, "%s", greeting.c_str());
  return greeting.size();
}
