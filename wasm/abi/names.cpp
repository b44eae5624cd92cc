#include "base/record_json.hpp"
#include "boundary.hpp"
#include "data/match_names.hpp"

namespace ifc::abi {

/// Takes two JSON arrays of names. Gives the place of each input among the keys, or null.
IFC_EXPORT const char* ifc_find_inputs(const char* inputs, const char* keys) {
  return guarded([&] {
    return reply_json(find_names(parsed<Names>(inputs), parsed<Names>(keys), "the query"));
  });
}

}  // namespace ifc::abi
