#include "space/clip.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>

#include "space/boundary.hpp"
#include "space/element_sums.hpp"
#include "space/quadrature.hpp"
#include "space/section_pieces.hpp"

// This sorts the elements by what the box does to them, and leaves the integrals to ElementSums.
// Only where a section touches cells in ways that may count twice is it taken apart into pieces.
namespace ifc {
namespace {

/// For each plane, a bit for whether something reaches its lower side, and one for its upper side.
using Reach = std::uint16_t;
constexpr unsigned kUpperBits = 8;

/// A side of a cell that lies in a section.
struct SideInPlane {
  const CellShape* shape = nullptr;
  std::array<std::uint32_t, 9> nodes{};
  ElementNodes element{};
  bool is_above = false;  ///< Whether its cell is.
  std::array<std::uint32_t, 4> sorted_corners{};
  double share = 1;
};

struct SideShape {
  const CellShape* shape;
  std::vector<std::size_t> places;
  std::uint32_t mask = 0;  ///< A bit for each of the places.
};

}  // namespace

class Clipper::State {
 public:
  explicit State(const Grid& mesh)
      : mesh_(mesh), dimensions_(mesh.dimensions()), elements_(mesh), sums_(mesh), pieces_(mesh) {
    std::vector<bool> seen(mesh.point_count());
    for (const ElementList::Run& run : elements_.runs) {
      const CellShape& shape = *run.shape;
      reach_ = std::max(reach_, shape.reach());
      for (std::uint32_t e = 0; e < run.count && !shape.edges.empty(); ++e) {
        const std::uint32_t* nodes = run[e].nodes;
        if (!shape.centres.empty()) with_centres_.push_back(run[e]);
        for (std::size_t i = shape.corners; i < shape.first_centre(); ++i) {
          if (seen[nodes[i]]) continue;
          seen[nodes[i]] = true;
          edges_.push_back({dimensions_ * nodes[i], dimensions_ * nodes[shape.edge_end(i, 0)],
                            dimensions_ * nodes[shape.edge_end(i, 1)]});
        }
      }
    }
  }

  void weigh(const BoundingBox& whole, const BoundingBox& box, std::span<double> weights) {
    std::fill(weights.begin(), weights.end(), 0);
    set_planes(whole, box);
    sums_.start(weights, planes_);
    if (planes_.empty()) {
      for (const ElementList::Run& run : elements_.runs) sums_.add(run);
      return sums_.finish();
    }
    find_reaches();
    near_.clear();
    for (const ElementList::Run& run : elements_.runs)
      run.shape->corners == 4 ? sort_run<4>(run) : sort_run<0>(run);
    if (sections_ > 0) return add_section(weights);
    for (const ElementNodes& element : near_) add_within_sides(element);
    sums_.finish();
  }

 private:
  /// The sections come first.
  void set_planes(const BoundingBox& whole, const BoundingBox& box) {
    planes_.clear();
    sections_ = free_axes_ = 0;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      if (whole.is_flat(k)) continue;
      if (box.extent(k) == 0) {
        planes_.insert(planes_.begin(),
                       {k, box.low[k], Plane::Keep::on, kSideMargin * whole.extent(k)});
        ++sections_;
        continue;
      }
      ++free_axes_;
      // Curved cells may bulge beyond their nodes, so a side at the last of those cuts nothing.
      if (box.low[k] > whole.low[k]) planes_.push_back({k, box.low[k], Plane::Keep::above});
      if (box.high[k] < whole.high[k]) planes_.push_back({k, box.high[k], Plane::Keep::below});
    }
  }

  [[nodiscard]] const double* coordinates(std::size_t axis) const { return &mesh_.points()[axis]; }

