#include <algorithm>
#include <cmath>
#include <vector>

#include "space/geometry.hpp"
#include "space/spline_transfer.hpp"

namespace ifc {
namespace {

/// Midway between knots, a spline misses 1/384 of a smooth field's fourth difference, and about a
/// quarter of it at a kink.
constexpr double kShareOfFourthDifference = 1.0 / 16;

class SplinesWithError final : public Transfer::Method {
 public:
  SplinesWithError(const Grid& from, const Grid& to, Centering centering)
      : splines_(spline_transfer(from, to, centering)), from_(from), shares_(to.nodes()) {
    const BoundingBox box = bounding_box(to.unstructured() || !to.extent.empty() ? from : to);
    const double half = centering == Centering::cell ? 0.5 : 0;
    for (std::size_t node = 0; node < shares_.size(); ++node) {
      const Position position = node_position(to, node, centering);
      double most = 0;
      for (std::size_t k = 0; k < from.shape.size(); ++k) {
        const double cells = static_cast<double>(from.shape[k]) - 1 + 2 * half;
        const double knot = box.fraction(k, position[k]) * cells - half;
        const double t = knot - std::floor(knot);
        most = std::max(most, 4 * t * (1 - t));
      }
      shares_[node] = static_cast<float>(kShareOfFourthDifference * most);
    }
  }

  [[nodiscard]] std::size_t scratch_size() const override {
    return from_.nodes() + splines_->scratch_size();
  }

  void apply(const double* source, double* target, double* scratch) const override {
    splines_->apply(source, target, scratch);
  }

  void estimate_error(const double* source, double* target, double* scratch) override {
    const std::size_t nodes = from_.nodes();
    std::fill_n(scratch, nodes, 0.0);
    std::size_t step = nodes;
    for (const std::size_t length : from_.shape) {
      step /= length;
      for (std::size_t row = 0; length >= 5 && row * step < nodes; ++row) {
        const std::size_t knot = row % length;
        const double* y =
            source + (row - knot + std::min(std::max<std::size_t>(knot, 2), length - 3) - 2) * step;
        for (std::size_t j = 0; j < step; ++j, ++y) {
          scratch[row * step + j] +=
              y[0] + y[4 * step] - 4 * (y[step] + y[3 * step]) + 6 * y[2 * step];
        }
      }
    }
    splines_->apply(scratch, target, scratch + nodes);
    for (const float share : shares_) *target++ *= share;
  }

 private:
  std::unique_ptr<Transfer::Method> splines_;
  const Grid& from_;
  std::vector<float> shares_;  ///< Of the fourth difference, at each target node: 0 on a knot.
};

}  // namespace

std::unique_ptr<Transfer::Method> query_spline_transfer(const Grid& from, const Grid& to,
                                                        Centering centering) {
  return std::make_unique<SplinesWithError>(from, to, centering);
}

}  // namespace ifc
