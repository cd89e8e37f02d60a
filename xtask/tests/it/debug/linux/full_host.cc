// Stand-ins with the memory layout of tensorflow::Tensor, and tensors made of them.
#include <cstdint>
#include <cstring>
#include <initializer_list>

namespace tensorflow {

struct TensorBuffer {
  explicit TensorBuffer(const void* data) : data_(data) {}
  virtual ~TensorBuffer() {}
  long references = 1;
  const void* data_;
};

class Tensor {
 public:
  template <typename Dim>
  Tensor(int dtype, int rank, int tag, std::initializer_list<Dim> dims, int64_t count, const void* data)
      : num_elements_(count), buf_(data ? new TensorBuffer(data) : nullptr) {
    std::memcpy(rep_, dims.begin(), dims.size() * sizeof(Dim));
    rep_[13] = dtype, rep_[14] = rank, rep_[15] = tag;
  }

 private:
  uint8_t rep_[16] = {};
  int64_t num_elements_;
  TensorBuffer* buf_;
};

}  // namespace tensorflow

using tensorflow::Tensor;
using Short = std::initializer_list<uint16_t>;

float floats[70000] = {0.5f, -1, 2, 3, 4, 5.25f};
int8_t bytes[] = {-3, 4};
// Small, large, offset and view strings.
uint64_t strings[] = {0x6968 << 8 | 2 << 2, 0, 0, 4 << 2 | 1, 4, uint64_t("long"), 12ul << 32 | 2 << 2 | 2, 0x6b6ful << 32, 0,
                      3 << 2 | 3, uint64_t("viewed"), 0};
int64_t seven[] = {1, 1, 1, 1, 1, 1, 2}, on_heap[] = {7 << 1 | 1, int64_t(seven), 7}, in_place[] = {4 << 1, 1, 70000, 1, 1};

Tensor matrix(1, 2, 0, Short{2, 3}, 6, floats);
Tensor wide(1, 1, 1, {70000u}, 70000, floats);
Tensor rank7(11, 7, 2, {+on_heap}, 2, bytes);
Tensor rank4(1, 4, 2, {+in_place}, 70000, floats);
Tensor text(7, 1, 0, Short{4}, 4, strings);
Tensor nothing(1, 1, 0, Short{0}, 0, nullptr);
Tensor unallocated(1, 1, 0, Short{2}, 2, nullptr);
Tensor handle(20, 0, 0, Short{}, 1, bytes);
Tensor miscounted(1, 1, 0, Short{2}, 3, floats);
Tensor garbled(1, 9, 7, Short{}, 1, floats);
const Tensor &reference = matrix, *pointer = &matrix;

int stop() { return 0; }

int main() { return stop(); }
