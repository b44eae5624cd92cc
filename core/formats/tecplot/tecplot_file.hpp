#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/exports/run_text.hpp"

// Tecplot's ASCII format, as its Data Format Guide lays it out.
namespace ifc::formats::tecplot {

/// Zones may share their values and their cells.
struct Variable {
  std::shared_ptr<const std::vector<double>> values;  ///< Null if it is passive, and so zero.
  bool at_cells = false;

  [[nodiscard]] double at(std::size_t place) const { return values ? (*values)[place] : 0; }
};

struct Zone {
  std::string name;  ///< For messages: its title in quotes, or else its number.
  std::size_t nodes = 0;
  std::vector<Variable> variables = {};
  /// One for each element, of any dimension. None for a list of points.
  std::shared_ptr<const Cells> cells = std::make_shared<Cells>();
  std::optional<double> time = {};

  /// Whether it shares all the values at its nodes with the other.
  [[nodiscard]] bool has_nodes_of(const Zone& other) const;
};

struct File {
  Names variables;
  std::vector<Zone> zones;
  std::string assumed;  ///< What had to be guessed, if anything.
};

/// Gives nothing unless the text begins with Tecplot's header.
std::optional<File> read_file(std::string_view text, const std::string& source);

/// Adds the cell that an element is once its repeated nodes count only once, such as a triangle for
/// a quadrilateral. `dimensions` are those of the element as written.
void add_element(Cells& cells, std::size_t dimensions, std::span<const std::uint32_t> nodes);

/// Joins the zones to one mesh. Throws an Error for zones that are no parts of one.
RunArray join_zones(const File& file, const std::string& source);

}  // namespace ifc::formats::tecplot
