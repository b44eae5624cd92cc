#include "study/budget.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/design_levels.hpp"
#include "analysis/level_costs.hpp"
#include "base/text.hpp"
#include "data/runs.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"

namespace ifc::native {

std::optional<double> seconds_in(std::string_view unit) {
  const std::string word = lowercase(trimmed(unit));
  if (word == "ms") return 1e-3;
  if (formats::is_one_of(word, {"s", "sec", "second", "seconds"})) return 1;
  if (formats::is_one_of(word, {"m", "min", "minute", "minutes"})) return 60;
  if (formats::is_one_of(word, {"h", "hr", "hour", "hours"})) return 3600;
  if (formats::is_one_of(word, {"d", "day", "days"})) return 86'400;
  return {};
}

double parse_seconds(const std::string& text, const char* option) {
  const std::size_t end = text.find_last_of("0123456789.") + 1;
  const std::optional<double> unit = end == text.size() ? 1 : seconds_in(text.substr(end));
  const double number = formats::parse_number(trimmed(text.substr(0, end))).value_or(NAN);
  if (!unit || !(number > 0 && number < HUGE_VAL))
    fail("the ", option, " ", in_quotes(text),
         " must be a positive number, or a time such as 90s, 20min or 8h");
  return number * *unit;
}

Budget::Budget(const RunOptions& options) : options_(options) {
  if (options.budget.empty()) return;
  limit_ = parse_seconds(options.budget, "budget");
  is_time_ = !formats::is_number(options.budget);
  if (is_time_ && !options.costs.empty())
    fail("a budget of time goes by the runs' own seconds: leave the costs out");
}

void Budget::update(const formats::RunSheet& table, const std::vector<RunOrder>& running,
                    double seconds) {
  seconds_ = seconds;
  known_ = table.outline();
  std::set<double> distinct;
  for (const auto& run : table.runs) distinct.insert(run.label);
  std::vector<double> labels(distinct.begin(), distinct.end());
  if (known_.fidelity_kind == FidelityKind::spacing) std::reverse(labels.begin(), labels.end());
  finest_ = labels.back();
  if (!options_.costs.empty()) {
    const std::optional<GivenLevels> given = given_levels(options_);
    const std::vector<double>& priced = given ? given->labels : labels;
    check_costs(options_.costs, priced.size());
    known_.costs.clear();
    for (std::size_t t = 0; t < priced.size(); ++t)
      known_.costs.push_back({priced[t], options_.costs[t]});
  }
  const std::vector<double> costs = level_costs(known_, labels, finest_).costs;
  for (std::size_t t = 0; t < labels.size(); ++t) by_label_[labels[t]] = costs[t];

  point_ = {};
  spent_ = 0;
  for (const auto& run : table.runs) {
    if (run.state == formats::RunState::pending) continue;
    point_.runs += run.state == formats::RunState::done ? 1 : 0;
    point_.seconds += run.cost > 0 ? run.cost * seconds : 0;
    const bool is_recorded = run.cost > 0 && options_.costs.empty() && !known_.costs.empty();
    spent_ += is_recorded ? run.cost : cost_of(run.label);
  }
  point_.cost = spent_ / cost_of(finest_);
  for (const RunOrder& order : running) spent_ += cost_of(order.label);
}

double Budget::cost_of(double label) const {
  const auto found = by_label_.find(label);
  return found != by_label_.end() ? found->second : level_costs(known_, {label}, finest_).costs[0];
}

double Budget::left() const {
  if (!is_time_) return limit_ * (1 + 1e-9) * cost_of(finest_) - spent_;
  // Until a run is done, nothing says how long one takes.
  return known_.costs.empty() ? (point_.seconds < limit_ ? HUGE_VAL : 0)
                              : limit_ / seconds_ - spent_;
}

}  // namespace ifc::native
