#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ifc/parallel.hpp"
#include "space/stencil.hpp"

namespace ifc {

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
        block.add(stencil_of(row), 1);
        block.end_row();
      }
      block.terms.shrink_to_fit();
      blocks_[b] = std::move(block);
    });
  }

  // These are for a table that began empty. Within what is reserved, none makes a heap allocation.
  void reserve(std::size_t rows, std::size_t terms);
  void add(const Stencil& stencil, double factor) { blocks_[0].add(stencil, factor); }
  void end_row() { blocks_[0].end_row(); }
  void clear();
  [[nodiscard]] std::size_t rows() const { return blocks_[0].sizes.size(); }
  [[nodiscard]] std::size_t terms() const { return blocks_[0].terms.size(); }

  /// Row i goes to target[places[i]], or without places to target[i].
  void apply(const double* source, double* target, const std::uint32_t* places = nullptr) const;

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

    void add(const Stencil& stencil, double factor);
    void end_row();
  };

  std::vector<Block> blocks_;
};

}  // namespace ifc
