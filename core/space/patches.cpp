#include "space/patches.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"
#include "space/mesh_sampler.hpp"
#include "space/simplex_cut.hpp"
#include "space/transfer.hpp"

namespace ifc {
namespace {

/// One axis of a regular grid, in units of its spacing from the first node.
struct CubicAxis {
  /// A spline's weights fall 3.7 times a knot, so one through this many is the whole one's to 1e-6.
  static constexpr std::size_t kWindow = 20;

  std::size_t nodes = 1;
  double margin = 0;  ///< From the ends of the extent to the outer nodes.
  double low = 0, high = 0;
  /// The spline's weights on a window's knots, at every third of an interval.
  Matrix<double> thirds{1, 1};

  CubicAxis() { thirds.fill(1); }

  CubicAxis(std::size_t count, Centering centering, double from, double to) : CubicAxis() {
    if (count == 1) return;
    nodes = count;
    margin = centering == Centering::cell ? 0.5 : 0;
    low = from * length() - margin;
    high = to * length() - margin;
    const std::size_t knots = std::min(nodes, kWindow);
    const Transfer spline({{knots}}, {{3 * knots - 2}}, Centering::node);
    Matrix<double> units(knots, knots), splines(knots, 3 * knots - 2);
    std::vector<double> scratch(spline.scratch_size());
    for (std::size_t k = 0; k < knots; ++k) {
      units(k, k) = 1;
      spline.apply(units.row(k), splines.row(k), scratch);
    }
    kernels::transpose(splines, thirds = {splines.cols(), knots});
  }

  [[nodiscard]] double length() const { return static_cast<double>(nodes) - 1 + 2 * margin; }
  [[nodiscard]] std::size_t samples() const { return nodes == 1 ? 1 : 4; }

  /// The end ones go on to the ends of the extent.
  [[nodiscard]] std::size_t interval_at(double at) const {
    return static_cast<std::size_t>(std::max(std::min(at, static_cast<double>(nodes) - 2), 0.0));
  }
  [[nodiscard]] std::size_t first_interval() const { return interval_at(low); }
  [[nodiscard]] std::size_t last_interval() const { return interval_at(high); }
  [[nodiscard]] std::size_t last_node() const { return std::min(last_interval() + 1, nodes - 1); }

  [[nodiscard]] std::size_t window_of(std::size_t interval) const {
    return std::min(interval + 1 - std::min(interval + 1, kWindow / 2), nodes - thirds.cols());
  }
  [[nodiscard]] ConstView weights_of(std::size_t interval) const {
    return thirds.view().row_range(3 * (interval - window_of(interval)), samples());
  }

  /// How far the spline may rise above its chords near a value at index i of this axis.
  [[nodiscard]] double rise(const double* value, std::size_t i, std::size_t stride,
                            double share) const {
    if (nodes == 1) return 0;
    const double* inner = i == 0 ? value + stride : value - stride;
    const bool is_end = i == 0 || i + 1 == nodes;
    const double* middle = is_end ? inner : value;
    const double bend =
        nodes == 2 ? 0 : std::abs(*(middle - stride) - 2 * *middle + middle[stride]);
    return share * bend + (is_end && margin > 0 ? std::abs(*value - *inner) + bend : 0);
  }

  /// Whether index i has a neighbour on both sides, or the axis is absent.
  [[nodiscard]] bool is_inner(std::size_t i) const {
    return nodes == 1 || (i > 0 && i + 1 < nodes);
  }
};

/// A patch is a cell, numbered as its first node. The grid's axes are the last of three.
class GridPatches final : public Patches {
 public:
  GridPatches(const Grid& grid, Centering centering, const BoundingBox& box, bool is_convex)
      : whole_(bounding_box(grid)), absent_(3 - grid.shape.size()), share_(is_convex ? 0.25 : 0.5) {
    for (std::size_t k = 0; k < grid.shape.size(); ++k) {
      axes_[absent_ + k] = {grid.shape[k], centering, whole_.fraction(k, box.low[k]),
                            whole_.fraction(k, box.high[k])};
    }
    strides_ = {axes_[1].nodes * axes_[2].nodes, axes_[2].nodes, 1};
    ceilings_.resize(axes_[2].nodes);
  }

