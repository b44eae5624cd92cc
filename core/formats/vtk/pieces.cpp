#include "formats/vtk/pieces.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"

namespace ifc::formats::vtk {
namespace {

using ArrayGroup = std::vector<DataArray> File::*;
using Indices = std::array<std::size_t, 3>;

bool hold_like_arrays(const File& one, const File& other, ArrayGroup group) {
  const auto are_alike = [](const DataArray& a, const DataArray& b) {
    return a.name == b.name && a.components == b.components && a.values.index() == b.values.index();
  };
  return std::equal((one.*group).begin(), (one.*group).end(), (other.*group).begin(),
                    (other.*group).end(), are_alike);
}

/// Calls visit(values of the whole, values of the piece, components) for each array.
template <class Visit>
void pair_arrays(File& whole, const File& piece, ArrayGroup group, const Visit& visit) {
  for (std::size_t i = 0; i < (whole.*group).size(); ++i) {
    const DataArray& own = (piece.*group)[i];
    std::visit([&]<class Values>(
                   Values& all) { visit(all, std::get<Values>(own.values), own.components); },
               (whole.*group)[i].values);
  }
}

File join_meshes(std::vector<File>& pieces) {
  File whole = std::move(pieces[0]);
  const auto append = [](auto& all, const auto& own, std::size_t /*components*/) {
    all.insert(all.end(), own.begin(), own.end());
  };
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    File piece = std::move(pieces[i]);
    append_cells(whole.cells, std::move(piece.cells), whole.points.size() / 3, whole.source);
    append(whole.points, piece.points, 3);
    pair_arrays(whole, piece, &File::point_data, append);
    pair_arrays(whole, piece, &File::cell_data, append);
  }
  return whole;
}

[[noreturn]] void fail_gaps(const std::string& source) {
  fail("the pieces of ", source, " do not fill a box: in ParaView, save it as .vtu");
}

Lattice enclosing_lattice(const std::vector<File>& pieces) {
  std::array<double, 6> ends{HUGE_VAL, -HUGE_VAL, HUGE_VAL, -HUGE_VAL, HUGE_VAL, -HUGE_VAL};
  double given = 0;
  Lattice whole;
  for (const File& piece : pieces) {
    whole = piece.lattice.value_or(Lattice());
    given += static_cast<double>(whole.point_count());
    for (std::size_t k = 0; k < 3; ++k) {
      ends[2 * k] = std::min(ends[2 * k], whole.first[k]);
      ends[2 * k + 1] =
          std::max(ends[2 * k + 1], whole.first[k] + static_cast<double>(whole.points[k] - 1));
    }
  }
  whole.set_extent(ends, pieces[0].source);
  if (static_cast<double>(whole.point_count()) > given) fail_gaps(pieces[0].source);
  for (std::size_t k = 0; k < 3; ++k) {
    if (!whole.ticks[k].empty()) whole.ticks[k].resize(whole.points[k]);
  }
  return whole;
}

Indices offset_in(const Lattice& whole, const Lattice& piece) {
  Indices offset{};
  for (std::size_t k = 0; k < 3; ++k) {
    offset[k] = std::min(static_cast<std::size_t>(piece.first[k] - whole.first[k]),
                         whole.points[k] - piece.points[k]);
  }
  return offset;
}

/// The row in the whole of each of a piece's points or cells.
std::vector<std::size_t> rows_in(const Lattice& whole, const Lattice& piece, bool of_cells) {
  Indices all = whole.points;
  Indices own = piece.points;
  for (std::size_t k = 0; k < 3; ++k) {
    if (!of_cells || all[k] == 1) continue;
    --all[k];
    --own[k];
  }
  const Indices offset = offset_in(whole, piece);
  std::vector<std::size_t> rows(own[0] * own[1] * own[2]);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t z = offset[2] + i / own[0] / own[1];
    rows[i] = offset[0] + i % own[0] + all[0] * (offset[1] + i / own[0] % own[1] + all[1] * z);
  }
  return rows;
}

/// Where pieces overlap, a duplicate gives way to the piece that owns the row.
void place_rows(File& whole, const Lattice& lattice, const std::vector<File>& pieces,
                ArrayGroup group) {
  const bool of_cells = group == &File::cell_data;
  std::vector<bool> is_filled(of_cells ? lattice.cell_count() : lattice.point_count());
  whole.*group = pieces[0].*group;
  for (const File& piece : pieces) {
    const auto rows = rows_in(lattice, piece.lattice.value_or(Lattice()), of_cells);
    const std::vector<std::uint8_t> flags = ghost_flags(piece.*group);
    const auto place = [&](auto& all, const auto& own, std::size_t width) {
      all.resize(is_filled.size() * width);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (is_filled[rows[i]] && !flags.empty() && (flags[i] & kDuplicate) != 0) continue;
        std::copy_n(&own[i * width], width, &all[rows[i] * width]);
      }
    };
    pair_arrays(whole, piece, group, place);
    if (!of_cells && !piece.points.empty()) place(whole.points, piece.points, 3);
    for (const std::size_t row : rows) is_filled[row] = true;
  }
  if (std::count(is_filled.begin(), is_filled.end(), false) > 0) fail_gaps(whole.source);
}

File join_lattices(const std::vector<File>& pieces) {
  File whole{pieces[0].source};
  whole.passed_over = pieces[0].passed_over;
  whole.notes = pieces[0].notes;
  Lattice lattice = enclosing_lattice(pieces);
  for (const File& piece : pieces) {
    const Lattice own = piece.lattice.value_or(Lattice());
    for (std::size_t k = 0; k < 3; ++k) {
      if (own.points[k] > lattice.points[k]) fail_gaps(whole.source);
    }
    const Indices offset = offset_in(lattice, own);
    for (std::size_t k = 0; k < 3; ++k) {
      for (std::size_t i = 0; i < own.ticks[k].size(); ++i)
        lattice.ticks[k][offset[k] + i] = own.ticks[k][i];
    }
  }
  place_rows(whole, lattice, pieces, &File::point_data);
  place_rows(whole, lattice, pieces, &File::cell_data);
  whole.lattice = std::move(lattice);
  return whole;
}

}  // namespace

File join_pieces(std::vector<File> pieces) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  for (const File& piece : pieces) {
    if (piece.lattice.has_value() == pieces[0].lattice.has_value() &&
        hold_like_arrays(piece, pieces[0], &File::point_data) &&
        hold_like_arrays(piece, pieces[0], &File::cell_data)) {
      continue;
    }
    fail("the pieces of ", piece.source, " hold different arrays: merge them in ParaView");
  }
  return pieces[0].lattice ? join_lattices(pieces) : join_meshes(pieces);
}

}  // namespace ifc::formats::vtk
