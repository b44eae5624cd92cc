#include "analysis/formula/instant.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/draws.hpp"

namespace ifc {

Instant::Instant(const Model& model, const Formula& formula, const std::string& text)
    : model_(model) {
  const ModelInfo& info = model.info();
  std::vector<TermSums::Terms> terms;
  naming_quantity(text, [&] { gather(formula, terms, text); });
  if (!terms.empty()) sums_.emplace(model, terms);
  if (!info.changes_shape()) naming_quantity(text, [&] { cover(); });
}

void Instant::gather(const Formula& formula, std::vector<TermSums::Terms>& terms,
                     const std::string& text) {
  const ModelInfo& info = model_.info();
  for (const auto& part : formula.parts) gather(*part, terms, text);
  if (formula.kind == Formula::Kind::channel || formula.kind == Formula::Kind::history) {
    const DerivedChannel* derived = FieldSpace{info}.derivation(formula.index);
    for (const std::size_t own : derived != nullptr ? derived->components : Places{formula.index})
      channels_.push_back(own);
  }
  if (formula.is_timed && !info.is_series() && !line_) line_.emplace(info.grid, info.centering);
  if (formula.kind != Formula::Kind::in_space || leaves_.contains(&formula)) return;
  const std::optional<QuantityTerm> term = formula.as_term(info);
  leaves_.emplace(&formula,
                  Leaf{{formula, info}, term ? std::optional(terms.size()) : std::nullopt});
  if (term) terms.push_back({text, {*term}});
}

/// The rules then number only the nodes that some of them read.
void Instant::cover() {
  const ModelInfo& info = model_.info();
  std::vector<std::uint32_t> places(info.grid.nodes(), line_ ? 1 : 0);
  for (auto& [formula, leaf] : leaves_) {
    leaf.field.cover(info.changes_shape() ? field_.value().mesh() : info.grid);
    for (const std::size_t node : leaf.field.rule.nodes) places[node] = 1;
  }
  nodes_.clear();
  for (std::size_t node = 0; node < places.size(); ++node) {
    if (places[node] == 0) continue;
    places[node] = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back(node);
  }
  for (auto& [formula, leaf] : leaves_) {
    for (std::uint32_t& node : leaf.field.rule.nodes) node = places[node];
  }
  is_covered_ = true;
}

void Instant::set_run(std::span<const double> x, double label) {
  x_ = x;
  label_ = label;
  is_covered_ = !model_.info().changes_shape();
  exact_.clear();
  fields_ = {};
}

void Instant::set_time(double time) {
  if (std::exchange(time_, time) == time || !model_.info().is_series()) return;
  exact_.clear();
  fields_ = {};
}

std::size_t Instant::most_lanes() const {
  constexpr std::size_t kValues = std::size_t{1} << 22U;
  const ModelInfo& info = model_.info();
  const std::size_t nodes = info.changes_shape() ? info.grid.nodes() : nodes_.size();
  return 1 + std::clamp<std::size_t>(kValues / (FieldSpace{info}.channels() * nodes + 1), 16, 128);
}

bool Instant::forms_no_field(double label) const {
  return !line_ && leaves_.size() == (sums_ ? sums_->size() : 0) &&
         (!sums_ || sums_->is_linear(label));
}

ConstView Instant::fields(std::size_t lanes) {
  if (fields_.rows() >= lanes) return fields_;
  const ModelParts& model = model_.parts();
  RunField& field = field_ ? *field_ : field_.emplace(model);
  field.chain.set_time(time_);
  field.ask(x_, model.spacing(label_), false, false);
  if (!is_covered_) cover();
  const std::size_t count = nodes_.size();
  fields_ = {lanes, field.frame.channels * count};
  for (std::size_t j = 0; j < fields_.cols(); ++j)
    fields_(0, j) = field.answers(0, j / count * field.frame.nodes + nodes_[j % count]);
  if (Random random(0); lanes > 1) {
    draw(field.chain, field.frame, field.decoded.row_range(0, 1), channels_, nodes_, random,
         fields_.view().row_range(1, lanes - 1));
  }
  return fields_;
}

std::vector<double> Instant::values_of(const Formula& formula, const PointRule& rule,
                                       const double* field,
                                       const std::map<const Formula*, Lanes>& numbers,
                                       std::size_t lane) const {
  if (!formula.is_field) return std::vector<double>(rule.size(), numbers.at(&formula)[lane]);
  if (formula.kind == Formula::Kind::function) {
    std::vector<double> values = values_of(*formula.parts[0], rule, field, numbers, lane), others;
    if (formula.parts.size() > 1) others = values_of(*formula.parts[1], rule, field, numbers, lane);
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = formula.function(values[k], others.empty() ? 0 : others[k]);
    return values;
  }
  std::vector<double> values(rule.size());
  if (formula.kind == Formula::Kind::channel) {
    rule.read(field + formula.index * nodes_.size(), values);
    return values;
  }
  const auto& vectors = formula.kind == Formula::Kind::normal ? rule.normals : rule.positions;
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = vectors[k][formula.index];
  return values;
}

/// The draws of what the sums know exactly keep their distances from the prediction. But a place
/// stays among the nodes, so that its band covers the node that a solver would report.
Lanes Instant::statistic(const Formula& formula, const std::map<const Formula*, Lanes>& numbers,
                         std::size_t lanes) {
  const auto& [field, term] = leaves_.at(&formula);
  if (term && exact_.empty()) {
    exact_.resize(sums_.value().size());
    sums_.value().set_time(time_);
    points_outside_ = sums_.value().predict(x_, label_, exact_, {}).points_outside;
  }
  if (term && lanes == 1) return {exact_[*term]};
  const ConstView all = fields(lanes);
  Lanes result(lanes);
  for (std::size_t n = 0; n < lanes; ++n)
    result[n] = field.of(values_of(*formula.parts[0], field.rule, all.row(n), numbers, n));
  for (std::size_t n = formula.gives_place ? 1 : lanes; term && n-- > 0;)
    result[n] = exact_[*term] + (result[n] - result[0]);
  return result;
}

Lanes Instant::history(std::size_t channel, std::size_t lanes) {
  const ConstView all = fields(lanes);
  Lanes result(lanes);
  for (std::size_t n = 0; n < lanes; ++n)
    result[n] = line_.value().at(time_, &all(n, channel * nodes_.size()));
  return result;
}

}  // namespace ifc
