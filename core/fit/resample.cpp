#include "fit/resample.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>
#include <variant>

#include "fit/amplitude.hpp"
#include "space/transfer.hpp"

namespace ifc {
namespace {

/// A float has digits to spare for runs down to this share of the largest.
constexpr double kSmallRun = 1e-2;
/// Smaller values than this share of the largest are a solver's rounding of zero.
constexpr double kRoundedZero = 1e-12;

template <class Real>
double rms_of(std::span<const Real> values) {
  const auto array = Eigen::ArrayX<Real>::Map(values.data(), std::ssize(values));
  const double largest = array.abs().maxCoeff();
  if (!(largest > 0)) return 0;
  return largest * std::sqrt((array.template cast<double>() / largest).square().mean());
}

/// Of channel c of a part, on the run's own grid.
double rms_of(const Dataset& dataset, const PreparedStudy& study, const TrainingSet& part,
              std::size_t c, RunId run) {
  const Level& level = dataset.levels[run.level];
  const std::size_t nodes = study.grid.nodes();
  const std::size_t own_nodes = level.grid.nodes();
  const std::size_t channel = part.first_output / nodes + c;
  const std::size_t first =
      (run.row * dataset.channel_count() + channel) * own_nodes + part.first_output % nodes;
  const std::size_t count = part.nodes() < nodes ? part.nodes() : own_nodes;
  return std::visit([&](const auto& y) { return rms_of(std::span(y).subspan(first, count)); },
                    level.y);
}

/// Sets each channel's power, and a unit that keeps its values within a float's range.
/// Returns the run scales.
std::vector<double> survey_part(const Dataset& dataset, const TrainOptions& options,
                                const PreparedStudy& study, TrainingSet& part) {
  const bool is_default = options.model == ModelKind::gpode;
  FieldScale& scale = part.field_scale;
  std::vector<double> shares(part.runs);
  for (std::size_t c = 0; c < part.channels; ++c) {
    std::vector<double> sizes(part.runs);
    parallel_for(options.executor, std::min<std::size_t>(part.runs, 16), [&](std::size_t task) {
      for (std::size_t n = task; n < part.runs; n += 16) {
        sizes[n] = rms_of(dataset, study, part, c, study.runs[n]);
      }
    });
    const double power = (is_default ? proven_power : lasting_power)(part, sizes);
    for (std::size_t n = 0; n < part.runs; ++n) sizes[n] /= std::pow(part.spacing[n], power);
    const double largest = *std::max_element(sizes.begin(), sizes.end());
    const double unit = largest > 0 ? largest : 1;
    for (std::size_t n = 0; n < part.runs; ++n) shares[n] = std::max(shares[n], sizes[n] / unit);
    scale.power.push_back(power);
    scale.unit.push_back(unit);
  }
  for (double& share : shares) {
    part.is_zero.push_back(share == 0);
    share = is_default && share > kRoundedZero ? std::min(share / kSmallRun, 1.0) : 1;
  }
  return shares;
}

/// Reads one level's runs on the finest grid.
class FieldReader {
 public:
  FieldReader(const Level& level, const Transfer& transfer, std::size_t channels, std::size_t nodes)
      : level_(level),
        transfer_(transfer),
        nodes_(nodes),
        own_(transfer.is_identity() ? 0 : channels * level.grid.nodes()),
        scratch_(transfer.scratch_size()),
        field_(channels * nodes) {}

  void read(std::size_t row) {
    level_.read_field(row, transfer_.is_identity() ? field_ : own_);
    const std::size_t own_nodes = level_.grid.nodes();
    for (std::size_t c = 0; c * own_nodes < own_.size(); ++c) {
      transfer_.apply(std::span(own_).subspan(c * own_nodes, own_nodes),
                      std::span(field_).subspan(c * nodes_, nodes_), scratch_);
    }
  }

