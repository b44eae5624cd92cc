#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "base/stored.hpp"
#include "kernels/kernels.hpp"

namespace ifc {

/// w(u) = log(1 + (e^bend - 1) u) / bend on [0, 1], continued by straight lines. It is the identity
/// without bend, and the logarithm of a positive input at bend = log(high / low).
struct WarpedInput {
  double value = 0;
  double slope_in_bend = 0;
  double slope = 1;  ///< In u.
};
class InputWarp {
 public:
  explicit InputWarp(double bend) : bend_(bend), growth_(std::expm1(bend)) {}

  WarpedInput operator()(double u) const {
    const double inside = std::clamp(u, 0.0, 1.0);
    if (std::abs(bend_) < 1e-6) {
      const double slope = inside * (1 - inside) / 2 + (u - inside) * (0.5 - inside);
      return {u + bend_ * slope, slope, 1 + bend_ * (0.5 - inside)};
    }
    const double stretch = 1 + growth_ * inside;
    // log1p is several times slower, and needed only for slight bends.
    const double value =
        (std::abs(bend_) < 1e-3 ? std::log1p(growth_ * inside) : std::log(stretch)) / bend_;
    const double slope = ((growth_ + 1) * inside / stretch - value) / bend_;
    const double tangent = growth_ / (bend_ * stretch);
    if (u == inside) return {value, slope, tangent};
    const double tangent_slope = ((growth_ + 1) / (stretch * stretch) - tangent) / bend_;
    return {value + (u - inside) * tangent, slope + (u - inside) * tangent_slope, tangent};
  }

 private:
  double bend_, growth_;
};

/// k = shares . (e, e^8) with e = exp(-|z - z'|^2): a squared exponential at two scales, in
/// the coordinates z = gain * warp((x - low) / width). The finer scale serves rough functions.
///
/// A product kernel has one kernels::Factor for each input in place of the first e. It suits a
/// function that is linear in some inputs, or a sum of functions of a few.
///
/// A ridge kernel adds b (b . w) to z for each ridge b, where w is the warped inputs. It suits a
/// function of a few mixtures of its inputs, such as dimensionless groups.
struct InputKernel {
  enum Row : std::size_t { kLow, kWidth, kBend, kGain, kRows };
  enum FactorRow : std::size_t { kFlat, kSlope, kRbf, kFactorRows };
  static constexpr std::size_t kScales = 2;
  static constexpr std::size_t kRidges = 2;
  static constexpr double kScalePower = 8;

  explicit InputKernel(std::size_t inputs = 0) : axes(kRows, inputs) {}

  Matrix<double> axes;
  std::array<double, kScales> shares{1};
  Matrix<double> factors;  ///< Empty but for a product kernel.
  Matrix<double> ridges;   ///< Empty but for a ridge kernel.

  static InputKernel load(const PartReader& file, std::size_t inputs);
  void save(const PartWriter& file) const;

  [[nodiscard]] std::size_t inputs() const { return axes.cols(); }
  /// A point is the row [z, 1, |z|^2], so that one product gives all squared distances.
  [[nodiscard]] std::size_t point_size() const { return inputs() + 2; }

  [[nodiscard]] bool is_product() const { return factors.size() > 0; }
  [[nodiscard]] kernels::Factor factor(std::size_t i, double z) const {
    return {factors(kFlat, i), factors(kSlope, i), factors(kRbf, i), z};
  }

  void embed(ConstView x, View points) const;
  /// Column i of `centres` becomes [2 z, -|z|^2, -1] for row i of `points`; a product has z itself.
  void to_centres(ConstView points, View centres) const;
  /// k between a point and itself.
  [[nodiscard]] double self_correlation(std::span<const double> point) const;
  /// A product kernel's two terms between a point and some centres: the product, and e.
  void multiply_factors(std::span<const double> point, ConstView centres, std::span<double> product,
                        std::span<double> rbfs) const;
  /// k between each point and each centre.
  void correlate(ConstView points, ConstView centres, View k) const;

  /// e^8. Values that cannot matter are made zero, because subnormal numbers are slow.
  static double fine_scale(double e) {
    e = e > 1e-4 ? e : 0;
    const double fourth = (e * e) * (e * e);
    return fourth * fourth;
  }
};

/// The functions k(x, c) for some fixed centres c.
struct KernelFeatures {
  KernelFeatures(InputKernel own_kernel, ConstView centre_inputs);

  [[nodiscard]] std::size_t count() const { return x.rows(); }
  /// `points` is scratch of x.rows by kernel.point_size().
  void evaluate(ConstView query, View points, View features) const;
  /// Adds `factor` times the slopes of features . weights at one run to `slopes`, whose rows are
  /// the first inputs. `scratch` is kernel.point_size() + 2 by kSlopeBlock.
  void add_slopes(ConstView query, ConstView weights, double factor, View point, View scratch,
                  View slopes) const;
  static constexpr std::size_t kSlopeBlock = 64;

  InputKernel kernel;
  Matrix<double> x;
  Matrix<double> centres;
};

}  // namespace ifc
