#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/follow_runs.hpp"
#include "data/runs.hpp"
#include "fit/series/series_study.hpp"
#include "fit/study/correspondence.hpp"
#include "ifc/model_info.hpp"

namespace ifc {

/// What there is to learn from a dataset: the channels that no formula gives, on one domain; and
/// the shape, if that changes.
class LearnedStudy {
 public:
  /// `given` must have passed check(), and outlive this. Throws an Error if its levels do not
  /// belong together. Series are not read again if their modes are `known`.
  LearnedStudy(const Dataset& given, const TrainOptions& options,
               const std::shared_ptr<const SeriesModes>& known = {});
  LearnedStudy(const LearnedStudy&) = delete;

  /// The rest holds once these are done.
  Steps steps;

  /// Of series, these are their middle steps.
  [[nodiscard]] const Dataset& fields() const { return fields_ ? *fields_ : given_; }
  /// Null unless the runs are series.
  [[nodiscard]] const SeriesStudy* series() const { return series_ ? &*series_ : nullptr; }
  /// Whether they are histories that were carried past their own ends.
  [[nodiscard]] bool is_continued() const { return is_continued_; }
  /// Of the fields, or of the series' histories.
  void begin_preparation(std::optional<Preparation>& preparation) const;
  /// The same runs, with the points of the fields' mesh as their output, (points, dimensions).
  [[nodiscard]] const std::optional<Dataset>& shapes() const { return shapes_; }
  [[nodiscard]] const std::vector<DerivedChannel>& derived() const { return derived_; }
  /// What its checks could not tell, and passed.
  [[nodiscard]] const std::vector<std::string>& assumptions() const { return assumptions_; }
  [[nodiscard]] const std::optional<std::string>& note_on_ends() const { return note_on_ends_; }
  /// As in ModelInfo.
  [[nodiscard]] std::vector<double> shape_extent() const;

  [[nodiscard]] const StudyInputs& inputs() const { return inputs_; }
  [[nodiscard]] const Dataset& given() const { return given_; }
  /// A run of the fields, as it is numbered there.
  [[nodiscard]] RunId given_run(RunId run) const {
    return origins_.empty() ? run : origins_[run.level][run.row];
  }

 private:
  void add_series(const std::shared_ptr<const SeriesModes>& known);
  void leave_out_derived();
  void lay_out_shapes();
  void carry_to_reference(std::size_t index, RunId first);
  [[nodiscard]] Dataset without_levels() const;

  const Dataset& given_;
  StudyInputs inputs_;
  TrainOptions options_;
  std::optional<std::string> note_on_ends_;
  bool is_continued_ = false;
  std::optional<ShapeCorrespondence> found_;
  std::vector<std::string> assumptions_;
  std::vector<DerivedChannel> derived_;
  std::vector<std::size_t> learned_;  ///< The places of the other channels.
  std::optional<Dataset> fields_, shapes_;
  std::vector<std::vector<RunId>> origins_;  ///< Empty unless the levels were regrouped.
  std::optional<SeriesStudy> series_;
};

}  // namespace ifc
