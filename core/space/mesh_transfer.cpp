#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "space/mesh_sampler.hpp"
#include "space/point_tree.hpp"
#include "space/transfer.hpp"

namespace ifc {
namespace {

/// A sparse matrix, each of whose rows is a sum of stencils.
class StencilTable {
 public:
  StencilTable() : blocks_(1) {}

  /// Row i is stencil_of(i).
  template <class StencilOf>
  StencilTable(std::size_t rows, Executor* executor, const StencilOf& stencil_of)
      : blocks_((rows + kBlockRows - 1) / kBlockRows) {
    parallel_for(executor, blocks_.size(), [&](std::size_t b) {
      Block block;
      for (std::size_t row = b * kBlockRows; row < std::min(rows, (b + 1) * kBlockRows); ++row) {
        const Stencil stencil = stencil_of(row);
        if (block.terms.empty()) block.terms.reserve(std::min(rows, kBlockRows) * stencil.size);
        for (std::size_t i = 0; i < stencil.size; ++i)
          block.terms.push_back({stencil.nodes[i], i == 0 ? 1 : stencil.weights[i]});
        block.end_row();
      }
      block.terms.shrink_to_fit();
      blocks_[b] = std::move(block);
    });
  }

  // These are for a table that began empty. Within what is reserved, none makes a heap allocation.
  void reserve(std::size_t rows, std::size_t terms) {
    blocks_[0].sizes.reserve(rows);
    blocks_[0].terms.reserve(terms);
  }
  void add(const Stencil& stencil, double factor) { blocks_[0].add(stencil, factor); }
  void end_row() { blocks_[0].end_row(); }
  void clear() {
    blocks_[0].sizes.clear();
    blocks_[0].terms.clear();
    blocks_[0].row_start = 0;
  }
  [[nodiscard]] std::size_t rows() const { return blocks_[0].sizes.size(); }
  [[nodiscard]] std::size_t terms() const { return blocks_[0].terms.size(); }

  /// Row i goes to target[places[i]], or without places to target[i].
  void apply(const double* source, double* target, const std::uint32_t* places = nullptr) const {
    for (const Block& block : blocks_) {
      const Term* term = block.terms.data();
      for (const std::uint8_t size : block.sizes) {
        const double first = source[term->node];
        double change = 0;
        for (std::size_t i = 1; i < size; ++i) {
          change += term[i].weight * (source[term[i].node] - first);
        }
        (places == nullptr ? *target++ : target[*places++]) = term->weight * first + change;
        term += size;
      }
    }
  }

 private:
  static constexpr std::size_t kBlockRows = 4096;

  struct Term {
    std::uint32_t node = 0;
    double weight = 0;
  };
  struct Block {
    std::vector<std::uint8_t> sizes;
    /// A row's first weight is the sum of them all: the others apply to differences from its node,
    /// which keeps a constant field exact.
    std::vector<Term> terms;
    std::size_t row_start = 0;

    void add(const Stencil& stencil, double factor) {
      if (terms.size() == row_start) terms.push_back({stencil.nodes[0], 0});
      terms[row_start].weight += factor;
      for (std::size_t i = 0; i < stencil.size; ++i) {
        std::size_t same = row_start;
        while (same < terms.size() && terms[same].node != stencil.nodes[i]) ++same;
        if (same == terms.size()) terms.push_back({stencil.nodes[i], 0});
        if (same > row_start) terms[same].weight += factor * stencil.weights[i];
      }
    }
    void end_row() {
      sizes.push_back(static_cast<std::uint8_t>(terms.size() - row_start));
      row_start = terms.size();
    }
  };

