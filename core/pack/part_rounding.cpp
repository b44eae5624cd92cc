#include "pack/part_rounding.hpp"

#include <algorithm>
#include <numeric>

#include "ifc/error.hpp"
#include "model/chain.hpp"
#include "numerics/dense.hpp"

// Changes are squares, in units of the most that a query may move. What dropping rows leaves of
// that 1 is shared equally among the stored values, which gives the fewest bits. Rounding to 1 /
// scale has the variance 1 / (12 scale^2).

namespace ifc {
namespace {

constexpr double kMaxDropped = 0.25;
/// On average, queries move by the tolerance times their band, or the typical one if that is wider.
/// None moves by more than this many times the tolerance of its own, which by default adds a
/// twentieth to an error as large as the band.
constexpr double kSlack = 4;
/// A smaller tensor would not repay the code that describes its rounding.
constexpr std::size_t kFewestRounded = 128;
/// The least number of steps in a posterior's typical value, and the number in a deviation's.
constexpr double kStepsInValue = 32;
constexpr double kStepsInDeviation = 6;

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// Equal steps then mean equal errors at every node. A basis that moves cannot be rescaled.
void fold_weights(Decoding& decoding) {
  if (decoding.basis.motion) return;
  std::vector<float>& weight = decoding.scale.weight;
  const std::span<float> rows = decoding.basis.rows.values();
  for (std::size_t j = 0; j < rows.size(); ++j) rows[j] *= weight[j % weight.size()];
  for (std::vector<float>& own : decoding.left_out) {
    for (std::size_t j = 0; j < own.size(); ++j) own[j] *= weight[j] * weight[j];
  }
  std::fill(weight.begin(), weight.end(), 1.0F);
}

/// A posterior's answers, with a row for each query, spacing after spacing.
struct ScoreSample {
  ScoreSample(Posterior posterior, const TrialQueries& queries)
      : means(queries.spacings.size() * queries.x.rows(), posterior.shape.scores),
        variances(means),
        terms(means.rows(), posterior.terms.size()) {
    Matrix<double> squares(terms.cols(), means.cols());
    for (std::size_t k = 0; k < terms.cols(); ++k) {
      const std::span<const float> root = posterior.terms[k].root.values();
      for (std::size_t j = 0; j < root.size(); ++j)
        squares(k, j % means.cols()) += static_cast<double>(root[j]) * root[j];
    }
    const std::size_t runs = queries.x.rows();
    const OutputPart part{std::move(posterior)};
    Scores scores(queries.encoding, {&part, 1}, runs);
    for (std::size_t s = 0; s < queries.spacings.size(); ++s) {
      scores.ask(queries.x.values(), queries.spacings[s]);
      copy(scores.means(0), means.view().row_range(s * runs, runs));
      kernels::transpose(scores.variances(0), terms.view().row_range(s * runs, runs));
    }
    for (std::size_t k = 0; k < terms.cols(); ++k)
      sharpen(terms.view().col_range(k, 1), part.posterior.terms[k].exponent, queries);
    kernels::multiply(terms, squares, variances);
  }

  /// An exponent under 1 keeps a band wide where a kernel is all but exact, as along the lines of
  /// a sweep. Rounding must not spend that width, so it is undone far below the typical size.
  static void sharpen(View sizes, double exponent, const TrialQueries& queries) {
    for (std::size_t first = 0; first < sizes.rows; first += queries.x.rows()) {
      double small = 1e-300;
      for (std::size_t n = 0; n < queries.spread; ++n)
        small += sizes(first + n, 0) / static_cast<double>(queries.spread) / 2;
      for (std::size_t n = first; n < first + queries.x.rows(); ++n)
        sizes(n, 0) *= std::pow(std::min(sizes(n, 0) / small, 1.0), 1 / exponent - 1);
    }
  }

