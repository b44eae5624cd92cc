#include "base/record_json.hpp"
#include "boundary.hpp"
#include "data/match_names.hpp"

namespace ifc::abi {

/// Takes two JSON arrays of names. Gives the place of each wanted one among the keys, or null.
IFC_EXPORT const char* ifc_find_names(const char* wanted, const char* keys) {
  return guarded([&] {
    return reply_json(find_names(parsed<Names>(wanted), parsed<Names>(keys), "the query"));
  });
}

}  // namespace ifc::abi
