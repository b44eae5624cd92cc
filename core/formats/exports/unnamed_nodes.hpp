#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "ifc/formats.hpp"

namespace ifc::formats {

/// Watches the text tables that name no positions, and so are read as a grid or a line. If their
/// first column spans the same range from run to run, they may be lists of nodes instead.
class UnnamedNodeWatch {
 public:
  void see(const Array& table);
  /// Throws an Error if they may be.
  void require_none() const;

 private:
  std::string first_source_;
  bool has_header_ = false;
  std::size_t columns_ = 0;
  bool may_be_nodes_ = true;
  std::size_t min_rows_ = SIZE_MAX;
  std::size_t max_rows_ = 0;
  std::size_t files_ = 0;
  /// Files whose first column, and not their last, spans what it did in the one before.
  std::size_t alike_ = 0;
  std::size_t sorted_ = 0;
  std::array<double, 4> last_ranges_{};
};

}  // namespace ifc::formats
