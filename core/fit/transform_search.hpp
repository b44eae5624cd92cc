#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fit/alignment/warp_fit.hpp"

namespace ifc {

/// Whether a channel is positive in all the runs, and spans much in a typical one.
bool suits_logarithms(const Dataset& dataset, const PreparedStudy& study, std::size_t channel);

/// False where the plain fit is good already, or nothing could move.
bool may_need_search(const Grid& grid, std::span<const FitResult> plain,
                     const TrainOptions& options);

/// Where the plain fit leaves a channel a sizeable error, this fits it again: as logarithms,
/// through a warp, and both. Held-out error chooses for each channel, and all share one warp.
class TransformSearch {
 public:
  /// `model` has the study's description and encoding, and both must outlive this. The dataset is
  /// needed only for the channels that suit logarithms, which are `positive`.
  TransformSearch(const PreparedStudy& study, const ModelParts& model,
                  std::span<const FitResult> plain, const TrainOptions& options,
                  const Dataset* dataset, const Places& positive);
  TransformSearch(const TransformSearch&) = delete;

  Steps steps;

  // These are for when the steps are done.

  /// Gives the plain results the descriptions of what replaces them.
  void describe(std::span<FitResult> plain) const;
  /// Replaces those of the plain model's outputs, and says so in its description.
  void apply(ModelParts& model);

 private:
  void add_logarithms();
  void begin_logarithms(const Dataset& dataset);
  void end_logarithms();
  void add_warp(bool of_logarithms, bool logarithmic_axis);
  void end_warp(bool logarithmic_axis);

  /// A channel that is worth another fit.
  struct Channel {
    std::size_t place;  ///< Among the learned ones.
    ChannelRuns values;
    std::optional<ChannelRuns> logarithms = {};
    ChannelFit unaligned = {};
    std::optional<ChannelFit> aligned = {};
  };

  const PreparedStudy& study_;
  const ModelParts& model_;
  TrainOptions options_;
  double least_gain_;  ///< Of a warp.
  std::vector<Channel> channels_;

  Places positive_;  ///< Those of the channels whose logarithms are tried.
  Dataset logarithms_;
  std::optional<Preparation> preparation_;
  std::unique_ptr<Fit> fit_;

  std::optional<WarpFit> trial_;
  /// Of the best warp so far.
  WarpFrame frame_;
  FitResult map_;
  bool logarithmic_axis_ = false;
  bool is_too_large_ = false;
};

}  // namespace ifc
