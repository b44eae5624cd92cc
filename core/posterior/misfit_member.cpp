#include "posterior/misfit_member.hpp"

#include <algorithm>

#include "numerics/dense.hpp"

namespace ifc {
namespace {

double variance_in(const MisfitRegion& region, std::span<const double> x, double spacing) {
  const auto& [points, gain, size, reach, is_outlier] = region;
  // It ends at twice the distance of the last run that it knows of.
  double nearest = 2 * squared_distance(points.row(0), points.row(points.rows() - 1));
  const double own = squared_distance(x, points.row(0)) / (reach * reach);
  for (std::size_t n = 1; n < points.rows() && own < 2 * nearest; ++n)
    nearest = std::min(nearest, squared_distance(x, points.row(n)));
  return own < 2 * nearest ? size * gain(spacing) * std::min(2 - own / nearest, 1.0) : 0;
}

class MisfitMember final : public Member {
 public:
  explicit MisfitMember(std::vector<MisfitRegion> regions) : regions_(std::move(regions)) {}

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t /*batch*/) const override {
    return std::make_unique<Variance>(*this);
  }

  [[nodiscard]] bool is_near_outlier(std::span<const double> x, double spacing) const override {
    return std::any_of(regions_.begin(), regions_.end(), [&](const MisfitRegion& region) {
      return region.is_outlier && variance_in(region, x, spacing) > 0;
    });
  }

  void save(const PartWriter& file) const override {
    for (std::size_t k = 0; k < regions_.size(); ++k) {
      const PartWriter region = file.part("misfit").part(k);
      region.matrix("points", regions_[k].points);
      region.numbers("settings",
                     {regions_[k].size, regions_[k].reach, regions_[k].is_outlier ? 1.0 : 0.0});
      region.matrix("gain", regions_[k].gain.knots);
    }
  }

 private:
  class Variance final : public Evaluator {
   public:
    explicit Variance(const MisfitMember& member) : member_(member) {}

    void add_mean(ConstView /*x*/, double /*spacing*/, double /*weight*/, View /*z*/) override {}
    void add_jacobian(ConstView /*x*/, double /*spacing*/, double /*weight*/, View /*z*/) override {
    }
    void variance(ConstView x, double spacing, std::span<double> variances) override {
      for (std::size_t n = 0; n < x.rows; ++n) {
        variances[n] = 0;
        for (const MisfitRegion& region : member_.regions_)
          variances[n] = std::max(variances[n], variance_in(region, row_span(x, n), spacing));
      }
    }

   private:
    const MisfitMember& member_;
  };

  std::vector<MisfitRegion> regions_;
};

}  // namespace

std::shared_ptr<const Member> make_misfit_member(std::vector<MisfitRegion> regions) {
  return std::make_shared<MisfitMember>(std::move(regions));
}

std::shared_ptr<const Member> load_misfit_member(const PartReader& file, MemberShape shape) {
  std::vector<MisfitRegion> regions;
  while (true) {
    const PartReader region = file.part("misfit").part(regions.size());
    if (!region.has("points")) break;
    const auto [size, reach, is_outlier] = region.numbers<3>("settings");
    regions.push_back({region.matrix("points", PartReader::kAny, shape.inputs),
                       SpacingTable::load(region, "gain"), size, reach, is_outlier != 0});
  }
  return regions.empty() ? nullptr : make_misfit_member(std::move(regions));
}

}  // namespace ifc
