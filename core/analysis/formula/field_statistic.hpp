#pragma once

#include <optional>
#include <span>

#include "analysis/formula/formula.hpp"
#include "space/point_rule.hpp"

namespace ifc {

/// Where a formula's statistic in space reads its field, and what it makes of the values there.
class FieldStatistic {
 public:
  /// Both must outlive it.
  FieldStatistic(const Formula& formula, const ModelInfo& info);

  /// Finds its points, for the model's mesh in some shape. Throws an Error if there are none.
  void cover(const Grid& mesh);

  [[nodiscard]] double of(std::span<const double> values) const;

  PointRule rule;

 private:
  void cover_nodes(const Grid& mesh);
  void cover_part(const Grid& mesh);

  const Formula& formula_;
  const ModelInfo& info_;
  std::optional<MeshPart> part_;  ///< Empty for a box alone.
};

}  // namespace ifc
