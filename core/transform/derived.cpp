#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/kernels.hpp"
#include "transform/transform.hpp"

namespace ifc {
namespace {

/// A magnitude or a von Mises value over a few neighbouring nodes. Both are f = sqrt(y^T Q y).
struct Norm {
  using Block = std::array<double, 128>;

  const DerivedChannel& derived;
  const double* field;
  std::size_t nodes, first, count;

  [[nodiscard]] std::size_t column(std::size_t channel) const { return channel * nodes + first; }

  /// Fills in f^2, and calls visit(column, Q y, Q's diagonal) for each component.
  template <class Visit>
  void square(Block& result, const Visit& visit) const {
    const bool is_tensor = derived.components.size() > derived.normals;
    Block pressure, pull;
    std::fill_n(pressure.begin(), count, 0.0);
    for (std::size_t i = 0; is_tensor && i < derived.normals; ++i) {
      const double* y = field + column(derived.components[i]);
      for (std::size_t j = 0; j < count; ++j) pressure[j] += y[j] * (1.0 / 3);
    }
    // A plane stress lacks one normal component, which is zero.
    const double absent = derived.normals == 2 ? 1.5 : 0;
    for (std::size_t j = 0; j < count; ++j) result[j] = absent * pressure[j] * pressure[j];
    for (std::size_t i = 0; i < derived.components.size(); ++i) {
      if (i == derived.normals) std::fill_n(pressure.begin(), count, 0.0);
      const bool is_shear = i >= derived.normals;
      const double gain = is_shear ? 3 : is_tensor ? 1.5 : 1;
      const double* y = field + column(derived.components[i]);
      for (std::size_t j = 0; j < count; ++j) {
        pull[j] = gain * (y[j] - pressure[j]);
        result[j] += pull[j] * (y[j] - pressure[j]);
      }
      visit(column(derived.components[i]), pull, is_shear ? 3.0 : 1.0);
    }
  }
};

class DerivedChannels final : public Transform {
 public:
  explicit DerivedChannels(std::vector<DerivedChannel> channels) : channels_(std::move(channels)) {}

  [[nodiscard]] std::string_view kind() const override { return "derived"; }

  [[nodiscard]] std::shared_ptr<const Transform> select(const Selection& kept) const override {
    return make_derived(kept.info.derived);
  }

  [[nodiscard]] Effect effect(std::size_t channel, double /*spacing*/) const override {
    const auto is_own = [&](const DerivedChannel& derived) { return derived.channel == channel; };
    return std::any_of(channels_.begin(), channels_.end(), is_own) ? Effect::errors : Effect::none;
  }

  void apply(const Frame& frame, View values) const override {
    for_each_block(frame, values, [&](std::size_t n, const Norm& norm, std::size_t own) {
      Norm::Block square;
      norm.square(square, [](std::size_t, const Norm::Block&, double) {});
      kernels::sqrt({square.data(), norm.count}, {&values(n, own), norm.count});
    });
  }

  /// df = (Q y) . dy / f. At the cone's tip, f = 0, the slopes on either side average to zero.
  void map_slopes(const Frame& frame, const double* values, View slopes) const override {
    for_each_block(frame, {values, 1, 0}, [&](std::size_t, const Norm& norm, std::size_t own) {
      const View result = slopes.col_range(own, norm.count);
      fill(result, 0);
      Norm::Block f;
      norm.square(f, [&](std::size_t column, const Norm::Block& pull, double) {
        for (std::size_t i = 0; i < slopes.rows; ++i) {
          kernels::add_entry_products(1, {pull.data(), norm.count},
                                      {&slopes(i, column), norm.count}, row_span(result, i));
        }
      });
      for (std::size_t j = 0; j < norm.count; ++j) f[j] = f[j] > 0 ? 1 / std::sqrt(f[j]) : 0;
      for (std::size_t i = 0; i < slopes.rows; ++i) {
        kernels::multiply_entries({f.data(), norm.count}, row_span(result, i), row_span(result, i));
      }
    });
  }

  /// Errors move f by at most sum |Q y| deviation / f however they are correlated, and by about
  /// sqrt(sum Q_ii deviation^2) where f is zero. This passes smoothly from the one to the other.
  void map_deviations(const Frame& frame, ConstView values, View deviations) const override {
    for_each_block(frame, values, [&](std::size_t n, const Norm& norm, std::size_t own) {
      Norm::Block square, slope{}, noise{};
      norm.square(square, [&](std::size_t column, const Norm::Block& pull, double diagonal) {
        const double* deviation = &deviations(n, column);
        for (std::size_t j = 0; j < norm.count; ++j) {
          slope[j] += std::abs(pull[j]) * deviation[j];
          noise[j] += diagonal * deviation[j] * deviation[j];
        }
      });
      for (std::size_t j = 0; j < norm.count; ++j) {
        deviations(n, own + j) =
            noise[j] > 0 ? (slope[j] + noise[j]) / std::sqrt(square[j] + noise[j]) : 0;
      }
    });
  }

 private:
  /// Calls visit(run, norm, the first column of its result).
  template <class Visit>
  void for_each_block(const Frame& frame, ConstView values, const Visit& visit) const {
    constexpr std::size_t kBlock = std::tuple_size_v<Norm::Block>;
    for (std::size_t n = 0; n < values.rows; ++n) {
      for (const DerivedChannel& derived : channels_) {
        if (derived.channel >= frame.channels) break;
        for (std::size_t first = 0; first < frame.nodes; first += kBlock) {
          const Norm norm{derived, values.row(n), frame.nodes, first,
                          std::min(kBlock, frame.nodes - first)};
          visit(n, norm, norm.column(derived.channel));
        }
      }
    }
  }

  std::vector<DerivedChannel> channels_;
};

}  // namespace

std::shared_ptr<const Transform> make_derived(std::vector<DerivedChannel> channels) {
  return channels.empty() ? nullptr : std::make_shared<DerivedChannels>(std::move(channels));
}

std::shared_ptr<const Transform> load_derived(const PartReader& /*file*/, const ModelInfo& info,
                                              const Encoding& /*encoding*/) {
  return make_derived(info.derived);
}

}  // namespace ifc
