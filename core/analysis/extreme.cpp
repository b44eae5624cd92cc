#include "analysis/extreme.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/draws.hpp"
#include "analysis/region.hpp"

namespace ifc {
namespace {

/// Rows of (channels, nodes), as one row for each channel of each.
ConstView by_channel(ConstView rows, std::size_t nodes) {
  return {rows.data, rows.rows * rows.cols / nodes, nodes};
}

/// The frame of a single point of a field.
Frame frame_at(Frame frame, const Position& fractions) {
  frame.nodes = 1;
  frame.on_own_nodes = false;
  frame.positions = {&fractions, 1};
  return frame;
}

}  // namespace

Extreme::Extreme(const ModelParts& model, std::size_t channel, double sign, const BoundingBox& box)
    : model_(model), channel_(channel), sign_(sign), box_(box), sources_{channel} {
  const FieldSpace space{model.info};
  if (const DerivedChannel* derived = space.derivation(channel)) sources_ = derived->components;
  point_.resize(space.channels());
  is_whole_ =
      std::none_of(box.low.begin(), box.low.end(), [](double side) { return std::isfinite(side); });
  if (!model.shape) cover(model.info.grid);
}

void Extreme::cover(const Grid& mesh) {
  nodes_ = region_nodes(mesh, model_.info.centering, box_);
  // A learned channel rises with what is interpolated, and a derived one is a norm of it.
  const auto is_altered = [&](std::size_t source) {
    return model_.transforms.effect(source, 1) != Effect::none;
  };
  const bool is_convex = sources_[0] == channel_ ||
                         (sign_ > 0 && std::none_of(sources_.begin(), sources_.end(), is_altered));
  const BoundingBox part = region_box(mesh, box_);
  patches_ = mesh.unstructured() ? mesh_patches(mesh, part, is_convex)
                                 : grid_patches(mesh, model_.info.centering, part, is_convex);
}

double Extreme::height_at(const RunField& field, const Position& place) {
  Position fractions{};
  ++reads_;
  if (!patches_->read(place, point_, fractions)) return -HUGE_VAL;
  if (!seeks_decoded_)
    model_.transforms.apply(frame_at(field.frame, fractions), {{point_.data(), 1, point_.size()}});
  return sign_ * point_[channel_];
}

/// Adds to the starts each point of a lattice over the patch that no neighbour is above.
void Extreme::survey(const RunField& field, std::size_t patch, std::size_t dimensions) {
  const std::size_t side = patches_->degree() + 1;
  const std::array<std::size_t, 4> strides{1, side, side * side, side * side * side};
  const std::size_t count = strides[dimensions];
  std::array<std::array<std::size_t, 3>, 64> indices;
  std::array<double, 64> heights;
  const auto place_of = [&, step = 1 / static_cast<double>(side - 1)](std::size_t j) {
    Position place{};
    for (std::size_t k = 0; k < dimensions; ++k)
      place[k] = step * static_cast<double>(indices[j][k]);
    return place;
  };
  std::array<std::size_t, 3> index{};
  for (std::size_t j = 0; j < count; ++j) {
    indices[j] = index;
    heights[j] = height_at(field, place_of(j));
    for (std::size_t k = 0; k < dimensions && ++index[k] == side; ++k) index[k] = 0;
  }
  // A parabola rises above its chords by an eighth of its second difference, and a cone by half.
  const double share = sources_[0] == channel_ || sign_ > 0 ? 0.25 : 1;
  double rise = 0;
  for (std::size_t k = 0; k < dimensions; ++k) {
    double bend = 0;
    for (std::size_t j = 0; j < count; ++j) {
      if (indices[j][k] + 2 >= side) continue;
      bend = std::max(
          bend, std::abs(heights[j] - 2 * heights[j + strides[k]] + heights[j + 2 * strides[k]]));
    }
    rise += share * bend;
  }
  // Where a face of the cube collapses to a corner, each of its points leads another way.
  const double tie = std::isfinite(rise) ? 1e-9 * rise : 0;
  for (std::size_t j = 0; j < count; ++j) {
    bool is_top = heights[j] > -HUGE_VAL;
    for (std::size_t k = 0; k < dimensions && is_top; ++k) {
      is_top = (indices[j][k] == 0 || heights[j - strides[k]] <= heights[j] + tie) &&
               (indices[j][k] + 1 == side || heights[j + strides[k]] <= heights[j] + tie);
    }
    if (is_top) starts_.push_back({heights[j], place_of(j), patch, rise});
  }
}

/// Powell's method in the unit cube, with one parabola for each line. It sets out along axis
/// `first`.
Extreme::Point Extreme::climb(const RunField& field, std::size_t dimensions, std::size_t first,
                              Point point) {
  const auto along = [&](const Position& step) {
    double back = -HUGE_VAL;
    double forth = HUGE_VAL;
    for (std::size_t k = 0; k < dimensions; ++k) {
      if (step[k] == 0) continue;
      const double to_low = -point.place[k] / step[k];
      const double to_high = (1 - point.place[k]) / step[k];
      back = std::max(back, std::min(to_low, to_high));
      forth = std::min(forth, std::max(to_low, to_high));
    }
    const Point start = point;
    const auto slope_to = [&](double t) {
      Position place = start.place;
      add_scaled(place, t, step);
      for (double& share : place) share = std::clamp(share, 0.0, 1.0);
      const double height = height_at(field, place);
      if (height > point.height) point = {height, place, start.patch};
      return (height - start.height) / t;
    };
    double a = std::max(back, -1.0);
    double b = std::min(forth, 1.0);
    if (!(b - a > 1e-3)) return;
    if (a > -1e-4) a = b / 2;
    if (b < 1e-4) b = a / 2;
    const double slope = slope_to(a);
    const double curvature = (slope_to(b) - slope) / (b - a);
    const double top = std::clamp((a - slope / curvature) / 2, back, forth);
    if (curvature < 0 && std::abs(top) > 0) slope_to(top);
  };
  constexpr int kMaxSweeps = 40;
  // The error of a smooth peak goes as the square of this.
  constexpr double kShortestStep = 1e-3;
  double length = 0.125;
  for (int sweep = 0; sweep < kMaxSweeps && length > kShortestStep; ++sweep) {
    const Position start = point.place;
    for (std::size_t k = 0; k < dimensions; ++k) {
      Position step{};
      step[(first + k) % dimensions] = length;
      along(step);
      // The climb that set out along the first axis has been everywhere that this one could go.
      if (first > 0 && sweep == 0 && point.place == start) return point;
    }
    const Position moved = difference(point.place, start);
    // Only a kink can hide a peak from the parabolas.
    if (moved == Position{} && seeks_decoded_) break;
    if (dimensions > 1 && moved != Position{}) along(moved);
    length = std::clamp(2 * length_of(moved), length / 16, length);
  }
  return point;
}

/// As a probe there would. At a maximum, that its place moves does not change its slope.
void Extreme::read_point(RunField& field, const Point& peak, std::span<double> answers) {
  const std::size_t nodes = field.frame.nodes;
  Matrix<double> point(answers.size(), point_.size());
  Position fractions{};
  const Position& place = peak.place;
  patches_->focus(peak.patch, by_channel(field.decoded, nodes));
  patches_->read(place, point.values(), fractions);
  if (field.with_band) {
    const Grid& mesh = field.mesh();
    const Position position = patches_->position(place);
    const Grid target{{1}, {position.data(), position.data() + mesh.dimensions()}};
    if (transfer_ && !transfer_->is_identity() && mesh.unstructured() && !model_.shape) {
      transfer_->follow_target(target);
    } else {
      transfer_.emplace(mesh, std::span<const double>(), target, model_.info.centering);
    }
    std::vector<double> scratch(transfer_->scratch_size());
    for (const std::size_t source : sources_) {
      double miss = 0;
      if (!transfer_->is_identity())
        transfer_->estimate_error({&field.decoded(0, source * nodes), nodes}, {&miss, 1}, scratch);
      point(1, source) = std::hypot(point(1, source), miss);
    }
  }
  model_.transforms.apply(frame_at(field.frame, fractions), field.fields_of(point));
  for (std::size_t row = 0; row < answers.size(); ++row) answers[row] = point(row, channel_);
}

/// The RMS distance of drawn fields' extremes from the prediction's, so a rival peak counts.
double Extreme::drawn_deviation(RunField& field, std::size_t best) const {
  constexpr std::size_t kDraws = 128;
  constexpr std::size_t kMaxRivals = 256;
  constexpr double kReach = 3;
  const double* values = &field.answers(0, channel_ * field.frame.nodes);
  const double* deviations = &field.answers(1, channel_ * field.frame.nodes);
  const auto reach = [&](std::size_t node) {
    return sign_ * values[node] + kReach * deviations[node];
  };
  Places rivals;
  std::copy_if(nodes_.begin(), nodes_.end(), std::back_inserter(rivals), [&](std::size_t node) {
    return node != best && reach(node) > sign_ * values[best] - kReach * deviations[best];
  });
  if (rivals.size() > kMaxRivals) {
    std::nth_element(rivals.begin(), rivals.begin() + kMaxRivals, rivals.end(),
                     [&](auto a, auto b) { return reach(a) > reach(b); });
    rivals.resize(kMaxRivals);
  }
  rivals.push_back(best);

  Random random(0);
  Matrix<double> drawn(kDraws, field.frame.channels * rivals.size());
  draw(field.chain, field.frame, field.decoded.row_range(0, 1), sources_, rivals, random, drawn);
  double square = 0;
  for (std::size_t n = 0; n < kDraws; ++n) {
    const double* first = &drawn(n, channel_ * rivals.size());
    const auto [least, most] = std::minmax_element(first, first + rivals.size());
    square += std::pow((sign_ > 0 ? *most : *least) - values[best], 2) / kDraws;
  }
  return std::sqrt(square);
}

bool Extreme::is_on_side(const Grid& mesh, const Position& position) const {
  const BoundingBox whole = is_whole_ ? BoundingBox() : bounding_box(mesh);
  for (std::size_t k = 0; k < mesh.dimensions() && !is_whole_; ++k) {
    // The sides are only this exact in cells that are not affine.
    const double margin = 1e-3 * whole.extent(k);
    if (position[k] < box_.low[k] + margin || position[k] > box_.high[k] - margin) return true;
  }
  return false;
}

std::size_t Extreme::highest_node(const double* values) const {
  if (nodes_.empty()) return 0;
  // Several maxima side by side do not wait for each other.
  const double sign = sign_;
  std::array<double, 8> most;
  most.fill(sign * values[nodes_.back()]);
  const std::size_t whole = nodes_.size() - nodes_.size() % most.size();
  for (std::size_t j = 0; j < whole; j += most.size()) {
    for (std::size_t k = 0; k < most.size(); ++k)
      most[k] = std::max(most[k], sign * values[nodes_[j + k]]);
  }
  for (std::size_t j = whole; j < nodes_.size(); ++j)
    most[0] = std::max(most[0], sign * values[nodes_[j]]);
  const double value = sign * *std::max_element(most.begin(), most.end());
  return *std::find_if(nodes_.begin(), nodes_.end() - 1,
                       [&](std::size_t node) { return values[node] == value; });
}

/// Branch and bound over the patches, for a point above `floor`.
std::optional<Extreme::Point> Extreme::search(const RunField& field, const double* values,
                                              double floor) {
  const std::size_t nodes = field.frame.nodes;
  const ConstView decoded = by_channel(field.decoded.row_range(0, 1), nodes);
  std::optional<Point> best;
  // A rise within rounding is none.
  const auto to_beat = [&] { return floor + std::min(1e-12 * std::abs(floor), 1e300); };
  const auto offer = [&](const Point& point) {
    if (point.height > to_beat()) floor = best.emplace(point).height;
  };
  candidates_.clear();
  patches_->list({values, sign_, decoded, sources_}, to_beat(), candidates_);
  std::sort(candidates_.begin(), candidates_.end(),
            [](const auto& a, const auto& b) { return a.ceiling > b.ceiling; });
  starts_.clear();
  for (const auto& [ceiling, patch] : candidates_) {
    if (ceiling <= to_beat()) break;
    const std::size_t known = starts_.size();
    survey(field, patch, patches_->focus(patch, decoded));
    for (const Point& start : std::span(starts_).subspan(known)) offer(start);
  }
  // Only the starts along a level ridge take more reads than this.
  constexpr std::size_t kMaxReads = 4096;
  std::sort(starts_.begin(), starts_.end(),
            [](const Point& a, const Point& b) { return a.height > b.height; });
  reads_ = 0;
  for (const Point& start : starts_) {
    if (start.height + start.rise <= to_beat() || reads_ > kMaxReads) continue;
    const std::size_t dimensions = patches_->focus(start.patch, decoded);
    // From a corner, each edge may lead to a peak of its own.
    const auto walls = std::count_if(start.place.data(), start.place.data() + dimensions,
                                     [](double share) { return share == 0 || share == 1; });
    for (std::size_t k = 0; k < (walls > 1 ? dimensions : 1); ++k)
      offer(climb(field, dimensions, k, start));
  }
  return best;
}

Position Extreme::place(RunField& field) {
  if (!best_point_) return node_position(field.mesh(), best_node_, model_.info.centering);
  patches_->focus(best_point_->patch, by_channel(field.decoded.row_range(0, 1), field.frame.nodes));
  return patches_->position(best_point_->place);
}

void Extreme::find(RunField& field, std::span<double> answers) {
  if (model_.shape) {
    const Grid& mesh = field.mesh();
    is_whole_&& patches_ ? patches_->follow_mesh() : cover(mesh);
  }
  const std::size_t first = channel_ * field.frame.nodes;
  const double* values = &field.answers(0, first);
  const std::size_t node = highest_node(values);
  const double at_node = nodes_.empty() ? -HUGE_VAL : sign_ * values[node];

  // Pointwise transforms keep the order of a learned channel's values, so its peak is sought
  // before them, where it is smooth.
  seeks_decoded_ = sources_[0] == channel_ && field.frame.levels.empty();
  const bool is_altered = model_.transforms.effect(channel_, field.frame.spacing) != Effect::none;
  const double* sought = seeks_decoded_ ? &field.decoded(0, first) : values;
  const bool rescans = seeks_decoded_ && is_altered && !nodes_.empty();
  const std::optional<Point> peak =
      search(field, sought, rescans ? sign_ * sought[highest_node(sought)] : at_node);
  if (peak) {
    answers[0] = sign_ * peak->height;
    if (is_altered || field.with_band || answers.size() > 2) read_point(field, *peak, answers);
  }
  const bool is_between = peak && sign_ * answers[0] > at_node;
  best_node_ = node;
  best_point_ = is_between ? peak : std::nullopt;
  if (!is_between) {
    if (nodes_.empty()) refuse_empty_box(field.mesh());
    for (std::size_t row = 0; row < answers.size(); ++row)
      answers[row] = field.answers(row, first + node);
  }

  // The point's own band allows for errors that the parts share, which draws do not.
  if (!field.with_band || nodes_.empty()) return;
  answers[1] = std::max(answers[1], drawn_deviation(field, node));
  if (!is_between || is_on_side(field.mesh(), patches_->position(peak->place))) return;
  // A solver reports the largest of its nodes' values, which falls short of the peak by up to
  // about this. The band covers both readings, as a uniform distribution between them would.
  const double finer = field.frame.spacing / model_.spacing(model_.info.finest_label());
  const double shortfall = (sign_ * answers[0] - at_node) * std::min(finer * finer, 1.0);
  answers[1] = std::hypot(answers[1], shortfall / std::sqrt(3));
}

}  // namespace ifc
