#pragma once

#include <memory>
#include <span>

#include "space/element.hpp"
#include "space/plane.hpp"

namespace ifc {

/// Integrates over a section piece by piece, where the pieces of different cells may coincide or
/// differ in their dimensions. Only those with the most dimensions have any measure.
class SectionPieces {
 public:
  /// The mesh must outlive it.
  explicit SectionPieces(const Grid& mesh);
  ~SectionPieces();

  /// `weights` are zeros. Pieces have at least `fewest` dimensions, and at most `most`.
  void start(std::span<double> weights, std::span<const Plane> planes, std::size_t fewest,
             std::size_t most);
  void add(std::size_t cell, std::size_t piece);
  /// Returns the dimensions of the pieces that counted.
  std::size_t finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ifc
