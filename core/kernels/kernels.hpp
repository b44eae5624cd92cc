#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "kernels/matrix_view.hpp"

/// The hot loops, on the widest instruction set that this processor has. They take any sizes and
/// strides, allocate nothing and start no threads. Shapes are the caller's to check.
namespace ifc::kernels {

enum class Triangle { full, lower, upper };

/// c = alpha op(a) op(b) + beta c. A zero beta ignores what c held.
struct Product {
  bool transpose_a = false;
  bool transpose_b = false;
  double alpha = 1;
  double beta = 0;
  /// The part of c that is wanted. The rest of c is left with unspecified values.
  Triangle result = Triangle::full;
  /// Promises that op(a) or op(b) holds zeros outside a triangle, which are then mostly skipped.
  Triangle a_shape = Triangle::full;
  Triangle b_shape = Triangle::full;
};

/// c must not overlap a or b. Each entry is summed in one fixed order, so splitting c into blocks
/// among threads changes no bit.
void multiply(ConstView a, ConstView b, View c, const Product& product = {});
void multiply(ConstFloatView a, ConstFloatView b, FloatView c, const Product& product = {});

/// The whole of c = a a^T, or of c = a^T a, for about half the work of a product.
void gram_of_rows(ConstView a, View c);
void gram_of_columns(ConstView a, View c);

inline constexpr std::size_t kSubstitutionRows = 8;
/// Replaces b by U^-1 b, or by U^-T b, for an upper triangle of at most kSubstitutionRows rows.
void substitute(ConstView upper, View b, bool transposed);

/// result = a^T. They must not overlap.
void transpose(ConstView a, View result);
/// Copies the lower triangle of a square matrix over its upper triangle.
void mirror_lower(View a);

enum class Activation { none, tanh };

/// y = activation(x weights + bias), with one sample in each row.
void dense(ConstView x, ConstView weights, std::span<const double> bias, View y,
           Activation activation);
/// gradient *= 1 - y^2: back through the tanh whose output was y.
void tanh_backward(ConstView y, View gradient);
/// sums += the sum of a's rows.
void add_rows(ConstView a, std::span<double> sums);

/// In these, the output may be one of the inputs. The functions are good to a few roundings;
/// exp gives zero below -708.
void exp(std::span<const double> x, std::span<double> y);
void sqrt(std::span<const double> x, std::span<double> y);

double dot(std::span<const double> x, std::span<const double> y);
double dot(std::span<const float> x, std::span<const float> y);
/// result = alpha x.
void scale(double alpha, std::span<const double> x, std::span<double> result);
/// y += alpha x.
void axpy(double alpha, std::span<const double> x, std::span<double> y);
/// result = alpha x + beta y.
void combine(double alpha, std::span<const double> x, double beta, std::span<const double> y,
             std::span<double> result);
/// result = x y, and result += alpha x y, entry by entry.
void multiply_entries(std::span<const double> x, std::span<const double> y,
                      std::span<double> result);
void add_entry_products(double alpha, std::span<const double> x, std::span<const double> y,
                        std::span<double> result);

/// One input's factor of a product kernel, between a point z and each of some centres c:
///   f = flat + slope z c + rbf e,   e = exp(-(z - c)^2).
struct Factor {
  double flat;
  double slope;
  double rbf;
  double z;
};
/// product *= f, and rbfs *= e.
void multiply_by_factor(const Factor& factor, std::span<const double> centres,
                        std::span<double> product, std::span<double> rbfs);

/// Sums over the centres, with p = by_product / f, m = p rbf e + by_rbfs, and d = z - c.
struct FactorSums {
  double p_c, p_e, p_moves, m_d_d, m_d, m_d_moves;
};
/// Back through multiply_by_factor(). `by_product` and `by_rbfs` are a loss's slopes in the
/// logarithms of its results, and `moves` is any number for each centre.
FactorSums factor_backward(const Factor& factor, std::span<const double> centres,
                           std::span<const double> moves, std::span<const double> by_product,
                           std::span<const double> by_rbfs);

/// y = a mean + b weight field, entry by entry.
struct Units {
  double a;
  const double* mean;
  double b;
  const float* weight;
};

void restore_units(const Units& units, std::span<const float> field, std::span<double> y);
/// The same for each row of scores times basis, in float, as the product is stored.
void multiply_in_units(ConstFloatView scores, ConstFloatView basis, const Units& units,
                       FloatView y);

inline constexpr std::size_t kPanelMultiple = 256;
/// Reorders a basis with a multiple of kPanelMultiple columns for multiply_panels_in_units().
void pack_panels(ConstFloatView basis, std::span<float> panels);
/// multiply_in_units() for one row of scores. It reads the panels from first to last.
void multiply_panels_in_units(std::span<const float> scores, std::span<const float> panels,
                              const Units& units, std::span<float> y);

/// A function that is a cubic on each of some equal intervals. The end cubics continue outwards.
struct CubicTable {
  const float* coefficients;  ///< Of 1, t, t^2 and t^3 for each interval, across which t is 0 to 1.
  std::size_t intervals;
  float start;
  float intervals_per_unit;
};
/// y = table(x).
void look_up(const CubicTable& table, std::span<const float> x, std::span<float> y);

/// Neighbours tend to fall in one interval, so they add to separate copies of its gradient.
inline constexpr std::size_t kTableGradientCopies = 4;
/// Adds to `x_gradient` and to `table_gradient`, which is (intervals, kTableGradientCopies, 4).
void look_up_backward(const CubicTable& table, std::span<const float> x,
                      std::span<const float> y_gradient, std::span<float> x_gradient,
                      std::span<float> table_gradient);

/// Where a tensor product of uniform cubic B-splines lies. Beyond that it is constant.
struct SplineBox {
  std::size_t axes;
  std::size_t size[3];  ///< Of the coefficients, the last axis varying fastest: intervals + 3.
  float start[3];
  float gain[3];  ///< Intervals per unit.
};
inline constexpr std::size_t kNoSlope = 3;
/// For each row of coefficients, the values at some points, (axes, count), or the slopes along one
/// axis.
void sample_spline(const SplineBox& box, ConstFloatView splines, ConstFloatView points,
                   std::size_t slope_axis, FloatView values);

struct AdamStep {
  double mean_decay;
  double square_decay;
  double rate;
  double epsilon;
};
/// Updates the running mean and mean square of the gradient, and then
/// parameters -= rate mean / (sqrt(square) + epsilon).
void adam(const AdamStep& step, std::span<const double> gradient, std::span<double> mean,
          std::span<double> square, std::span<double> parameters);

/// "avx512", "avx2", "sse2", "neon", "simd128" or "portable".
std::string_view instruction_set_name();

}  // namespace ifc::kernels