  /// Of each point, with room for the most that any cell at it can bulge.
  void find_reaches() {
    reaches_.assign(mesh_.point_count(), 0);
    kept_bits_ = dropped_bits_ = 0;
    for (std::size_t first = 0, count = 1; first < planes_.size(); first += count) {
      const std::size_t axis = planes_[first].axis;
      count = first + 1 < planes_.size() && planes_[first + 1].axis == axis ? 2 : 1;
      const double room = planes_[first].tolerance + largest_bulge(axis);
      const double start = planes_[first].place;
      const double end = planes_[first + count - 1].place;
      const unsigned start_bit = 1U << first;
      const unsigned end_bit = start_bit << (count - 1);
      // What a point reaches, by a bit for each of the bounds that it is past.
      const std::array bounds{start - room, start + room, end - room, end + room};
      std::array<Reach, 16> table{};
      for (unsigned past = 0; past < table.size(); ++past) {
        table[past] = static_cast<Reach>(
            ((past & 1U) * start_bit | (past >> 2U & 1U) * end_bit) << kUpperBits |
            (~past >> 1U & 1U) * start_bit | (~past >> 3U & 1U) * end_bit);
      }
      const double* x = coordinates(axis);
      for (std::size_t i = 0, j = 0; i < reaches_.size(); ++i, j += dimensions_) {
        reaches_[i] |= table[static_cast<unsigned>(x[j] >= bounds[0]) +
                             2 * static_cast<unsigned>(x[j] > bounds[1]) +
                             4 * static_cast<unsigned>(x[j] >= bounds[2]) +
                             8 * static_cast<unsigned>(x[j] > bounds[3])];
      }
    }
    for (std::size_t k = 0; k < planes_.size(); ++k) {
      (planes_[k].keep == Plane::Keep::above ? dropped_bits_ : kept_bits_) |= 1U << k;
      (planes_[k].keep == Plane::Keep::below ? dropped_bits_ : kept_bits_) |= 1U
                                                                              << (k + kUpperBits);
    }
  }

  /// Along one axis, as in Element::bounds().
  [[nodiscard]] double largest_bulge(std::size_t axis) const {
    const double* x = coordinates(axis);
    double bend = 0;
    for (const auto& [middle, a, b] : edges_)
      bend = std::max(bend, std::abs(2 * x[middle] - x[a] - x[b]));
    for (const ElementNodes& element : with_centres_) {
      const auto at = [&](std::size_t i) { return x[dimensions_ * element.nodes[i]]; };
      for (std::size_t i = element.shape->first_centre(); i < element.shape->nodes(); ++i)
        bend = std::max(bend, 2 * std::abs(element.shape->bend(i, at)));
    }
    return reach_ * bend / 2;
  }

