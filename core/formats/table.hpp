#pragma once

#include "formats/sheet.hpp"
#include "ifc/formats.hpp"

namespace ifc::formats {

/// Reads rows of numbers, below any title and header. Columns that label the rows are left out.
Array read_table(const Sheet& sheet);

}  // namespace ifc::formats
