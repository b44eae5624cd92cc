#include "fit/study/level_pair.hpp"

#include <algorithm>
#include <cmath>

#include "fit/study/rough_fit.hpp"
#include "numerics/dense.hpp"

namespace ifc {

std::vector<RunId> runs_of_level(const Dataset& dataset, std::size_t level) {
  std::vector<RunId> runs(dataset.levels[level].runs);
  for (std::size_t row = 0; row < runs.size(); ++row) runs[row] = {level, row};
  return runs;
}

LevelPair::LevelPair(const Dataset& dataset, std::vector<RunId> coarse, std::vector<RunId> fine)
    : dataset_(dataset), coarse_(std::move(coarse)) {
  constexpr std::size_t kMaxTried = 64, kMaxCompared = 8;
  const Matrix<double> columns = transposed(inputs(coarse_));
  for (std::size_t i = 0; i < columns.rows(); ++i) {
    low_.push_back(*std::min_element(columns.row(i).begin(), columns.row(i).end()));
    high_.push_back(*std::max_element(columns.row(i).begin(), columns.row(i).end()));
  }
  const std::size_t tried = std::min(fine.size(), kMaxTried);
  for (std::size_t k = 0; k < tried; ++k) fine_.push_back(fine[k * fine.size() / tried]);
  const auto others = std::stable_partition(fine_.begin(), fine_.end(), [&](RunId run) {
    return has_coarse_run_at(inputs_of(dataset, run));
  });
  const auto outside = std::stable_partition(others, fine_.end(), [&](RunId run) {
    const std::span<const double> x = inputs_of(dataset, run);
    bool is_inside = true;
    for (std::size_t i = 0; i < x.size(); ++i) is_inside = is_inside && is_within(i, x[i]);
    return is_inside;
  });
  comparable_ = std::min<std::size_t>(outside - fine_.begin(), kMaxCompared);
  fine_.resize(std::min(fine_.size(), kMaxCompared));
}

/// Random runs do not quite reach the ends of their range.
bool LevelPair::is_within(std::size_t input, double value) const {
  const double margin = (high_[input] - low_[input]) / 10 + 1e-5 * std::abs(value);
  return value >= low_[input] - margin && value <= high_[input] + margin;
}

const RunId* LevelPair::coarse_run_at(std::span<const double> x) const {
  for (const RunId& run : coarse_) {
    const std::span<const double> own = inputs_of(dataset_, run);
    std::size_t i = 0;
    while (i < x.size() && std::abs(own[i] - x[i]) <= 1e-4 * (high_[i] - low_[i])) ++i;
    if (i == x.size()) return &run;
  }
  return nullptr;
}

bool LevelPair::has_coarse_run_at(std::span<const double> x) const {
  return coarse_run_at(x) != nullptr;
}

Matrix<double> LevelPair::inputs(std::span<const RunId> runs) const {
  return measure(runs, [this](RunId run) {
    const std::span<const double> x = inputs_of(dataset_, run);
    return std::vector(x.begin(), x.end());
  });
}

Matrix<double> LevelPair::measure(std::span<const RunId> runs, const Measure& measure) {
  Matrix<double> result;
  for (std::size_t n = 0; n < runs.size(); ++n) {
    const std::vector<double> own = measure(runs[n]);
    if (n == 0) result = {runs.size(), own.size()};
    std::copy(own.begin(), own.end(), result.row(n).begin());
  }
  return result;
}

Matrix<double> LevelPair::scaled_inputs(ConstView x) const {
  Matrix<double> result(x.rows, x.cols);
  for (std::size_t j = 0; j < result.size(); ++j) {
    const std::size_t i = j % x.cols;
    if (high_[i] > low_[i])
      result.values()[j] = (x(j / x.cols, i) - low_[i]) / (high_[i] - low_[i]) - 0.5;
  }
  return result;
}

Matrix<double> LevelPair::expect(ConstView x, const Measure& of_run) const {
  constexpr std::size_t kMaxFitted = 64;
  std::vector<RunId> same;
  for (std::size_t n = 0; n < x.rows; ++n) {
    if (const RunId* run = coarse_run_at(row_span(x, n))) same.push_back(*run);
  }
  if (same.size() == x.rows) return measure(same, of_run);

  std::vector<RunId> sample(std::min(coarse_.size(), kMaxFitted));
  for (std::size_t k = 0; k < sample.size(); ++k)
    sample[k] = coarse_[k * coarse_.size() / sample.size()];
  const Matrix<double> values = measure(sample, of_run);
  const double unit = std::max(norm(values.values()), 1e-300);
  const RoughFit fit(scaled_inputs(inputs(sample)), scaled(1 / unit, values));
  Matrix<double> result = scaled(unit, fit.predict(scaled_inputs(x)).values);
  for (std::size_t n = 0; n < x.rows; ++n) {
    if (const RunId* run = coarse_run_at(row_span(x, n)))
      copy(measure({run, 1}, of_run), result.view().row_range(n, 1));
  }
  return result;
}

}  // namespace ifc
