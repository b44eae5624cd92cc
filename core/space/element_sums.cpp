#include "space/element_sums.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <numeric>

#include "kernels/cell_kernels.hpp"
#include "space/quadrature.hpp"
#include "space/subdivision.hpp"

// An element that a plane cuts is divided into straight simplices, and those are clipped. Within
// one, the integrand is a polynomial that is integrated exactly, so the parts always add up.
namespace ifc {
namespace {

using kernels::kCellLanes;
using kernels::Lanes;
using NodeLanes = std::array<Lanes, kMaxElementNodes>;
static_assert(kMaxElementNodes <= kernels::kMaxCellNodes);

/// Shape functions at some points, laid out for the kernels.
struct SampleTable {
  std::size_t count = 0;
  std::vector<double> values, slopes;

  void add(const CellShape& shape, const ShapeValues& functions, double weight = 1) {
    ++count;
    for (const ShapeValue& function : std::span(functions).first(shape.nodes())) {
      values.push_back(weight * function.value);
      slopes.insert(slopes.end(), function.slope.begin(), function.slope.end());
    }
  }
  [[nodiscard]] kernels::CellSamples view() const { return {count, values.data(), slopes.data()}; }
};

SampleTable integration_samples(const CellShape& shape) {
  SampleTable table;
  const bool is_linear = shape.edges.empty();
  if (shape.is_simplex() && (is_linear || shape.dimensions == 3)) {
    // A shape function times the Jacobian is then linear or quintic.
    const double size = shape.dimensions == 3 ? 1.0 / 6 : 1.0 / shape.dimensions;
    for (const auto& [place, weight] : simplex_rule(shape.dimensions, is_linear ? 0 : 2))
      table.add(shape, shape.functions({place[1], place[2], place[3]}), size * weight);
    return table;
  }
  for (const auto& [reference, weight] : gauss_rule(shape))
    table.add(shape, shape.functions(reference), weight);
  return table;
}

std::vector<double> rule_table(std::size_t dimensions, std::size_t s) {
  std::vector<double> table;
  for (const auto& [place, weight] : simplex_rule(dimensions, s)) {
    table.insert(table.end(), place.begin(), place.end());
    table.push_back(weight);
  }
  return table;
}

/// A Subdivision, laid out for the kernels. An undivided cell keeps its own shape functions.
class LatticeTable {
 public:
  LatticeTable(const CellShape& shape, std::size_t n)
      : degree_(!shape.edges.empty() && n == 1  ? 2
                : !shape.is_simplex() && n == 1 ? 1
                                                : 0),
        rule_(rule_table(shape.dimensions, exact_rule_for(shape))),
        section_rule_(rule_table(shape.dimensions - 1, exact_rule_for(shape))) {
    const Subdivision parts(shape, n, degree_);
    for (const ShapeValues& functions : parts.functions) points_.add(shape, functions);
    for (const auto& own : parts.simplices) corners_.insert(corners_.end(), own.begin(), own.end());
    if (n == 1 || shape.edges.empty()) return;
    const std::vector<double> exact = integration_samples(shape).values;
    const double size = std::reduce(exact.begin(), exact.end());
    for (std::size_t j = 0; j < exact.size(); ++j) bias_[j % shape.nodes()] += exact[j] / size;
    const double share = 1 / static_cast<double>(parts.simplices.size() * (shape.dimensions + 1U));
    for (const auto& own : parts.simplices) {
      for (const std::size_t point : std::span(own).first(shape.dimensions + 1U)) {
        for (std::size_t i = 0; i < shape.nodes(); ++i)
          bias_[i] -= share * parts.functions[point][i].value;
      }
    }
  }

  /// The mean of what a quadratic shape function loses by being linear in each piece.
  [[nodiscard]] double bias(std::size_t node) const { return bias_[node]; }

  [[nodiscard]] kernels::CellLattice view() const {
    return {points_.count,
            points_.values.data(),
            corners_.size() / 4,
            corners_.data(),
            degree_,
            {rule_.size() / 5, rule_.data()},
            {section_rule_.size() / 5, section_rule_.data()}};
  }

