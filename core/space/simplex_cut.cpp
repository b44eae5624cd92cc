#include "space/simplex_cut.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {
namespace {

/// Adds what the plane keeps of a simplex, by splitting one crossed edge after another.
void cut(const CutSimplex& simplex, const Plane& plane, std::vector<CutSimplex>& kept,
         bool is_split = false) {
  Barycentric heights{};
  std::size_t low = 0;
  std::size_t high = 0;
  for (std::size_t i = 0; i <= simplex.dimensions; ++i) {
    heights[i] = plane.height(simplex.vertices[i].position[plane.axis]);
    if (heights[i] < heights[low]) low = i;
    if (heights[i] > heights[high]) high = i;
  }
  const bool is_below = heights[low] < 0;
  if (is_below && heights[high] > 0) {
    Barycentric shares{};
    shares[high] = heights[low] / (heights[low] - heights[high]);
    shares[low] = 1 - shares[high];
    CutVertex crossing = simplex.at(shares);
    crossing.position[plane.axis] = plane.place;
    for (const std::size_t end : {low, high}) {
      CutSimplex half = simplex;
      half.vertices[end] = crossing;
      cut(half, plane, kept, true);
    }
  } else if (plane.keep != Plane::Keep::on) {
    if (is_below == (plane.keep == Plane::Keep::below)) kept.push_back(simplex);
  } else {
    CutSimplex face = simplex;
    std::size_t count = 0;
    for (std::size_t i = 0; i <= simplex.dimensions; ++i) {
      if (heights[i] == 0) face.vertices[count++] = simplex.vertices[i];
    }
    if (is_split ? !is_below || count < simplex.dimensions : count == 0) return;
    face.dimensions = count - 1;
    face.is_shared |= !is_split && count <= simplex.dimensions;
    kept.push_back(face);
  }
}

double distortion_of(const Element& element, std::span<const ShapeValues> samples) {
  const auto first = element.tangents(samples[0]);
  double square = 0;
  for (const ShapeValues& sample : samples.subspan(1)) {
    const auto tangents = element.tangents(sample);
    for (std::size_t k = 0; k < element.shape->dimensions; ++k) {
      square = std::max(
          square, squared_distance(tangents[k], first[k]) / inner_product(first[k], first[k]));
    }
  }
  return std::sqrt(square);
}

}  // namespace

void cut_pieces(std::vector<CutSimplex>& pieces, const Plane& plane,
                std::vector<CutSimplex>& scratch) {
  scratch.swap(pieces);
  pieces.clear();
  for (const CutSimplex& piece : scratch) cut(piece, plane, pieces);
}

Subdivisions::Found Subdivisions::of(const Element& element) {
  const CellShape& shape = *element.shape;
  std::vector<ShapeValues>& samples = samples_[shape.type];
  if (samples.empty()) samples = distortion_samples(shape);
  const std::size_t n = pieces_a_side(shape, distortion_of(element, samples));
  return {parts_.try_emplace({shape.type, n}, shape, n).first->second, n};
}

void place_points(const Element& element, const Subdivision& parts, std::vector<Position>& points) {
  points.clear();
  for (const ShapeValues& functions : parts.functions) {
    const auto* nearest =
        std::max_element(functions.data(), functions.data() + element.shape->nodes(),
                         [](const auto& a, const auto& b) { return a.value < b.value; });
    const Position& origin = element.positions[nearest - functions.data()];
    Position offset{};
    for (std::size_t i = 0; i < element.shape->nodes(); ++i)
      add_scaled(offset, functions[i].value, difference(element.positions[i], origin));
    add_scaled(points.emplace_back(origin), 1, offset);
  }
}

std::vector<ReferenceSimplex> sides_within(const Element& element, const BoundingBox& box,
                                           double margin) {
  std::vector<Plane> planes;
  for (std::size_t k = 0; k < 3; ++k) {
    const bool is_section = box.extent(k) == 0;
    if (std::isfinite(box.low[k]))
      planes.push_back({k, box.low[k], is_section ? Plane::Keep::on : Plane::Keep::above, margin});
    if (std::isfinite(box.high[k]) && !is_section)
      planes.push_back({k, box.high[k], Plane::Keep::below});
  }
  const Subdivision parts(
      *element.shape, distortion_of(element, distortion_samples(*element.shape)) < 1e-4 ? 1 : 6);
  std::vector<Position> points;
  points.reserve(parts.functions.size());
  for (const ShapeValues& functions : parts.functions)
    points.push_back(element.position(functions));
  std::vector<ReferenceSimplex> sides;
  std::vector<CutSimplex> pieces, uncut;
  for (const Plane& side : planes) {
    for (const Subdivision::Corners& corners : parts.simplices) {
      CutSimplex whole{element.shape->dimensions, {}};
      for (std::size_t i = 0; i <= whole.dimensions; ++i) {
        whole.vertices[i].position = points[corners[i]];
        whole.vertices[i].place[i] = 1;
      }
      pieces.clear();
      cut(whole, {side.axis, side.place, Plane::Keep::on, margin}, pieces);
      for (const Plane& plane : planes) {
        if (plane.axis != side.axis) cut_pieces(pieces, plane, uncut);
      }
      for (const CutSimplex& piece : pieces) {
        ReferenceSimplex& own = sides.emplace_back(ReferenceSimplex{piece.dimensions});
        for (std::size_t i = 0; i <= piece.dimensions; ++i)
          own.references[i] = parts.reference(corners, piece.vertices[i].place);
      }
    }
  }
  return sides;
}

}  // namespace ifc
