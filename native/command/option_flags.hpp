#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "base/message.hpp"
#include "base/options.hpp"
#include "base/record_json.hpp"
#include "data/match_names.hpp"

// Turns the core's declared options into flags.
namespace ifc::command {

inline CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](const std::string& text) {
    std::uint64_t value = 0;
    const bool digits = text.find_first_not_of("0123456789") == std::string::npos;
    // CLI11 would read a leading zero as octal.
    const bool fits = digits && (text == "0" || !text.starts_with('0')) &&
                      CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
    return fits ? "" : message(text, " is not a whole number from ", least, " to ", most);
  };
  return {check, ""};
}

inline std::string dashed(std::string key) {
  std::replace(key.begin(), key.end(), '_', '-');
  return key;
}

/// --without NAME turns off one of a struct of switches.
void add_without(CLI::App& command, Json& settings, const Field& group,
                 const Record auto& initial) {
  std::map<std::string, const char*> keys;
  std::string help = group.help;
  for_each_field(initial, [&](const Field& field, bool) {
    keys[dashed(field.key)] = field.key;
    help += message("\n  ", dashed(field.key), ": ", field.help);
  });
  const auto turn_off = [&settings, group, keys](const std::string& name) {
    settings[group.key][keys.at(name)] = false;
  };
  command.add_option("--without")
      ->description(help)
      ->check(CLI::IsMember(keys))
      ->each(turn_off)
      ->take_all()
      ->option_text("NAME");
}

template <class Value>
void add_option_flag(CLI::App& command, Json& settings, const Field& field, const Value& initial) {
  const std::string flag = "--" + dashed(field.key);
  const auto set = [&settings, key = field.key](const auto& value) {
    settings[key] = as_json(value);
  };
  if constexpr (Record<Value>) {
    add_without(command, settings, field, initial);
  } else if constexpr (std::same_as<Value, bool>) {
    const auto flip = [set, initial] { set(!initial); };
    command.add_flag_callback(initial ? "--no-" + dashed(field.key) : flag, flip, field.help);
  } else if constexpr (Choice<Value>) {
    const std::string names = CLI::detail::join(choice_names(Tag<Value>()), ", ");
    command.add_option_function<std::string>(flag, set, message(field.help, ": ", names))
        ->type_name("NAME")
        ->default_str(std::string(choice_name(initial)));
  } else if constexpr (std::same_as<Value, std::string>) {
    command.add_option_function<Value>(flag, set, field.help)->type_name("TEXT");
  } else if constexpr (kIsOptional<Value>) {
    command.add_option_function<double>(flag, set, field.help)->option_text("R");
  } else if constexpr (std::same_as<Value, std::vector<Trust>>) {
    const std::string names = CLI::detail::join(choice_names(Tag<Trust>()), ", ");
    command.add_option_function<Names>(flag, set, message(field.help, ": ", names))
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B");
  } else if constexpr (kIsVector<Value>) {
    CLI::Option* option =
        command.add_option_function<Value>(flag, set, field.help)->allow_extra_args(false);
    // A formula has commas of its own.
    flag == "--where" ? option->type_name("TEXT") : option->delimiter(',')->type_name("A,B");
    if constexpr (std::integral<typename Value::value_type>)
      option->check(whole_number(0, kLargestCount));
  } else {
    const auto least = field.lowest<Value>();
    const auto most = field.highest<Value>();
    CLI::Option* option = command.add_option_function<Value>(flag, set, field.help);
    option->type_name(std::integral<Value> ? "N" : "R")->default_str(message(initial));
    if constexpr (std::integral<Value>) option->check(whole_number(least, most));
  }
}

/// Adds a flag for each declared option. Those that are given go into `settings`, for
/// set_options().
template <class Options>
void add_option_flags(CLI::App& command, Json& settings) {
  const Options defaults;
  for_each_field(defaults, [&](const Field& field, const auto& initial) {
    add_option_flag(command, settings, field, initial);
  });
}

}  // namespace ifc::command