  /// Adds the elements that lie well inside the box, and lists those near a plane. `kCorners` is
  /// their number of corners, or 0 for any.
  template <std::size_t kCorners>
  void sort_run(const ElementList::Run& run) {
    constexpr std::uint32_t kBlock = 512;
    const std::size_t corners = kCorners > 0 ? kCorners : run.shape->corners;
    const std::size_t stride = run.shape->nodes();
    const Reach* reaches = reaches_.data();
    const unsigned kept = kept_bits_;
    const unsigned dropped = sections_ > 0 ? kept : dropped_bits_;
    std::array<std::uint32_t, kBlock> inside, near;
    for (std::uint32_t first = 0; first < run.count; first += kBlock) {
      std::size_t insides = 0;
      std::size_t nears = 0;
      // Meshers leave cells in no useful order, so this has no branch that depends on one.
      for (std::uint32_t e = first, end = std::min(run.count, first + kBlock); e < end; ++e) {
        const std::uint32_t* nodes = run.nodes + stride * e;
        unsigned reach = 0;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < corners; ++i) reach |= reaches[nodes[i]];
        const auto is_inside = static_cast<std::size_t>((reach & dropped) == 0);
        inside[insides] = near[nears] = e;
        insides += is_inside;
        nears += static_cast<std::size_t>((reach & kept) == kept) - is_inside;
      }
      sums_.add(run, std::span(inside).first(insides));
      for (const std::uint32_t e : std::span(near).first(nears)) near_.push_back(run[e]);
    }
  }

  /// Along one axis, as Element::bounds().
  [[nodiscard]] std::pair<double, double> span_of(const ElementNodes& element,
                                                  std::size_t axis) const {
    const CellShape& shape = *element.shape;
    const auto x = [&, all = coordinates(axis)](std::size_t i) {
      return all[dimensions_ * element.nodes[i]];
    };
    double low = x(0);
    double high = low;
    for (std::size_t i = 1; i < shape.corners; ++i) {
      low = std::min(low, x(i));
      high = std::max(high, x(i));
    }
    double down = 0;
    double up = 0;
    for (std::size_t i = shape.corners; i < shape.nodes(); ++i) {
      const double bend = shape.bend(i, x);
      down = std::min(down, bend);
      up = std::max(up, bend);
    }
    return {low + shape.reach() * down, high + shape.reach() * up};
  }

  /// A bit for each plane from `first` on that cuts the element, or nothing if one drops it.
  [[nodiscard]] std::optional<unsigned> cuts_of(const ElementNodes& element,
                                                std::size_t first) const {
    unsigned reach = 0;
    for (std::size_t i = 0; i < element.shape->corners; ++i) reach |= reaches_[element.nodes[i]];
    if ((reach & kept_bits_) != kept_bits_) return std::nullopt;
    unsigned near = (reach & reach >> kUpperBits) >> first << first;
    // The corners tell all but whether a plane only touches it, which does a solid no harm.
    if (edges_.empty() && element.shape->dimensions == 3) return near;
    unsigned cuts = 0;
    for (; near != 0; near &= near - 1) {
      const auto k = static_cast<std::size_t>(std::countr_zero(near));
      const auto [low, high] = span_of(element, planes_[k].axis);
      if (planes_[k].keeps_none(low, high)) return std::nullopt;
      if (!planes_[k].keeps_all(low, high)) cuts |= 1U << k;
    }
    return cuts;
  }

  /// Of an element that lies in any section.
  void add_within_sides(const ElementNodes& element, double factor = 1) {
    if (const auto cuts = cuts_of(element, sections_)) sums_.add(element, *cuts, factor);
  }

  [[nodiscard]] std::size_t piece_of(const ElementNodes& element) const {
    if (!has_pieces(element.shape->type)) return 0;
    const auto all = mesh_.cells.nodes_of(element.cell);
    if (element.shape->type == CellType::polyhedron) return (element.nodes - all.data()) / 5;
    return std::search(all.begin() + 1, all.end(), element.nodes + 1, element.nodes + 3) -
           (all.begin() + 1);
  }

  /// A section's tolerance is the same for all cells, so that neighbours agree, and swallows none.
  void narrow_tolerance(Plane& plane) const {
    constexpr double kShareOfCell = 0.01;
    double tolerance = plane.tolerance;
    for (const ElementNodes& near : near_) {
      const auto [low, high] = span_of(near, plane.axis);
      if (kShareOfCell * (high - low) >= tolerance || plane.keeps_none(low, high)) continue;
      // A shell's cell that lies in the plane has no depth across it, yet it has a width.
      const Element element(mesh_, mesh_.cells, near.cell, piece_of(near));
      double width = stretch(element.at(kInsideEveryCell).tangents, near.shape->dimensions);
      for (std::size_t k = 1; k < near.shape->dimensions; ++k)
        width /= element.bounds().longest_extent();
      tolerance = std::min(tolerance, kShareOfCell * std::max(high - low, width));
    }
    plane.tolerance = tolerance;
  }

  void add_section(std::span<double> weights) {
    for (Plane& plane : std::span(planes_).first(sections_)) narrow_tolerance(plane);
    const std::size_t own = cell_dimensions(mesh_.cells);
    const unsigned section_bits = (1U << sections_) - 1;
    crossed_.clear();
    touched_.clear();
    sides_.clear();
    for (const ElementNodes& element : near_) {
      const std::optional<unsigned> cuts = cuts_of(element, 0);
      if (!cuts) continue;
      if ((*cuts & section_bits) == 0) {
        if (own <= free_axes_) sums_.add(element, *cuts);
      } else if (sections_ > 1) {
        touched_.push_back(element);
      } else {
        sort_by_contact(element, *cuts);
      }
    }
    // Beside cells that lie in the section, those that cross it have no measure.
    sums_.finish();
    if (own <= free_axes_ &&
        std::any_of(weights.begin(), weights.end(), [](double weight) { return weight != 0; }))
      return;

    share_sides();
    const std::size_t fewest = own - std::min(own, sections_);
    pieces_.start(weights, planes_, fewest, free_axes_);
    for (const ElementNodes& element : touched_) pieces_.add(element.cell, piece_of(element));
    if (pieces_.finish() > fewest) return;
    for (const auto& [element, cuts] : crossed_) sums_.add(element, cuts);
    for (const SideInPlane& side : sides_)
      add_within_sides({side.shape, side.nodes.data(), side.element.cell}, side.share);
    sums_.finish();
  }

  /// The one section crosses the element, holds just one of its sides, or else touches it.
  void sort_by_contact(const ElementNodes& element, unsigned cuts) {
    const CellShape& shape = *element.shape;
    const double* x = coordinates(planes_[0].axis);
    std::uint32_t on = 0, above = 0, below = 0;
    std::array<double, kMaxElementNodes> heights;
    for (std::size_t i = 0; i < shape.nodes(); ++i) {
      double height = heights[i] = planes_[0].height(x[dimensions_ * element.nodes[i]]);
      on |= static_cast<std::uint32_t>(height == 0) << i;
      // An edge stays between its ends and the point where their tangents meet.
      if (i >= shape.corners) height += shape.bend(i, [&](std::size_t j) { return heights[j]; });
      above |= static_cast<std::uint32_t>(height > 0) << i;
      below |= static_cast<std::uint32_t>(height < 0) << i;
    }
    const bool is_beside = (above == 0) != (below == 0);
    const std::uint32_t corners_on = on & ((1U << shape.corners) - 1);
    if (corners_on == 0 || std::popcount(corners_on) < shape.dimensions) {
      // A wall is touched by far more cells than have a side in it.
      if (corners_on == 0 || !is_beside) crossed_.emplace_back(element, cuts);
      return;
    }
    if (is_beside && shape.dimensions > 1 && !has_pieces(shape.type)) {
      for (const SideShape& own : side_shapes(element)) {
        if (own.mask != on) continue;
        SideInPlane& side = sides_.emplace_back(SideInPlane{own.shape, {}, element, below == 0});
        for (std::size_t i = 0; i < own.places.size(); ++i)
          side.nodes[i] = element.nodes[own.places[i]];
        return;
      }
    }
    touched_.push_back(element);
  }

  const std::vector<SideShape>& side_shapes(const ElementNodes& element) {
    std::vector<SideShape>& shapes = side_shapes_[element.shape];
    if (!shapes.empty()) return shapes;
    for (std::vector<std::size_t>& places : sides_of(mesh_.cells, element.cell)) {
      const CellType type = complete_side(*element.shape, places);
      SideShape& side = shapes.emplace_back(SideShape{find_shape(type), places});
      for (const std::size_t place : places) side.mask |= 1U << place;
    }
    return shapes;
  }

  /// A side that two cells have counts half for each. Lone ones count in full if nothing can lie
  /// against them, and are otherwise matched piece by piece.
  void share_sides() {
    const auto lone_sides_stand = [&] {
      std::array<bool, 2> faced{};
      for (const SideInPlane& side : sides_) faced[side.is_above ? 1 : 0] |= side.share == 1;
      return touched_.empty() && !(faced[0] && faced[1]);
    };
    if (lone_sides_stand()) return;
    for (SideInPlane& side : sides_) {
      std::copy_n(side.nodes.begin(), side.shape->corners, side.sorted_corners.begin());
      std::sort(side.sorted_corners.begin(), side.sorted_corners.end());
    }
    std::sort(sides_.begin(), sides_.end(), [](const SideInPlane& a, const SideInPlane& b) {
      return a.sorted_corners < b.sorted_corners;
    });
    for (std::size_t first = 0, end = 0; first < sides_.size(); first = end) {
      while (end < sides_.size() && sides_[end].sorted_corners == sides_[first].sorted_corners)
        ++end;
      for (std::size_t i = first; i < end; ++i)
        sides_[i].share = 1 / static_cast<double>(end - first);
    }
    if (lone_sides_stand()) return;
    std::erase_if(sides_, [&](const SideInPlane& side) {
      if (side.share == 1) touched_.push_back(side.element);
      return side.share == 1;
    });
  }

  const Grid& mesh_;
  std::size_t dimensions_;
  ElementList elements_;
  /// Where each node on an edge, and that edge's ends, start among the coordinates.
  std::vector<std::array<std::size_t, 3>> edges_;
  std::vector<ElementNodes> with_centres_;
  double reach_ = 0;  ///< The largest of its shapes'.
  ElementSums sums_;
  SectionPieces pieces_;

  std::vector<Plane> planes_;
  std::size_t sections_ = 0;
  std::size_t free_axes_ = 0;
  std::vector<Reach> reaches_;
  /// The sides of the planes that an element must reach, and those that it is cut at.
  unsigned kept_bits_ = 0, dropped_bits_ = 0;

  std::vector<ElementNodes> near_, touched_;
  std::vector<std::pair<ElementNodes, unsigned>> crossed_;  ///< With the planes that cut each.
  std::vector<SideInPlane> sides_;
  std::map<const CellShape*, std::vector<SideShape>> side_shapes_;
};

Clipper::Clipper(const Grid& mesh) : state_(std::make_unique<State>(mesh)) {}
Clipper::~Clipper() = default;

void Clipper::weigh(const BoundingBox& whole, const BoundingBox& box, std::span<double> weights) {
  state_->weigh(whole, box, weights);
}

}  // namespace ifc