  void list(const Heights& heights, double floor, std::vector<Candidate>& candidates) override {
    const CubicAxis& a = axes_[0];
    const CubicAxis& b = axes_[1];
    const CubicAxis& c = axes_[2];
    const double sign = heights.sign;
    const double share = share_;
    const std::size_t first = c.first_interval();
    const std::size_t last = c.last_node();
    double* __restrict ceilings = ceilings_.data();
    for (std::size_t i = a.first_interval(); i <= a.last_node(); ++i) {
      for (std::size_t j = b.first_interval(); j <= b.last_node(); ++j) {
        const double* y = heights.values + i * strides_[0] + j * strides_[1];
        // Inner nodes take a loop without branches. An absent axis has no stride, and so no bend.
        const bool is_inner = a.is_inner(i) && b.is_inner(j);
        const std::size_t plain_first = std::max<std::size_t>(first, 1);
        const std::size_t plain_end = is_inner ? std::min(last + 1, c.nodes - 1) : 0;
        const std::size_t sheet = a.nodes > 1 ? strides_[0] : 0;
        const std::size_t line = b.nodes > 1 ? strides_[1] : 0;
        for (std::size_t k = plain_first; k < plain_end; ++k) {
          const auto bend = [&](std::size_t stride) {
            return std::abs((y - stride)[k] + (y + stride)[k] - 2 * y[k]);
          };
          ceilings[k] = sign * y[k] + share * (bend(sheet) + bend(line) + bend(1));
        }
        for (std::size_t k = first; k <= last; ++k) {
          if (k == plain_first && k < plain_end) k = plain_end;
          if (k > last) break;
          ceilings[k] = sign * y[k] + a.rise(y + k, i, strides_[0], share) +
                        b.rise(y + k, j, strides_[1], share) + c.rise(y + k, k, 1, share);
        }
        for (std::size_t k = first; k <= last; ++k) {
          if (ceilings[k] > floor) add_cells_at({i, j, k}, ceilings[k], candidates);
        }
      }
    }
    // Each cell keeps the highest of its corners' ceilings.
    std::sort(candidates.begin(), candidates.end(), [](const Candidate& x, const Candidate& y) {
      return x.patch != y.patch ? x.patch < y.patch : x.ceiling > y.ceiling;
    });
    const auto is_same = [](const Candidate& x, const Candidate& y) { return x.patch == y.patch; };
    candidates.erase(std::unique(candidates.begin(), candidates.end(), is_same), candidates.end());
  }

  /// Reads each row's tensor-product cubic at the thirds of the cell.
  std::size_t focus(std::size_t patch, ConstView rows) override {
    std::array<ConstView, 3> weights;
    std::size_t first = 0;
    std::size_t dimensions = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      const CubicAxis& axis = axes_[k];
      const std::size_t interval = patch / strides_[k] % axis.nodes;
      const auto start = start_[k] = static_cast<double>(interval);
      from_[k] = interval == axis.first_interval() ? axis.low - start : 0;
      to_[k] = interval == axis.last_interval() ? axis.high - start : 1;
      dimensions += to_[k] > from_[k] ? 1 : 0;
      weights[k] = axis.weights_of(interval);
      first += axis.window_of(interval) * strides_[k];
    }
    const auto& [a, b, c] = weights;
    const std::size_t sheet = b.rows * c.rows;
    cubics_.resize(rows.rows * a.rows * sheet);
    std::array<double, 4 * CubicAxis::kWindow> lines;
    std::array<double, 16 * CubicAxis::kWindow> sheets;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      double* cubic = &cubics_[row * a.rows * sheet];
      for (std::size_t i = 0; i < a.cols; ++i) {
        const View own{lines.data(), b.rows, c.cols};
        kernels::multiply(b, {&rows(row, first + i * strides_[0]), b.cols, c.cols, strides_[1]},
                          own);
        kernels::multiply(own, c, {a.cols == 1 ? cubic : &sheets[i * sheet], b.rows, c.rows},
                          {.transpose_b = true});
      }
      if (a.cols > 1) kernels::multiply(a, {sheets.data(), a.cols, sheet}, {cubic, a.rows, sheet});
    }
    return dimensions;
  }

