#include <algorithm>
#include <cmath>

#include "space/cell_locator.hpp"

// The points go down the tree together, so no branch of the code depends on any one of them.
namespace ifc {
namespace {

using Floats = float __attribute__((vector_size(16)));
using Numbers = std::int32_t __attribute__((vector_size(16)));
constexpr std::size_t kFloats = sizeof(Floats) / sizeof(float);

Floats lower_of(Floats a, Floats b) { return a < b ? a : b; }

/// The affine map from a point to the reference coordinates of a surface's or a solid's cell. It
/// is that of the corners for a simplex, and that at its middle for any other cell.
class AffineCell {
 public:
  /// Points count from `origin`.
  AffineCell(const Grid& mesh, const CellShape& shape, std::size_t cell, std::size_t piece,
             const Position& origin)
      : adds_s_(shape.is_simplex() || shape.corners == 6 ? 1 : 0),
        adds_t_(shape.is_simplex() && shape.dimensions == 3 ? 1 : 0) {
    const std::size_t dimensions = shape.dimensions;
    const std::size_t space = mesh.dimensions();
    Position reference{}, position{};
    std::array<Position, 3> tangents{};
    if (shape.is_simplex()) {
      const auto nodes = mesh.cells.nodes_of(cell);
      const Position first = position_in(mesh.points(), space, nodes[0]);
      for (std::size_t k = 0; k < dimensions; ++k)
        tangents[k] = difference(position_in(mesh.points(), space, nodes[piece + k + 1]), first);
      position = difference(first, origin);
    } else {
      reference =
          shape.corners == 6 || shape.corners == 5 ? kInsideEveryCell : Position{0.5, 0.5, 0.5};
      const ElementPoint middle = Element(mesh, mesh.cells, cell, piece, origin).at(reference);
      position = middle.position;
      tangents = middle.tangents;
    }
    if (dimensions == 2) {
      // It counts as a slab, about as thick as it is wide.
      const Position normal = cross_product(tangents[0], tangents[1]);
      tangents[2] = {};
      add_scaled(tangents[2], 1 / std::sqrt(length_of(normal)), normal);
      reference[2] = 0.5;
    }
    const double unit = 1 / inner_product(cross_product(tangents[0], tangents[1]), tangents[2]);
    for (std::size_t k = 0; k < 3; ++k) {
      const Position across = cross_product(tangents[(k + 1) % 3], tangents[(k + 2) % 3]);
      for (std::size_t j = 0; j < 3; ++j) rows_[k][j] = static_cast<float>(unit * across[j]);
      rows_[k][3] = static_cast<float>(reference[k] - unit * inner_product(across, position));
    }
  }

  /// The least of the reference cell's walls, which is negative outside it.
  [[nodiscard]] Floats depth(Floats x, Floats y, Floats z) const {
    const auto along = [&](const std::array<float, 4>& row) {
      return row[0] * x + row[1] * y + (row[2] * z + row[3]);
    };
    const Floats r = along(rows_[0]);
    const Floats s = along(rows_[1]);
    const Floats t = along(rows_[2]);
    return lower_of(lower_of(lower_of(r, s), lower_of(t, 1 - t)),
                    lower_of(1 - s, 1 - r - adds_s_ * s - adds_t_ * t));
  }

 private:
  std::array<std::array<float, 4>, 3> rows_{};
  float adds_s_, adds_t_;  ///< To the wall that ends r.
};

/// Four points, with the cell that each lies deepest in so far.
struct Quartet {
  Floats x, y, z, depth;
  Numbers guess;
};

}  // namespace

std::vector<CellLocator::Guess> CellLocator::guess(std::span<const MeshNode> points) const {
  // A point further than this outside every cell, in reference units, has no good guess.
  constexpr float kLeastDepth = -0.5F;
  std::vector<Guess> guesses(points.size(), kNoGuess);
  if (cell_dimensions(mesh_.cells) == 1) return guesses;
  std::vector<float> depths(points.size(), kLeastDepth);
  std::vector<Quartet> quartets;
  tree_.visit_leaves(
      points, [&](std::size_t first, std::size_t end, std::span<const std::uint32_t> chosen) {
        const Position origin = points[chosen[0]].position;
        quartets.resize((chosen.size() + kFloats - 1) / kFloats);
        for (std::size_t j = 0; j < chosen.size(); ++j) {
          const Position offset = difference(points[chosen[j]].position, origin);
          Quartet& own = quartets[j / kFloats];
          own.x[j % kFloats] = static_cast<float>(offset[0]);
          own.y[j % kFloats] = static_cast<float>(offset[1]);
          own.z[j % kFloats] = static_cast<float>(offset[2]);
          own.depth[j % kFloats] = depths[chosen[j]];
          own.guess[j % kFloats] = guesses[chosen[j]];
        }
        for (std::size_t i = first; i < end; ++i) {
          const Piece& piece = pieces_[i];
          const AffineCell cell(mesh_, *find_shape(mesh_.cells.types[piece.cell]), piece.cell,
                                piece.piece, origin);
          const Numbers number = Numbers{} + static_cast<Guess>(i);
          for (Quartet& own : quartets) {
            const Floats depth = cell.depth(own.x, own.y, own.z);
            const Numbers is_deeper = depth > own.depth;
            own.depth = is_deeper ? depth : own.depth;
            own.guess = is_deeper ? number : own.guess;
          }
        }
        for (std::size_t j = 0; j < chosen.size(); ++j) {
          depths[chosen[j]] = quartets[j / kFloats].depth[j % kFloats];
          guesses[chosen[j]] = quartets[j / kFloats].guess[j % kFloats];
        }
      });
  return guesses;
}

}  // namespace ifc
