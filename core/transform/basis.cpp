#include "transform/basis.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"
#include "transform/fidelity_scale.hpp"

namespace ifc {

BasisMotion BasisMotion::load(const PartReader& file, std::span<const double, 3> knots,
                              double order, double finest_spacing) {
  return {file.doubles("gamma", kGamma.parameter_count()),
          {knots[0], file.count(knots[1], 4, Knots::kMost, "settings"),
           file.count(knots[2], 1, kMostTrainedSteps, "settings")},
          order,
          finest_spacing};
}

Basis Basis::load(const PartReader& file, std::size_t outputs) {
  Basis basis{file.float_matrix("basis", PartReader::kAny, outputs)};
  if (const PartReader motion = file.part("motion"); motion.has("settings")) {
    const auto settings = motion.numbers<5>("settings");
    basis.motion =
        BasisMotion::load(motion, std::span(settings).first<3>(), settings[3], settings[4]);
  }
  return basis;
}

void Basis::save(const PartWriter& file) const {
  file.matrix("basis", rows);
  if (!motion) return;
  const auto& [reach, count, steps] = motion->knots;
  file.numbers("motion.settings", {reach, static_cast<double>(count), static_cast<double>(steps),
                                   motion->order, motion->finest_spacing});
  file.array("motion.gamma", motion->gamma);
}

BasisEvaluator::BasisEvaluator(const Basis& basis)
    : basis_(basis), flow_(basis.motion ? basis.motion->knots.count : 0) {
  if (!basis.motion) return;
  cubics_.resize(4 * basis.motion->knots.intervals());
  moved_ = Matrix<float>(basis.rows.rows(), basis.rows.cols());
}

ConstFloatView BasisEvaluator::at(double spacing) {
  if (!basis_.motion) return basis_.rows;
  if (spacing_ == spacing) return moved_.view();
  const BasisMotion& motion = *basis_.motion;
  const double m = fidelity(spacing, motion.finest_spacing, motion.order).value;
  Knots knots = motion.knots;
  knots.steps = steps_to_reach(m, knots.steps);
  flow_.tabulate(motion.gamma, m, knots, cubics_);
  kernels::look_up(knots.table(cubics_), basis_.rows.values(), moved_.values());
  spacing_ = spacing;
  ++revision_;
  return moved_.view();
}

void add_node_squares(ConstFloatView scores, ConstFloatView basis, FloatView scratch,
                      std::span<float> sums) {
  for (std::size_t first = 0; scores.rows > 0 && first < basis.cols; first += scratch.cols) {
    const FloatView fields =
        scratch.block(0, 0, scores.rows, std::min(scratch.cols, basis.cols - first));
    kernels::multiply(scores.col_range(0, basis.rows), basis.col_range(first, fields.cols), fields);
    for (std::size_t k = 0; k < fields.rows; ++k) {
      for (std::size_t j = 0; j < fields.cols; ++j) sums[first + j] += fields(k, j) * fields(k, j);
    }
  }
}

}  // namespace ifc
