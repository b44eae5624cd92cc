#include "posterior/staged/stage_covariance.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/dense.hpp"

namespace ifc {

StageProcess StageProcess::load(const PartReader& file, std::size_t inputs, std::size_t scores) {
  const auto [a, b, rbf, constant, linear, field, step, noise] = file.numbers<8>("settings");
  StageProcess stage{
      InputKernel::load(file, inputs), a, b, rbf, constant, linear, field, step, noise};
  if (file.has("centre")) stage.centre = file.doubles("centre", scores);
  if (file.has("x")) stage.x = file.matrix("x", PartReader::kAny, inputs);
  return stage;
}

void StageProcess::save(const PartWriter& file) const {
  kernel.save(file);
  file.numbers("settings", {a, b, rbf, constant, linear, field, step, noise});
  file.array("centre", centre);
  file.matrix("x", x);
}

StageCovariance::StageCovariance(std::vector<StageProcess> stages, const StageFunctions& means)
    : stages_(std::move(stages)),
      means_(means),
      starts_{0},
      loadings_(stages_.size(), stages_.size()) {
  for (std::size_t t = 0; t < stages_.size(); ++t) {
    starts_.push_back(starts_.back() + stages_[t].x.rows());
    std::fill_n(&loadings_(t, 0), t + 1, 1.0);
    carry_back(loadings_.row(t));
  }
  const std::size_t runs = starts_.back();
  require_stored(runs <= kMostRuns, "x");
  Matrix<double> x(runs, stages_.front().kernel.inputs());
  for (std::size_t t = 0; t < stages_.size(); ++t) {
    copy(stages_[t].x, x.view().row_range(starts_[t], stages_[t].x.rows()));
  }

  // A block of one stage's runs at a time keeps the scratch memory small.
  constexpr std::size_t kBlock = 32;
  Evaluator block(*this, kBlock);
  const auto for_each_block = [&](const auto& visit) {
    for (std::size_t t = 0; t < stages_.size(); ++t) {
      for (std::size_t first = starts_[t]; first < starts_[t + 1]; first += kBlock) {
        const ConstView inputs =
            x.view().row_range(first, std::min(kBlock, starts_[t + 1] - first));
        block.set_linear_features(inputs, t + 1);
        visit(t, first, inputs);
      }
    }
  };
  for (std::size_t t = 0; starts_[t] < runs; ++t) {
    const ConstView later = x.view().row_range(starts_[t], runs - starts_[t]);
    centres_.push_back(KernelFeatures(stages_[t].kernel, later).centres);
    run_features_.emplace_back(block.linear_[t].cols(), later.rows);
  }
  for_each_block([&](std::size_t level, std::size_t first, ConstView inputs) {
    for (std::size_t t = 0; t <= level; ++t) {
      kernels::transpose(block.linear_[t].view().row_range(0, inputs.rows),
                         run_features_[t].view().col_range(first - starts_[t], inputs.rows));
    }
  });
  Matrix<double> joint(runs, runs);
  for_each_block([&](std::size_t level, std::size_t first, ConstView inputs) {
    block.set_prior_rows(inputs, level + 1);
    block.covariance_with_runs(level,
                               joint.view().block(first, 0, inputs.rows, starts_[level + 1]));
    for (std::size_t n = first; n < first + inputs.rows; ++n) joint(n, n) += stages_[level].noise;
  });
  factor_ = Cholesky(runs, false);
  require_stored(factor_.factor_with_ridge(joint, 1e-100, 1e-14).has_value(), "settings");
}

void StageCovariance::carry_back(std::span<double> weights) const {
  double through_field = 0;
  double through_step = 0;
  for (std::size_t t = weights.size(); t-- > 0;) {
    weights[t] += through_field + through_step;
    through_field += weights[t] * stages_[t].a;
    through_step = weights[t] * stages_[t].b;
  }
}

StageCovariance::Evaluator::Evaluator(const StageCovariance& covariance, std::size_t batch)
    : of_(covariance),
      points_(batch, of_.stages_.front().kernel.point_size()),
      h_(batch, of_.means_.feature_count()),
      field_(batch, of_.means_.score_count()),
      step_(field_),
      solved_(FidelityCurve::kMaxLevelsAtOnce * batch, of_.starts_.back()),
      parts_(2, solved_.cols()),
      rbfs_(of_.stages_.size(), batch),
      reach_(of_.stages_.size()) {
  for (std::size_t t = 0; t < reach_.size(); ++t) {
    linear_.emplace_back(batch, points_.cols() - 1 + std::min<std::size_t>(t, 2) * field_.cols());
    priors_.emplace_back(batch, solved_.cols() - of_.starts_[t]);
  }
}

void StageCovariance::Evaluator::set_linear_features(ConstView x, std::size_t stages) {
  const std::vector<Matrix<double>>& steps = of_.means_.steps;
  const std::size_t scores = field_.cols();
  if (scores > 0 && stages > 1) {
    of_.means_.evaluate_features(x, points_.view().row_range(0, x.rows),
                                 h_.view().block(0, 0, x.rows, steps[stages - 2].rows()));
  }
  fill(field_.view().row_range(0, x.rows), 0);
  for (std::size_t t = 0; t < stages; ++t) {
    const StageProcess& stage = of_.stages_[t];
    const bool learned = scores > 0 && t > 0;
    if (learned) {
      kernels::multiply(h_.view().block(0, 0, x.rows, steps[t - 1].rows()), steps[t - 1],
                        step_.view().row_range(0, x.rows));
    }
    for (std::size_t n = 0; n < x.rows; ++n) {
      const std::span<double> row = linear_[t].row(n);
      row[0] = std::sqrt(stage.constant);
      kernels::scale(std::sqrt(stage.linear), row_span(x, n), row.subspan(1, x.cols));
      if (!learned) continue;
      const std::span<double> field = row.subspan(1 + x.cols, scores);
      kernels::axpy(1, step_.row(n), field_.row(n));
      kernels::scale(std::sqrt(stage.field), field_.row(n), field);
      if (!stage.centre.empty()) kernels::axpy(-std::sqrt(stage.field), stage.centre, field);
      if (t > 1) kernels::scale(std::sqrt(stage.step), step_.row(n), row.last(scores));
    }
  }
}

/// Follows set_linear_features(), and covers the runs of that many stages.
void StageCovariance::Evaluator::set_prior_rows(ConstView x, std::size_t stages) {
  const View points = points_.view().row_range(0, x.rows);
  for (std::size_t t = 0; t < stages; ++t) {
    const StageProcess& stage = of_.stages_[t];
    const View prior = priors_[t].view().block(0, 0, x.rows, of_.starts_[stages] - of_.starts_[t]);
    stage.kernel.embed(x, points);
    for (std::size_t n = 0; n < x.rows; ++n) {
      rbfs_(t, n) = stage.rbf * stage.kernel.self_correlation(row_span(points, n));
    }
    if (prior.cols == 0) continue;
    stage.kernel.correlate(points, of_.centres_[t].view().col_range(0, prior.cols), prior);
    kernels::multiply(linear_[t].view().row_range(0, x.rows),
                      of_.run_features_[t].view().col_range(0, prior.cols), prior,
                      {.beta = stage.rbf});
  }
}

/// Of y_level, at the inputs of the last set_prior_rows(), with the leading runs.
void StageCovariance::Evaluator::covariance_with_runs(std::size_t level, View result) const {
  const std::vector<std::size_t>& starts = of_.starts_;
  fill(result, 0);
  for (std::size_t seen = 0; seen < reach_.size() && starts[seen] < result.cols; ++seen) {
    const std::size_t count = starts[seen + 1] - starts[seen];
    for (std::size_t t = 0; t <= std::min(level, seen); ++t) {
      for (std::size_t n = 0; n < result.rows; ++n) {
        kernels::axpy(of_.loadings_(level, t) * of_.loadings_(seen, t),
                      priors_[t].row(n).subspan(starts[seen] - starts[t], count),
                      row_span(result, n).subspan(starts[seen], count));
      }
    }
  }
}

/// With L L^T the covariance of the runs, and k that of the prediction with them, the variance is
///   prior - |L^-1 k|^2 + |the part of L^-1 k that the coarser levels' means do not use|^2.
void StageCovariance::Evaluator::variance(ConstView x, std::span<const double> v,
                                          std::span<double> variances) {
  const std::size_t stages = active_stages(v);
  set_linear_features(x, stages);
  set_prior_rows(x, stages);
  const std::size_t runs = of_.starts_[stages];

  // The curve draws on the last few levels at most. Their rows are solved together.
  const std::size_t first = stages - std::min(stages, FidelityCurve::kMaxLevelsAtOnce);
  std::size_t rows = 0;
  double noise = 0;
  for (std::size_t t = first; t < stages; ++t) {
    if (level_weight(v, t) == 0) continue;
    noise += std::abs(level_weight(v, t)) * of_.stages_[t].noise;
    covariance_with_runs(t, solved_.view().block(rows, 0, x.rows, runs));
    rows += x.rows;
  }
  of_.factor_.solve_rows(solved_.view().block(0, 0, rows, runs));

  std::copy(v.begin(), v.end(), reach_.begin());
  of_.carry_back(reach_);
  const auto square = [](std::span<const double> row) { return kernels::dot(row, row); };
  const std::span<double> known = parts_.row(0).first(runs);
  const std::span<double> unused = parts_.row(1).first(runs);
  for (std::size_t n = 0; n < x.rows; ++n) {
    parts_.fill(0);
    for (std::size_t t = first, row = n; t < stages; ++t) {
      if (level_weight(v, t) == 0) continue;
      const std::span<const double> solved = solved_.row(row).first(runs);
      const std::size_t used = of_.starts_[t + 1];
      kernels::axpy(level_weight(v, t), solved, known);
      kernels::axpy(level_weight(v, t), solved.subspan(used), unused.subspan(used));
      row += x.rows;
    }
    double prior = 0;
    for (std::size_t t = 0; t < stages; ++t) {
      prior += reach_[t] * reach_[t] * (rbfs_(t, n) + square(linear_[t].row(n)));
    }
    variances[n] = std::max(prior - square(known), 0.0) + square(unused) + noise;
  }
}

class StageCovariance::Joint final : public Member::Joint {
 public:
  /// One of the independent processes g_t.
  struct Source {
    const StageProcess& process;
    Matrix<double> points, centres;
    Matrix<double> linear;              ///< Its linear features, times the loadings.
    std::vector<double> loadings = {};  ///< Its weight in each point's field.
  };

