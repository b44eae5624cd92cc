#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fit/alignment/registration.hpp"
#include "fit/series/history_fit.hpp"

namespace ifc {

/// Finds a warp of space for some channels of a study of series. It registers a sample of the
/// steps, with time as one more input, and then reads every step again, through the map learned for
/// it.
class MovingSeries {
 public:
  /// Less its offset and over its unit, a channel varies by about 1.
  struct Channel {
    std::size_t place;
    double offset, unit;
  };

  /// The context must outlive it.
  MovingSeries(const HistoryFit::Context& context, std::vector<Channel> own_channels);
  MovingSeries(const MovingSeries&) = delete;

  /// The rest holds once these are done.
  Steps steps;

  std::vector<Channel> channels;
  WarpFrame frame;
  /// Each channel's aligned field, in its unit; then each one's rest; and the map.
  [[nodiscard]] ModalFields fields() const;

 private:
  struct Step {
    RunId run;
    std::size_t step;
  };

  void choose_steps();
  void take_image(std::size_t row);
  void begin_aligning();
  /// Of one of the channels in a step.
  [[nodiscard]] std::vector<double> standardised(std::span<const double> step, std::size_t k) const;
  [[nodiscard]] std::shared_ptr<const Series> aligned(RunId run) const;
  [[nodiscard]] double square_at_nodes(std::size_t k, std::size_t run, const Places& some,
                                       ConstView changes) const;

  const HistoryFit::Context& context_;
  const ModelInfo& info_;
  Raster raster_;
  std::vector<Step> sample_;
  TrainingSet design_;  ///< Of the sample.
  std::optional<Registration> registration_;
  TrainingSet maps_;
  std::unique_ptr<Fit> fit_;
  OutputPart map_;
  Matrix<float> nodes_;
  std::optional<ModalRuns> modes_;
};

}  // namespace ifc
