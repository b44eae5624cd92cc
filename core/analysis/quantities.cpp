#include "ifc/quantities.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include "analysis/formula/evaluator.hpp"
#include "analysis/formula/units.hpp"
#include "data/captions.hpp"
#include "data/series.hpp"

namespace ifc {

/// The quantities that are linear in statistics of single channels are answered together. Each of
/// the others has an evaluator.
class Quantities::State {
 public:
  State(const Model& model, const std::vector<std::string>& texts)
      : model_(model), inputs_(model.info().inputs.size()) {
    const ModelInfo& info = model.info();
    FormulaReader reader(info);
    std::vector<TermSums::Terms> sums;
    for (const std::string& text : texts) {
      auto [name, formula] = reader.read(text);
      Caption& caption =
          captions.emplace_back(name == text ? Caption{text, text} : caption_of(name));
      if (caption.unit.empty()) caption.unit = unit_of(*formula, info);
      is_timed_ |= formula->is_timed;
      if (std::optional<LinearQuantity> linear = as_linear(*formula, info)) {
        sums.push_back({text, std::move(linear->terms)});
        constants_.push_back(linear->constant);
        sum_places_.push_back(names.size());
      } else {
        formulas_.emplace_back(model, std::move(formula), text);
        formula_places_.push_back(names.size());
      }
      names.push_back(std::move(name));
    }
    if (!sums.empty()) sums_.emplace(model, sums);
    if (is_timed_)
      times = info.is_series() ? info.times : LineTimes(info.grid, info.centering).times;
  }

  [[nodiscard]] const ModelInfo& info() const { return model_.info(); }

  [[nodiscard]] bool is_linear(double label) const {
    return (!sums_ || sums_->is_linear(label)) &&
           std::all_of(formulas_.begin(), formulas_.end(),
                       [&](const FormulaEvaluator& own) { return own.forms_no_field(label); });
  }

  Extrapolation predict(std::span<const double> x, double label, std::span<double> values,
                        std::span<double> deviations) {
    const std::size_t runs =
        count_runs(info(), x, instants() * names.size(), values.size(), deviations.size());
    Extrapolation outside = model_.parts().extrapolation(x, label);
    // Without times, the sums take all the runs at once.
    const std::size_t batch = times.empty() ? runs : 1;
    const std::size_t size = batch * sum_places_.size();
    scratch_.resize(2 * size);
    const std::span own(scratch_.data(), size),
        own_deviations(scratch_.data() + size, deviations.empty() ? 0 : size);
    for (std::size_t first = 0; sums_ && first < runs * instants(); first += batch) {
      sums_->set_time(time_of(first));
      const auto some = x.subspan(first / instants() * inputs_, batch * inputs_);
      outside.points_outside = sums_->predict(some, label, own, own_deviations).points_outside;
      for (std::size_t j = 0; j < own.size(); ++j) {
        const std::size_t k = j % sum_places_.size();
        const std::size_t place = (first + j / sum_places_.size()) * names.size() + sum_places_[k];
        values[place] = own[j] + constants_[k];
        if (!deviations.empty()) deviations[place] = own_deviations[j];
      }
    }
    for (std::size_t k = 0; k < formulas_.size(); ++k) {
      for (std::size_t row = 0; row < runs * instants(); ++row) {
        formulas_[k].set_run(x.subspan(row / instants() * inputs_, inputs_), label,
                             !deviations.empty());
        const auto [value, deviation] = formulas_[k].at(time_of(row));
        values[row * names.size() + formula_places_[k]] = value;
        if (!deviations.empty()) deviations[row * names.size() + formula_places_[k]] = deviation;
        if (row % instants() == 0) outside.times_outside += formulas_[k].times_outside();
      }
      outside.points_outside += formulas_[k].points_outside();
    }
    if (is_timed_) outside.times_outside += model_.parts().count_unseen(x, times);
    return outside;
  }

  void jacobian(std::span<const double> x, double label, std::span<double> slopes) {
    const std::size_t runs =
        count_runs(info(), x, instants() * inputs_ * names.size(), slopes.size());
    static_cast<void>(model_.parts().extrapolation(x, label));
    Matrix<double> of_sums(inputs_, sum_places_.size());
    for (std::size_t row = 0; row < runs * instants() && !names.empty(); ++row) {
      const auto own = x.subspan(row / instants() * inputs_, inputs_);
      const View result{&slopes[row * inputs_ * names.size()], inputs_, names.size()};
      if (sums_) {
        sums_->set_time(time_of(row));
        sums_->jacobian(own, label, of_sums.values());
      }
      for (std::size_t k = 0; k < sum_places_.size(); ++k)
        copy(of_sums.view().col_range(k, 1), result.col_range(sum_places_[k], 1));
      for (std::size_t k = 0; k < formulas_.size(); ++k) {
        central_differences(info(), own, result.col_range(formula_places_[k], 1),
                            [&](std::span<const double> at, std::span<double> y) {
                              formulas_[k].set_run(at, label, false);
                              y[0] = formulas_[k].at(time_of(row)).value;
                            });
      }
    }
  }

  Names names;
  std::vector<Caption> captions;
  std::vector<double> times;

 private:
  [[nodiscard]] std::size_t instants() const { return std::max<std::size_t>(times.size(), 1); }
  /// Of a row of the results.
  [[nodiscard]] double time_of(std::size_t row) const {
    return times.empty() ? 0 : times[row % times.size()];
  }

  Model model_;
  std::size_t inputs_;
  bool is_timed_ = false;
  std::optional<TermSums> sums_;
  std::vector<double> constants_, scratch_;
  std::deque<FormulaEvaluator> formulas_;
  Places sum_places_, formula_places_;
};

Quantities::Quantities(const Model& model, const std::vector<std::string>& quantities)
    : state_(std::make_unique<State>(model, quantities)) {}

Quantities::Quantities(Quantities&&) noexcept = default;
Quantities& Quantities::operator=(Quantities&&) noexcept = default;
Quantities::~Quantities() = default;

std::size_t Quantities::size() const { return state_->names.size(); }

const std::vector<std::string>& Quantities::names() const { return state_->names; }

const std::vector<Caption>& Quantities::captions() const { return state_->captions; }

bool Quantities::is_linear(double label) const { return state_->is_linear(label); }

void Quantities::set_times(std::span<const double> times) {
  require_times(state_->info(), times);
  state_->times.assign(times.begin(), times.end());
}

std::span<const double> Quantities::times() const { return state_->times; }

Extrapolation Quantities::predict(std::span<const double> x, double label, std::span<double> values,
                                  std::span<double> deviations) {
  return state_->predict(x, label, values, deviations);
}

void Quantities::jacobian(std::span<const double> x, double label, std::span<double> slopes) {
  state_->jacobian(x, label, slopes);
}

}  // namespace ifc
