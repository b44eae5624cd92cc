#pragma once

#include <string>
#include <vector>

namespace ifc {

/// How something is shown to a reader. A unit is a label: nothing is converted.
struct Caption {
  std::string name;  ///< What formulas and queries call it.
  std::string title = {};
  std::string unit = {};  ///< Empty if it has none, or none is known.
};

/// Of all that a model names.
struct Captions {
  std::vector<Caption> inputs;
  /// With the derived ones. A field without a name has one, called "value".
  std::vector<Caption> channels;
  std::vector<Caption> axes;
  Caption level;  ///< The mesh, spacing or fidelity.
  Caption time;
};

}  // namespace ifc
