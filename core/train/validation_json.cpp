#include "ifc/validate.hpp"
#include "model/errors_json.hpp"

namespace ifc {

std::string to_json(const Validation& validation) {
  const auto held_out_json = [&](const std::optional<HeldOutErrors>& errors) {
    return errors ? errors_json(errors->overall, errors->channels, validation.channels) : Json();
  };
  Json json;
  json["fidelity_kind"] = name(validation.fidelity_kind);
  json["channels"] = json_array(validation.channels);
  json["label"] = validation.label;
  json["folds"] = validation.folds;
  json["runs"] = json_array(validation.runs, [](const HeldOutRun& run) {
    Json entry;
    entry["source"] = run.source;
    entry["row"] = run.row;
    entry["label"] = run.label;
    entry["x"] = json_array(run.x);
    entry["relative"] = run.relative;
    entry["rms"] = json_array(run.rms);
    return entry;
  });
  json["expected"]["relative"] = validation.expected.relative;
  json["expected"]["rms"] = json_array(validation.expected.rms);
  json["model"] = held_out_json(validation.model);
  json["median_relative"] = validation.median_relative;
  json["coarse_only"] = held_out_json(validation.coarse_only);
  json["fine_only"] = held_out_json(validation.fine_only);
  json["extrapolation"] = held_out_json(validation.extrapolation);
  json["order"] = validation.order ? Json(*validation.order) : Json();
  json["notes"] = json_array(validation.notes);
  return json_text(json);
}

}  // namespace ifc
