#pragma once

#include <string>

#include "analysis/formula/formula.hpp"

namespace ifc {

/// The unit of a formula's value, or nothing where that is not certain. A constant may convert
/// units, as in "max(T) - 273.15", so what is made with one has none.
std::string unit_of(const Formula& formula, const ModelInfo& info);

}  // namespace ifc
