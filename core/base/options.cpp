#include "base/options.hpp"

#include "base/text.hpp"

namespace ifc {

void check_option_keys(const Json& settings, const Json& known) {
  for (const auto& [key, value] : settings.items()) {
    if (!known.contains(key)) {
      std::vector<std::string> keys;
      for (const auto& option : known.items()) keys.push_back(option.key());
      fail("there is no option ", in_quotes(key), "; choose from ", listed(keys));
    }
    if (value.is_object() && known[key].is_object()) check_option_keys(value, known[key]);
  }
}

}  // namespace ifc
