#include "fit/study/learned_study.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/message.hpp"
#include "fit/study/domains.hpp"
#include "fit/study/find_derived.hpp"
#include "fit/study/grid_reading.hpp"
#include "fit/study/own_ends.hpp"
#include "fit/study/same_units.hpp"
#include "space/transfer.hpp"

namespace ifc {
namespace {

std::vector<double>& values_of(Level& level) { return std::get<std::vector<double>>(level.y); }

}  // namespace

LearnedStudy::LearnedStudy(const Dataset& given, const TrainOptions& options,
                           const std::shared_ptr<const SeriesModes>& known)
    : given_(given),
      inputs_(follow_runs(given)),
      options_(options),
      note_on_ends_(ifc::note_on_ends(given)) {
  if (given.has_series() && options.model != ModelKind::gpode)
    fail("the paper's models take no series of fields; use the default model");
  if (options.ingredients.derived_channels) derived_ = find_derived(given);
  if (!given.has_series() && trusts(options, Trust::axes)) note_on_ends_.reset();
  is_continued_ = note_on_ends_ && !given.has_series();
  if (is_continued_) fields_ = continued_histories(given, inputs_.space, options);
  const bool checks_axes = !trusts(options, Trust::axes) && !is_continued_;
  if (!trusts(options, Trust::units)) {
    if (!trusts(options, Trust::axes)) require_same_time_unit(given);
    require_meshes_refine(given);
    assumptions_ = require_same_units(given, inputs_.space);
  }
  if (checks_axes) {
    require_one_domain(given);
    require_same_axis_order(given);
  }
  for (std::size_t channel = 0; channel < given.channel_count(); ++channel) {
    const auto is_here = [&](const DerivedChannel& derived) { return derived.channel == channel; };
    if (std::none_of(derived_.begin(), derived_.end(), is_here)) learned_.push_back(channel);
  }
  const bool has_cells = std::all_of(given.levels.begin(), given.levels.end(),
                                     [](const Level& level) { return !level.grid.cells.empty(); });
  if (is_meshed_run_by_run(given) && has_cells && !is_continued_) {
    steps.repeat(find_correspondence(given, options.executor, found_));
  } else if (checks_axes) {
    if (is_meshed_run_by_run(given)) require_runs_share_domain(given);
    require_levels_cover_finest(given);
  }
  steps.once([this] {
    if (found_) return lay_out_shapes();
    if (learned_.size() < given_.channel_count()) leave_out_derived();
  });
  // This follows the steps that laying out the shapes adds.
  if (given.has_series()) steps.once([this, known] { add_series(known); });
}

void LearnedStudy::add_series(const std::shared_ptr<const SeriesModes>& known) {
  steps.once([this, known] {
    series_.emplace(SeriesStudy::Runs{given_, fields(), shapes_ ? &*shapes_ : nullptr,
                                      [this](RunId run) { return given_run(run); }, inputs_.space},
                    options_, known);
  });
  steps.repeat([this] { return series_.value().steps.step(); });
  steps.once([this] { derived_ = series_.value().modes->derived; });
}

void LearnedStudy::begin_preparation(std::optional<Preparation>& preparation) const {
  if (!series_) return static_cast<void>(preparation.emplace(fields(), inputs_.space, options_));
  TrainOptions options = options_;
  options.trust.push_back(Trust::axes);
  options.ingredients.free_signs = false;
  preparation.emplace(series_->histories, inputs_.space, options, std::vector<RunId>(),
                      series_->counts_nodes);
}

Dataset LearnedStudy::without_levels() const {
  Dataset dataset{{}, given_.fidelity_kind,   given_.centering, given_.inputs,
                  {}, given_.states_centering};
  for (const std::size_t channel : learned_) {
    if (!given_.channels.empty()) dataset.channels.push_back(given_.channels[channel]);
  }
  return dataset;
}

void LearnedStudy::leave_out_derived() {
  Dataset kept_fields = without_levels();
  for (const Level& level : fields().levels) {
    const std::size_t nodes = level.grid.nodes();
    const auto pick = [&]<class Values>(const Values& all) -> FieldValues {
      Values kept;
      kept.reserve(level.runs * learned_.size() * nodes);
      for (std::size_t row = 0; row < level.runs; ++row) {
        for (const std::size_t channel : learned_) {
          const auto* first = &all[(row * given_.channel_count() + channel) * nodes];
          kept.insert(kept.end(), first, first + nodes);
        }
      }
      return kept;
    };
    kept_fields.levels.push_back({level.label, level.runs, level.x, std::visit(pick, level.y),
                                  level.grid, level.x_source, level.y_source});
  }
  fields_ = std::move(kept_fields);
}

void LearnedStudy::lay_out_shapes() {
  const Grid& reference = found_.value().reference;
  const std::size_t nodes = reference.nodes();
  Dataset& fields = fields_.emplace(without_levels());
  Dataset& shapes =
      shapes_.emplace(Dataset{.fidelity_kind = given_.fidelity_kind, .states_centering = true});

  std::map<double, std::size_t> level_of_label;
  std::vector<RunId> first_runs;
  for (std::size_t index = 0; index < given_.levels.size(); ++index) {
    const Level& level = given_.levels[index];
    const auto [entry, is_new] = level_of_label.try_emplace(level.label, origins_.size());
    if (is_new) {
      origins_.emplace_back();
      fields.levels.push_back({.label = level.label, .grid = reference});
      shapes.levels.push_back(
          {.label = level.label, .grid = {{reference.point_count(), reference.dimensions()}}});
    }
    first_runs.push_back({entry->second, origins_[entry->second].size()});
    for (std::size_t row = 0; row < level.runs; ++row)
      origins_[entry->second].push_back({index, row});
    for (Level* own : {&fields.levels[entry->second], &shapes.levels[entry->second]}) {
      own->runs += level.runs;
      own->x.insert(own->x.end(), level.x.begin(), level.x.end());
    }
  }
  for (Level& level : fields.levels) values_of(level).resize(level.runs * learned_.size() * nodes);
  for (Level& level : shapes.levels) values_of(level).resize(level.runs * level.grid.nodes());

  steps.in_batches(
      first_runs.size(), kShapesInStep, [this, first_runs](std::size_t first, std::size_t count) {
        parallel_for(options_.executor, count,
                     [&](std::size_t k) { carry_to_reference(first + k, first_runs[first + k]); });
      });
}

/// Fills in one given level's runs, which start at `first` among the learned ones.
void LearnedStudy::carry_to_reference(std::size_t index, RunId first) {
  const Level& level = given_.levels[index];
  Grid moved = found_.value().reference;
  moved.points() = std::move(found_.value().points[index]);
  centre_nodes(moved);
  const Transfer transfer(level.grid, moved, given_.centering);
  const std::size_t nodes = moved.nodes();
  const std::size_t own_nodes = level.grid.nodes();
  std::vector<double> own(given_.channel_count() * own_nodes);
  double* points =
      &values_of(shapes_.value().levels[first.level])[first.row * moved.points().size()];
  double* target =
      &values_of(fields_.value().levels[first.level])[first.row * learned_.size() * nodes];
  for (std::size_t row = 0; row < level.runs; ++row) {
    points = std::copy(moved.points().begin(), moved.points().end(), points);
    level.read_field(row, own);
    for (const std::size_t channel : learned_) {
      transfer.apply(std::span(own).subspan(channel * own_nodes, own_nodes), {target, nodes}, {});
      target += nodes;
    }
  }
}

std::vector<double> LearnedStudy::shape_extent() const {
  if (!shapes_) return {};
  BoundingBox box;
  for (const Level& level : given_.levels) box.include(bounding_box(level.grid));
  std::vector<double> extent;
  for (std::size_t k = 0; k < given_.levels[0].grid.dimensions(); ++k) {
    extent.insert(extent.end(), {box.low[k], box.high[k]});
  }
  return extent;
}

}  // namespace ifc
