#include "analysis/term_sums.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "analysis/draws.hpp"
#include "analysis/quantity_terms.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// An extreme forms a whole field for every run, so the channels that no quantity names are left
/// out.
Model with_named_channels(const Model& model, const std::vector<TermSums::Terms>& sums) {
  Names channels;
  for (const TermSums::Terms& sum : sums) {
    for (const QuantityTerm& term : sum.terms) channels.push_back(term.channel);
  }
  if (model.info().channels.size() < 2 || channels.empty()) return model;
  auto parts = std::make_shared<ModelParts>(model.parts());
  parts->keep_channels(channels);
  return Model(std::move(parts));
}

struct Sum {
  std::string text;
  std::deque<Term> terms = {};
  /// Its linear terms; those with linear errors, so that the errors that they share cancel; and
  /// what the probes among the latter miss.
  FusedSum value = {}, error = {}, misses = {};

  std::vector<Term*> terms_with(bool Term::*property) {
    std::vector<Term*> found;
    for (Term& term : terms) {
      if (term.*property) found.push_back(&term);
    }
    return found;
  }
};

}  // namespace

class TermSums::State {
 public:
  State(const Model& model, const std::vector<Terms>& sums)
      : owner_(with_named_channels(model, sums)),
        model_(owner_.parts()),
        inputs_(model_.info.inputs.size()),
        scores_(model_.encoding, model_.outputs, kQuantityBatch) {
    for (const Terms& own : sums) {
      Sum& sum = sums_.emplace_back(Sum{own.text});
      for (const QuantityTerm& term : own.terms)
        naming_quantity(own.text, [&] { sum.terms.emplace_back(model_, term); });
    }
  }

  void set_time(double time) { time_ = time; }

  [[nodiscard]] std::size_t size() const { return sums_.size(); }

  [[nodiscard]] bool is_linear(double label) const {
    const double spacing = model_.spacing(label);
    return std::all_of(sums_.begin(), sums_.end(), [&](const Sum& sum) {
      return std::all_of(sum.terms.begin(), sum.terms.end(),
                         [&](const Term& term) { return is_linear(term, spacing); });
    });
  }

  Extrapolation predict(std::span<const double> x, double label, std::span<double> values,
                        std::span<double> deviations) {
    const std::size_t runs = count_runs(model_.info, x, size(), values.size(), deviations.size());
    Extrapolation outside = model_.extrapolation(x, label);
    prepare(label);
    const std::size_t batch = all_linear_ ? scores_.batch() : 1;
    if (field_) field_->expect(deviations.empty() ? x : x.first(0));
    for (std::size_t first = 0; first < runs && size() > 0; first += batch) {
      const std::size_t count = std::min(batch, runs - first);
      const auto rows_of = [&](std::span<double> all) {
        return all.empty() ? View() : View{&all[first * size()], count, size()};
      };
      answer(x.subspan(first * inputs_, count * inputs_), {rows_of(values), rows_of(deviations)});
    }
    for (const Sum& sum : sums_) {
      for (const Term& term : sum.terms) outside.points_outside += term.was_outside ? 1 : 0;
    }
    return outside;
  }

  void jacobian(std::span<const double> x, double label, std::span<double> slopes) {
    const std::size_t runs = count_runs(model_.info, x, inputs_ * size(), slopes.size());
    static_cast<void>(model_.extrapolation(x, label));
    prepare(label);
    if (field_) field_->expect({});
    Matrix<double> values(1, size());
    for (std::size_t run = 0; run < runs && size() > 0; ++run) {
      const auto own = x.subspan(run * inputs_, inputs_);
      const View result{&slopes[run * inputs_ * size()], inputs_, size()};
      if (!model_.shape && !model_.info.is_series()) {
        answer(own, {values, {}, result});
        continue;
      }
      central_differences(model_.info, own, result,
                          [&](std::span<const double> at, std::span<double> y) {
                            answer(at, {{y.data(), 1, y.size()}});
                          });
    }
  }

