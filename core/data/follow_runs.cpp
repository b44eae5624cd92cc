#include "data/follow_runs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/constraint_text.hpp"
#include "data/filled_region.hpp"
#include "data/input_sampler.hpp"
#include "data/runs.hpp"
#include "ifc/limits.hpp"

namespace ifc {
namespace {

using Values = std::vector<double>;

/// A guess is made if chance would give such runs less often than this.
constexpr double kChance = 1e-3;

Values sorted_column(ConstView x, std::size_t i) {
  Values values(x.rows);
  for (std::size_t n = 0; n < x.rows; ++n) values[n] = x(n, i);
  std::sort(values.begin(), values.end());
  return values;
}

Values distinct(Values sorted) {
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

bool are_all_whole(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](double value) {
    return value == std::floor(value) && std::abs(value) < 0x1p52;
  });
}

/// Such as 1, 2, 5, 10, or a sample that is far likelier to be even in its logarithm than in
/// itself, and likelier than in its root: that is how the parts of a mixture lie.
bool is_logarithmic(const Values& values) {
  // Within a narrower span it matters little. The gaps of 1, 2, 5 differ by less than the second.
  constexpr double kLeastSpan = 8, kUnevenGaps = 1.35;
  const double low = values.front(), high = values.back();
  if (values.size() < 3 || !(low > 0 && high >= kLeastSpan * low)) return false;
  double least = HUGE_VAL, most = 0, log_sum = std::log(low);
  for (std::size_t k = 1; k < values.size(); ++k) {
    const double gap = std::log(values[k] / values[k - 1]);
    least = std::min(least, gap), most = std::max(most, gap);
    log_sum += std::log(values[k]);
  }
  const auto count = static_cast<double>(values.size());
  const double in_logarithm = -log_sum - count * std::log(std::log(high / low));
  const double in_root = -log_sum / 2 - count * std::log(2 * (std::sqrt(high) - std::sqrt(low)));
  const double in_itself = -count * std::log(high - low);
  return most <= kUnevenGaps * least ||
         (in_logarithm > in_root && in_logarithm > in_itself - std::log(kChance));
}

/// The levels of a factorial are often written 0 and 1, or -1, 0 and 1, and stand for real values.
bool is_coded(const std::vector<InputInfo>& inputs) {
  return std::all_of(inputs.begin(), inputs.end(), [](const InputInfo& input) {
    return input.kind == InputKind::category ||
           (input.stated.empty() && input.high - input.low <= 2 &&
            (input.kind == InputKind::whole || input.low == input.high));
  });
}

void require_kind(const InputInfo& input, const Values& values) {
  const auto refuse = [&](const char* kind, double value) {
    fail("\"ranges\" has ", in_quotes(input.name), " as ", kind, ", but a run has ", value,
         ": correct one of them");
  };
  if (input.logarithmic && values.front() <= 0) refuse("logarithmic", values.front());
  for (const double value : values) {
    if (input.kind == InputKind::whole && value != std::floor(value)) refuse("whole", value);
    if (input.kind == InputKind::category && word_of(input, value) == input.values.size())
      refuse(("one of " + listed(input.categories)).c_str(), value);
  }
}

/// Its quantiles, if Kolmogorov and Smirnov's test tells its runs from an even sample. Each value
/// counts once, so that the centre of a sweep is no peak.
Values uneven_quantiles(const Values& values, const Values& even) {
  constexpr std::size_t kPieces = 16;
  const auto count = static_cast<double>(values.size());
  double gap = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const auto below = std::lower_bound(even.begin(), even.end(), values[k]) - even.begin();
    gap = std::max(gap, std::abs(static_cast<double>(below) / static_cast<double>(even.size()) -
                                 static_cast<double>(k) / (count - 1)));
  }
  if (2 * std::exp(-2 * count * gap * gap) > kChance) return {};
  Values quantiles;
  for (std::size_t k = 0; k <= kPieces; ++k)
    quantiles.push_back(values[(k * (values.size() - 1) + kPieces / 2) / kPieces]);
  return quantiles;
}

void follow_distributions(InputSpace& space, ConstView x) {
  // Fewer values could not fail the test.
  constexpr std::size_t kFewest = 8;
  Matrix<double> even;
  for (std::size_t i = 0; i < x.cols; ++i) {
    InputInfo& input = space.inputs[i];
    const Values values = distinct(sorted_column(x, i));
    if (!input.stated.empty() || input.kind == InputKind::category || values.size() < kFewest)
      continue;
    if (even.size() == 0) even = InputSampler(space).sample(256, 0);
    input.quantiles = uneven_quantiles(values, sorted_column(even, i));
  }
}

Names notes_on(const StudyInputs& study) {
  Names notes;
  const auto add = [&](const char* finding, const auto& test) {
    Names names;
    for (const InputInfo& input : study.space.inputs) {
      if (input.stated.empty() && test(input)) names.push_back(input.name);
    }
    if (!names.empty())
      notes.push_back(message(finding, listed(names), " (\"ranges\" in a manifest states a kind)"));
  };
  add("as in the runs, samples and suggestions are whole in ",
      [](const InputInfo& own) { return own.kind == InputKind::whole; });
  add("as in the runs, the scale is logarithmic in ",
      [](const InputInfo& own) { return own.logarithmic; });
  add("as in the runs, samples are uneven in ",
      [](const InputInfo& own) { return !own.quantiles.empty(); });
  for (const std::string& text : study.region) {
    notes.push_back(message("the runs keep to ", text, ", and so do samples and suggestions ",
                            R"(("where": "anywhere" lifts that))"));
  }
  return notes;
}

