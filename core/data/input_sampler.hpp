#pragma once

#include <cstdint>
#include <span>

#include "data/input_space.hpp"
#include "numerics/matrix.hpp"
#include "numerics/random.hpp"

namespace ifc {

/// Scrambled Halton points in the unit cube. Any first few of them are evenly spread.
Matrix<double> even_points(std::size_t count, std::size_t dimensions, std::uint64_t seed);

/// A Latin hypercube in the unit cube. It reaches the ends of each range, where much of a model's
/// error lies.
Matrix<double> latin_points(std::size_t count, std::size_t dimensions);

/// An input at a share of its distribution, from 0 to 1.
double value_at(const InputInfo& input, double share);

/// Evenly spread runs, (count, inputs), under no constraint. A `stretch` above 1 pushes some onto
/// the ranges' ends.
Matrix<double> sample_ranges(std::span<const InputInfo> inputs, std::size_t count,
                             std::uint64_t seed, double stretch = 1);

/// Turns points of the unit cube into runs within a space's constraints. Each equality sets one of
/// its inputs, whatever that one's share.
class InputSampler {
 public:
  /// `for_people` gives values no more digits than tell a thousand of them apart.
  explicit InputSampler(InputSpace space, bool for_people = false);

  [[nodiscard]] const InputSpace& space() const { return space_; }

  /// Fills x. Returns 0 if it is within the constraints, and otherwise how far it is from that.
  double place(std::span<const double> shares, std::span<double> x) const;
  /// The same for each row.
  [[nodiscard]] Matrix<double> runs(ConstView shares) const;

  /// Evenly spread points that give runs within the constraints. Throws an Error if it finds none.
  [[nodiscard]] Matrix<double> shares(std::size_t count, std::uint64_t seed,
                                      double stretch = 1) const;
  [[nodiscard]] Matrix<double> sample(std::size_t count, std::uint64_t seed,
                                      double stretch = 1) const {
    return runs(shares(count, seed, stretch));
  }
  /// Where a model's error is averaged.
  [[nodiscard]] Matrix<double> probes(std::size_t count) const;

  /// Draws one input of such a point again, given all the others. One on an equality stays.
  void redraw(std::span<double> shares, std::size_t input, Random& random) const;

 private:
  void choose_dependents();
  void solve_dependents(std::span<double> x) const;
  void walk_inside(std::span<double> shares, Random& random) const;
  void slice(std::span<double> shares, std::size_t input, Random& random) const;

  InputSpace space_;
  bool for_people_;
  Places equalities_, dependents_;  ///< Each of the first sets one of the second.
  Places free_;                     ///< The other tied inputs.
};

}  // namespace ifc
