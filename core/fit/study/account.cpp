#include "fit/study/account.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/text.hpp"
#include "space/regions.hpp"

namespace ifc {
namespace {

std::string with_inputs(const Outlier& outlier, const InputSpace& space) {
  constexpr std::size_t kMaxInputs = 6;
  std::string text = outlier.source + ", at ";
  for (std::size_t i = 0; i < std::min(outlier.x.size(), kMaxInputs); ++i)
    text += message(i == 0 ? "(" : ", ", value_text(space.inputs[i], outlier.x[i]));
  return text + (outlier.x.size() > kMaxInputs ? ", ...)" : ")");
}

const char* reason(Verdict verdict) {
  if (verdict == Verdict::absurd) return "has absurd values";
  return verdict == Verdict::contradicted ? "is contradicted by the other runs"
                                          : "may be a failure or a rare regime";
}

std::string count_runs(const PreparedStudy& prepared, std::span<const Outlier> outliers) {
  Names left_out;
  for (const Outlier& outlier : outliers) {
    if (!outlier.fitted) left_out.push_back(outlier.source);
  }
  const std::size_t fitted = prepared.runs.size();
  if (left_out.empty())
    return message("read ", fitted, fitted == 1 ? " run" : " runs", ", all fitted");
  return message("read ", fitted + left_out.size(), " runs, and left out ", left_out.size(), ": ",
                 listed(left_out));
}

void note_derived(const ModelInfo& info, std::vector<std::string>& notes) {
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel >= info.channels.size()) break;
    notes.push_back(
        message(in_quotes(derived.name), " is derived, being the ",
                derived.normals == derived.components.size() ? "magnitude" : "von Mises value",
                " of ", listed(picked(info.channels, derived.components)),
                " (--without derived-channels fits it)"));
  }
}

/// A channel with a sign of its own is listed after any group that it is also in.
void note_signs(const PreparedStudy& prepared, ModelInfo& info) {
  const Places learned = FieldSpace{info}.learned();
  for (const auto& [channels, negated] : prepared.free_signs) {
    const Places& places = info.free_signs.emplace_back(picked(learned, channels));
    info.training.warnings.push_back(message(
        "the sign of ", FieldSpace{info}.phrase(places),
        " looks arbitrary, as a mode shape's is, so ", negated.size(),
        negated.size() == 1 ? " run is" : " runs are",
        " negated, and errors are measured up to the sign (--without free-signs keeps them)"));
    info.training.notes.push_back(info.training.warnings.back());
  }
}

}  // namespace

std::vector<Outlier> name_outliers(const LearnedStudy& study,
                                   std::span<const OutlierRun> outliers) {
  std::vector<Outlier> named;
  for (const OutlierRun& outlier : outliers) {
    const std::span<const double> x = inputs_of(study.fields(), outlier.run);
    named.push_back({run_name(study.given(), study.given_run(outlier.run)),
                     outlier.label,
                     {x.begin(), x.end()},
                     outlier.judgement.verdict,
                     outlier.judgement.fitted});
  }
  return named;
}

std::vector<std::string> describe_outliers(std::span<const Outlier> outliers,
                                           const InputSpace& space) {
  constexpr std::size_t kMaxNamed = 50;
  std::vector<std::string> lines;
  for (const bool fitted : {false, true}) {
    std::string names;
    std::size_t count = 0;
    bool any_doubtful = false;
    for (const Outlier& outlier : outliers) {
      if (outlier.fitted != fitted) continue;
      any_doubtful = any_doubtful || outlier.verdict == Verdict::doubtful;
      if (++count > kMaxNamed) continue;
      names += message(count == 1 ? "" : "; ", with_inputs(outlier, space), ", ",
                       reason(outlier.verdict));
    }
    if (count == 0) continue;
    if (count > kMaxNamed)
      names += message("; ", count - kMaxNamed, " more are in the model's info");
    lines.push_back(message(
        fitted ? "kept " : "left out ", count, count == 1 ? " run: " : " runs: ", names,
        any_doubtful ? ". The band nearby covers both readings, and another run there would tell"
                     : "",
        ". To take every run as it is, trust \"runs\" (--trust runs)"));
  }
  return lines;
}

void give_account(const LearnedStudy& learned, const PreparedStudy& prepared, ModelInfo& info) {
  info.outliers = name_outliers(learned, prepared.outliers);
  Names& warnings = info.training.warnings;
  Names& notes = info.training.notes;
  const auto add = [](Names& to, const Names& lines) {
    to.insert(to.end(), lines.begin(), lines.end());
  };
  add(warnings, describe_outliers(info.outliers, learned.inputs().space));
  add(warnings, learned.assumptions());
  notes = {count_runs(prepared, info.outliers)};
  add(notes, learned.given().notes);
  add(notes, learned.inputs().notes);
  if (learned.note_on_ends()) notes.push_back(*learned.note_on_ends());
  if (is_axisymmetric(learned.given().levels[0].grid))
    notes.emplace_back(
        "the axes are r and z, so means and integrals are weighed by 2 pi r (other \"axes\" in a "
        "manifest make it a plane)");
  note_derived(info, notes);
  note_signs(prepared, info);
  add(notes, learned.assumptions());
  if (prepared.centering != learned.fields().centering) {
    notes.emplace_back("the values are taken to lie at cell centres");
    warnings.emplace_back(
        "the grids line up far better as cell centres, and are read so; set \"centering\" to say "
        "which they are");
  }
  if (prepared.added_nodes > 0) {
    notes.push_back(message("added ", prepared.added_nodes,
                            " nodes to those of the finest run, to "
                            "resolve the other runs too (--trust axes adds none)"));
  }
  for (const Trust check : info.options.value().trust)
    notes.push_back(message("the ", choice_name(check), " are trusted, and were not checked"));
}

}  // namespace ifc
