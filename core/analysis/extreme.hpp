#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "analysis/run_field.hpp"
#include "space/patches.hpp"

namespace ifc {

/// The maximum of `sign` times one channel within a box: that of the interpolant that a probe
/// reads, so it may lie between the nodes or on the box's sides.
class Extreme {
 public:
  /// Throws an Error if the box misses a fixed mesh. The model must outlive it.
  Extreme(const ModelParts& model, std::size_t channel, double sign, const BoundingBox& box);

  /// Fills a number for each of the field's rows.
  void find(RunField& field, std::span<double> answers);
  /// Of the one that was last found, in that field.
  Position place(RunField& field);

 private:
  struct Point {
    double height = -HUGE_VAL;  ///< The sign times the value.
    Position place = {};        ///< In its patch.
    std::size_t patch = 0;
    double rise = 0;  ///< About how much higher the patch may be elsewhere.
  };

  void cover(const Grid& mesh);
  [[nodiscard]] std::size_t highest_node(const double* values) const;
  std::optional<Point> search(const RunField& field, const double* values, double floor);
  double height_at(const RunField& field, const Position& place);
  void survey(const RunField& field, std::size_t patch, std::size_t dimensions);
  Point climb(const RunField& field, std::size_t dimensions, std::size_t first, Point point);
  void read_point(RunField& field, const Point& peak, std::span<double> answers);
  [[nodiscard]] bool is_on_side(const Grid& mesh, const Position& position) const;
  double drawn_deviation(RunField& field, std::size_t best) const;

  const ModelParts& model_;
  std::size_t channel_;
  double sign_;
  BoundingBox box_;
  Places sources_;  ///< The learned channels that it depends on.

  bool is_whole_ = false;  ///< Whether the box holds all of the mesh, in any shape.
  Places nodes_;
  std::unique_ptr<Patches> patches_;
  std::vector<Patches::Candidate> candidates_;
  std::vector<Point> starts_;
  bool seeks_decoded_ = false;  ///< Whether heights are read before the transforms.
  std::size_t reads_ = 0;
  std::size_t best_node_ = 0;
  std::optional<Point> best_point_;   ///< If it lay between the nodes.
  std::vector<double> point_;         ///< All the channels at one point.
  std::optional<Transfer> transfer_;  ///< To the last peak that lay between nodes.
};

}  // namespace ifc
