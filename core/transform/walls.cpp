#include <algorithm>

#include "transform/transform.hpp"

namespace ifc {
namespace {

/// Between the levels, a value within a wall's depth comes from a parabola in the spacing, through
/// the matching places on three levels.
class Walls final : public Transform {
 public:
  Walls(const ModelInfo& info, const Encoding& encoding, const WallMatching::Depths& depths)
      : shape_(info.grid.shape), centering_(info.centering), depths_(depths) {
    for (const LevelInfo& level : info.levels) {
      spacings_.push_back(encoding.fidelity.spacing(level.label));
    }
  }

  [[nodiscard]] std::string_view kind() const override { return "walls"; }

  void save(const PartWriter& file) const override { file.array("depths", depths_); }

  [[nodiscard]] std::shared_ptr<const Transform> select(const Selection& kept) const override {
    return kept.has_all_nodes ? std::make_shared<Walls>(*this) : nullptr;
  }

  [[nodiscard]] Effect effect(std::size_t /*channel*/, double spacing) const override {
    return levels(spacing).empty() ? Effect::none : Effect::values;
  }

  [[nodiscard]] bool is_pointwise() const override { return false; }

  /// None at a level itself, or beyond the levels.
  [[nodiscard]] std::span<const double> levels(double spacing) const override {
    std::size_t finer = 0;
    while (finer < spacings_.size() && spacings_[finer] > spacing) ++finer;
    if (finer == 0 || finer == spacings_.size() || spacings_[finer] == spacing) return {};
    return std::span(spacings_).subspan(std::max<std::size_t>(finer, 2) - 2, 3);
  }

  void apply(const Frame& frame, View values) const override {
    match(frame, &Fields::values, values);
  }

  void map_slopes(const Frame& frame, const double* /*values*/, View slopes) const override {
    match(frame, &Fields::slopes, slopes);
  }

 private:
  void match(const Frame& frame, View Fields::*kind, View result) const {
    const std::span<const double> knots = levels(frame.spacing);
    if (knots.empty()) return;
    const WallMatching matching(shape_, centering_, depths_);
    const double finest = spacings_.back();
    for (std::size_t j = 0; j < frame.nodes; ++j) {
      const double share = matching.share(frame.positions[j], frame.spacing / finest);
      for (std::size_t t = 0; share > 0 && t < knots.size(); ++t) {
        const double weight = share * lagrange_weight(knots, t, frame.spacing);
        const WallMatching::Stencil stencil =
            matching.stencil(knots[t] / finest, frame.positions[j], frame.spacing / finest);
        const View level = frame.levels[t].*kind;
        for (std::size_t n = 0; n < result.rows; ++n) {
          for (std::size_t c = 0; c < frame.channels; ++c) {
            double& value = result(n, c * frame.nodes + j);
            value = (t == 0 ? 1 - share : 1) * value +
                    weight * stencil.apply(&level(n, level.cols / frame.channels * c));
          }
        }
      }
    }
  }

  std::vector<std::size_t> shape_;
  Centering centering_;
  WallMatching::Depths depths_;
  std::vector<double> spacings_;
};

}  // namespace

std::shared_ptr<const Transform> make_walls(const ModelInfo& info, const Encoding& encoding,
                                            const WallMatching::Depths& depths) {
  require_stored(info.levels.size() > 2 && !info.grid.unstructured(), "walls");
  return std::make_shared<Walls>(info, encoding, depths);
}

std::shared_ptr<const Transform> load_walls(const PartReader& file, const ModelInfo& info,
                                            const Encoding& encoding) {
  return make_walls(info, encoding, file.numbers<6>("depths"));
}

}  // namespace ifc