 private:
  std::size_t degree_;
  SampleTable points_;
  std::vector<std::uint32_t> corners_;
  std::vector<double> rule_, section_rule_;
  std::array<double, kMaxElementNodes> bias_{};
};

/// Elements that wait for a kernel.
struct Batch {
  struct Entry {
    const std::uint32_t* nodes;
    std::uint32_t cell;
    unsigned cuts;
    double factor;
  };
  std::size_t size = 0;
  std::array<Entry, kCellLanes> entries{};

  /// Returns whether it is now full.
  bool add(const Entry& entry) {
    entries[size++] = entry;
    return size == kCellLanes;
  }
};

struct ShapeBatches {
  explicit ShapeBatches(const CellShape& own) : shape(own), samples(integration_samples(own)) {
    for (const ShapeValues& functions : distortion_samples(own)) corners.add(own, functions);
  }

  struct Divided {
    std::size_t n;
    LatticeTable lattice;
    /// Those that one plane cuts, and those that several do, which take longer.
    std::array<Batch, 2> batches = {};
  };

  Divided& divided_in(std::size_t n) {
    for (Divided& known : divided) {
      if (known.n == n) return known;
    }
    return divided.emplace_back(Divided{n, {shape, n}});
  }

  const CellShape& shape;
  SampleTable samples, corners;
  Batch whole, unmeasured;
  std::vector<Divided> divided;
};

bool is_straight(const CellShape& shape) { return shape.is_simplex() && shape.edges.empty(); }

}  // namespace

class ElementSums::Batches {
 public:
  explicit Batches(const Grid& mesh) : mesh_(mesh), dimensions_(mesh.dimensions()) {}

  void start(std::span<double> weights, std::span<const Plane> planes) {
    weights_ = weights;
    planes_ = planes;
  }

  void add(const ElementNodes& element, unsigned cuts, double factor) {
    ShapeBatches& own = batches_of(*element.shape);
    const Batch::Entry entry{element.nodes, element.cell, cuts, factor * facing(element)};
    if (cuts == 0) {
      if (own.whole.add(entry)) sum_whole(own);
    } else if (is_straight(own.shape)) {
      add_divided(own, 1, entry);
    } else if (own.unmeasured.add(entry)) {
      divide(own);
    }
  }

  /// The whole of the elements run[place(i)].
  template <class Place>
  void add(const ElementList::Run& run, std::size_t count, const Place& place) {
    if (run.shape->type != CellType::tetrahedron) {
      for (std::uint32_t i = 0; i < count; ++i) add(run[place(i)], 0, 1);
      return;
    }
    // A tetrahedron's volume takes less time than putting it in a batch.
    const double* points = mesh_.points().data();
    double* weights = weights_.data();
    const bool by_cell = mesh_.cell_centred();
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t* nodes = run.nodes + std::size_t{4} * place(i);
      const auto edge = [&, first = points + std::size_t{3} * nodes[0]](std::size_t j) {
        const double* end = points + std::size_t{3} * nodes[j];
        return Position{end[0] - first[0], end[1] - first[1], end[2] - first[2]};
      };
      const double span = std::abs(inner_product(cross_product(edge(1), edge(2)), edge(3)));
      if (by_cell) {
        weights[run.first_cell + place(i)] += span * (1.0 / 6);
        continue;
      }
      const double quarter = span * (1.0 / 24);
      weights[nodes[0]] += quarter;
      weights[nodes[1]] += quarter;
      weights[nodes[2]] += quarter;
      weights[nodes[3]] += quarter;
    }
  }

  void finish() {
    for (ShapeBatches& own : shapes_) {
      if (own.whole.size > 0) sum_whole(own);
      if (own.unmeasured.size > 0) divide(own);
      for (ShapeBatches::Divided& divided : own.divided) {
        for (Batch& batch : divided.batches) {
          if (batch.size > 0) sum_cut(own, divided.lattice, batch);
        }
      }
    }
  }

 private:
  ShapeBatches& batches_of(const CellShape& shape) {
    if (last_ != nullptr && &last_->shape == &shape) return *last_;
    for (ShapeBatches& own : shapes_) {
      if (&own.shape == &shape) return *(last_ = &own);
    }
    return *(last_ = &shapes_.emplace_back(shape));
  }

