#include "study/summary.hpp"

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/text.hpp"

namespace ifc {

namespace {

std::string percent(double share) { return message(to_digits(100 * share, 3), "%"); }

}  // namespace

IFC_CHOICE(StudyEnd, "finished", "target met", "budget spent", "stalled", "exhausted", "failing",
           "interrupted")
IFC_RECORD(StudyPoint, runs, cost, seconds, error)
IFC_RECORD(StudySummary, end, reason, done, failed, pending, history)

std::string to_json(const StudySummary& summary) { return as_json_text(summary); }

std::string to_text(const StudyPoint& point) {
  return message(point.runs, point.runs == 1 ? " run" : " runs", ", costing ",
                 to_digits(point.cost, 3), " of the finest (", to_digits(point.seconds, 3), " s)",
                 point.error ? ": expect an error of " + percent(*point.error) : "");
}

std::string note_on_failure(const RunOrder& order, const RunOutcome& outcome) {
  return message("run ", order.id, " failed: ", outcome.reason, ". See ", order.log.string());
}

std::string native::reason_for(const StudySummary& summary, const RunOptions& options,
                               bool keeps_failing) {
  const std::optional<double> error =
      summary.history.empty() ? std::nullopt : summary.history.back().error;
  const std::string standing =
      error ? message(": expect an error of ", percent(*error),
                      summary.failed > 0 ? " away from where runs fail" : "", ", for a target of ",
                      percent(options.target.value_or(0)))
            : "";
  const auto cause = [&]() -> std::string {
    switch (summary.end) {
      case StudyEnd::finished:
        return "No run is pending";
      case StudyEnd::target_met:
        return "The target is met" + standing;
      case StudyEnd::budget_spent:
        return message("The budget of ", options.budget, " allows no further run", standing);
      case StudyEnd::stalled:
        return message("More runs have ceased to lower the error", standing,
                       ". With a budget it goes on");
      case StudyEnd::exhausted:
        return "No new run is left to make" + standing;
      case StudyEnd::failing:
        return message(
            keeps_failing ? "Run after run fails" : "Every run at the finest mesh has failed",
            ". Mend the cause that their logs show, and then ask to retry them (--retry)",
            summary.pending > 0 ? ". Without that, the same call goes on with the pending runs"
                                : "");
      case StudyEnd::interrupted:
        break;
    }
    return "Interrupted; the same call resumes the study";
  };
  return message(cause(), ". Runs: ", summary.done, " done",
                 summary.failed > 0 ? message(", ", summary.failed, " failed") : "",
                 summary.pending > 0 ? message(", ", summary.pending, " pending") : "", ".");
}

}  // namespace ifc
