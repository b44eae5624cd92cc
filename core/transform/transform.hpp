#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/stored.hpp"
#include "data/spaces.hpp"
#include "space/wall_matching.hpp"
#include "transform/encoding.hpp"

/// The one list of the transforms that a model file may hold. NAME is the kind() of each, and its
/// file defines load_NAME().
#define IFC_TRANSFORMS(KIND) KIND(walls) KIND(logarithm) KIND(bounds) KIND(derived)

namespace ifc {

/// Rows of (channels, nodes). Every link of the chain keeps that layout, so a derived channel has
/// its place before it has its values.
struct Fields {
  View values;           ///< A row for each run.
  View deviations = {};  ///< Likewise, or no rows.
  View slopes = {};      ///< For one run, a row for each direction; or no rows.
};

/// What a transform may know beside the fields.
struct Frame {
  double spacing = 1;
  std::size_t channels = 1;
  std::size_t nodes = 1;
  bool on_own_nodes = false;  ///< Whether those are the model's, all and in order.

  // The rest is for a transform that is not pointwise.

  /// Of the nodes, as fractions of the model's bounding box.
  std::span<const Position> positions = {};
  /// What the basis gives on the model's own nodes, at each of the transform's levels().
  std::span<const Fields> levels = {};
};

/// What a transform does to a channel.
enum class Effect {
  none,
  values,  ///< It corrects the values, and their errors are taken to stay as they were.
  errors,  ///< It changes the errors too.
};

/// What is left of a model that was cut down.
struct Selection {
  const ModelInfo& info;
  const Places& channels;  ///< Their places before.
  bool has_all_nodes;
};

/// One link of the chain between a model's basis and its answers. It is immutable, works in place
/// on any nodes, and allocates nothing. If pointwise, it keeps the order of a learned channel's
/// values.
class Transform {
 public:
  virtual ~Transform() = default;

  [[nodiscard]] virtual std::string_view kind() const = 0;
  virtual void save(const PartWriter& /*file*/) const {}
  /// Null if nothing is left for it to do.
  [[nodiscard]] virtual std::shared_ptr<const Transform> select(const Selection& kept) const = 0;

  [[nodiscard]] virtual Effect effect(std::size_t channel, double spacing) const = 0;

  /// Whether a node's result depends on the channels at that node alone. Only a chain's first
  /// transform may do otherwise. It is then linear, and reads the fields at these spacings.
  [[nodiscard]] virtual bool is_pointwise() const { return true; }
  [[nodiscard]] virtual std::span<const double> levels(double /*spacing*/) const { return {}; }

  virtual void apply(const Frame& frame, View values) const = 0;
  // These are given the values as they were before apply().
  virtual void map_slopes(const Frame& frame, const double* values, View slopes) const = 0;
  virtual void map_deviations(const Frame& /*frame*/, ConstView /*values*/,
                              View /*deviations*/) const {}

  /// A pointwise transform that leaves the errors may spare a field of floats the way through
  /// double.
  [[nodiscard]] virtual bool takes_floats() const { return false; }
  virtual void apply_to_floats(const Frame& /*frame*/, FloatView /*values*/) const {}
};

/// A model's transforms, in their order.
struct Transforms {
  using Load = std::shared_ptr<const Transform>(const PartReader&, const ModelInfo&,
                                                const Encoding&);
  struct Kind {
    std::string_view name;
    Load* load;
  };
  static constexpr std::size_t kMaxLevels = 3;

  std::vector<std::shared_ptr<const Transform>> list = {};

  /// Those of IFC_TRANSFORMS.
  static std::span<const Kind> kinds();
  /// Those that a description states: its logarithms, its bounds and its derived channels.
  static Transforms stated_by(const ModelInfo& info);
  static Transforms load(const PartReader& file, const ModelInfo& info, const Encoding& encoding,
                         std::span<const Kind> kinds);
  void save(const PartWriter& file) const;
  [[nodiscard]] Transforms select(const Selection& kept) const;

  /// The largest of any.
  [[nodiscard]] Effect effect(std::size_t channel, double spacing) const;
  [[nodiscard]] bool is_pointwise() const { return list.empty() || list[0]->is_pointwise(); }
  [[nodiscard]] std::span<const double> levels(double spacing) const {
    return list.empty() ? std::span<const double>() : list[0]->levels(spacing);
  }

  /// Carries the values, and any deviations and slopes, through those from `first` on. Without
  /// `kSlopes` it passes over slopes, which keeps their code out of the download for predicting.
  template <bool kSlopes = true>
  void apply(const Frame& frame, const Fields& fields, std::size_t first = 0) const {
    for (const auto& transform : std::span(list).subspan(first)) {
      if (fields.deviations.rows > 0)
        transform->map_deviations(frame, fields.values, fields.deviations);
      if (kSlopes && fields.slopes.rows > 0)
        transform->map_slopes(frame, fields.values.data, fields.slopes);
      transform->apply(frame, fields.values);
    }
  }
};

#define IFC_DECLARE_TRANSFORM(name) Transforms::Load load_##name;
IFC_TRANSFORMS(IFC_DECLARE_TRANSFORM)
#undef IFC_DECLARE_TRANSFORM

/// Between the levels, matches nodes by their index from a wall. It needs three levels and a
/// regular grid.
std::shared_ptr<const Transform> make_walls(const ModelInfo& info, const Encoding& encoding,
                                            const WallMatching::Depths& depths);

// These are null where the description has none.

/// Takes the channels that were learned as logarithms back to their values.
std::shared_ptr<const Transform> make_logarithm(const ModelInfo& info);
/// Holds the learned channels within their bounds, or else the derived ones.
std::shared_ptr<const Transform> make_bounds(const ModelInfo& info, bool of_derived);
std::shared_ptr<const Transform> make_derived(std::vector<DerivedChannel> channels);

}  // namespace ifc
