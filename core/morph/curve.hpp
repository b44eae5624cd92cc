#pragma once

#include <optional>
#include <vector>

#include "morph/skin.hpp"

namespace ifc::morph {

/// The facets of a skin of curves that have one label, end to end. A place on it is a share, from 0
/// to 1, of its length and its turning together, so that bends find each other on unlike curves.
class Curve {
 public:
  /// Each label's curve, or nothing unless every label's facets make exactly one.
  static std::optional<std::vector<Curve>> trace(const Skin& curves, const Labels& labels);

  /// The body's numbers. A loop ends with its first, which is at its sharpest corner.
  [[nodiscard]] const std::vector<std::uint32_t>& nodes() const { return nodes_; }
  /// Whether it is a loop that meets no other curve.
  [[nodiscard]] bool is_free_loop() const { return is_free_loop_; }
  [[nodiscard]] double first_turn() const { return first_turn_; }

  /// The position on `other` for each of nodes(). Ends go to ends; if it `slides`, a loop starts
  /// wherever that moves its points least.
  [[nodiscard]] std::vector<Position> carry_to(const Curve& other, bool slides) const;

 private:
  class Path;

  std::vector<std::uint32_t> nodes_;
  std::vector<Position> points_;
  bool is_free_loop_ = false;
  double first_turn_ = 0;
};

}  // namespace ifc::morph
