#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "fit/prepare.hpp"
#include "fit/series/histories.hpp"
#include "fit/series/modal_runs.hpp"

namespace ifc {

/// What reading a study's series once has left. Any fit to some of those runs can start from it.
struct SeriesModes {
  PreparedStudy mesh;  ///< Only its grid, centering and added nodes.
  std::vector<DerivedChannel> derived = {};
  std::optional<ModalRuns> runs = {};                ///< With a basis for each channel.
  std::map<const Series*, std::size_t> places = {};  ///< Of the given series among those runs.
};

/// Some fields of some ModalRuns, for the runs of a study.
struct ModalFields {
  const ModalRuns* modes;
  Places fields;
  Places places;  ///< Of each of the study's runs among them.
  /// If the fields are not on the nodes, this turns some small changes of field k's amplitudes, at
  /// those steps of a run, into their mean square there.
  std::function<double(std::size_t k, std::size_t run, const Places& steps, ConstView changes)>
      square_at_nodes = {};

  [[nodiscard]] const SnapshotBasis& basis(std::size_t k) const { return modes->bases[fields[k]]; }
  [[nodiscard]] std::span<const double> times(std::size_t run) const {
    return modes->times(places[run]);
  }
  [[nodiscard]] Matrix<double> amplitudes(std::size_t run, std::size_t k) const {
    return modes->amplitudes(places[run], fields[k]);
  }
  /// The most modes of any.
  [[nodiscard]] std::size_t width() const;
};

/// Turns a study of series into one whose runs are single fields: the amplitudes of each channel's
/// modes, at the same times.
class SeriesStudy {
 public:
  struct Runs {
    const Dataset& given;
    /// The same runs on one shape, and where each has the points of that.
    const Dataset& meshes;
    const Dataset* shapes;
    std::function<RunId(RunId)> given_run;
    const InputSpace& space;
  };

  /// The datasets must outlive it. `known` may be null.
  SeriesStudy(Runs runs, const TrainOptions& options, std::shared_ptr<const SeriesModes> known);
  SeriesStudy(const SeriesStudy&) = delete;

  /// The rest holds once these are done.
  Steps steps;

  std::shared_ptr<const SeriesModes> modes;
  Dataset histories;          ///< Numbered as the meshes are.
  bool counts_nodes = false;  ///< As for a FidelityScale.
  std::vector<double> own_times, knots;

  [[nodiscard]] Places learned() const;
  [[nodiscard]] ModalFields fields(std::span<const RunId> runs) const;
  /// A run's steps on the finest grid, with all its channels.
  [[nodiscard]] std::shared_ptr<const Series> carried(RunId run) const;

 private:
  [[nodiscard]] const std::shared_ptr<const Series>& series_of(RunId run) const;
  [[nodiscard]] std::shared_ptr<const Transfer> transfer_from(RunId run) const;
  void begin_reading();
  void gather_histories();

  Runs runs_;
  TrainOptions options_;
  std::shared_ptr<SeriesModes> made_;
  /// The channels that some step shows not to be derived.
  mutable std::vector<std::atomic<bool>> refuted_;
  mutable const Grid* source_ = nullptr;
  mutable std::shared_ptr<const Transfer> transfer_;
};

}  // namespace ifc
