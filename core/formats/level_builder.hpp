#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/complex_values.hpp"
#include "formats/exports/column_roles.hpp"
#include "formats/exports/unnamed_nodes.hpp"
#include "formats/storage.hpp"
#include "ifc/dataset.hpp"

namespace ifc::formats {

/// What a manifest says about how fields are stored, and about their mesh.
struct FieldLayout {
  std::optional<Shape> shape;        ///< The grid of fields that are stored flat.
  std::optional<bool> column_major;  ///< How they were flattened.
  std::vector<std::string> columns;  ///< The header that the files of single runs lack.
  std::vector<double> extent = {};
  std::vector<std::string> axes = {};  ///< Titles such as "x [mm]".
  std::optional<Array> cell_table = {};
  bool cell_centred = false;  ///< Where there are as many cells as points.
  /// Of the first axis of a run's array, or of its files: one row, or one for each run.
  std::optional<Array> times = {};
};

/// Those of one among some runs, without any NaN at their end. Empty if none are stated.
std::vector<double> stated_times(const FieldLayout& layout, std::size_t run, std::size_t runs);

/// Fields in the order that a Level holds them.
struct Fields {
  std::size_t runs = 0;
  FieldValues values;
  Grid grid;
  std::string source;
  std::vector<std::shared_ptr<const Series>> series = {};
};

/// Works out the grids and the channels of all the fields of one dataset.
class FieldReader {
 public:
  /// Without `channels`, the first header that names some decides them.
  FieldReader(std::vector<std::string> channels, StudyRoles& roles);

  /// `array` has the runs along its first axis. `coords` is empty for a regular grid.
  Fields read_runs(Array array, const FieldLayout& layout, Grid coords);
  /// The file is one run's field, a table with one row for each node, or a VTK file; or several
  /// steps of those. `times` are its stated ones.
  Fields read_run(Storage& storage, const std::string& reference, const FieldLayout& layout,
                  Grid coords, const std::vector<double>& times);
  /// One run, with those times along the first axis.
  Fields read_steps(Array steps, std::vector<double> times, const FieldLayout& layout, Grid coords);
  /// The same, with its steps left in a file. `run` counts only if that holds several.
  Fields read_steps(const NpyRows& rows, std::size_t run, const std::string& source,
                    std::vector<double> times, const FieldLayout& layout, Grid coords);

  [[nodiscard]] std::size_t channel_count() const {
    return std::max<std::size_t>(names_.size(), 1);
  }
  /// Sets the channels, the notes and any centering that the files gave.
  void finish(Dataset& dataset) const;

 private:
  struct Again;

  Fields read_file(Storage& storage, const std::string& reference, const FieldLayout& layout,
                   Grid coords, const std::vector<double>& times);
  Fields read_step_files(Storage& storage, const std::string& reference, const FieldLayout& layout,
                         const Grid& coords, const std::vector<double>& times);
  Fields read_vtk_run(Storage& storage, const std::vector<std::string>& parts);
  Fields with_stated_axes(Fields run, const FieldLayout& layout);
  /// Leaves the columns of channels, and returns the nodes if the table gives them. If those recur
  /// at several times, it fills the time of each row.
  Grid read_node_columns(RunArray& run, const FieldLayout& layout, bool needs_nodes,
                         std::vector<double>& row_times);
  static Fields fold_rows(Fields rows, const std::vector<double>& row_times);
  /// Takes the model's channels for stated if the header has them all.
  void adopt_channels(const Array& table);
  void select_channels(Array& table);
  [[noreturn]] void fail_other_channels(const std::string& source, const Names& own) const;
  void put_channels_first(Array& array) const;

  std::vector<std::string> names_;
  bool declared_;
  StudyRoles& roles_;
  NodeColumns node_columns_;
  ComplexChannels complex_;
  std::map<std::string, std::string> units_;  ///< From rows of units.
  std::optional<Centering> centering_;
  std::string note_, series_note_;  ///< On the first file, and the first series.
  std::string time_unit_;
  UnnamedNodeWatch unnamed_;
  Names vtk_notes_;
  bool chooses_axes_ = false;  ///< For VTK files, unless a manifest states them.
};

/// All that is known of a level but its arrays.
struct LevelHeading {
  std::string place;  ///< "dataset.json, level 2" or "levels[1]", for messages.
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<double> labels;  ///< One for all runs, or one for each.
  bool in_manifest = true;     ///< Only there can a message's cure be a key.
  bool x_in_columns = false;
  bool y_in_columns = false;
  FieldLayout layout = {};
  std::vector<std::optional<double>> fixed_coords = {};  ///< For arrays, which have none.
  std::vector<Region> regions = {};                      ///< Likewise.
};

/// The rules by which arrays become the levels of a dataset, whether they come from files or views.
class LevelBuilder {
 public:
  /// Without names, the first header that has some decides them.
  LevelBuilder(std::vector<std::string> inputs, std::vector<std::string> channels,
               StudyRoles& roles);

  /// `y` holds all the runs. `coords` is empty for a regular grid, and may hold the nodes of each
  /// run in turn. With `rows`, which hold the steps of series, y has only a shape and a source.
  void add_stacked(const LevelHeading& level, Array x, Array y, const Grid& coords,
                   const std::optional<NpyRows>& rows = {});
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
  void move_to(Dataset& dataset, const std::string& source) &&;

 private:
  struct Group {
    Level level;
    std::vector<FieldValues> fields;
  };

  std::vector<Group> groups_;
  std::multimap<double, std::size_t> groups_by_label_;
};

}  // namespace ifc::formats
