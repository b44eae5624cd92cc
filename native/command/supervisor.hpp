#pragma once

#include <filesystem>
#include <string>

#include "ifc/study.hpp"

// Each run has a process that watches over its program. It outlives a killed `ifc run` just long
// enough to end the program and all its children, and to leave a receipt of what became of it.
namespace ifc::command {

/// The first argument of that process. Its others are the result, the limit in seconds, and the
/// program with its arguments.
inline constexpr std::string_view kSupervise = "--supervise";
/// Its open files: one that ends when the study does, and the receipt, which it keeps locked.
inline constexpr int kLifeline = 3, kReceipt = 4;

/// A receipt is made at this size before the run starts, so that a full disk cannot refuse it.
inline constexpr std::size_t kReceiptBytes = 256;

/// An empty receipt is that of an interrupted run.
RunOutcome read_receipt(const std::string& text, const std::string& id);

/// `arguments` follow the first, and end in a null.
int supervise(char** arguments);

}  // namespace ifc::command
