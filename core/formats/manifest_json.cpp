#include "formats/manifest_json.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/ranges.hpp"
#include "ifc/limits.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

/// One object of the manifest, whose every key must be known.
class Section {
 public:
  Section(const Json& json, std::string place, std::vector<std::string> keys)
      : json_(json), place_(std::move(place)) {
    keys.insert(keys.end(), {"shape", "order", "columns", "runs_in_columns", "extent", "axes",
                             "times", "description"});
    if (!json.is_object()) fail(place_, " must be an object, { ... }, with keys of ", listed(keys));
    for (const auto& item : json.items()) {
      if (std::find(keys.begin(), keys.end(), item.key()) != keys.end()) continue;
      const std::string_view meant = nearest_word(item.key(), keys);
      fail(place_, " has the unknown key ", in_quotes(item.key()),
           meant.empty() ? ". The keys here are " + listed(keys)
                         : message(". Did you mean \"", meant, "\"?"));
    }
  }

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] bool has(const char* key) const {
    return json_.contains(key) && !json_[key].is_null();
  }
  [[nodiscard]] const Json& at(const char* key) const {
    if (!has(key)) fail(place_, " lacks the key \"", key, "\"");
    return json_[key];
  }
  [[noreturn]] void refuse(const char* key, std::string_view wanted) const {
    fail(place_, ": \"", key, "\" must be ", wanted, ", not ",
         printable(json_[key].dump().substr(0, 60)));
  }

  [[nodiscard]] std::string text(const char* key, std::string_view wanted = "a file name") const {
    if (!is_text(at(key))) refuse(key, wanted);
    return at(key).get<std::string>();
  }

  [[nodiscard]] std::vector<std::string> texts(const char* key, std::size_t most) const {
    if (!has(key)) return {};
    const Json& list = at(key);
    if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_text)) {
      refuse(key, "a list of names");
    }
    if (list.size() > most) fail(place_, ": \"", key, "\" is past the limit of ", most, " names");
    return list.get<std::vector<std::string>>();
  }

  [[nodiscard]] std::vector<std::string> names(const char* key, std::size_t most) const {
    std::vector<std::string> list = texts(key, most);
    for (std::string& name : list) name = printable(name);
    if (std::set(list.begin(), list.end()).size() < list.size()) {
      refuse(key, "a list of different names");
    }
    return list;
  }

  /// Whether the key has the second of two values.
  [[nodiscard]] bool choice(const char* key, const char* first, const char* second) const {
    const std::string wanted = message("\"", first, "\" or \"", second, "\"");
    const std::string value = lowercase(text(key, wanted));
    if (value != lowercase(first) && value != lowercase(second)) refuse(key, wanted);
    return value == lowercase(second);
  }

 private:
  static bool is_text(const Json& value) {
    return value.is_string() && !value.get_ref<const std::string&>().empty();
  }

  const Json& json_;
  std::string place_;
};

/// Reads the keys that a level may take over from the top of the manifest.
void read_storage_keys(const Section& section, const std::string& path, LevelEntry& entry) {
  if (section.has("times")) {
    const Json& times = section.at("times");
    const bool is_list =
        times.is_array() && !times.empty() &&
        std::all_of(times.begin(), times.end(), [](const Json& time) { return time.is_number(); });
    entry.times_file =
        is_list ? "" : resolve(path, section.text("times", "a list of numbers, or a file of them"));
    if (is_list)
      entry.layout.times = {
          {times.size()}, times.get<std::vector<double>>(), {}, section.place() + ": \"times\""};
  }
  if (section.has("shape")) {
    const Json& shape = section.at("shape");
    const auto is_length = [](const Json& length) {
      return length.is_number() && length >= 1 && length <= limits::kFieldValues &&
             length == std::floor(length.get<double>());
    };
    if (!shape.is_array() || shape.empty() || shape.size() > limits::kAxes ||
        !std::all_of(shape.begin(), shape.end(), is_length)) {
      section.refuse("shape", "a list of one to three lengths, such as [64, 32]");
    }
    entry.layout.shape = shape.get<Shape>();
  }
  if (section.has("extent")) {
    const Json& extent = section.at("extent");
    const auto is_range = [](const Json& ends) {
      return ends.is_array() && ends.size() == 2 && ends[0].is_number() && ends[1].is_number();
    };
    if (!extent.is_array() || !std::all_of(extent.begin(), extent.end(), is_range)) {
      section.refuse("extent", "the ends of each axis, such as [[0, 4], [0, 1]]");
    }
    entry.layout.extent.clear();
    for (const Json& ends : extent)
      entry.layout.extent.insert(entry.layout.extent.end(),
                                 {ends[0].get<double>(), ends[1].get<double>()});
  }
  if (section.has("axes")) entry.layout.axes = section.names("axes", limits::kAxes);
  if (section.has("order")) entry.layout.column_major = section.choice("order", "C", "F");
  if (section.has("columns")) entry.layout.columns = section.names("columns", limits::kChannels);
  if (section.has("runs_in_columns")) {
    const Json& value = section.at("runs_in_columns");
    if (!value.is_boolean() && value != "x" && value != "y") {
      section.refuse("runs_in_columns", R"(true, false, "x" or "y")");
    }
    entry.x_in_columns = value == true || value == "x";
    entry.y_in_columns = value == true || value == "y";
  }
}

