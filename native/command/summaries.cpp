#include "summaries.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include <map>
#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/text.hpp"
#include "data/captions.hpp"
#include "model/warnings.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

std::string field_text(const ModelInfo& info) {
  std::string text;
  for (const std::size_t length : info.grid.shape)
    text += message(text.empty() ? "" : " x ", length);
  if (info.grid.unstructured()) {
    const Grid& grid = info.grid;
    text += message(grid.cell_centred() ? " cells" : " nodes", " in ", grid.dimensions(), "D");
    if (!grid.cell_centred() && !grid.cells.empty())
      text += ", on " + counted(grid.cells.size(), "cell");
  } else if (text.empty()) {
    text = "a scalar";
  } else {
    text += message(" ", name(info.centering), "s");
  }
  return info.channels.empty() ? text : message(listed(info.channels), ": ", text);
}

/// Its heading, its ends, and what kind it is.
Names range_cells(const InputInfo& input, const ModelInfo& info, double low, double high) {
  std::string kind(input.kind == InputKind::real ? "" : choice_name(input.kind));
  if (input.logarithmic) kind += kind.empty() ? "logarithmic" : ", logarithmic";
  if (input.kind != InputKind::category)
    return {heading_of(caption_of(input.name, info.captions)), message(low), message(high), kind};
  return {input.name, "", "", range_text(input).substr(input.name.size() + 1)};
}

std::string training_errors(const ModelInfo& info) {
  constexpr std::size_t kShownAtEachEnd = 6;
  const Captions captions = captions_of(info);
  std::vector<std::string> header = {heading_of(captions.level), "runs", "relative"};
  for (const auto& [name, title, unit] : std::span(captions.channels).first(info.channel_count()))
    header.push_back(heading_of({info.channels.empty() ? "RMS" : "RMS " + name, "", unit}));
  TextTable table;
  table.add(header);
  for (std::size_t i = 0; i < info.levels.size(); ++i) {
    if (i >= kShownAtEachEnd && i + kShownAtEachEnd < info.levels.size()) {
      if (i == kShownAtEachEnd) table.add({"..."});
      continue;
    }
    const LevelInfo& level = info.levels[i];
    std::vector<std::string> row = {message(level.label), message(level.runs),
                                    percentage(level.relative_error)};
    for (const double rms : level.rms_error) row.push_back(figure(rms));
    table.add(row);
  }
  return table.text(2);
}

/// A table with a row of errors for each entry and, beneath it, for each channel.
class ErrorTable {
 public:
  ErrorTable(std::vector<std::string> heading, const Captions& captions, const Names& channels)
      : channels_(captions.channels.data(), std::max<std::size_t>(channels.size(), 1)) {
    if (channels_.size() > 1) heading.emplace_back("channel");
    heading.insert(heading.end(), {"relative", "of variation", "RMS", "largest", "in 95% band"});
    table_.add(heading);
  }

  void add(std::vector<std::string> start, const std::vector<ErrorMetrics>& errors,
           const std::string& remark = "") {
    for (std::size_t channel = 0; channel < errors.size(); ++channel) {
      const ErrorMetrics& own = errors[channel];
      std::vector<std::string> row = start;
      if (channels_.size() > 1) row.push_back(channels_[channel].name);
      const std::string unit = unit_suffix(channels_[channel].unit);
      row.insert(row.end(),
                 {percentage(own.relative), percentage(own.of_variation), figure(own.rms) + unit,
                  figure(own.largest) + unit, percentage(own.coverage)});
      if (channel == 0) row.push_back(remark);
      table_.add(row);
      std::fill(start.begin(), start.end(), "");
    }
  }

  [[nodiscard]] std::string text() const {
    return table_.text(2) + "\nRMS and largest errors are in the units of the field.\n";
  }

 private:
  std::span<const Caption> channels_;
  TextTable table_;
};

/// Half the width of a 95% band, in standard deviations.
constexpr double kBand95 = 1.96;

}  // namespace

std::string figure(double value, const char* unit) {
  if (std::isnan(value)) return "-";
  std::array<char, 32> text{};
  const bool whole = std::abs(value) >= 100 && std::abs(value) < 1e6;
  std::snprintf(text.data(), text.size(), whole ? "%.0f%s" : "%.3g%s", value, unit);
  return text.data();
}

std::string percentage(double share) { return figure(100 * share, "%"); }

std::string account(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += message("  ", printable(note), "\n");
  return text.empty() ? text : "The study\n" + text + "\n";
}

