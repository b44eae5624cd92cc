#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "space/mesh_sampler.hpp"
#include "space/patches.hpp"
#include "space/simplex_cut.hpp"

namespace ifc {
namespace {

/// A patch is an element or its part of a side of the box. Nodes without cells have tiles instead.
class MeshPatches final : public Patches {
 public:
  MeshPatches(const Grid& mesh, const BoundingBox& box, bool is_convex)
      : mesh_(mesh), is_convex_(is_convex) {
    const BoundingBox whole = bounding_box(mesh);
    bool is_cut = false;
    for (std::size_t k = 0; k < 3; ++k) {
      // Curved cells may bulge beyond their nodes, so a side at the last of those cuts nothing.
      const bool is_section = box.extent(k) == 0 && !whole.is_flat(k);
      box_.low[k] = is_section || box.low[k] > whole.low[k] ? box.low[k] : -HUGE_VAL;
      box_.high[k] = is_section || box.high[k] < whole.high[k] ? box.high[k] : HUGE_VAL;
      is_cut |= std::isfinite(box_.low[k]) || std::isfinite(box_.high[k]);
    }
    margin_ = 1e-9 * whole.longest_extent();
    if (mesh.cells.empty() && (is_cut || !is_convex)) add_tiles(whole, box);
    if (mesh.cell_centred()) sampler_ = sample_mesh(mesh);
    for_each_piece(mesh.cells, [&](auto cell, auto piece) { add_element(cell, piece, is_cut); });
  }

  void list(const Heights& heights, double floor, std::vector<Candidate>& candidates) override {
    const auto spread = [](const double* values, std::span<const std::uint32_t> nodes) {
      double most = 0;
      for (const std::size_t node : nodes)
        most = std::max(most, std::abs(values[node] - values[nodes[0]]));
      return most;
    };
    for (std::size_t k = 0; k < groups_.size(); ++k) {
      const std::span<const std::uint32_t> nodes = nodes_.nodes_of(k);
      const auto height = [&](std::size_t i) { return heights.sign * heights.values[nodes[i]]; };
      double ceiling = height(0);
      if (sampler_) {
        ceiling += spread(heights.values, nodes);
      } else {
        const CellShape& shape = *groups_[k].shape;
        double bend = 0;
        for (std::size_t i = 1; i < shape.corners; ++i) ceiling = std::max(ceiling, height(i));
        for (std::size_t i = shape.corners; i < nodes.size(); ++i)
          bend = std::max(bend, shape.bend(i, height));
        ceiling += shape.reach() * bend;
      }
      for (std::size_t i = 0; !is_convex_ && i < heights.sources.size(); ++i)
        ceiling += 2 * spread(heights.rows.row(heights.sources[i]), nodes);
      if (!(ceiling > floor)) continue;
      Group& group = groups_[k];
      if (group.end == 0) add_patches(group);
      for (std::size_t patch = group.first; patch < group.end; ++patch)
        candidates.push_back({ceiling, patch});
    }
  }

  std::size_t focus(std::size_t patch, ConstView rows) override {
    constexpr std::size_t kMaxKept = 4096;
    if (lattices_.size() > kMaxKept) lattices_.clear();
    patch_ = patches_[patch];
    if (!mesh_.cells.empty()) element_.emplace(mesh_, mesh_.cells, patch_.cell, patch_.piece);
    rows_ = rows;
    lattice_ = &lattices_[patch];
    reads_ = 0;
    return patch_.region.dimensions;
  }

  bool read(const Position& place, std::span<double> values, Position& /*fractions*/) override {
    // A search starts with the same lattice every time, so its first stencils are kept.
    constexpr std::size_t kLattice = 27;
    if (reads_ == lattice_->size() && reads_ < kLattice)
      lattice_->emplace_back(place, stencil_at(place));
    const bool is_kept = reads_ < lattice_->size() && (*lattice_)[reads_].first == place;
    const Stencil stencil = is_kept ? (*lattice_)[reads_].second : stencil_at(place);
    ++reads_;
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = 0;
      for (std::size_t i = 0; i < stencil.size; ++i)
        values[row] += stencil.weights[i] * rows_(row, stencil.nodes[i]);
    }
    return !stencil.outside;
  }

  [[nodiscard]] Position position(const Position& place) const override {
    return element_ ? element_->position(element_->shape->functions(inner(place))) : inner(place);
  }

  [[nodiscard]] std::size_t degree() const override { return 2; }

  void follow_mesh() override {
    if (!sampler_) return;
    sampler_->follow_mesh();
    lattices_.clear();
  }

 private:
  struct Patch {
    enum class Form { element, side, tile } form = Form::element;
    std::size_t cell = 0, piece = 0;
    /// A side's simplex, or a tile's low and high corner.
    ReferenceSimplex region = {};
  };

  /// Patches that read the same nodes. Those of an element are made when they are first needed.
  struct Group {
    const CellShape* shape = nullptr;
    std::uint32_t cell = 0, piece = 0;
    bool is_cut = false;
    std::size_t first = 0, end = 0;
  };

  [[nodiscard]] bool peaks_inside(const CellShape& shape) const {
    return !is_convex_ || sampler_ || !shape.edges.empty();
  }

  void add_element(std::uint32_t cell, std::uint32_t piece, bool may_be_cut) {
    if (!may_be_cut && !peaks_inside(*find_shape(mesh_.cells.types[cell]))) return;
    const Element element(mesh_, mesh_.cells, cell, piece);
    const BoundingBox bounds = element.bounds();
    bool is_cut = false;
    for (std::size_t k = 0; k < 3; ++k) {
      if (bounds.low[k] > box_.high[k] + margin_ || bounds.high[k] < box_.low[k] - margin_) return;
      is_cut |= bounds.low[k] < box_.low[k] || bounds.high[k] > box_.high[k];
    }
    if (!is_cut && !peaks_inside(*element.shape)) return;
    Stencil read{element.shape->nodes(), element.nodes};
    if (sampler_) read = sampler_->at(element.at(kInsideEveryCell).position);
    nodes_.add({}, std::span(read.nodes).first(read.size));
    groups_.push_back({element.shape, cell, piece, is_cut});
  }

