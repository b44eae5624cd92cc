#include "base/choices.hpp"

#include "base/record_json.hpp"

namespace ifc {

std::string_view name(ModelKind kind) { return choice_name(kind); }
std::string_view name(FidelityKind kind) { return choice_name(kind); }
std::string_view name(Centering centering) { return choice_name(centering); }
std::string_view name(StopReason reason) { return choice_name(reason); }

ModelKind parse_model_kind(std::string_view text) {
  ModelKind kind{};
  read_json(Json(text), "model", kind);
  return kind;
}

}  // namespace ifc