  bool read(const Position& place, std::span<double> values, Position& fractions) override {
    const Position offsets = offsets_of(place);
    std::array<std::array<double, 4>, 3> weights{{{1}, {1}, {1}}};
    for (std::size_t k = absent_; k < 3; ++k) {
      fractions[k - absent_] = fraction(k, offsets[k]);
      if (axes_[k].nodes == 1) continue;
      // Lagrange's cubics on the knots 0 to 3.
      const double t = 3 * offsets[k];
      const double inner = (t - 1) * (t - 2) * (1.0 / 6);
      const double outer = t * (t - 3) / 2;
      weights[k] = {inner * (3 - t), outer * (t - 2), outer * (1 - t), inner * t};
    }
    const double* cubic = cubics_.data();
    const std::size_t last = axes_[2].samples();
    for (double& value : values) {
      double sum = 0;
      for (std::size_t i = 0; i < axes_[0].samples(); ++i) {
        for (std::size_t j = 0; j < axes_[1].samples(); ++j, cubic += last) {
          const auto& w = weights[2];
          sum += weights[0][i] * weights[1][j] *
                 (last == 1
                      ? *cubic
                      : (w[0] * cubic[0] + w[1] * cubic[1]) + (w[2] * cubic[2] + w[3] * cubic[3]));
        }
      }
      value = sum;
    }
    return true;
  }

  [[nodiscard]] Position position(const Position& place) const override {
    const Position offsets = offsets_of(place);
    Position result = whole_.low;
    for (std::size_t k = absent_; k < 3; ++k)
      result[k - absent_] += whole_.extent(k - absent_) * fraction(k, offsets[k]);
    return result;
  }

  [[nodiscard]] std::size_t degree() const override { return 3; }

 private:
  void add_cells_at(const std::array<std::size_t, 3>& node, double ceiling,
                    std::vector<Candidate>& candidates) const {
    for (unsigned corner = 0; corner < 8; ++corner) {
      std::size_t patch = 0;
      bool is_inside = true;
      for (std::size_t k = 0; k < 3 && is_inside; ++k) {
        const std::size_t interval = node[k] - (corner >> k & 1U);
        is_inside = interval >= axes_[k].first_interval() && interval <= axes_[k].last_interval();
        patch += interval * strides_[k];
      }
      if (is_inside) candidates.push_back({ceiling, patch});
    }
  }

  /// From the cell's first node. An axis along which the patch is flat takes no coordinate.
  [[nodiscard]] Position offsets_of(const Position& place) const {
    Position offsets = from_;
    for (std::size_t k = absent_, next = 0; k < 3; ++k) {
      if (to_[k] > from_[k]) offsets[k] += (to_[k] - from_[k]) * place[next++];
    }
    return offsets;
  }

  [[nodiscard]] double fraction(std::size_t k, double offset) const {
    return axes_[k].nodes == 1 ? 0.5 : (start_[k] + offset + axes_[k].margin) / axes_[k].length();
  }

  BoundingBox whole_;
  std::size_t absent_;
  /// Of a second difference. A spline rises by an eighth of it, and a norm's cone by a half.
  double share_;
  std::array<CubicAxis, 3> axes_;
  std::array<std::size_t, 3> strides_{};
  std::vector<double> ceilings_, cubics_;
  Position start_{}, from_{}, to_{};
};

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
        for (std::size_t i = shape.corners; i < nodes.size(); ++i) {
          bend = std::max(
              bend, height(i) - (height(shape.edge_end(i, 0)) + height(shape.edge_end(i, 1))) / 2);
        }
        // As in Element::bulge().
        ceiling += (shape.is_simplex() ? 1.5 : 3) * bend;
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

std::unique_ptr<Patches> make_patches(const Grid& mesh, Centering centering, const BoundingBox& box,
                                      bool is_convex) {
  if (mesh.unstructured()) return std::make_unique<MeshPatches>(mesh, box, is_convex);
  return std::make_unique<GridPatches>(mesh, centering, box, is_convex);
}

}  // namespace ifc
