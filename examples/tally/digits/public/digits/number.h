#pragma once

namespace digits {

struct Number {
  static constexpr int kBase = DIGITS_BASE;
  long value = 0;
};

}  // namespace digits
