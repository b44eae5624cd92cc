#include "morph/shape_map.hpp"

#include <map>
#include <utility>

#include "mesh/cell_locator.hpp"
#include "morph/matching.hpp"

namespace ifc::morph {
namespace {

/// More faces or curves are the steps of a staircase, and no features.
constexpr std::size_t kMostParts = 4000;
/// A wrong match folds much of the body; a right one at most a few slivers.
constexpr double kMostInverted = 0.01;

Submesh face_of(const Skin& skin, const Labels& labels, std::uint32_t label) {
  const auto belongs = [&](std::size_t facet) { return labels.of[facet] == label; };
  return extract_cells(skin.grid().coords, skin.grid().dimensions(),
                       cells_where(skin.facets(), belongs));
}

std::vector<bool> marks_for(std::span<const std::uint32_t> marked, std::size_t count) {
  std::vector<bool> marks(count);
  for (const std::size_t node : marked) marks[node] = true;
  return marks;
}

void stretch_to_box(Points& points, const BoundingBox& box) {
  for (Eigen::Index k = 0; k < 3; ++k) {
    auto column = points.col(k).array();
    column -= column.minCoeff();
    if (const double width = column.maxCoeff(); width > 0) column *= box.extent(k) / width;
    column += box.low[k];
  }
}

}  // namespace

Outline Outline::of(const Skin& skin, double sharp) {
  Labels faces = skin.is_surface() ? skin.smooth_parts(sharp) : Labels();
  Skin edges = skin.is_surface() ? Skin(skin, faces) : skin;
  Labels curves = edges.smooth_parts(sharp);
  return {std::move(faces), std::move(edges), std::move(curves)};
}

ShapeMap::ShapeMap(Body body, double sharp)
    : body_(std::move(body)), sharp_(sharp), skin_(body_), outline_(Outline::of(skin_, sharp)) {
  if (outline_.faces.count + outline_.curves.count > kMostParts) return;
  curves_ = Curve::trace(outline_.edges, outline_.curves);
  set_extensions({});
}

void ShapeMap::set_extensions(std::span<const Points> examples) {
  const std::vector<bool> on_edges = marks_for(outline_.edges.origins(), body_.mesh.nodes());
  faces_.clear();
  for (std::uint32_t label = 0; label < outline_.faces.count; ++label) {
    Submesh face = face_of(skin_, outline_.faces, label);
    std::vector<bool> held;
    for (std::uint32_t& node : face.origins) held.push_back(on_edges[node = skin_.origins()[node]]);
    std::vector<Points> own;
    for (const Points& example : examples) own.emplace_back(example(face.origins, Eigen::all));
    faces_.push_back({face.origins, held, Extension(face.grid, held, own)});
  }
  if (body_.fills_space()) {
    inside_.emplace(body_.mesh, marks_for(skin_.origins(), body_.mesh.nodes()), examples);
  }
}

void ShapeMap::centre_among(std::span<const Points> examples) {
  Points mean = Points::Zero(examples[0].rows(), 3);
  for (const Points& example : examples) mean += example / static_cast<double>(examples.size());
  if (inverted_share(body_.mesh, mean) == 0) {
    body_.mesh.coords = to_coords(mean, body_.mesh.dimensions());
    skin_.move_to(body_.mesh.coords);
    outline_.edges.move_to(body_.mesh.coords);
  }
  set_extensions(examples);
}

std::optional<Points> ShapeMap::carry_to(const Skin& skin) const {
  if (!curves_) return std::nullopt;
  // A corner that is sharp on the reference may be blunter here.
  for (const double share : {1.0, 0.5, 0.2}) {
    if (auto positions = carry_to(skin, share * sharp_)) return positions;
  }
  return std::nullopt;
}

std::optional<Points> ShapeMap::carry_to(const Skin& skin, double sharp) const {
  const BoundingBox box = bounding_box(skin.grid());
  Points positions = points_of(body_.mesh);
  if (skin.is_surface()) {
    const Labels parts = skin.smooth_parts(sharp);
    if (parts.count > kMostParts) return std::nullopt;
    const auto labels =
        match_parts(skin_, outline_.faces, bounding_box(skin_.grid()), skin, parts, box);
    if (!labels || !carry_curves(Skin(skin, *labels), box, sharp, positions)) return std::nullopt;
    for (std::uint32_t label = 0; label < faces_.size(); ++label) {
      carry_face(label, skin, *labels, positions);
    }
  } else if (!carry_curves(skin, box, sharp, positions)) {
    return std::nullopt;
  }
  if (inside_) inside_->extend(positions);
  if (!(inverted_share(body_.mesh, positions) <= kMostInverted)) return std::nullopt;
  return positions;
}

bool ShapeMap::carry_curves(const Skin& edges, const BoundingBox& box, double sharp,
                            Points& positions) const {
  const Labels parts = edges.smooth_parts(sharp);
  if (parts.count > kMostParts) return false;
  const auto labels =
      match_parts(outline_.edges, outline_.curves, bounding_box(skin_.grid()), edges, parts, box);
  const auto targets = labels ? Curve::trace(edges, *labels) : std::nullopt;
  if (!targets) return false;
  std::map<std::uint32_t, Position> corners;
  for (std::size_t label = 0; label < targets->size(); ++label) {
    const Curve& curve = (*curves_)[label];
    const Curve& target = (*targets)[label];
    if (curve.is_free_loop() != target.is_free_loop()) return false;
    const std::vector<Position> moved =
        curve.carry_to(target, curve.is_free_loop() && curve.first_turn() < sharp_);
    for (const std::size_t end : {std::size_t{0}, moved.size() - 1}) {
      // Curves that meet must still do so.
      if (corners.try_emplace(curve.nodes()[end], moved[end]).first->second != moved[end])
        return false;
    }
    for (std::size_t i = 0; i < moved.size(); ++i) {
      positions.row(curve.nodes()[i]) = Eigen::RowVector3d::Map(moved[i].data());
    }
  }
  return true;
}

void ShapeMap::carry_face(std::uint32_t label, const Skin& skin, const Labels& labels,
                          Points& positions) const {
  const Face& face = faces_[label];
  const Grid target = face_of(skin, labels, label).grid;
  Points own = positions(face.nodes, Eigen::all);
  if (std::count(face.held.begin(), face.held.end(), true) == 0) {
    stretch_to_box(own, bounding_box(target));
  }
  face.extension.extend(own);
  const CellLocator locator(target);
  for (Eigen::Index i = 0; i < own.rows(); ++i) {
    if (face.held[i]) continue;
    const CellPoint foot = locator.locate({own(i, 0), own(i, 1), own(i, 2)});
    Position position{};
    for (std::size_t k = 0; k < foot.size; ++k) {
      add_scaled(position, foot.weights[k], node_position(target, foot.nodes[k]));
    }
    positions.row(face.nodes[i]) = Eigen::RowVector3d::Map(position.data());
  }
}

}  // namespace ifc::morph
