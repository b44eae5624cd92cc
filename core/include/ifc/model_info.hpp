#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/options.hpp"

namespace ifc {

/// Why a fit ended. A fit in several parts reports the last of these that any part gave.
enum class StopReason {
  converged,        ///< The gradient, or the recent fall of the loss, is within its tolerance.
  no_descent,       ///< The line search found no lower loss.
  iteration_limit,  ///< The iterations ran out.
  not_finite,       ///< The loss or its gradient is not finite.
  running,          ///< The model was taken before the fit had ended.
};

/// "converged", "no further descent", "iteration limit", "loss not finite" or "running".
std::string_view name(StopReason reason);
/// "gpode", "gpode-plain", "ode2" or "gpode-svi".
std::string_view name(ModelKind kind);
/// "mesh", "spacing" or "fidelity".
std::string_view name(FidelityKind kind);
/// "node" or "cell".
std::string_view name(Centering centering);
/// Throws an Error that lists the names.
ModelKind parse_model_kind(std::string_view text);

/// All the training runs with one label.
struct LevelInfo {
  double label = 0;  ///< The mesh, spacing or fidelity.
  std::size_t runs = 0;
  /// The model's error on those runs as they were given, or in a large study on some of them:
  /// |predicted - true| / |true|.
  double relative_error = 0;
  /// Its RMS in physical units, for each channel.
  std::vector<double> rms_error = {};
};

/// A channel that is worked out from others: a vector's magnitude, or a stress's von Mises value.
struct DerivedChannel {
  std::string name;
  /// Its place among the channels. One that the runs lacked comes after them, and only on request.
  std::size_t channel = 0;
  /// The places of a vector's components, or of a stress's normal ones and then its shear ones.
  std::vector<std::size_t> components;
  std::size_t normals = 0;  ///< How many of them are not shear.
};

struct TrainSummary {
  StopReason stop_reason = StopReason::running;
  std::size_t iterations = 0;
  double loss = 0;
  std::uint64_t seed = 0;
  std::vector<std::string> warnings = {};
  /// What was read, derived, left out and assumed.
  std::vector<std::string> notes = {};
};

/// What the other runs say of one that stands apart from them.
enum class Verdict {
  absurd,        ///< No solver means such values.
  contradicted,  ///< By the same inputs on another mesh, or by the runs all round it.
  doubtful,      ///< Nothing tells a failure from a regime that only this run has reached.
};

/// A run that no other bears out. Unless it is absurd, the band near it covers both its values and
/// what the others imply.
struct Outlier {
  std::string source;  ///< Such as "row 3 of x.npy".
  double label = 0;
  std::vector<double> x;
  Verdict verdict = Verdict::absurd;
  /// Set if the prediction follows it, since a regime is the likelier reading.
  bool fitted = false;
};

struct ModelInfo {
  ModelKind kind = ModelKind::gpode;
  std::size_t rank = 0;  ///< K, the number of latent functions; 0 if the fit kept no network.
  std::vector<InputInfo> inputs;
  std::vector<std::string> channels;  ///< Empty without a channel axis.
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<LevelInfo> levels;  ///< Coarse to fine.
  Grid grid;                      ///< The finest trained.
  Centering centering = Centering::node;
  /// Whether there is a converged limit to ask for.
  /// False when the field's size follows a power of the spacing, or there is one level.
  bool has_limit = true;
  /// The order of convergence, where the data determines it.
  std::optional<double> order;
  TrainSummary training;
  /// What the model is made of, a phrase for each part.
  std::vector<std::string> made_of = {};
  /// The options of the fit. A file of format 1 has none.
  std::optional<TrainOptions> options = {};
  /// Tells the training runs from any others. A file of format 1 has none.
  std::optional<std::string> data_digest = {};
  /// In the order of their places.
  std::vector<DerivedChannel> derived = {};
  /// If the shape changes with the inputs, the low and the high end of each axis over all the runs.
  /// The grid then has a shape in the middle of theirs.
  std::vector<double> shape_extent = {};
  /// The tolerance that it was packed to, if it was.
  std::optional<double> packed = {};
  /// The limits that its dataset stated, or the signs that a model of format 2 keeps.
  std::vector<ChannelBounds> bounds = {};
  /// Set if it holds only the surface of a solid: the extremes, such as "max(T)", that lie there.
  std::optional<std::vector<std::string>> surface = {};
  std::vector<Outlier> outliers = {};
  /// The places of the channels whose moving features are aligned by a warp.
  std::vector<std::size_t> aligned = {};
  /// The places of those that are learned as logarithms. They are best plotted so.
  std::vector<std::size_t> logarithmic = {};
  /// Set if a line's features move evenly along the logarithm of its axis.
  bool logarithmic_axis = false;
  /// Groups of channels, by their places, whose common sign is arbitrary, as a mode shape's is.
  std::vector<std::vector<std::size_t>> free_signs = {};
  /// If the runs are series, the finest level's own times. Predictions are at those by default.
  std::vector<double> times = {};
  /// For series and for a line along time: the first and the last time of any run.
  std::vector<double> time_span = {};
  std::string time_unit = {};
  /// The places of the channels whose events are aligned by a warp of time.
  std::vector<std::size_t> aligned_in_time = {};
  /// The constraints on its inputs that its dataset stated.
  std::vector<std::string> where = {};
  /// Those that its runs keep to besides. A query outside either is flagged.
  std::vector<std::string> region = {};
  /// The units and titles that its dataset stated.
  std::vector<Caption> captions = {};

  [[nodiscard]] bool is_series() const { return !times.empty(); }
  [[nodiscard]] bool changes_shape() const { return !shape_extent.empty(); }
  [[nodiscard]] std::size_t channel_count() const { return channels.empty() ? 1 : channels.size(); }
  [[nodiscard]] double finest_label() const { return levels.back().label; }
};

/// What was stated, and otherwise what the names say.
Captions captions_of(const ModelInfo& info);

/// Everything but the grid's coords and cells, as one JSON object.
std::string to_json(const ModelInfo& info);

}  // namespace ifc