void read_labels(const Section& level, const std::string& path, LevelEntry& entry) {
  std::vector<FidelityKind> kinds = {FidelityKind::mesh, FidelityKind::spacing,
                                     FidelityKind::fidelity};
  std::erase_if(kinds, [&](FidelityKind kind) { return !level.has(name(kind).data()); });
  if (kinds.size() != 1) {
    fail(level.place(), R"( needs exactly one of "mesh" (larger is finer), "spacing" (smaller )",
         R"(is finer) and "fidelity")");
  }
  entry.fidelity_kind = kinds[0];
  const std::string key(name(kinds[0]));
  const Json& value = level.at(key.c_str());
  const auto is_label_number = [](const Json& item) { return item.is_number(); };
  if (value.is_number()) {
    entry.labels = {value.get<double>()};
  } else if (value.is_array() && !value.empty() &&
             std::all_of(value.begin(), value.end(), is_label_number)) {
    entry.labels = value.get<std::vector<double>>();
  } else {
    const std::string text =
        level.text(key.c_str(), "a number, or a list or file of one number for each run");
    if (const auto number = parse_number(text)) {
      entry.labels = {*number};
    } else {
      entry.label_file = resolve(path, text);
    }
  }
}

void read_levels(const Section& top, const std::string& path, const LevelEntry& defaults,
                 Manifest& manifest) {
  const Json& levels = top.at("levels");
  if (!levels.is_array() || levels.empty()) top.refuse("levels", "a list of one or more levels");
  if (levels.size() > limits::kLevels) {
    fail(path, " has ", levels.size(), " levels, past the limit of ", limits::kLevels);
  }
  for (const Json& json : levels) {
    const Section level(json, message(path, ", level ", manifest.levels.size() + 1),
                        {"mesh", "spacing", "fidelity", "x", "y", "coords", "cells"});
    LevelEntry entry = defaults;
    entry.place = level.place();
    read_labels(level, path, entry);
    entry.x = resolve(path, level.text("x"));
    if (level.at("y").is_array() && !level.at("y").empty()) {
      for (const std::string& file : level.texts("y", limits::kRuns)) {
        entry.run_files.push_back(resolve(path, file));
      }
    } else {
      entry.y = resolve(path, level.text("y", "a file name, or a list of one for each run"));
    }
    if (level.has("coords")) entry.coords = resolve(path, level.text("coords"));
    if (level.has("cells")) entry.cells = resolve(path, level.text("cells"));
    read_storage_keys(level, path, entry);
    manifest.levels.push_back(std::move(entry));
  }
}

void read_captions(const Section& top, const char* key, std::string Caption::*part,
                   std::vector<Caption>& captions) {
  if (!top.has(key)) return;
  const Json& all = top.at(key);
  const auto is_text = [](const Json& value) { return value.is_string(); };
  if (!all.is_object() || !std::all_of(all.begin(), all.end(), is_text))
    top.refuse(key, R"(a text for each name, such as {"stress": "...", "x": "..."})");
  for (const auto& item : all.items()) {
    captions.emplace_back(Caption{printable(item.key())}).*part =
        trimmed(printable(item.value().get<std::string>()));
  }
}

}  // namespace

