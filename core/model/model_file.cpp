#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/results.hpp"
#include "data/runs.hpp"
#include "data/series.hpp"
#include "ifc/limits.hpp"
#include "model/model_parts.hpp"
#include "space/check_grid.hpp"
#include "space/regions.hpp"

namespace ifc {

namespace {

void require_valid(bool holds, const char* key) { require_value(holds, key, "valid"); }

void check_info_levels(const ModelInfo& info) {
  require_valid(!info.levels.empty() && info.levels.size() <= limits::kLevels, "levels");
  double coarser = -std::numeric_limits<double>::infinity();
  for (const LevelInfo& level : info.levels) {
    const double own = fineness(info.fidelity_kind, level.label);
    const bool any_sign = info.fidelity_kind == FidelityKind::fidelity;
    const std::size_t errors = level.rms_error.size();
    require_valid(own > coarser && (any_sign || level.label > 0) && level.runs <= limits::kRuns &&
                      (errors == 0 || errors == info.channel_count()),
                  "levels");
    coarser = own;
  }
}

void check_derived(const ModelInfo& info) {
  std::size_t least = 0;
  for (const DerivedChannel& derived : info.derived) {
    bool valid = derived.channel >= least &&
                 derived.channel <= std::max(least, info.channels.size()) && derived.normals >= 2 &&
                 derived.normals <= derived.components.size();
    for (const std::size_t component : derived.components) {
      valid = valid && component < info.channels.size();
    }
    require_valid(valid, "derived");
    least = derived.channel + 1;
  }
  require_valid(!FieldSpace{info}.learned().empty(), "derived");
}

void check_bounds(const ModelInfo& info) {
  for (const auto& [channel, low, high, outputs] : info.bounds) {
    const bool in_list = outputs.size() == 2 && outputs[0] < outputs[1] &&
                         outputs[1] <= info.grid.nodes() && info.channel_count() == 1;
    const auto named = std::count(info.channels.begin(), info.channels.end(), channel);
    require_valid(low.value_or(-HUGE_VAL) < high.value_or(HUGE_VAL) &&
                      (outputs.empty() || in_list) &&
                      (info.channels.empty() ? channel.empty() : named == 1),
                  "bounds");
  }
}

void check_places(const ModelInfo& info, const Places& channels) {
  for (std::size_t k = 0; k < channels.size(); ++k)
    require_valid(channels[k] < info.channel_count() && (k == 0 || channels[k - 1] < channels[k]),
                  "channels");
}

void check_info(const ModelInfo& info) {
  require_valid(!info.inputs.empty() && info.inputs.size() <= limits::kInputs, "inputs");
  for (const InputInfo& input : info.inputs) {
    require_valid(input.low <= input.high && (input.stated.size() | 2U) == 2 &&
                      (input.kind == InputKind::category) != input.values.empty() &&
                      input.values.size() == input.categories.size(),
                  "inputs");
  }
  require_valid(info.channels.size() <= limits::kChannels, "channels");
  check_info_levels(info);
  check_derived(info);
  require_valid(info.grid.shape.size() <= limits::kAxes, "shape");
  std::size_t most = limits::kFieldValues / info.channel_count();
  for (const std::size_t length : info.grid.shape) {
    require_valid(length >= 1 && length <= most, "shape");
    most /= length;
  }
  check_bounds(info);
  check_places(info, info.aligned);
  check_places(info, info.logarithmic);
  for (const Places& channels : info.free_signs) check_places(info, channels);
  if (!has_all_features()) return;
  check_places(info, info.aligned_in_time);
  require_valid(info.times.size() <= limits::kSteps && rise_strictly(info.times), "times");
  require_valid(info.time_span.size() == 2 || !info.is_series(), "time_span");
  require_valid(info.grid.regions.size() <= limits::kRegions, "regions");
}

/// Calls visit(name of its tensor, list) for each list of region k.
void for_each_list(auto& region, std::size_t k, const auto& visit) {
  visit(message("grid.region.", k, ".corners"), region.sides.nodes);
  visit(message("grid.region.", k, ".ends"), region.sides.ends);
  visit(message("grid.region.", k, ".cells"), region.cells);
}

void save_mesh(TensorFileWriter& file, const Grid& grid) {
  if (grid.unstructured()) file.add("grid.coords", grid.coords, {grid.nodes(), grid.dimensions()});
  if (grid.cell_centred()) {
    file.add("grid.corners", grid.corners, {grid.point_count(), grid.dimensions()});
  }
  if (const Cells& cells = grid.cells; !cells.empty()) {
    const std::span types(reinterpret_cast<const std::uint32_t*>(cells.types.data()), cells.size());
    file.add("grid.cell_types", types, {cells.size()});
    file.add("grid.cell_nodes", cells.nodes, {cells.nodes.size()});
    file.add("grid.cell_ends", cells.ends, {cells.size()});
  }
  for (std::size_t k = 0; k < grid.regions.size(); ++k) {
    for_each_list(grid.regions[k], k, [&](const std::string& name, const auto& list) {
      if (!list.empty()) file.add(name, list, {list.size()});
    });
  }
}

void load_mesh(const TensorFileReader& file, Grid& grid) {
  constexpr std::size_t kAny = TensorFileReader::kAny;
  if (file.contains("grid.coords")) grid.coords = file.doubles("grid.coords", {grid.nodes(), kAny});
  if (file.contains("grid.corners")) grid.corners = file.doubles("grid.corners", {kAny, kAny});
  if (file.contains("grid.cell_types")) {
    const std::vector<std::uint32_t> types = file.integers("grid.cell_types", {kAny});
    grid.cells.types = std::vector<CellType>(types.size());
    for (std::size_t i = 0; i < types.size(); ++i) grid.cells.types[i] = CellType{types[i]};
    grid.cells.nodes = file.integers("grid.cell_nodes", {kAny});
    grid.cells.ends = file.integers("grid.cell_ends", {kAny});
  }
  check_grid(grid, "the model file is damaged: its grid");
  for (std::size_t k = 0; has_all_features() && k < grid.regions.size(); ++k) {
    Region& region = grid.regions[k];
    for_each_list(region, k, [&](const std::string& name, auto& list) {
      if (file.contains(name)) list = file.integers(name, {kAny});
    });
    region.sides.types.assign(region.sides.ends.size(), CellType::polygon);
    require_stored(is_sound(region, grid), "grid.region");
  }
}

}  // namespace

std::string to_json(const ModelInfo& info) { return as_json_text(info); }

ModelInfo parse_model_info(std::string_view text) {
  try {
    ModelInfo info;
    read_json(parse_json(text), "description", info);
    check_info(info);
    return info;
  } catch (const InvalidValue& fault) {
    fail("the model file is damaged: its \"", fault.key(), "\" is not valid; train again");
  }
}

void load_parts(const PartReader& file, ModelParts& model) {
  const ModelInfo& info = model.info;
  const std::size_t nodes = info.grid.nodes();
  const std::size_t total = FieldSpace{info}.learned().size() * nodes;
  model.encoding = Encoding::load(file.part("encoding"), info.inputs);
  const std::size_t columns = model.encoding.columns();
  for (std::size_t k = 0;; ++k) {
    const PartReader own = file.part("constraint").part(k);
    if (!own.has("program")) break;
    const auto [is_equality, is_guessed, slack] = own.numbers<3>("settings");
    model.constraints.push_back(
        {own.doubles("program", PartReader::kAny), is_equality != 0, is_guessed != 0, slack});
  }
  if (info.is_series() || file.has("timing.knots")) {
    if (info.is_series() && !has_all_features())
      fail("this model is of series, which needs the full module");
    file.require(info.is_series() || is_time_line(info.grid), "timing");
    model.timing = std::make_shared<Timing>(Timing::load(file.part("timing"), info, columns));
  }
  const std::shared_ptr<const Timing> of_series = info.is_series() ? model.timing : nullptr;
  for (std::size_t first = 0; first < total;) {
    const PartReader part = file.part("output").part(model.outputs.size());
    const std::size_t count = part.count(part.numbers<1>("count")[0], 1, total - first, "count");
    const bool whole = first % nodes == 0 && count % nodes == 0;
    part.require(whole || info.channel_count() == 1, "count");
    model.outputs.push_back(OutputPart::load(part, columns, whole ? count / nodes : 1,
                                             whole ? nodes : count, of_series));
    first += count;
  }
  if (!info.aligned.empty())
    model.warp = std::make_shared<Warp>(Warp::load(file.part("warp"), info, columns, of_series));
  if (!info.changes_shape()) return;
  const PartReader shape = file.part("shape");
  shape.require(!info.grid.cells.empty() && info.shape_extent.size() == 2 * info.grid.dimensions(),
                "extent");
  model.shape = std::make_shared<ShapeModel>(
      ShapeModel{Encoding::load(shape.part("encoding"), info.inputs),
                 OutputPart::load(shape, columns, 1, info.grid.points().size())});
}

Model load_model(std::span<const std::byte> bytes, std::span<const Transforms::Kind> kinds) {
  const TensorFileReader file(bytes);
  auto parts = std::make_shared<ModelParts>();
  parts->info = parse_model_info(file.metadata("info"));
  load_mesh(file, parts->info.grid);
  const PartReader root(file);
  if (file.version() < 3) {
    require_valid(!parts->info.is_series(), "times");
    migrate(root, file.version(), *parts);
  } else {
    load_parts(root, *parts);
    parts->transforms =
        Transforms::load(root.part("transform"), parts->info, parts->encoding, kinds);
  }
  return Model(std::move(parts));
}

Model Model::load(std::span<const std::byte> file) { return load_model(file, Transforms::kinds()); }

PartWriter add_model(TensorFileWriter& file, const ModelParts& model, bool to_be_rounded) {
  file.add_metadata("info", to_json(model.info));
  save_mesh(file, model.info.grid);
  PartWriter root(file, to_be_rounded);
  model.encoding.save(root.part("encoding"));
  for (std::size_t k = 0; k < model.constraints.size(); ++k) {
    const auto& [program, is_equality, is_guessed, slack] = model.constraints[k];
    const PartWriter part = root.part("constraint").part(k);
    part.numbers("program", program);
    part.numbers("settings", {is_equality ? 1.0 : 0.0, is_guessed ? 1.0 : 0.0, slack});
  }
  model.transforms.save(root.part("transform"));
  for (std::size_t k = 0; k < model.outputs.size(); ++k) {
    const OutputPart& output = model.outputs[k];
    const PartWriter part = root.part("output").part(k);
    part.numbers("count", {static_cast<double>(output.decoding.outputs())});
    output.save(part);
  }
  if (model.timing) model.timing->save(root.part("timing"));
  if (model.warp) model.warp->save(root.part("warp"));
  if (model.shape) {
    model.shape->encoding.save(root.part("shape.encoding"));
    model.shape->points.save(root.part("shape"));
  }
  return root;
}

void Model::save(const std::function<void(std::span<const std::byte>)>& write) const {
  TensorFileWriter file;
  const PartWriter copies = add_model(file, *parts_);
  file.write(write);
}

std::vector<std::byte> Model::save() const {
  TensorFileWriter file;
  const PartWriter copies = add_model(file, *parts_);
  return file.bytes();
}

}  // namespace ifc
