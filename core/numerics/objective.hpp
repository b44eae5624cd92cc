#pragma once

#include <span>

namespace ifc {

/// A smooth function to minimise.
class Objective {
 public:
  virtual ~Objective() = default;

  /// Returns the loss and overwrites `gradient`. Where the loss is not defined, as after a failed
  /// factorisation, returns infinity or NaN and may leave anything in `gradient`.
  virtual double evaluate(std::span<const double> parameters, std::span<double> gradient) = 0;
};

}  // namespace ifc
