#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/arrays.hpp"

namespace ifc::formats::tecplot {

/// The keys and values after ZONE, in lower case but for the title.
using Settings = std::map<std::string, std::string>;

/// What the settings of a zone say, whether in today's words or in the older F=, ET= and D=.
struct ZoneHeader {
  /// `place` names the zone in messages. It follows `earlier_zones` others.
  ZoneHeader(const Settings& settings, std::size_t variables, std::size_t earlier_zones,
             const std::string& place);

  bool is_ordered = true;
  Shape lengths;            ///< Of an ordered zone: K, J and I.
  std::size_t nodes = 0;    ///< Zero if the header does not say.
  std::size_t cells = 0;    ///< Also those between the nodes of an ordered zone.
  std::size_t corners = 0;  ///< Of an element. Zero if the header does not say.
  std::size_t dimensions = 0;
  std::optional<bool> by_point;
  std::optional<double> time;
  bool has_face_neighbours = false;

  // For each variable.
  std::vector<bool> at_cells;
  std::vector<bool> is_passive;
  std::vector<std::optional<std::size_t>> shared_from;

  std::optional<std::size_t> cells_shared_from;
};

}  // namespace ifc::formats::tecplot
