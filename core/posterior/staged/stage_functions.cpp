#include "posterior/staged/stage_functions.hpp"

#include <algorithm>

namespace ifc {

StageFunctions StageFunctions::load(const PartReader& file, std::size_t stages, std::size_t inputs,
                                    std::size_t scores) {
  StageFunctions functions;
  std::size_t count = 1 + inputs;
  for (std::size_t t = 0; t < stages; ++t) {
    const PartReader stage = file.part(t);
    functions.features.emplace_back(InputKernel::load(stage, inputs),
                                    stage.matrix("centres", PartReader::kAny, inputs));
    count += functions.features.back().count();
    functions.steps.push_back(stage.matrix("step", count, scores));
    scores = functions.score_count();
  }
  return functions;
}

void StageFunctions::save(const PartWriter& file) const {
  for (std::size_t t = 0; t < steps.size(); ++t) {
    const PartWriter stage = file.part(t);
    features[t].kernel.save(stage);
    stage.matrix("centres", features[t].x);
    stage.matrix("step", steps[t]);
  }
}

void StageFunctions::evaluate_features(ConstView x, View points, View h) const {
  fill(h.col_range(0, 1), 1);
  copy(x, h.col_range(1, x.cols));
  std::size_t column = 1 + x.cols;
  for (std::size_t t = 0; column < h.cols; column += features[t++].count()) {
    features[t].evaluate(x, points, h.col_range(column, features[t].count()));
  }
}

void StageFunctions::feature_slopes(ConstView x, std::size_t i, View point,
                                    std::span<double> slopes) const {
  std::size_t column = 1 + x.cols;
  std::fill_n(slopes.begin(), column, 0.0);
  slopes[1 + i] = 1;
  for (std::size_t t = 0; column < slopes.size(); column += features[t++].count()) {
    features[t].slopes(x, i, point, slopes.subspan(column, features[t].count()));
  }
}

}  // namespace ifc
