#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fit/channel_fit.hpp"
#include "fit/series/clock_registration.hpp"
#include "fit/series/series_study.hpp"

namespace ifc {

/// One way to predict a field's amplitudes.
struct FittedHistory {
  /// Its squares are of the field, in physical units, and its result is `in_place`.
  ChannelFit fit;
  std::shared_ptr<const Clock> clock = {};
  std::vector<double> phases = {};
};

/// Learns the histories of some fields, and then tries a warp of time on those that keep a sizeable
/// error. They share one.
class HistoryFit {
 public:
  /// What every such fit of one study has in common. It must outlive them.
  struct Context {
    const ModelParts& model;  ///< With the description and the encoding.
    const SeriesStudy& series;
    const PreparedStudy& study;
    TrainOptions options;
    /// The study's runs, and then the outliers whose values its bands cover.
    std::vector<RunId> runs;
  };

  /// The fields have places for the context's runs. Only the first `timed` may get a clock.
  HistoryFit(const Context& context, ModalFields own_fields, std::size_t timed);
  /// For the study's own fields, which have these results.
  HistoryFit(const Context& context, std::span<const FitResult> plain);
  HistoryFit(const HistoryFit&) = delete;

  /// The rest holds once these are done.
  Steps steps;

  ModalFields fields;
  /// For each field. Where the study's own results serve, it has none.
  std::vector<FittedHistory> best;

 private:
  void add_fit(bool with_clock);
  void add_clock();
  void begin_registration();
  void begin_shifts();
  void prepare_histories(bool with_clock);
  /// A run's times, or with a clock their phases.
  [[nodiscard]] std::vector<double> places_of(std::size_t run, ConstView shifts) const;
  [[nodiscard]] ChannelFit measure(const PreparedStudy& study, std::span<const FitResult> results,
                                   std::size_t channel, bool with_clock) const;

  const Context& context_;
  const TrainingSet& design_;
  std::size_t timed_;
  std::vector<double> variations_;  ///< Each field's mean square about its mean history.
  Places chosen_;                   ///< The fields that are being fitted.
  std::vector<double> knots_;
  std::size_t width_ = 0;
  Dataset histories_;
  std::optional<Preparation> preparation_;
  std::unique_ptr<Fit> fit_;

  Runs registered_;
  std::optional<ClockRegistration> registration_;
  TrainingSet shifts_part_;
  GradedAxis axis_;
  OutputPart clock_part_;
  Matrix<double> shifts_, shift_errors_;  ///< Of each run.
};

}  // namespace ifc
