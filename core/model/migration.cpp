#include <utility>

#include "model/model_parts.hpp"
#include "numerics/dense.hpp"
#include "posterior/neural_member.hpp"
#include "posterior/staged/staged_member.hpp"

// Format 2 has no list of transforms: those follow from its description, signs and wall depths.
//
// Format 1 stores a mean without a covariance, and beside it a band of variances at the nodes. The
// mean becomes terms of no variance. Each part of the band becomes a term of no mean, all of whose
// variance is in Decoding::left_out.
namespace ifc {
namespace {

constexpr std::size_t kAnyLength = PartReader::kAny;

void add_term(ModelParts& model, std::shared_ptr<const Member> member,
              SpacingTable gain = SpacingTable::constant(0), std::vector<float> profile = {}) {
  model.outputs[0].posterior.terms.push_back({std::move(member), std::move(gain)});
  model.outputs[0].decoding.left_out.push_back(std::move(profile));
}

/// Also gives the basis of its scores.
NeuralParts read_network(const PartReader& file, std::size_t inputs, std::size_t outputs,
                         Matrix<float>& basis) {
  basis = file.float_matrix("posterior.basis", kAnyLength, outputs);
  NeuralParts parts{LatentMap::load(file.part("latent"), inputs)};
  parts.load_priors(file.part("prior"));
  parts.mean = file.matrix("posterior.mean", parts.anchors.size() * parts.features(), basis.rows());
  parts.deviations.resize(parts.features());
  return parts;
}

void migrate_ode2(const PartReader& file, ModelParts& model) {
  const PartReader own = file.part("ode2");
  LatentMap latent = LatentMap::load(file.part("latent"), model.info.inputs.size());
  const auto settings = own.numbers<4>("settings");
  model.outputs[0].decoding.basis = {
      own.float_matrix("nu", latent.shape.rank + 1, model.outputs[0].decoding.outputs()),
      BasisMotion::load(own, std::span(settings).first<3>(), latent.order, latent.finest_spacing)};
  add_term(model, make_neural_member(latent_scores(std::move(latent), settings[3])));
}

void migrate_stages(const PartReader& file, const FidelityCurve& curve, ModelParts& model) {
  const PartReader own = file.part("gpode");
  const std::size_t inputs = model.info.inputs.size();
  model.outputs[0].decoding.basis.rows =
      own.float_matrix("basis", kAnyLength, model.outputs[0].decoding.outputs());
  const std::size_t scores = model.outputs[0].decoding.basis.rows.rows();
  add_term(model, make_staged_member({curve,
                                      StageFunctions::load(own, curve.stages(),
                                                           curve.stage_inputs(inputs), scores),
                                      std::vector<double>(curve.stages(), 1)}));
  model.info.made_of.emplace_back("kernel regression in stages, with Richardson extrapolation");
  if (!own.has("network_mix")) return;

  const Matrix<double> mix(own.float_matrix("network_mix", kAnyLength, scores).view());
  Matrix<float> basis;
  NeuralParts network = read_network(file, inputs, mix.rows(), basis);
  network.mean = product(network.mean, product(Matrix<double>(basis.view()), mix));
  const std::size_t stages =
      own.count(own.numbers<1>("network_stages")[0], 1, curve.stages(), "network_stages");
  add_term(model, make_levelwise_member(make_neural_member(std::move(network)), curve, stages));
}

/// Its stages are independent, so each is a term in which the others only carry its error onward.
void migrate_band(const PartReader& file, const FidelityCurve& curve, ModelParts& model) {
  const std::size_t inputs = curve.stage_inputs(model.info.inputs.size());
  const std::size_t outputs = model.outputs[0].decoding.outputs();
  const std::vector<float> profile = file.floats("profile", outputs);
  add_term(model, nullptr, SpacingTable::constant(file.numbers<1>("floor")[0]), profile);

  std::vector<StageProcess> carriers;
  for (std::size_t t = 0; t < curve.stages(); ++t) {
    const PartReader stage = file.part("stage").part(t);
    const auto settings = stage.numbers<7>("settings");
    carriers.push_back({InputKernel::load(stage, inputs), settings[5], settings[6]});
  }
  for (std::size_t t = 0; t < curve.stages(); ++t) {
    const PartReader stage = file.part("stage").part(t);
    const auto [constant, linear, rbf, noise, gain, a, b] = stage.numbers<7>("settings");
    StagedParts parts{curve, {}, std::vector<double>(curve.stages()), carriers};
    parts.processes[t] = {.kernel = carriers[t].kernel,
                          .a = a,
                          .b = b,
                          .rbf = rbf,
                          .constant = constant,
                          .linear = linear,
                          .noise = noise,
                          .x = stage.matrix("centres", kAnyLength, inputs)};
    add_term(model, make_staged_member(std::move(parts)), SpacingTable::constant(gain), profile);
  }

  for (std::size_t k = 0; k <= curve.stages(); ++k) {
    const PartReader spread = file.part("spacing").part(k);
    if (!spread.has("knots")) break;
    add_term(model, nullptr, SpacingTable::load(spread, "knots"),
             spread.floats("profile", outputs));
  }
}

void migrate_format_1(const PartReader& file, ModelParts& model) {
  ModelInfo& info = model.info;
  file.require(info.derived.empty() && !info.changes_shape(), "info");
  const std::size_t inputs = info.inputs.size();
  Decoding& decoding = model.outputs.emplace_back().decoding;
  model.encoding = Encoding::load(file.part("scaling"), info.inputs);
  file.require(model.encoding.columns() == inputs, "info");
  decoding.scale = FieldScale::load(file.part("scaling"), info.channel_count(), info.grid.nodes());

  const FidelityCurve curve = FidelityCurve::load(file.part("curve"));
  if (info.kind == ModelKind::gpode) {
    migrate_stages(file, curve, model);
  } else if (info.kind == ModelKind::ode2) {
    migrate_ode2(file, model);
  } else {
    add_term(model, make_neural_member(
                        read_network(file, inputs, decoding.outputs(), decoding.basis.rows)));
  }
  if (info.rank > 0) info.made_of.emplace_back("a neural ODE");
  model.outputs[0].posterior.shape = {inputs, decoding.basis.rows.rows()};
  migrate_band(file.part("band"), curve, model);
}

/// Formats 1 and 2 clamp a channel to the sign that it had in every run.
void migrate_signs(const PartReader& file, std::size_t part, ModelParts& model) {
  if (!file.has("sign")) return;
  ModelInfo& info = model.info;
  const std::size_t nodes = info.grid.nodes();
  const std::size_t own_nodes = model.outputs[part].decoding.scale.nodes();
  const Places columns = model.columns(nodes)[part];
  const std::vector<double> signs = file.doubles("sign", columns.size());
  for (std::size_t c = 0; c < signs.size(); ++c) {
    if (signs[c] == 0) continue;
    ChannelBounds& bounds = info.bounds.emplace_back();
    if (!info.channels.empty()) bounds.channel = info.channels[columns[c] / nodes];
    (signs[c] > 0 ? bounds.low : bounds.high) = 0;
    if (own_nodes < nodes) bounds.outputs = {columns[c], columns[c] + own_nodes};
  }
}

}  // namespace

void migrate(const PartReader& file, int version, ModelParts& model) {
  WallMatching::Depths depths{};
  if (version == 1) {
    migrate_format_1(file, model);
    migrate_signs(file.part("scaling"), 0, model);
  } else {
    load_parts(file, model);
    depths = file.numbers<6>("wall_depths");
    for (std::size_t k = 0; k < model.outputs.size(); ++k) {
      migrate_signs(file.part("output").part(k).part("decoding"), k, model);
    }
  }
  model.transforms = Transforms::stated_by(model.info);
  if (depths == WallMatching::Depths{}) return;
  auto& list = model.transforms.list;
  list.insert(list.begin(), make_walls(model.info, model.encoding, depths));
}

}  // namespace ifc
