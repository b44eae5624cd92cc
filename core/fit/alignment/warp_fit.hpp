#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "fit/alignment/aligned_runs.hpp"

namespace ifc {

/// For what has no size apart from its origin.
TrainOptions for_maps(TrainOptions options);

/// The maps of the runs of a design that were registered.
TrainingSet map_part(const TrainingSet& design, const Registration& registration,
                     const TrainOptions& options);

/// Fits a warp to some channels of a study. It registers some runs, learns their maps, aligns every
/// run by the map that it has learned, and then learns the aligned fields and what they leave.
class WarpFit {
 public:
  /// `model` has the study's description and encoding. `units` are those of the channels' squares.
  /// The studies and the model must outlive it.
  WarpFit(const ModelParts& model, std::vector<ChannelRuns> channels, std::vector<double> units,
          bool logarithmic_axis, const TrainOptions& options);
  WarpFit(const WarpFit&) = delete;

  Steps steps;

  // These hold once the steps are done.

  std::vector<ChannelFit> fits;  ///< For each channel.
  WarpFrame frame;
  FitResult map;
  /// Completes the band of a fit that is to be kept.
  void cover_runs(std::size_t channel);

 private:
  /// Parts that are fitted together.
  struct Parts {
    std::vector<TrainingSet> sets;
    std::unique_ptr<Fit> fit;
    std::vector<FitResult> results;

    [[nodiscard]] OutputRange range(std::size_t k) const {
      return {sets, sets[k].first_output, sets[k].outputs};
    }
  };

  void add_part(Parts& parts, std::vector<float> values, double offset, double unit,
                std::span<const double> gains = {});
  void add_fit(Parts& parts, const TrainOptions& options);
  void add_run_batches(const std::function<void(std::span<const std::size_t>)>& work);

  void take_images(std::span<const std::size_t> runs);
  void add_fits();
  void gather_fields();
  void gather_rests();
  void measure(std::span<const std::size_t> runs);
  void finish();

  const ModelParts& model_;
  const TrainingSet& design_;
  std::vector<ChannelRuns> channels_;
  std::vector<double> units_;
  TrainOptions options_;
  Raster raster_;
  Registration registration_;
  Runs all_runs_;
  std::optional<AlignedRuns> aligned_;
  Parts map_parts_, field_parts_, rest_parts_;
};

}  // namespace ifc
