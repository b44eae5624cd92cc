#include "formats/step_files.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/json.hpp"
#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/manifest_json.hpp"
#include "formats/numbers.hpp"
#include "formats/vtk/collections.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats {
namespace {

/// The entries of one time are the parts of one step, whether those follow each other or not. A
/// part that comes again shows a restart.
StepFiles steps_of_collection(std::string text, const std::string& path) {
  const std::vector<vtk::Listed> listed = vtk::read_list(std::move(text), path);
  StepFiles steps;
  std::map<double, std::size_t> places;
  std::map<std::pair<double, std::string>, bool> parts;
  for (const auto& [file, part, time] : listed) {
    const bool is_again = !parts.try_emplace({time, part}).second;
    if (is_again || !places.contains(time)) {
      places[time] = steps.times.size();
      steps.times.push_back(time);
      steps.files.emplace_back();
    }
    steps.files[places[time]].push_back(file);
  }
  return steps;
}

StepFiles steps_of_series(const std::string& text, const std::string& path) {
  const Json json = parse_user_json(text, path);
  const auto files = json.find("files");
  if (files == json.end() || !files->is_array() || files->empty())
    fail(path, R"( lists no steps: it needs "files", such as [{"name": "a.vtu", "time": 0}])");
  StepFiles steps;
  for (const Json& entry : *files) {
    if (!entry.is_object() || !entry.value("name", Json()).is_string() ||
        !entry.value("time", Json()).is_number())
      fail(path, ": step ", steps.times.size() + 1,
           R"( needs a "name", and a number as its "time")");
    steps.times.push_back(entry["time"].get<double>());
    steps.files.push_back({resolve(path, entry["name"].get<std::string>())});
  }
  return steps;
}

/// The times are the numbers themselves.
StepFiles steps_of_pattern(Storage& storage, const std::string& pattern) {
  const std::size_t star = pattern.find('*');
  if (pattern.rfind('*') != star)
    fail(pattern, " has more than one *: keep the one for the number of the step");
  const std::size_t start = pattern.rfind('/', star) + 1,
                    end = std::min(pattern.find('/', star), pattern.size());
  const std::string before = pattern.substr(start, star - start),
                    after = pattern.substr(star + 1, end - star - 1);
  std::multimap<double, std::string> found;
  for (const std::string& name : storage.list_folder(pattern.substr(0, start))) {
    if (name.size() <= before.size() + after.size() || !name.starts_with(before) ||
        !name.ends_with(after))
      continue;
    const std::string digits =
        name.substr(before.size(), name.size() - before.size() - after.size());
    const std::optional<double> number = parse_plain_number(digits);
    // A sign would be the hyphen of a longer name.
    if (number && std::isdigit(static_cast<unsigned char>(digits[0])) != 0)
      found.emplace(*number, message(pattern.substr(0, star), digits, pattern.substr(star + 1)));
  }
  if (found.empty()) fail("no file fits ", printable(pattern), " with a number for the *");
  StepFiles steps{.origin = "the numbers in their names"};
  for (const auto& [number, file] : found) {
    steps.times.push_back(number);
    steps.files.push_back({file});
  }
  return steps;
}

/// A file's number may only count the steps, and the file itself know its time.
void take_recorded_times(Storage& storage, StepFiles& steps) {
  const auto time_of = [&](std::size_t step) {
    return vtk::read_blocks(storage, steps.files[step], false).time;
  };
  if (!vtk::is_vtk(steps.files[0][0])) return;
  const std::optional<double> last = time_of(steps.times.size() - 1);
  if (!last || std::abs(*last - steps.times.back()) <= 1e-6 * std::abs(*last)) return;
  for (std::size_t step = 0; step < steps.times.size(); ++step) {
    const std::optional<double> time = time_of(step);
    if (!time)
      fail(steps.files[step][0],
           " has no TimeValue, unlike the last step; state the \"times\" in a manifest");
    steps.times[step] = *time;
  }
  steps.origin = "their TimeValue";
}

}  // namespace

bool names_steps(std::string_view reference) {
  return has_extension(reference, ".pvd") || has_extension(reference, ".series") ||
         reference.find('*') != reference.npos;
}

StepFiles list_steps(Storage& storage, const std::string& reference,
                     std::span<const double> stated) {
  const auto text = [&] { return read_text(*storage.open(reference), reference); };
  const bool is_pattern = reference.find('*') != std::string::npos;
  StepFiles steps = is_pattern                         ? steps_of_pattern(storage, reference)
                    : has_extension(reference, ".pvd") ? steps_of_collection(text(), reference)
                                                       : steps_of_series(text(), reference);
  if (steps.times.size() > limits::kSteps)
    fail(reference, " is past the limit of ", limits::kSteps, " steps");
  for (std::size_t step = 0; step < steps.times.size(); ++step) {
    at_place(message(reference, " at time ", steps.times[step]), [&] {
      for (const std::string& file : steps.files[step]) {
        if (names_steps(file)) fail(file, " is a series within a series: list its files directly");
        storage.open(file);
      }
    });
  }
  if (stated.empty() && is_pattern) take_recorded_times(storage, steps);
  if (stated.empty()) return steps;
  if (stated.size() != steps.times.size())
    fail(reference, " has ", steps.times.size(), " steps, but ", stated.size(),
         " \"times\" are stated; is a step missing?");
  return {{stated.begin(), stated.end()}, std::move(steps.files)};
}

}  // namespace ifc::formats
