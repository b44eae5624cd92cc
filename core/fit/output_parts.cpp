#include "fit/output_parts.hpp"

#include <algorithm>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Where each stretch of an unnamed list of outputs ends. Neighbouring nodes of a field vary by
/// about as much, and mostly together; different quantities need not.
std::vector<std::size_t> part_list(const Dataset& dataset, const PreparedStudy& study) {
  constexpr std::size_t kComparedRuns = 256;
  const std::size_t length = study.grid.nodes();
  Matrix<double> table(std::min(study.runs.size(), kComparedRuns), length);
  for (std::size_t n = 0; n < table.rows(); ++n) {
    const RunId run = study.runs[n * study.runs.size() / table.rows()];
    dataset.levels[run.level].read_field(run.row, table.row(n));
  }
  // The largest runs may be outliers, which would rule every column.
  const std::vector<double> norms = row_norms(table);
  Runs rows = consecutive_places(table.rows());
  std::sort(rows.begin(), rows.end(), [&](auto a, auto b) { return norms[a] < norms[b]; });
  rows.resize(rows.size() - rows.size() / kRunsPerOutlier);
  Matrix<double> values = gather_rows(table, rows);
  add_scaled(-1, {&table(rows[0], 0), rows.size(), length, 0}, values);
  centre_columns(values);
  values = transposed(values);
  const std::vector<double> sizes = row_norms(values);
  values = divide_rows(values, sizes);

  // A fixed value needs no part of its own, and in a long line it may be fixed but for rounding.
  constexpr std::size_t kShortList = 8;
  const double rounding =
      length <= kShortList ? 0 : 1e-12 * *std::max_element(sizes.begin(), sizes.end());
  std::vector<std::size_t> by_size, by_either;
  for (std::size_t j = 0, last = length; j < length; ++j) {
    if (sizes[j] <= rounding) continue;
    if (last < length) {
      const double correlation = kernels::dot(values.row(j), values.row(last));
      const bool leaps = std::max(sizes[j] / sizes[last], sizes[last] / sizes[j]) > kAbsurdRatio;
      if (leaps) by_size.push_back(j);
      if (leaps || 1 - correlation * correlation > kIrregularShare) by_either.push_back(j);
    }
    last = j;
  }
  std::vector<std::size_t> ends = 2 * by_either.size() >= length ? by_either : by_size;
  ends.push_back(length);
  // Noise makes all neighbours unlike.
  return ends.size() <= kMaxParts ? ends : std::vector{length};
}

}  // namespace

std::vector<std::size_t> part_outputs(const Dataset& dataset, const PreparedStudy& study) {
  constexpr std::size_t kMaxListLength = 4096;
  const Grid& grid = study.grid;
  const std::size_t channels = dataset.channel_count();
  if (channels == 1 && !grid.unstructured() && grid.shape.size() == 1 &&
      grid.nodes() <= kMaxListLength &&
      std::all_of(dataset.levels.begin(), dataset.levels.end(),
                  [&](const Level& level) { return level.grid == grid; })) {
    return part_list(dataset, study);
  }
  std::vector<std::size_t> ends(std::min(channels, kMaxParts));
  for (std::size_t k = 0; k < ends.size(); ++k)
    ends[k] = (k + 1) * channels / ends.size() * grid.nodes();
  return ends;
}

}  // namespace ifc