  Matrix<double> means, variances;  ///< Of each score.
  Matrix<double> terms;             ///< The size of each term of the covariance.
};

/// What each query allows, with a row for each, in the channels' own units.
struct Budget {
  Budget(const OutputPart& part, const TrialQueries& queries, const ScoreSample& exact,
         const Allowance& allowance)
      : squares(exact.means.rows(), part.decoding.scale.channels()),
        effects(exact.means.rows(), exact.means.cols()),
        weights(exact.means.rows()) {
    const FieldScale& scale = part.decoding.scale;
    const std::size_t nodes = scale.nodes();
    const auto mean_product = [&](std::span<const float> a, std::span<const float> b,
                                  std::size_t c) {
      return kernels::dot(a.subspan(c * nodes, nodes), b.subspan(c * nodes, nodes)) /
             static_cast<double>(nodes);
    };
    PartDecoder decoder(part.posterior, part.decoding, 0);
    std::vector<double> of_terms(exact.terms.cols()), of_scores(effects.cols()),
        typical(scale.channels());
    for (std::size_t s = 0; s < queries.spacings.size(); ++s) {
      const double spacing = queries.spacings[s];
      const ConstFloatView basis = decoder.basis(spacing);
      for (std::size_t c = 0; c < scale.channels(); ++c) {
        for (std::size_t k = 0; k < of_terms.size(); ++k)
          of_terms[k] = mean_product(decoder.profile(k, spacing), scale.weight, c);
        for (std::size_t k = 0; k < basis.rows; ++k)
          of_scores[k] = mean_product(row_span(basis, k), row_span(basis, k), c);
        std::vector<double> bands(queries.x.rows());
        const std::size_t first = s * bands.size();
        for (std::size_t n = 0; n < bands.size(); ++n)
          bands[n] = std::sqrt(kernels::dot(exact.terms.row(first + n), of_terms));
        if (s == 0) typical[c] = median({bands.data(), bands.data() + queries.spread});
        for (std::size_t q = first; q < first + bands.size(); ++q) {
          double size = 1e-16;
          for (std::size_t k = 0; k < basis.rows; ++k)
            size += of_scores[k] * exact.means(q, k) * exact.means(q, k);
          const auto square_of = [&, unit = std::max(scale.unit[c], 1e-300)](double band) {
            const double own = std::clamp(allowance.tolerance * band, allowance.least / unit,
                                          allowance.most / unit);
            return std::pow(std::clamp(own, kFloatResolution * std::sqrt(size), 1e15), 2);
          };
          const double band = bands[q - first];
          squares(q, c) = square_of(kSlack * band);
          weights[q] = std::max(weights[q], squares(q, c) / square_of(std::max(band, typical[c])));
          for (std::size_t k = 0; k < basis.rows; ++k)
            effects(q, k) = std::max(effects(q, k), of_scores[k] / squares(q, c));
        }
      }
    }
  }

  /// The share of the budget that is taken by change_at(query): at the worst, or on average.
  template <class Change>
  [[nodiscard]] double spent(const Change& change_at) const {
    double worst = 0;
    double sum = 0;
    for (std::size_t q = 0; q < weights.size(); ++q) {
      const double change = change_at(q);
      worst = std::max(worst, change);
      sum += weights[q] * change;
    }
    return std::isfinite(sum) ? std::max(worst, sum / static_cast<double>(weights.size()))
                              : HUGE_VAL;
  }