std::string outlier_table(const ModelInfo& info) {
  if (info.outliers.empty()) return "";
  TextTable table;
  std::vector<std::string> header{"run", "verdict", "fitted",
                                  std::string(name(info.fidelity_kind))};
  for (const InputInfo& input : info.inputs) header.push_back(input.name);
  table.add(header);
  for (const auto& [source, label, x, verdict, fitted] : info.outliers) {
    std::vector<std::string> row{source, std::string(choice_name(verdict)), fitted ? "yes" : "no",
                                 message(label)};
    for (std::size_t i = 0; i < std::min(x.size(), info.inputs.size()); ++i)
      row.push_back(value_text(info.inputs[i], x[i]));
    table.add(row);
  }
  return "\nOutliers\n" + table.text(2);
}

std::string summary(const ModelInfo& info, std::size_t max_parts) {
  const Captions captions = captions_of(info);
  TextTable facts;
  facts.add(
      {"Model", message(name(info.kind), info.rank > 0 ? message(", rank ", info.rank) : "")});
  if (info.made_of.size() > max_parts) {
    facts.add({"Made of", "several fits, which 'ifc info' lists"});
    if (info.changes_shape()) facts.add({"", info.made_of.back()});
  }
  for (const std::string& part : info.made_of) {
    if (info.made_of.size() <= max_parts)
      facts.add({&part == info.made_of.data() ? "Made of" : "", part});
  }
  facts.add({"Field", field_text(info)});
  if (const auto& axes = captions.axes; !axes.empty() && !axes[0].unit.empty()) {
    std::string text;
    for (const Caption& axis : axes) text += message(text.empty() ? "" : ", ", heading_of(axis));
    facts.add({"Axes", text});
  }
  if (info.is_series()) {
    facts.add({"Times", message(info.times.size(), " from ", info.times.front(), " to ",
                                info.times.back(), unit_suffix(captions.time.unit))});
  }
  if (!info.grid.regions.empty()) facts.add({"Regions", listed(names_of(info.grid.regions))});
  facts.add({"Training", message(counted(info.training.iterations, "iteration"), " (",
                                 name(info.training.stop_reason), "), seed ", info.training.seed)});
  if (info.packed) facts.add({"Packed", "to " + percentage(*info.packed) + " of its own error"});
  if (info.surface) facts.add({"", "only the surface of the solid"});
  for (const ChannelBounds& bounds : info.bounds) {
    const auto& [channel, low, high, outputs] = bounds;
    const std::string subject = !outputs.empty()
                                    ? message("outputs ", outputs[0] + 1, " to ", outputs[1])
                                : channel.empty() ? "the field"
                                                  : channel;
    facts.add(
        {&bounds == info.bounds.data() ? "Bounds" : "",
         message(low ? message(*low, " <= ") : "", subject, high ? message(" <= ", *high) : "")});
  }
  if (info.order) facts.add({"Convergence", "order " + figure(*info.order)});
  TextTable inputs;
  inputs.add({"input", "from", "to"});
  for (const InputInfo& input : info.inputs)
    inputs.add(range_cells(input, info, input.low, input.high));
  std::string ranges = inputs.text(2);
  for (const std::string& text : constraints_of(info))
    ranges += message("  where ", printable(text), "\n");
  return account(info.training.notes) + facts.text() + "\nTrained ranges\n" + ranges +
         "\nError on the training runs (RMS in the units of the field)\n" + training_errors(info);
}

std::string summary(const std::vector<LevelErrors>& errors, const ModelInfo& info) {
  const Captions captions = captions_of(info);
  ErrorTable table({heading_of(captions.level), "runs"}, captions, info.channels);
  for (const LevelErrors& level : errors) {
    const std::size_t outside = level.extrapolation.runs_outside_inputs;
    std::string remark = level.extrapolation.beyond_fidelities ? "extrapolated" : "";
    if (outside > 0) {
      remark += message(remark.empty() ? "" : "; ", outside, " outside the trained ranges");
    }
    if (const std::size_t points = level.extrapolation.points_outside; points > 0) {
      remark += message(remark.empty() ? "" : "; ", "up to ", counted(points, "node"),
                        " outside the domain");
    }
    if (const std::size_t near = level.extrapolation.runs_near_outliers; near > 0)
      remark += message(remark.empty() ? "" : "; ", near, " near an outlier");
    table.add({message(level.label), message(level.runs)}, level.channels, remark);
  }
  return "Error on the test runs\n" + table.text();
}

