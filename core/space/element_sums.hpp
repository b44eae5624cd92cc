#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "space/element_list.hpp"
#include "space/plane.hpp"

namespace ifc {

/// Adds up the integrals of the shape functions over elements, or over what some planes keep of
/// them, several at a time. It allocates only when it first meets a shape or a way to divide one.
class ElementSums {
 public:
  /// The mesh must outlive it, and its points may move between one finish() and the next start().
  explicit ElementSums(const Grid& mesh);
  ~ElementSums();

  /// Until finish(), sums go to `weights`, which has one for each of the mesh's values. Of the
  /// planes, only the first may be a section, and it must not hold a side of an element that it
  /// cuts.
  void start(std::span<double> weights, std::span<const Plane> planes = {});
  /// `cuts` has a bit for each plane that cuts the element. Its nodes must last until finish().
  void add(const ElementNodes& element, unsigned cuts, double factor = 1);
  /// Those of a run, whole.
  void add(const ElementList::Run& run, std::span<const std::uint32_t> chosen);
  void add(const ElementList::Run& run);
  void finish();

 private:
  class Batches;
  std::unique_ptr<Batches> batches_;
};

}  // namespace ifc