  /// Channel c of a part in the run last read, with the power of its spacing divided out.
  [[nodiscard]] auto channel(const TrainingSet& part, std::size_t c) const {
    const double spacing = part.encoding.fidelity.spacing(level_.label);
    return Eigen::ArrayXd::Map(&field_[part.first_output + c * part.nodes()],
                               static_cast<Eigen::Index>(part.nodes())) *
           std::pow(spacing, -part.field_scale.power[c]);
  }

 private:
  const Level& level_;
  const Transfer& transfer_;
  std::size_t nodes_;
  std::vector<double> own_, scratch_, field_;
};

/// Keeps the transfer from the grid that was last asked for.
class Readers {
 public:
  Readers(const Dataset& dataset, const PreparedStudy& study, Executor* executor)
      : dataset_(dataset), study_(study), executor_(executor) {}

  void turn_to(std::size_t level) {
    const Level& next = dataset_.levels[level];
    if (level_ == nullptr || (level_ != &next && level_->grid != next.grid)) {
      transfer_.emplace(next.grid, study_.grid, study_.centering, executor_);
    }
    level_ = &next;
  }
  [[nodiscard]] FieldReader reader() const {
    return {*level_, *transfer_, dataset_.channel_count(), study_.grid.nodes()};
  }

 private:
  const Dataset& dataset_;
  const PreparedStudy& study_;
  Executor* executor_;
  const Level* level_ = nullptr;
  std::optional<Transfer> transfer_;
};

template <class Real>
auto channel_of(Real* field, const TrainingSet& part, std::size_t c) {
  return Eigen::ArrayX<Real>::Map(field + c * part.nodes(),
                                  static_cast<Eigen::Index>(part.nodes()));
}

/// The first of the finest runs, or the smallest run where some are far smaller than others.
void set_reference(std::span<const double> run_scales, const PreparedStudy& study, Readers& readers,
                   TrainingSet& part) {
  const auto smallest = std::min_element(run_scales.begin(), run_scales.end());
  const RunId run =
      study.runs[*smallest < 1 ? static_cast<std::size_t>(smallest - run_scales.begin())
                               : part.levels.back().first];
  readers.turn_to(run.level);
  FieldReader reader = readers.reader();
  reader.read(run.row);
  part.field_scale.mean.resize(part.outputs);
  for (std::size_t c = 0; c < part.channels; ++c) {
    channel_of(part.field_scale.mean.data(), part, c) = reader.channel(part, c);
  }
}

}  // namespace

std::vector<StandardFields> resample(const Dataset& dataset, const TrainOptions& options,
                                     PreparedStudy& study) {
  std::vector<StandardFields> fields;
  Readers readers(dataset, study, options.executor);
  for (TrainingSet& part : study.parts) {
    fields.push_back(
        {std::vector<float>(part.runs * part.outputs), survey_part(dataset, options, study, part)});
    set_reference(fields.back().run_scales, study, readers, part);
  }
  for (std::size_t first = 0, end = 0; first < study.runs.size(); first = end) {
    while (end < study.runs.size() && study.runs[end].level == study.runs[first].level) ++end;
    readers.turn_to(study.runs[first].level);
    // A task is worth its scratch memory for eight small fields, or two large ones.
    const std::size_t runs_in_task = study.grid.nodes() > 50'000 ? 2 : 8;
    const std::size_t tasks = std::clamp<std::size_t>((end - first) / runs_in_task, 1, 16);
    parallel_for(options.executor, tasks, [&](std::size_t task) {
      FieldReader reader = readers.reader();
      for (std::size_t n = first + task; n < end; n += tasks) {
        reader.read(study.runs[n].row);
        for (std::size_t k = 0; k < fields.size(); ++k) {
          TrainingSet& part = study.parts[k];
          FieldScale& scale = part.field_scale;
          for (std::size_t c = 0; c < part.channels; ++c) {
            const auto difference =
                reader.channel(part, c) - channel_of(scale.mean.data(), part, c);
            channel_of(&fields[k].values[n * part.outputs], part, c) =
                (difference * (1 / scale.unit[c])).cast<float>();
          }
        }
      }
    });
  }
  return fields;
}

}  // namespace ifc
