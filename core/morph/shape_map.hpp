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
/// corners to corners, edges along edges, faces onto faces, and the inside after them. Nodes on
/// planes and straight edges slide along them with the inside.
class ShapeMap {
 public:
  ShapeMap(Body body, double sharp);
  ShapeMap(const ShapeMap&) = delete;

  /// One round of learning from some of the map's own results: it stiffens the reference where they
  /// strain it, and moves it towards their mean. Returns whether another round would help.
  bool adapt_to(std::span<const Points> examples);

  /// The positions of the reference's nodes in the body with this skin, or nothing if its corners
  /// and edges are not the reference's. Cells may have turned over. Threads may share a map.
  [[nodiscard]] std::optional<Points> carry_to(const Skin& skin, Extension::Start faces) const;

  [[nodiscard]] Squeeze squeeze(const Points& positions) const { return gauge_.measure(positions); }
  [[nodiscard]] const Body& body() const { return body_; }

 private:
  struct Face {
    Submesh part;                      ///< Its origins are the body's numbers.
    std::vector<std::uint32_t> rim;    ///< Its own numbers.
    std::vector<std::uint32_t> inner;  ///< The body's numbers of its other nodes.
    Stiffness stiffness;
    std::optional<Extension> extension = {};
  };

  void move_to(const Points& positions);
  void set_extensions();
  /// The other skin's outline, under the reference's labels.
  [[nodiscard]] std::optional<Outline> match(const Skin& skin, double sharp) const;
  [[nodiscard]] bool carry_curves(const Outline& target, Points& positions) const;
  void carry_rest(const Skin& skin, const Outline& target, Extension::Start faces,
                  Points& positions) const;

  Body body_;
  double sharp_;
  Skin skin_;
  Outline outline_;
  std::optional<std::vector<Curve>> curves_;
  std::vector<Face> faces_;
  std::vector<std::uint8_t> flat_directions_;
  Stiffness stiffness_;
  SqueezeGauge gauge_;
  /// Of a body that fills space: with a skin that slides, and with one that is held.
  std::optional<Extension> sliding_, held_;
};

}  // namespace ifc::morph
