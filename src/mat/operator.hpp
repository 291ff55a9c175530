// A rectangular matrix in one of Slant's formats, on one executor.
#pragma once

#include "core/product.hpp"
#include "sparse/csr.hpp"

#include <memory>
#include <string>

namespace slant {

// The order is that of SlantMatFormat.
enum class Format { Auto, Dia, Brcsd1, Brcsd2, Csr, Indexed, Sliced };

const char *name_of(Format format);

// For views.
struct Description {
  Format format; // never Auto
  int block;
  std::string reason, contents;
};

class Operator {
public:
  virtual ~Operator() = default;

  // Takes the values of a matrix with the pattern that it was made for.
  virtual void update(const Csr &matrix) = 0;
  // It neither allocates nor waits, so a CUDA graph can replay it until the next update. Products repeat bit for bit.
  virtual void apply(const Product &product) = 0;

  virtual Format format() const = 0;
  // Of the arrays that it owns.
  virtual Count bytes() const = 0;
  virtual Description describe() const = 0;
};

struct OperatorSettings {
  static constexpr int kDetectBlock = 0, kLargestBlock = 4096;

  Format format = Format::Auto;
  int block = 1;
  bool compress = true;
  Precision precision = Precision::Full; // the least that will do; a format may keep more
  bool borrows_csr = false;              // in CSR format, it reads the arrays of the last update and not a copy
  bool propagates_nan = true;            // an Inf or NaN in x reaches y even if its column holds only stored zeros

  bool operator==(const OperatorSettings &other) const {
    return format == other.format && block == other.block && compress == other.compress &&
           precision == other.precision && borrows_csr == other.borrows_csr && propagates_nan == other.propagates_nan;
  }
};

// A GPU's product with few entries takes little longer than its launch, so a solve would not repay a better format than
// CSR. Blocks gain more, since they shed most of their indices.
inline bool repays_packing(const Executor &exec, const Csr &matrix, int block = 1) {
  return !exec.on_device() || matrix.entries >= (block > 1 ? 1 << 19 : 1 << 21);
}

// Analyses the pattern and takes the values, both in the executor's memory.
std::unique_ptr<Operator> make_operator(const Executor &exec, const Csr &matrix, const OperatorSettings &settings);
// The same for op(matrix). Its update() takes the matrix itself.
std::unique_ptr<Operator> make_operator(const Executor &exec, Operation operation, const Csr &matrix,
                                        const OperatorSettings &settings);

} // namespace slant
