#pragma once

#include "formats/exports/motion_watch.hpp"
#include "formats/exports/run_text.hpp"
#include "formats/study_roles.hpp"

namespace ifc::formats {

/// What each column of a table of nodes is for.
struct ColumnRoles {
  Shape positions;
  Shape channels;
  Shape left_out;           ///< Words, numbering, and the time of a snapshot.
  Shape not_positions;      ///< Channels that are named as positions are, but move from run to run.
  bool are_stated = false;  ///< Whether the channels are just the stated ones.
  bool has_stated_axes = false;
  std::optional<std::size_t> time = {};  ///< If the positions recur at each of its values.
};

/// Gives the columns of a study's tables of nodes their roles, by names and values together.
class NodeColumns {
 public:
  explicit NodeColumns(StudyRoles& study) : study_(study) {}

  /// Columns named among the stated `channels` or `axes` have those roles.
  ColumnRoles find_roles(const RunArray& run, const Names& channels, const Names& axes);

 private:
  StudyRoles& study_;
  MotionWatch motion_;
};

}  // namespace ifc::formats
