#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/output_part.hpp"
#include "model/timing.hpp"
#include "space/time_stencil.hpp"
#include "transform/warp_frame.hpp"

namespace ifc {

/// Of one channel of a series.
inline constexpr std::size_t kMaxModes = 256;

/// A warp of time. It takes a time's share u of the span to the phase  u + shift(u).
struct Clock {
  /// The shift is the interpolant through its values at these shares.
  static constexpr std::array kKnots{0.0, 1 / 6.0, 2 / 6.0, 0.5, 4 / 6.0, 5 / 6.0, 1.0};

  GradedAxis axis;
  OutputPart shifts = {};

  /// The interpolant at a share, which is held beyond the span.
  static double at(std::span<const double> values, double share);
  [[nodiscard]] double phase(std::span<const double> own_shifts, double time) const;
};

/// How the amplitudes of a field's modes go on in time. They are learned like any outputs.
struct History {
  std::shared_ptr<const Timing> timing;
  OutputPart amplitudes = {};  ///< (knots, modes)
  /// Null unless time is warped. The knots are then phases, and otherwise the timing's.
  std::shared_ptr<const Clock> clock = {};
  std::vector<double> phases = {};

  static History load(const PartReader& file, std::shared_ptr<const Timing> timing,
                      std::size_t modes);
  void save(const PartWriter& file) const;

  [[nodiscard]] std::span<const double> knots() const { return clock ? phases : timing->knots; }
  [[nodiscard]] std::size_t modes() const { return amplitudes.decoding.outputs() / knots().size(); }
};

/// The scratch memory of a History, which must outlive it. It forms only the knots round one time,
/// and only its constructor allocates.
class HistoryReader {
 public:
  explicit HistoryReader(const History& history);

  /// x is one run's scaled inputs. Another time of the same run costs no regression.
  void ask(ConstView x, double spacing, double time);

  // Each result holds until the next query.

  /// The amplitudes, in one row.
  ConstView means();
  /// What the modes leave out grows with this, the one term of Scores::variances().
  ConstView size();
  /// Independent errors of the amplitudes, a row for each, whose meaning is the same at all times.
  ConstFloatView errors();
  /// Fewer rows with nearly the same covariance.
  ConstFloatView root();

 private:
  [[nodiscard]] TimeStencil stencil_at(double time, double shift = 0) const;
  /// Adds to each row of the result what that row of scores gives.
  void read(const TimeStencil& stencil, ConstFloatView scores, Decoded what, View result);
  void read_mean(double time, std::span<double> result, double shift = 0);
  std::size_t write_regression_errors();
  void write_step_errors(View rows);
  void write_unseen_errors(View rows);

  const History& history_;
  std::size_t modes_;
  PosteriorEvaluator posterior_;
  std::optional<PosteriorEvaluator> clock_;
  std::optional<PartDecoder> clock_decoder_;

  Matrix<double> x_;
  double spacing_ = NAN, time_ = NAN;
  ConstView scores_, sizes_, clock_scores_;
  Matrix<float> narrow_scores_;
  Matrix<double> shifts_;  ///< Their means, and with `sizes_` their deviations.

  Matrix<float> at_knots_;
  Matrix<double> means_, size_, at_steps_, errors_, covariance_, root_;
  Matrix<float> narrow_errors_, narrow_root_;
  std::vector<double> remaining_;
  Places pivots_;
  bool has_means_ = false;
};

}  // namespace ifc
