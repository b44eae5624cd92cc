#include "formats/vtk/faces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "base/message.hpp"

namespace ifc::formats::vtk {
namespace {

/// Cutting a face takes up to the cube of its points, and finding a hull the fourth power.
constexpr std::size_t kMaxFacePoints = 256;
constexpr std::size_t kMaxHullPoints = 64;

/// Of a face's or a cell's size: what is lost by saving its points with six digits.
constexpr double kFlat = 1e-4;

/// Cuts convex corners off a face, which is seen along its mean normal.
class EarCutter {
 public:
  EarCutter(Face face, std::span<const double> points) : face_(std::move(face)), points_(points) {
    for (std::size_t i = 2; i < face_.size(); ++i) add_scaled(normal_, 1, span(0, i - 1, i));
    slack_ = kFlat * inner_product(normal_, normal_) / static_cast<double>(face_.size());
  }

  [[nodiscard]] bool is_done() const { return face_.size() < 3; }

  /// A quad if there is one. A face that crosses itself may have no ear, and loses any corner.
  Quad cut() {
    for (const std::size_t corners : {4, 3}) {
      for (std::size_t first = 0; first < face_.size() && corners <= face_.size(); ++first) {
        if (is_ear(first, corners)) return take(first, corners);
      }
    }
    return take(0, face_.size() == 4 ? 4 : 3);
  }

 private:
  [[nodiscard]] Position span(std::size_t a, std::size_t b, std::size_t c) const {
    const auto at = [&](std::size_t i) { return position_in(points_, 3, face_[i % face_.size()]); };
    return cross_product(difference(at(b), at(a)), difference(at(c), at(a)));
  }

  /// Positive to the left.
  [[nodiscard]] double turn(std::size_t a, std::size_t b, std::size_t c) const {
    return inner_product(normal_, span(a, b, c));
  }

  /// It may have a straight angle, as at a hanging node, but no other node lies in it or on it.
  [[nodiscard]] bool is_ear(std::size_t first, std::size_t corners) const {
    const auto corner = [&](std::size_t i) { return first + i % corners; };
    double area = 0;
    for (std::size_t i = 0; i < corners; ++i) {
      const double own = turn(corner(i), corner(i + 1), corner(i + 2));
      if (own < -slack_) return false;
      area += own / static_cast<double>(corners);
    }
    for (std::size_t other = first + corners; other < first + face_.size(); ++other) {
      std::size_t i = 0;
      while (i < corners && turn(corner(i), corner(i + 1), other) >= -slack_) ++i;
      if (i == corners) return false;
    }
    return area > slack_;
  }

  Quad take(std::size_t first, std::size_t corners) {
    std::rotate(face_.begin(), face_.begin() + static_cast<std::ptrdiff_t>(first), face_.end());
    const Quad ear{face_[0], face_[1], face_[2], face_[corners - 1]};
    face_.erase(face_.begin() + 1, face_.begin() + static_cast<std::ptrdiff_t>(corners - 1));
    return ear;
  }

