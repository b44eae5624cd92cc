#pragma once

#include <cstddef>
#include <cstdint>

#include "baselines/cokriging.hpp"

/// The paper's baselines, for regular grids. DRC, MFHoGP and DMF need a nested design, in which
/// each level's inputs are the first of the level below. docs/reproduction.md describes the fits.
namespace ifc::baselines {

struct Settings {
  std::size_t rank = 20;  ///< K
  std::uint64_t seed = 0;
  /// The share of the usual optimiser steps to take.
  double effort = 1;

  [[nodiscard]] std::size_t steps(std::size_t usual) const {
    return 1 + static_cast<std::size_t>(effort * static_cast<double>(usual - 1));
  }
};

/// Single fidelity: y = B h(x) + b, fitted to all the runs as if they were alike.
Predictor fit_sf(const Dataset& dataset, const Settings& settings);
/// Deep residual coregionalization (Xing, Kirby and Zhe, 2021).
Predictor fit_drc(const Dataset& dataset, const Settings& settings);
/// Multi-fidelity high-order Gaussian processes (Wang, Xing, Kirby and Zhe, 2021).
Predictor fit_mfhogp(const Dataset& dataset, const Settings& settings);
/// Deep multi-fidelity networks (Li, Kirby and Zhe, 2022).
Predictor fit_dmf(const Dataset& dataset, const Settings& settings);

}  // namespace ifc::baselines
