#pragma once

#include <array>
#include <concepts>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

// What a struct or an enum declares once, so that JSON, the command and the bindings can be written
// over all of them. A record has for_each_field(), and a choice has choice_names().
namespace ifc {

/// A member of a record. Only options have a help text and a range.
struct Field {
  const char* key;
  const char* help = nullptr;
  double least = 0;
  double most = std::numeric_limits<double>::infinity();

  /// The ends of the range, within what the member's type holds.
  template <class Number>
  [[nodiscard]] Number lowest() const {
    return static_cast<Number>(least);
  }
  template <class Number>
  [[nodiscard]] Number highest() const {
    constexpr Number kLargest = std::numeric_limits<Number>::max();
    return most < static_cast<double>(kLargest) ? static_cast<Number>(most) : kLargest;
  }
};

/// Picks an overload by a type alone.
template <class Type>
using Tag = std::type_identity<Type>;

template <class Self, class Type>
concept MaybeConst = std::same_as<std::remove_const_t<Self>, Type>;

template <class Type>
concept Record = std::is_class_v<Type> && requires {
  type_name(Tag<Type>());
};

template <class Type>
concept Choice = std::is_enum_v<Type>;

template <class Type>
inline constexpr bool kIsVector = false;
template <class Item>
inline constexpr bool kIsVector<std::vector<Item>> = true;

template <class Type>
inline constexpr bool kIsOptional = false;
template <class Value>
inline constexpr bool kIsOptional<std::optional<Value>> = true;

}  // namespace ifc

#define IFC_TYPE_NAME(Type) \
  constexpr const char* type_name(Tag<Type>) { return #Type; }

/// Names the enumerators, in their order.
#define IFC_CHOICE(Type, ...) \
  IFC_TYPE_NAME(Type)         \
  constexpr auto choice_names(Tag<Type>) { return std::to_array<std::string_view>({__VA_ARGS__}); }

/// Heads the function that calls visit(field, value) for each field of `self`.
#define IFC_FOR_EACH_FIELD(Type) \
  IFC_TYPE_NAME(Type)            \
  void for_each_field(MaybeConst<Type> auto& self, const auto& visit)

/// Lists the members of a struct. The structured binding fails to compile if one is left out.
#define IFC_RECORD(Type, ...)                                     \
  IFC_FOR_EACH_FIELD(Type) {                                      \
    [[maybe_unused]] auto& [__VA_ARGS__] = self;                  \
    IFC_RESCAN_25(IFC_RESCAN_5(IFC_VISIT_MEMBERS(__VA_ARGS__, ))) \
  }

// A macro cannot call itself, but each rescan expands one more deferred call.
#define IFC_VISIT_MEMBERS(member, ...) \
  visit(Field{#member}, self.member);  \
  __VA_OPT__(IFC_VISIT_MORE IFC_PARENTHESES(__VA_ARGS__))
#define IFC_VISIT_MORE() IFC_VISIT_MEMBERS
#define IFC_PARENTHESES ()
#define IFC_RESCAN(...) __VA_ARGS__
#define IFC_RESCAN_5(...) IFC_RESCAN(IFC_RESCAN(IFC_RESCAN(IFC_RESCAN(IFC_RESCAN(__VA_ARGS__)))))
#define IFC_RESCAN_25(...) \
  IFC_RESCAN_5(IFC_RESCAN_5(IFC_RESCAN_5(IFC_RESCAN_5(IFC_RESCAN_5(__VA_ARGS__)))))
