#include "fit/prepare.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/large_array.hpp"
#include "data/follow_runs.hpp"
#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "fit/input_drift.hpp"
#include "fit/output_parts.hpp"
#include "fit/study/absurd_runs.hpp"
#include "fit/study/correspondence.hpp"
#include "fit/study/grid_reading.hpp"
#include "fit/study/outliers.hpp"
#include "fit/study/own_points.hpp"
#include "fit/study/signs.hpp"
#include "ifc/parallel.hpp"
#include "numerics/dense.hpp"
#include "posterior/misfit_member.hpp"

namespace ifc {

namespace {

const Grid& finest_grid(const Dataset& dataset, const Level& last) {
  const Grid* finest = &last.grid;
  for (const Level& level : dataset.levels) {
    if (level.label == last.label && level.grid.nodes() > finest->nodes()) finest = &level.grid;
  }
  return *finest;
}

/// Of that design, with outputs [first, end) of a field on the grid.
TrainingSet part_of(TrainingSet part, const Grid& grid, std::size_t first, std::size_t end) {
  part.first_output = first;
  part.outputs = end - first;
  part.channels = std::max<std::size_t>(part.outputs / grid.nodes(), 1);
  part.shape = part.outputs < grid.nodes() ? std::vector{part.outputs} : grid.shape;
  return part;
}

/// Calls task(first, end) for a few stretches of `count` runs, each worth its scratch memory.
template <class Task>
void share_runs(Executor* executor, std::size_t count, const Task& task) {
  const std::size_t tasks = std::clamp<std::size_t>(count / 2, 1, 16);
  parallel_for(executor, tasks,
               [&](std::size_t k) { task(k * count / tasks, (k + 1) * count / tasks); });
}

}  // namespace

void choose_grid(const Dataset& dataset, const TrainOptions& options, PreparedStudy& study,
                 Steps& steps) {
  const bool checks_axes = options.model == ModelKind::gpode && !trusts(options, Trust::axes);
  study.centering = checks_axes ? find_centering(dataset) : dataset.centering;
  study.grid = finest_grid(dataset, dataset.levels[study.runs.back().level]);
  if (trusts(options, Trust::axes) || !is_meshed_run_by_run(dataset)) return;
  steps.repeat([&study, own_nodes = study.grid.nodes(),
                refinement = std::make_shared<GridRefinement>(dataset, study.grid, study.centering,
                                                              options.executor)]() mutable {
    if (!refinement->steps.step()) refinement.reset();
    study.added_nodes = study.grid.nodes() - own_nodes;
    return refinement != nullptr;
  });
}

Preparation::Preparation(const Dataset& dataset, InputSpace space, const TrainOptions& options,
                         std::vector<RunId> runs, std::optional<bool> counts_nodes)
    : study{.runs = std::move(runs)},
      dataset_(dataset),
      space_(std::move(space)),
      options_(options),
      counts_nodes_(counts_nodes) {
  steps.once([this] { lay_out(); });
}

Preparation::Preparation(const Dataset& dataset, const TrainOptions& options,
                         const PreparedStudy& like, const Grid& grid)
    : study{.grid = grid, .centering = like.centering, .runs = like.runs},
      dataset_(dataset),
      options_(options) {
  const TrainingSet design = design_of_runs(like.parts[0], consecutive_places(like.runs.size()));
  for (std::size_t c = 0; c < dataset.channel_count(); ++c)
    study.parts.push_back(part_of(design, grid, c * grid.nodes(), (c + 1) * grid.nodes()));
  read_parts();
  add_compression();
}

void Preparation::lay_out() {
  if (study.runs.empty()) study.runs = runs_by_fineness(dataset_);
  choose_grid(dataset_, options_, study, steps);
  steps.once([this] { begin_reading(); });
}

void Preparation::begin_reading() {
  const bool is_default = options_.model == ModelKind::gpode;
  divide();
  steps.once([this, is_default] {
    if (is_default && options_.ingredients.free_signs)
      study.free_signs = find_free_signs(study.parts, fields_, study.runs, study.grid.nodes());
    if (!study.free_signs.empty()) divide();
    steps.once([this, is_default] {
      leave_out_outliers();
      screened = true;
      add_compression();
      if (is_default && options_.ingredients.aligned_inputs)
        steps.once([this] { align_inputs(study.parts); });
    });
  });
}

void Preparation::add_compression() {
  steps.once([this] { transfer_.reset(); });
  for_each_part([this](std::size_t k) { standardise(fields_[k], options_, study.parts[k]); });
  for_each_part([this](std::size_t k) {
    compress(std::move(fields_[k]), study.parts[k], options_.executor);
  });
}

void Preparation::divide() {
  source_ = nullptr;
  const std::size_t outputs = dataset_.channel_count() * study.grid.nodes();
  TrainingSet design =
      design_of(dataset_, space_, study.runs,
                counts_nodes_.value_or(labels_count_nodes(dataset_, study.centering)));
  // The default fits every node exactly, and its weights only steer the choice of priors. The
  // paper's models have a limited rank, and would neglect quiet nodes.
  if (options_.model != ModelKind::gpode) design.variance_floor = 0.01;
  const bool is_parted = options_.model == ModelKind::gpode && options_.ingredients.parted_outputs;
  study.parts.clear();
  std::size_t first = 0;
  for (const std::size_t end : is_parted ? part_outputs(dataset_, study) : std::vector{outputs})
    study.parts.push_back(part_of(design, study.grid, std::exchange(first, end), end));
  read_parts();
}

void Preparation::read_parts() {
  constexpr std::size_t kValuesInStep = std::size_t{1} << 24U;
  const std::size_t outputs = dataset_.channel_count() * study.grid.nodes();
  fields_ = std::vector<PartFields>(study.parts.size());
  for_each_part([this](std::size_t k) { survey(study.parts[k], fields_[k]); });
  steps.in_batches(study.runs.size(), std::max<std::size_t>(kValuesInStep / outputs, 4),
                   [this](std::size_t from, std::size_t count) { resample(from, count); });
}

void Preparation::for_each_part(const std::function<void(std::size_t)>& work) {
  steps.in_batches(fields_.size(), 1, [work](std::size_t k, std::size_t) { work(k); });
}

const Transfer& Preparation::transfer_from(const Level& level) {
  if (source_ == nullptr || (source_ != &level.grid && *source_ != level.grid))
    transfer_.emplace(level.grid, study.grid, study.centering, options_.executor);
  source_ = &level.grid;
  return transfer_.value();
}

/// On the finest grid, for a run on the grid that was last asked for.
void Preparation::read(RunId run, std::vector<double>& field, std::vector<double>& scratch) const {
  const Level& level = dataset_.levels[run.level];
  const Transfer& transfer = transfer_.value();
  const std::size_t channels = dataset_.channel_count();
  const std::size_t from = level.grid.nodes();
  const std::size_t to = study.grid.nodes();
  field.resize(channels * to);
  scratch.resize(transfer.is_identity() ? 0 : channels * from + transfer.scratch_size());
  const auto own = std::span(transfer.is_identity() ? field : scratch).first(channels * from);
  level.read_field(run.row, own);
  for (const auto& [flipped, negated] : study.free_signs) {
    const std::span<double> values = own.subspan(flipped[0] * from, flipped.size() * from);
    if (negated.contains(run)) kernels::scale(-1, values, values);
  }
  if (transfer.is_identity()) return;
  for (std::size_t c = 0; c < channels; ++c) {
    transfer.apply(own.subspan(c * from, from), std::span(field).subspan(c * to, to),
                   std::span(scratch).subspan(own.size()));
  }
}

/// Sets all but the values. The reference is the smallest run that cannot be an outlier, so that
/// small runs keep their digits.
void Preparation::survey(const TrainingSet& part, PartFields& fields) {
  const std::size_t nodes = study.grid.nodes();
  Matrix<double>& sizes = fields.sizes = {part.runs, part.channels};
  share_runs(options_.executor, sizes.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t k = first; k < end; ++k) {
      const RunId run = study.runs[k / part.channels];
      const Level& level = dataset_.levels[run.level];
      const std::size_t channel = part.first_output / nodes + k % part.channels;
      const std::size_t start = (run.row * dataset_.channel_count() + channel) * level.grid.nodes();
      const std::size_t count = part.nodes() < nodes ? part.nodes() : level.grid.nodes();
      const auto own_norm = [&](const auto& y) {
        return norm(std::span(y).subspan(start + part.first_output % nodes, count));
      };
      sizes.values()[k] = std::visit(own_norm, level.y) / std::sqrt(static_cast<double>(count));
    }
  });

  const std::vector<double> norms = row_norms(sizes);
  Runs order = consecutive_places(part.runs);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return norms[a] < norms[b]; });
  const std::size_t reference = order[part.runs / kRunsPerOutlier];
  std::vector<double> field, scratch;
  transfer_from(dataset_.levels[study.runs[reference].level]);
  read(study.runs[reference], field, scratch);
  fields.reference.assign(&field[part.first_output], &field[part.first_output] + part.outputs);
  fields.units = sizes;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    double& unit = fields.units.values()[k];
    unit =
        std::max({unit, sizes(reference, k % part.channels), std::numeric_limits<double>::min()});
  }
  fields.values = with_room_for<std::vector<float>>(part.runs * part.outputs);
  fields.values.resize(part.runs * part.outputs);
}

