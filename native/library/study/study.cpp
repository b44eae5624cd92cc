#include "ifc/study.hpp"

#include <algorithm>

#include "analysis/query_text.hpp"
#include "base/options.hpp"
#include "base/stopwatch.hpp"
#include "study/ledger.hpp"
#include "study/steering.hpp"
#include "study/summary.hpp"

namespace ifc {
namespace native {
namespace {

using formats::RunState;

formats::RunTableSource table_of(const std::filesystem::path& path) {
  auto source = find_run_table(path);
  if (!source)
    fail(path.string(), " lists levels, but a study needs a run table: 'ifc plan' writes one");
  return *std::move(source);
}

class Study {
 public:
  Study(const std::filesystem::path& path, const RunOptions& options, Solver& solver,
        const StudyWatch& watch)
      : options_(options),
        solver_(solver),
        watch_(watch),
        budget_(options),
        table_(table_of(path)),
        ledger_(table_, options.result),
        steering_(options, budget_),
        reviewer_(path, options) {}

  StudySummary run() {
    resume();
    try {
      while (step()) {
      }
    } catch (...) {
      // A fault of its own, such as a full disk, leaves each outcome for the next call to recall.
      try {
        wind_down();
      } catch (const Error&) {
        solver_.stop();
      }
      throw;
    }
    wind_down();
    return summary();
  }

 private:
  void resume() {
    std::vector<RunOutcome> outcomes;
    running_ = ledger_.left_running();
    for (const RunOrder& order : running_) outcomes.push_back(solver_.recall(order));
    record(std::move(outcomes));
    failures_in_a_row_ = 0;
    if (options_.retry) ledger_.retry();
    state_options();
    update_budget();
  }

  /// Then every later command that reads the table knows them too.
  void state_options() {
    const InputSpace space = asked_space(follow_runs(table_.sheet().outline(true)).space,
                                         options_.ranges, options_.where);
    TableDraft draft(table_.sheet());
    const Names names = names_of(space.inputs);
    for (const std::string& text : options_.ranges) {
      const InputInfo& range =
          space.inputs[find_names({parse_range(text).name}, names, "")[0].value()];
      if (range.kind != InputKind::category) draft.state_range(range);
    }
    for (const std::string& text : options_.where) draft.state_constraint(text);
    table_.save(draft);
    inputs_ = follow_runs(table_.sheet().outline(true)).space.inputs;
  }

  void update_budget() { budget_.update(table_.sheet(), running_, ledger_.seconds_in_cost()); }

  /// Returns false at the end.
  bool step() {
    constexpr double kPause = 0.02;
    if (solver_.is_interrupted()) return false;
    if (auto review = reviewer_.take(running_.empty() ? kPause : 0))
      take_review(*std::move(review));
    const bool may_start = !is_failing() && !holds_for_review();
    if (may_start) start_runs();
    if (!reviewer_.is_busy() && wants_review()) {
      reviewed_ = {budget_.point(), ended_};
      reviewer_.start();
    }
    if (watch_.progress) watch_.progress(fraction());
    if (running_.empty()) return reviewer_.is_busy();
    std::vector<RunOutcome> outcomes = solver_.wait(kPause);
    if (outcomes.empty() && options_.target && running_.size() == options_.jobs &&
        ledger_.waiting(running_).empty())
      steering_.prepare(table_.sheet());
    record(std::move(outcomes));
    return true;
  }

  /// Waiting this share of a run's time is worth a choice by a newer model.
  [[nodiscard]] bool holds_for_review() const {
    constexpr double kPatience = 0.03;
    const StudyPoint& point = budget_.point();
    return reviewer_.is_busy() && ledger_.waiting(running_).empty() &&
           reviewed_.stopwatch.seconds() * static_cast<double>(point.runs) <
               kPatience * point.seconds;
  }

  [[nodiscard]] bool is_failing() const {
    constexpr std::size_t kMostInARow = 10;
    return failures_in_a_row_ >= kMostInARow + options_.jobs;
  }

  /// Once the runs have grown by a good part, or whenever it takes little of the study's time.
  [[nodiscard]] bool wants_review() const {
    constexpr double kGrowth = 1.15, kTimeShare = 0.1;
    constexpr std::size_t kRoundsAhead = 4;
    if (ended_ == reviewed_.ended || budget_.point().runs == 0) return false;
    if (running_.empty()) return true;
    if (!options_.target || ledger_.waiting(running_).size() > kRoundsAhead * options_.jobs)
      return false;
    return budget_.point().cost > kGrowth * reviewed_.point.cost || is_quick_to_review(kTimeShare);
  }

  [[nodiscard]] bool is_quick_to_review(double share) const {
    return review_seconds_ < share * reviewed_.stopwatch.seconds();
  }

  void take_review(Review review) {
    review_seconds_ = reviewed_.stopwatch.seconds();
    if (review.model) {
      history_.emplace_back(reviewed_.point).error = review.error;
      if (watch_.fitted) watch_.fitted(*review.model, history_.back());
    }
    steering_.take(std::move(review), reviewed_.point.cost);
  }

