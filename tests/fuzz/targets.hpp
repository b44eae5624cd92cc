#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ifc::fuzz {

/// One parser. It may throw an ifc::Error; any other end is a fault.
struct Target {
  std::string_view name;
  void (*parse)(std::string input);
  /// Inputs that it accepts, for the fuzzer to start from.
  std::vector<std::string> (*seeds)();
};

std::vector<Target> targets();

Target model_target();
Target quantity_target();
Target matlab_name_target();

}  // namespace ifc::fuzz