 private:
  [[nodiscard]] bool is_linear(const Term& term, double spacing) const {
    return !term.is_extreme() && !model_.shape &&
           model_.effect(term.place, spacing) == Effect::none;
  }

  void prepare(double label) {
    const double spacing = model_.spacing(label);
    if (spacing == spacing_) return;
    all_linear_ = is_linear(label);
    needs_field_ = false;
    const bool points_are_fixed = !model_.shape && model_.transforms.levels(spacing).empty();
    for (Sum& sum : sums_) {
      for (Term& term : sum.terms) {
        term.is_linear = is_linear(term, spacing);
        term.has_linear_error = !term.is_extreme() && (points_are_fixed || !term.is_probe()) &&
                                model_.effect(term.place, spacing) != Effect::errors;
        if (term.is_linear) continue;
        needs_field_ |= !term.is_probe();
        if (term.is_probe() && !term.probe) term.probe.emplace(model_, term.point, 1, Derived::all);
      }
      sum.value = {model_, spacing, sum.terms_with(&Term::is_linear), false};
    }
    if (needs_field_ && !field_) field_.emplace(model_);
    spacing_ = spacing;
    label_ = label;
    has_errors_ = false;
  }

  /// A column of the result for each quantity.
  void answer(std::span<const double> x, const Fields& result) {
    for (const View part : {result.values, result.deviations, result.slopes}) fill(part, 0);
    const bool with_band = result.deviations.rows > 0;
    if (needs_field_) {
      field_->chain.set_time(time_);
      field_->ask(x, spacing_, with_band, result.slopes.rows > 0);
    } else {
      scores_.set_time(time_);
      scores_.ask(x, spacing_);
    }
    Scores& scores = needs_field_ ? field_->chain.scores() : scores_;
    for (std::size_t q = 0; q < size(); ++q) {
      Sum& sum = sums_[q];
      const auto column = [q](View all) { return all.rows > 0 ? all.col_range(q, 1) : View(); };
      const Fields own{column(result.values), column(result.deviations), column(result.slopes)};
      naming_quantity(sum.text, [&] {
        for (Term& term : sum.terms) {
          if (model_.shape && !term.is_probe() && !term.is_extreme())
            term.cover(field_->mesh(), model_.info.centering);
        }
        sum.value.add(FusedSum::Answer::values, scores, own.values);
        if (own.slopes.rows > 0) sum.value.add(FusedSum::Answer::slopes, scores, own.slopes);
        if (with_band) write_linear_errors(sum, scores, own.deviations);
        for (Term& term : sum.terms) {
          if (!term.is_linear) add_term(term, x, own);
        }
        if (with_band) own.deviations(0, 0) += drawn_deviation(sum);
      });
    }
    has_errors_ |= with_band && !model_.shape;
  }

  void write_linear_errors(Sum& sum, Scores& scores, View deviations) {
    if (!has_errors_) {
      std::vector<Term*> terms = sum.terms_with(&Term::has_linear_error);
      sum.error = {model_, spacing_, terms, false};
      std::erase_if(terms, [](const Term* term) { return !term->is_probe(); });
      sum.misses = {model_, spacing_, terms, true};
    }
    std::array<double, kQuantityBatch> misses{};
    sum.error.add(FusedSum::Answer::deviations, scores, deviations);
    sum.misses.add(FusedSum::Answer::values, scores, {misses.data(), deviations.rows, 1});
    for (std::size_t n = 0; n < deviations.rows; ++n)
      deviations(n, 0) = std::hypot(deviations(n, 0), misses[n]);
  }

  /// A feature's doubtful place widens the band at every node near it, but may leave a sum as it
  /// is.
  [[nodiscard]] bool is_drawn(const Term& term) const {
    return !term.is_probe() && !term.is_extreme() && model_.moves(term.place);
  }

