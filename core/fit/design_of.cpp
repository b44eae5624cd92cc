#include "fit/design_of.hpp"

#include <algorithm>
#include <cmath>

#include "data/follow_runs.hpp"
#include "fit/constants.hpp"

namespace ifc {
namespace {

/// Sets the runs, their levels and spacings, and the unscaled inputs.
void gather_runs(const Dataset& dataset, std::span<const RunId> runs, bool counts_nodes,
                 TrainingSet& data) {
  for (const RunId run : runs) {
    const double label = dataset.levels[run.level].label;
    if (data.labels.empty() || label != data.labels.back()) {
      data.labels.push_back(label);
      data.levels.push_back({.first = data.runs});
    }
    ++data.levels.back().count;
    ++data.runs;
    const std::span<const double> x = inputs_of(dataset, run);
    data.x.insert(data.x.end(), x.begin(), x.end());
  }
  data.encoding.fidelity = FidelityScale::fit(dataset.fidelity_kind, data.labels, counts_nodes);
  for (std::size_t t = 0; t < data.levels.size(); ++t) {
    data.levels[t].spacing = data.encoding.fidelity.spacing(data.labels[t]);
    data.spacing.resize(data.levels[t].end(), data.levels[t].spacing);
  }
}

/// Many levels are binned evenly in log s.
std::vector<RunRange> group_into_tiers(const std::vector<RunRange>& levels) {
  if (levels.size() <= TrainingSet::max_tiers) return levels;
  constexpr auto kBins = static_cast<double>(TrainingSet::max_tiers);
  std::vector<RunRange> tiers;
  double last_bin = -1;
  for (const RunRange& level : levels) {
    const double depth = std::log(level.spacing) / std::log(levels.back().spacing);
    const double bin = std::min(std::floor(depth * kBins), kBins - 1);
    if (tiers.empty() || bin > last_bin) tiers.push_back({level.first, 0, 0});
    last_bin = bin;
    tiers.back().count += level.count;
    tiers.back().spacing += static_cast<double>(level.count) * std::log(level.spacing);
  }
  for (RunRange& tier : tiers)
    tier.spacing = std::exp(tier.spacing / static_cast<double>(tier.count));
  return tiers;
}

/// Gives a column the usual spread, or none if it is constant.
double gain_of(ConstView column, double centre) {
  double low = column(0, 0), high = low, square = 0;
  for (std::size_t n = 0; n < column.rows; ++n)
    low = std::min(low, column(n, 0)), high = std::max(high, column(n, 0));
  const double width = high - low;
  if (!(width > 1e-12 * std::abs(centre))) return 0;
  for (std::size_t n = 0; n < column.rows; ++n)
    square += std::pow((column(n, 0) - centre) / width, 2) / static_cast<double>(column.rows);
  return Encoding::kInputSpread / (width * std::sqrt(square));
}

}  // namespace

Matrix<double> fit_input_scales(const std::vector<InputInfo>& inputs, ConstView x,
                                Encoding& encoding) {
  encoding.forms.clear();
  for (const InputInfo& input : inputs) encoding.forms.push_back(InputForm::of(input));
  const std::vector<InputForm::Kind> kinds = encoding.column_kinds();
  encoding.input_centre.assign(kinds.size(), 0);
  encoding.input_gain.assign(kinds.size(), 1);
  encoding.drift.rates = Matrix<double>(kinds.size(), 2);
  const std::span<const double> values(x.data, x.rows * x.cols);
  Matrix<double> scaled(x.rows, kinds.size());
  encoding.scale_inputs(values, scaled);
  for (std::size_t j = 0; j < kinds.size(); ++j) {
    double& centre = encoding.input_centre[j];
    for (std::size_t n = 0; n < x.rows; ++n) centre += scaled(n, j) / static_cast<double>(x.rows);
    // Any two words are as far apart as two typical values, also one that no run has yet.
    encoding.input_gain[j] =
        kinds[j] == InputForm::one_hot ? kWordGain : gain_of(scaled.view().col_range(j, 1), centre);
  }
  encoding.scale_inputs(values, scaled);
  return scaled;
}

bool labels_count_nodes(const Dataset& dataset, Centering centering) {
  const auto counts = [](const Level& level) {
    return !level.grid.unstructured() &&
           std::any_of(level.grid.shape.begin(), level.grid.shape.end(), [&](std::size_t length) {
             return static_cast<double>(length) == level.label;
           });
  };
  return centering == Centering::node &&
         std::all_of(dataset.levels.begin(), dataset.levels.end(), counts);
}

TrainingSet design_of(const Dataset& dataset, InputSpace space, std::span<const RunId> runs,
                      bool counts_nodes) {
  TrainingSet design{.variance_floor = kVarianceFloor};
  gather_runs(dataset, runs, counts_nodes, design);
  design.tiers = group_into_tiers(design.levels);
  const ConstView x{design.x.data(), design.runs, space.inputs.size()};
  span_runs(space.inputs, x);
  const Matrix<double> scaled = fit_input_scales(space.inputs, x, design.encoding);
  design.x.assign(scaled.values().begin(), scaled.values().end());
  design.inputs = scaled.cols();
  design.space = std::make_shared<InputSpace>(std::move(space));
  return design;
}

}  // namespace ifc
