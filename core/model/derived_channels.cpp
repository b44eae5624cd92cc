#include "model/derived_channels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

// Both formulas are f = sqrt(y^T Q y). The components' errors e move f by (Q y) . e / f, which is
// at most sum |Q y| deviation / f however they are correlated, and by about sqrt(sum Q_ii
// deviation^2) where f is zero. The deviation of f passes smoothly from the one to the other.

namespace ifc {

std::size_t learned_channel_count(const ModelInfo& info) {
  std::size_t count = info.channel_count();
  for (const DerivedChannel& derived : info.derived) {
    count -= derived.channel < info.channel_count() ? 1 : 0;
  }
  return count;
}

DerivedChannel with_own_components(DerivedChannel derived) {
  derived.channel = derived.components.size();
  std::iota(derived.components.begin(), derived.components.end(), 0);
  return derived;
}

template <class Real>
void derive_channel(const DerivedChannel& derived, std::size_t nodes, Real* field,
                    Real* deviations) {
  const bool is_tensor = derived.components.size() > derived.normals;
  for (std::size_t j = 0; j < nodes; ++j) {
    double mean = 0;
    for (std::size_t i = 0; is_tensor && i < derived.normals; ++i) {
      mean += field[derived.components[i] * nodes + j] / 3.0;
    }
    // A plane stress lacks one normal component, which is zero.
    double square = derived.normals == 2 ? 1.5 * mean * mean : 0;
    double slope = 0;
    double noise = 0;
    for (std::size_t i = 0; i < derived.components.size(); ++i) {
      const std::size_t at = derived.components[i] * nodes + j;
      const bool is_shear = i >= derived.normals;
      const double value = field[at] - (is_shear ? 0 : mean);
      const double gain = is_shear ? 3 : is_tensor ? 1.5 : 1;
      const double deviation = deviations == nullptr ? 0 : deviations[at];
      square += gain * value * value;
      slope += gain * std::abs(value) * deviation;
      noise += (is_shear ? 3 : 1) * deviation * deviation;
    }
    field[derived.channel * nodes + j] = static_cast<Real>(std::sqrt(square));
    if (deviations == nullptr) continue;
    deviations[derived.channel * nodes + j] =
        static_cast<Real>(noise > 0 ? (slope + noise) / std::sqrt(square + noise) : 0);
  }
}

template <class Real>
void complete_field(const ModelInfo& info, std::size_t channels, std::size_t nodes, Real* field,
                    Real* deviations) {
  std::size_t filled = learned_channel_count(info);
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel >= channels) break;
    for (Real* values : {field, deviations}) {
      if (values == nullptr) continue;
      std::copy_backward(values + derived.channel * nodes, values + filled * nodes,
                         values + (filled + 1) * nodes);
    }
    ++filled;
  }
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel < channels) derive_channel(derived, nodes, field, deviations);
  }
}

/// With f^2 = y^T Q y, the slope along v is (f(y + t v)^2 - f(y - t v)^2) / (4 t f) for any t.
void complete_slopes(const ModelInfo& info, std::span<const double> field, std::size_t nodes,
                     std::span<double> slopes) {
  complete_field<double>(info, field.size() / nodes, nodes, slopes.data(), nullptr);
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel * nodes >= field.size()) break;
    const DerivedChannel local = with_own_components(derived);
    std::vector<double> moved(local.channel + 1);
    for (std::size_t j = 0, at = derived.channel * nodes; j < nodes; ++j, ++at) {
      const double t = field[at] / slopes[at];
      const auto square = [&](double step) {
        for (std::size_t i = 0; i < local.channel; ++i) {
          const std::size_t own = derived.components[i] * nodes + j;
          moved[i] = field[own] + step * slopes[own];
        }
        derive_channel<double>(local, 1, moved.data(), nullptr);
        return moved.back() * moved.back();
      };
      slopes[at] = std::isnormal(t) ? (square(t) - square(-t)) / (4 * t * field[at]) : 0;
    }
  }
}

template void derive_channel(const DerivedChannel&, std::size_t, double*, double*);
template void complete_field(const ModelInfo&, std::size_t, std::size_t, double*, double*);
template void complete_field(const ModelInfo&, std::size_t, std::size_t, float*, float*);

}  // namespace ifc
