#pragma once

#include <cstddef>
#include <cstdint>

/// Input past these sizes is refused before any work starts.
namespace ifc::limits {

inline constexpr std::size_t kRuns = 100'000;    ///< Over all levels.
inline constexpr std::size_t kLevels = kRuns;    ///< Every run may have a mesh size of its own.
inline constexpr std::size_t kInputs = 1'000;    ///< Each word of a category counts as one.
inline constexpr std::size_t kCategories = 100;  ///< The words of one input.
inline constexpr std::size_t kChannels = 1'000;
inline constexpr std::size_t kAxes = 3;
inline constexpr std::size_t kSteps = 1'000'000;  ///< Of one run, or of one query.
inline constexpr std::size_t kRegions = 1'000;
inline constexpr std::size_t kFormulaLength = 10'000;
inline constexpr std::size_t kFormulaNesting = 32;
/// Values in one field: channels times nodes.
inline constexpr std::size_t kFieldValues = 200'000'000;
/// The size of one data or model file.
inline constexpr std::uint64_t kFileBytes = std::uint64_t{64} << 30U;

}  // namespace ifc::limits
