#pragma once

#include <string>

#include "ifc/formats.hpp"

namespace ifc::formats {

/// Reads rows of numbers, below any title and header. Columns that label the rows are left out.
Array read_table(std::string text, const std::string& source);

}  // namespace ifc::formats
