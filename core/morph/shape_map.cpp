#include "morph/shape_map.hpp"

#include <deque>
#include <map>
#include <utility>

#include "space/cell_locator.hpp"
#include "space/element.hpp"
#include "space/point_tree.hpp"

namespace ifc::morph {
namespace {

/// Unit normals at the nodes of a surface of straight cells. Zero for any other.
Points node_normals(const Grid& part) {
  Points normals = Points::Zero(static_cast<Eigen::Index>(part.nodes()), 3);
  for (std::size_t cell = 0; cell < part.cells.size(); ++cell) {
    const CellShape& shape = *find_shape(part.cells.types[cell]);
    if (shape.dimensions != 2 || !shape.edges.empty()) continue;
    const Eigen::RowVector3d own(cell_normal(part, part.cells, cell).data());
    for (const Eigen::Index node : part.cells.nodes_of(cell)) {
      normals.row(node) += normals.row(node).dot(own) < 0 ? -own : own;
    }
  }
  for (auto normal : normals.rowwise()) normal.normalize();
  return normals;
}

/// On a circle, each end of a chord lies a depth d under the other's tangent, and the arc lies
/// w (1 - w) d over the chord. Where the two depths disagree, the lesser rules.
Eigen::RowVector3d rise_over(const Stencil& foot, const Points& corners, const Points& normals) {
  Eigen::RowVector3d rise = Eigen::RowVector3d::Zero();
  for (std::size_t i = 0; i < foot.size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Eigen::RowVector3d chord = corners.row(foot.nodes[j]) - corners.row(foot.nodes[i]);
      const Eigen::RowVector3d a =
          -chord.dot(normals.row(foot.nodes[i])) * normals.row(foot.nodes[i]);
      const Eigen::RowVector3d b =
          chord.dot(normals.row(foot.nodes[j])) * normals.row(foot.nodes[j]);
      if (a.dot(b) <= 0) continue;
      rise +=
          foot.weights[i] * foot.weights[j] * (a * b.norm() + b * a.norm()) / (a.norm() + b.norm());
    }
  }
  return rise;
}

/// A face or a curve for nodes to settle on. Flat facets of a curved face are first bent as their
/// neighbours suggest, or the part would shrink.
class Ground {
 public:
  explicit Ground(Grid part)
      : part_(std::move(part)),
        locator_(part_),
        corners_(points_of(part_)),
        normals_(node_normals(part_)) {}

  /// Moves those nodes to its nearest points, and returns the longest move.
  double settle(std::span<const std::uint32_t> nodes, Points& positions) const {
    std::vector<MeshNode> points;
    points.reserve(nodes.size());
    for (const std::uint32_t node : nodes)
      points.push_back({{positions(node, 0), positions(node, 1), positions(node, 2)}, node});
    const std::vector<CellLocator::Guess> guesses = locator_.guess(points);
    const bool is_bent = !normals_.isZero(0);
    double longest = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const CellPoint foot = locator_.locate(points[i].position, guesses[i]);
      Eigen::RowVector3d position = Eigen::RowVector3d::Zero();
      if (is_bent) position = rise_over(foot, corners_, normals_);
      for (std::size_t k = 0; k < foot.size; ++k)
        position += foot.weights[k] * corners_.row(foot.nodes[k]);
      longest = std::max(longest, (positions.row(nodes[i]) - position).norm());
      positions.row(nodes[i]) = position;
    }
    return longest;
  }

 private:
  Grid part_;
  CellLocator locator_;
  Points corners_, normals_;
};

/// More faces or curves are the steps of a staircase, and no features.
constexpr std::size_t kMaxParts = 4000;

