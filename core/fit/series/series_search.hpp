#pragma once

#include <optional>
#include <span>

#include "fit/series/history_fit.hpp"
#include "fit/series/moving_series.hpp"

namespace ifc {

/// Makes a model of series from the plain fit of their histories. Where that leaves a sizeable
/// error, it tries a warp of time, and then one of space. Held-out error chooses for each channel.
class SeriesSearch {
 public:
  /// `model` has the study's description and encoding. All but the results must outlive this.
  SeriesSearch(const ModelParts& model, const SeriesStudy& series, const PreparedStudy& study,
               std::span<const FitResult> plain, const TrainOptions& options);
  SeriesSearch(const SeriesSearch&) = delete;

  Steps steps;

  // These take what has been found so far.

  /// Gives the plain results the descriptions of what replaces them.
  void describe(std::span<FitResult> plain) const;
  /// Replaces the model's outputs, which are of the plain histories, by those of the fields.
  void apply(ModelParts& model) const;

 private:
  void add_warp();
  void end_warp();
  /// A channel's place among those that the warp is kept for, or else their number.
  [[nodiscard]] std::size_t moving_place(std::size_t channel) const;
  [[nodiscard]] const FittedHistory& main_fit(std::size_t channel) const;

  HistoryFit::Context context_;
  HistoryFit in_place_;
  Places tried_;  ///< The learned channels that the warp is tried on.
  Places kept_;   ///< The places among those where it is favoured.
  std::optional<MovingSeries> moving_;
  std::optional<HistoryFit> moved_;  ///< Of each aligned field, of each rest, and of the map.
};

}  // namespace ifc
