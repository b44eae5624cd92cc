#include <algorithm>
#include <cmath>

#include "transform/transform.hpp"

namespace ifc {
namespace {

/// Clamps values to the limits that were stated. It leaves their deviations, since the truth may
/// lie inside by as much.
class Bounds final : public Transform {
 public:
  Bounds(const ModelInfo& info, bool of_derived) : of_derived_(of_derived) {
    const FieldSpace space{info};
    for (const auto& [name, low, high, outputs] : info.bounds) {
      const std::size_t channel = space.find(name);
      if ((space.derivation(channel) != nullptr) != of_derived) continue;
      limits_.push_back({channel, low.value_or(-HUGE_VAL), high.value_or(HUGE_VAL), outputs});
    }
  }

  [[nodiscard]] bool empty() const { return limits_.empty(); }

  [[nodiscard]] std::string_view kind() const override { return "bounds"; }

  void save(const PartWriter& file) const override {
    file.numbers("of_derived", {of_derived_ ? 1.0 : 0.0});
  }

  [[nodiscard]] std::shared_ptr<const Transform> select(const Selection& kept) const override {
    return make_bounds(kept.info, of_derived_);
  }

  [[nodiscard]] Effect effect(std::size_t channel, double /*spacing*/) const override {
    const auto is_own = [&](const Limits& limits) { return limits.channel == channel; };
    return std::any_of(limits_.begin(), limits_.end(), is_own) ? Effect::values : Effect::none;
  }

  void apply(const Frame& frame, View values) const override { clamp(frame, values); }

  [[nodiscard]] bool takes_floats() const override { return true; }
  void apply_to_floats(const Frame& frame, FloatView values) const override {
    clamp(frame, values);
  }

  void map_slopes(const Frame& frame, const double* values, View slopes) const override {
    for (const Limits& limits : limits_) {
      const auto [first, end] = limits.columns(frame);
      for (std::size_t j = first; j < end; ++j) {
        if (values[j] < limits.low || values[j] > limits.high) fill(slopes.col_range(j, 1), 0);
      }
    }
  }

 private:
  template <class Real>
  void clamp(const Frame& frame, MatrixView<Real> values) const {
    for (const Limits& limits : limits_) {
      const auto [first, end] = limits.columns(frame);
      const auto low = static_cast<Real>(limits.low);
      const auto high = static_cast<Real>(limits.high);
      for (std::size_t n = 0; n < values.rows; ++n) {
        Real* row = values.row(n);
        for (std::size_t j = first; j < end; ++j) row[j] = std::min(std::max(row[j], low), high);
      }
    }
  }

  struct Limits {
    std::size_t channel;
    double low, high;
    Places outputs;

    [[nodiscard]] std::array<std::size_t, 2> columns(const Frame& frame) const {
      // The entries of a list have no place on another grid.
      if (channel >= frame.channels || (!outputs.empty() && !frame.on_own_nodes)) return {};
      if (!outputs.empty()) return {outputs[0], outputs[1]};
      return {channel * frame.nodes, (channel + 1) * frame.nodes};
    }
  };

  bool of_derived_;
  std::vector<Limits> limits_;
};

}  // namespace

std::shared_ptr<const Transform> make_bounds(const ModelInfo& info, bool of_derived) {
  auto bounds = std::make_shared<const Bounds>(info, of_derived);
  return bounds->empty() ? nullptr : bounds;
}

std::shared_ptr<const Transform> load_bounds(const PartReader& file, const ModelInfo& info,
                                             const Encoding& /*encoding*/) {
  return make_bounds(info, file.numbers<1>("of_derived")[0] != 0);
}

}  // namespace ifc
