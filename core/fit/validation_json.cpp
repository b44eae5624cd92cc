#include "base/record_json.hpp"
#include "base/results.hpp"
#include "ifc/validate.hpp"

namespace ifc {

std::string to_json(const Validation& validation) { return as_json_text(validation); }

}  // namespace ifc
