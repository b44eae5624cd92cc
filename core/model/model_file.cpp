#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "ifc/model.hpp"
#include "model/info_json.hpp"
#include "model/mesh_file.hpp"
#include "model/model_parts.hpp"
#include "posterior/paper/gp_basis.hpp"
#include "posterior/paper/ode2.hpp"
#include "posterior/staged/gpode.hpp"
#include "tensors/stored.hpp"

namespace ifc {
namespace {

using StoredFidelityScale = std::array<double, 4>;

Scaling load_scaling(const TensorFileReader& file, const ModelInfo& info, SurrogateShape shape) {
  const std::vector<double> scale =
      file.doubles("scaling.fidelity", {StoredFidelityScale().size()});
  return {{scale[0] != 0, scale[1], scale[2], scale[3]},
          file.doubles("scaling.input_centre", {shape.inputs}),
          file.doubles("scaling.input_gain", {shape.inputs}),
          file.doubles("scaling.power", {info.channel_count()}),
          file.doubles("scaling.unit", {info.channel_count()}),
          file.doubles("scaling.mean", {shape.outputs}),
          file.floats("scaling.weight", {shape.outputs}),
          {file.doubles("scaling.drift_finest", {1})[0],
           file.doubles("scaling.drift_rates", {shape.inputs, 2})}};
}

std::shared_ptr<const Surrogate> load_surrogate(const TensorFileReader& file, ModelKind kind,
                                                SurrogateShape shape) {
  switch (kind) {
    case ModelKind::ode2:
      return load_ode2(file, shape);
    case ModelKind::gpode_plain:
    case ModelKind::gpode_svi:
      return load_gp_basis(file, shape);
    default:
      return load_gpode(file, shape);
  }
}

}  // namespace

Model Model::load(std::span<const std::byte> bytes) {
  const TensorFileReader file(bytes);
  auto parts = std::make_shared<ModelParts>();
  parts->info = parse_model_info(file.metadata("info"));
  load_mesh(file, parts->info.grid);
  const ModelInfo& info = parts->info;
  const SurrogateShape shape{info.inputs.size(), info.channel_count() * info.grid.nodes()};
  parts->scaling = load_scaling(file, info, shape);
  parts->surrogate = load_surrogate(file, info.kind, shape);
  parts->band = Band::load(file, shape);
  return Model(std::move(parts));
}

void Model::save(const std::function<void(std::span<const std::byte>)>& write) const {
  TensorFileWriter file;
  file.add_metadata("info", to_json(info()));
  save_mesh(file, info().grid);
  const Scaling& scaling = parts_->scaling;
  const FidelityScale& fidelity = scaling.fidelity;
  const StoredFidelityScale scale{fidelity.exponential ? 1.0 : 0.0, fidelity.coarsest,
                                  fidelity.origin, fidelity.rate};
  file.add("scaling.fidelity", scale, {scale.size()});
  file.add("scaling.input_centre", scaling.input_centre, {scaling.input_centre.size()});
  file.add("scaling.input_gain", scaling.input_gain, {scaling.input_gain.size()});
  file.add("scaling.power", scaling.power, {scaling.power.size()});
  file.add("scaling.unit", scaling.unit, {scaling.unit.size()});
  file.add("scaling.mean", scaling.mean, {scaling.mean.size()});
  file.add("scaling.weight", scaling.weight, {scaling.weight.size()});
  file.add("scaling.drift_finest", std::span(&scaling.drift.finest, 1), {1});
  file.add("scaling.drift_rates", scaling.drift.rates, {scaling.input_gain.size(), 2});
  parts_->surrogate->save(file);
  parts_->band.save(file);
  file.write(write);
}

std::vector<std::byte> Model::save() const {
  std::vector<std::byte> bytes;
  save([&](std::span<const std::byte> piece) {
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  });
  return bytes;
}

const ModelInfo& Model::info() const { return parts_->info; }

}  // namespace ifc