  /// A concave polygon's fan sweeps some triangles backwards, and those count as negative.
  [[nodiscard]] double facing(const ElementNodes& element) const {
    if (element.shape->type != CellType::polygon) return 1;
    const auto span = [&](std::size_t a, std::size_t b) {
      const Position first = position_in(mesh_.points(), dimensions_, element.nodes[0]);
      return cross_product(difference(position_in(mesh_.points(), dimensions_, a), first),
                           difference(position_in(mesh_.points(), dimensions_, b), first));
    };
    const auto all = mesh_.cells.nodes_of(element.cell);
    Position normal{};
    for (std::size_t i = 2; i < all.size(); ++i) add_scaled(normal, 1, span(all[i - 1], all[i]));
    return inner_product(normal, span(element.nodes[1], element.nodes[2])) < 0 ? -1 : 1;
  }

  /// Empty lanes get cells of no size.
  kernels::CellBatch gather(const CellShape& shape, const Batch& batch) {
    const std::size_t count = shape.nodes();
    const std::size_t dimensions = dimensions_;
    const double* points = mesh_.points().data();
    if (batch.size < kCellLanes) std::fill_n(positions_.begin(), 3 * count, Lanes{});
    for (std::size_t lane = 0; lane < batch.size; ++lane) {
      const std::uint32_t* nodes = batch.entries[lane].nodes;
      for (std::size_t i = 0; i < count; ++i) {
        const double* point = points + dimensions * nodes[i];
        positions_[3 * i].of[lane] = point[0];
        if (dimensions > 1) positions_[3 * i + 1].of[lane] = point[1];
        if (dimensions > 2) positions_[3 * i + 2].of[lane] = point[2];
      }
    }
    return {batch.size, shape.dimensions, count, positions_.data()};
  }

  /// Empties the batch.
  void scatter(const CellShape& shape, Batch& batch, const NodeLanes& sums) {
    const bool by_cell = mesh_.cell_centred();
    const std::size_t count = shape.nodes();
    double* weights = weights_.data();
    for (std::size_t lane = 0; lane < batch.size; ++lane) {
      const auto [nodes, cell, cuts, factor] = batch.entries[lane];
      if (by_cell) {
        double size = 0;
        for (std::size_t i = 0; i < count; ++i) size += sums[i].of[lane];
        weights[cell] += factor * size;
        continue;
      }
      for (std::size_t i = 0; i < count; ++i) weights[nodes[i]] += factor * sums[i].of[lane];
    }
    batch.size = 0;
  }

  void sum_whole(ShapeBatches& own) {
    const kernels::CellBatch cells = gather(own.shape, own.whole);
    kernels::on_cell_simd(
        [&](auto simd) { simd.integrate(cells, own.samples.view(), whole_.data()); });
    scatter(own.shape, own.whole, whole_);
  }

  void divide(ShapeBatches& own) {
    const kernels::CellBatch cells = gather(own.shape, own.unmeasured);
    Lanes squares{};
    kernels::on_cell_simd(
        [&](auto simd) { simd.measure_distortions(cells, own.corners.view(), squares); });
    own.unmeasured.size = 0;
    for (std::size_t lane = 0; lane < cells.cells; ++lane) {
      add_divided(own, pieces_a_side(own.shape, std::sqrt(squares.of[lane])),
                  own.unmeasured.entries[lane]);
    }
  }

  void add_divided(ShapeBatches& own, std::size_t n, const Batch::Entry& entry) {
    ShapeBatches::Divided& divided = own.divided_in(n);
    Batch& batch = divided.batches[std::has_single_bit(entry.cuts) ? 0 : 1];
    if (batch.add(entry)) sum_cut(own, divided.lattice, batch);
  }

  /// Each lane has the planes that cut its own element, and then some that keep everything.
  kernels::CutPlanes set_planes(const kernels::CellBatch& cells, const Batch& batch) {
    // A batch may also hold the sides that lie in a section, but never beside cells that it cuts.
    const bool is_section = (batch.entries[0].cuts & 1U) != 0 && planes_[0].is_section();
    if (is_section) {
      const Plane& plane = planes_[0];
      for (std::size_t i = 0; i < cells.nodes; ++i) {
        for (double& coordinate : positions_[3 * i + plane.axis].of)
          coordinate = plane.height(coordinate) == 0 ? plane.place : coordinate;
      }
    }
    std::size_t count = 0;
    for (std::size_t lane = 0; lane < batch.size; ++lane) {
      std::size_t k = 0;
      for (unsigned cuts = batch.entries[lane].cuts; cuts != 0; cuts &= cuts - 1, ++k) {
        Lanes* own = &coefficients_[4 * k];
        if (k == count) {
          std::fill_n(own, 3, Lanes{});
          std::fill_n(own[3].of, kCellLanes, -1);
          ++count;
        }
        const Plane& plane = planes_[static_cast<std::size_t>(std::countr_zero(cuts))];
        const double sign = plane.keep == Plane::Keep::above ? -1 : 1;
        own[plane.axis].of[lane] = sign;
        own[3].of[lane] = sign * (positions_[plane.axis].of[lane] - plane.place);
      }
    }
    return {count, coefficients_.data(), is_section};
  }

