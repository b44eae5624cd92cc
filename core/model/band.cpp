#include "model/band.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "kernels/kernels.hpp"
#include "tensors/stored.hpp"

namespace ifc {
namespace {

/// Training never keeps this many runs in a stage, and their factorisation is cubic.
constexpr std::size_t kMostSpreadRuns = 1024;

std::string band_stage_name(std::size_t t) { return message("band.stage.", t); }
std::string band_spacing_name(std::size_t k) { return message("band.spacing.", k); }

}  // namespace

InputSpread::InputSpread(KernelFeatures runs, const Settings& settings)
    : runs_(std::move(runs)), settings_(settings), factor_(runs_.count()) {
  Matrix<double> points(runs_.count(), runs_.kernel.point_size());
  Matrix<double> joint(runs_.count(), runs_.count());
  covariance(runs_.x, points, joint);
  for (std::size_t n = 0; n < runs_.count(); ++n) joint(n, n) += settings_[kNoise];
  require_stored(factor_.factor(joint), "band");
}

void InputSpread::covariance(ConstView x, View points, View result) const {
  runs_.evaluate(x, points, result);
  kernels::multiply(x, runs_.x, result,
                    {.transpose_b = true, .alpha = settings_[kLinear], .beta = settings_[kKernel]});
  for (std::size_t n = 0; n < result.rows; ++n) {
    for (double& value : row_span(result, n)) value += settings_[kConstant];
  }
}

double InputSpread::variance(ConstView x, View point, std::span<double> column) const {
  column = column.first(runs_.count());
  covariance(x, point, {column.data(), 1, column.size()});
  factor_.solve_lower({column.data(), column.size(), 1});
  const double prior = settings_[kConstant] + settings_[kKernel] +
                       settings_[kLinear] * kernels::dot(row_span(x, 0), row_span(x, 0));
  return settings_[kGain] * std::max(prior - kernels::dot(column, column), 0.0);
}

std::vector<double> InputSpread::left_out_variances() const {
  Cholesky factor = factor_;
  Matrix<double> inverse(runs_.count(), runs_.count());
  factor.inverse(inverse);
  std::vector<double> variances(runs_.count());
  for (std::size_t n = 0; n < variances.size(); ++n) variances[n] = 1 / inverse(n, n);
  return variances;
}

double SpacingSpread::variance(double spacing) const {
  if (spacing <= knots(0, 0)) return knots(0, 1);
  std::size_t k = 1;
  while (k + 1 < knots.rows() && spacing > knots(k, 0)) ++k;
  const double along = (spacing - knots(k - 1, 0)) / (knots(k, 0) - knots(k - 1, 0));
  const double line = knots(k - 1, 1) + along * (knots(k, 1) - knots(k - 1, 1));
  return along > 1 ? std::max(line, knots(k, 1)) : line;
}

Band Band::load(const TensorFileReader& file, SurrogateShape shape) {
  Band band{.curve = FidelityCurve::load(file),
            .floor = file.doubles("band.floor", {1})[0],
            .profile = file.floats("band.profile", {shape.outputs})};
  for (std::size_t t = 0; t < band.curve.stages(); ++t) {
    const std::string name = band_stage_name(t);
    KernelFeatures runs = KernelFeatures::load(file, name, band.curve.stage_inputs(shape.inputs));
    require_stored(runs.count() <= kMostSpreadRuns, name);
    InputSpread::Settings settings{};
    std::copy_n(file.doubles(name + ".settings", {settings.size()}).begin(), settings.size(),
                settings.begin());
    band.stages.emplace_back(std::move(runs), settings);
  }
  for (std::size_t k = 0; file.contains(band_spacing_name(k) + ".knots"); ++k) {
    const std::string name = band_spacing_name(k);
    band.spacings.push_back({load_matrix(file, name + ".knots", TensorFileReader::kAny, 2),
                             file.floats(name + ".profile", {shape.outputs})});
    require_stored(band.spacings.back().knots.rows() >= 2, name);
  }
  return band;
}

void Band::save(TensorFileWriter& file) const {
  curve.save(file);
  file.add("band.floor", std::span(&floor, 1), {1});
  file.add("band.profile", profile, {profile.size()});
  for (std::size_t t = 0; t < stages.size(); ++t) {
    stages[t].runs().save(file, band_stage_name(t));
    file.add(band_stage_name(t) + ".settings", stages[t].settings(), {InputSpread::kSettings});
  }
  for (std::size_t k = 0; k < spacings.size(); ++k) {
    save_matrix(file, band_spacing_name(k) + ".knots", spacings[k].knots);
    file.add(band_spacing_name(k) + ".profile", spacings[k].profile, {profile.size()});
  }
}

BandEvaluator::BandEvaluator(const Band& band)
    : band_(band),
      input_(1, band.stages.front().runs().kernel.inputs()),
      point_(1, input_.cols() + 2),
      shares_(band.stages.size()) {
  for (const InputSpread& stage : band.stages) {
    column_.resize(std::max(column_.size(), stage.runs().count()));
  }
}

void BandEvaluator::evaluate(ConstView x, double spacing, std::span<double> variance) {
  band_.curve.write_stage_inputs(x, spacing, input_);
  band_.curve.weights(spacing, shares_);
  double from_inputs = band_.floor;
  double through_field = 0;
  double through_step = 0;
  for (std::size_t t = shares_.size(); t-- > 0;) {
    const InputSpread& stage = band_.stages[t];
    const InputSpread::Settings& settings = stage.settings();
    const double reach = shares_[t] + through_field + through_step;
    through_field += reach * settings[InputSpread::kFieldShare];
    through_step = reach * settings[InputSpread::kStepShare];
    if (reach != 0) from_inputs += reach * reach * stage.variance(input_, point_, column_);
    // A stage's noise is in its own runs, and not in finer ones.
    const double own = std::abs(shares_[t] - (t + 1 < shares_.size() ? shares_[t + 1] : 0));
    from_inputs += own * settings[InputSpread::kGain] * settings[InputSpread::kNoise];
  }
  for (std::size_t j = 0; j < variance.size(); ++j) variance[j] = from_inputs * band_.profile[j];
  for (const SpacingSpread& spread : band_.spacings) {
    const double size = spread.variance(spacing);
    if (size == 0) continue;
    for (std::size_t j = 0; j < variance.size(); ++j) variance[j] += size * spread.profile[j];
  }
}

}  // namespace ifc
