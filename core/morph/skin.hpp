#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "space/cell_locator.hpp"
#include "space/submesh.hpp"

namespace ifc::morph {

inline constexpr std::uint32_t kNone = UINT32_MAX;

/// The group of each item, with the groups numbered from 0.
struct Labels {
  std::vector<std::uint32_t> of;
  std::size_t count = 0;
};

/// A mesh on its points. If it falls into pieces, as from a parallel solver, points in one place
/// count as one.
struct Body {
  Grid mesh;
  std::vector<std::uint32_t> place_of;  ///< The node of `mesh` for each point of the grid.

  explicit Body(const Grid& grid);
  /// Otherwise it is a shell or a wire, and so its own skin.
  [[nodiscard]] bool fills_space() const;
};

/// Numbers that no smooth change of shape alters.
struct Topology {
  std::size_t pieces = 0;
  std::ptrdiff_t euler_number = 0;  ///< Corners less edges plus faces.

  bool operator==(const Topology&) const = default;
};

/// Surfaces or curves, made of facets, with the angles at which those meet.
class Skin {
 public:
  /// Where facets meet or end: an edge of a surface, or a point of a curve.
  struct Ridge {
    std::array<std::uint32_t, 3> nodes;  ///< Two ends, and a node between them or kNone.
    std::uint32_t facet = kNone;
    std::uint32_t other = kNone;
    /// The angle between them, or pi unless exactly two facets meet.
    double turn = 0;
  };

  /// The boundary of a body that fills space, or else the body itself.
  explicit Skin(const Body& body);
  /// The curves along which the labels of a surface change, or it ends.
  Skin(const Skin& surface, const Labels& labels);

  [[nodiscard]] const Grid& grid() const { return facets_.grid; }
  [[nodiscard]] const Cells& facets() const { return facets_.grid.cells; }
  /// The body's number for each node.
  [[nodiscard]] const std::vector<std::uint32_t>& origins() const { return facets_.origins; }
  [[nodiscard]] const std::vector<Ridge>& ridges() const { return ridges_; }
  [[nodiscard]] bool is_surface() const;
  /// Whether the facets' winding tells outside from inside.
  [[nodiscard]] bool is_oriented() const { return oriented_; }
  /// For a curve on a surface, a number for the two labels that it lies between; otherwise 0.
  [[nodiscard]] std::uint64_t sides(std::size_t facet) const {
    return sides_.empty() ? 0 : sides_[facet];
  }

  /// The stretches that no ridge with a turn of `sharp` or more divides.
  [[nodiscard]] Labels smooth_parts(double sharp) const;
  [[nodiscard]] Topology topology() const;
  /// Takes its nodes' positions from those of its body, (nodes, dimensions). The turns stay.
  void move_to(std::span<const double> points);

 private:
  void find_ridges();

  Submesh facets_;
  bool oriented_ = false;
  std::vector<std::uint64_t> sides_;
  std::vector<Ridge> ridges_;
};

/// Gives each facet of `skin` the label of the reference's part that its own part resembles most,
/// in place and direction, or nothing if a label is left over. The boxes are of the two bodies.
std::optional<Labels> match_parts(const Skin& reference, const Labels& reference_parts,
                                  const BoundingBox& reference_box, const Skin& skin,
                                  const Labels& parts, const BoundingBox& box);

/// Tells another mesh of one shape from a mesh of another. The corners of both lie on the true
/// surface, so they can miss each other's facets only where that is curved.
class ShapeGauge {
 public:
  /// The skin must outlive it.
  explicit ShapeGauge(const Skin& skin);

  [[nodiscard]] bool fits(const Skin& other) const;

 private:
  CellLocator locator_;
  Topology topology_;
  std::vector<double> slack_;  ///< How far the true surface may lie from each facet.
};

}  // namespace ifc::morph
