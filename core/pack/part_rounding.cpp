#include "pack/part_rounding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ifc/error.hpp"
#include "numerics/eigen.hpp"

// Changes are squares, in units of the allowance. What dropping rows leaves of that 1 is shared
// equally among the stored values, which gives the fewest bits. Rounding to 1 / scale has the
// variance 1 / (12 scale^2).

namespace ifc {
namespace {

constexpr double kMostDropped = 0.25;
/// Fields are floats, which hold no more than this of their variation.
constexpr double kFloatResolution = 1e-7;
/// A smaller tensor would not repay the code that describes its rounding.
constexpr std::size_t kFewestRounded = 128;
/// The least number of steps in a posterior's typical value, and the number in a deviation's.
constexpr double kStepsInValue = 32;
constexpr double kStepsInDeviation = 6;

double mean_square(std::span<const float> values) {
  return kernels::dot(values, values) / static_cast<double>(values.size());
}

/// Equal steps then mean equal errors at every node. A basis that moves cannot be rescaled.
void fold_weights(Decoding& decoding) {
  if (decoding.basis.motion) return;
  std::vector<float>& weight = decoding.scale.weight;
  as_eigen(decoding.basis.rows).array().rowwise() *=
      Eigen::RowVectorXf::Map(weight.data(), std::ssize(weight)).array();
  for (std::vector<float>& own : decoding.left_out) {
    for (std::size_t j = 0; j < own.size(); ++j) own[j] *= weight[j] * weight[j];
  }
  std::fill(weight.begin(), weight.end(), 1.0F);
}

/// The change that a unit of each score makes, in the channel where that is largest.
Eigen::RowVectorXd score_effects(const OutputPart& part, double spacing,
                                 const std::vector<double>& allowances) {
  const std::size_t nodes = part.decoding.scale.nodes();
  BasisEvaluator basis(part.decoding.basis);
  const ConstFloatView rows = basis.at(spacing);
  std::vector<double> effects(part.posterior.shape.scores);
  for (std::size_t k = 0; k < rows.rows; ++k) {
    for (std::size_t c = 0; c < allowances.size(); ++c) {
      const double square = mean_square(row_span(rows, k).subspan(c * nodes, nodes));
      effects[k] = std::max(effects[k], square / (allowances[c] * allowances[c]));
    }
  }
  return Eigen::RowVectorXd::Map(effects.data(), std::ssize(effects));
}

/// Returns the change.
double drop_last_rows(Basis& basis, const Eigen::RowVectorXd& changes) {
  auto kept = static_cast<Eigen::Index>(basis.rows.rows());
  double dropped = 0;
  while (kept > 1 && dropped + changes(kept - 1) <= kMostDropped) dropped += changes(--kept);
  basis.rows = Matrix<float>(basis.rows.view().row_range(0, static_cast<std::size_t>(kept)));
  return dropped;
}

/// Finds by trial how much rounding each of a posterior's tensors changes the fields.
class PosteriorTrials {
 public:
  PosteriorTrials(const Posterior& posterior, const TrialQueries& queries, const ScoreSample& exact,
                  Eigen::RowVectorXd effects)
      : shape_(posterior.shape), queries_(queries), exact_(exact), effects_(std::move(effects)) {
    posterior.save(writer_.part("posterior"));
    std::copy_if(file_.tensors().begin(), file_.tensors().end(), std::back_inserter(large_),
                 [](const StoredTensor& tensor) { return size_of(tensor) >= kFewestRounded; });
  }

  [[nodiscard]] double values() const {
    double count = 0;
    for (const StoredTensor& tensor : large_) count += static_cast<double>(size_of(tensor));
    return count;
  }

  /// `share` is the change that each value may make.
  [[nodiscard]] Roundings roundings(double share) const {
    // The change goes with the square of the step, once that is small. A trial confirms it.
    constexpr int kMostTrials = 6;
    Roundings result;
    for (const StoredTensor& tensor : large_) {
      const double allowed = share * static_cast<double>(size_of(tensor));
      Rounding rounding{{kStepsInValue / root_mean_square(tensor)}, {tensor.shape.back()}};
      for (int trial = 0; trial < kMostTrials; ++trial) {
        const double excess = change_of(tensor.name, rounding) / allowed;
        if (excess <= 2) {
          result[tensor.name] = rounding;
          break;
        }
        rounding.scales[0] *= std::isfinite(excess) ? std::sqrt(excess) : 1e3;
      }
    }
    return result;
  }

 private:
  static std::size_t size_of(const StoredTensor& tensor) {
    return tensor.bytes.size() / value_size(tensor.type);
  }

  static double root_mean_square(const StoredTensor& tensor) {
    double sum = 0;
    for (std::size_t j = 0; j < size_of(tensor); ++j) sum += std::pow(value_at(tensor, j), 2);
    return std::sqrt(sum / static_cast<double>(size_of(tensor)));
  }

