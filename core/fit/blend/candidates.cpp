#include "fit/blend/candidates.hpp"

#include <algorithm>
#include <cmath>

#include "fit/run_sample.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"
#include "posterior/staged/staged_member.hpp"

namespace ifc {
namespace {

/// Smaller squares, in the standardised fields, are rounding.
constexpr double kLeastSquare = 1e-14;
constexpr double kGeometricShare = 0.7;
/// Weights go as the score to minus this power, and those below the least are not worth evaluating.
constexpr double kWeightPower = 1.5;
constexpr double kLeastWeight = 0.1;

/// Between the mean square, which one run can rule, and the geometric mean, which ignores the
/// worst.
double typical_square(const Matrix<double>& errors) {
  const Eigen::ArrayXd squares = as_eigen(errors).rowwise().squaredNorm().array() + kLeastSquare;
  return std::pow(squares.mean(), 1 - kGeometricShare) *
         std::exp(kGeometricShare * squares.log().mean());
}

double score_of(const StageErrors& errors, std::size_t first_stage,
                std::span<const double> reach = {}) {
  double sum = 0;
  for (std::size_t t = first_stage; t < errors.size(); ++t)
    sum += (reach.empty() ? 1 : reach[t]) * typical_square(errors[t]);
  return std::isfinite(sum) ? sum : std::numeric_limits<double>::max();
}

/// In proportion to score^-power. Shares under `least` are dropped.
Eigen::ArrayXd shares_for(const Eigen::ArrayXd& scores, double power, double least) {
  Eigen::ArrayXd shares = (scores / scores.minCoeff()).pow(-power);
  shares = (shares >= std::min(least * shares.sum(), 1.0)).select(shares, 0);
  return shares / shares.sum();
}

ConstView errors_at(const Source& source, const Regression& regression, std::size_t t) {
  const ConstView all = regression.fit.errors[t].errors;
  return regression.target == Target::log_size ? all
                                               : all.col_range(source.first_column, source.columns);
}

StageErrors errors_of(const Source& source, const Regression& regression) {
  StageErrors errors;
  for (std::size_t t = 0; t < regression.fit.errors.size(); ++t)
    errors.emplace_back(errors_at(source, regression, t));
  return errors;
}

std::vector<Weighted> weigh_target(const Source& source, Target target) {
  std::vector<Weighted> all;
  std::vector<double> scores;
  for (Regression& regression : source.regressions) {
    if (regression.target != target) continue;
    all.push_back({&regression, 0});
    scores.push_back(score_of(errors_of(source, regression), regression.fit.last_start()));
  }
  if (all.empty()) return all;
  const Eigen::ArrayXd shares = shares_for(Eigen::ArrayXd::Map(scores.data(), std::ssize(scores)),
                                           kWeightPower, kLeastWeight);
  for (std::size_t k = 0; k < all.size(); ++k) all[k].weight = shares(static_cast<Eigen::Index>(k));
  std::erase_if(all, [](const Weighted& each) { return each.weight == 0; });
  return all;
}

enum class Reach { own_level, finest_level };

/// Adds the weighted errors of stage t to `sum`. A fresh start keeps earlier ones from finer
/// levels.
void add_errors(const Source& source, std::span<const Weighted> list, std::size_t t, Reach reach,
                EigenMatrix& sum) {
  for (const auto& [regression, weight] : list) {
    if (reach == Reach::finest_level && t < regression->fit.last_start()) continue;
    sum += weight * as_eigen(errors_at(source, *regression, t));
  }
}

/// size shape - size exp(-error of the log size) (shape - error of the shape)
StageErrors scaled_errors(const Candidate& candidate, Reach reach) {
  const Source& source = candidate.source;
  const Targets& targets = source.set->targets();
  const auto columns = [&](const std::vector<double>& row) {
    return Eigen::RowVectorXd::Map(&row[source.first_column],
                                   static_cast<Eigen::Index>(source.columns));
  };
  StageErrors errors;
  for (const StagePlan::Stage& stage : source.set->plan().stages) {
    const std::vector<std::size_t> runs = left_out_runs(stage);
    const Matrix<double> centred = gather_rows(
        targets.values(Target::field).view().col_range(source.first_column, source.columns), runs);
    const EigenMatrix fields = as_eigen(centred).rowwise() +
                               (columns(targets.centre(Target::field)) - columns(targets.origin));
    const Eigen::VectorXd sizes =
        Eigen::VectorXd::Map(targets.sizes.data(), std::ssize(targets.sizes))(runs);
    EigenMatrix log_size = EigenMatrix::Zero(fields.rows(), 1);
    EigenMatrix shape = EigenMatrix::Zero(fields.rows(), fields.cols());
    add_errors(source, candidate.log_sizes, errors.size(), reach, log_size);
    add_errors(source, candidate.fields, errors.size(), reach, shape);
    const Eigen::VectorXd ratios = (-log_size).array().min(ScaledParts::kMostLogSize).exp();
    errors.push_back(
        to_matrix(fields - ratios.asDiagonal() * (fields - sizes.asDiagonal() * shape)));
  }
  return errors;
}

void add_candidates(const Source& source, std::vector<Candidate>& all) {
  for (Regression& regression : source.regressions) {
    if (regression.target != Target::field) continue;
    all.push_back({source, {}, {{&regression, 1}}});
  }
  if (!source.set->targets().has_sizes()) return;
  all.push_back(
      {source, weigh_target(source, Target::log_size), weigh_target(source, Target::shape)});
}

/// The size and shape by each kernel alone. They get no weight, and show how much the kernel
/// matters.
void add_rivals(const Source& source, std::vector<Candidate>& all) {
  for (const KernelForm form : {KernelForm::bell, KernelForm::product}) {
    Candidate rival{source, {}, {}};
    for (Regression& regression : source.regressions) {
      if (regression.form != form || regression.target == Target::field) continue;
      (regression.target == Target::shape ? rival.fields : rival.log_sizes)
          .push_back({&regression, 1});
    }
    if (rival.is_scaled()) all.push_back(std::move(rival));
  }
}

/// Adds the weighted values at each level of some columns of some regressions.
void add_levels(std::span<const Weighted> list, std::size_t first_column, ConstView x,
                std::vector<Matrix<double>>& levels) {
  for (const auto& [regression, weight] : list) {
    const StageFunctions& functions = regression->fit.parts.functions;
    Matrix<double> points(x.rows, x.cols + 2);
    Matrix<double> h(x.rows, functions.feature_count());
    functions.evaluate_features(x, points, h);
    Matrix<double> sum(x.rows, levels.front().cols());
    for (std::size_t t = 0; t < levels.size(); ++t) {
      const ConstView step = functions.steps[t].view().col_range(first_column, sum.cols());
      kernels::multiply(h.view().col_range(0, step.rows), step, sum, {.beta = 1});
      kernels::axpy(weight, sum.values(), levels[t].values());
    }
  }
}

/// An error at one level reaches the finest in the proportion of their variation. These are the
/// squares of those proportions.
std::vector<double> reach_of_errors(const Candidate& candidate) {
  const StagePlan& plan = candidate.source.set->plan();
  std::vector<double> reach;
  for (const Matrix<double>& level :
       candidate.levels_at(gather_rows(plan.x, plan.stages.front().sample))) {
    reach.push_back((as_eigen(level).rowwise() - as_eigen(level).colwise().mean()).squaredNorm() +
                    kLeastSquare);
  }
  for (double& each : reach) each = reach.back() / each;
  return reach;
}

}  // namespace

std::vector<std::size_t> left_out_runs(const StagePlan::Stage& stage) {
  std::vector<std::size_t> runs;
  for (const std::vector<std::size_t>& fold : stage.folds) {
    for (const std::size_t place : fold) runs.push_back(stage.sample[place]);
  }
  return runs;
}

void Candidate::find_errors() {
  errors = is_scaled() ? scaled_errors(*this, Reach::own_level)
                       : errors_of(source, *fields.front().regression);
}

std::size_t Candidate::first_stage() const {
  std::size_t first = errors.size();
  for (const auto* list : {&log_sizes, &fields}) {
    for (const Weighted& each : *list) first = std::min(first, each.regression->fit.last_start());
  }
  return first;
}

std::vector<Matrix<double>> Candidate::levels_at(ConstView x) const {
  std::vector<Matrix<double>> levels(errors.size(), {x.rows, source.columns});
  add_levels(fields, source.first_column, x, levels);
  if (!is_scaled()) return levels;
  std::vector<Matrix<double>> logs(errors.size(), {x.rows, 1});
  add_levels(log_sizes, 0, x, logs);
  const Targets& targets = source.set->targets();
  for (std::size_t t = 0; t < levels.size(); ++t) {
    for (std::size_t n = 0; n < x.rows; ++n) {
      const std::span<double> row = levels[t].row(n);
      const auto own = [&](std::span<const double> all) {
        return all.subspan(source.first_column, row.size());
      };
      if (fields.empty()) kernels::axpy(1, own(targets.centre(Target::shape)), row);
      kernels::combine(1, own(targets.origin),
                       std::exp(std::min(logs[t](n, 0), ScaledParts::kMostLogSize)), row, row);
    }
  }
  return levels;
}

std::vector<Candidate> weigh_candidates(std::span<const Source> sources,
                                        const NetworkShare& network) {
  std::vector<Candidate> all;
  for (const Source& source : sources) add_candidates(source, all);
  const auto members = std::ssize(all);
  add_rivals(sources.front(), all);
  for (Candidate& candidate : all) candidate.find_errors();
  const std::vector<double> reach = reach_of_errors(all.front());
  for (std::size_t t = 0; t < network.stages; ++t) {
    as_eigen(all.front().errors[t]) *= std::sqrt(network.error_ratio);
  }
  Eigen::ArrayXd scores(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    scores(static_cast<Eigen::Index>(k)) = all[k].score =
        score_of(all[k].is_scaled() ? scaled_errors(all[k], Reach::finest_level) : all[k].errors,
                 all[k].first_stage(), reach);
  }
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(scores.size());
  weights.head(members) = shares_for(scores.head(members), kWeightPower, kLeastWeight);
  const Eigen::ArrayXd plausibilities = shares_for(scores, 1, 0);
  for (std::size_t k = 0; k < all.size(); ++k) {
    all[k].weight = weights(static_cast<Eigen::Index>(k));
    all[k].plausibility = plausibilities(static_cast<Eigen::Index>(k));
  }
  return all;
}

}  // namespace ifc