  /// Of those terms together, for one run.
  double drawn_deviation(const Sum& sum) {
    constexpr std::size_t kBatches = 8, kDraws = 8;
    const auto is_own = [this](const Term& term) { return is_drawn(term); };
    if (std::none_of(sum.terms.begin(), sum.terms.end(), is_own)) return 0;
    RunField& field = field_.value();
    const std::size_t nodes = field.frame.nodes;
    Matrix<double> drawn(kDraws, field.answers.cols);
    Random random(0);
    std::vector<double> misses(kBatches * kDraws);
    for (std::size_t first = 0; first < misses.size(); first += kDraws) {
      draw(field.chain, field.frame, field.decoded.row_range(0, 1),
           FieldSpace{model_.info}.learned(), consecutive_places(nodes), random, drawn);
      add_scaled(-1, {field.answers.data, kDraws, drawn.cols(), 0}, drawn);
      for (const Term& term : sum.terms) {
        for (std::size_t n = 0; n < kDraws && is_drawn(term); ++n)
          misses[first + n] +=
              term.factor * kernels::dot({&drawn(n, term.place * nodes), nodes}, term.weights);
      }
    }
    return norm<double>(misses) / std::sqrt(static_cast<double>(misses.size()));
  }

  /// A term that goes through the transforms, for one run.
  void add_term(Term& term, std::span<const double> x, const Fields& result) {
    const bool with_band = result.deviations.rows > 0 && !term.has_linear_error && !is_drawn(term);
    // The rows are its value, its deviation and its slopes.
    answers_.assign(2 + result.slopes.rows, 0);
    if (term.extreme) {
      term.extreme->find(*field_, answers_);
      if (term.place_axis) answers_[0] = term.extreme->place(*field_)[*term.place_axis];
    } else if (term.probe) {
      Matrix<double> all(answers_.size(), term.probe->field_size());
      const std::span<double> deviations = all.row(1).first(with_band ? all.cols() : 0);
      term.probe->set_time(time_);
      term.note_outside(model_.info,
                        term.probe->predict(x, label_, all.row(0), deviations).points_outside);
      if (result.slopes.rows > 0)
        term.probe->jacobian(x, label_, all.values().subspan(2 * all.cols()));
      copy(all.view().col_range(term.place, 1), {answers_.data(), answers_.size(), 1});
    } else {
      // The deviation is that of errors that all move together, which errs wide.
      const std::size_t nodes = term.weights.size();
      for (std::size_t row = 0; row < answers_.size(); ++row) {
        if (row == 1 && !with_band) continue;
        answers_[row] =
            kernels::dot({&field_->answers(row, term.place * nodes), nodes}, term.weights);
      }
    }
    result.values(0, 0) += term.factor * answers_[0];
    if (with_band) result.deviations(0, 0) += std::abs(term.factor * answers_[1]);
    for (std::size_t i = 0; i < result.slopes.rows; ++i)
      result.slopes(i, 0) += term.factor * answers_[2 + i];
  }

  Model owner_;
  const ModelParts& model_;
  std::size_t inputs_;
  Scores scores_;
  std::deque<Sum> sums_;
  std::optional<RunField> field_;
  std::vector<double> answers_;

  double spacing_ = NAN;
  double label_ = NAN;
  double time_ = 0;
  bool all_linear_ = false;
  bool needs_field_ = false;
  bool has_errors_ = false;  ///< Whether the sums' errors are fused.
};

TermSums::TermSums(const Model& model, const std::vector<Terms>& sums)
    : state_(std::make_unique<State>(model, sums)) {}

TermSums::TermSums(TermSums&&) noexcept = default;
TermSums& TermSums::operator=(TermSums&&) noexcept = default;
TermSums::~TermSums() = default;

std::size_t TermSums::size() const { return state_->size(); }

bool TermSums::is_linear(double label) const { return state_->is_linear(label); }

void TermSums::set_time(double time) { state_->set_time(time); }

Extrapolation TermSums::predict(std::span<const double> x, double label, std::span<double> values,
                                std::span<double> deviations) {
  return state_->predict(x, label, values, deviations);
}

void TermSums::jacobian(std::span<const double> x, double label, std::span<double> slopes) {
  state_->jacobian(x, label, slopes);
}

}  // namespace ifc
