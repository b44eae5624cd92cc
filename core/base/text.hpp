#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ifc {

std::string lowercase(std::string_view text);
/// Without the spaces around it, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// The pieces between any of the separators, the empty ones too.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// Rounded to that many significant decimal digits.
double to_digits(double value, int digits);
/// Text from a file on one line. Whatever is not UTF-8 becomes U+FFFD.
std::string printable(std::string_view text);
/// With any of its own written twice, as in a CSV file.
std::string in_double_quotes(std::string_view text);
/// For a message: printable, in quotes and cut short.
std::string in_quotes(std::string_view text);
/// "1 run", "5 runs"
std::string counted(std::size_t count, std::string_view noun);
/// For a message: "a", "b", "c" and 5 more.
std::string listed(const std::vector<std::string>& names);

}  // namespace ifc
