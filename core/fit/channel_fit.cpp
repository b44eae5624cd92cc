#include "fit/channel_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// `scores_of(k)` has a row of part k's components for each run.
template <class ScoresOf>
Matrix<double> decode(const OutputRange& range, std::span<const std::size_t> runs, Decoded what,
                      const ScoresOf& scores_of) {
  Matrix<double> result(runs.size(), range.count);
  for (std::size_t k = 0; k < range.parts.size(); ++k) {
    const TrainingSet& part = range.parts[k];
    for (std::size_t c = 0, nodes = part.nodes(); c < part.channels; ++c) {
      const std::size_t place = part.first_output + c * nodes - range.first;
      if (place >= range.count) continue;
      const Matrix<float> fields = product<float>(Matrix<float>(scores_of(k).view()),
                                                  part.basis_view().col_range(c * nodes, nodes));
      for (std::size_t n = 0; n < runs.size(); ++n) {
        kernels::Units units = part.field_scale.units(c, part.spacing[runs[n]]);
        if (what == Decoded::change) units.a = 0;
        kernels::restore_units(units, fields.row(n), result.row(n).subspan(place, nodes));
      }
    }
  }
  return result;
}

}  // namespace

Matrix<double> OutputRange::values(std::span<const std::size_t> runs) const {
  return decode(*this, runs, Decoded::field,
                [&](std::size_t k) { return gather_rows(parts[k].scores_view(), runs); });
}

Matrix<double> OutputRange::errors(std::span<const FitResult> results,
                                   std::span<const std::size_t> runs) const {
  return decode(*this, runs, Decoded::change, [&](std::size_t k) {
    const FitResult& own = results[k];
    Matrix<double> rows(runs.size(), parts[k].components);
    for (std::size_t row = 0; row < own.held_out.size(); ++row) {
      const auto n = static_cast<std::size_t>(
          std::find(runs.begin(), runs.end(), own.held_out[row]) - runs.begin());
      if (n < runs.size()) kernels::axpy(1, own.errors.row(row), rows.row(n));
    }
    return rows;
  });
}

ChannelRuns::ChannelRuns(const PreparedStudy& own_study, std::size_t channel, std::size_t nodes,
                         bool of_logarithms)
    : study(&own_study),
      outputs{study->parts, channel * nodes, nodes},
      is_logarithm(of_logarithms) {
  const auto count = static_cast<double>(outputs.count);
  for (const TrainingSet& part : study->parts) {
    for (std::size_t c = 0, own = part.nodes(); c < part.channels; ++c) {
      if (part.first_output + c * own - outputs.first >= outputs.count) continue;
      const auto [a, mean, b, weight] = part.field_scale.units(c, part.finest_spacing());
      offset += a * std::reduce(mean, mean + own) / count;
      unit = std::hypot(unit, b * norm<float>({weight, own}) / std::sqrt(count));
    }
  }
}

Matrix<double> ChannelRuns::standardised(std::span<const std::size_t> runs) const {
  Matrix<double> fields = outputs.values(runs);
  for (double& value : fields.values()) value = (value - offset) / unit;
  return fields;
}

void ChannelRuns::add_squares(ConstView errors, std::span<const std::size_t> runs, double in_unit,
                              std::span<double> squares) const {
  Matrix<double> own(errors);
  const Matrix<double> logs = is_logarithm ? outputs.values(runs) : Matrix<double>();
  for (std::size_t n = 0; n < runs.size(); ++n) {
    const std::vector<RunRange>& tiers = study->parts[0].tiers;
    const std::size_t count = std::find_if(tiers.begin(), tiers.end(), [&](const RunRange& tier) {
                                return runs[n] < tier.end();
                              })->count;
    // One or two runs, left out, show only how large their level's step is.
    if (count + 1 < kMinRuns) continue;
    // The exponential takes an error at about its own size: not as a share of its tier's, and
    // without the allowance for optimism.
    const double size = std::sqrt(static_cast<double>(std::min<std::size_t>(count, 200))) / 3;
    for (std::size_t j = 0; is_logarithm && j < own.cols(); ++j)
      own(n, j) = std::exp(logs(n, j)) * std::expm1(std::min(-size * own(n, j), 50.0)) / size;
    squares[runs[n]] +=
        std::pow(norm<double>(own.row(n)) / in_unit, 2) / static_cast<double>(own.cols());
  }
}

double ChannelFit::square() const { return std::reduce(squares.begin(), squares.end()); }

bool ChannelFit::beats(const ChannelFit& other, double gain) const {
  std::size_t best = 0;
  for (std::size_t n = 0; n < squares.size(); ++n) {
    if (other.squares[n] - squares[n] > other.squares[best] - squares[best]) best = n;
  }
  // Beside a jump, one run's luck can make all of a gain.
  return gain * gain * square() < other.square() &&
         gain * (square() - squares[best]) < other.square() - other.squares[best];
}

std::vector<double> held_out_squares(const ChannelRuns& channel, std::span<const FitResult> results,
                                     double in_unit) {
  std::vector<double> squares(channel.study->runs.size());
  Runs held = results[0].held_out;
  std::sort(held.begin(), held.end());
  held.erase(std::unique(held.begin(), held.end()), held.end());
  parallel_blocks(nullptr, held.size(), kDecodedRuns, [&](std::size_t first, std::size_t count) {
    const std::span<const std::size_t> runs(&held[first], count);
    channel.add_squares(channel.outputs.errors(results, runs), runs, in_unit, squares);
  });
  return squares;
}

Matrix<double> predicted_at(const OutputPart& part, const TrainingSet& design) {
  PosteriorEvaluator posterior(part.posterior, 1);
  Decoder decoder(part.decoding, 1);
  Matrix<double> result(design.runs, part.decoding.outputs());
  for (std::size_t n = 0; n < design.runs; ++n) {
    decoder.decode(posterior.mean(design.x_view().row_range(n, 1), design.spacing[n]),
                   design.spacing[n], result.view().row_range(n, 1));
  }
  return result;
}

std::vector<OutputPart> by_channel(std::vector<OutputPart> parts) {
  std::vector<OutputPart> result;
  for (OutputPart& part : parts) {
    const FieldScale& scale = part.decoding.scale;
    for (std::size_t c = 0; c + 1 < scale.channels(); ++c)
      result.push_back(
          {part.posterior, part.decoding.select({c}, consecutive_places(scale.nodes()))});
    if (scale.channels() > 1)
      part.decoding =
          part.decoding.select({scale.channels() - 1}, consecutive_places(scale.nodes()));
    result.push_back(std::move(part));
  }
  return result;
}

TrainingSet part_of_values(TrainingSet design, std::vector<float> values, double offset,
                           double unit, const TrainOptions& options) {
  design.outputs = values.size() / design.runs;
  design.shape = {design.outputs};
  PartFields fields{std::move(values), std::vector(design.outputs, offset), {design.runs, 1}, {}};
  fields.sizes.fill(unit);
  fields.units = fields.sizes;
  standardise(fields, options, design);
  compress(std::move(fields), design, options.executor);
  return design;
}

}  // namespace ifc
