#include "digits/parse.h"

#include <cstdlib>

bool digits::Parse(const char* text, Number* number) {
  char* end = nullptr;
  number->value = std::strtol(text, &end, Number::kBase);
  return end != text && *end == 0;
}
