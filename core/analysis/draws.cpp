#include "analysis/draws.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "ifc/limits.hpp"
#include "ifc/quantities.hpp"
#include "model/channels.hpp"
#include "model/derived_channels.hpp"
#include "model/query.hpp"
#include "numerics/dense.hpp"

namespace ifc {

const Matrix<float>& Draws::score_errors(std::size_t part) {
  const Posterior& posterior = scores_.model().outputs[part].posterior;
  const auto [entry, is_new] = score_errors_.try_emplace(part, count_, posterior.shape.scores);
  for (std::size_t k = 0; is_new && k < posterior.terms.size(); ++k) {
    const Matrix<float>& root = posterior.terms[k].root;
    const double size = std::sqrt(scores_.variances(part)(k, 0));
    if (size == 0 || root.size() == 0) continue;
    Matrix<float> normals(count_, root.rows());
    for (float& value : normals.values()) value = static_cast<float>(random_.normal());
    kernels::multiply(normals, root, entry->second, {.alpha = size, .beta = 1});
  }
  return entry->second;
}

Matrix<double> Draws::learned(std::size_t channel, std::span<const std::uint32_t> nodes,
                              std::span<const double> field) {
  const ModelParts& model = scores_.model();
  const std::span<const double> means = field.subspan(channel * model.info.grid.nodes());
  Matrix<double> result(count_, nodes.size());
  for (const ChannelStretch& stretch : stretches_of(model, learned_place(model.info, channel))) {
    const Decoding& decoding = model.outputs[stretch.part].decoding;
    const kernels::Units units = decoding.scale.units(stretch.channel, scores_.spacing());
    const double sign = decoding.scale.sign.empty() ? 0 : decoding.scale.sign[stretch.channel];
    std::vector<std::size_t> places;
    for (std::size_t j = 0; j < nodes.size(); ++j) {
      if (nodes[j] - stretch.first_node < stretch.nodes) places.push_back(j);
    }
    const auto own_node = [&](std::size_t j) { return nodes[places[j]] - stretch.first_node; };
    BasisEvaluator basis(decoding.basis);
    const ConstFloatView rows = basis.at(scores_.spacing());
    Matrix<float> columns(rows.rows, places.size());
    for (std::size_t k = 0; k < rows.rows; ++k) {
      for (std::size_t j = 0; j < places.size(); ++j)
        columns(k, j) = rows(k, stretch.first_output() + own_node(j));
    }
    const Matrix<float> errors =
        product<float>(score_errors(stretch.part).view().col_range(0, rows.rows), columns);

    const ConstView sizes = scores_.variances(stretch.part);
    for (std::size_t j = 0; j < places.size(); ++j) {
      double rest = 0;
      for (std::size_t k = 0; k < sizes.rows; ++k) {
        if (!decoding.left_out[k].empty())
          rest += sizes(k, 0) * decoding.left_out[k][stretch.first_output() + own_node(j)];
      }
      // Uniform noise of the same variance is several times quicker than normal.
      const double reach = std::sqrt(3 * rest);
      for (std::size_t n = 0; n < count_; ++n) {
        const double value =
            means[nodes[places[j]]] +
            units.b * units.weight[own_node(j)] * (errors(n, j) + random_.uniform(-reach, reach));
        result(n, places[j]) = sign * value < 0 ? 0 : value;
      }
    }
  }
  return result;
}

Matrix<double> Draws::channel(std::size_t channel, std::span<const std::uint32_t> nodes,
                              std::span<const double> field) {
  const DerivedChannel* derived = derivation_of(scores_.model().info, channel);
  if (derived == nullptr) return learned(channel, nodes, field);
  const DerivedChannel local = with_own_components(*derived);
  Matrix<double> all(local.channel + 1, count_ * nodes.size());
  for (std::size_t i = 0; i < local.channel; ++i) {
    std::copy_n(learned(derived->components[i], nodes, field).data(), all.cols(),
                all.row(i).data());
  }
  derive_channel<double>(local, all.cols(), all.data(), nullptr);
  return Matrix<double>(ConstView{all.row(local.channel).data(), count_, nodes.size()});
}

std::vector<double> draw_fields(const Model& model, std::span<const double> x, double label,
                                std::size_t count, std::uint64_t seed, Derived derived) {
  const ModelInfo& info = model.info();
  const std::size_t inputs = info.inputs.size();
  Workspace workspace(model, info.grid, 1, derived);
  const std::size_t size = workspace.field_size();
  const std::size_t runs = (x.size() + inputs - 1) / inputs;
  if (static_cast<double>(runs) * static_cast<double>(count) * static_cast<double>(size) >
      limits::kFieldValues) {
    fail(count, " draws of ", runs, " fields are past the limit of ", limits::kFieldValues,
         " values");
  }
  std::vector<std::uint32_t> nodes(info.grid.nodes());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::vector<double> field(size);
  std::vector<double> result(runs * count * size);
  Scores scores(model.parts(), 1);
  for (std::size_t run = 0; run < runs && count > 0; ++run) {
    const auto own = x.subspan(run * inputs, std::min(inputs, x.size() - run * inputs));
    workspace.predict(own, label, field);
    scores.ask(own, query_spacing(model.parts(), label));
    Random random(seed + run);
    Draws draws(scores, count, random);
    const View fields{&result[run * count * size], count, size};
    for (std::size_t c = 0; c * nodes.size() < size; ++c) {
      if (derivation_of(info, c) == nullptr)
        copy(draws.channel(c, nodes, field), fields.col_range(c * nodes.size(), nodes.size()));
    }
    for (const DerivedChannel& channel : info.derived) {
      for (std::size_t n = 0; n < count && channel.channel * nodes.size() < size; ++n) {
        derive_channel<double>(channel, nodes.size(), fields.row(n), nullptr);
      }
    }
  }
  return result;
}

}  // namespace ifc
