#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/manifest.hpp"
#include "formats/sheet.hpp"

namespace ifc::formats {

std::optional<FidelityKind> fidelity_heading(std::string_view name);
bool is_fidelity_heading(std::string_view name);
bool is_file_heading(std::string_view name);

/// What each column of a run table is for. The options state roles, and so does the model of a test
/// set. The rest follow from names and values.
class RunColumns {
 public:
  RunColumns(const Sheet& sheet, const Row& header, const Rows& rows,
             const RunTableOptions& options, const ModelColumns& model);

  /// The label's column, the inputs and the outputs.
  [[nodiscard]] Shape numeric() const;

  Names names;
  Shape inputs;
  Shape outputs;
  std::optional<std::size_t> label;
  std::optional<std::size_t> file;
  std::optional<std::size_t> coords;
  std::optional<std::size_t> times;
  std::optional<std::size_t> cost;
  Names notes;

 private:
  [[nodiscard]] Shape listed_columns(const Names& wanted) const;
  bool take_role(std::size_t column);
  void choose_inputs(const Sheet& sheet, const Rows& rows, const Shape& open, const Names& trained);
  [[nodiscard]] bool is_cost_an_input(const Sheet& sheet, const Rows& rows) const;

  std::string place_;
};

/// Takes out, with a note, the inputs that only say again how fine a run is, such as a cell count.
void leave_out_mesh_restatements(Dataset& dataset, const Names& stated);

}  // namespace ifc::formats
