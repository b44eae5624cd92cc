#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/stored.hpp"
#include "data/spaces.hpp"
#include "kernels/kernels.hpp"
#include "transform/basis_flow.hpp"

namespace ifc {

/// y = s^power (mean + unit weight standardised), with a power and a unit for each channel, and a
/// mean and a weight for each of its nodes.
struct FieldScale {
  std::vector<double> power;
  std::vector<double> unit;
  std::vector<double> mean;
  std::vector<float> weight;

  static FieldScale load(const PartReader& file, std::size_t channels, std::size_t nodes);

  [[nodiscard]] kernels::Units units(std::size_t channel, double spacing) const;
  [[nodiscard]] std::size_t channels() const { return unit.size(); }
  [[nodiscard]] std::size_t nodes() const { return mean.size() / unit.size(); }
};

/// How each entry of a basis follows the fidelity:  B(m) = Phi_m(B(0)), as in IFC-ODE2.
struct BasisMotion {
  std::vector<double> gamma;
  Knots knots;
  /// The arguments of fidelity().
  double order = 1;
  double finest_spacing = 1;

  /// From the numbers "settings", which start with the knots', and the network "gamma".
  static BasisMotion load(const PartReader& file, std::span<const double, 3> knots, double order,
                          double finest_spacing);
};

/// A standardised field is its scores times the basis. A packed one has no rows for the last
/// scores.
struct Basis {
  Matrix<float> rows;  ///< (scores, outputs), where the outputs are the channels times the nodes.
  std::optional<BasisMotion> motion = {};
};

/// The scratch memory of a Basis, which must outlive it.
class BasisEvaluator {
 public:
  explicit BasisEvaluator(const Basis& basis);

  /// The rows at a relative spacing, until the next call. Makes no heap allocation.
  ConstFloatView at(double spacing);

 private:
  const Basis& basis_;
  BasisFlow flow_;
  std::vector<float> cubics_;
  Matrix<float> moved_;
  std::optional<double> moved_to_;
};

/// The first link of a model's chain. It maps scores to some neighbouring outputs in physical
/// units: to whole channels, or to some nodes of one, which its scale then counts as a channel.
struct Decoding {
  FieldScale scale;
  Basis basis;
  /// For each term of the posterior's covariance, the variance at each output that the basis cannot
  /// express, per unit of that term. Empty where there is next to none.
  std::vector<std::vector<float>> left_out = {};
  /// The term, if any, whose part of that is one change of the whole field, and not noise.
  std::size_t whole_term = SIZE_MAX;

  /// All but `left_out`, which needs the number of terms.
  static Decoding load(const PartReader& file, std::size_t channels, std::size_t nodes);
  void load_left_out(const PartReader& file, std::size_t terms);
  void save(const PartWriter& file) const;

  [[nodiscard]] std::size_t outputs() const { return scale.mean.size(); }

  /// Some of its channels, each at some of its nodes.
  [[nodiscard]] Decoding select(const Places& channels, const Places& nodes) const;
};

/// The same for a scale and basis rows that are held apart.
Decoding select_outputs(const FieldScale& scale, ConstFloatView rows, const Places& channels,
                        const Places& nodes);

/// Whether scores stand for a field, or for a change of one, such as a slope or an error.
enum class Decoded { field, change };

/// The scratch memory of a Decoding, which must outlive it. Only the constructor allocates.
class Decoder {
 public:
  /// `columns` says where each channel starts in a row of results: by default, side by side.
  Decoder(const Decoding& decoding, std::size_t batch, Places columns = {});

  [[nodiscard]] const Decoding& decoding() const { return decoding_; }
  [[nodiscard]] const Places& columns() const { return columns_; }

  ConstFloatView basis(double spacing) { return basis_.at(spacing); }

  /// A row of y for each of at most a batch of rows of scores.
  void decode(ConstView scores, double spacing, View y, Decoded what = Decoded::field);
  /// Floats come straight out of the product.
  void decode(ConstView scores, double spacing, FloatView y);

  /// The last step of decode(), for one standardised field.
  void restore(std::span<const float> standardised, double spacing, Decoded what, double* y) const;

 private:
  ConstFloatView narrowed(ConstView scores);

  const Decoding& decoding_;
  Places columns_;
  Matrix<float> scores_, fields_;

  /// Each channel's basis in the order that a single run's product reads it, or none. The cache
  /// delivers one long stream half as fast again as it does many rows at once.
  std::vector<Matrix<float>> panels_;
  BasisEvaluator basis_;
};

/// Takes a decoding's outputs, and fills those of its fusion.
using LinearMap = std::function<void(std::span<const double> field, std::span<double> result)>;

/// A decoding at one spacing and then a linear map, as one decoding with a fixed basis, to
/// (channels, nodes). What goes through it costs nothing in the first one's nodes.
///
/// What the basis leaves out is taken to move as one. Given `magnitudes`, which is the map without
/// cancellation among its terms, it is taken to cancel as much as the basis's last rows do.
Decoding fuse(const Decoding& decoding, double spacing, std::size_t channels, std::size_t nodes,
              const LinearMap& map, const LinearMap& magnitudes = {});

/// Fields of this many nodes at a time stay in the cache.
inline constexpr std::size_t kNodeBlock = 384;

/// Adds the squares of the fields `scores` times `basis`, node by node, to `sums`. `scratch` has a
/// row for each of the scores' rows, and any width.
void add_node_squares(ConstFloatView scores, ConstFloatView basis, FloatView scratch,
                      std::span<float> sums);

}  // namespace ifc
