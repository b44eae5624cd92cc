#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fit/prepare.hpp"
#include "model/model_parts.hpp"

// What the ways to learn a channel have in common, so that held-out error can choose among them.
namespace ifc {

/// Some neighbouring outputs of some parts, which may lie in several of them.
struct OutputRange {
  std::span<const TrainingSet> parts;
  std::size_t first = 0, count = 0;

  /// (runs, count), in physical units.
  [[nodiscard]] Matrix<double> values(std::span<const std::size_t> runs) const;
  /// Likewise, as in FitResult. They are zero for a run that was not held out.
  [[nodiscard]] Matrix<double> errors(std::span<const FitResult> results,
                                      std::span<const std::size_t> runs) const;
};

/// One learned channel of a prepared study.
struct ChannelRuns {
  /// The study must outlive it.
  ChannelRuns(const PreparedStudy& own_study, std::size_t channel, std::size_t nodes,
              bool of_logarithms);

  /// For some runs, (runs, nodes): their values, less the offset and over the unit.
  [[nodiscard]] Matrix<double> standardised(std::span<const std::size_t> runs) const;
  /// Adds to each run's entry the mean square of its row of `errors`, as an error of the channel
  /// itself and not of its logarithm, and in the given unit.
  void add_squares(ConstView errors, std::span<const std::size_t> runs, double in_unit,
                   std::span<double> squares) const;

  const PreparedStudy* study;
  OutputRange outputs;
  bool is_logarithm;
  double offset = 0;  ///< The mean of all its values.
  double unit = 0;    ///< Their RMS distance from the mean field.
};

/// One way to predict a channel.
struct ChannelFit {
  /// Its held-out square error, by the runs, over the variance of its values.
  std::vector<double> squares;
  bool is_logarithm = false;
  std::optional<FitResult> in_place = {};  ///< Empty for the study's plain fit.
  std::optional<FitResult> aligned = {};
  double unit = 1;  ///< Of the aligned field.

  [[nodiscard]] double square() const;
  /// Whether its RMS error is lower by this factor.
  [[nodiscard]] bool beats(const ChannelFit& other, double gain) const;
};

/// So many runs' whole fields are decoded at a time.
inline constexpr std::size_t kDecodedRuns = 12;

/// As ChannelFit::squares, for a fit of the channel's own study.
std::vector<double> held_out_squares(const ChannelRuns& channel, std::span<const FitResult> results,
                                     double in_unit);

/// What a part predicts for each run of a design.
Matrix<double> predicted_at(const OutputPart& part, const TrainingSet& design);

/// The same outputs, with a part for each channel.
std::vector<OutputPart> by_channel(std::vector<OutputPart> parts);

/// A part with the runs of a design, whose fields are  offset + unit values.  `values` has a row
/// for each run.
TrainingSet part_of_values(TrainingSet design, std::vector<float> values, double offset,
                           double unit, const TrainOptions& options);

}  // namespace ifc
