#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ifc/job.hpp"
#include "ifc/model.hpp"
#include "ifc/options.hpp"

namespace ifc {

/// How a quantity varies as the inputs do.
struct Spread {
  double mean = 0;
  double deviation = 0;
  double lower = 0;  ///< 95% of its values lie between this and the upper.
  double upper = 0;
  double error = 0;  ///< The model's own RMS standard deviation, which the others leave out.
};

/// Sobol indices. Where constraints tie inputs together, these are Kucherenko's (2012): a
/// first-order index includes what the input tells of the others, and a total one only what they
/// leave free.
struct Sensitivity {
  std::string quantity;  ///< Empty for the whole field.
  double label = 0;
  std::vector<std::string> inputs;
  std::vector<double> low;  ///< The range of each.
  std::vector<double> high;
  std::vector<double> first;  ///< The share of the variance that each input causes alone.
  std::vector<double> total;  ///< The share that it has any part in.
  std::optional<Spread> spread;
  std::size_t samples = 0;
  Extrapolation extrapolation;
  std::vector<InputInfo> ranges;  ///< With each one's kind.
  std::vector<std::string> tied;  ///< The inputs that depend on each other.
  std::string unit;               ///< Of the quantity, if it is known.
};

/// By default at the finest trained fidelity.
Sensitivity sensitivity(const Model& model, const SensitivityOptions& options = {},
                        std::optional<double> label = std::nullopt);
/// The same in steps.
JobOf<Sensitivity> start_sensitivity(const Model& model, const SensitivityOptions& options = {},
                                     std::optional<double> label = std::nullopt);

}  // namespace ifc
