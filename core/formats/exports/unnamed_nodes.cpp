#include "formats/exports/unnamed_nodes.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/message.hpp"

namespace ifc::formats {

void UnnamedNodeWatch::see(const Array& table) {
  const std::size_t rows = table.shape[0];
  if (files_++ == 0) {
    first_source_ = table.source;
    has_header_ = !table.columns.empty();
    columns_ = table.shape[1];
  }
  may_be_nodes_ = may_be_nodes_ && table.shape[1] == columns_ && columns_ > 1;
  if (!may_be_nodes_) return;
  min_rows_ = std::min(min_rows_, rows);
  max_rows_ = std::max(max_rows_, rows);
  const auto values =
      Eigen::ArrayXXd::Map(std::get<std::vector<double>>(table.values).data(),
                           static_cast<Eigen::Index>(columns_), static_cast<Eigen::Index>(rows));
  const auto first = values.row(0);
  const auto last = values.bottomRows(1);
  const std::array ranges{first.minCoeff(), first.maxCoeff(), last.minCoeff(), last.sum()};
  const double width = ranges[1] - ranges[0];
  const bool counts_rows = ranges[0] == 1 && width + 1 == static_cast<double>(rows);
  const bool keeps_range =
      std::abs(ranges[0] - last_ranges_[0]) + std::abs(ranges[1] - last_ranges_[1]) < 1e-6 * width;
  alike_ += counts_rows || (keeps_range && ranges != last_ranges_) ? 1 : 0;
  sorted_ += std::is_sorted(first.begin(), first.end()) ? 1 : 0;
  last_ranges_ = ranges;
}

void UnnamedNodeWatch::require_none() const {
  if (!may_be_nodes_ || alike_ < 2 || 2 * alike_ < files_ ||
      max_rows_ < std::max<std::size_t>(columns_, 5))
    return;
  // Nothing is resampled between tables of one size, unless their rows come in any order.
  if (min_rows_ == max_rows_ && (has_header_ ? sorted_ == files_ : max_rows_ < 2 * columns_))
    return;
  fail(first_source_,
       " names no positions, yet its first column spans the same range in run after run, ",
       "as a list of nodes would. For nodes, name the columns (such as x y u) in a header or as ",
       "\"columns\" in a manifest; for a regular grid, name its \"axes\" there");
}

}  // namespace ifc::formats