  void add_patches(Group& group) {
    group.first = patches_.size();
    if (peaks_inside(*group.shape))
      patches_.push_back(
          {Patch::Form::element, group.cell, group.piece, {group.shape->dimensions}});
    if (group.is_cut) {
      const Element element(mesh_, mesh_.cells, group.cell, group.piece);
      for (const ReferenceSimplex& side : sides_within(element, box_, margin_))
        patches_.push_back({Patch::Form::side, group.cell, group.piece, side});
    }
    group.end = patches_.size();
  }

  /// About as large as the gaps between the nodes. Convex heights need only those on the sides.
  void add_tiles(const BoundingBox& whole, const BoundingBox& box) {
    sampler_ = sample_mesh(mesh_);
    const double gaps = std::pow(mesh_.nodes(), 1 / static_cast<double>(mesh_.dimensions()));
    const auto tile = [&](const BoundingBox& part) {
      Position counts{1, 1, 1};
      std::size_t dimensions = 0;
      for (std::size_t k = 0; k < 3; ++k) {
        if (!(part.extent(k) > 0)) continue;
        counts[k] = std::ceil(gaps * part.extent(k) / whole.extent(k));
        ++dimensions;
      }
      for (std::size_t n = 0; n < static_cast<std::size_t>(counts[0] * counts[1] * counts[2]);
           ++n) {
        ReferenceSimplex corners{dimensions};
        auto& [low, high, middle, unused] = corners.references;
        for (std::size_t k = 0, rest = n; k < 3; rest /= static_cast<std::size_t>(counts[k++])) {
          const double width = part.extent(k) / counts[k];
          low[k] = part.low[k] + width * std::fmod(static_cast<double>(rest), counts[k]);
          high[k] = low[k] + width;
          middle[k] = low[k] + width / 2;
        }
        const Stencil read = sampler_->at(middle);
        nodes_.add({}, std::span(read.nodes).first(read.size));
        groups_.push_back({.first = patches_.size(), .end = patches_.size() + 1});
        patches_.push_back({Patch::Form::tile, 0, 0, corners});
      }
    };
    if (!is_convex_) return tile(box);
    for (std::size_t k = 0; k < 3; ++k) {
      for (const double side : {box_.low[k], box_.high[k]}) {
        BoundingBox part = box;
        part.low[k] = part.high[k] = side;
        if (std::isfinite(side)) tile(part);
      }
    }
  }

  /// A point's reference coordinates, or in a tile its position. A cube collapses onto a simplex.
  [[nodiscard]] Position inner(const Position& place) const {
    const auto& [dimensions, corners] = patch_.region;
    Position point = corners[0];
    if (patch_.form == Patch::Form::tile) {
      for (std::size_t k = 0, next = 0; k < 3; ++k) {
        if (corners[1][k] > point[k]) point[k] += (corners[1][k] - point[k]) * place[next++];
      }
      return point;
    }
    const Position shares{place[0], place[1] * (1 - place[0]),
                          place[2] * (1 - place[1]) * (1 - place[0])};
    if (patch_.form == Patch::Form::element) {
      const CellShape& shape = *element_->shape;
      return shape.is_simplex()   ? shares
             : shape.corners == 6 ? Position{shares[0], shares[1], place[2]}
                                  : place;
    }
    for (std::size_t i = 0; i < dimensions; ++i)
      add_scaled(point, shares[i], difference(corners[i + 1], corners[0]));
    return point;
  }

  [[nodiscard]] Stencil stencil_at(const Position& place) const {
    if (!element_) {
      // A negative weight continues a plane beyond the nodes.
      Stencil stencil = sampler_->at(inner(place), MeshSampler::Ask::whether_outside);
      for (std::size_t i = 0; i < stencil.size; ++i) stencil.outside |= stencil.weights[i] < -1e-9;
      return stencil;
    }
    const ShapeValues functions = element_->shape->functions(inner(place));
    const Position at = element_->position(functions);
    Stencil stencil =
        sampler_ ? sampler_->at(at) : Stencil{element_->shape->nodes(), element_->nodes};
    for (std::size_t i = 0; !sampler_ && i < stencil.size; ++i)
      stencil.weights[i] = functions[i].value;
    stencil.outside = patch_.form == Patch::Form::element && box_.distance_squared(at) > 0;
    return stencil;
  }

  const Grid& mesh_;
  bool is_convex_;
  BoundingBox box_;  ///< Infinite where it cuts nothing.
  double margin_ = 0;
  std::unique_ptr<MeshSampler> sampler_;  ///< Null where shape functions give the values.

  std::vector<Group> groups_;
  Cells nodes_;  ///< Of each group.
  std::vector<Patch> patches_;

  Patch patch_;
  std::optional<Element> element_;
  ConstView rows_;
  std::map<std::size_t, std::vector<std::pair<Position, Stencil>>> lattices_;
  std::vector<std::pair<Position, Stencil>>* lattice_ = nullptr;
  std::size_t reads_ = 0;
};

}  // namespace

std::unique_ptr<Patches> mesh_patches(const Grid& mesh, const BoundingBox& box, bool is_convex) {
  return std::make_unique<MeshPatches>(mesh, box, is_convex);
}

}  // namespace ifc
