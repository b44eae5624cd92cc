#pragma once

#include "base/fields.hpp"
#include "ifc/model_info.hpp"

namespace ifc {

IFC_CHOICE(ModelKind, "gpode", "gpode-plain", "ode2", "gpode-svi")
IFC_CHOICE(FidelityKind, "mesh", "spacing", "fidelity")
IFC_CHOICE(Centering, "node", "cell")
IFC_CHOICE(StopReason, "converged", "no further descent", "iteration limit", "loss not finite",
           "running")

template <Choice Type>
std::string_view choice_name(Type value) {
  static constexpr auto kNames = choice_names(Tag<Type>());
  return kNames[static_cast<std::size_t>(value)];
}

}  // namespace ifc
