#include <cstdio>

#include "tally/tally.h"

int main(int count, char** arguments) { std::printf("%ld\n", tally::Sum({arguments + 1, arguments + count}).value); }
