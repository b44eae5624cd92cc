#pragma once

#include <stdexcept>

namespace ifc {

/// A fault in what the caller supplied. The message names the cause and, where known, the cure.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ifc
