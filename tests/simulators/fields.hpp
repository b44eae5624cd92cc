#pragma once

#include <string_view>
#include <vector>

#include "ifc/simulators.hpp"

inline std::vector<double> solve_once(std::string_view task, const std::vector<double>& x,
                                      std::size_t mesh) {
  return std::get<0>(ifc::simulate(ifc::find_task(task), x, mesh).y);
}
