#pragma once

#include <memory>
#include <optional>
#include <span>

#include "analysis/linear_form.hpp"
#include "analysis/quantity_text.hpp"
#include "ifc/model.hpp"

namespace ifc {

/// One run's query, and its whole prediction on the model's own nodes.
struct RunField {
  std::span<const double> x;
  double label;
  const Grid& mesh;
  std::span<const double> values;
  std::span<const double> deviations;  ///< Empty if none is wanted.
};

struct Estimate {
  double value = 0;
  double deviation = 0;
};

/// One term of a quantity, on one model.
class TermEvaluator {
 public:
  TermEvaluator(const Model& model, QuantityTerm term);

  /// Whether it is linear in the scores wherever the fields are.
  [[nodiscard]] bool is_linear() const;
  [[nodiscard]] bool is_probe() const { return term_.statistic == Statistic::probe; }
  /// Whether a probe lay outside the domain, in any run so far.
  [[nodiscard]] bool was_outside() const { return outside_; }

  /// For a linear term. `misses` gets what interpolating a probe may miss.
  void add_to(LinearForm& form, LinearForm& misses, double spacing) const;
  /// For any. `scores` must have been asked about this run alone. A probe needs no field.
  Estimate estimate(const RunField& field, Scores& scores);
  /// Likewise on a fixed shape, given the field's slopes, (inputs, values).
  void add_slopes(const RunField& field, ConstView slopes, View column);

 private:
  void cover(const Grid& mesh);
  [[nodiscard]] std::span<const double> own(std::span<const double> field) const;
  [[nodiscard]] std::uint32_t extreme_node(std::span<const double> values) const;
  [[nodiscard]] double extreme_deviation(const RunField& field, Scores& scores) const;

  Model model_;
  QuantityTerm term_;
  std::size_t channel_;
  std::vector<double> weights_;       ///< Of a mean or an integral.
  std::vector<std::uint32_t> nodes_;  ///< Of an extreme.
  Grid point_;
  std::optional<Workspace> probe_;
  bool outside_ = false;
};

}  // namespace ifc
