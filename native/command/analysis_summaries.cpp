#include <cmath>
#include <map>

#include "base/message.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

/// Half the width of a 95% band, in standard deviations.
constexpr double kBand95 = 1.96;

}  // namespace

std::string summary(const std::vector<std::string>& quantities, std::span<const double> values,
                    std::span<const double> deviations) {
  TextTable table;
  table.add({"run", "quantity", "value", "95% band"});
  for (std::size_t i = 0; i < values.size(); ++i) {
    table.add({message(i / quantities.size() + 1), quantities[i % quantities.size()],
               message(values[i]), "+- " + figure(kBand95 * deviations[i])});
  }
  return table.text();
}

std::string summary(const Sensitivity& sensitivity) {
  TextTable table;
  table.add({"input", "from", "to", "first-order", "total"});
  const auto share = [](double index) { return percentage(std::round(1000 * index) / 1000); };
  for (std::size_t i = 0; i < sensitivity.inputs.size(); ++i) {
    table.add({sensitivity.inputs[i], message(sensitivity.low[i]), message(sensitivity.high[i]),
               share(sensitivity.first[i]), share(sensitivity.total[i])});
  }
  std::string text =
      message("Shares of the variance of ",
              sensitivity.spread ? sensitivity.quantity : "the whole field", "\n", table.text(2));
  if (const std::optional<Spread>& spread = sensitivity.spread) {
    text +=
        message("\nIts mean is ", spread->mean, " and its standard deviation ",
                figure(spread->deviation), "; 95% lies from ", spread->lower, " to ", spread->upper,
                ".\nThe model's own error adds +- ", figure(kBand95 * spread->error), " (95%).\n");
  }
  return text;
}

std::string summary(const Design& design) {
  std::map<double, std::size_t> runs;
  for (const PlannedRun& run : design.runs) ++runs[run.label];
  std::string text;
  for (const auto& [label, count] : runs)
    text += message(text.empty() ? "" : ", ", counted(count, "run"), " at ",
                    name(design.fidelity_kind), " ", label);
  text += message(". They cost ", figure(design.cost), " ", design.cost_unit, ".\n");
  if (const std::optional<double>& left = design.runs.back().error_left) {
    text += message("By the model's own band, they should remove ",
                    percentage(std::round(100 * (1 - *left)) / 100), " of the error.\n");
  }
  return text;
}

}  // namespace ifc::command