  void start_runs() {
    while (running_.size() < options_.jobs && !solver_.is_interrupted()) {
      const std::vector<std::size_t> waiting = ledger_.waiting(running_);
      const auto is_affordable = [&](std::size_t n) {
        return budget_.cost_of(table_.sheet().runs[n].label) <= budget_.left();
      };
      const auto planned = std::find_if(waiting.begin(), waiting.end(), is_affordable);
      std::optional<PlannedRun> suggested;
      if (waiting.empty() && options_.target) {
        // A quick review of what has just ended comes first.
        if (!reviewer_.is_busy() && ended_ != reviewed_.ended && is_quick_to_review(0.03)) return;
        suggested = steering_.next(table_.sheet());
      }
      if (planned == waiting.end() && !suggested) return;
      if (table_.refresh()) {
        state_options();
        update_budget();
        if (!suggested) continue;
      }
      TableDraft draft(table_.sheet());
      start(draft, suggested ? append(draft, *suggested) : *planned);
    }
  }

  std::size_t append(TableDraft& draft, const PlannedRun& run) {
    if (!std::exchange(has_appended_, true) &&
        draft.state_guesses(follow_runs(table_.sheet().outline(true))) && watch_.note)
      watch_.note(note_on_statements(table_.path()));
    return draft.append(run, steering_.review().model.value().info().inputs);
  }

  void start(TableDraft& draft, std::size_t run) {
    RunOrder& order = running_.emplace_back(ledger_.begin(draft, run));
    order.inputs = inputs_;
    try {
      solver_.start(order);
    } catch (const Error&) {
      record({{order.id}});
      throw;
    }
    update_budget();
  }

  void record(std::vector<RunOutcome> outcomes) {
    if (outcomes.empty()) return;
    std::vector<RunOrder> orders;
    for (const RunOutcome& outcome : outcomes) {
      const auto own = std::find_if(running_.begin(), running_.end(),
                                    [&](const RunOrder& order) { return order.id == outcome.id; });
      orders.push_back(std::move(*own));
      running_.erase(own);
    }
    ledger_.record(orders, outcomes);
    update_budget();
    std::string fault;
    for (std::size_t k = 0; k < orders.size(); ++k) {
      const RunOutcome& outcome = outcomes[k];
      solver_.forget(orders[k]);
      if (outcome.kind == RunOutcome::interrupted) {
        fault = outcome.reason.empty() ? fault : outcome.reason;
        continue;
      }
      ++ended_;
      failures_in_a_row_ = outcome.kind == RunOutcome::failed ? failures_in_a_row_ + 1 : 0;
      if (watch_.run_ended) watch_.run_ended(orders[k], outcome);
    }
    if (!fault.empty() && !is_winding_down_) fail(fault, ". The next call resumes the study");
  }

  void wind_down() {
    is_winding_down_ = true;
    if (!running_.empty()) solver_.stop();
    while (!running_.empty()) record(solver_.wait(0.1));
  }

  [[nodiscard]] std::size_t count(RunState state) const {
    const auto& runs = table_.sheet().runs;
    return std::count_if(runs.begin(), runs.end(),
                         [&](const auto& run) { return run.state == state; });
  }

  /// Of the table's runs, or once those have ended, of the review.
  [[nodiscard]] double fraction() const {
    if (running_.empty()) return reviewer_.fraction();
    return 1 - static_cast<double>(count(RunState::pending)) /
                   static_cast<double>(table_.sheet().runs.size());
  }

  [[nodiscard]] StudyEnd end() {
    if (solver_.is_interrupted()) return StudyEnd::interrupted;
    if (is_failing() || (count(RunState::done) == 0 && count(RunState::pending) == 0))
      return StudyEnd::failing;
    if (count(RunState::pending) > 0) return StudyEnd::budget_spent;
    const Review& review = steering_.review();
    if (!review.model || (options_.target && !review.error))
      fail("the runs are recorded in ", table_.path(), ", but ", review.fault);
    return options_.target ? steering_.end() : StudyEnd::finished;
  }

  StudySummary summary() {
    StudySummary result{
        end(),   "", count(RunState::done), count(RunState::failed), count(RunState::pending),
        history_};
    result.reason = reason_for(result, options_, is_failing() || result.done == 0);
    return result;
  }

  const RunOptions& options_;
  Solver& solver_;
  const StudyWatch& watch_;
  Budget budget_;
  TableFile table_;
  Ledger ledger_;
  Steering steering_;
  Reviewer reviewer_;
  std::vector<InputInfo> inputs_;
  std::vector<RunOrder> running_;
  std::vector<StudyPoint> history_;
  std::size_t ended_ = 0, failures_in_a_row_ = 0;
  /// When the last review began.
  struct {
    StudyPoint point = {};
    std::size_t ended = SIZE_MAX;
    Stopwatch stopwatch = {};
  } reviewed_;
  double review_seconds_ = HUGE_VAL;
  bool has_appended_ = false, is_winding_down_ = false;
};

}  // namespace
}  // namespace native

StudySummary run_study(const std::filesystem::path& path, const RunOptions& options, Solver& solver,
                       const StudyWatch& watch) {
  check_options(options);
  if (options.target && !(*options.target >= 0 && *options.target < 1))
    fail("the target is a relative error below 1, such as 0.01 for 1%");
  return native::Study(path, options, solver, watch).run();
}

}  // namespace ifc
