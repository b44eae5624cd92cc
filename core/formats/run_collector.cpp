#include "formats/run_collector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

template <class Values>
bool holds_only_finite(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](auto value) { return std::isfinite(value); });
}

std::size_t value_count(const FieldValues& field) {
  return std::visit([](const auto& values) { return values.size(); }, field);
}

template <class Real>
std::vector<Real> joined_fields(std::vector<FieldValues>& fields) {
  std::vector<Real> all;
  all.reserve(fields.size() * value_count(fields[0]));
  for (FieldValues& field : fields) {
    std::visit([&](const auto& own) { all.insert(all.end(), own.begin(), own.end()); }, field);
    field = std::vector<Real>();
  }
  return all;
}

}  // namespace

void RunCollector::add(double label, std::span<const double> x, Fields field,
                       const std::string& place) {
  if (!std::isfinite(label)) fail(place, ": the mesh, spacing or fidelity is missing or infinite");
  // A run with NaN stays a level of its own, so that the message about it names its line and file.
  const bool finite =
      holds_only_finite(x) &&
      std::visit([](const auto& values) { return holds_only_finite(values); }, field.values);
  auto [same, end] = groups_by_label_.equal_range(label);
  same = std::find_if(same, end, [&](const auto& entry) {
    const Group& group = groups_[entry.second];
    return group.level.grid == field.grid &&
           value_count(group.fields[0]) == value_count(field.values);
  });
  const std::size_t index = finite && same != end ? same->second : groups_.size();
  if (index == groups_.size()) {
    groups_.push_back({{label, 0, {}, {}, std::move(field.grid), place, field.source}, {}});
    if (finite) groups_by_label_.emplace(label, index);
  }
  Group& group = groups_[index];
  ++group.level.runs;
  group.level.x.insert(group.level.x.end(), x.begin(), x.end());
  group.fields.push_back(std::move(field.values));
}

void RunCollector::move_to(Dataset& dataset, const std::string& source) {
  for (auto& [level, fields] : groups_) {
    const bool floats = std::all_of(fields.begin(), fields.end(), [](const FieldValues& field) {
      return std::holds_alternative<std::vector<float>>(field);
    });
    level.y = floats ? FieldValues(joined_fields<float>(fields)) : joined_fields<double>(fields);
    if (level.runs > 1) {
      level.x_source = message(source, " (", name(dataset.fidelity_kind), " ", level.label, ")");
      level.y_source += message(" and ", level.runs - 1, " more");
    }
    dataset.levels.push_back(std::move(level));
  }
  groups_.clear();
  groups_by_label_.clear();
}

}  // namespace ifc::formats
