#pragma once

#include <span>
#include <vector>

#include "model/band.hpp"
#include "transform/packed_basis.hpp"

namespace ifc {

/// The scratch memory of one part's predictions, in physical units on its decoding's nodes. Only
/// the constructor allocates.
class PartPredictor {
 public:
  /// Both must outlive it.
  PartPredictor(const Posterior& posterior, const Decoding& decoding, std::size_t batch);

  [[nodiscard]] std::size_t outputs() const { return decoding_.scale.mean.size(); }

  /// Sets the query that the other calls answer: at most a batch of scaled inputs.
  void ask(ConstView x, double spacing);
  /// For one run, makes the next write_fields() of doubles give `gain` times the slope in one
  /// input.
  void ask_slope(ConstView x, double spacing, std::size_t input, double gain);
  /// Each fills a row of outputs() for every run.
  void write_fields(FloatView y);
  void write_fields(View y) { decode(decoding_, 0, y); }
  /// The runs from `first` on, through another decoding of as many scores and outputs.
  void decode(const Decoding& decoding, std::size_t first, View y);
  template <class Real>
  void write_deviations(MatrixView<Real> deviations);

 private:
  const Decoding& decoding_;
  PosteriorEvaluator posterior_;
  BasisEvaluator basis_;
  std::vector<PackedBasis> packed_;  ///< Of each channel, or none.
  Band band_;
  Matrix<float> scores_, fields_;
  ConstView x_, means_;
  double spacing_ = 1;
  bool is_slope_ = false;
};

}  // namespace ifc
