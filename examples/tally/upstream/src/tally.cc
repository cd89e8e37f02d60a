#include "tally/tally.h"

#include <cmath>
#include <future>

#include "digits/parse.h"

namespace detail {

long Read(const std::string& text) {
  digits::Number number;
  if (!digits::Parse(text.c_str(), &number)) throw tally::BadNumber(text);
  return number.value;
}

}  // namespace detail

namespace tally {

BadNumber::BadNumber(const std::string& text) : std::runtime_error(text) {}
BadNumber::~BadNumber() = default;
std::string BadNumber::text() const { return what(); }

digits::Number Sum(const std::vector<std::string>& texts) {
  std::vector<std::future<long>> parts;
  for (const std::string& text : texts) parts.push_back(std::async(std::launch::async, detail::Read, text));
  digits::Number sum;
  for (std::future<long>& part : parts) sum.value += part.get();
  return sum;
}

}  // namespace tally

double tally_root(double value) { return std::round(std::pow(value, 0.5 + value * 1e-12)); }
