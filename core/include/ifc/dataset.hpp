#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ifc/captions.hpp"
#include "ifc/grid.hpp"
#include "ifc/inputs.hpp"
#include "ifc/options.hpp"

namespace ifc {

/// What a level's label measures.
enum class FidelityKind {
  mesh,      ///< A resolution: larger is finer.
  spacing,   ///< An element size: smaller is finer.
  fidelity,  ///< Any number that grows with accuracy.
};

/// Fields stay in the precision that they came in, so large float files take no extra memory.
using FieldValues = std::variant<std::vector<double>, std::vector<float>>;

/// One run's fields over time. They need not be in memory: a fit reads each step in turn.
struct Series {
  /// Fills one step's field, (channels, nodes), or throws an Error. Threads may call it at once.
  using Reader = std::function<void(std::size_t step, std::span<double> field)>;

  std::vector<double> times;  ///< Two or more, rising.
  /// Whatever reading needs is held only as long as the result.
  std::function<Reader()> open;
  std::string source = {};  ///< For messages.
};

/// Runs that share a fidelity and a grid. Several levels may carry the same label.
struct Level {
  double label = 0;
  std::size_t runs = 0;
  std::vector<double> x;  ///< (runs, inputs)
  FieldValues y;          ///< (runs, channels, nodes)
  Grid grid;
  /// Where x and y came from, for messages.
  std::string x_source = {};
  std::string y_source = {};
  std::vector<std::string> run_sources = {};  ///< Optional: the file or the line of each run.
  /// Empty, or one for each run. y then holds one step of each, from its middle.
  std::vector<std::shared_ptr<const Series>> series = {};

  [[nodiscard]] std::size_t input_count() const { return runs == 0 ? 0 : x.size() / runs; }
  /// One number of y.
  [[nodiscard]] double value(std::size_t index) const {
    return std::visit([&](const auto& values) -> double { return values[index]; }, y);
  }
  /// Copies one run's values, (channels, nodes).
  void read_field(std::size_t run, std::span<double> field) const;
};

/// What one run took, in any unit.
struct RunCost {
  double label = 0;
  double cost = 0;
};

/// A run of the study that has no result.
struct UnfinishedRun {
  double label = 0;
  std::vector<double> x;
  std::string missing_file = {};  ///< If its result is named, but is not there.
};

/// The physical limits of a channel. No prediction leaves them.
struct ChannelBounds {
  std::string channel;  ///< Empty for one field without a name; in a dataset, for every channel.
  std::optional<double> low = {};
  std::optional<double> high = {};
  /// In a model of format 2 that fitted a list in parts: the first entry that they hold for, and
  /// the one after the last. Otherwise empty.
  std::vector<std::size_t> outputs = {};
};

/// Simulation runs at one or more fidelities, in any order.
struct Dataset {
  std::vector<Level> levels;
  FidelityKind fidelity_kind = FidelityKind::mesh;
  Centering centering = Centering::node;
  std::vector<std::string> inputs = {};    ///< Names of the columns of x; optional.
  std::vector<std::string> channels = {};  ///< Names along the channel axis; empty without one.
  /// Unless this is set, a default fit takes nodes for cell centres where the levels clearly show
  /// that.
  bool states_centering = false;
  /// How its files were understood, and what in them was left out. A model keeps these.
  std::vector<std::string> notes = {};
  /// Of those runs whose cost is known. Only suggest() reads them.
  std::vector<RunCost> costs = {};
  std::vector<ChannelBounds> bounds = {};
  /// These checks are skipped, as well as those that a fit's options name.
  std::vector<Trust> trust = {};
  std::string time_unit = {};  ///< Of its series. It is a label: nothing is converted.
  /// Of any of the inputs, by name, as parse_range() gives them. The others follow the runs.
  std::vector<InputInfo> ranges = {};
  /// Constraints on the inputs, such as "a + b < 1". With "anywhere", none follow from the runs.
  std::vector<std::string> where = {};
  /// suggest() counts the first as made, and keeps away from the second.
  std::vector<UnfinishedRun> pending = {}, failed = {};
  /// Units and titles that the names lack, of inputs, channels, vectors, axes and the levels'
  /// label.
  std::vector<Caption> captions = {};

  [[nodiscard]] bool has_series() const { return !levels.empty() && !levels[0].series.empty(); }
  [[nodiscard]] std::size_t channel_count() const { return channels.empty() ? 1 : channels.size(); }
};

/// Throws an Error for a dataset that is inconsistent, not finite or past the limits.
/// Returns warnings about one that is usable but weak.
std::vector<std::string> check(const Dataset& dataset);

/// Removes the runs that hold NaN or Inf, and returns one message per level that lost any. Its
/// notes keep them too, and they count as failed.
std::vector<std::string> drop_nonfinite_runs(Dataset& dataset);

/// One run of a dataset.
struct ListedRun {
  std::string name;  ///< Its own file or line, or else such as "row 3 of x.npy".
  double label = 0;
  std::vector<double> x;
};

/// Coarse to fine.
std::vector<ListedRun> list_runs(const Dataset& dataset);

/// Removes the runs of these names, with a note. Throws an Error if that would leave none.
void leave_out_runs(Dataset& dataset, const std::vector<std::string>& names);

}  // namespace ifc
