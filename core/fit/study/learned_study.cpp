#include "fit/study/learned_study.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "fit/screen/grid_reading.hpp"
#include "fit/study/correspondence.hpp"
#include "fit/study/domains.hpp"
#include "fit/study/find_derived.hpp"
#include "fit/study/level_agreement.hpp"
#include "space/transfer.hpp"

namespace ifc {

LearnedStudy::LearnedStudy(const Dataset& given, Executor* executor)
    : given_(given), derived_(find_derived(given)) {
  require_meshes_refine(given);
  require_levels_agree(given);
  for (std::size_t channel = 0; channel < given.channel_count(); ++channel) {
    const auto is_here = [&](const DerivedChannel& derived) { return derived.channel == channel; };
    if (std::none_of(derived_.begin(), derived_.end(), is_here)) learned_.push_back(channel);
  }
  const bool has_cells = std::all_of(given.levels.begin(), given.levels.end(),
                                     [](const Level& level) { return !level.grid.cells.empty(); });
  if (!is_meshed_run_by_run(given)) {
    require_levels_cover_finest(given);
  } else if (!has_cells) {
    require_runs_share_domain(given);
    require_levels_cover_finest(given);
  } else if (auto found = find_correspondence(given, executor)) {
    carry_to_reference(*std::move(found), executor);
    return;
  }
  if (learned_.size() < given.channel_count()) leave_out_derived();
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
  Dataset& fields = fields_.emplace(without_levels());
  for (const Level& level : given_.levels) {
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
    fields.levels.push_back({level.label, level.runs, level.x, std::visit(pick, level.y),
                             level.grid, level.x_source, level.y_source});
  }
}

void LearnedStudy::carry_to_reference(ShapeCorrespondence found, Executor* executor) {
  const Grid& reference = found.reference;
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
  const auto values_of = [](Level& level) -> std::vector<double>& {
    return std::get<std::vector<double>>(level.y);
  };
  for (Level& level : fields.levels) values_of(level).resize(level.runs * learned_.size() * nodes);
  for (Level& level : shapes.levels) values_of(level).resize(level.runs * level.grid.nodes());

  parallel_for(executor, given_.levels.size(), [&](std::size_t index) {
    const Level& level = given_.levels[index];
    Grid moved = reference;
    moved.points() = std::move(found.points[index]);
    centre_nodes(moved);
    const Transfer transfer(level.grid, moved, given_.centering);
    const std::size_t own_nodes = level.grid.nodes();
    std::vector<double> own(given_.channel_count() * own_nodes);
    const auto [place, first_row] = first_runs[index];
    for (std::size_t row = 0; row < level.runs; ++row) {
      std::copy(moved.points().begin(), moved.points().end(),
                &values_of(shapes.levels[place])[(first_row + row) * moved.points().size()]);
      level.read_field(row, own);
      double* target =
          &values_of(fields.levels[place])[(first_row + row) * learned_.size() * nodes];
      for (const std::size_t channel : learned_) {
        transfer.apply(std::span(own).subspan(channel * own_nodes, own_nodes), {target, nodes}, {});
        target += nodes;
      }
    }
  });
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

std::vector<RunId> LearnedStudy::given_runs(std::vector<RunId> runs) const {
  if (origins_.empty()) return runs;
  for (RunId& run : runs) run = origins_[run.level][run.row];
  std::sort(runs.begin(), runs.end());
  return runs;
}

}  // namespace ifc