  /// Of the fields, and of their deviations, which may move by an allowance and a twentieth.
  [[nodiscard]] double change_of(const std::string& name, const Rounding& rounding) const {
    TensorFileWriter rounded = file_;
    rounded.round(name, rounding);
    const std::vector<std::byte> bytes = rounded.bytes();
    const TensorFileReader file(bytes);
    try {
      const ScoreSample sample(Posterior::load(PartReader(file).part("posterior"), shape_),
                               queries_);
      const auto weighed = [&](const auto& squares) -> Eigen::ArrayXd {
        return (squares.array().rowwise() * effects_.array()).rowwise().sum();
      };
      const Eigen::ArrayXd band = weighed(as_eigen(exact_.variances)).sqrt();
      const Eigen::ArrayXd moved = weighed(as_eigen(sample.variances)).sqrt() - band;
      return (weighed((as_eigen(sample.means) - as_eigen(exact_.means)).cwiseAbs2()) +
              (moved / (1 + band / 20)).square())
          .mean();
    } catch (const Error&) {
      return INFINITY;  // The rounding left a covariance that cannot be factored.
    }
  }

  MemberShape shape_;
  const TrialQueries& queries_;
  const ScoreSample& exact_;
  Eigen::RowVectorXd effects_;
  TensorFileWriter file_;
  PartWriter writer_{file_, true};
  std::vector<StoredTensor> large_;
};

void widen_band(OutputPart& part, const std::vector<double>& allowances) {
  const FieldScale& scale = part.decoding.scale;
  part.posterior.terms.push_back({nullptr, SpacingTable::constant(1)});
  std::vector<float>& variances = part.decoding.left_out.emplace_back();
  for (const double allowance : allowances) {
    variances.insert(variances.end(), scale.nodes(), static_cast<float>(allowance * allowance));
  }
}

Rounding deviation_rounding(const std::vector<float>& variances, std::size_t channels,
                            const std::vector<std::size_t>& lags) {
  Rounding rounding{{}, lags, true};
  const std::size_t nodes = variances.size() / channels;
  for (std::size_t c = 0; c < channels; ++c) {
    const auto own = std::span(variances).subspan(c * nodes, nodes);
    const double mean = std::reduce(own.begin(), own.end(), 0.0) / static_cast<double>(nodes);
    rounding.scales.push_back(mean > 0 ? kStepsInDeviation / std::sqrt(mean) : 1);
  }
  return rounding;
}

/// A power of two leaves round numbers, such as those on a wall, exactly as they were.
double binary_scale(double least) { return std::exp2(std::ceil(std::log2(least))); }

}  // namespace

Roundings plan_rounding(OutputPart& part, const TrialQueries& queries,
                        std::vector<double> allowances, const std::vector<std::size_t>& lags) {
  Decoding& decoding = part.decoding;
  for (double& allowance : allowances) allowance = std::max(allowance, kFloatResolution);
  fold_weights(decoding);
  const ScoreSample exact(part.posterior, queries);
  const Eigen::RowVectorXd squares =
      (as_eigen(exact.means).cwiseAbs2() + as_eigen(exact.variances)).colwise().mean();
  const Eigen::RowVectorXd effects = score_effects(part, queries.spacings[0], allowances);
  const double left = 1 - drop_last_rows(decoding.basis, squares.cwiseProduct(effects));

  const auto rows = static_cast<Eigen::Index>(decoding.basis.rows.rows());
  const auto outputs = static_cast<double>(decoding.scale.mean.size());
  const PosteriorTrials trials(part.posterior, queries, exact, effects);
  const double share = left / (static_cast<double>(rows + 1) * outputs + trials.values());
  Roundings roundings = trials.roundings(share);

  Rounding& basis = roundings["decoding.basis"] = {{}, lags};
  Rounding& mean = roundings["decoding.mean"] = {{}, lags};
  const double steps = 1 / std::sqrt(12 * share * outputs);
  for (Eigen::Index k = 0; k < rows; ++k) {
    for (const double allowance : allowances) {
      basis.scales.push_back(std::max(steps * std::sqrt(squares(k)) / allowance, 1e-30));
    }
  }
  for (std::size_t c = 0; c < allowances.size(); ++c) {
    mean.scales.push_back(binary_scale(steps / (allowances[c] * decoding.scale.unit[c])));
  }
  if (!decoding.basis.motion) roundings["decoding.weight"] = {{1}, {1}};

  widen_band(part, allowances);
  for (std::size_t k = 0; k < decoding.left_out.size(); ++k) {
    if (decoding.left_out[k].empty()) continue;
    roundings["decoding.left_out." + std::to_string(k)] =
        deviation_rounding(decoding.left_out[k], allowances.size(), lags);
  }
  return roundings;
}

}  // namespace ifc
