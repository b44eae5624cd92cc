#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>

#include "ifc/validate.hpp"
#include "model/evaluation.hpp"

namespace ifc {

/// Turns errors on a few held-out runs into the error to expect over the whole input box.
class ErrorEstimate {
 public:
  explicit ErrorEstimate(std::size_t channels)
      : held_error_(channels),
        held_band_(channels),
        held_field_(channels),
        band_(channels),
        field_(channels) {}

  /// Samples the band of the model of all the runs over its input ranges.
  void survey(const Model& model);
  void add_held_out(const FieldComparison& run);

  [[nodiscard]] ExpectedError held_out() const;
  /// The surveyed band, moved towards the held-out runs' ratio of error to band, for each channel.
  [[nodiscard]] ExpectedError rescaled() const;

 private:
  /// For each channel, over any number of fields.
  class MeanSquares {
   public:
    explicit MeanSquares(std::size_t channels)
        : sums_(Eigen::ArrayXd::Zero(static_cast<Eigen::Index>(channels))) {}
    void add(std::span<const double> field);
    [[nodiscard]] Eigen::ArrayXd means() const { return sums_ / nodes_; }

   private:
    Eigen::ArrayXd sums_;
    double nodes_ = 0;
  };

  MeanSquares held_error_;
  MeanSquares held_band_;
  MeanSquares held_field_;
  MeanSquares band_;
  MeanSquares field_;
};

}  // namespace ifc
