#include "fit/screen/departures.hpp"

#include <algorithm>

#include "fit/run_sample.hpp"

namespace ifc {
namespace {

using Runs = std::vector<std::size_t>;

constexpr std::size_t kScreenRuns = 200;
constexpr std::size_t kBlockRuns = 1024;
/// The least departure of a wild run, as a share of the spread.
constexpr double kLeastDeparture = 0.5;

/// How many times the worst of n other runs' surprises a wild run's must be. Few runs say little
/// about the tail.
double wild_ratio(std::size_t n) { return 6 * (1 + 12 / static_cast<double>(n)); }

/// Drops the most surprising run again and again, and then takes back those after the last wide
/// gap: a wild run's neighbours look wild until it has gone. Returns the places of the dropped.
Runs wild_places(RoughFit trial, std::size_t runs) {
  Runs order;
  std::size_t wild = 0;
  double last = 0;
  while (runs - order.size() >= 2 && order.size() <= std::max<std::size_t>(runs / 8, 1)) {
    Eigen::Index worst = 0;
    const double surprise = trial.surprises().maxCoeff(&worst);
    if (!(surprise > 0)) {
      wild = order.size();
      break;
    }
    if (last > wild_ratio(runs - order.size()) * surprise) wild = order.size();
    last = surprise;
    order.push_back(static_cast<std::size_t>(worst));
    trial.drop(worst);
  }
  order.resize(wild);
  return order;
}

class TierScreen {
 public:
  TierScreen(const TrainingSet& data, const EigenMatrix& values, const std::vector<bool>& ignored)
      : data_(data),
        values_(values),
        ignored_(ignored),
        result_{EigenMatrix::Zero(values.rows(), values.cols()),
                Eigen::ArrayXd::Zero(values.rows())} {
    Eigen::RowVectorXd middle(values.cols());
    for (Eigen::Index j = 0; j < values.cols(); ++j) middle(j) = median(values.col(j));
    result_.spread = median((values.rowwise() - middle).rowwise().norm());
  }

  /// Tiers come from coarse to fine. On entry each run's expectation is that of the coarser ones.
  void screen(const RunRange& tier) {
    Runs sound = interleaved_runs({&tier, 1}, 0);
    std::erase_if(sound, [&](std::size_t run) { return ignored_[run]; });
    sound =
        distinct_runs(data_, {values_.data(), data_.runs, static_cast<std::size_t>(values_.cols())},
                      sound, kScreenRuns);
    if (sound.empty()) return;
    RoughFit fit = fit_tier(tier, sound);
    for (const std::size_t place : wild_places(fit, sound.size())) sound[place] = data_.runs;
    if (std::erase(sound, data_.runs) > 0) fit = fit_tier(tier, sound);

    const double limit = wild_ratio(sound.size()) * fit.surprises().maxCoeff();
    result_.usual.segment(static_cast<Eigen::Index>(tier.first),
                          static_cast<Eigen::Index>(tier.count)) = median(fit.errors());
    for (std::size_t first = tier.first; first < data_.runs; first += kBlockRuns) {
      const std::size_t count = std::min(kBlockRuns, data_.runs - first);
      const RoughFit::Prediction prediction =
          fit.predict(as_eigen(data_.x_view().row_range(first, count)));
      for (std::size_t run = first; run < first + count; ++run) {
        const auto n = static_cast<Eigen::Index>(run);
        const auto k = static_cast<Eigen::Index>(run - first);
        result_.expected.row(n) =
            (by_steps_ ? 1 : 0) * result_.expected.row(n) + prediction.values.row(k);
        const double departure = (values_.row(n) - result_.expected.row(n)).norm();
        if (run < tier.end() && !ignored_[run] && sound.size() > 1 &&
            !std::binary_search(sound.begin(), sound.end(), run) &&
            departure > limit * prediction.deviations(k) &&
            departure > kLeastDeparture * result_.spread) {
          result_.wild.push_back(run);
        }
      }
    }
  }

  [[nodiscard]] Departures finish() && { return std::move(result_); }

 private:
  /// To the steps from the coarser tier, unless the values themselves are easier.
  RoughFit fit_tier(const RunRange& tier, const Runs& runs) {
    const EigenMatrix x = as_eigen(data_.x_view())(runs, Eigen::all);
    RoughFit own(x, values_(runs, Eigen::all));
    by_steps_ = false;
    if (tier.first == 0) return own;
    RoughFit steps(x, values_(runs, Eigen::all) - result_.expected(runs, Eigen::all));
    by_steps_ = median(steps.errors()) <= median(own.errors());
    return by_steps_ ? steps : own;
  }

  const TrainingSet& data_;
  const EigenMatrix& values_;
  const std::vector<bool>& ignored_;
  Departures result_;
  bool by_steps_ = false;
};

}  // namespace

Departures find_departures(const TrainingSet& data, const EigenMatrix& values,
                           const std::vector<bool>& ignored) {
  TierScreen screen(data, values, ignored);
  for (const RunRange& tier : data.tiers) screen.screen(tier);
  return std::move(screen).finish();
}

}  // namespace ifc
