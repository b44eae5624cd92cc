#include "fit/training_errors.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/dense.hpp"
#include "numerics/random.hpp"
#include "transform/transform.hpp"

namespace ifc {
namespace {

/// All of them, or in a large study one at random from each of some equal stretches.
Places measured_nodes(std::size_t nodes, std::size_t fields) {
  constexpr std::size_t kMaxValues = std::size_t{1} << 20U;
  // This many give an RMS to a few percent. They also hold any list that is fitted in parts.
  constexpr std::size_t kMinNodes = 4096;
  Places places(std::min(nodes, std::max(kMinNodes, kMaxValues / fields)));
  Random random(0);
  const auto start = [&](std::uint64_t k) { return k * nodes / places.size(); };
  for (std::size_t k = 0; k < places.size(); ++k) {
    places[k] = static_cast<std::size_t>(start(k) + random.bits() % (start(k + 1) - start(k)));
  }
  return places;
}

}  // namespace

std::vector<LevelInfo> training_errors(std::span<const FitResult> results,
                                       std::span<const TrainingSet> parts, const ModelInfo& info) {
  const TrainingSet& design = parts.front();
  const std::size_t channels = info.channel_count();
  const Places nodes = measured_nodes(info.grid.nodes(), design.runs * channels);
  const Frame frame{1, channels, nodes.size()};
  const std::size_t batch = std::clamp<std::size_t>((1U << 17U) / (channels * nodes.size()), 1, 32);

  // The runs are decoded from their own principal components, just as the predictions are.
  std::vector<Decoding> decodings;
  std::vector<Decoder> decoders;
  std::vector<PosteriorEvaluator> posteriors;
  decodings.reserve(2 * parts.size());
  const Places learned = FieldSpace{info}.learned();
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const TrainingSet& part = parts[k];
    const Places own = consecutive_places(part.channels);
    const Places at = part.nodes() < nodes.size() ? consecutive_places(part.nodes()) : nodes;
    Places columns;
    for (const std::size_t c : own) {
      columns.push_back(learned[part.first_output / info.grid.nodes() + c] * nodes.size() +
                        part.first_output % info.grid.nodes());
    }
    decoders.emplace_back(decodings.emplace_back(results[k].decoding.select(own, at)), batch,
                          columns);
    decodings.push_back(select_outputs(part.field_scale, part.basis_view(), own, at));
    decoders.emplace_back(decodings.back(), batch, columns);
    posteriors.emplace_back(results[k].posterior, batch);
  }

  const Transforms transforms = Transforms::stated_by(info);
  const auto derived = make_derived(info.derived);
  Matrix<double> predicted(batch, channels * nodes.size()), truth(predicted);
  std::vector<LevelInfo> levels;
  for (const RunRange& runs : design.levels) {
    std::vector<double> errors(channels);
    double whole = 0;
    for (std::size_t first = runs.first; first < runs.end(); first += batch) {
      const std::size_t count = std::min(batch, runs.end() - first);
      for (std::size_t k = 0; k < parts.size(); ++k) {
        const ConstView x = parts[k].x_view().row_range(first, count);
        decoders[2 * k].decode(posteriors[k].mean(x, runs.spacing), runs.spacing, predicted.view());
        decoders[2 * k + 1].decode(parts[k].scores_view().row_range(first, count), runs.spacing,
                                   truth.view());
      }
      transforms.apply(frame, {predicted.view().row_range(0, count)});
      if (derived) derived->apply(frame, truth.view().row_range(0, count));
      for (std::size_t j = 0; j < count * channels; ++j) {
        const auto exact = truth.values().subspan(j * nodes.size(), nodes.size());
        const auto error = predicted.values().subspan(j * nodes.size(), nodes.size());
        kernels::axpy(-1, exact, error);
        errors[j % channels] = std::hypot(errors[j % channels], norm<double>(error));
        whole = std::hypot(whole, norm<double>(exact));
      }
    }
    double relative = 0;
    for (double& error : errors) {
      if (whole > 0) relative = std::hypot(relative, error / whole);
      error /= std::sqrt(static_cast<double>(runs.count * nodes.size()));
    }
    levels.push_back({design.labels[levels.size()], runs.count, relative, std::move(errors)});
  }
  return levels;
}

}  // namespace ifc
