#include "morph/skin.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "space/boundary.hpp"
#include "space/element.hpp"

namespace ifc::morph {
namespace {

/// Items that are joined into groups, pair by pair.
class Partition {
 public:
  explicit Partition(std::size_t items) : parents_(items) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  [[nodiscard]] Labels labels() {
    Labels labels{std::vector<std::uint32_t>(parents_.size())};
    for (std::uint32_t item = 0; item < parents_.size(); ++item) {
      const std::uint32_t first = root(item);
      labels.of[item] =
          first == item ? static_cast<std::uint32_t>(labels.count++) : labels.of[first];
    }
    return labels;
  }

 private:
  std::uint32_t root(std::uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  std::vector<std::uint32_t> parents_;
};

std::size_t count_pieces(const Grid& mesh) {
  Partition nodes(mesh.nodes());
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    const auto own = mesh.cells.nodes_of(cell);
    for (const std::uint32_t node : own) nodes.join(own[0], node);
  }
  return nodes.labels().count;
}

/// For each node, the first that lies in the same place.
std::vector<std::uint32_t> first_in_place(const Grid& mesh) {
  std::vector<std::pair<Position, std::uint32_t>> sorted(mesh.nodes());
  for (std::uint32_t i = 0; i < sorted.size(); ++i) sorted[i] = {node_position(mesh, i), i};
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::uint32_t> first(sorted.size());
  for (std::size_t i = 0, start = 0; i < sorted.size(); ++i) {
    if (sorted[i].first != sorted[start].first) start = i;
    first[sorted[i].second] = sorted[start].second;
  }
  return first;
}

/// One facet's view of a ridge.
struct FacetSide {
  std::array<std::uint32_t, 3> nodes;
  std::uint32_t facet;
  Position inward;  ///< Along the facet, square to the ridge.
};

void add_facet_sides(const Grid& skin, std::uint32_t facet, std::vector<FacetSide>& sides) {
  constexpr std::array<Position, 4> kSquare{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  constexpr std::array<Position, 4> kTriangle{{{0, 0}, {1, 0}, {0, 1}}};
  const auto nodes = skin.cells.nodes_of(facet);
  const Element element(skin, skin.cells, facet, 0);
  const bool is_curved = !element.shape->edges.empty();
  if (element.shape->dimensions == 1) {
    for (std::size_t end = 0; end < 2; ++end) {
      Position inward{};
      add_scaled(inward, end == 0 ? 1 : -1, element.at(kSquare[end]).tangents[0]);
      sides.push_back({{nodes[end], nodes[end], kNone}, facet, inward});
    }
    return;
  }
  const std::size_t corners = is_curved ? element.shape->corners : nodes.size();
  Position normal = cell_normal(skin, skin.cells, facet);
  for (std::size_t i = 0; i < corners; ++i) {
    const std::size_t next = (i + 1) % corners;
    if (nodes[i] == nodes[next]) continue;
    if (is_curved) {
      Position middle{};
      for (const std::size_t end : {i, next}) {
        add_scaled(middle, 0.5, (corners == 3 ? kTriangle : kSquare)[end]);
      }
      const auto tangents = element.at(middle).tangents;
      normal = cross_product(tangents[0], tangents[1]);
    }
    const Position along =
        difference(node_position(skin, nodes[next]), node_position(skin, nodes[i]));
    sides.push_back({{std::min(nodes[i], nodes[next]), std::max(nodes[i], nodes[next]),
                      is_curved ? nodes[corners + i] : kNone},
                     facet,
                     cross_product(normal, along)});
  }
}

constexpr std::size_t kReferenceSamples = 128;
constexpr std::size_t kOwnSamples = 24;
/// A right angle between two facets counts as half the body's width between them.
constexpr double kDirectionCost = 0.125;

struct FacetSample {
  Position place;      ///< From 0 to 1 across the body's box.
  Position direction;  ///< The unit normal of a surface, or tangent of a curve.
  double size = 0;
};

struct PartSample {
  std::vector<FacetSample> facets;
  std::uint64_t sides = 0;
};

FacetSample sample_facet(const Skin& skin, std::size_t facet, const BoundingBox& box) {
  const Element element(skin.grid(), skin.facets(), facet, 0);
  const ElementPoint point = element.at({skin.is_surface() ? 0.4 : 0.5, 0.4});
  const Position span =
      skin.is_surface() ? cell_normal(skin.grid(), skin.facets(), facet) : point.tangents[0];
  FacetSample sample{.size = length_of(span)};
  if (sample.size > 0) add_scaled(sample.direction, 1 / sample.size, span);
  for (std::size_t k = 0; k < 3; ++k) {
    // A nearly flat shell is not stretched into a cube.
    const double width = std::max(box.extent(k), 0.05 * box.longest_extent());
    sample.place[k] = (point.position[k] - (box.low[k] + box.high[k]) / 2) / width;
  }
  return sample;
}

/// At most that many facets of each part, spread evenly over its size.
std::vector<PartSample> sample_parts(const Skin& skin, const Labels& parts, const BoundingBox& box,
                                     std::size_t most) {
  std::vector<PartSample> samples(parts.count);
  for (std::size_t facet = 0; facet < parts.of.size(); ++facet) {
    samples[parts.of[facet]].facets.push_back(sample_facet(skin, facet, box));
    samples[parts.of[facet]].sides = skin.sides(facet);
  }
  for (PartSample& part : samples) {
    if (part.facets.size() <= most) continue;
    double step = 0;
    for (const FacetSample& facet : part.facets) step += facet.size / static_cast<double>(most);
    double due = 0;
    std::erase_if(part.facets, [&](const FacetSample& facet) {
      if ((due -= facet.size) > 0) return true;
      due += step;
      return false;
    });
  }
  return samples;
}

/// The mean over a part's facets of the squared distance to the most alike of the other's.
double unlikeness(const PartSample& part, const PartSample& reference, bool is_oriented) {
  double sum = 0;
  for (const FacetSample& own : part.facets) {
    double least = BoundingBox::kFar;
    for (const FacetSample& other : reference.facets) {
      const double cosine = inner_product(own.direction, other.direction);
      least =
          std::min(least, squared_distance(own.place, other.place) +
                              2 * kDirectionCost * (1 - (is_oriented ? cosine : std::abs(cosine))));
    }
    sum += least;
  }
  return sum / static_cast<double>(part.facets.size());
}

}  // namespace

Body::Body(const Grid& grid)
    : mesh{{grid.point_count()}, grid.points(), grid.cells}, place_of(grid.point_count()) {
  std::iota(place_of.begin(), place_of.end(), 0);
  if (count_pieces(mesh) == 1) return;
  place_of = first_in_place(mesh);
  for (std::uint32_t& node : mesh.cells.nodes) node = place_of[node];
}

bool Body::fills_space() const {
  return cell_dimensions(mesh.cells) == mesh.dimensions() && mesh.dimensions() > 1;
}

Skin::Skin(const Body& body)
    : facets_(extract_cells(body.mesh.coords, body.mesh.dimensions(),
                            body.fills_space() ? boundary(body.mesh) : body.mesh.cells)),
      oriented_(body.fills_space()) {
  find_ridges();
}

Skin::Skin(const Skin& surface, const Labels& labels) {
  Cells edges;
  for (const Ridge& ridge : surface.ridges_) {
    const std::uint64_t own = labels.of[ridge.facet];
    const std::uint64_t other = ridge.other == kNone ? kNone : labels.of[ridge.other];
    if (own == other) continue;
    const bool is_curved = ridge.nodes[2] != kNone;
    edges.add(is_curved ? CellType::quadratic_line : CellType::line,
              std::span(ridge.nodes).first(is_curved ? 3 : 2));
    sides_.push_back(std::min(own, other) << 32U | std::max(own, other));
  }
  facets_ = extract_cells(surface.grid().coords, surface.grid().dimensions(), std::move(edges));
  for (std::uint32_t& origin : facets_.origins) origin = surface.origins()[origin];
  find_ridges();
}

bool Skin::is_surface() const { return !facets().empty() && cell_dimensions(facets()) == 2; }

void Skin::find_ridges() {
  std::vector<FacetSide> sides;
  for (std::uint32_t facet = 0; facet < facets().size(); ++facet) {
    add_facet_sides(grid(), facet, sides);
  }
  std::sort(sides.begin(), sides.end(), [](const FacetSide& a, const FacetSide& b) {
    return std::tie(a.nodes, a.facet) < std::tie(b.nodes, b.facet);
  });
  for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
    while (end < sides.size() && sides[end].nodes == sides[first].nodes) ++end;
    Ridge& ridge = ridges_.emplace_back(Ridge{sides[first].nodes, sides[first].facet});
    ridge.turn = std::numbers::pi;
    if (end - first != 2) continue;
    ridge.other = sides[first + 1].facet;
    const Position& a = sides[first].inward;
    const Position& b = sides[first + 1].inward;
    ridge.turn -= std::atan2(length_of(cross_product(a, b)), inner_product(a, b));
  }
}

Labels Skin::smooth_parts(double sharp) const {
  Partition parts(facets().size());
  for (const Ridge& ridge : ridges_) {
    if (ridge.turn < sharp && sides(ridge.facet) == sides(ridge.other)) {
      parts.join(ridge.facet, ridge.other);
    }
  }
  return parts.labels();
}

Topology Skin::topology() const {
  std::vector<bool> is_corner(grid().nodes());
  for (const Ridge& ridge : ridges_) is_corner[ridge.nodes[0]] = is_corner[ridge.nodes[1]] = true;
  const std::ptrdiff_t corners = std::count(is_corner.begin(), is_corner.end(), true);
  const std::ptrdiff_t count = std::ssize(facets().types);
  return {count_pieces(grid()), corners + (is_surface() ? count - std::ssize(ridges_) : -count)};
}

void Skin::move_to(std::span<const double> points) {
  if (facets().empty()) return;
  const std::size_t dimensions = grid().dimensions();
  for (std::size_t node = 0; node < origins().size(); ++node) {
    std::copy_n(&points[origins()[node] * dimensions], dimensions,
                &facets_.grid.coords[node * dimensions]);
  }
}

std::optional<Labels> match_parts(const Skin& reference, const Labels& reference_parts,
                                  const BoundingBox& reference_box, const Skin& skin,
                                  const Labels& parts, const BoundingBox& box) {
  const auto known = sample_parts(reference, reference_parts, reference_box, kReferenceSamples);
  const auto own = sample_parts(skin, parts, box, kOwnSamples);
  std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
  for (std::uint32_t part = 0; part < own.size(); ++part) {
    for (std::uint32_t label = 0; label < known.size(); ++label) {
      if (own[part].sides != known[label].sides) continue;
      pairs.emplace_back(unlikeness(own[part], known[label], skin.is_oriented()), part, label);
    }
  }
  std::sort(pairs.begin(), pairs.end());

  // A coarse mesh breaks a curved face into several parts, which then share its label.
  const bool may_share = own.size() > known.size();
  std::vector<std::uint32_t> label_of(own.size(), kNone);
  std::vector<bool> taken(known.size());
  for (const auto& [cost, part, label] : pairs) {
    if (label_of[part] != kNone || (taken[label] && !may_share)) continue;
    label_of[part] = label;
    taken[label] = true;
  }
  if (std::count(taken.begin(), taken.end(), false) > 0 ||
      std::count(label_of.begin(), label_of.end(), kNone) > 0) {
    return std::nullopt;
  }
  Labels labels{parts.of, known.size()};
  for (std::uint32_t& label : labels.of) label = label_of[label];
  return labels;
}

ShapeGauge::ShapeGauge(const Skin& skin)
    : locator_(skin.grid()), topology_(skin.topology()), slack_(skin.facets().size()) {
  // A wider turn is a true corner: no mesh draws a circle with fewer than six sides.
  constexpr double kWidestTurn = 1.1;
  // Positions may have been saved with six digits.
  constexpr double kRounding = 2e-5;
  for (const Skin::Ridge& ridge : skin.ridges()) {
    if (ridge.turn > kWidestTurn) continue;
    for (const std::size_t facet : {ridge.facet, ridge.other}) {
      slack_[facet] = std::max(slack_[facet], ridge.turn);
    }
  }
  // The rim of a shell is a curve too, and may bend where the shell is flat.
  std::vector<double> rim_turns(skin.grid().nodes());
  if (skin.is_surface()) {
    const Skin rim(skin, {std::vector<std::uint32_t>(slack_.size()), 1});
    for (const Skin::Ridge& ridge : rim.ridges()) {
      const auto node = std::lower_bound(skin.origins().begin(), skin.origins().end(),
                                         rim.origins()[ridge.nodes[0]]);
      if (ridge.turn <= kWidestTurn) rim_turns[node - skin.origins().begin()] = ridge.turn;
    }
  }
  const BoundingBox whole = bounding_box(skin.grid());
  const double rounding = kRounding * (length_of(whole.low) + length_of(whole.high));
  for (std::size_t facet = 0; facet < slack_.size(); ++facet) {
    BoundingBox box;
    for (const std::size_t node : skin.facets().nodes_of(facet)) {
      box.include(node_position(skin.grid(), node));
      slack_[facet] = std::max(slack_[facet], rim_turns[node]);
    }
    // A chord misses its arc by its length times the turn over 8. This allows for uneven ones.
    slack_[facet] =
        length_of(difference(box.high, box.low)) * (slack_[facet] / 3 + 0.005) + rounding;
  }
}

bool ShapeGauge::fits(const Skin& other) const {
  const auto lies_on_skin = [&](const Skin::Ridge& ridge) {
    const CellPoint foot = locator_.locate(node_position(other.grid(), ridge.nodes[0]));
    return foot.distance <= slack_[foot.cell];
  };
  return other.topology() == topology_ &&
         std::all_of(other.ridges().begin(), other.ridges().end(), lies_on_skin);
}

}  // namespace ifc::morph
