#include "posterior/paper/latent_map.hpp"

#include <algorithm>
#include <cmath>

#include "encoding/fidelity_scale.hpp"
#include "tensors/stored.hpp"

namespace ifc {

std::size_t steps_to_reach(double m, std::size_t trained_steps) {
  const double stretch = std::abs(m) > 2 ? std::min(std::ceil(std::abs(m) / 2), 64.0) : 1;
  return trained_steps * static_cast<std::size_t>(stretch);
}

std::size_t stored_count(double value, std::size_t low, std::size_t high,
                         const std::string& tensor) {
  require_stored(value >= static_cast<double>(low) && value <= static_cast<double>(high) &&
                     value == std::floor(value),
                 tensor);
  return static_cast<std::size_t>(value);
}

LatentMap::LatentMap(const FlowShape& shape, std::span<const double> parameters, std::size_t steps,
                     double order, double finest_spacing)
    : shape_(shape),
      parameters_(parameters.begin(), parameters.end()),
      settings_{static_cast<double>(shape.rank), static_cast<double>(steps), order,
                finest_spacing} {}

LatentMap LatentMap::load(const TensorFileReader& file, std::size_t inputs) {
  const std::vector<double> settings = file.doubles("latent.settings", {kSettings});
  const FlowShape shape{inputs, stored_count(settings[kRank], 1, 100'000, "latent.settings")};
  return {shape, file.doubles("latent.networks", {shape.parameter_count()}),
          stored_count(settings[kSteps], 1, kMostPaperSteps, "latent.settings"), settings[kOrder],
          settings[kFinestSpacing]};
}

void LatentMap::save(TensorFileWriter& file) const {
  file.add("latent.settings", settings_, {settings_.size()});
  file.add("latent.networks", parameters_, {parameters_.size()});
}

double LatentMap::fidelity_at(double spacing) const {
  return fidelity(spacing, settings_[kFinestSpacing], settings_[kOrder]).value;
}

LatentEvaluator::LatentEvaluator(const LatentMap& map, std::size_t batch)
    : map_(map), flow_(map.shape_, batch), m_(batch), h_(batch, map.shape_.rank) {}

ConstView LatentEvaluator::evaluate(ConstView x, double m) {
  std::fill_n(m_.begin(), x.rows, m);
  const auto steps = static_cast<std::size_t>(map_.settings_[LatentMap::kSteps]);
  const View h = h_.view().row_range(0, x.rows);
  flow_.forward(map_.parameters_, {x, m_, steps_to_reach(m, steps)}, h);
  return h;
}

}  // namespace ifc
