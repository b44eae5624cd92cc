#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/extreme.hpp"
#include "analysis/query_text.hpp"
#include "analysis/region.hpp"

namespace ifc {

inline constexpr std::size_t kQuantityBatch = 64;

/// One term of a quantity, on one model.
struct Term : QuantityTerm {
  Term(const ModelParts& model, QuantityTerm text);

  [[nodiscard]] bool is_probe() const { return statistic == Statistic::probe; }

  [[nodiscard]] bool lies_on(const Names& surface) const;

  void note_outside(const ModelInfo& info, std::size_t points);

  /// It is given the same mesh every time, though the points may have moved.
  void cover(const Grid& mesh, Centering centering);

  /// Of its channel on the model's nodes: its value, or else what interpolating a probe may miss.
  double of(std::span<const double> values, bool miss = false);

  std::size_t place;            ///< Of its channel.
  std::vector<double> weights;  ///< Of a mean or an integral.
  std::optional<RegionWeights> region;
  std::optional<Extreme> extreme;

  Grid point;
  std::optional<Transfer> transfer;  ///< To a probe's point.
  std::optional<Chain> probe;        ///< The whole chain to it, if it cannot be fused.
  bool was_outside = false;

  /// Whether, at the current spacing, it is linear in the scores; and whether its error is.
  bool is_linear = false;
  bool has_linear_error = false;
};

/// A sum of linear terms at one spacing, fused with the decoding of each part that they read.
class FusedSum {
 public:
  FusedSum() = default;

  FusedSum(const ModelParts& model, double spacing, const std::vector<Term*>& terms, bool misses);

  enum class Answer { values, deviations, slopes };

  /// Adds to a column, for the runs that `scores` was last asked about. Deviations are exact within
  /// a part. Parts' errors are taken to move together, which errs wide.
  void add(Answer answer, Scores& scores, View column);

 private:
  Places parts_;
  std::vector<Decoding> decodings_;
  std::vector<PartDecoder> decoders_;
  std::vector<double> own_;
};

}  // namespace ifc
