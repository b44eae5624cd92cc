#include "model/model_parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "base/options.hpp"
#include "ifc/limits.hpp"

namespace ifc {
namespace {

bool beyond_labels(const ModelInfo& info, double label) {
  const double coarsest = info.levels.front().label;
  const double finest = info.finest_label();
  return lies_outside(label, std::min(coarsest, finest), std::max(coarsest, finest));
}

bool holds(const Places& sorted, std::size_t place) {
  return std::binary_search(sorted.begin(), sorted.end(), place);
}

/// `kept` are places among the trained channels, in order. Adds those of the further derived ones.
void keep_channel_info(ModelInfo& info, Places& kept) {
  const Places trained = kept;
  const auto is_kept = [&](std::size_t channel) { return holds(trained, channel); };
  const auto new_place = [&](std::size_t channel) {
    return static_cast<std::size_t>(std::lower_bound(kept.begin(), kept.end(), channel) -
                                    kept.begin());
  };
  std::erase_if(info.bounds, [&](const ChannelBounds& bounds) {
    return !is_kept(FieldSpace{info}.find(bounds.channel));
  });
  std::vector<DerivedChannel> derived;
  for (DerivedChannel own : info.derived) {
    if (own.channel >= info.channels.size() &&
        std::all_of(own.components.begin(), own.components.end(), is_kept)) {
      kept.push_back(own.channel);
    }
    if (!holds(kept, own.channel)) continue;
    own.channel = new_place(own.channel);
    for (std::size_t& component : own.components) component = new_place(component);
    derived.push_back(std::move(own));
  }
  info.derived = std::move(derived);
  const auto keep = [&](Places& channels) {
    std::erase_if(channels, std::not_fn(is_kept));
    std::transform(channels.begin(), channels.end(), channels.begin(), new_place);
  };
  keep(info.aligned);
  keep(info.logarithmic);
  keep(info.aligned_in_time);
  std::for_each(info.free_signs.begin(), info.free_signs.end(), keep);
  std::erase(info.free_signs, Places());
  info.channels = picked(info.channels, trained);
  for (LevelInfo& level : info.levels) level.rms_error = picked(level.rms_error, trained);
}

}  // namespace

const ModelInfo& Model::info() const { return parts_->info; }

double chosen_label(const ModelInfo& info, const LabelOptions& options, std::string_view prefix) {
  const std::string_view kind = name(info.fidelity_kind);
  std::optional<double> label;
  for_each_field(options, [&](const Field& field, const std::optional<double>& value) {
    if (!value) return;
    if (label || (field.key != kind && &value != &options.label)) {
      fail("this model's levels are labelled by ", kind, ": use ", prefix, kind,
           label ? " alone" : "", ", not ", prefix, field.key);
    }
    label = value;
  });
  return label.value_or(info.finest_label());
}

std::vector<double> spanning_labels(const ModelInfo& info) {
  constexpr std::size_t kMaxLabels = 6;
  std::vector<double> labels(std::min(info.levels.size(), kMaxLabels));
  const std::size_t gaps = std::max<std::size_t>(labels.size() - 1, 1);
  for (std::size_t k = 0; k < labels.size(); ++k)
    labels[k] = info.levels[k * (info.levels.size() - 1) / gaps].label;
  return labels;
}

std::vector<Places> ModelParts::columns(std::size_t nodes) const {
  const Places learned = FieldSpace{info}.learned();
  const std::size_t own_nodes = info.grid.nodes();
  std::vector<Places> result(outputs.size());
  for (std::size_t k = 0, first = 0; k < outputs.size(); ++k) {
    const FieldScale& scale = outputs[k].decoding.scale;
    for (std::size_t c = 0; c < scale.channels(); ++c, first += scale.nodes()) {
      result[k].push_back(learned[first / own_nodes] * nodes + first % own_nodes);
    }
  }
  return result;
}

bool ModelParts::moves(std::size_t channel) const {
  const auto is_aligned = [&](std::size_t own) { return holds(info.aligned, own); };
  const DerivedChannel* derived = FieldSpace{info}.derivation(channel);
  return derived == nullptr
             ? is_aligned(channel)
             : std::any_of(derived->components.begin(), derived->components.end(), is_aligned);
}

double ModelParts::spacing(double label) const {
  const std::string_view kind = name(info.fidelity_kind);
  if (std::isnan(label)) fail("the ", kind, " is not a number");
  if (info.levels.size() == 1) {
    if (!beyond_labels(info, label)) return 1;
    fail("this model was trained on a single level, ", kind, " ", info.finest_label(),
         ", so it cannot predict at ", kind, " ", label, "; train on two or more levels");
  }
  const double spacing = encoding.fidelity.spacing(label);
  // Any coarser, and no solver would still resolve a field.
  constexpr double kCoarsest = 1e3;
  if (!(spacing >= 0 && spacing <= kCoarsest)) {
    fail(kind, " ", label, " is far outside this model's levels, which run from ",
         info.levels.front().label, " to ", info.finest_label());
  }
  if (spacing == 0 && !info.has_limit) {
    fail(
        "this model has no converged limit: its fields keep growing or shrinking as the mesh is "
        "refined; ask for a finite mesh");
  }
  return spacing;
}

std::size_t ModelParts::count_outside(std::span<const double> x) const {
  const std::size_t inputs = info.inputs.size();
  std::size_t count = 0;
  for (std::size_t query = 0; x.size() >= inputs; x = x.subspan(inputs), ++query) {
    bool outside = false;
    for (std::size_t i = 0, column = 0; i < inputs; column += encoding.forms[i++].columns()) {
      outside |= is_untrained(info.inputs[i], x[i], query);
      outside |= info.inputs[i].kind == InputKind::category &&
                 encoding.input_centre[column + word_of(info.inputs[i], x[i])] == 0;
    }
    for (const Constraint& constraint : constraints) outside |= !constraint.admits(x.first(inputs));
    count += outside ? 1 : 0;
  }
  return count;
}

Extrapolation ModelParts::extrapolation(std::span<const double> x, double label) const {
  Extrapolation result{count_outside(x), beyond_labels(info, label)};
  const auto& [posterior, decoding, history] = outputs.front().fitted();
  if (info.outliers.empty() || decoding.whole_term >= posterior.terms.size()) return result;
  const auto& member = posterior.terms[decoding.whole_term].member;
  const std::size_t inputs = info.inputs.size();
  std::array<double, limits::kInputs> buffer{};
  const View scaled{buffer.data(), 1, encoding.columns()};
  const double own_spacing = spacing(label);
  for (std::size_t first = 0; member && first + inputs <= x.size(); first += inputs) {
    encoding.scale_inputs(x.subspan(first, inputs), scaled);
    encoding.drift.align(own_spacing, scaled);
    result.runs_near_outliers += member->is_near_outlier(row_span(scaled, 0), own_spacing) ? 1 : 0;
  }
  return result;
}

bool ModelParts::is_unseen(std::span<const double> scaled, double time) const {
  if (timing) return timing->nearest_seen(scaled, time).excess != 0;
  const BoundingBox box = bounding_box(info.grid);
  return lies_outside(time, box.low[0], box.high[0]);
}

std::size_t ModelParts::count_unseen(std::span<const double> x,
                                     std::span<const double> times) const {
  const std::size_t inputs = info.inputs.size();
  std::array<double, limits::kInputs> scaled;
  std::size_t count = 0;
  for (std::size_t first = 0; first < x.size(); first += inputs) {
    encoding.scale_inputs(x.subspan(first, inputs), {scaled.data(), 1, encoding.columns()});
    for (const double time : times)
      count += is_unseen({scaled.data(), encoding.columns()}, time) ? 1 : 0;
  }
  return count;
}

void ModelParts::keep_channels(const Names& names) {
  const FieldSpace space{info};
  Places kept;
  for (const std::string& name : names) {
    const std::size_t channel = space.find(name);
    if (channel < info.channel_count()) kept.push_back(channel);
    if (const DerivedChannel* derived = space.derivation(channel)) {
      kept.insert(kept.end(), derived->components.begin(), derived->components.end());
    }
  }
  std::sort(kept.begin(), kept.end());
  kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  if (kept.size() == info.channel_count()) return;

  const std::vector<Places> channels = columns(1);
  std::vector<OutputPart> remaining;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    Places own = consecutive_places(channels[k].size());
    std::erase_if(own, [&](std::size_t c) { return !holds(kept, channels[k][c]); });
    if (own.empty()) continue;
    remaining.push_back({std::move(outputs[k].posterior),
                         outputs[k].decoding.select(own, consecutive_places(info.grid.nodes())),
                         outputs[k].history});
  }
  outputs = std::move(remaining);
  Warp moving = warp ? *warp : Warp();
  for (std::size_t k = info.aligned.size(); k-- > 0;) {
    if (!holds(kept, info.aligned[k])) moving.drop_channel(k);
  }
  if (timing && !info.is_series()) timing = std::make_shared<Timing>(timing->with_rates_of(kept));
  keep_channel_info(info, kept);
  warp = info.aligned.empty() ? nullptr : std::make_shared<Warp>(std::move(moving));
  transforms = transforms.select({info, kept, true});
}

void ModelParts::keep_nodes(const Places& nodes, Grid grid) {
  for (OutputPart& part : outputs) {
    part.decoding = part.decoding.select(consecutive_places(part.decoding.scale.channels()), nodes);
  }
  info.grid = std::move(grid);
  transforms = transforms.select({info, consecutive_places(FieldSpace{info}.channels()), false});
}

}  // namespace ifc
