#include "ifc/dataset.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "data/runs.hpp"
#include "data/spaces.hpp"

namespace ifc {
namespace {

template <class Value>
std::vector<std::size_t> nonfinite_rows(const std::vector<Value>& values, std::size_t runs) {
  const std::size_t width = values.size() / runs;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < runs; ++row) {
    const Eigen::Map<const Eigen::ArrayX<Value>> run(&values[row * width],
                                                     static_cast<Eigen::Index>(width));
    // 0 v is NaN unless v is finite. Unlike allFinite(), a sum is vectorised.
    if (std::isnan((run * 0).sum())) rows.push_back(row);
  }
  return rows;
}

/// Such as "runs 3, 7 of y.npy". The source of a lone run names it already.
std::string list_runs(const std::vector<std::size_t>& rows, std::size_t runs,
                      const std::string& source) {
  constexpr std::size_t kMaxListed = 12;
  if (runs == 1) return source;
  std::string text = rows.size() == 1 ? "run " : "runs ";
  for (std::size_t i = 0; i < std::min(rows.size(), kMaxListed); ++i) {
    text += message(i == 0 ? "" : ", ", rows[i] + 1);
  }
  if (rows.size() > kMaxListed) text += message(" and ", rows.size() - kMaxListed, " more");
  return message(text, " of ", source, " (counting from 1)");
}

struct NonfiniteRuns {
  std::vector<std::size_t> rows;  ///< In order, each once.
  std::string places;

  NonfiniteRuns(const Dataset& dataset, std::size_t index) {
    const Level& level = dataset.levels[index];
    rows = nonfinite_rows(level.x, level.runs);
    if (!rows.empty()) places = list_runs(rows, level.runs, x_name(dataset, index));
    const auto in_y =
        std::visit([&](const auto& y) { return nonfinite_rows(y, level.runs); }, level.y);
    if (in_y.empty()) return;
    places +=
        message(rows.empty() ? "" : " and ", list_runs(in_y, level.runs, y_name(dataset, index)));
    rows.insert(rows.end(), in_y.begin(), in_y.end());
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  }
};

template <class Value>
void erase_rows(std::vector<Value>& values, std::size_t runs,
                const std::vector<std::size_t>& rows) {
  const std::size_t width = values.size() / runs;
  std::size_t kept = rows.front();
  for (std::size_t row = kept; row < runs; ++row) {
    if (std::binary_search(rows.begin(), rows.end(), row)) continue;
    std::copy_n(values.data() + row * width, width, values.data() + kept++ * width);
  }
  values.resize(kept * width);
}

}  // namespace

void Level::read_field(std::size_t run, std::span<double> field) const {
  std::visit(
      [&](const auto& values) {
        if (run >= runs || field.size() != values.size() / runs) {
          fail("cannot read run ", run, " of ", runs, " into ", field.size(), " values");
        }
        std::copy_n(values.data() + run * field.size(), field.size(), field.begin());
      },
      y);
}

std::vector<std::string> check(const Dataset& dataset) {
  constexpr std::size_t kMaxNamed = 8;
  check_structure(dataset);
  std::string places;
  std::size_t levels = 0;
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const NonfiniteRuns found(dataset, index);
    if (found.rows.empty() || ++levels > kMaxNamed) continue;
    places += message(levels == 1 ? "" : "; ", found.places);
  }
  if (levels > kMaxNamed) places += message("; ", levels - kMaxNamed, " more levels");
  if (levels > 0) {
    fail("NaN or Inf in ", places, "; mend those runs, or ask to drop them (--drop-nonfinite)");
  }
  checked_bounds(dataset);
  return dataset_warnings(dataset);
}

std::vector<std::string> drop_nonfinite_runs(Dataset& dataset) {
  check_structure(dataset);
  std::vector<NonfiniteRuns> found;
  bool any_left = false;
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    any_left |= found.emplace_back(dataset, index).rows.size() < dataset.levels[index].runs;
  }
  if (!any_left) {
    fail("every run holds NaN or Inf, starting with ", found[0].places,
         "; if NaN marks points outside the domain, give only the other points, with \"coords\"");
  }

  std::vector<std::string> messages;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const std::vector<std::size_t>& rows = found[index].rows;
    if (rows.empty()) continue;
    Level& level = dataset.levels[index];
    erase_rows(level.x, level.runs, rows);
    std::visit([&](auto& y) { erase_rows(y, level.runs, rows); }, level.y);
    level.runs -= rows.size();
    messages.push_back(
        message("dropped ", found[index].places, " for NaN or Inf",
                level.runs == 0 && rows.size() > 1 ? ", and with that the whole level" : ""));
  }
  std::erase_if(dataset.levels, [](const Level& level) { return level.runs == 0; });
  return messages;
}

}  // namespace ifc