  Face face_;
  std::span<const double> points_;
  Position normal_{};
  double slack_ = 0;
};

/// The nodes in the plane through `origin`, unless some lie on either side of it.
Face supported_nodes(std::span<const std::uint32_t> nodes, std::span<const double> points,
                     const Position& origin, const Position& normal, double slack) {
  Face face;
  std::array<bool, 2> has_side{};
  for (const std::uint32_t node : nodes) {
    const double height = inner_product(normal, difference(position_in(points, 3, node), origin));
    if (std::abs(height) <= slack) {
      face.push_back(node);
    } else {
      has_side[height > 0 ? 1 : 0] = true;
    }
    if (has_side[0] && has_side[1]) return {};
  }
  return face;
}

void sort_by_angle(Face& face, std::span<const double> points, const Position& normal) {
  Position centre{};
  for (const std::size_t node : face)
    add_scaled(centre, 1 / static_cast<double>(face.size()), position_in(points, 3, node));
  const Position first = difference(position_in(points, 3, face[0]), centre);
  const auto angle = [&](std::size_t node) {
    const Position own = difference(position_in(points, 3, node), centre);
    return std::atan2(inner_product(cross_product(first, own), normal) / length_of(normal),
                      inner_product(first, own));
  };
  std::stable_sort(face.begin(), face.end(), [&](auto a, auto b) { return angle(a) < angle(b); });
}

}  // namespace

void list_face(std::vector<std::uint32_t>& list, std::span<const std::uint32_t> face,
               const std::string& source) {
  if (face.size() > kMaxFacePoints) {
    fail(source, " has a polyhedron with a face of more than ", kMaxFacePoints,
         " points, which is not supported: apply Tetrahedralize in ParaView");
  }
  const std::size_t start = list.size();
  for (const std::uint32_t point : face) {
    if (list.size() == start || (point != list.back() && point != face[0])) list.push_back(point);
  }
  list.size() < start + 3 ? list.resize(start) : list.push_back(face[0]);
}

std::vector<std::uint32_t> list_faces(std::span<const std::uint32_t> stream,
                                      const std::string& source) {
  std::vector<std::uint32_t> list;
  for (std::size_t at = 1; at < stream.size();) {
    const std::size_t size = stream[at++];
    if (size > stream.size() - at)
      fail(source, " is damaged: a face runs past the end of its polyhedron");
    list_face(list, stream.subspan(at, size), source);
    at += size;
  }
  return list;
}

std::vector<std::uint32_t> list_hull(std::span<const std::uint32_t> nodes,
                                     std::span<const double> points, const std::string& source) {
  const auto at = [&](std::size_t i) { return position_in(points, 3, nodes[i]); };
  const std::size_t count = nodes.size() <= kMaxHullPoints ? nodes.size() : 0;
  std::vector<std::uint32_t> list;
  std::set<Face> known;
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t c = 0; c < b; ++c) {
        const Position u = difference(at(b), at(a));
        const Position v = difference(at(c), at(a));
        const Position normal = cross_product(u, v);
        if (!(length_of(normal) > kFlat * length_of(u) * length_of(v))) continue;
        Face face =
            supported_nodes(nodes, points, at(a), normal, kFlat * length_of(normal) * length_of(u));
        if (face.size() < 3 || !known.insert(face).second) continue;
        sort_by_angle(face, points, normal);
        list_face(list, face, source);
      }
    }
  }
  const auto is_listed = [&](auto node) { return std::count(list.begin(), list.end(), node) > 0; };
  if (known.size() < 4 || !std::all_of(nodes.begin(), nodes.end(), is_listed)) {
    fail(source, " has a convex point set that is flat, has points inside it or has more than ",
         kMaxHullPoints, ", which is not supported: apply Tetrahedralize in ParaView");
  }
  return list;
}

// Two faces that are turned alike go along their common edge in opposite directions.
std::vector<Face> turned_alike(std::span<const std::uint32_t> list) {
  struct Edge {
    std::pair<std::uint32_t, std::uint32_t> ends;  ///< The lower first.
    std::size_t face;
    bool rises;
  };
  std::vector<Face> faces;
  std::vector<Edge> edges;
  for (auto start = list.begin(); start != list.end();) {
    const auto end = std::find(start + 1, list.end(), *start);
    for (auto point = start; point != end; ++point)
      edges.push_back({std::minmax(point[0], point[1]), faces.size(), point[0] < point[1]});
    faces.emplace_back(start, end);
    start = end + 1;
  }
  std::sort(edges.begin(), edges.end(), [](auto& a, auto& b) { return a.ends < b.ends; });

  // Sets of 2 face + (1 if it is reversed), which go together.
  std::vector<std::size_t> parents(2 * faces.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](std::size_t item) {
    while (parents[item] != item) item = parents[item] = parents[parents[item]];
    return item;
  };
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i].ends != edges[i - 1].ends) continue;
    const std::size_t a = root(2 * edges[i].face);
    const std::size_t b = root(2 * edges[i - 1].face + (edges[i].rises == edges[i - 1].rises));
    if (a / 2 == b / 2) continue;
    parents[a] = b;
    parents[a ^ 1U] = b ^ 1U;
  }
  for (std::size_t face = 0; face < faces.size(); ++face) {
    if (root(2 * face) % 2 == 1) std::reverse(faces[face].begin(), faces[face].end());
  }
  return faces;
}

void cut_face(Face face, std::span<const double> points, std::vector<Quad>& pieces) {
  std::rotate(face.begin(), std::min_element(face.begin(), face.end()), face.end());
  const bool is_reversed = face[1] > face.back();
  if (is_reversed) std::reverse(face.begin() + 1, face.end());
  for (EarCutter cutter(std::move(face), points); !cutter.is_done();) {
    const auto [a, b, c, d] = cutter.cut();
    pieces.push_back(is_reversed ? Quad{b, a, d, c} : Quad{a, b, c, d});
  }
}

}  // namespace ifc::formats::vtk
