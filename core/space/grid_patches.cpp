#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"
#include "space/patches.hpp"
#include "space/transfer.hpp"

namespace ifc {
namespace {

/// One axis of a regular grid, in units of its spacing from the first node.
struct CubicAxis {
  /// A spline's weights fall 3.7 times a knot, so one through this many is the whole one's to 1e-6.
  static constexpr std::size_t kWindow = 20;

  std::size_t nodes = 1;
  double margin = 0;  ///< From the ends of the extent to the outer nodes.
  double low = 0, high = 0;
  /// The spline's weights on a window's knots, at every third of an interval.
  Matrix<double> thirds{1, 1};

  CubicAxis() { thirds.fill(1); }

  CubicAxis(std::size_t count, Centering centering, double from, double to) : CubicAxis() {
    if (count == 1) return;
    nodes = count;
    margin = centering == Centering::cell ? 0.5 : 0;
    low = from * length() - margin;
    high = to * length() - margin;
    const std::size_t knots = std::min(nodes, kWindow);
    const Transfer spline({{knots}}, {{3 * knots - 2}}, Centering::node);
    Matrix<double> units(knots, knots), splines(knots, 3 * knots - 2);
    std::vector<double> scratch(spline.scratch_size());
    for (std::size_t k = 0; k < knots; ++k) {
      units(k, k) = 1;
      spline.apply(units.row(k), splines.row(k), scratch);
    }
    kernels::transpose(splines, thirds = {splines.cols(), knots});
  }

  [[nodiscard]] double length() const { return static_cast<double>(nodes) - 1 + 2 * margin; }
  [[nodiscard]] std::size_t samples() const { return nodes == 1 ? 1 : 4; }

  /// The end ones go on to the ends of the extent.
  [[nodiscard]] std::size_t interval_at(double at) const {
    return static_cast<std::size_t>(std::max(std::min(at, static_cast<double>(nodes) - 2), 0.0));
  }
  [[nodiscard]] std::size_t first_interval() const { return interval_at(low); }
  [[nodiscard]] std::size_t last_interval() const { return interval_at(high); }
  [[nodiscard]] std::size_t last_node() const { return std::min(last_interval() + 1, nodes - 1); }

  [[nodiscard]] std::size_t window_of(std::size_t interval) const {
    return std::min(interval + 1 - std::min(interval + 1, kWindow / 2), nodes - thirds.cols());
  }
  [[nodiscard]] ConstView weights_of(std::size_t interval) const {
    return thirds.view().row_range(3 * (interval - window_of(interval)), samples());
  }

  /// How far the spline may rise above its chords near a value at index i of this axis.
  [[nodiscard]] double rise(const double* value, std::size_t i, std::size_t stride,
                            double share) const {
    if (nodes == 1) return 0;
    const double* inner = i == 0 ? value + stride : value - stride;
    const bool is_end = i == 0 || i + 1 == nodes;
    const double* middle = is_end ? inner : value;
    const double bend =
        nodes == 2 ? 0 : std::abs(*(middle - stride) - 2 * *middle + middle[stride]);
    return share * bend + (is_end && margin > 0 ? std::abs(*value - *inner) + bend : 0);
  }

  /// Whether index i has a neighbour on both sides, or the axis is absent.
  [[nodiscard]] bool is_inner(std::size_t i) const {
    return nodes == 1 || (i > 0 && i + 1 < nodes);
  }
};

/// A patch is a cell, numbered as its first node. The grid's axes are the last of three.
class GridPatches final : public Patches {
 public:
  GridPatches(const Grid& grid, Centering centering, const BoundingBox& box, bool is_convex)
      : whole_(bounding_box(grid)), absent_(3 - grid.shape.size()), share_(is_convex ? 0.25 : 0.5) {
    for (std::size_t k = 0; k < grid.shape.size(); ++k) {
      axes_[absent_ + k] = {grid.shape[k], centering, whole_.fraction(k, box.low[k]),
                            whole_.fraction(k, box.high[k])};
    }
    strides_ = {axes_[1].nodes * axes_[2].nodes, axes_[2].nodes, 1};
    ceilings_.resize(axes_[2].nodes);
  }