  void sum_cut(const ShapeBatches& own, const LatticeTable& table, Batch& batch) {
    const kernels::CellBatch cells = gather(own.shape, batch);
    const kernels::CutPlanes planes = set_planes(cells, batch);
    const kernels::CellLattice lattice = table.view();
    scratch_.resize(std::max(scratch_.size(), kernels::kCutScratch * lattice.points));
    kernels::on_cell_simd([&](auto simd) {
      simd.integrate_cut(cells, lattice, planes, scratch_.data(), kept_.data(), all_.data());
    });
    if (planes.is_section) {
      if (!own.shape.edges.empty()) add_bias(table, cells.nodes);
    } else if (!is_straight(own.shape)) {
      add_remainders(own, cells);
    }
    scatter(own.shape, batch, kept_);
  }

  static Lanes total(const NodeLanes& sums, std::size_t nodes) {
    Lanes sizes{};
    for (std::size_t i = 0; i < nodes; ++i) {
      for (std::size_t lane = 0; lane < kCellLanes; ++lane) sizes.of[lane] += sums[i].of[lane];
    }
    return sizes;
  }

  void add_bias(const LatticeTable& table, std::size_t nodes) {
    const Lanes sizes = total(kept_, nodes);
    for (std::size_t i = 0; i < nodes; ++i) {
      for (std::size_t lane = 0; lane < kCellLanes; ++lane)
        kept_[i].of[lane] += sizes.of[lane] * table.bias(i);
    }
  }

  /// What the straight pieces miss of the whole element is shared out by size.
  void add_remainders(const ShapeBatches& own, const kernels::CellBatch& cells) {
    kernels::on_cell_simd(
        [&](auto simd) { simd.integrate(cells, own.samples.view(), whole_.data()); });
    Lanes shares = total(kept_, cells.nodes);
    const Lanes sizes = total(all_, cells.nodes);
    for (std::size_t lane = 0; lane < kCellLanes; ++lane)
      shares.of[lane] = sizes.of[lane] > 0 ? shares.of[lane] / sizes.of[lane] : 0;
    for (std::size_t i = 0; i < cells.nodes; ++i) {
      for (std::size_t lane = 0; lane < kCellLanes; ++lane)
        kept_[i].of[lane] += shares.of[lane] * (whole_[i].of[lane] - all_[i].of[lane]);
    }
  }

  std::array<Lanes, 3 * kMaxElementNodes> positions_{};
  std::array<Lanes, 4 * kernels::kMaxCutPlanes> coefficients_{};
  NodeLanes whole_{}, kept_{}, all_{};
  std::vector<Lanes> scratch_;

  const Grid& mesh_;
  std::size_t dimensions_;
  std::span<double> weights_;
  std::span<const Plane> planes_;
  std::deque<ShapeBatches> shapes_;
  ShapeBatches* last_ = nullptr;
};

ElementSums::ElementSums(const Grid& mesh) : batches_(std::make_unique<Batches>(mesh)) {}
ElementSums::~ElementSums() = default;

void ElementSums::start(std::span<double> weights, std::span<const Plane> planes) {
  batches_->start(weights, planes);
}

void ElementSums::add(const ElementNodes& element, unsigned cuts, double factor) {
  batches_->add(element, cuts, factor);
}

void ElementSums::add(const ElementList::Run& run, std::span<const std::uint32_t> chosen) {
  batches_->add(run, chosen.size(), [chosen](std::uint32_t i) { return chosen[i]; });
}

void ElementSums::add(const ElementList::Run& run) {
  batches_->add(run, run.count, [](std::uint32_t i) { return i; });
}

void ElementSums::finish() { batches_->finish(); }

}  // namespace ifc
