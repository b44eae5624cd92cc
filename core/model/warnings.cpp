#include "model/warnings.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/captions.hpp"
#include "data/constraint_text.hpp"
#include "data/input_space.hpp"

namespace ifc {
namespace {

/// What follows "outside".
std::string untrained_part(const ModelInfo& info, std::span<const double> x) {
  const std::size_t inputs = info.inputs.size();
  std::size_t farthest = 0;
  double most = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const InputInfo& input = info.inputs[i % inputs];
    const double excess =
        std::max({input.low - x[i], x[i] - input.high, 1e-300}) / (input.high - input.low);
    if (excess > most && is_untrained(input, x[i], i / inputs))
      most = excess, farthest = i / inputs;
  }
  std::string text;
  for (std::size_t i = 0; i < inputs && most > 0; ++i) {
    const InputInfo& input = info.inputs[i];
    const double value = x[farthest * inputs + i];
    if (!is_untrained(input, value, farthest)) continue;
    text += message(", ", text.empty() ? "with " : "", input.name, " = ", value,
                    unit_suffix(caption_of(input.name, info.captions).unit), " (trained from ",
                    input.low, " to ", input.high,
                    input.kind == InputKind::whole ? ", on whole numbers)" : ")");
  }
  if (most > 0 || x.empty()) {
    return message("the trained ranges",
                   x.size() > inputs ? message(". The farthest is run ", farthest + 1) : "", text);
  }
  for (const std::string& constraint : constraints_of(info))
    text += message(text.empty() ? "the region that the training runs fill: " : "; ", constraint);
  return text.empty() ? "the categories that the training runs had" : text;
}

}  // namespace

Names constraints_of(const ModelInfo& info) {
  Names texts;
  for (const Names* list : {&info.where, &info.region}) {
    for (const std::string& text : *list) {
      if (text != kAnywhere) texts.push_back(text);
    }
  }
  return texts;
}

Names warnings_of(const ModelInfo& info, const Extrapolation& outside, std::span<const double> x,
                  std::size_t runs, double label, std::size_t points) {
  Names lines;
  const auto add = [&](const auto&... parts) { lines.push_back(message(parts...)); };
  const auto some = [&](std::size_t count) {
    return runs > 1 ? message(count, " of ", runs, " runs ") : "";
  };
  constexpr const char* kStart = "extrapolating: ";
  if (const std::size_t count = outside.runs_outside_inputs; count > 0)
    add(kStart, some(count), "outside ", untrained_part(info, x));
  if (outside.beyond_fidelities) {
    const std::string_view kind = name(info.fidelity_kind);
    add(kStart, kind, " ", label, " is beyond the trained ", kind, " ", info.levels[0].label,
        info.levels.size() > 1 ? message(" to ", info.finest_label()) : "");
  }
  if (const std::size_t count = outside.points_outside; count > 0)
    add(kStart, count, " of ", counted(std::max(points, count), "point"), " outside the domain");
  if (const std::size_t count = outside.times_outside; count > 0) {
    const std::vector<double>& span = info.time_span;
    add(kStart, counted(count, "time"), " past the end of the runs nearby, or before their start",
        span.empty() ? ""
                     : message(" (all the runs span ", span.front(), " to ", span.back(), ")"));
  }
  if (const std::size_t count = outside.runs_near_outliers; count > 0) {
    add(some(count), "near a training run that no other bears out. The band there covers both ",
        "readings; 'ifc info' names the run");
  }
  return lines;
}

}  // namespace ifc