  void list(const Heights& heights, double floor, std::vector<Candidate>& candidates) override {
    const CubicAxis& a = axes_[0];
    const CubicAxis& b = axes_[1];
    const CubicAxis& c = axes_[2];
    const double sign = heights.sign;
    const double share = share_;
    const std::size_t first = c.first_interval();
    const std::size_t last = c.last_node();
    double* __restrict ceilings = ceilings_.data();
    for (std::size_t i = a.first_interval(); i <= a.last_node(); ++i) {
      for (std::size_t j = b.first_interval(); j <= b.last_node(); ++j) {
        const double* y = heights.values + i * strides_[0] + j * strides_[1];
        // Inner nodes take a loop without branches. An absent axis has no stride, and so no bend.
        const bool is_inner = a.is_inner(i) && b.is_inner(j);
        const std::size_t plain_first = std::max<std::size_t>(first, 1);
        const std::size_t plain_end = is_inner ? std::min(last + 1, c.nodes - 1) : 0;
        const std::size_t sheet = a.nodes > 1 ? strides_[0] : 0;
        const std::size_t line = b.nodes > 1 ? strides_[1] : 0;
        for (std::size_t k = plain_first; k < plain_end; ++k) {
          const auto bend = [&](std::size_t stride) {
            return std::abs((y - stride)[k] + (y + stride)[k] - 2 * y[k]);
          };
          ceilings[k] = sign * y[k] + share * (bend(sheet) + bend(line) + bend(1));
        }
        for (std::size_t k = first; k <= last; ++k) {
          if (k == plain_first && k < plain_end) k = plain_end;
          if (k > last) break;
          ceilings[k] = sign * y[k] + a.rise(y + k, i, strides_[0], share) +
                        b.rise(y + k, j, strides_[1], share) + c.rise(y + k, k, 1, share);
        }
        for (std::size_t k = first; k <= last; ++k) {
          if (ceilings[k] > floor) add_cells_at({i, j, k}, ceilings[k], candidates);
        }
      }
    }
    // Each cell keeps the highest of its corners' ceilings.
    std::sort(candidates.begin(), candidates.end(), [](const Candidate& x, const Candidate& y) {
      return x.patch != y.patch ? x.patch < y.patch : x.ceiling > y.ceiling;
    });
    const auto is_same = [](const Candidate& x, const Candidate& y) { return x.patch == y.patch; };
    candidates.erase(std::unique(candidates.begin(), candidates.end(), is_same), candidates.end());
  }

  /// Reads each row's tensor-product cubic at the thirds of the cell.
  std::size_t focus(std::size_t patch, ConstView rows) override {
    std::array<ConstView, 3> weights;
    std::size_t first = 0;
    std::size_t dimensions = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      const CubicAxis& axis = axes_[k];
      const std::size_t interval = patch / strides_[k] % axis.nodes;
      const auto start = start_[k] = static_cast<double>(interval);
      from_[k] = interval == axis.first_interval() ? axis.low - start : 0;
      to_[k] = interval == axis.last_interval() ? axis.high - start : 1;
      dimensions += to_[k] > from_[k] ? 1 : 0;
      weights[k] = axis.weights_of(interval);
      first += axis.window_of(interval) * strides_[k];
    }
    const auto& [a, b, c] = weights;
    const std::size_t sheet = b.rows * c.rows;
    cubics_.resize(rows.rows * a.rows * sheet);
    std::array<double, 4 * CubicAxis::kWindow> lines;
    std::array<double, 16 * CubicAxis::kWindow> sheets;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      double* cubic = &cubics_[row * a.rows * sheet];
      for (std::size_t i = 0; i < a.cols; ++i) {
        const View own{lines.data(), b.rows, c.cols};
        kernels::multiply(b, {&rows(row, first + i * strides_[0]), b.cols, c.cols, strides_[1]},
                          own);
        kernels::multiply(own, c, {a.cols == 1 ? cubic : &sheets[i * sheet], b.rows, c.rows},
                          {.transpose_b = true});
      }
      if (a.cols > 1) kernels::multiply(a, {sheets.data(), a.cols, sheet}, {cubic, a.rows, sheet});
    }
    return dimensions;
  }