Manifest parse_manifest(const std::string& text, const std::string& path) {
  const Json json = parse_user_json(text, path);
  const Section top(json, path,
                    {"levels", "runs", "inputs", "outputs", "channels", "centering", "bounds",
                     "trust", "time_unit", "ranges", "where", "units", "titles"});
  Manifest manifest;
  manifest.options.inputs = top.names("inputs", limits::kInputs);
  manifest.options.outputs = top.names("outputs", limits::kChannels);
  manifest.options.channels = top.names("channels", limits::kChannels);
  if (top.has("centering")) {
    manifest.centering =
        top.choice("centering", "node", "cell") ? Centering::cell : Centering::node;
  }
  if (top.has("bounds")) manifest.bounds = parse_bounds(top.at("bounds"), path);
  if (top.has("ranges"))
    manifest.options.ranges = at_place(path, [&] { return parse_ranges(top.at("ranges")); });
  manifest.options.where = top.has("where") && top.at("where").is_string()
                               ? Names{top.text("where", "a constraint")}
                               : top.texts("where", limits::kInputs);
  if (top.has("trust"))
    at_place(path, [&] { read_json(top.at("trust"), "trust", manifest.trust); });
  LevelEntry defaults;
  defaults.layout.cell_centred = manifest.centering == Centering::cell;
  read_storage_keys(top, path, defaults);
  manifest.times_file = defaults.times_file;
  if (top.has("time_unit"))
    manifest.time_unit = printable(top.text("time_unit", "a unit such as \"s\""));
  read_captions(top, "units", &Caption::unit, manifest.captions);
  read_captions(top, "titles", &Caption::title, manifest.captions);
  manifest.options.layout = defaults.layout;

  if (top.has("levels") == top.has("runs")) {
    fail(path, R"( needs either "levels", a list of levels, or "runs", the name of a run table)");
  }
  if (top.has("levels")) {
    if (top.has("outputs")) {
      fail(path, R"(: "outputs" picks columns of a run table; levels name theirs as "channels")");
    }
    read_levels(top, path, defaults, manifest);
  } else {
    if (top.has("runs_in_columns")) fail(path, R"(: a run table cannot have "runs_in_columns")");
    if (top.has("outputs") && top.has("channels")) {
      fail(path, R"(: the "outputs" are the channels, so leave "channels" out)");
    }
    manifest.run_table = resolve(path, top.text("runs"));
  }
  return manifest;
}

Json parse_user_json(const std::string& text, const std::string& path) {
  constexpr int kDeepest = 16;
  std::vector<std::set<std::string>> open_objects;
  const auto inspect = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kDeepest) fail(path, " is nested too deeply, past the limit of ", kDeepest);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      const auto key = value.get<std::string>();
      if (!open_objects.back().insert(key).second) {
        fail(path, " has the key ", in_quotes(key), " twice in one object: keep one");
      }
    }
    return true;
  };
  try {
    return Json::parse(text, inspect, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail(path, " is not valid JSON: ", printable(cause.substr(cause.find(' ') + 1, 300)));
  }
}

std::vector<ChannelBounds> parse_bounds(const Json& json, const std::string& place) {
  std::vector<ChannelBounds> bounds;
  const auto add = [&](const std::string& channel, const Json& pair) {
    const auto is_limit = [](const Json& limit) { return limit.is_number() || limit.is_null(); };
    if (!pair.is_array() || pair.size() != 2 || !is_limit(pair[0]) || !is_limit(pair[1])) {
      fail(place, R"(: "bounds" must be such as {"c": [0, 1], "p": [0, null]}, or for every )",
           "channel [0, 1], but it holds ", printable(pair.dump().substr(0, 60)));
    }
    ChannelBounds& own = bounds.emplace_back(ChannelBounds{printable(channel)});
    if (pair[0].is_number()) own.low = pair[0].get<double>();
    if (pair[1].is_number()) own.high = pair[1].get<double>();
  };
  if (json.is_object()) {
    for (const auto& item : json.items()) add(item.key(), item.value());
  } else {
    add("", json);
  }
  return bounds;
}

}  // namespace ifc::formats
