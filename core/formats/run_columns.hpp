#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/categories.hpp"
#include "formats/manifest.hpp"
#include "formats/sheet.hpp"

namespace ifc::formats {

std::optional<FidelityKind> fidelity_heading(std::string_view name);
bool is_fidelity_heading(std::string_view name);
bool is_file_heading(std::string_view name);

/// The heading of an empty column may state a range or a constraint after one of these. A header
/// stays where it is, however the rows are sorted, added or deleted.
inline constexpr std::string_view kRangeHeading = "range: ", kWhereHeading = "where: ";
/// What follows that start, in any case.
std::optional<std::string> stated_after(std::string_view start, std::string_view heading);
bool is_statement(std::string_view heading);

/// What each column of a run table is for. The options state roles, and so does the model of a test
/// set. The rest follow from names and values.
class RunColumns {
 public:
  RunColumns(const Sheet& sheet, const Row& header, const Rows& rows,
             const RunTableOptions& options, const ModelColumns& model);

  /// The label's column, the inputs and the outputs.
  [[nodiscard]] Shape numeric() const;
  [[nodiscard]] bool is_input(const std::string& name) const;
  /// For the words among its inputs.
  [[nodiscard]] Categories categories(const RunTableOptions& options,
                                      const ModelColumns& model) const;
  [[nodiscard]] WordColumns words(Categories& categories) const;

  /// Takes out, with a note, the inputs that only say again how fine a run is, such as a cell
  /// count.
  void leave_out_mesh_restatements(std::vector<UnfinishedRun>& runs, const Names& stated);

  Names names;
  Shape inputs;
  Shape outputs;
  std::optional<std::size_t> label;
  std::optional<std::size_t> file;
  std::optional<std::size_t> coords;
  std::optional<std::size_t> times;
  std::optional<std::size_t> cost;
  std::optional<std::size_t> status;
  /// Those of the options, and of the header for any other input.
  std::vector<InputInfo> ranges;
  Names where;
  Names notes;

 private:
  [[nodiscard]] Shape listed_columns(const Names& wanted) const;
  bool take_role(std::size_t column);
  void take_statement(const std::string& heading);
  void choose_inputs(const Sheet& sheet, const Rows& rows, const Shape& open, const Names& trained,
                     Categories categories);
  [[nodiscard]] bool is_cost_an_input(const Sheet& sheet, const Rows& rows,
                                      const WordColumns& words) const;

  std::string place_;
};

}  // namespace ifc::formats
