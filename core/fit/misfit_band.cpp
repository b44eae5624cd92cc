#include "fit/misfit_band.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"
#include "posterior/misfit_member.hpp"

namespace ifc {
namespace {

/// 1 at a spacing, and 0 at some others.
SpacingTable gain_at(double spacing, const std::vector<double>& others) {
  std::map<double, double> gains{{spacing, 1}};
  for (const double other : others) {
    if (other >= 0) gains.emplace(other, 0);
  }
  // A table goes on rising past its last knot.
  gains.emplace(2 * gains.rbegin()->first, gains.rbegin()->second);
  SpacingTable table{{gains.size(), 2}};
  double* next = table.knots.data();
  for (const auto& [at, gain] : gains) {
    *next++ = at;
    *next++ = gain;
  }
  return table;
}

/// The square of each miss, and its run.
using Misses = std::vector<std::pair<double, std::size_t>>;

/// Gathers one part's regions. One profile over the nodes serves them all.
class MisfitTerm {
 public:
  explicit MisfitTerm(OutputPart& part) : part_(part), posterior_(part.posterior, kBatch) {}

  void add_outlier(const OutlierRun& outlier, const ModelParts& model, std::size_t first_output) {
    const double spacing = spacing_of_outlier(model, outlier.label);
    if (outlier.other_reading.empty() || !(spacing > 0)) return;
    std::vector<double> witnesses;
    for (const double label : outlier.witnesses)
      witnesses.push_back(spacing_of_outlier(model, label));
    MisfitRegion region{{outlier.points.rows(), model.encoding.columns()},
                        gain_at(spacing, witnesses)};
    region.is_outlier = true;
    if (outlier.judgement.verdict != Verdict::doubtful) region.reach = kContradictedReach;
    model.encoding.scale_inputs(outlier.points.values(), region.points);
    model.encoding.drift.align(spacing, region.points);
    add(std::move(region), spacing,
        std::span(outlier.other_reading).subspan(first_output, part_.decoding.outputs()));
  }

  /// A kernel with one noise for all runs smooths over a sharp feature that only a few show.
  void add_missed_runs(const TrainingSet& data) {
    Misses missed = find_missed(data);
    if (missed.empty()) return;
    const Places channels = consecutive_places(data.channels),
                 nodes = consecutive_places(data.nodes());
    const Decoding exact = select_outputs(data.field_scale, data.basis_view(), channels, nodes);
    Decoder decoder(exact, 1);
    add_worst(data, std::move(missed), [&](std::size_t run, std::span<double> field) {
      decoder.decode(data.scores_view().row_range(run, 1), data.spacing[run],
                     View{field.data(), 1, field.size()});
      return 0.0;
    });
  }

  /// The same for a sum. `data` has one channel.
  void add_missed_remainders(const TrainingSet& data, const Remainder& remainder) {
    Misses missed;
    std::vector<double> field(data.outputs);
    for (const std::size_t run : sampled_runs(data, kMaxTried)) {
      const double band = remainder(run, field);
      const double miss =
          squared_distance(predict(data.x_view().row_range(run, 1), data.spacing[run]), field);
      if (miss > kMissedDeviations * kMissedDeviations * band) missed.emplace_back(miss, run);
    }
    add_worst(data, std::move(missed), remainder);
  }

  void finish() {
    if (regions_.empty()) return;
    part_.posterior.terms.push_back(
        {make_misfit_member(std::move(regions_)), SpacingTable::constant(1)});
    part_.decoding.whole_term = part_.decoding.left_out.size();
    part_.decoding.left_out.push_back(std::move(profile_));
  }

 private:
  static constexpr std::size_t kBatch = 32, kMaxTried = 512;

  void add_worst(const TrainingSet& data, Misses missed, const Remainder& field_of) {
    constexpr std::size_t kMaxRegions = 64;
    std::sort(missed.rbegin(), missed.rend());
    missed.resize(std::min(missed.size(), kMaxRegions));
    std::vector<double> field(data.outputs);
    for (const auto& [miss, run] : missed) {
      Runs near = nearest_others(data, run, consecutive_places(data.runs), kRegionNeighbours);
      near.insert(near.begin(), run);
      std::vector<double> others;
      for (const RunRange& tier : data.tiers) {
        if (run < tier.first || run >= tier.end()) others.push_back(tier.spacing);
      }
      field_of(run, field);
      add({gather_rows(data.x_view(), near), gain_at(data.spacing[run], others)}, data.spacing[run],
          field);
    }
  }