  [[nodiscard]] Matrix<double> rows(std::size_t first, std::size_t count) const override {
    Matrix<double> result = product(explained.view().row_range(first, count), explained,
                                    {.transpose_b = true, .alpha = -1});
    Matrix<double> kernel(count, result.cols());
    for (const auto& [process, points, centres, linear, loadings] : sources) {
      kernels::multiply(linear.view().row_range(first, count), linear, result,
                        {.transpose_b = true, .beta = 1});
      process.kernel.correlate(points.view().row_range(first, count), centres, kernel);
      for (std::size_t n = 0; n < count; ++n) {
        kernels::add_entry_products(process.rbf * loadings[first + n], kernel.row(n), loadings,
                                    result.row(n));
      }
    }
    return result;
  }

  std::vector<Source> sources;
  Matrix<double> explained;  ///< L^-1 k for each point.
};

std::unique_ptr<Member::Joint> StageCovariance::joint(ConstView x,
                                                      std::span<const std::size_t> stages) const {
  auto joint = std::make_unique<Joint>();
  Matrix<double> with_runs(x.rows, starts_.back());
  joint->explained = with_runs;
  joint->variances.resize(x.rows);
  Evaluator evaluator(*this, x.rows);
  evaluator.set_linear_features(x, stages_.size());
  evaluator.set_prior_rows(x, stages_.size());
  for (std::size_t t = 0; t < stages_.size(); ++t) {
    evaluator.covariance_with_runs(t, with_runs);
    const InputKernel& kernel = stages_[t].kernel;
    Joint::Source source{stages_[t],
                         {x.rows, kernel.point_size()},
                         KernelFeatures(kernel, x).centres,
                         evaluator.linear_[t]};
    kernel.embed(x, source.points);
    for (std::size_t n = 0; n < x.rows; ++n) {
      if (stages[n] == t)
        copy(with_runs.view().row_range(n, 1), joint->explained.view().row_range(n, 1));
      const double loading = source.loadings.emplace_back(loadings_(stages[n], t));
      const std::span<double> linear = source.linear.row(n);
      kernels::scale(loading, linear, linear);
      joint->variances[n] +=
          kernels::dot(linear, linear) + loading * loading * evaluator.rbfs_(t, n);
    }
    joint->sources.push_back(std::move(source));
  }
  factor_.solve_rows(joint->explained);
  for (std::size_t n = 0; n < x.rows; ++n) {
    joint->variances[n] -= kernels::dot(joint->explained.row(n), joint->explained.row(n));
    joint->noise.push_back(stages_[stages[n]].noise);
  }
  return joint;
}

}  // namespace ifc