std::string summary(const Validation& validation) {
  ErrorTable table({"fitted to"}, validation.captions, validation.channels);
  const auto add = [&](const char* fit, const std::optional<HeldOutErrors>& errors) {
    if (errors) table.add({fit}, errors->channels);
  };
  add("all other runs", validation.model);
  add("coarser runs alone", validation.coarse_only);
  add("other finest runs alone", validation.fine_only);
  add("coarser runs, extrapolated", validation.extrapolation);
  std::string text = message("Error on ", counted(validation.runs.size(), "left-out run"), " at ",
                             name(validation.fidelity_kind), " ", validation.label, ", in ",
                             counted(validation.folds, "fold"), "\n", table.text());
  std::string rms;
  for (std::size_t c = 0; c < validation.expected.rms.size(); ++c) {
    rms += message(c == 0 ? "" : ", ", figure(validation.expected.rms[c]),
                   unit_suffix(validation.captions.channels[c].unit));
    if (validation.channels.size() > 1) rms += " in " + printable(validation.channels[c]);
  }
  text += message("Over the trained input ranges, expect an error of about ",
                  percentage(validation.expected.relative), " (RMS ", rms, ").\n");
  if (validation.expected.relative < 0.9 * validation.model.overall.relative) {
    text +=
        "That is less than above, since the band was about right on those runs, and is narrower on "
        "average with all runs fitted.\n";
  }
  const auto worst = std::max_element(
      validation.runs.begin(), validation.runs.end(),
      [](const HeldOutRun& a, const HeldOutRun& b) { return a.relative < b.relative; });
  if (worst != validation.runs.end()) {
    text += message("The worst left-out run, ", percentage(worst->relative), ", is run ",
                    worst->row, " of ", printable(worst->source), ".\n");
  }
  if (validation.order) text += message("Order of convergence: ", figure(*validation.order), "\n");
  return text;
}

std::string size_text(double bytes) {
  for (const char* unit : {" bytes", " kB", " MB", " GB"}) {
    if (bytes < 1000) return figure(bytes, unit);
    bytes /= 1000;
  }
  return figure(bytes, " TB");
}

std::string summary(const std::vector<Caption>& quantities, const Caption& time,
                    std::span<const double> times, std::span<const double> values,
                    std::span<const double> deviations) {
  TextTable table;
  const auto add = [&](Names row) {
    if (times.empty()) row.erase(row.begin() + 1);
    table.add(row);
  };
  add({"run", heading_of({"t", "", time.unit}), "quantity", "value", "95% band"});
  const std::size_t instants = std::max<std::size_t>(times.size(), 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t row = i / quantities.size();
    const Caption& quantity = quantities[i % quantities.size()];
    add({message(row / instants + 1), times.empty() ? "" : message(times[row % instants]),
         quantity.name, message(values[i], unit_suffix(quantity.unit)),
         "+- " + figure(kBand95 * deviations[i])});
  }
  return table.text();
}

std::string summary(const Sensitivity& sensitivity, const ModelInfo& info) {
  TextTable table;
  table.add({"input", "from", "to", "first-order", "total"});
  const auto share = [](double index) { return percentage(std::round(1000 * index) / 1000); };
  for (std::size_t i = 0; i < sensitivity.inputs.size(); ++i) {
    Names row = range_cells(sensitivity.ranges[i], info, sensitivity.low[i], sensitivity.high[i]);
    row.insert(row.begin() + 3, {share(sensitivity.first[i]), share(sensitivity.total[i])});
    table.add(row);
  }
  std::string text =
      message("Shares of the variance of ",
              sensitivity.spread ? sensitivity.quantity : "the whole field", "\n", table.text(2));
  if (!sensitivity.tied.empty()) {
    text += message("\nConstraints tie ", listed(sensitivity.tied),
                    " together. The first-order index of each includes what\n",
                    "it tells of the others, and its total index only what they leave free: "
                    "nothing, under an equality.\n");
  }
  if (const std::optional<Spread>& spread = sensitivity.spread) {
    text += message("\nIts mean is ", spread->mean, unit_suffix(sensitivity.unit),
                    " and its standard deviation ", figure(spread->deviation), "; 95% lies from ",
                    spread->lower, " to ", spread->upper, ".\nThe model's own error adds +- ",
                    figure(kBand95 * spread->error), " (95%).\n");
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
    text += message("They should remove about ", percentage(std::round(100 * (1 - *left)) / 100),
                    " of the error at ", name(design.fidelity_kind), " ",
                    design.error_label.value_or(0),
                    design.left_by_pending < 1 ? " that the pending runs leave.\n" : ".\n");
  }
  return text;
}

}  // namespace ifc::command
