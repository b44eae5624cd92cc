#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/part_predictor.hpp"
#include "model/wall_nodes.hpp"
#include "space/transfer.hpp"

namespace ifc {

/// The scratch memory of a model's learned channels on one output grid. Only the constructor
/// allocates.
class FieldPredictor {
 public:
  /// `mesh` is the model's, or a copy whose points move. The model and it must outlive this.
  FieldPredictor(const ModelParts& model, const Grid& mesh, const Grid& output, std::size_t batch);

  /// The most runs in one call of predict().
  [[nodiscard]] std::size_t batch() const { return x_.rows(); }
  [[nodiscard]] Transfer& transfer() { return transfer_; }

  /// Fills a row of `y` for each run of x, and of `deviations` unless that has no rows.
  template <class Real>
  void predict(std::span<const double> x, double spacing, MatrixView<Real> y,
               MatrixView<Real> deviations);
  /// For one run, fills `slopes` with the derivative in one input, on nodes that stay where they
  /// are.
  void differentiate(std::span<const double> x, double spacing, std::size_t input, View slopes);

 private:
  enum class Output { values, deviations };

  ConstView scaled(std::span<const double> x, double spacing);
  template <class Real>
  void write_parts(MatrixView<Real> result, Output output);
  template <class Real>
  void write(MatrixView<Real> result, Output output);
  template <class Real>
  void add_transfer_errors(MatrixView<Real> deviations);
  template <class Real, class Ask>
  void match_walls(const Ask& ask, double spacing, MatrixView<Real> result);
  template <class Real>
  void keep_signs(MatrixView<Real> result) const;

  const ModelParts& model_;
  Transfer transfer_;
  std::size_t channels_;
  std::size_t nodes_;
  std::size_t output_nodes_;
  Matrix<double> x_;
  WallNodes walls_;
  /// On the output grid, or none: each part's decoding, then that of its transfer's error.
  std::vector<Decoding> decodings_;
  std::vector<std::unique_ptr<PartPredictor>> predictors_;
  bool transfers_ = false;
  Matrix<double> fields_;
  std::vector<double> moved_;  ///< One run on the output grid.
  std::vector<double> scratch_;
};

}  // namespace ifc
