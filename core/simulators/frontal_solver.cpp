#include "simulators/frontal_solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/kernels.hpp"
#include "simulators/wide_loops.hpp"

namespace ifc::simulators {
namespace {

constexpr std::size_t kLeafElements = 20;
constexpr std::size_t kPanelRows = 8;
constexpr std::size_t kNowhere = std::numeric_limits<std::size_t>::max();

/// Rows start on cache lines, and are filled out to the next.
std::size_t whole_lines(std::size_t columns) { return (columns + 7) / 8 * 8; }

/// Cholesky's elimination within a few rows, whose diagonal starts in column zero. Entries left of
/// the diagonal take part, to keep the loops whole, and come out meaningless.
IFC_WIDE_LOOPS void factor_panel(View panel) {
  for (std::size_t k = 0; k < panel.rows; ++k) {
    double* pivot_row = panel.row(k);
    const double scale = 1 / std::sqrt(pivot_row[k]);
    for (std::size_t j = 0; j < panel.cols; ++j) pivot_row[j] *= scale;
    for (std::size_t i = k + 1; i < panel.rows; ++i) {
      double* __restrict row = panel.row(i);
      const double multiplier = pivot_row[i];
      for (std::size_t j = 0; j < panel.cols; ++j) row[j] -= multiplier * pivot_row[j];
    }
  }
}

void factor_rows(View rows) {
  for (std::size_t k = 0; k < rows.rows; k += kPanelRows) {
    const View panel = rows.block(k, k, std::min(kPanelRows, rows.rows - k), rows.cols - k);
    if (k > 0) {
      kernels::multiply(rows.block(0, k, k, panel.rows), rows.block(0, k, k, panel.cols), panel,
                        {.transpose_a = true, .alpha = -1, .beta = 1});
    }
    factor_panel(panel);
  }
}

IFC_WIDE_LOOPS void add_block(ConstView source, View target) {
  for (std::size_t i = 0; i < source.rows; ++i) {
    double* __restrict row = target.row(i);
    for (std::size_t j = 0; j < source.cols; ++j) row[j] += source(i, j);
  }
}

}  // namespace

struct FrontalSolver::Analysis {
  const std::vector<Element>& elements;
  std::vector<std::size_t> sharers;  ///< How many elements hold each unknown.
  std::vector<std::size_t> turns;    ///< When each unknown is eliminated; never, if it is fixed.
  std::vector<bool> settled;
  std::size_t next_turn = 0;
};

FrontalSolver::FrontalSolver(const std::vector<Element>& elements, const ElementMatrix& matrix,
                             const std::vector<bool>& fixed)
    : matrix_(matrix) {
  Analysis analysis{elements, std::vector<std::size_t>(fixed.size()),
                    std::vector<std::size_t>(fixed.size(), kNowhere), fixed};
  for (const Element& element : elements) {
    for (const std::size_t unknown : element.unknowns) ++analysis.sharers[unknown];
  }
  std::vector<std::size_t> all(elements.size());
  std::iota(all.begin(), all.end(), 0);
  dissect(all, 0, analysis);
  for (Front& front : fronts_) lay_out(front, analysis);
}

std::size_t FrontalSolver::dissect(std::span<std::size_t> patch, std::size_t slot,
                                   Analysis& analysis) {
  const std::vector<Element>& elements = analysis.elements;
  Front front{.slot = slot};
  if (patch.size() > kLeafElements) {
    const auto extent = [&](std::size_t Element::*axis) {
      const auto [low, high] = std::minmax_element(patch.begin(), patch.end(), [&](auto a, auto b) {
        return elements[a].*axis < elements[b].*axis;
      });
      return std::pair(elements[*low].*axis, elements[*high].*axis + 1 - elements[*low].*axis);
    };
    const auto axis = extent(&Element::row).second >= extent(&Element::col).second ? &Element::row
                                                                                   : &Element::col;
    const std::size_t cut = extent(axis).first + extent(axis).second / 2;
    const auto middle =
        std::partition(patch.begin(), patch.end(), [&](auto e) { return elements[e].*axis < cut; });
    const auto first_count = static_cast<std::size_t>(middle - patch.begin());
    // A slot in use is never handed down: children write above their parent's, and their elder's.
    front.children.push_back(dissect(patch.first(first_count), slot + 1, analysis));
    front.children.push_back(dissect(patch.subspan(first_count), slot + 2, analysis));
  } else {
    for (const std::size_t element : patch) front.elements.push_back({element, {}});
  }

  std::vector<std::size_t> held;
  for (const std::size_t element : patch) {
    for (const std::size_t unknown : elements[element].unknowns) {
      if (!analysis.settled[unknown]) held.push_back(unknown);
    }
  }
  std::sort(held.begin(), held.end());
  for (auto first = held.begin(); first != held.end();) {
    const std::size_t unknown = *first;
    const auto last = std::upper_bound(first, held.end(), unknown);
    front.unknowns.push_back(unknown);
    if (static_cast<std::size_t>(last - first) == analysis.sharers[unknown]) {
      analysis.turns[unknown] = analysis.next_turn++;
      analysis.settled[unknown] = true;
      ++front.pivots;
    }
    first = last;
  }
  fronts_.push_back(std::move(front));
  return fronts_.size() - 1;
}

/// With every front in elimination order, a child's upper triangle lands in its parent's.
void FrontalSolver::lay_out(Front& front, const Analysis& analysis) {
  std::vector<std::size_t>& unknowns = front.unknowns;
  const auto earlier = [&](auto a, auto b) { return analysis.turns[a] < analysis.turns[b]; };
  const auto column = [&](std::size_t unknown) {
    const auto found = std::lower_bound(unknowns.begin(), unknowns.end(), unknown, earlier);
    return found == unknowns.end() ? kNowhere : static_cast<std::size_t>(found - unknowns.begin());
  };
  std::sort(unknowns.begin(), unknowns.end(), earlier);

  for (Placement& placement : front.elements) {
    const auto& own = analysis.elements[placement.element].unknowns;
    std::transform(own.begin(), own.end(), placement.columns.begin(), column);
  }
  for (const std::size_t index : front.children) {
    Front& child = fronts_[index];
    const std::size_t rim = child.unknowns.size() - child.pivots;
    for (std::size_t from = 0; from <= rim; ++from) {
      const std::size_t to =
          from < rim ? column(child.unknowns[child.pivots + from]) : unknowns.size();
      if (from == 0 || to == front.pivots ||
          to != child.runs.back().to + child.runs.back().length) {
        child.runs.push_back({from, to, 0});
      }
      ++child.runs.back().length;
    }
  }

  const std::size_t columns = unknowns.size() + 1;
  const std::size_t rest = columns - front.pivots;
  front.factor = Matrix<>(front.pivots, whole_lines(columns));
  updates_.resize(std::max(updates_.size(), front.slot + 1));
  updates_[front.slot].resize(std::max(updates_[front.slot].size(), rest * whole_lines(rest)));
  gathered_.resize(std::max(gathered_.size(), columns));
}

View FrontalSolver::update(const Front& front) {
  const std::size_t rest = front.unknowns.size() + 1 - front.pivots;
  return {updates_[front.slot].data(), rest, rest, whole_lines(rest)};
}

void FrontalSolver::solve(std::span<const double> scales, std::span<const double> load,
                          std::span<double> u) {
  for (Front& front : fronts_) eliminate(front, scales, load);
  std::fill(u.begin(), u.end(), 0.0);
  for (auto front = fronts_.rbegin(); front != fronts_.rend(); ++front) substitute(*front, u);
}

void FrontalSolver::eliminate(Front& front, std::span<const double> scales,
                              std::span<const double> load) {
  const View factor = front.factor;
  const View rest = update(front);
  front.factor.fill(0);
  std::fill_n(rest.data, rest.rows * rest.stride, 0.0);
  for (std::size_t i = 0; i < front.pivots; ++i) {
    factor(i, front.unknowns.size()) = load[front.unknowns[i]];
  }
  add_elements(front, scales);
  for (const std::size_t index : front.children) {
    const ConstView source = update(fronts_[index]);
    const std::vector<Run>& runs = fronts_[index].runs;
    for (auto down = runs.begin(); down != runs.end(); ++down) {
      const std::size_t skip = down->to < front.pivots ? 0 : front.pivots;
      const View target = down->to < front.pivots ? factor : rest;
      for (auto across = down; across != runs.end(); ++across) {
        add_block(source.block(down->from, across->from, down->length, across->length),
                  target.block(down->to - skip, across->to - skip, down->length, across->length));
      }
    }
  }
  if (front.pivots == 0) return;
  factor_rows(factor);
  const ConstView rim = factor.col_range(front.pivots, rest.cols);
  kernels::multiply(
      rim, rim, rest,
      {.transpose_a = true, .alpha = -1, .beta = 1, .result = kernels::Triangle::upper});
}

void FrontalSolver::add_elements(Front& front, std::span<const double> scales) {
  const View rest = update(front);
  for (const auto& [element, columns] : front.elements) {
    const double scale = scales[element];
    for (std::size_t a = 0; a < kElementUnknowns; ++a) {
      const std::size_t i = columns[a];
      if (i == kNowhere) continue;
      const std::size_t skip = i < front.pivots ? 0 : front.pivots;
      double* row = i < front.pivots ? &front.factor(i, 0) : rest.row(i - skip);
      for (std::size_t b = 0; b < kElementUnknowns; ++b) {
        const std::size_t j = columns[b];
        if (j >= i && j != kNowhere) row[j - skip] += scale * matrix_[a][b];
      }
    }
  }
}

void FrontalSolver::substitute(const Front& front, std::span<double> u) {
  const std::size_t size = front.unknowns.size();
  for (std::size_t j = front.pivots; j < size; ++j) gathered_[j] = u[front.unknowns[j]];
  const std::span<const double> rim =
      std::span(gathered_).subspan(front.pivots, size - front.pivots);
  for (std::size_t i = 0; i < front.pivots; ++i) {
    const std::span<const double> row = front.factor.row(i);
    gathered_[i] = row[size] - kernels::dot(row.subspan(front.pivots, rim.size()), rim);
  }
  for (std::size_t i = front.pivots; i-- > 0;) {
    const double value = u[front.unknowns[i]] = gathered_[i] / front.factor(i, i);
    for (std::size_t j = 0; j < i; ++j) gathered_[j] -= front.factor(j, i) * value;
  }
}

}  // namespace ifc::simulators