  /// In the standardised fields, whose bases are orthonormal.
  Misses find_missed(const TrainingSet& data) {
    const Decoding& decoding = part_.decoding;
    const auto outputs = static_cast<double>(data.outputs);
    const Matrix<double> rotation(product<float>(data.basis_view(), decoding.basis.rows,
                                                 {.transpose_b = true, .alpha = 1 / outputs})
                                      .view());
    const std::vector<double> traces = part_.traces();
    const Runs runs = sampled_runs(data, kMaxTried);
    Misses missed;
    for (std::size_t first = 0, end = 0; first < runs.size(); first = end) {
      const double spacing = data.spacing[runs[first]];
      while (end < runs.size() && end < first + kBatch && data.spacing[runs[end]] == spacing) ++end;
      const auto some = std::span(runs).subspan(first, end - first);
      const Matrix<double> x = gather_rows(data.x_view(), some);
      const ConstView means = posterior_.mean(x, spacing),
                      sizes = posterior_.variances(x, spacing, means);
      const Matrix<double> predicted = product(means, rotation, {.transpose_b = true});
      for (std::size_t n = 0; n < some.size(); ++n) {
        double band = 0;
        for (std::size_t k = 0; k < traces.size(); ++k) band += traces[k] * sizes(k, n);
        const double miss =
            squared_distance(predicted.row(n), row_span(data.scores_view(), some[n]));
        if (miss > kMissedDeviations * kMissedDeviations * band + kRoundingSquare)
          missed.emplace_back(miss, some[n]);
      }
    }
    return missed;
  }

  /// It leaves that run's scores in `means_`.
  std::vector<double> predict(ConstView x, double spacing) {
    std::vector<double> field(part_.decoding.outputs());
    means_ = posterior_.mean(x, spacing);
    if (!decoder_) decoder_.emplace(part_.decoding, 1);
    decoder_->decode(means_, spacing, View{field.data(), 1, field.size()});
    return field;
  }

  /// The prediction and `field` have an even chance, so the variance is half their gap's square.
  void add(MisfitRegion region, double spacing, std::span<const double> field) {
    Decoding& decoding = part_.decoding;
    const std::size_t nodes = decoding.scale.nodes();
    std::vector<double> gaps = predict(region.points.view().row_range(0, 1), spacing);
    kernels::axpy(-1, field, gaps);
    for (std::size_t c = 0; c < decoding.scale.channels(); ++c) {
      const std::span<double> own = std::span(gaps).subspan(c * nodes, nodes);
      if (decoding.scale.unit[c] == 0) give_unit(c, norm<double>(own));
      const kernels::Units units = decoding.scale.units(c, spacing);
      for (std::size_t j = 0; j < nodes; ++j)
        own[j] = units.b > 0 ? std::pow(own[j] / units.b / units.weight[j], 2) / 2 : 0;
    }
    const double largest = std::max(*std::max_element(gaps.begin(), gaps.end()), 1e-300);
    profile_.resize(gaps.size());
    for (std::size_t j = 0; j < gaps.size(); ++j)
      profile_[j] = std::max(profile_[j], static_cast<float>(gaps[j] / largest));
    region.size = largest / part_.posterior.sizes.square(row_span(means_, 0));
    regions_.push_back(std::move(region));
  }

  /// A channel that is the same in all the fitted runs has no unit, and so could have no band.
  void give_unit(std::size_t channel, double unit) {
    Decoding& decoding = part_.decoding;
    const std::size_t nodes = decoding.scale.nodes();
    decoding.scale.unit[channel] = unit;
    for (std::size_t k = 0; k < decoding.basis.rows.rows(); ++k)
      std::fill_n(&decoding.basis.rows(k, channel * nodes), nodes, 0.0F);
    for (std::vector<float>& own : decoding.left_out) {
      if (!own.empty()) std::fill_n(&own[channel * nodes], nodes, 0.0F);
    }
  }

  OutputPart& part_;
  PosteriorEvaluator posterior_;
  ConstView means_;
  std::optional<Decoder> decoder_;
  std::vector<MisfitRegion> regions_;
  std::vector<float> profile_;
};

}  // namespace

double spacing_of_outlier(const ModelParts& model, double label) {
  if (model.info.levels.size() > 1) return model.encoding.fidelity.spacing(label);
  return label == model.info.finest_label() ? 1.0 : NAN;
}

void cover_misfits(const ModelParts& model, const TrainingSet& data,
                   std::span<const OutlierRun> outliers, std::size_t first_output, OutputPart& part,
                   const Remainder& remainder) {
  MisfitTerm term(part);
  if (remainder)
    term.add_missed_remainders(data, remainder);
  else if (model.info.kind == ModelKind::gpode)
    term.add_missed_runs(data);
  for (const OutlierRun& outlier : outliers) term.add_outlier(outlier, model, first_output);
  term.finish();
}

}  // namespace ifc