  Matrix<double> squares;  ///< Of the most that each channel may move.
  /// The change that a unit of each score makes, in the channel where that is largest.
  Matrix<double> effects;
  std::vector<double> weights;  ///< Of each query's change in the average.
};

/// Returns the share of the budget that this takes.
double drop_last_rows(Basis& basis, const ScoreSample& exact, const Budget& budget) {
  std::vector<double> changes(exact.means.rows());
  std::size_t kept = basis.rows.rows();
  double dropped = 0;
  for (; kept > 1; --kept) {
    for (std::size_t q = 0, k = kept - 1; q < changes.size(); ++q)
      changes[q] += budget.effects(q, k) * (std::pow(exact.means(q, k), 2) + exact.variances(q, k));
    const double spent = budget.spent([&](std::size_t q) { return changes[q]; });
    if (spent > kMaxDropped) break;
    dropped = spent;
  }
  basis.rows = Matrix<float>(basis.rows.view().row_range(0, kept));
  return dropped;
}

/// Finds by trial how much rounding each of a posterior's tensors changes the fields.
class PosteriorTrials {
 public:
  PosteriorTrials(const Posterior& posterior, const TrialQueries& queries, const ScoreSample& exact,
                  const Budget& budget)
      : shape_(posterior.shape), queries_(queries), exact_(exact), budget_(budget) {
    posterior.save(writer_.part("posterior"));
    std::copy_if(file_.tensors().begin(), file_.tensors().end(), std::back_inserter(large_),
                 [](const StoredTensor& tensor) {
                   // The trials would miss the small region round a run.
                   return size_of(tensor) >= kFewestRounded &&
                          tensor.name.find(".misfit.") == std::string::npos;
                 });
  }

  [[nodiscard]] double values() const {
    double count = 0;
    for (const StoredTensor& tensor : large_) count += static_cast<double>(size_of(tensor));
    return count;
  }

