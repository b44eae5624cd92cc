#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <map>
#include <span>
#include "formats/fields.hpp"
#include "ifc/dataset.hpp"

namespace ifc::formats {

/// All that is known of a level but its arrays.
struct LevelHeading {
  std::string place;  ///< "dataset.json, level 2" or "levels[1]", for messages.
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<double> labels;  ///< One for all runs, or one for each.
  bool in_manifest = true;     ///< Only there can a message's cure be a key.
  bool x_in_columns = false;
  bool y_in_columns = false;
  FieldLayout layout = {};
};

/// The rules by which arrays become the levels of a dataset, whether they come from files or views.
class LevelBuilder {
 public:
  /// Without names, the first header that has some decides them.
  LevelBuilder(std::vector<std::string> inputs, std::vector<std::string> channels);

  /// `y` holds all the runs. `coords` is empty for a regular grid, and may hold the nodes of each
  /// run in turn.
  void add_stacked(const LevelHeading& level, Array x, Array y, const Grid& coords);
  /// There is a file for each run.
  void add_each(const LevelHeading& level, Array x, Storage& storage,
                const std::vector<std::string>& files, const Grid& coords);

  Dataset finish();

 private:
  /// Gives x the shape (runs, inputs), with the columns in the dataset's order.
  void shape_inputs(const LevelHeading& level, Array& x, std::size_t field_runs);
  /// One for each run.
  std::vector<double> take_labels(const LevelHeading& level, std::size_t runs);
  void collect(const Array& x, const std::vector<double>& inputs, const std::vector<double>& labels,
               const std::function<Fields(std::size_t)>& field);

  FieldReader fields_;
  bool inputs_declared_;
  Dataset dataset_;
  std::size_t runs_ = 0;
};

/// Gathers single runs into levels, one for each label and grid.
class RunCollector {
 public:
  /// `place` says where the run's inputs stand, such as "runs.csv, line 7".
  void add(double label, std::span<const double> x, Fields field, const std::string& place);

  /// Appends the levels, named after `source`. Frees each run as it is copied.
  void move_to(Dataset& dataset, const std::string& source);

 private:
  struct Group {
    Level level;
    std::vector<FieldValues> fields;
  };

  std::vector<Group> groups_;
  std::multimap<double, std::size_t> groups_by_label_;
};

}  // namespace ifc::formats
