#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "digits/number.h"
#include "tally/version.h"

namespace tally {

class BadNumber : public std::runtime_error {
 public:
  explicit BadNumber(const std::string& text);
  ~BadNumber() override;
  std::string text() const;
};

// Reads each text on a thread of its own. Throws BadNumber.
digits::Number Sum(const std::vector<std::string>& texts);

}  // namespace tally

extern "C" double tally_root(double value);
