#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ifc/model.hpp"

namespace ifc {

/// Numbers that sum up a model's fields, with their error bars. Use one object per thread.
class Quantities {
 public:
  /// Each is such as "max(T)", "mean(T, x=0..2)", "integral(T)", "probe(T, 0.3, 0.5)", or any
  /// formula of those. One such as "peak = max(T)" names itself for the later ones, and "a =
  /// max(T); a / 2" is one quantity. Throws an Error that says what is wrong with one.
  Quantities(const Model& model, const std::vector<std::string>& quantities);
  Quantities(Quantities&&) noexcept;
  Quantities& operator=(Quantities&&) noexcept;
  ~Quantities();

  [[nodiscard]] std::size_t size() const;
  /// Each one's name, or else its text.
  [[nodiscard]] const std::vector<std::string>& names() const;
  /// With the unit that follows from its formula, or that its name has, as in "rise [K] = ...".
  [[nodiscard]] const std::vector<Caption>& captions() const;

  /// Gives the results an axis of these times, after the runs. If a quantity changes in time, they
  /// start with the model's own.
  void set_times(std::span<const double> times);
  /// Empty where the results have no such axis.
  [[nodiscard]] std::span<const double> times() const;

  /// Whether a prediction at this label needs no field, and so costs nothing in the nodes.
  [[nodiscard]] bool is_linear(double label) const;

  /// As Workspace::predict(), with `values` and any `deviations` of shape (runs, [times,]
  /// quantities).
  Extrapolation predict(std::span<const double> x, double label, std::span<double> values,
                        std::span<double> deviations = {});
  /// Fills `slopes`, (runs, [times,] inputs, quantities).
  void jacobian(std::span<const double> x, double label, std::span<double> slopes);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Fields that are as likely as the prediction's band says, on the finest trained grid:
/// (runs, [times,] count, channels, nodes). Each run's are independent of the others', and a draw
/// of a series is one history.
std::vector<double> draw_fields(const Model& model, std::span<const double> x, double label,
                                std::size_t count, std::uint64_t seed = 0,
                                Derived derived = Derived::as_trained,
                                std::span<const double> times = {});

std::vector<double> draw_fields(const Model& model, std::span<const double> x, double label,
                                const DrawOptions& options);

}  // namespace ifc
