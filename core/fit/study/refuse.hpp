#pragma once

#include "base/message.hpp"
#include "base/record_json.hpp"

namespace ifc {

/// Throws the Error of a check that can be wrong, and names the way round it.
template <class... Parts>
[[noreturn]] void refuse(Trust check, const Parts&... parts) {
  fail(parts..., ". If the data is right as it is, trust \"", choice_name(check), "\" (--trust ",
       choice_name(check), ")");
}

}  // namespace ifc
