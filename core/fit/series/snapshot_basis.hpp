#pragma once

#include <span>
#include <vector>

#include "ifc/parallel.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// The principal components of fields that come a block at a time and are not kept:
///
///   field = reference + unit amplitudes modes + a small rest
///
/// The modes are orthogonal, with RMS 1. Each run counts by its own size, so that a small one keeps
/// its digits and one that has diverged takes only the few modes that it needs.
class SnapshotBasis {
 public:
  /// Differences below `rounding` are not worth a mode.
  SnapshotBasis(std::vector<double> own_reference, double rounding);

  /// Fills a row of a block from a field, which it overwrites, and gives its size. Threads may call
  /// it at once.
  double normalise(std::span<double> field, std::span<float> row) const;
  /// Takes such rows, which it overwrites. `scale` is the size of their run.
  void add(FloatView block, std::span<const double> sizes, double scale, Executor* executor);
  /// Puts the modes in order, the most important first.
  void finish(Executor* executor);

  // These hold after that.

  /// Of some fields, which are counted as they were added.
  [[nodiscard]] Matrix<double> amplitudes(std::size_t first, std::size_t count) const;
  [[nodiscard]] ConstFloatView modes() const { return {modes_.data(), count_, reference.size()}; }

  std::vector<double> reference;
  double unit = 1;  ///< The size of a typical run.
  /// At each node, the square of the rest over the sum of the amplitudes' squares.
  std::vector<float> left_out;

 private:
  struct Snapshot {
    double size, weight;
    std::vector<float> shares = {};  ///< Of the modes that there were. The others have none.
  };

  void project(FloatView block, std::size_t first_mode, std::span<Snapshot> own,
               Executor* executor);
  bool extend(ConstFloatView rests, std::span<const Snapshot> own, double tolerance,
              Executor* executor);
  void keep_at_most(std::size_t most, Executor* executor);

  double rounding_;
  double least_square_ = 0;  ///< That a new mode must hold, once some have had to go.
  std::size_t count_ = 0;
  std::vector<float> modes_;
  std::vector<Snapshot> snapshots_;
  std::vector<double> scales_;
};

}  // namespace ifc
