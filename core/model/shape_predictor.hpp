#pragma once

#include <span>

#include "model/model_parts.hpp"
#include "model/part_predictor.hpp"
#include "space/geometry.hpp"

namespace ifc {

/// A copy of a model's mesh that takes the shape for any inputs. That is always the finest level's
/// shape: a coarser mesh only draws the same part less well.
class ShapePredictor {
 public:
  /// The model must have a shape, and outlive this.
  explicit ShapePredictor(const ModelParts& model)
      : encoding_(model.shape->encoding),
        spacing_(encoding_.fidelity.spacing(model.info.finest_label())),
        points_(model.shape->points.posterior, model.shape->points.decoding, 1),
        x_(1, model.info.inputs.size()),
        mesh_(model.info.grid) {}

  [[nodiscard]] const Grid& mesh() const { return mesh_; }

  /// Makes no heap allocation.
  void move_to(std::span<const double> x) {
    encoding_.scale_inputs(x, x_);
    points_.ask(x_, spacing_);
    points_.write_fields(View{mesh_.points().data(), 1, points_.outputs()});
    centre_nodes(mesh_);
  }

 private:
  const Encoding& encoding_;
  double spacing_;
  PartPredictor points_;
  Matrix<double> x_;
  Grid mesh_;
};

}  // namespace ifc
