#include "pack/history_rounding.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "model/chain.hpp"
#include "model/history.hpp"
#include "numerics/dense.hpp"

namespace ifc {

Roundings plan_history_rounding(OutputPart& part, const TrialQueries& queries, double tolerance,
                                double band, const std::vector<std::size_t>& lags) {
  Decoding& decoding = part.decoding;
  const double unit = decoding.scale.unit[0];
  const std::size_t modes = part.history->modes();
  // Each mode's largest mean square over the knots, among the trials.
  std::vector<double> squares(modes, 1e-60);
  Scores scores(queries.encoding, {&part.history->amplitudes, 1}, 1);
  Decoder decoder(part.history->amplitudes.decoding, 1);
  Matrix<double> course(part.history->knots().size(), modes);
  for (std::size_t n = 0; n < queries.x.rows(); ++n) {
    scores.ask(queries.x.row(n), queries.spacings[0]);
    decoder.decode(scores.means(0), scores.spacing(), View{course.data(), 1, course.size()});
    const std::vector<double> sizes = row_norms(transposed(course));
    for (std::size_t k = 0; k < modes; ++k)
      squares[k] = std::max(squares[k], sizes[k] * sizes[k] / static_cast<double>(course.rows()));
  }
  const double total = std::reduce(squares.begin(), squares.end());
  tolerance /= std::numbers::sqrt2;
  const double allowed = std::max(tolerance * band / unit, kFloatResolution * std::sqrt(total));
  const double each = 12 * allowed * allowed / static_cast<double>(modes + 1);
  Roundings roundings{{"decoding.mean", {{binary_scale(1 / std::sqrt(each) / unit)}, lags}},
                      {"decoding.weight", {{1}, {1}}},
                      {"decoding.basis", {{}, lags}}};
  for (const double square : squares)
    roundings["decoding.basis"].scales.push_back(std::sqrt(square / each));
  decoding.left_out[0].resize(decoding.outputs());
  for (float& square : decoding.left_out[0])
    square += static_cast<float>(allowed * allowed / total);
  roundings["decoding.left_out.0"] = deviation_rounding(decoding.left_out[0], 1, lags);

  History history = *part.history;
  const auto add = [&](const std::string& prefix, const Roundings& own) {
    for (const auto& [name, rounding] : own) roundings[prefix + name] = rounding;
  };
  const double least = allowed / std::sqrt(static_cast<double>(modes));
  add("history.", plan_rounding(history.amplitudes, queries, {tolerance, least}, {modes}));
  if (history.clock) {
    Clock clock = *history.clock;
    add("history.clock.", plan_rounding(clock.shifts, queries, {kShareForMap * tolerance}, {1}));
    history.clock = std::make_shared<Clock>(std::move(clock));
  }
  part.history = std::make_shared<History>(std::move(history));
  return roundings;
}

}  // namespace ifc
