#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/message.hpp"
#include "base/options.hpp"
#include "data/input_sampler.hpp"
#include "ifc/pack.hpp"
#include "model/chain.hpp"
#include "numerics/dense.hpp"
#include "pack/history_rounding.hpp"
#include "pack/part_rounding.hpp"
#include "space/boundary.hpp"
#include "space/cell_shape.hpp"
#include "space/geometry.hpp"
#include "space/submesh.hpp"

namespace ifc {

namespace {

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

/// The levels, or some that span them, from the finest; and a mesh twice as fine.
TrialQueries trial_queries(const ModelParts& model, const Encoding& encoding) {
  constexpr std::size_t kRuns = 64;
  const ModelInfo& info = model.info;
  // A fifth of the values lie on the ends of their ranges, where outputs are largest and smallest.
  TrialQueries queries{
      encoding, InputSampler(model.input_space().widened()).sample(kRuns, 0, 1.25), {}};
  for (const double label : spanning_labels(info))
    queries.spacings.insert(queries.spacings.begin(), encoding.fidelity.spacing(label));
  if (info.levels.size() > 1) queries.spacings.push_back(queries.spacings[0] / 2);
  return queries;
}

/// The n-th of some times that are spread over a series, after its start.
double trial_time(const ModelInfo& info, std::size_t n, std::size_t count) {
  return info.is_series() ? info.times[1 + n * (info.times.size() - 1) / count] : 0;
}

/// Adds points halfway between neighbouring runs. After a sweep, the model is accurate only there.
TrialQueries with_midpoints(TrialQueries queries, const Posterior& posterior) {
  constexpr std::size_t kMaxMidpoints = 32;
  ConstView runs;
  for (const Posterior::Term& term : posterior.terms) {
    if (term.member && term.member->runs().rows > runs.rows) runs = term.member->runs();
  }
  const std::size_t count = runs.rows > 1 ? std::min(runs.rows, kMaxMidpoints) : 0;
  const Encoding& encoding = queries.encoding;
  Matrix<double> x(queries.x.rows() + count, queries.x.cols());
  copy(queries.x, x);
  for (std::size_t n = 0; n < count; ++n) {
    const double* own = runs.row(n * runs.rows / count);
    const double* nearest = own;
    double least = HUGE_VAL;
    for (std::size_t other = 0; other < runs.rows; ++other) {
      const double square = squared_distance({own, encoding.columns()}, row_span(runs, other));
      if (square > 0 && square < least)
        std::tie(least, nearest) = std::pair(square, runs.row(other));
    }
    std::vector<double> middle(encoding.columns());
    kernels::combine(0.5, {own, middle.size()}, 0.5, {nearest, middle.size()}, middle);
    encoding.restore_inputs(middle, x.row(queries.x.rows() + n));
  }
  queries.x = std::move(x);
  return queries;
}

/// Those extremes, such as "max(T)", that these nodes reach in every trial, to within the band.
Names extremes_at(const ModelParts& model, const Places& nodes) {
  const ModelInfo& info = model.info;
  const TrialQueries queries = trial_queries(model, model.encoding);
  Chain chain(model, info.grid, 1, Derived::all);
  Matrix<double> values(1, chain.field_size()), deviations(values);
  std::vector<bool> is_inside(2 * FieldSpace{info}.channels());
  for (const double spacing : queries.spacings) {
    for (std::size_t n = 0; n < queries.x.rows(); ++n) {
      const Fields fields{values, deviations};
      chain.set_time(trial_time(info, n, queries.x.rows()));
      model.transforms.apply(chain.decode(queries.x.row(n), spacing, fields), fields);
      for (std::size_t k = 0; k < is_inside.size(); ++k) {
        const double sign = k % 2 == 0 ? -1 : 1;
        const std::size_t first = k / 2 * info.grid.nodes();
        double outer = -HUGE_VAL;
        for (const std::size_t j : nodes)
          outer = std::max(outer, sign * values(0, first + j) + deviations(0, first + j));
        for (std::size_t j = first; j < first + info.grid.nodes(); ++j) {
          if (sign * values(0, j) - deviations(0, j) > outer) is_inside[k] = true;
        }
      }
    }
  }
  const Names names = FieldSpace{info}.names();
  Names extremes;
  for (std::size_t k = 0; k < is_inside.size(); ++k) {
    if (is_inside[k]) continue;
    extremes.push_back(
        message(k % 2 == 0 ? "min(" : "max(", names.empty() ? "" : names[k / 2], ")"));
  }
  return extremes;
}

/// Replaces a solid by its boundary. Where values belong to cells, a face has that of its cell.
void keep_surface(ModelParts& model) {
  const Grid& grid = model.info.grid;
  if (!is_solid(grid) || model.outputs.front().decoding.scale.nodes() != grid.nodes()) {
    fail(
        "only a solid has a surface to keep: that is a mesh of solid cells, or a grid of three "
        "axes");
  }
  std::vector<std::uint32_t> owners;
  Cells faces = boundary(grid, &owners);
  Submesh surface = extract_cells(points_of(model.info), 3, std::move(faces));
  if (grid.cell_centred()) put_values_at_cells(surface.grid);
  surface.grid.axis_names = grid.axis_names;
  surface.grid.axis_units = grid.axis_units;
  const auto& origins = grid.cell_centred() ? owners : surface.origins;
  const Places nodes(origins.begin(), origins.end());
  model.info.surface = extremes_at(model, nodes);
  model.keep_nodes(nodes, std::move(surface.grid));
  model.info.centering = Centering::node;
  if (!model.shape) return;
  Places coordinates;
  for (const std::size_t point : surface.origins) {
    coordinates.insert(coordinates.end(), {3 * point, 3 * point + 1, 3 * point + 2});
  }
  ShapeModel shape = *model.shape;
  shape.points.decoding = shape.points.decoding.select({0}, coordinates);
  model.shape = std::make_shared<ShapeModel>(std::move(shape));
}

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
    const double square = squared_distance(point(i), point(i - 1));
    if (square > 0) least = std::min(least, square);
  }
  return std::sqrt(least);
}

