#pragma once

#include <cstddef>
#include <memory>

#include "kernels/kernels.hpp"

namespace ifc {

class TensorFileWriter;
class TensorFileReader;

/// What a surrogate's tensors must agree with when they are read from a file.
struct SurrogateShape {
  std::size_t inputs = 0;
  std::size_t outputs = 0;  ///< d: channels times the finest grid's nodes.
};

/// The scratch memory of one surrogate, for one thread.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// The standardised fields, (runs, d), are scores times basis.
  struct Factors {
    ConstFloatView scores;
    ConstFloatView basis;
  };

  /// For scaled inputs x, (runs, inputs), at a relative spacing, which may be 0 or above 1. They
  /// hold until the next call. Makes no heap allocation.
  virtual Factors factors(ConstView x, double spacing) = 0;

  void evaluate(ConstView x, double spacing, FloatView fields) {
    const Factors both = factors(x, spacing);
    kernels::multiply(both.scores, both.basis, fields);
  }
};

/// The learned map B(m) h(m, x) of one model kind, between scaled inputs and standardised fields.
class Surrogate {
 public:
  virtual ~Surrogate() = default;

  /// For at most `batch` runs a call. The surrogate must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> evaluator(std::size_t batch) const = 0;
  virtual void save(TensorFileWriter& file) const = 0;
};

}  // namespace ifc
