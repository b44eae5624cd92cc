#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "data/input_space.hpp"
#include "ifc/model.hpp"
#include "model/warp.hpp"
#include "transform/transform.hpp"

namespace ifc {

/// The model of where the mesh's points lie, (points, dimensions).
struct ShapeModel {
  Encoding encoding;
  OutputPart points;
};

/// Everything that a Model holds, and that its file stores. The mesh is info.grid.
struct ModelParts {
  ModelInfo info;
  Encoding encoding = {};
  /// Between them they give the learned channels, in order.
  std::vector<OutputPart> outputs = {};
  Transforms transforms = {};
  /// Null unless the shape changes with the inputs.
  std::shared_ptr<const ShapeModel> shape = {};
  /// Null unless some channels are aligned. Their outputs are then only what stays in place.
  std::shared_ptr<const Warp> warp = {};
  /// Null but for series, and for a line along time whose runs have ends of their own.
  std::shared_ptr<const Timing> timing = {};
  /// Those of its info.
  std::vector<Constraint> constraints = {};

  [[nodiscard]] InputSpace input_space() const { return {info.inputs, constraints}; }
  /// How many runs of x lie outside the region that the training runs fill. Throws an Error for a
  /// value that no run could have.
  [[nodiscard]] std::size_t count_outside(std::span<const double> x) const;

  /// Whether a channel, or one that it is derived from, is aligned.
  [[nodiscard]] bool moves(std::size_t channel) const;
  /// What becomes of a channel after its outputs are decoded.
  [[nodiscard]] Effect effect(std::size_t channel, double spacing) const {
    return moves(channel) ? Effect::errors : transforms.effect(channel, spacing);
  }

  /// For each part, where each of its channels starts in a field of `nodes`. The parts of a list
  /// have a place only among its own nodes.
  [[nodiscard]] std::vector<Places> columns(std::size_t nodes) const;

  /// The relative spacing that `label` names. Throws an Error if the model cannot answer there.
  [[nodiscard]] double spacing(double label) const;
  /// Which parts of a query lie outside the training data. Throws an Error if x is not finite.
  [[nodiscard]] Extrapolation extrapolation(std::span<const double> x, double label) const;

  /// Whether no run near some scaled inputs has seen a time.
  [[nodiscard]] bool is_unseen(std::span<const double> scaled, double time) const;
  /// How many of the times that is so for, over the runs of x.
  [[nodiscard]] std::size_t count_unseen(std::span<const double> x,
                                         std::span<const double> times) const;

  /// Keeps the named channels, and those that they are derived from.
  void keep_channels(const Names& names);
  /// Keeps some nodes of its whole channels, which are those of `grid`.
  void keep_nodes(const Places& nodes, Grid grid);
};

/// The labels of the levels, coarse to fine; or of a few that span them, if there are many.
std::vector<double> spanning_labels(const ModelInfo& info);

/// Model::load(), for a file whose transforms are of these kinds.
Model load_model(std::span<const std::byte> bytes, std::span<const Transforms::Kind> kinds);

/// Adds a model's metadata and tensors. The model and the result must live until the file is
/// written.
[[nodiscard]] PartWriter add_model(TensorFileWriter& file, const ModelParts& model,
                                   bool to_be_rounded = false);

/// The inverse of to_json(ModelInfo), but for the mesh's tensors. Throws an Error unless the result
/// is consistent and within the limits.
ModelInfo parse_model_info(std::string_view text);

/// Reads the encoding, the outputs and any shape of a model that has its info.
void load_parts(const PartReader& file, ModelParts& model);

/// Completes a model that has its info from a file of an earlier format. It predicts as it did.
void migrate(const PartReader& file, int version, ModelParts& model);

}  // namespace ifc
