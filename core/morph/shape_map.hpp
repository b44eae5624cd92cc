#pragma once

#include <optional>
#include <span>
#include <vector>

#include "morph/curve.hpp"
#include "morph/extension.hpp"

namespace ifc::morph {

/// A skin's faces, and the curves between or along them. A skin of curves has no faces.
struct Outline {
  Labels faces;
  Skin edges;
  Labels curves;

  /// Ridges that turn by `sharp` or more part them.
  static Outline of(const Skin& skin, double sharp);
};

/// Carries the nodes of a reference mesh into other meshes of the same part, whose shapes differ:
/// corners to corners, edges along edges, faces onto faces, and the inside after them.
class ShapeMap {
 public:
  ShapeMap(Body body, double sharp);

  /// Moves the reference to the mean of some of the map's own results, unless that spoils a cell,
  /// and stiffens it where they strain it.
  void centre_among(std::span<const Points> examples);

  /// The positions of the reference's nodes in the body with this skin, or nothing if its corners
  /// and edges are not the reference's. Threads may share a map.
  [[nodiscard]] std::optional<Points> carry_to(const Skin& skin) const;

  [[nodiscard]] const Body& body() const { return body_; }

 private:
  struct Face {
    std::vector<std::uint32_t> nodes;  ///< The body's.
    std::vector<bool> held;
    Extension extension;
  };

  void set_extensions(std::span<const Points> examples);
  [[nodiscard]] std::optional<Points> carry_to(const Skin& skin, double sharp) const;
  [[nodiscard]] bool carry_curves(const Skin& edges, const BoundingBox& box, double sharp,
                                  Points& positions) const;
  void carry_face(std::uint32_t label, const Skin& skin, const Labels& labels,
                  Points& positions) const;

  Body body_;
  double sharp_;
  Skin skin_;
  Outline outline_;
  std::optional<std::vector<Curve>> curves_;
  std::vector<Face> faces_;
  std::optional<Extension> inside_;
};

}  // namespace ifc::morph
