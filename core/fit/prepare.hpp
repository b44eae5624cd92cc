#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "data/runs.hpp"
#include "fit/design_of.hpp"
#include "fit/fit.hpp"
#include "fit/training_set.hpp"
#include "ifc/dataset.hpp"
#include "ifc/options.hpp"
#include "space/transfer.hpp"

namespace ifc {

/// Each part is fitted on its own, so there are at most this many.
inline constexpr std::size_t kMaxParts = 32;
/// With more runs than this, the basis spans a sample of them.
inline constexpr std::size_t kMaxSpannedRuns = 600;

struct Judgement {
  Verdict verdict = Verdict::absurd;
  bool fitted = false;  ///< As in an Outlier.
};

/// For some rows of a training set.
using Judgements = std::map<std::size_t, Judgement>;

/// A run that no other bears out. Unless the band is to cover it, it has only the first three of
/// these.
struct OutlierRun {
  RunId run;
  double label = 0;
  Judgement judgement;
  /// Its inputs, and then those of the nearest sound runs, the nearest first.
  Matrix<double> points = {};
  std::vector<double> witnesses = {};  ///< The labels of the sound runs at its inputs.
  /// Itself, or if it is fitted, the nearest sound run; and that one's values on the finest grid.
  RunId reading = {};
  std::vector<double> other_reading = {};
};

/// Channels that share an arbitrary sign.
struct FreeSign {
  Places channels;
  std::set<RunId> negated = {};
};

/// A dataset made ready for a fit.
struct PreparedStudy {
  Grid grid;                    ///< The finest.
  std::size_t added_nodes = 0;  ///< To that, for runs with points of their own.
  Centering centering = Centering::node;
  /// They have the same runs, and between them every output, in order. The paper's models have one.
  std::vector<TrainingSet> parts;
  std::vector<RunId> runs;  ///< The dataset's run for each of their rows.
  std::vector<OutlierRun> outliers;
  std::vector<FreeSign> free_signs;
};

/// One part's fields on the finest grid. A value is  reference + its run's unit times the float,
/// so a float keeps a small signal on a large offset, whatever the other runs hold.
struct PartFields {
  std::vector<float> values;      ///< (runs, d)
  std::vector<double> reference;  ///< One of the runs.
  /// (runs, channels): the RMS on the run's own grid, and the larger of that and the reference's.
  Matrix<double> sizes, units;
  /// Once the values are standardised, what each run is divided by. It is below 1 only for runs
  /// that are so much smaller than the largest that they would lose digits.
  std::vector<double> run_scales = {};
};

/// Standardises the values in place, and sets the part's field_scale.
void standardise(PartFields& fields, const TrainOptions& options, TrainingSet& part);

/// Factors standardised fields into the part's scores and basis, which takes over their memory.
void compress(PartFields fields, TrainingSet& part, Executor* executor);

/// For a study that has its runs. Its grid and centering hold once any steps that this adds are
/// done.
void choose_grid(const Dataset& dataset, const TrainOptions& options, PreparedStudy& study,
                 Steps& steps);

/// The steps from a dataset, which must have passed check(), to a PreparedStudy.
class Preparation {
 public:
  /// The dataset must live until the steps are done. It takes all its runs, unless some are given,
  /// from coarse to fine. Its grids show whether the labels count nodes, unless that is given.
  Preparation(const Dataset& dataset, InputSpace space, const TrainOptions& options,
              std::vector<RunId> runs = {}, std::optional<bool> counts_nodes = {});
  /// For other channels of the runs that a study kept, on its grid: a part for each.
  Preparation(const Dataset& dataset, const TrainOptions& options, const PreparedStudy& like,
              const Grid& grid);
  Preparation(const Preparation&) = delete;

  Steps steps;
  PreparedStudy study;
  /// Set once the study's outliers are known.
  bool screened = false;

  /// Gives the study these, and adds the steps that read their values.
  void read_outliers(std::vector<OutlierRun> outliers);

 private:
  void lay_out();
  void begin_reading();
  /// Sets the parts from the runs, and adds the steps that carry those to the grid.
  void divide();
  void read_parts();
  void add_compression();
  void for_each_part(const std::function<void(std::size_t)>& work);
  void survey(const TrainingSet& part, PartFields& fields);
  void resample(std::size_t first, std::size_t count);
  void leave_out_outliers();
  const Transfer& transfer_from(const Level& level);
  void read(RunId run, std::vector<double>& field, std::vector<double>& scratch) const;

  const Dataset& dataset_;
  InputSpace space_;
  TrainOptions options_;
  std::optional<bool> counts_nodes_;
  std::vector<PartFields> fields_;
  const Grid* source_ = nullptr;  ///< Of the transfer.
  std::optional<Transfer> transfer_;
};

/// Takes those steps at once.
PreparedStudy prepare(const Dataset& dataset, const TrainOptions& options);

}  // namespace ifc
