#pragma once

#include <string_view>
#include <vector>

#include "formats/arrays.hpp"
#include "formats/study_roles.hpp"

namespace ifc::formats {

/// Takes values that stand in pairs, as NumPy keeps complex numbers, apart.
void separate_parts(Array& pairs);

/// Throws an Error if the array is complex. `things` are what it holds, such as "inputs".
void require_real(const Array& array, std::string_view things);

/// The channels with the two parts of each complex one under its own name again, unless `header`
/// names the parts.
Names whole_channels(const Names& channels, const Names& header);

/// Makes two channels of each that is complex in any run.
class ComplexChannels {
 public:
  explicit ComplexChannels(StudyRoles& roles) : roles_(roles) {}

  /// `fields` is (runs, channels, nodes...), or has no channel axis if there are no `names`.
  FieldValues take_values(Array& fields, const Names& names);
  /// Renames the dataset's channels, with a note.
  void finish(Dataset& dataset) const;

 private:
  StudyRoles& roles_;
  std::vector<bool> is_complex_;
};

}  // namespace ifc::formats
