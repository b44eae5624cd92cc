#pragma once

#include <span>
#include <vector>

#include "ifc/model_info.hpp"
#include "model/output_part.hpp"
#include "transform/warp_frame.hpp"

namespace ifc {

/// The moving part of a model's aligned channels. At a node p it is  unit a(z),  where the map
/// takes z to p. The map and each aligned field a are learned like any outputs.
struct Warp {
  WarpFrame frame;
  /// The map's coefficients, (axes, coefficients), and then each channel's aligned field.
  std::vector<OutputPart> parts = {};
  std::vector<double> units = {};  ///< Of each channel.

  static Warp load(const PartReader& file, const ModelInfo& info, std::size_t inputs,
                   const std::shared_ptr<const Timing>& timing);
  void save(const PartWriter& file) const;

  /// The map's values at its knots, which are far less in doubt than its coefficients.
  [[nodiscard]] Decoding map_at_knots() const;

  void drop_channel(std::size_t k);
};

/// The scratch memory of a Warp on a model's own nodes. What it is built from must outlive it, and
/// only its constructor and its slopes allocate.
class WarpEvaluator {
 public:
  WarpEvaluator(const Warp& warp, const Encoding& encoding, const ModelInfo& info);

  /// Adds to some runs' rows of (channels, nodes). There may be no deviations.
  template <class Real>
  void add(std::span<const double> x, double spacing, MatrixView<Real> values,
           MatrixView<Real> deviations);

  // These are of the last run that was added.

  /// A row for each input.
  void add_slopes(View slopes);
  [[nodiscard]] Scores& scores() { return scores_; }
  [[nodiscard]] ConstFloatView map() const { return map_; }
  [[nodiscard]] ConstFloatView fields() const { return fields_; }

  [[nodiscard]] ConstFloatView points() const { return sampler_.points(); }

 private:
  const Warp& warp_;
  std::span<const std::size_t> channels_;
  Scores scores_;
  Decoding map_values_;
  std::vector<PartDecoder> decoders_;  ///< Of the parts, and then of those values.
  WarpSampler sampler_;
  Matrix<float> map_, fields_, map_spread_, field_spread_;
};

}  // namespace ifc
