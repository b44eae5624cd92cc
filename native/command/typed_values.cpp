#include "typed_values.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/input_space.hpp"
#include "formats/numbers.hpp"
#include "ifc/limits.hpp"

namespace ifc::command {

Array parse_run(const std::string& text, const std::vector<InputInfo>& inputs) {
  Array run{.source = "--at " + text};
  std::vector<double> values;
  for (std::string_view item : split(text, ",")) {
    std::optional<std::size_t> place = values.size();
    if (const std::size_t equals = item.rfind('='); equals != item.npos) {
      run.columns.emplace_back(trimmed(item.substr(0, equals)));
      item.remove_prefix(equals + 1);
      place = find_names({run.columns.back()}, names_of(inputs), run.source)[0];
    }
    std::optional<double> value = formats::parse_number(trimmed(item));
    if (place && *place < inputs.size() && !inputs[*place].categories.empty())
      value = category_value(inputs[*place], trimmed(item));
    if (!value) fail(run.source, ": ", in_quotes(item), " is not a number");
    values.push_back(*value);
  }
  if (!run.columns.empty() && run.columns.size() != values.size()) {
    fail(run.source, ": name all the inputs or none, and use decimal points");
  }
  run.shape = {1, values.size()};
  run.values = std::move(values);
  return run;
}

formats::Shape parse_shape(const std::string& text) {
  formats::Shape shape;
  for (const std::string_view item : split(text, "xX,")) {
    std::size_t length = 0;
    const char* stop = std::from_chars(item.data(), item.data() + item.size(), length).ptr;
    if (stop != item.data() + item.size() || length == 0 || shape.size() == limits::kAxes) {
      fail("--shape ", text, " must be one to three lengths, such as 128x64");
    }
    shape.push_back(length);
  }
  return shape;
}

}  // namespace ifc::command
