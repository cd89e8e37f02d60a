#include "hello/hello.h"

namespace {

struct Question {
  int base;
  int factor;
};

template <typename T>
concept Askable = requires(T question) { question.base; };

int Solve(const Askable auto& question) {
  int answer = question.base * question.times;
  return answer;
}

}  // namespace

int HelloAnswer(void) { return Solve(Question{.base = 6, .factor = 7}); }