  std::vector<Block> blocks_;
};

/// Where the nodes of an output grid lie in the space of a mesh.
class TargetNodes {
 public:
  /// Throws an Error unless they are in the mesh's dimensions and units.
  TargetNodes(const Grid& from, const BoundingBox& box, const Grid& to, Centering centering)
      : to_{to.shape, to.coords},
        centering_(centering),
        axes_(spanned_axes(box, from.dimensions(), to)),
        window_(to.unstructured() ? bounding_box(to) : box) {
    if (axes_.size() != to.dimensions()) {
      fail("the mesh is ", from.dimensions(), "-dimensional and the output grid is ",
           to.dimensions(),
           "-dimensional; give one length or coordinate for each axis of the mesh");
    }
    for (std::size_t k = 0; k < to.extent.size() / 2; ++k) {
      window_.low[axes_[k]] = to.extent[2 * k];
      window_.high[axes_[k]] = to.extent[2 * k + 1];
    }
    if (box.low != box.high && !box.nearly_contains(window_, 1)) {
      fail(to.unstructured() ? "the coords span " : "the output grid spans ",
           describe(window_, from.dimensions()), ", far outside the mesh's ",
           describe(box, from.dimensions()), "; use the same units and origin");
    }
  }

  [[nodiscard]] std::size_t size() const { return to_.nodes(); }
  void move_to(const Grid& to) { to_.coords = to.coords; }

  [[nodiscard]] Position position(std::size_t node) const {
    if (to_.unstructured()) return node_position(to_, node);
    Position position = window_.low;
    for (std::size_t k = axes_.size(); k-- > 0; node /= to_.shape[k]) {
      const std::size_t length = to_.shape[k];
      position[axes_[k]] +=
          window_.extent(axes_[k]) * axis_position(node % length, length, centering_);
    }
    return position;
  }

