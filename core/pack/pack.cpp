#include "ifc/pack.hpp"

#include <algorithm>
#include <cmath>

#include "base/options.hpp"
#include "model/model_file.hpp"
#include "pack/part_rounding.hpp"
#include "pack/selection.hpp"
#include "space/geometry.hpp"

namespace ifc {
namespace {

/// A point may move by this share of the mesh's size, and by this share of its shortest edge.
constexpr double kShareOfSize = 1e-6;
constexpr double kShareOfEdge = 1e-2;

/// Between points that follow each other in a cell, or without cells in the list.
double shortest_edge(const Grid& grid) {
  const std::vector<std::uint32_t>& order = grid.cells.nodes;
  const auto point = [&](std::size_t i) {
    return position_in(grid.points(), grid.dimensions(), order.empty() ? i : order[i]);
  };
  double least = INFINITY;
  for (std::size_t i = 1; i < (order.empty() ? grid.nodes() : order.size()); ++i) {
    const Position edge = difference(point(i), point(i - 1));
    if (const double square = inner_product(edge, edge); square > 0)
      least = std::min(least, square);
  }
  return std::sqrt(least);
}

/// A power of ten leaves positions that were typed with few digits exactly as they were.
double position_scale(const Grid& grid) {
  const BoundingBox box = bounding_box(grid);
  const double step =
      std::min(kShareOfSize * box.extent(box.longest_axis()), kShareOfEdge * shortest_edge(grid));
  return std::pow(10, std::ceil(-std::log10(step)));
}

Roundings mesh_roundings(const Grid& grid) {
  if (!grid.unstructured()) return {};
  const Rounding positions{{position_scale(grid)}, {grid.dimensions()}};
  Roundings result{{"coords", positions}, {"corners", positions}};
  if (grid.cells.empty()) return result;
  const std::size_t width = grid.cells.ends[0];
  // A brick is often cut into two triangles, or six tetrahedra, that follow each other.
  result["cell_nodes"] = {{1}, {1, width, 2 * width, 6 * width}};
  result["cell_types"] = result["cell_ends"] = {{1}, {1}};
  return result;
}

/// The strides of a regular grid, or just 1 in a list.
std::vector<std::size_t> neighbour_lags(const Grid& grid) {
  std::vector<std::size_t> lags{1};
  for (std::size_t axis = grid.shape.size(); axis-- > 1;)
    lags.push_back(lags.back() * grid.shape[axis]);
  return lags;
}

}  // namespace

std::vector<std::byte> pack(const Model& model, const PackOptions& options) {
  check_options(options);
  ModelParts parts = model.parts();
  if (!options.channels.empty()) keep_channels(parts, options.channels);
  if (options.surface) keep_surface(parts);
  ModelInfo& info = parts.info;
  info.packed = std::hypot(options.tolerance, info.packed.value_or(0));

  std::map<std::string, Roundings> plans{{"grid.", mesh_roundings(info.grid)}};
  const TrialQueries queries(info, parts.encoding);
  const auto allowances = [&](const OutputPart& part, const TrialQueries& at) {
    std::vector<double> errors = typical_errors(part, at);
    for (double& error : errors) error *= options.tolerance;
    return errors;
  };
  for (std::size_t k = 0; k < parts.outputs.size(); ++k) {
    OutputPart& part = parts.outputs[k];
    plans[message("output.", k, ".")] =
        plan_rounding(part, queries, allowances(part, queries), neighbour_lags(info.grid));
  }
  if (parts.shape) {
    ShapeModel shape = *parts.shape;
    TrialQueries own(info, shape.encoding);
    own.spacings.resize(1);
    const double unit = shape.points.decoding.scale.unit[0];
    const double allowance = std::clamp(
        allowances(shape.points, own)[0] * unit, 1 / position_scale(info.grid),
        std::max(1 / position_scale(info.grid), kShareOfEdge * shortest_edge(info.grid)));
    plans["shape."] =
        plan_rounding(shape.points, own, {allowance / unit}, {info.grid.dimensions()});
    parts.shape = std::make_shared<ShapeModel>(std::move(shape));
  }

  TensorFileWriter file;
  const PartWriter copies = add_model(file, parts, true);
  for (const auto& [prefix, roundings] : plans) {
    for (const auto& [name, rounding] : roundings) file.round(prefix + name, rounding);
  }
  return file.bytes();
}

}  // namespace ifc
