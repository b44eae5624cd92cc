#include "ifc/quantities.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistic.hpp"
#include "base/message.hpp"
#include "base/text.hpp"
#include "model/differences.hpp"
#include "model/query.hpp"
#include "model/wall_nodes.hpp"
#include "pack/selection.hpp"

namespace ifc {
namespace {

constexpr std::size_t kQuantityBatch = 64;

/// An extreme forms a whole field for every run, so the channels that no quantity names are left
/// out.
Model with_named_channels(const Model& model, const std::vector<std::string>& texts) {
  std::vector<std::string> channels;
  for (const std::string& text : texts) {
    for (const QuantityTerm& term : parse_quantity(model.info(), text))
      channels.push_back(term.channel);
  }
  if (model.info().channels.size() < 2 || channels.empty()) return model;
  auto parts = std::make_shared<ModelParts>(model.parts());
  keep_channels(*parts, channels);
  return Model(std::move(parts));
}

}  // namespace

class Quantities::State {
 public:
  State(const Model& model, const std::vector<std::string>& texts)
      : model_(with_named_channels(model, texts)),
        scores_(model_.parts(), kQuantityBatch),
        walls_(model_.parts(), info().grid) {
    for (const std::string& text : texts) {
      Sum& sum = sums_.emplace_back(Sum{text});
      for (QuantityTerm& term : parse_quantity(model.info(), text)) {
        naming(sum, [&] { sum.terms.emplace_back(model_, std::move(term)); });
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return sums_.size(); }

  [[nodiscard]] bool is_linear(double label) const {
    const double spacing = query_spacing(model_.parts(), label);
    return std::all_of(sums_.begin(), sums_.end(), [&](const Sum& sum) {
      return std::all_of(sum.terms.begin(), sum.terms.end(),
                         [&](const TermEvaluator& term) { return in_form(term, spacing); });
    });
  }

  Extrapolation predict(std::span<const double> x, double label, std::span<double> values,
                        std::span<double> deviations) {
    const std::size_t runs = count_runs(x, values.size(), size());
    if (!deviations.empty()) count_runs(x, deviations.size(), size());
    Extrapolation extrapolation = find_extrapolation(info(), x, label);
    prepare(label);
    const std::size_t batch = all_linear_ ? kQuantityBatch : 1;
    for (std::size_t first = 0; first < runs; first += batch) {
      const std::size_t count = std::min(batch, runs - first);
      const auto own = x.subspan(first * inputs(), count * inputs());
      scores_.ask(own, spacing_);
      const RunField field = field_of(own, label, !deviations.empty());
      for (std::size_t at = 0; at < count * size(); ++at) {
        const Estimate result = estimate(sums_[at % size()], field, at / size());
        values[first * size() + at] = result.value;
        if (!deviations.empty()) deviations[first * size() + at] = result.deviation;
      }
    }
    for (const Sum& sum : sums_) {
      for (const TermEvaluator& term : sum.terms)
        extrapolation.points_outside += term.was_outside() ? 1 : 0;
    }
    return extrapolation;
  }

  void jacobian(std::span<const double> x, double label, std::span<double> slopes) {
    const std::size_t runs = count_runs(x, slopes.size(), inputs() * size());
    find_extrapolation(info(), x, label);
    prepare(label);
    std::fill(slopes.begin(), slopes.end(), 0.0);
    for (std::size_t run = 0; run < runs && size() > 0; ++run) {
      const auto own = x.subspan(run * inputs(), inputs());
      const auto result = slopes.subspan(run * inputs() * size(), inputs() * size());
      if (info().changes_shape()) {
        central_differences(
            info(), own, result,
            [&](std::span<const double> at, std::span<double> y) { predict(at, label, y, {}); });
      } else {
        add_slopes(own, label, {result.data(), inputs(), size()});
      }
    }
  }

 private:
  struct Sum {
    std::string text;
    std::vector<TermEvaluator> terms = {};
    /// Its linear terms together, so that errors which they share cancel; and what those miss.
    LinearForm form = {}, misses = {};
  };

  [[nodiscard]] const ModelInfo& info() const { return model_.info(); }
  [[nodiscard]] std::size_t inputs() const { return info().inputs.size(); }

  template <class Work>
  static void naming(const Sum& sum, const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      fail("the quantity ", in_quotes(sum.text), ": ", error.what());
    }
  }

  std::size_t count_runs(std::span<const double> x, std::size_t given, std::size_t each) const {
    const std::size_t runs = x.size() / inputs();
    if (runs * inputs() != x.size() || runs * each != given) {
      fail(x.size(), " inputs, at ", inputs(), " a run, do not fit an output of ", given, ", at ",
           each, " a run");
    }
    return runs;
  }

  /// Between the levels, values near a wall come from the fields of three.
  [[nodiscard]] bool in_form(const TermEvaluator& term, double spacing) const {
    return term.is_linear() && walls_.levels_around(spacing).empty();
  }

  void prepare(double label) {
    const double spacing = query_spacing(model_.parts(), label);
    if (spacing == spacing_) return;
    all_linear_ = is_linear(label);
    needs_field_ = false;
    for (Sum& sum : sums_) {
      sum.form = sum.misses = {};
      for (const TermEvaluator& term : sum.terms) {
        if (in_form(term, spacing)) term.add_to(sum.form, sum.misses, spacing);
        needs_field_ |= !in_form(term, spacing) && !term.is_probe();
      }
    }
    if (needs_field_ && !workspace_) {
      workspace_.emplace(model_, info().grid, 1, Derived::all);
      values_.resize(workspace_->field_size());
      deviations_.resize(values_.size());
    }
    spacing_ = spacing;
  }

  RunField field_of(std::span<const double> x, double label, bool with_band) {
    const auto deviations = std::span(deviations_).first(with_band ? deviations_.size() : 0);
    if (!needs_field_ || !workspace_) return {x, label, info().grid, {}, deviations};
    workspace_->predict(x, label, values_, deviations);
    return {x, label, workspace_->mesh(x), values_, deviations};
  }

  Estimate estimate(Sum& sum, const RunField& field, std::size_t run) {
    Estimate result{sum.form.value(scores_, run)};
    if (!field.deviations.empty())
      result.deviation =
          std::hypot(sum.form.deviation(scores_, run), sum.misses.value(scores_, run));
    for (TermEvaluator& term : sum.terms) {
      if (in_form(term, spacing_)) continue;
      naming(sum, [&] {
        const Estimate own = term.estimate(field, scores_);
        result.value += own.value;
        result.deviation += own.deviation;
      });
    }
    return result;
  }

  void add_slopes(std::span<const double> x, double label, View slopes) {
    scores_.ask(x, spacing_);
    const RunField field = field_of(x, label, false);
    Matrix<double> field_slopes(inputs(), field.values.size());
    if (needs_field_ && workspace_) workspace_->jacobian(x, label, field_slopes.values());
    for (std::size_t q = 0; q < size(); ++q) {
      sums_[q].form.add_slopes(scores_, slopes.col_range(q, 1));
      for (TermEvaluator& term : sums_[q].terms) {
        if (!in_form(term, spacing_)) term.add_slopes(field, field_slopes, slopes.col_range(q, 1));
      }
    }
  }

  Model model_;
  Scores scores_;
  WallNodes walls_;
  std::vector<Sum> sums_;
  double spacing_ = NAN;
  bool all_linear_ = false;
  bool needs_field_ = false;
  std::optional<Workspace> workspace_;
  std::vector<double> values_;
  /// Never empty, since an empty span means that no band is wanted.
  std::vector<double> deviations_{0};
};

Quantities::Quantities(const Model& model, const std::vector<std::string>& quantities)
    : state_(std::make_unique<State>(model, quantities)) {}
Quantities::Quantities(Quantities&&) noexcept = default;
Quantities& Quantities::operator=(Quantities&&) noexcept = default;
Quantities::~Quantities() = default;

std::size_t Quantities::size() const { return state_->size(); }
bool Quantities::is_linear(double label) const { return state_->is_linear(label); }

Extrapolation Quantities::predict(std::span<const double> x, double label, std::span<double> values,
                                  std::span<double> deviations) {
  return state_->predict(x, label, values, deviations);
}

void Quantities::jacobian(std::span<const double> x, double label, std::span<double> slopes) {
  state_->jacobian(x, label, slopes);
}

}  // namespace ifc