 private:
  Grid to_;
  Centering centering_;
  std::vector<std::size_t> axes_;
  BoundingBox window_;
};

/// The nodes, box by box of a coarse lattice. A search then finds the last one's part of the mesh
/// still in the cache.
std::vector<MeshNode> sorted_by_place(const TargetNodes& targets) {
  constexpr std::size_t kBoxesAlongAxis = 32;
  BoundingBox box;
  for (std::size_t node = 0; node < targets.size(); ++node) box.include(targets.position(node));
  std::vector<std::uint32_t> boxes(targets.size());
  std::vector<std::uint32_t> starts(kBoxesAlongAxis * kBoxesAlongAxis * kBoxesAlongAxis + 1);
  for (std::size_t node = 0; node < boxes.size(); ++node) {
    const Position position = targets.position(node);
    for (std::size_t k = 0; k < 3; ++k) {
      const double along = box.extent(k) > 0 ? box.fraction(k, position[k]) : 0;
      boxes[node] = boxes[node] * kBoxesAlongAxis +
                    static_cast<std::uint32_t>(along * (kBoxesAlongAxis - 0.5));
    }
    ++starts[boxes[node] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<MeshNode> sorted(boxes.size());
  for (std::uint32_t node = 0; node < boxes.size(); ++node)
    sorted[starts[boxes[node]]++] = {targets.position(node), node};
  return sorted;
}

class FixedMeshTransfer final : public Transfer::Method {
 public:
  FixedMeshTransfer(const Grid& from, const std::vector<MeshNode>& targets, Executor* executor) {
    const std::unique_ptr<MeshSampler> sampler = sample_mesh(from);
    const std::vector<CellLocator::Guess> guesses =
        sampler->locator() != nullptr ? sampler->locator()->guess(targets)
                                      : std::vector(targets.size(), CellLocator::kNoGuess);
    table_ = {targets.size(), executor, [&](std::size_t row) {
                return sampler->at(targets[row].position, MeshSampler::Ask::weights_alone,
                                   guesses[row]);
              }};
    order_.reserve(targets.size());
    for (const MeshNode& target : targets) order_.push_back(target.index);
  }

  void apply(const double* source, double* target, double* /*scratch*/) const override {
    table_.apply(source, target, order_.data());
  }

 private:
  std::vector<std::uint32_t> order_;
  StencilTable table_;
};

class QueryMeshTransfer final : public Transfer::Method {
 public:
  QueryMeshTransfer(const Grid& from, TargetNodes targets, bool moves)
      : from_(from), targets_(std::move(targets)), sampler_(sample_mesh(from)) {
    const std::size_t rows = targets_.size();
    const std::size_t max_terms = moves ? rows * sampler_->max_nodes() : 0;
    values_.reserve(rows, max_terms);
    if (!moves) find_values();
    error_room_ = 4 * std::max(max_terms, values_.terms()) + kMaxErrorTerms;
    errors_.reserve(rows, error_room_ + rows);
  }

  void apply(const double* source, double* target, double* /*scratch*/) const override {
    values_.apply(source, target);
  }

  void estimate_error(const double* source, double* target, double* /*scratch*/) override {
    for (std::size_t node = errors_.rows(); node < targets_.size(); ++node) add_error_row(node);
    errors_.apply(source, target);
  }

  void follow_source() override {
    sampler_->follow_mesh();
    find_values();
  }

  void follow_target(const Grid& to) override {
    targets_.move_to(to);
    find_values();
    error_room_ = 4 * values_.terms() + kMaxErrorTerms;
  }

  [[nodiscard]] std::size_t points_outside() const override { return outside_; }

 private:
  static constexpr std::size_t kDirections = 2;
  static constexpr std::size_t kMaxErrorTerms = (1 + 2 * kDirections) * kMaxElementNodes;

  void find_values() {
    values_.clear();
    errors_.clear();
    outside_ = 0;
    for (std::size_t node = 0; node < targets_.size(); ++node) {
      const Stencil stencil =
          sampler_->at(targets_.position(node), MeshSampler::Ask::whether_outside);
      values_.add(stencil, 1);
      values_.end_row();
      outside_ += stencil.outside ? 1 : 0;
    }
  }

  /// The interpolant I has a kink at each node, as large as what it misses between them. On the
  /// line q + t (p - q) from the point to a node, twice the third difference over t = 0, 1/2,
  /// 1 and 3/2 is that kink. A row sums those of the nodes with the largest w |p - q|^2, weighed by
  /// w.
  void add_error_row(std::size_t node) {
    const Position query = targets_.position(node);
    const Stencil own = sampler_->at(query);
    const auto way_to = [&](std::size_t i) {
      return difference(node_position(from_, own.nodes[i]), query);
    };
    std::array<double, kMaxElementNodes> moments{};
    for (std::size_t i = 0; i < own.size; ++i)
      moments[i] = std::abs(own.weights[i]) * inner_product(way_to(i), way_to(i));
    errors_.add({1, {own.nodes[0]}, {1}}, 0);
    for (std::size_t k = 0; k < kDirections && errors_.terms() + kMaxErrorTerms <= error_room_;
         ++k) {
      const auto i = static_cast<std::size_t>(std::max_element(moments.begin(), moments.end()) -
                                              moments.begin());
      if (!(std::exchange(moments[i], 0) > 0)) break;
      for (const auto [t, factor] : {std::array{0.0, -2.0}, {0.5, 6.0}, {1.0, -6.0}, {1.5, 2.0}}) {
        Position position = query;
        add_scaled(position, t, way_to(i));
        errors_.add(t == 0   ? own
                    : t == 1 ? Stencil{1, {own.nodes[i]}, {1}}
                             : sampler_->at(position),
                    factor * std::abs(own.weights[i]));
      }
    }
    errors_.end_row();
  }

  const Grid& from_;
  TargetNodes targets_;
  std::unique_ptr<MeshSampler> sampler_;
  StencilTable values_;
  StencilTable errors_;         ///< Filled when first needed.
  std::size_t error_room_ = 0;  ///< In terms; about twice what they take.
  std::size_t outside_ = 0;
};

}  // namespace

std::unique_ptr<Transfer::Method> mesh_transfer(const Grid& from, const Grid& to,
                                                Centering centering, Executor* executor) {
  return std::make_unique<FixedMeshTransfer>(
      from, sorted_by_place(TargetNodes(from, bounding_box(from), to, centering)), executor);
}

std::unique_ptr<Transfer::Method> query_mesh_transfer(const Grid& from,
                                                      std::span<const double> extent,
                                                      const Grid& to, Centering centering) {
  const BoundingBox box = extent.empty() ? bounding_box(from) : box_of_extent(extent);
  return std::make_unique<QueryMeshTransfer>(from, TargetNodes(from, box, to, centering),
                                             !extent.empty());
}

}  // namespace ifc
