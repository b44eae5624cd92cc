#include <algorithm>
#include <cmath>

#include "transform/transform.hpp"

namespace ifc {
namespace {

/// y = exp(l), which is the median of its distribution.
class Logarithm final : public Transform {
 public:
  explicit Logarithm(Places channels) : channels_(std::move(channels)) {}

  [[nodiscard]] std::string_view kind() const override { return "logarithm"; }

  [[nodiscard]] std::shared_ptr<const Transform> select(const Selection& kept) const override {
    return make_logarithm(kept.info);
  }

  [[nodiscard]] Effect effect(std::size_t channel, double /*spacing*/) const override {
    return std::count(channels_.begin(), channels_.end(), channel) > 0 ? Effect::errors
                                                                       : Effect::none;
  }

  void apply(const Frame& frame, View values) const override {
    for_each(frame, values, [&](std::size_t n, std::size_t j) { return exp_of(values(n, j)); });
  }

  void map_slopes(const Frame& frame, const double* values, View slopes) const override {
    for_each(frame, slopes,
             [&](std::size_t n, std::size_t j) { return slopes(n, j) * exp_of(values[j]); });
  }

  /// Half the way from l - d to l + d.
  void map_deviations(const Frame& frame, ConstView values, View deviations) const override {
    for_each(frame, deviations, [&](std::size_t n, std::size_t j) {
      const double reach = std::abs(deviations(n, j));
      return (exp_of(values(n, j) + reach) - exp_of(values(n, j) - reach)) / 2;
    });
  }

 private:
  /// Far outside the runs, it stays within a double.
  static double exp_of(double logarithm) { return std::exp(std::min(logarithm, 700.0)); }

  template <class Value>
  void for_each(const Frame& frame, View rows, const Value& value) const {
    for (std::size_t n = 0; n < rows.rows; ++n) {
      for (const std::size_t c : channels_) {
        for (std::size_t j = c * frame.nodes; j < (c + 1) * frame.nodes; ++j)
          rows(n, j) = value(n, j);
      }
    }
  }

  Places channels_;
};

}  // namespace

std::shared_ptr<const Transform> make_logarithm(const ModelInfo& info) {
  return info.logarithmic.empty() ? nullptr : std::make_shared<Logarithm>(info.logarithmic);
}

std::shared_ptr<const Transform> load_logarithm(const PartReader& /*file*/, const ModelInfo& info,
                                                const Encoding& /*encoding*/) {
  return make_logarithm(info);
}

}  // namespace ifc
