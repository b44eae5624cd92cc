#include "ifc/files.hpp"
#include "targets.hpp"

namespace ifc::fuzz {

/// matio parses the file; the path to an array inside it is ours to parse.
Target matlab_name_target() {
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  return {"matlab_name", [](std::string name) { read_array(IFC_NESTED_MAT ":" + name); },
          [] {
            return std::vector<std::string>{"a", "s.c{2}", "r(2).u"};
          }};
}

}  // namespace ifc::fuzz