void Preparation::resample(std::size_t first, std::size_t count) {
  for (std::size_t end = first; count > 0; first = end) {
    for (; count > 0 && study.runs[end].level == study.runs[first].level; --count) ++end;
    transfer_from(dataset_.levels[study.runs[first].level]);
    share_runs(options_.executor, end - first, [&](std::size_t from, std::size_t to) {
      std::vector<double> field, scratch;
      for (std::size_t n = first + from; n < first + to; ++n) {
        read(study.runs[n], field, scratch);
        for (std::size_t k = 0; k < fields_.size(); ++k) {
          const TrainingSet& part = study.parts[k];
          const double* own = &field[part.first_output];
          const double* reference = fields_[k].reference.data();
          float* values = &fields_[k].values[n * part.outputs];
          for (std::size_t c = 0, nodes = part.nodes(); c < part.channels; ++c) {
            const double gain = 1 / fields_[k].units(n, c);
            for (std::size_t j = c * nodes; j < (c + 1) * nodes; ++j)
              values[j] = static_cast<float>((own[j] - reference[j]) * gain);
          }
        }
      }
    });
  }
}

void Preparation::leave_out_outliers() {
  if (!options_.ingredients.failed_runs || trusts(options_, Trust::runs)) return;
  // Shared inputs may have been saved with six digits.
  const std::vector<std::vector<std::size_t>> points = design_points(dataset_, 1e-5, 1e-5);
  std::vector<std::size_t> sites;
  for (const RunId run : study.runs) sites.push_back(points[run.level][run.row]);
  const RunLayout layout(study.parts.front(), std::move(sites));
  const Judgements found = options_.model == ModelKind::gpode
                               ? judge_runs(layout, fields_, options_.executor)
                               : find_absurd(layout, fields_);
  Runs sound = consecutive_places(study.runs.size());
  std::erase_if(sound, [&](std::size_t row) { return found.contains(row); });
  if (sound.empty()) return;
  const auto label = [&](std::size_t row) { return dataset_.levels[study.runs[row].level].label; };
  Runs kept = sound;
  std::size_t contradicted = 0;
  for (const auto& [row, judgement] : found) {
    OutlierRun& outlier =
        study.outliers.emplace_back(OutlierRun{study.runs[row], label(row), judgement});
    outlier.reading = outlier.run;
    if (judgement.fitted) kept.insert(std::lower_bound(kept.begin(), kept.end(), row), row);
    // Each takes a field of memory here, and time in every band.
    constexpr std::size_t kMaxContradicted = 256;
    if (judgement.verdict == Verdict::absurd ||
        (judgement.verdict == Verdict::contradicted && ++contradicted > kMaxContradicted))
      continue;
    Runs near = nearest_others(layout.data(), row, sound, kRegionNeighbours);
    if (judgement.fitted) outlier.reading = study.runs[near.empty() ? sound[0] : near[0]];
    near.insert(near.begin(), row);
    outlier.points = {near.size(), space_.inputs.size()};
    for (std::size_t k = 0; k < near.size(); ++k)
      std::copy_n(inputs_of(dataset_, study.runs[near[k]]).begin(), outlier.points.cols(),
                  &outlier.points(k, 0));
    for (const std::size_t other : layout.at_site_of(row)) {
      if (!found.contains(other)) outlier.witnesses.push_back(label(other));
    }
  }
  if (kept.size() < study.runs.size()) {
    // The others are read again, so that an outlier leaves no trace even in their rounding.
    if (label(kept.back()) != label(study.runs.size() - 1) && study.added_nodes == 0)
      study.grid = finest_grid(dataset_, dataset_.levels[study.runs[kept.back()].level]);
    study.runs = picked(study.runs, kept);
    divide();
  }
  read_outliers(std::move(study.outliers));
}

void Preparation::read_outliers(std::vector<OutlierRun> outliers) {
  study.outliers = std::move(outliers);
  for (std::size_t k = 0; k < study.outliers.size(); ++k) {
    if (study.outliers[k].points.size() == 0) continue;
    steps.once([this, k, run = study.outliers[k].reading] {
      std::vector<double> scratch;
      transfer_from(dataset_.levels[run.level]);
      read(run, study.outliers[k].other_reading, scratch);
    });
  }
}

PreparedStudy prepare(const Dataset& dataset, const TrainOptions& options) {
  Preparation preparation(dataset, follow_runs(dataset).space, options);
  while (preparation.steps.step()) {
  }
  return std::move(preparation.study);
}

}  // namespace ifc
