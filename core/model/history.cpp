#include "model/history.hpp"

#include <algorithm>
#include <cmath>

#include "data/series.hpp"
#include "numerics/dense.hpp"
#include "numerics/pivoted_cholesky.hpp"

namespace ifc {
namespace {

/// The errors of the clock, between the steps, and past the ends take so many rows each.
constexpr std::size_t kClockRows = 2, kStepRows = TimeStencil::kMaxKnots - 2, kUnseenRows = 2;

std::size_t root_rows(const Posterior& posterior) {
  std::size_t rows = 0;
  for (const Posterior::Term& term : posterior.terms) rows += term.root.rows();
  return rows;
}

FloatView narrow(ConstView rows, Matrix<float>& storage) {
  for (std::size_t n = 0; n < rows.rows; ++n)
    std::copy_n(rows.row(n), storage.cols(), &storage(n, 0));
  return storage.view().row_range(0, rows.rows);
}

}  // namespace

double Clock::at(std::span<const double> values, double share) {
  const auto [first, count, weights] = time_stencil(kKnots, std::clamp(share, 0.0, 1.0));
  return kernels::dot({weights.data(), count}, values.subspan(first, count));
}

double Clock::phase(std::span<const double> own_shifts, double time) const {
  const double share = std::clamp(axis.share(time), 0.0, 1.0);
  return share + at(own_shifts, share);
}

History History::load(const PartReader& file, std::shared_ptr<const Timing> timing,
                      std::size_t modes) {
  const std::size_t inputs = timing->inputs;
  History history{std::move(timing)};
  if (const PartReader clock = file.part("clock"); clock.has("axis")) {
    const auto [centre, scale, low, high] = clock.numbers<4>("axis");
    history.clock = std::make_shared<Clock>(Clock{
        {0, centre, scale, low, high}, OutputPart::load(clock, inputs, 1, Clock::kKnots.size())});
    history.phases = file.doubles("phases", PartReader::kAny);
    file.require(rise_strictly(history.phases), "phases");
  }
  file.require(modes <= kMaxModes, "modes");
  history.amplitudes = OutputPart::load(file, inputs, 1, history.knots().size() * modes);
  return history;
}

void History::save(const PartWriter& file) const {
  amplitudes.save(file);
  if (!clock) return;
  const auto [axis, centre, scale, low, high] = clock->axis;
  file.numbers("clock.axis", {centre, scale, low, high});
  clock->shifts.save(file.part("clock"));
  file.array("phases", phases);
}

HistoryReader::HistoryReader(const History& history)
    : history_(history),
      modes_(history.modes()),
      posterior_(history.amplitudes.posterior, 1),
      x_(1, history.timing->inputs),
      narrow_scores_(1, history.amplitudes.decoding.basis.rows.rows()),
      shifts_(2, Clock::kKnots.size()),
      at_knots_(root_rows(history.amplitudes.posterior) + 1, TimeStencil::kMaxKnots * modes_),
      means_(1, modes_),
      size_(1, 1),
      at_steps_(TimeStencil::kMaxKnots, modes_),
      errors_(at_knots_.rows() - 1 + modes_ + kClockRows + kStepRows + kUnseenRows, modes_),
      covariance_(modes_, modes_),
      root_(covariance_),
      narrow_errors_(errors_.rows(), modes_),
      narrow_root_(modes_, modes_),
      remaining_(modes_),
      pivots_(modes_) {
  if (!history.clock) return;
  const OutputPart& shifts = history.clock->shifts;
  clock_.emplace(shifts.posterior, 1);
  clock_decoder_.emplace(shifts.posterior, shifts.decoding, 1);
}

void HistoryReader::ask(ConstView x, double spacing, double time) {
  time_ = time;
  has_means_ = false;
  if (spacing == spacing_ && std::equal(x.data, x.data + x.cols, x_.data())) return;
  copy(x, x_);
  spacing_ = spacing;
  narrow(scores_ = posterior_.mean(x_, spacing), narrow_scores_);
  sizes_ = {};
  if (!clock_) return;
  clock_scores_ = clock_->mean(x_, spacing);
  clock_decoder_->decode(clock_scores_, spacing, shifts_.view().row_range(0, 1));
}

TimeStencil HistoryReader::stencil_at(double time, double shift) const {
  const std::span<const double> knots = history_.knots();
  const double place = clock_ ? history_.clock->phase(shifts_.row(0), time) + shift : time;
  return time_stencil(knots, std::clamp(place, knots.front(), knots.back()));
}

void HistoryReader::read(const TimeStencil& stencil, ConstFloatView scores, Decoded what,
                         View result) {
  const Decoding& decoding = history_.amplitudes.decoding;
  const std::size_t start = stencil.first * modes_;
  const ConstFloatView basis = decoding.basis.rows.view().col_range(start, stencil.count * modes_);
  const FloatView values = at_knots_.view().block(0, 0, scores.rows, basis.cols);
  kernels::multiply(scores.col_range(0, basis.rows), basis, values);
  const kernels::Units units = decoding.scale.units(0, spacing_);
  for (std::size_t n = 0; n < scores.rows; ++n) {
    for (std::size_t k = 0; k < stencil.count; ++k) {
      const double a = what == Decoded::field ? stencil.weights[k] * units.a : 0;
      const double b = stencil.weights[k] * units.b;
      const double* mean = units.mean + start + k * modes_;
      const float *weight = units.weight + start + k * modes_, *own = &values(n, k * modes_);
      for (std::size_t j = 0; j < modes_; ++j) result(n, j) += a * mean[j] + b * weight[j] * own[j];
    }
  }
}

void HistoryReader::read_mean(double time, std::span<double> result, double shift) {
  std::fill(result.begin(), result.end(), 0.0);
  read(stencil_at(time, shift), narrow_scores_, Decoded::field, {result.data(), 1, modes_});
}

ConstView HistoryReader::means() {
  if (!has_means_) read_mean(time_, means_.values());
  has_means_ = true;
  return means_;
}

ConstView HistoryReader::size() {
  size_(0, 0) = squared_norm(means());
  return size_;
}

/// Each term's root, and then a row for each mode, of what the regression's basis leaves out.
std::size_t HistoryReader::write_regression_errors() {
  const OutputPart& part = history_.amplitudes;
  const TimeStencil stencil = stencil_at(time_);
  std::size_t row = 0;
  std::fill(remaining_.begin(), remaining_.end(), 0.0);
  for (std::size_t k = 0; k < sizes_.rows; ++k) {
    const Matrix<float>& root = part.posterior.terms[k].root;
    const View rows = errors_.view().row_range(row, root.rows());
    row += root.rows();
    if (!(sizes_(k, 0) > 0)) continue;
    TimeStencil scaled = stencil;
    for (double& weight : scaled.weights) weight *= std::sqrt(sizes_(k, 0));
    if (rows.rows > 0) read(scaled, root, Decoded::change, rows);
    const std::vector<float>& rest = part.decoding.left_out[k];
    for (std::size_t i = 0; i < stencil.count * modes_ && !rest.empty(); ++i) {
      const std::size_t j = stencil.first * modes_ + i;
      remaining_[i % modes_] +=
          std::pow(scaled.weights[i / modes_] * part.decoding.scale.weight[j], 2) * rest[j];
    }
  }
  const double unit = part.decoding.scale.units(0, spacing_).b;
  for (std::size_t j = 0; j < modes_; ++j) errors_(row + j, j) = unit * std::sqrt(remaining_[j]);
  return row + modes_;
}

/// The rows are the terms that a third to a sixth step add to the interpolant through the stored
/// steps. Where the second pair is q times the first, the rest is about q^2 times the first. But
/// where q is as for a jump within this step, the steps miss what happens, and that is more.
void HistoryReader::write_step_errors(View rows) {
  constexpr double kJumpGain = 2.5;
  const std::span<const double> steps = history_.timing->knots;
  if (!(time_ > steps.front() && time_ < steps.back())) return;
  const TimeStencil widest = time_stencil(steps, time_);
  for (std::size_t k = 0; k < widest.count; ++k)
    read_mean(steps[widest.first + k], at_steps_.row(k));
  std::array<double, kStepRows> of_jump{};
  const auto add = [&](double factor, const TimeStencil& stencil, std::size_t row) {
    for (std::size_t k = 0; k < stencil.count; ++k) {
      const double weight = factor * stencil.weights[k];
      kernels::axpy(weight, at_steps_.row(stencil.first - widest.first + k), row_span(rows, row));
      of_jump[row] += steps[stencil.first + k] > time_ ? weight : 0;
    }
  };
  if (widest.count == 2) {
    const double bend = widest.weights[0] * widest.weights[1];
    return add(1, {widest.first, 2, {-bend, bend}}, 0);
  }
  for (std::size_t count = 3; count <= widest.count; ++count) {
    add(1, time_stencil(steps, time_, count), count - 3);
    add(-1, time_stencil(steps, time_, count - 1), count - 3);
  }
  const double early = squared_norm(rows.row_range(0, 2)),
               late = squared_norm(rows.row_range(2, 2));
  if (!(early > 0 && late > 0)) return;
  const double q = std::sqrt(late / early);
  const double ratio =
      q * std::hypot(of_jump[0], of_jump[1]) / (std::hypot(of_jump[2], of_jump[3]) + 1e-300);
  const double likeness = std::min(ratio, 1 / ratio);
  for (std::size_t k = 0; k < kStepRows; ++k) {
    const double gain = k < 2 ? std::min(q * q, 1.0) + kJumpGain * std::pow(likeness, 3)
                              : std::min(std::sqrt(q), 1.0);
    kernels::scale(gain, row_span(rows, k), row_span(rows, k));
  }
}

/// Past what the runs have seen, the field may change by as much as it did over so long a time
/// before. A shorter look back serves a cycle that has just come round.
void HistoryReader::write_unseen_errors(View rows) {
  const auto [seen, excess, rates] = history_.timing->nearest_seen(x_.values(), time_);
  if (excess == 0) return;
  const std::span<const double> steps = history_.timing->knots;
  const double reach = std::max(std::abs(excess) / (steps.back() - steps.front()), 1.0);
  read_mean(seen, at_steps_.row(0));
  for (std::size_t k = 0; k < kUnseenRows; ++k) {
    const std::span<double> row = row_span(rows, k);
    read_mean(seen - excess / reach / static_cast<double>(k + 1), row);
    kernels::combine(reach, at_steps_.row(0), -reach, row, row);
  }
}

ConstFloatView HistoryReader::errors() {
  if (sizes_.rows == 0) {
    sizes_ = posterior_.variances(x_, spacing_, scores_);
    if (clock_) {
      clock_decoder_->decode_deviations(clock_->variances(x_, spacing_, clock_scores_), spacing_,
                                        shifts_.view().row_range(1, 1));
    }
  }
  errors_.fill(0);
  const std::size_t row = write_regression_errors();
  // An event can be shorter than the doubt about its time, so this looks two deviations away.
  for (std::size_t k = 0; k < kClockRows && clock_; ++k) {
    const double doubt = Clock::at(shifts_.row(1), history_.clock->axis.share(time_));
    const std::span<double> own = errors_.row(row + k);
    read_mean(time_, own, k == 0 ? -2 * doubt : 2 * doubt);
    const double gain = 0.5 / std::sqrt(2.0);
    kernels::combine(gain, own, -gain, row_span(means(), 0), own);
  }
  write_step_errors(errors_.view().row_range(row + kClockRows, kStepRows));
  write_unseen_errors(errors_.view().row_range(row + kClockRows + kStepRows, kUnseenRows));
  return narrow(errors_, narrow_errors_);
}

ConstFloatView HistoryReader::root() {
  // Of the largest variance. Each row costs a field.
  constexpr double kNegligible = 2e-3;
  errors();
  kernels::gram_of_columns(errors_, covariance_);
  for (std::size_t j = 0; j < modes_; ++j) remaining_[j] = covariance_(j, j);
  const std::size_t rank = pivoted_cholesky(
      [&](std::size_t j, std::span<double> row) {
        std::copy_n(&covariance_(j, 0), modes_, row.begin());
      },
      kNegligible * *std::max_element(remaining_.begin(), remaining_.end()), remaining_, root_,
      pivots_);
  return narrow(root_.view().row_range(0, rank), narrow_root_);
}

}  // namespace ifc
