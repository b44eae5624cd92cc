#include "space/stencil_table.hpp"

namespace ifc {

void StencilTable::Block::add(const Stencil& stencil, double factor) {
  if (terms.size() == row_start) terms.push_back({stencil.nodes[0], 0});
  terms[row_start].weight += factor;
  for (std::size_t i = 0; i < stencil.size; ++i) {
    std::size_t same = row_start;
    while (same < terms.size() && terms[same].node != stencil.nodes[i]) ++same;
    if (same == terms.size()) terms.push_back({stencil.nodes[i], 0});
    if (same > row_start) terms[same].weight += factor * stencil.weights[i];
  }
}

void StencilTable::Block::end_row() {
  sizes.push_back(static_cast<std::uint8_t>(terms.size() - row_start));
  row_start = terms.size();
}

void StencilTable::reserve(std::size_t rows, std::size_t terms) {
  blocks_[0].sizes.reserve(rows);
  blocks_[0].terms.reserve(terms);
}

void StencilTable::clear() {
  blocks_[0].sizes.clear();
  blocks_[0].terms.clear();
  blocks_[0].row_start = 0;
}

void StencilTable::apply(const double* source, double* target, const std::uint32_t* places) const {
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

}  // namespace ifc
