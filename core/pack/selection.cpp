#include "pack/selection.hpp"

#include <algorithm>
#include <numeric>

#include "base/message.hpp"
#include "model/channels.hpp"
#include "space/boundary.hpp"
#include "space/cell_shape.hpp"
#include "space/submesh.hpp"

namespace ifc {
namespace {

using Places = std::vector<std::size_t>;

template <class Value>
std::vector<Value> picked(const std::vector<Value>& values, const auto& places) {
  std::vector<Value> result;
  for (std::size_t k = 0; k < places.size() && !values.empty(); ++k)
    result.push_back(values[places[k]]);
  return result;
}

/// Some of a decoding's channels, each at some of its nodes.
Decoding picked_outputs(const Decoding& decoding, const Places& channels, const auto& nodes) {
  const FieldScale& scale = decoding.scale;
  Places outputs;
  for (const std::size_t channel : channels) {
    for (const std::size_t node : nodes) outputs.push_back(channel * scale.nodes() + node);
  }
  Decoding result{
      {picked(scale.power, channels), picked(scale.unit, channels), picked(scale.mean, outputs),
       picked(scale.weight, outputs), picked(scale.sign, channels)},
      {Matrix<float>(decoding.basis.rows.rows(), outputs.size()), decoding.basis.motion}};
  for (std::size_t k = 0; k < result.basis.rows.rows(); ++k) {
    for (std::size_t j = 0; j < outputs.size(); ++j)
      result.basis.rows(k, j) = decoding.basis.rows(k, outputs[j]);
  }
  for (const std::vector<float>& own : decoding.left_out)
    result.left_out.push_back(picked(own, outputs));
  return result;
}

Places first_places(std::size_t count) {
  Places places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

/// `kept` are places among all the channels, in order.
void keep_channel_info(ModelInfo& info, const Places& kept) {
  const auto is_kept = [&](std::size_t channel) {
    return std::binary_search(kept.begin(), kept.end(), channel);
  };
  const auto new_place = [&](std::size_t channel) {
    return static_cast<std::size_t>(std::lower_bound(kept.begin(), kept.end(), channel) -
                                    kept.begin());
  };
  std::vector<DerivedChannel> derived;
  std::size_t appended = kept.size();
  for (DerivedChannel own : info.derived) {
    const bool trained = own.channel < info.channels.size();
    if (trained ? !is_kept(own.channel)
                : !std::all_of(own.components.begin(), own.components.end(), is_kept))
      continue;
    own.channel = trained ? new_place(own.channel) : appended++;
    for (std::size_t& component : own.components) component = new_place(component);
    derived.push_back(std::move(own));
  }
  info.derived = std::move(derived);
  info.channels = picked(info.channels, kept);
  for (LevelInfo& level : info.levels) level.rms_error = picked(level.rms_error, kept);
}

/// The outermost nodes of a regular grid become a mesh, like any other's.
std::vector<double> points_of(const ModelInfo& info) {
  if (info.grid.unstructured()) return info.grid.points();
  std::vector<double> points;
  for (std::size_t node = 0; node < info.grid.nodes(); ++node) {
    const Position position = node_position(info.grid, node, info.centering);
    points.insert(points.end(), position.begin(), position.end());
  }
  return points;
}

bool is_solid(const Grid& grid) {
  if (grid.unstructured()) return !grid.cells.empty() && cell_dimensions(grid.cells) == 3;
  return grid.shape.size() == 3 && *std::min_element(grid.shape.begin(), grid.shape.end()) > 1;
}

}  // namespace

void keep_channels(ModelParts& model, const std::vector<std::string>& names) {
  ModelInfo& info = model.info;
  Places kept;
  for (const std::string& name : names) {
    const std::size_t channel = find_channel(info, name);
    if (channel < info.channels.size()) kept.push_back(channel);
    if (const DerivedChannel* derived = derivation_of(info, channel)) {
      kept.insert(kept.end(), derived->components.begin(), derived->components.end());
    }
  }
  std::sort(kept.begin(), kept.end());
  kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  if (kept.size() == info.channels.size()) return;

  std::vector<OutputPart> outputs;
  std::size_t channel = 0;
  for (const auto& [posterior, decoding] : model.outputs) {
    Places own;
    for (std::size_t c = 0; c < decoding.scale.channels(); ++c, ++channel) {
      while (derivation_of(info, channel) != nullptr) ++channel;
      if (std::binary_search(kept.begin(), kept.end(), channel)) own.push_back(c);
    }
    if (own.empty()) continue;
    outputs.push_back({posterior, picked_outputs(decoding, own, first_places(info.grid.nodes()))});
  }
  model.outputs = std::move(outputs);
  keep_channel_info(info, kept);
}

void keep_surface(ModelParts& model) {
  Grid& grid = model.info.grid;
  if (!is_solid(grid) || model.outputs.front().decoding.scale.nodes() != grid.nodes()) {
    fail(
        "only a solid has a surface to keep: that is a mesh of solid cells, or a grid of three "
        "axes");
  }
  std::vector<std::uint32_t> owners;
  Cells faces = boundary(grid, &owners);
  Submesh surface = extract_cells(points_of(model.info), 3, std::move(faces));
  if (grid.cell_centred()) put_values_at_cells(surface.grid);
  for (OutputPart& part : model.outputs) {
    part.decoding = picked_outputs(part.decoding, first_places(part.decoding.scale.channels()),
                                   grid.cell_centred() ? owners : surface.origins);
  }
  if (model.shape) {
    Places coordinates;
    for (const std::size_t point : surface.origins) {
      coordinates.insert(coordinates.end(), {3 * point, 3 * point + 1, 3 * point + 2});
    }
    ShapeModel shape = *model.shape;
    shape.points.decoding = picked_outputs(shape.points.decoding, {0}, coordinates);
    model.shape = std::make_shared<ShapeModel>(std::move(shape));
  }
  surface.grid.axis_names = grid.axis_names;
  surface.grid.axis_units = grid.axis_units;
  grid = std::move(surface.grid);
  model.info.centering = Centering::node;
  model.wall_depths = {};
}

}  // namespace ifc