  /// `share` is the change that each value may make.
  [[nodiscard]] Roundings roundings(double share) const {
    // The change goes with the square of the step, once that is small. A trial confirms it.
    constexpr int kMaxTrials = 6;
    Roundings result;
    for (const StoredTensor& tensor : large_) {
      const double allowed = share * static_cast<double>(size_of(tensor));
      Rounding rounding{{kStepsInValue / root_mean_square(tensor)}, {tensor.shape.back()}};
      for (int trial = 0; trial < kMaxTrials; ++trial) {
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

  /// Of the fields, and of their deviations, which may move by an allowance and a
  /// twentieth.
  [[nodiscard]] double change_of(const std::string& name, const Rounding& rounding) const {
    TensorFileWriter rounded = file_;
    rounded.round(name, rounding);
    const std::vector<std::byte> bytes = rounded.bytes();
    const TensorFileReader file(bytes);
    try {
      const ScoreSample sample(Posterior::load(PartReader(file).part("posterior"), shape_),
                               queries_);
      const Matrix<double>& effects = budget_.effects;
      return budget_.spent([&](std::size_t q) {
        const double band = std::sqrt(kernels::dot(exact_.variances.row(q), effects.row(q)));
        const double moved =
            std::sqrt(kernels::dot(sample.variances.row(q), effects.row(q))) - band;
        double change = std::pow(moved / (1 + band / 20), 2);
        for (std::size_t k = 0; k < effects.cols(); ++k)
          change += effects(q, k) * std::pow(sample.means(q, k) - exact_.means(q, k), 2);
        return change;
      });
    } catch (const Error&) {
      return INFINITY;  // The rounding left a covariance that cannot be factored.
    }
  }

  MemberShape shape_;
  const TrialQueries& queries_;
  const ScoreSample& exact_;
  const Budget& budget_;
  TensorFileWriter file_;
  PartWriter writer_{file_, true};
  std::vector<StoredTensor> large_;
};

/// For each row of the basis and each channel, the steps in a unit, such that the rows' rounding
/// takes `change` of the budget each.
std::vector<double> basis_scales(const ScoreSample& exact, const Budget& budget, std::size_t rows,
                                 double change) {
  const std::size_t channels = budget.squares.cols();
  std::vector<double> scales(rows * channels);
  for (std::size_t c = 0; c < channels; ++c) {
    const auto need = [&](std::size_t q, std::size_t k) {
      return (std::pow(exact.means(q, k), 2) + exact.variances(q, k)) / budget.squares(q, c);
    };
    std::vector<double> needs(rows);
    for (std::size_t k = 0; k < rows; ++k)
      needs[k] = 1e-60 + budget.spent([&](std::size_t q) { return need(q, k); });
    // No query is the worst for every row.
    const double load = 1e-6 + budget.spent([&](std::size_t q) {
      double sum = 0;
      for (std::size_t k = 0; k < rows; ++k) sum += need(q, k) / needs[k];
      return sum / static_cast<double>(rows);
    });
    for (std::size_t k = 0; k < rows; ++k)
      scales[k * channels + c] = std::sqrt(needs[k] * load / (12 * change));
  }
  return scales;
}

/// Adds a term whose variance is the same at every node: at each spacing, the median allowance. It
/// is the last term of `exact`, with a gain of 1.
void widen_band(OutputPart& part, const TrialQueries& queries, const ScoreSample& exact,
                const Budget& budget) {
  const auto typical = [&](std::size_t s, std::size_t c) {
    std::vector<double> squares;
    for (std::size_t q = s * queries.x.rows(); q < (s + 1) * queries.x.rows(); ++q)
      squares.push_back(budget.squares(q, c) / std::max(budget.weights[q], 1.0) /
                        std::max(exact.terms.row(q).back(), 1e-30));
    return median(squares);
  };
  const FieldScale& scale = part.decoding.scale;
  std::map<double, double> gains;
  for (std::size_t s = 0; s < queries.spacings.size(); ++s) {
    std::vector<double> ratios;
    for (std::size_t c = 0; c < scale.channels(); ++c)
      ratios.push_back(typical(s, c) / typical(0, c));
    gains[queries.spacings[s]] = median(ratios);
  }
  Matrix<double>& knots = part.posterior.terms.back().gain.knots = {gains.size(), 2};
  double* next = knots.data();
  for (const auto& [spacing, gain] : gains) {
    *next++ = spacing;
    *next++ = gain;
  }
  std::vector<float>& variances = part.decoding.left_out.back();
  for (std::size_t c = 0; c < scale.channels(); ++c)
    variances.insert(variances.end(), scale.nodes(), static_cast<float>(typical(0, c)));
}

}  // namespace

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

double binary_scale(double least) { return std::exp2(std::ceil(std::log2(least))); }

Roundings plan_rounding(OutputPart& part, const TrialQueries& queries, const Allowance& allowance,
                        const std::vector<std::size_t>& lags) {
  Decoding& decoding = part.decoding;
  fold_weights(decoding);
  part.posterior.terms.push_back({nullptr, SpacingTable::constant(1)});
  decoding.left_out.emplace_back();
  const ScoreSample exact(part.posterior, queries);
  const Budget budget(part, queries, exact, allowance);
  const double left = 1 - drop_last_rows(decoding.basis, exact, budget);

  const std::size_t rows = decoding.basis.rows.rows();
  const auto outputs = static_cast<double>(decoding.outputs());
  const PosteriorTrials trials(part.posterior, queries, exact, budget);
  const double share = left / (static_cast<double>(rows + 1) * outputs + trials.values());
  Roundings roundings = trials.roundings(share);
  roundings["decoding.basis"] = {basis_scales(exact, budget, rows, share * outputs), lags};
  Rounding& mean = roundings["decoding.mean"] = {{}, lags};
  for (std::size_t c = 0; c < budget.squares.cols(); ++c) {
    const double need = budget.spent([&](std::size_t q) { return 1 / budget.squares(q, c); });
    mean.scales.push_back(
        binary_scale(std::sqrt(need / (12 * share * outputs)) / decoding.scale.unit[c]));
  }
  if (!decoding.basis.motion) roundings["decoding.weight"] = {{1}, {1}};

  widen_band(part, queries, exact, budget);
  for (std::size_t k = 0; k < decoding.left_out.size(); ++k) {
    if (decoding.left_out[k].empty()) continue;
    roundings["decoding.left_out." + std::to_string(k)] =
        deviation_rounding(decoding.left_out[k], decoding.scale.channels(), lags);
  }
  return roundings;
}

}  // namespace ifc