Submesh part_of(const Skin& skin, const Labels& labels, std::size_t label) {
  const auto belongs = [&](std::size_t facet) { return labels.of[facet] == label; };
  return extract_cells(skin.grid().coords, skin.grid().dimensions(),
                       cells_where(skin.facets(), belongs));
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
    : body_(std::move(body)),
      sharp_(sharp),
      skin_(body_),
      outline_(Outline::of(skin_, sharp)),
      stiffness_(body_.mesh),
      gauge_(body_.mesh) {
  if (outline_.faces.count + outline_.curves.count > kMaxParts) return;
  curves_ = Curve::trace(outline_.edges, outline_.curves);
  const std::vector<std::uint32_t>& on_edges = outline_.edges.origins();
  for (std::size_t label = 0; label < outline_.faces.count; ++label) {
    const Submesh part = part_of(skin_, outline_.faces, label);
    Face& face = faces_.emplace_back(Face{part, {}, {}, Stiffness(part.grid)});
    for (std::uint32_t i = 0; i < part.origins.size(); ++i) {
      const std::uint32_t node = face.part.origins[i] = skin_.origins()[part.origins[i]];
      std::binary_search(on_edges.begin(), on_edges.end(), node) ? face.rim.push_back(i)
                                                                 : face.inner.push_back(node);
    }
    sort_by_place(body_.mesh, face.inner);
  }
  if (body_.fills_space()) flat_directions_ = count_flat_directions(skin_);
  set_extensions();
}

void ShapeMap::set_extensions() {
  for (Face& face : faces_)
    face.extension.emplace(face.part.grid, holding(face.part.grid, face.rim),
                           face.stiffness.laplacian(face.part.grid));
  if (!body_.fills_space()) return;
  const Sparse laplacian = stiffness_.laplacian(body_.mesh);
  sliding_.emplace(body_.mesh, sliding(body_.mesh, skin_, flat_directions_), laplacian);
  held_.emplace(body_.mesh, holding(body_.mesh, skin_.origins()), laplacian);
}

bool ShapeMap::adapt_to(std::span<const Points> examples) {
  // Shares of a cell's size: what one move of the reference, and what a run, should leave of it.
  constexpr double kLeftByMove = 0.3;
  constexpr double kLeftByRun = 0.25;
  const Points start = points_of(body_.mesh);
  Points mean = Points::Zero(start.rows(), 3);
  bool squeezes = false;
  for (const Points& example : examples) {
    mean += example / static_cast<double>(examples.size());
    squeezes = squeezes || gauge_.measure(example).least < kLeftByRun;
  }
  double share = 1;
  while (share > 0.1 && gauge_.measure(start + share * (mean - start)).least < kLeftByMove)
    share /= 2;
  if (share > 0.1) move_to(start + share * (mean - start));

  for (Face& face : faces_) {
    std::vector<Points> own;
    for (const Points& example : examples) own.emplace_back(example(face.part.origins, Eigen::all));
    face.stiffness.learn_from(face.part.grid, own);
  }
  if (body_.fills_space()) stiffness_.learn_from(body_.mesh, examples);
  set_extensions();
  return squeezes || share < 1;
}

void ShapeMap::move_to(const Points& positions) {
  const std::size_t dimensions = body_.mesh.dimensions();
  body_.mesh.coords = to_coords(positions, dimensions);
  gauge_ = SqueezeGauge(body_.mesh);
  skin_.move_to(body_.mesh.coords);
  outline_.edges.move_to(body_.mesh.coords);
  for (Face& face : faces_)
    face.part.grid.coords = to_coords(positions(face.part.origins, Eigen::all), dimensions);
}

std::optional<Points> ShapeMap::carry_to(const Skin& skin, Extension::Start faces) const {
  if (!curves_) return std::nullopt;
  // A corner that is sharp on the reference may be blunter here.
  for (const double share : {1.0, 0.5, 0.2}) {
    const std::optional<Outline> target = match(skin, share * sharp_);
    Points positions = points_of(body_.mesh);
    if (!target || !carry_curves(*target, positions)) continue;
    carry_rest(skin, *target, faces, positions);
    if (positions.allFinite()) return positions;
  }
  return std::nullopt;
}

std::optional<Outline> ShapeMap::match(const Skin& skin, double sharp) const {
  const BoundingBox reference_box = bounding_box(skin_.grid());
  const BoundingBox box = bounding_box(skin.grid());
  const auto labels_for = [&](const Skin& own, const Skin& reference,
                              const Labels& known) -> std::optional<Labels> {
    const Labels parts = own.smooth_parts(sharp);
    if (parts.count > kMaxParts) return std::nullopt;
    return match_parts(reference, known, reference_box, own, parts, box);
  };
  std::optional<Labels> faces =
      skin.is_surface() ? labels_for(skin, skin_, outline_.faces) : Labels();
  if (!faces) return std::nullopt;
  Skin edges = skin.is_surface() ? Skin(skin, *faces) : skin;
  std::optional<Labels> curves = labels_for(edges, outline_.edges, outline_.curves);
  if (!curves) return std::nullopt;
  return Outline{*std::move(faces), std::move(edges), *std::move(curves)};
}

bool ShapeMap::carry_curves(const Outline& target, Points& positions) const {
  const auto others = Curve::trace(target.edges, target.curves);
  if (!others) return false;
  std::map<std::uint32_t, Position> corners;
  for (std::size_t label = 0; label < others->size(); ++label) {
    const Curve& curve = (*curves_)[label];
    const Curve& other = (*others)[label];
    if (curve.is_free_loop() != other.is_free_loop()) return false;
    const std::vector<Position> moved =
        curve.carry_to(other, curve.is_free_loop() && curve.first_turn() < sharp_);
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

void ShapeMap::carry_rest(const Skin& skin, const Outline& target, Extension::Start faces,
                          Points& positions) const {
  std::deque<Ground> others;
  for (const Face& face : faces_) {
    Grid other = part_of(skin, target.faces, others.size()).grid;
    Points own = positions(face.part.origins, Eigen::all);
    if (face.rim.empty()) stretch_to_box(own, bounding_box(other));
    face.extension->extend(own, faces);
    positions(face.part.origins, Eigen::all) = own;
    others.emplace_back(std::move(other)).settle(face.inner, positions);
  }
  if (!body_.fills_space()) return;

  // A node slides along the reference's plane, which need not be this skin's.
  const Points before = positions;
  sliding_->extend(positions);
  const auto settle_slid = [&](const Ground& other, std::vector<std::uint32_t> nodes) {
    std::erase_if(nodes,
                  [&](Eigen::Index node) { return positions.row(node) == before.row(node); });
    return other.settle(nodes, positions);
  };
  double longest = 0;
  for (std::size_t label = 0; label < target.curves.count; ++label) {
    longest =
        std::max(longest, settle_slid(Ground(part_of(target.edges, target.curves, label).grid),
                                      (*curves_)[label].nodes()));
  }
  for (std::size_t label = 0; label < faces_.size(); ++label) {
    longest = std::max(longest, settle_slid(others[label], faces_[label].inner));
  }
  const BoundingBox box = bounding_box(skin.grid());
  if (longest > 1e-6 * box.longest_extent()) held_->extend(positions, Extension::Start::given);
}

}  // namespace ifc::morph
