#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "fit/alignment/misalignment.hpp"
#include "fit/alignment/raster.hpp"
#include "fit/alignment/run_prior.hpp"
#include "fit/fit.hpp"
#include "numerics/lbfgs.hpp"

namespace ifc {

/// The box of the reference points that some maps, a row for each, take into the unit box, with a
/// margin. Along an axis without motion it is the unit box itself.
Lattice reference_box(const Raster& raster, const Lattice& map, ConstView maps);

/// Finds a map for each of some runs, so that their aligned fields are smooth in the inputs and the
/// spacing. It goes in stages, from stiff maps and blurred fields to supple maps and sharp fields.
class Registration {
 public:
  /// The design and the raster must outlive it. If the channels are logarithms, the first one's
  /// unit makes the places count more where its values are large. Otherwise that is 0.
  Registration(const TrainingSet& design, const Raster& raster, std::size_t channels,
               double logarithm_unit, Executor* executor);
  Registration(const Registration&) = delete;

  /// Those that it takes, in order.
  [[nodiscard]] const Runs& runs() const { return runs_; }
  static constexpr std::size_t kNoRow = SIZE_MAX;
  /// A run's place among them.
  [[nodiscard]] std::size_t row_of(std::size_t run) const;
  [[nodiscard]] const Completion& completion() const { return completion_; }
  /// Call for each channel of runs()[n] before the first step, with its values at the raster's
  /// knots. Those should vary by about 1.
  void set_image(std::size_t channel, std::size_t n, const float* knots);

  Steps steps;

  // These hold once the steps are done.

  [[nodiscard]] const Lattice& map() const { return map_; }
  /// (runs, axes coefficients)
  [[nodiscard]] const Matrix<double>& maps() const { return maps_; }
  /// For each column of that, how much a change of it changes the fields.
  [[nodiscard]] const std::vector<double>& influences() const { return influences_; }
  /// At a lattice's knots, how much an error of an aligned field counts, up to 1.
  [[nodiscard]] std::vector<float> importance(const Lattice& at) const;

 private:
  struct Stage;

  void begin(const Stage& stage);
  void end();
  void move_lattice(const Stage& stage);

  const TrainingSet& design_;
  const Raster& raster_;
  double logarithm_unit_;
  Executor* executor_;
  Runs runs_;
  Completion completion_;
  Lattice image_;
  Separable to_image_;
  Matrix<float> images_;  ///< (channels runs, knots)

  Lattice map_;
  Matrix<double> maps_;
  std::vector<double> influences_;
  std::optional<Misalignment> objective_;
  std::optional<Lbfgs> optimiser_;
};

}  // namespace ifc
