#include "analysis/quantity_terms.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {

Term::Term(const ModelParts& model, QuantityTerm text)
    : QuantityTerm(std::move(text)), place(FieldSpace{model.info}.find(channel)) {
  const ModelInfo& info = model.info;
  if (info.grid.shape.empty()) statistic = Statistic::mean;
  if (info.surface && !is_probe() && !lies_on(*info.surface)) refuse_on_surface();
  if (is_probe()) {
    point = {{1}, {box.low.data(), box.low.data() + info.grid.dimensions()}};
    transfer.emplace(info.grid, info.shape_extent, point, info.centering);
    note_outside(info, transfer->is_identity() ? 0 : transfer->points_outside());
  } else if (is_extreme()) {
    extreme.emplace(model, place, statistic == Statistic::max ? 1 : -1, box);
  } else if (!info.changes_shape()) {
    cover(info.grid, info.centering);
    region.reset();
  }
}

bool Term::lies_on(const Names& surface) const {
  const auto is_finite = [](double side) { return std::isfinite(side); };
  const std::string text = message(statistic == Statistic::max ? "max(" : "min(", channel, ")");
  return is_extreme() && std::none_of(box.low.begin(), box.low.end(), is_finite) &&
         std::count(surface.begin(), surface.end(), text) > 0;
}

void Term::note_outside(const ModelInfo& info, std::size_t points) {
  was_outside |= points > 0;
  if (points > 0 && info.surface) refuse_on_surface();
}

void Term::cover(const Grid& mesh, Centering centering) {
  if (!region) region.emplace(mesh, centering, box);
  const double size = region->weigh(weights);
  if (statistic == Statistic::mean) kernels::scale(1 / size, weights, weights);
}

double Term::of(std::span<const double> values, bool miss) {
  if (!transfer) return miss ? 0 : factor * kernels::dot(values, weights);
  if (transfer->is_identity()) return miss ? 0 : factor * values[0];
  std::vector<double> scratch(transfer->scratch_size());
  double result = 0;
  miss ? transfer->estimate_error(values, {&result, 1}, scratch)
       : transfer->apply(values, {&result, 1}, scratch);
  return factor * result;
}

FusedSum::FusedSum(const ModelParts& model, double spacing, const std::vector<Term*>& terms,
                   bool misses) {
  const std::size_t nodes = model.info.grid.nodes();
  const std::vector<Places> columns = model.columns(nodes);
  decodings_.reserve(columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const auto& [posterior, decoding, history] = model.outputs[k];
    const std::size_t own_nodes = decoding.scale.nodes();
    std::vector<std::pair<Term*, std::size_t>> read;  // With their channels among the part's.
    for (std::size_t c = 0; c < columns[k].size(); ++c) {
      for (Term* term : terms) {
        if (term->place == columns[k][c] / nodes) read.emplace_back(term, c);
      }
    }
    if (read.empty()) continue;
    std::vector<double> channel(nodes);
    const auto map = [&](bool magnitudes) -> LinearMap {
      return [&, magnitudes](std::span<const double> field, std::span<double> result) {
        result[0] = 0;
        for (const auto& [term, c] : read) {
          std::copy_n(&field[c * own_nodes], own_nodes, &channel[columns[k][c] % nodes]);
          const double value = term->of(channel, misses);
          result[0] += magnitudes ? std::abs(value) : value;
        }
      };
    };
    decodings_.push_back(fuse(decoding, spacing, 1, 1, map(false), map(true)));
    decoders_.emplace_back(posterior, decodings_.back(), kQuantityBatch);
    parts_.push_back(k);
  }
}

void FusedSum::add(Answer answer, Scores& scores, View column) {
  own_.resize(std::max(column.rows, kQuantityBatch));
  const View own{own_.data(), column.rows, 1};
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    PartDecoder& decoder = decoders_[k];
    if (answer == Answer::values) decoder.decode(scores.means(parts_[k]), 1, own);
    if (answer == Answer::deviations)
      decoder.decode_deviations(scores.variances(parts_[k]), 1, own, scores.history(parts_[k]));
    if (answer == Answer::slopes) decoder.decode_slopes(scores.slopes(parts_[k]), 1, own);
    for (std::size_t n = 0; n < column.rows; ++n) column(n, 0) += own_[n];
  }
}

}  // namespace ifc
