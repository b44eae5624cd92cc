#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ifc::command {

/// Writes a result to standard output. Throws an Error if that fails.
void print(std::string_view text);

bool prints_to_terminal();
bool prints_to_file();

// These go to standard error.
void print_note(std::string_view text);
void print_warning(std::string_view text);
void print_error(std::string_view text);

/// Deletes unfinished files, and dies of the signal.
void stop_for_signal(int signal);
/// Makes Ctrl-C and its like do that.
void stop_cleanly_on_signals();

/// Rows of cells in aligned columns.
class TextTable {
 public:
  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string text(std::size_t indent = 0) const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace ifc::command
