#include "analysis/statistic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/draws.hpp"
#include "analysis/region.hpp"
#include "model/channels.hpp"
#include "space/transfer.hpp"

namespace ifc {

TermEvaluator::TermEvaluator(const Model& model, QuantityTerm term)
    : model_(model),
      term_(std::move(term)),
      channel_(term_.channel.empty() ? 0 : find_channel(model.info(), term_.channel)) {
  const Grid& grid = model.info().grid;
  if (grid.shape.empty()) term_.statistic = Statistic::mean;
  if (!is_probe()) {
    if (!model.info().changes_shape()) cover(grid);
    return;
  }
  point_ = {{1}, {term_.box.low.data(), term_.box.low.data() + grid.dimensions()}};
  probe_.emplace(model, point_, 1, Derived::all);
  if (model.info().changes_shape()) return;
  const Transfer transfer(grid, {}, point_, model.info().centering);
  outside_ = !transfer.is_identity() && transfer.points_outside() > 0;
}

bool TermEvaluator::is_linear() const {
  const ModelInfo& info = model_.info();
  return !term_.is_extreme() && !info.changes_shape() && derivation_of(info, channel_) == nullptr;
}

void TermEvaluator::cover(const Grid& mesh) {
  if (term_.is_extreme()) {
    nodes_ = region_nodes(mesh, model_.info().centering, term_.box);
    return;
  }
  weights_ = region_weights(mesh, model_.info().centering, term_.box);
  if (term_.statistic == Statistic::mean)
    kernels::scale(1 / std::reduce(weights_.begin(), weights_.end()), weights_, weights_);
}

void TermEvaluator::add_to(LinearForm& form, LinearForm& misses, double spacing) const {
  const ModelInfo& info = model_.info();
  const auto add = [&](LinearForm& to, const LinearForm::OfNodes& function) {
    to.add(model_.parts(), spacing, learned_place(info, channel_), term_.factor, function);
  };
  if (!is_probe())
    return add(form,
               [&](std::span<const double> values) { return kernels::dot(values, weights_); });
  Transfer transfer(info.grid, {}, point_, info.centering);
  std::vector<double> scratch(transfer.scratch_size());
  double result = 0;
  add(form, [&](std::span<const double> values) {
    transfer.apply(values, {&result, 1}, scratch);
    return result;
  });
  if (transfer.is_identity()) return;
  add(misses, [&](std::span<const double> values) {
    transfer.estimate_error(values, {&result, 1}, scratch);
    return result;
  });
}

std::span<const double> TermEvaluator::own(std::span<const double> field) const {
  const std::size_t nodes = model_.info().grid.nodes();
  return field.subspan(channel_ * nodes, nodes);
}

std::uint32_t TermEvaluator::extreme_node(std::span<const double> values) const {
  const double sign = term_.statistic == Statistic::max ? 1 : -1;
  std::uint32_t best = nodes_[0];
  double most = sign * values[best];
  for (const std::uint32_t node : nodes_) {
    if (sign * values[node] <= most) continue;
    best = node;
    most = sign * values[node];
  }
  return best;
}

/// The RMS distance of drawn fields' extremes from the prediction's, so a rival peak counts.
double TermEvaluator::extreme_deviation(const RunField& field, Scores& scores) const {
  constexpr std::size_t kDraws = 128;
  constexpr std::size_t kMostRivals = 256;
  constexpr double kReach = 3;
  const double sign = term_.statistic == Statistic::max ? 1 : -1;
  const std::span<const double> values = own(field.values);
  const std::span<const double> deviations = own(field.deviations);
  const std::uint32_t best = extreme_node(values);
  const auto reach = [&](std::uint32_t node) {
    return sign * values[node] + kReach * deviations[node];
  };
  std::vector<std::uint32_t> rivals;
  std::copy_if(nodes_.begin(), nodes_.end(), std::back_inserter(rivals), [&](std::uint32_t node) {
    return node != best && reach(node) > sign * values[best] - kReach * deviations[best];
  });
  if (rivals.size() > kMostRivals) {
    std::nth_element(rivals.begin(), rivals.begin() + kMostRivals, rivals.end(),
                     [&](auto a, auto b) { return reach(a) > reach(b); });
    rivals.resize(kMostRivals);
  }
  rivals.push_back(best);

  Random random(0);
  const Matrix<double> drawn =
      Draws(scores, kDraws, random).channel(channel_, rivals, field.values);
  double square = 0;
  for (std::size_t n = 0; n < kDraws; ++n) {
    const auto [least, most] = std::minmax_element(drawn.row(n).begin(), drawn.row(n).end());
    square += std::pow((sign > 0 ? *most : *least) - values[best], 2) / kDraws;
  }
  // A node's own band allows for errors that the parts share, which draws do not.
  return std::max(std::sqrt(square), deviations[best]);
}

Estimate TermEvaluator::estimate(const RunField& field, Scores& scores) {
  Estimate result;
  const bool with_band = !field.deviations.empty();
  if (probe_) {
    std::vector<double> values(probe_->field_size());
    std::vector<double> deviations(values.size());
    outside_ |= probe_
                    ->predict(field.x, field.label, values,
                              std::span(deviations).first(with_band ? values.size() : 0))
                    .points_outside > 0;
    return {term_.factor * values[channel_], std::abs(term_.factor) * deviations[channel_]};
  }
  if (model_.info().changes_shape()) cover(field.mesh);
  const std::span<const double> values = own(field.values);
  result.value = term_.factor * (term_.is_extreme() ? values[extreme_node(values)]
                                                    : kernels::dot(values, weights_));
  if (!with_band) return result;
  if (term_.is_extreme()) {
    result.deviation = std::abs(term_.factor) * extreme_deviation(field, scores);
  } else if (derivation_of(model_.info(), channel_) != nullptr) {
    result.deviation = std::abs(term_.factor * kernels::dot(own(field.deviations), weights_));
  } else {
    LinearForm form;
    add_to(form, form, scores.spacing());
    result.deviation = form.deviation(scores, 0);
  }
  return result;
}

void TermEvaluator::add_slopes(const RunField& field, ConstView slopes, View column) {
  Matrix<double> at_probe(column.rows, probe_ ? probe_->field_size() : 0);
  if (probe_) probe_->jacobian(field.x, field.label, at_probe.values());
  for (std::size_t i = 0; i < column.rows; ++i) {
    column(i, 0) += term_.factor * (probe_ ? at_probe(i, channel_)
                                    : term_.is_extreme()
                                        ? own(row_span(slopes, i))[extreme_node(own(field.values))]
                                        : kernels::dot(own(row_span(slopes, i)), weights_));
  }
}

}  // namespace ifc