  bool read(const Position& place, std::span<double> values, Position& fractions) override {
    const Position offsets = offsets_of(place);
    std::array<std::array<double, 4>, 3> weights{{{1}, {1}, {1}}};
    for (std::size_t k = absent_; k < 3; ++k) {
      fractions[k - absent_] = fraction(k, offsets[k]);
      if (axes_[k].nodes == 1) continue;
      // Lagrange's cubics on the knots 0 to 3.
      const double t = 3 * offsets[k];
      const double inner = (t - 1) * (t - 2) * (1.0 / 6);
      const double outer = t * (t - 3) / 2;
      weights[k] = {inner * (3 - t), outer * (t - 2), outer * (1 - t), inner * t};
    }
    const double* cubic = cubics_.data();
    const std::size_t last = axes_[2].samples();
    for (double& value : values) {
      double sum = 0;
      for (std::size_t i = 0; i < axes_[0].samples(); ++i) {
        for (std::size_t j = 0; j < axes_[1].samples(); ++j, cubic += last) {
          const auto& w = weights[2];
          sum += weights[0][i] * weights[1][j] *
                 (last == 1
                      ? *cubic
                      : (w[0] * cubic[0] + w[1] * cubic[1]) + (w[2] * cubic[2] + w[3] * cubic[3]));
        }
      }
      value = sum;
    }
    return true;
  }

  [[nodiscard]] Position position(const Position& place) const override {
    const Position offsets = offsets_of(place);
    Position result = whole_.low;
    for (std::size_t k = absent_; k < 3; ++k)
      result[k - absent_] += whole_.extent(k - absent_) * fraction(k, offsets[k]);
    return result;
  }

  [[nodiscard]] std::size_t degree() const override { return 3; }

 private:
  void add_cells_at(const std::array<std::size_t, 3>& node, double ceiling,
                    std::vector<Candidate>& candidates) const {
    for (unsigned corner = 0; corner < 8; ++corner) {
      std::size_t patch = 0;
      bool is_inside = true;
      for (std::size_t k = 0; k < 3 && is_inside; ++k) {
        const std::size_t interval = node[k] - (corner >> k & 1U);
        is_inside = interval >= axes_[k].first_interval() && interval <= axes_[k].last_interval();
        patch += interval * strides_[k];
      }
      if (is_inside) candidates.push_back({ceiling, patch});
    }
  }

  /// From the cell's first node. An axis along which the patch is flat takes no coordinate.
  [[nodiscard]] Position offsets_of(const Position& place) const {
    Position offsets = from_;
    for (std::size_t k = absent_, next = 0; k < 3; ++k) {
      if (to_[k] > from_[k]) offsets[k] += (to_[k] - from_[k]) * place[next++];
    }
    return offsets;
  }

  [[nodiscard]] double fraction(std::size_t k, double offset) const {
    return axes_[k].nodes == 1 ? 0.5 : (start_[k] + offset + axes_[k].margin) / axes_[k].length();
  }

  BoundingBox whole_;
  std::size_t absent_;
  /// Of a second difference. A spline rises by an eighth of it, and a norm's cone by a half.
  double share_;
  std::array<CubicAxis, 3> axes_;
  std::array<std::size_t, 3> strides_{};
  std::vector<double> ceilings_, cubics_;
  Position start_{}, from_{}, to_{};
};

}  // namespace

std::unique_ptr<Patches> grid_patches(const Grid& grid, Centering centering, const BoundingBox& box,
                                      bool is_convex) {
  return std::make_unique<GridPatches>(grid, centering, box, is_convex);
}

}  // namespace ifc
