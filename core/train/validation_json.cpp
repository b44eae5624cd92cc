#include "ifc/validate.hpp"
#include "schema/record_json.hpp"
#include "schema/results.hpp"

namespace ifc {

std::string to_json(const Validation& validation) { return as_json_text(validation); }

}  // namespace ifc
