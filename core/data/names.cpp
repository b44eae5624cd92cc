#include "ifc/model_info.hpp"

namespace ifc {

std::string_view name(FidelityKind kind) {
  if (kind == FidelityKind::mesh) return "mesh";
  return kind == FidelityKind::spacing ? "spacing" : "fidelity";
}

std::string_view name(Centering centering) {
  return centering == Centering::node ? "node" : "cell";
}

}  // namespace ifc
