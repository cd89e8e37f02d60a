#pragma once

#include "digits/number.h"

namespace digits {

bool Parse(const char* text, Number* number);

}  // namespace digits