/// Each once.
Matrix<double> as_rows(const std::set<Values>& sites, std::size_t inputs) {
  Matrix<double> x(sites.size(), inputs);
  double* next = x.data();
  for (const Values& site : sites) next = std::copy(site.begin(), site.end(), next);
  return x;
}

/// Gives each input its name, and what is stated of it. Returns which those are.
std::vector<bool> take_statements(const Dataset& dataset, std::vector<InputInfo>& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i)
    inputs[i].name = dataset.inputs.empty() ? message("x", i + 1) : dataset.inputs[i];
  std::vector<bool> is_given(inputs.size());
  const Names names = names_of(inputs);
  for (const InputInfo& range : dataset.ranges) {
    const auto place = find_names({range.name}, names, "the dataset")[0];
    if (!place)
      fail("\"ranges\" names ", in_quotes(range.name), ", but the inputs are ", listed(names));
    if (is_given[*place]) fail("the range of ", in_quotes(range.name), " is given twice");
    is_given[*place] = true;
    inputs[*place] = range;
    inputs[*place].name = names[*place];
  }
  return is_given;
}

/// From the far side of the widest gap round to its near side, unless chance leaves such a gap.
void span_arc(InputInfo& input, Values values) {
  const auto [start, end] = ends_of(input);
  for (double& value : values) value = wrapped(input, value, start);
  std::sort(values.begin(), values.end());
  values = distinct(std::move(values));
  values.push_back(values.front() + end - start);
  std::size_t widest = 1;
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (values[k] - values[k - 1] > values[widest] - values[widest - 1]) widest = k;
  }
  const auto count = static_cast<double>(values.size() - 1);
  const double covered = 1 - (values[widest] - values[widest - 1]) / (end - start);
  const bool is_arc = covered < 0.5 || count * std::pow(covered, count - 1) < kChance;
  input.low = is_arc ? wrapped(input, values[widest], start) : start;
  input.high = is_arc ? input.low + covered * (end - start) : end;
}

}  // namespace

void span_runs(std::vector<InputInfo>& inputs, ConstView x) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    InputInfo& input = inputs[i];
    const Values values = sorted_column(x, i);
    if (input.kind == InputKind::periodic) {
      span_arc(input, values);
    } else if (input.kind != InputKind::category) {
      input.low = values.front(), input.high = values.back();
    }
  }
}

StudyInputs follow_runs(const Dataset& dataset) {
  std::set<Values> sound, failed;
  for (const RunId run : runs_by_fineness(dataset))
    sound.emplace(inputs_of(dataset, run).begin(), inputs_of(dataset, run).end());
  for (const UnfinishedRun& run : dataset.pending) sound.insert(run.x);
  for (const UnfinishedRun& run : dataset.failed) {
    if (!sound.contains(run.x)) failed.insert(run.x);
  }
  std::set<Values> all = sound;
  all.insert(failed.begin(), failed.end());
  StudyInputs study{{std::vector<InputInfo>(all.begin()->size())}};
  std::vector<InputInfo>& inputs = study.space.inputs;
  const Matrix<double> x = as_rows(all, inputs.size());

  const std::vector<bool> is_given = take_statements(dataset, inputs);
  std::size_t columns = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Values values = distinct(sorted_column(x, i));
    require_kind(inputs[i], values);
    columns += inputs[i].kind == InputKind::periodic
                   ? 2
                   : std::max<std::size_t>(inputs[i].categories.size(), 1);
    if (is_given[i] || values.size() < 2) continue;
    inputs[i].logarithmic = is_logarithmic(values);
    // Over a wider range, real values are written without decimals too.
    constexpr double kWidestWhole = 1000;
    if (are_all_whole(values) &&
        (inputs[i].logarithmic ? values[0] : values.back() - values[0]) < kWidestWhole)
      inputs[i].kind = InputKind::whole;
  }
  if (columns > limits::kInputs)
    fail("with each word of a category, the inputs are past the limit of ", limits::kInputs);
  span_runs(inputs, x);
  if (is_coded(inputs)) {
    for (InputInfo& input : inputs)
      input.kind = input.kind == InputKind::whole ? InputKind::real : input.kind;
  }

  for (const std::string& text : dataset.where) add_constraints(study.space, text);
  for (Constraint& constraint : study.space.constraints) allow_for_rounding(constraint, x);
  if (std::count(dataset.where.begin(), dataset.where.end(), kAnywhere) == 0) {
    study.region = add_filled_region(study.space, as_rows(sound, inputs.size()),
                                     as_rows(failed, inputs.size()), kChance);
  }
  follow_distributions(study.space, x);
  study.notes = notes_on(study);
  return study;
}

}  // namespace ifc