/// A power of ten leaves positions that were typed with few digits exactly as they were.
double position_scale(const Grid& grid) {
  const BoundingBox box = bounding_box(grid);
  const double step =
      std::min(kShareOfSize * box.longest_extent(), kShareOfEdge * shortest_edge(grid));
  return std::pow(10, std::ceil(-std::log10(step)));
}

Roundings mesh_roundings(const Grid& grid) {
  if (!grid.unstructured()) return {};
  const Rounding positions{{position_scale(grid)}, {grid.dimensions()}};
  Roundings result{{"coords", positions}, {"corners", positions}};
  if (grid.cells.empty()) return result;
  for (std::size_t k = 0; k < grid.regions.size(); ++k) {
    for (const char* list : {".corners", ".ends", ".cells"}) {
      if (grid.regions[k].cells.empty() != (list == std::string_view(".cells")))
        result[message("region.", k, list)] = {{1}, {1, 4}};
    }
  }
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

/// A low RMS deviation among the trials, before the transforms, for each learned channel.
std::vector<double> low_bands(const ModelParts& model) {
  constexpr std::size_t kRuns = 16;
  const TrialQueries queries = trial_queries(model, model.encoding);
  const std::size_t nodes = model.info.grid.nodes();
  Chain chain(model, model.info.grid, 1, Derived::as_trained);
  Matrix<double> values(1, chain.field_size()), deviations(values);
  std::vector<double> bands(model.info.channel_count(), HUGE_VAL);
  for (std::size_t n = 0; n < kRuns; ++n) {
    chain.set_time(trial_time(model.info, n, kRuns));
    chain.decode(queries.x.row(n), queries.spacings[0], {values, deviations});
    for (const std::size_t k : FieldSpace{model.info}.learned()) {
      const double band = norm<double>({&deviations(0, k * nodes), nodes});
      bands[k] = std::min(bands[k], band / std::sqrt(static_cast<double>(nodes)));
    }
  }
  return bands;
}

/// A step to choose what is kept, one for each part, for a warp and for a shape, and one to write.
class Packing final : public Job<std::vector<std::byte>> {
 public:
  Packing(const Model& model, PackOptions options)
      : options_(std::move(options)), parts_(model.parts()) {
    check_options(options_);
    if (!options_.channels.empty()) parts_.keep_channels(options_.channels);
  }

  bool step() override {
    if (done_ == steps()) return false;
    if (done_ == 0) {
      choose_nodes();
    } else if (done_ <= parts_.outputs.size()) {
      plan_part(done_ - 1);
    } else if (done_ == parts_.outputs.size() + 1 && parts_.warp) {
      plan_warp();
    } else if (done_ + 1 < steps()) {
      plan_shape();
    } else {
      write();
    }
    return ++done_ < steps();
  }

  [[nodiscard]] double fraction() const override {
    return static_cast<double>(done_) / static_cast<double>(steps());
  }

 private:
  [[nodiscard]] std::size_t steps() const {
    return 2 + parts_.outputs.size() + (parts_.warp ? 1 : 0) + (parts_.shape ? 1 : 0);
  }
  std::vector<std::byte> take_result() override { return std::move(bytes_); }

  void choose_nodes() {
    if (options_.surface) keep_surface(parts_);
    ModelInfo& info = parts_.info;
    info.packed = std::hypot(options_.tolerance, info.packed.value_or(0));
    plans_["grid."] = mesh_roundings(info.grid);
    if (parts_.warp || info.is_series()) bands_ = low_bands(parts_);
  }

  /// `band` is a low one of its outputs, for a part with a history.
  Roundings plan(OutputPart& part, const Allowance& allowance, const Grid& outputs,
                 double band) const {
    const TrialQueries queries =
        with_midpoints(trial_queries(parts_, parts_.encoding), part.fitted().posterior);
    return part.history ? plan_history_rounding(part, queries, allowance.tolerance, band,
                                                neighbour_lags(outputs))
                        : plan_rounding(part, queries, allowance, neighbour_lags(outputs));
  }

  void plan_part(std::size_t k) {
    Allowance allowance{options_.tolerance};
    const std::size_t channel =
        parts_.columns(parts_.info.grid.nodes())[k][0] / parts_.info.grid.nodes();
    const double band = bands_.empty() ? 0 : bands_[channel];
    // What stays in place may have next to no band of its own.
    if (parts_.moves(channel)) allowance = {options_.tolerance / 2, options_.tolerance / 2 * band};
    plans_[message("output.", k, ".")] = plan(parts_.outputs[k], allowance, parts_.info.grid, band);
  }

  /// Both kinds of part have their widest bands where no prediction reads them. So the map, which
  /// is small, keeps many digits, and an aligned field is held to its channel's band.
  void plan_warp() {
    // A share of the domain that stands for the band of a series' map.
    constexpr double kFinestMove = 1e-3;
    Warp warp = *parts_.warp;
    for (std::size_t k = 0; k < warp.parts.size(); ++k) {
      const Lattice& lattice = k == 0 ? warp.frame.map : warp.frame.field;
      Grid coefficients;
      for (std::size_t axis = 0; axis < lattice.axes; ++axis)
        coefficients.shape.push_back(lattice.intervals[axis] + 3);
      Allowance allowance{kShareForMap * options_.tolerance};
      const double band =
          k == 0 ? kFinestMove : bands_[parts_.info.aligned[k - 1]] / warp.units[k - 1];
      if (k > 0)
        allowance = {options_.tolerance, options_.tolerance * band, options_.tolerance * band};
      plans_[message("warp.", k, ".")] = plan(warp.parts[k], allowance, coefficients, band);
    }
    parts_.warp = std::make_shared<Warp>(std::move(warp));
  }

  void plan_shape() {
    const Grid& grid = parts_.info.grid;
    ShapeModel shape = *parts_.shape;
    TrialQueries own = trial_queries(parts_, shape.encoding);
    own.spacings.resize(1);
    const double step = 1 / position_scale(grid);
    const Allowance allowance{options_.tolerance, step,
                              std::max(step, kShareOfEdge * shortest_edge(grid))};
    plans_["shape."] = plan_rounding(shape.points, own, allowance, {grid.dimensions()});
    parts_.shape = std::make_shared<ShapeModel>(std::move(shape));
  }

  void write() {
    TensorFileWriter file;
    const PartWriter copies = add_model(file, parts_, true);
    for (const auto& [prefix, roundings] : plans_) {
      for (const auto& [name, rounding] : roundings) file.round(prefix + name, rounding);
    }
    bytes_ = file.bytes();
  }

  PackOptions options_;
  ModelParts parts_;
  std::map<std::string, Roundings> plans_;
  std::vector<double> bands_;
  std::size_t done_ = 0;
  std::vector<std::byte> bytes_;
};

}  // namespace

JobOf<std::vector<std::byte>> start_packing(const Model& model, const PackOptions& options) {
  return std::make_unique<Packing>(model, options);
}

std::vector<std::byte> pack(const Model& model, const PackOptions& options) {
  return Packing(model, options).finish();
}

}  // namespace ifc
