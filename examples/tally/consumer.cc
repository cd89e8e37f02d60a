// Slipway links this against each finished archive, and runs it.
#include <tally/tally.h>

int main() {
  if (tally::Sum({"1", "20", "300"}).value != 321 || tally_root(49) != 7) return 1;
  try {
    tally::Sum({"1", "two"});
  } catch (const tally::BadNumber& error) {
    return error.text() == "two" ? 0 : 2;
  }
  return 3;
}
