#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/query_text.hpp"
#include "ifc/model.hpp"

namespace ifc {

/// Sums of multiples of statistics of single channels, at one time. Their bands come from the
/// covariance, and their slopes are analytic. The methods are as Quantities'.
class TermSums {
 public:
  struct Terms {
    std::string text;  ///< For messages.
    std::vector<QuantityTerm> terms;
  };

  TermSums(const Model& model, const std::vector<Terms>& sums);
  TermSums(TermSums&&) noexcept;
  TermSums& operator=(TermSums&&) noexcept;
  ~TermSums();

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool is_linear(double label) const;

  void set_time(double time);
  Extrapolation predict(std::span<const double> x, double label, std::span<double> values,
                        std::span<double> deviations);
  void jacobian(std::span<const double> x, double label, std::span<double> slopes);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ifc
