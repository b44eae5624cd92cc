#include "data/syntax.hpp"

#include <algorithm>
#include <cstdlib>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

#include "base/message.hpp"
#include "base/text.hpp"
#include "ifc/limits.hpp"

namespace ifc {
namespace grammar {
namespace {

namespace peg = tao::pegtl;

/// The operands and the open operators so far. The grammar never takes back an action.
struct Builder {
  void push(Syntax::Kind kind, std::string_view text) {
    stack.push_back({kind, std::string(text)});
  }

  /// Makes what follows the entry at `place` its parts.
  void close(std::size_t place) {
    Syntax& head = stack[place];
    for (Syntax& part : std::span(stack).subspan(place + 1)) {
      head.depth = std::max(head.depth, part.depth + 1);
      head.parts.push_back(std::move(part));
    }
    if (head.depth > kMaxDepth) fail("it is past the limit of ", kMaxDepth, " operations in a row");
    stack.erase(stack.begin() + static_cast<std::ptrdiff_t>(place + 1), stack.end());
  }

  static constexpr std::size_t kMaxDepth = 500;
  const Names& known;
  std::vector<Syntax> stack = {};
  std::vector<std::size_t> calls = {};  ///< The places of those that are open.
  std::size_t nesting = 0, finished = 0;
};

bool is_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalnum(code) != 0 || letter == '_' || code > 127;
}

bool is_numeral(std::string_view name) {
  const std::string text(name);
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  return *end == 0;
}

/// The length of the longest known name that starts the text and is more than one word. Case does
/// not count, and a space is as good as an underscore.
std::size_t known_length(std::string_view text, const Names& known) {
  const auto fold = [](char letter) {
    return letter == ' ' ? '_' : std::tolower(static_cast<unsigned char>(letter));
  };
  const auto word = static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_letter) -
                                             text.begin());
  std::size_t longest = 0;
  for (const std::string& whole : known) {
    for (const std::string_view name :
         {std::string_view(whole),
          trimmed(std::string_view(whole).substr(0, whole.find_first_of("[(", 1)))}) {
      if (name.size() < word || name.size() <= longest || name.size() > text.size() ||
          is_numeral(name) ||
          (name.size() < text.size() && is_letter(name.back()) && is_letter(text[name.size()])))
        continue;
      if (std::equal(name.begin(), name.end(), text.begin(),
                     [&](char a, char b) { return fold(a) == fold(b); }))
        longest = name.size();
    }
  }
  // A plain word goes on to any unit.
  return longest == word && !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0
             ? 0
             : longest;
}

/// The rules that are written by hand take PEGTL's longest form of match().
template <class Rule>
struct ByHand {
  using rule_t = ByHand;
  using subs_t = peg::empty_list;

  template <peg::apply_mode kApply, peg::rewind_mode kRewind, template <class...> class Action,
            template <class...> class Control, class Input>
  static bool match(Input& input, Builder& builder) {
    return Rule::take(input, builder, [&]<class Inner>(Inner /*rule*/) {
      return Control<Inner>::template match<kApply, kRewind, Action, Control>(input, builder);
    });
  }
};

struct KnownName : ByHand<KnownName> {
  static bool take(auto& input, Builder& builder, const auto& /*match*/) {
    const std::size_t length = known_length({input.current(), input.size()}, builder.known);
    input.bump(length);
    return length > 0;
  }
};

/// The rule, within the limit on nesting.
template <class Rule>
struct Nested : ByHand<Nested<Rule>> {
  static bool take(auto& /*input*/, Builder& builder, const auto& match) {
    if (builder.nesting++ > limits::kFormulaNesting)
      fail("it is past the limit of ", limits::kFormulaNesting,
           " brackets, signs and powers within each other");
    const bool matches = match(Rule());
    --builder.nesting;
    return matches;
  }
};

/// The rule must follow.
template <class Rule>
struct Need : ByHand<Need<Rule>> {
  static bool take(auto& input, Builder& /*builder*/, const auto& match) {
    const std::string_view rest(input.current(), input.size());
    if (!match(Rule()))
      fail(rest.empty() ? "it ends where " : message("it has ", in_quotes(rest), " where "),
           Rule::kWanted, " should come");
    return true;
  }
};

struct Gap : peg::star<peg::space> {};
template <class Rule>
struct Token : peg::seq<Rule, Gap> {};
struct Letter : peg::sor<peg::identifier_other, peg::range<'\x80', '\xff'>> {};

struct Digits : peg::plus<peg::digit> {};
struct Number : peg::seq<peg::sor<peg::seq<Digits, peg::opt<peg::one<'.'>, peg::opt<Digits>>>,
                                  peg::seq<peg::one<'.'>, Digits>>,
                         peg::opt<peg::one<'e', 'E'>, peg::opt<peg::one<'+', '-'>>, Digits>> {};
struct Unit : peg::seq<Gap, peg::one<'['>, peg::until<peg::one<']'>>> {};
struct Word : peg::seq<peg::not_at<peg::digit>, peg::plus<Letter>, peg::opt<Unit>> {};
struct Quoted : peg::seq<peg::one<'"'>, peg::until<peg::one<'"'>>> {};
struct Name : peg::sor<KnownName, Word, Quoted> {};

struct Either;
struct Close : Token<peg::one<')'>> {
  static constexpr const char* kWanted = "a closing bracket";
};
struct Assignment : peg::seq<peg::one<'='>, peg::not_at<peg::one<'='>>> {};
struct Setting : peg::seq<peg::plus<peg::not_one<',', '(', ')', '<', '>', '=', '!'>>, Assignment,
                          peg::star<peg::not_one<',', ')'>>> {};
struct Argument : peg::sor<Setting, Either> {
  static constexpr const char* kWanted = "an argument";
};
struct OpenCall : Token<peg::one<'('>> {};
struct Call
    : peg::seq<OpenCall,
               peg::sor<peg::at<peg::one<')'>>, peg::list<Need<Argument>, Token<peg::one<','>>>>,
               Need<Close>> {};
struct Atom : peg::sor<peg::seq<Token<Name>, peg::opt<Call>>, Token<Number>,
                       peg::seq<Token<peg::one<'('>>, Need<Either>, Need<Close>>> {};

struct Operand {
  static constexpr const char* kWanted = "a number, a name or a bracket";
};
template <class Sign>
struct Operator : Sign {};
template <class Sign, class Right>
struct Binary : peg::seq<Token<Operator<Sign>>, Need<Right>> {};
template <class Sign, class Side>
struct Chain : peg::seq<Side, peg::star<Binary<Sign, Side>>>, Operand {};

struct Signed;
struct Power : peg::seq<Atom, peg::opt<Binary<peg::sor<peg::one<'^'>, peg::two<'*'>>, Signed>>> {};
struct Prefixed : peg::seq<Token<Operator<peg::one<'-', '+'>>>, Need<Signed>> {};
struct Signed : Nested<peg::sor<Prefixed, Power>>, Operand {};
struct Product : Chain<peg::one<'*', '/'>, Signed> {};
struct Sum : Chain<peg::one<'+', '-'>, Product> {};
struct Relation : peg::sor<peg::seq<peg::one<'<', '>'>, peg::opt<peg::one<'='>>>,
                           peg::seq<peg::one<'=', '!'>, peg::one<'='>>> {};
struct Comparison : peg::seq<Sum, peg::opt<Binary<Relation, Sum>>>, Operand {};
struct Both : Chain<peg::keyword<'a', 'n', 'd'>, Comparison> {};
struct Either : Chain<peg::keyword<'o', 'r'>, Both> {};

struct End : peg::eof {
  static constexpr const char* kWanted = "an operator such as + or *";
};
struct Defined : Word {};
struct Formula
    : peg::seq<peg::opt<peg::at<Token<Word>, Assignment>, Token<Defined>, Token<Assignment>>,
               Need<Either>> {};
struct Formulas : peg::seq<Gap, peg::list<Formula, Token<peg::one<';'>>>, Need<End>> {};

template <class Rule>
struct Build : peg::nothing<Rule> {};

template <Syntax::Kind kKind>
struct Push {
  static void apply(const auto& input, Builder& builder) {
    std::string_view text = input.string_view();
    if (text.starts_with('"') && kKind == Syntax::Kind::name)
      text = text.substr(1, text.size() - 2);
    builder.push(kKind, text == "**" ? "^" : trimmed(text));
  }
};
template <>
struct Build<Number> : Push<Syntax::Kind::number> {};
template <>
struct Build<Name> : Push<Syntax::Kind::name> {};
template <>
struct Build<Setting> : Push<Syntax::Kind::setting> {};
template <>
struct Build<Defined> : Push<Syntax::Kind::definition> {};
template <class Sign>
struct Build<Operator<Sign>> : Push<Syntax::Kind::call> {};

template <class Sign, class Right>
struct Build<Binary<Sign, Right>> {
  static void apply0(Builder& builder) {
    const std::size_t left = builder.stack.size() - 3;
    std::swap(builder.stack[left], builder.stack[left + 1]);
    builder.close(left);
  }
};
template <>
struct Build<Prefixed> {
  static void apply0(Builder& builder) { builder.close(builder.stack.size() - 2); }
};
template <>
struct Build<Formula> {
  static void apply0(Builder& builder) { builder.close(builder.finished++); }
};
template <>
struct Build<OpenCall> {
  static void apply0(Builder& builder) {
    builder.stack.back().kind = Syntax::Kind::call;
    builder.calls.push_back(builder.stack.size() - 1);
  }
};
template <>
struct Build<Call> {
  static void apply0(Builder& builder) {
    builder.close(builder.calls.back());
    builder.calls.pop_back();
  }
};

}  // namespace
}  // namespace grammar

std::vector<Syntax> parse_formulas(std::string_view text, const Names& known) {
  if (text.size() > limits::kFormulaLength)
    fail("it is past the limit of ", limits::kFormulaLength, " characters");
  namespace peg = tao::pegtl;
  grammar::Builder builder{known};
  peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf, const char*> input(text.data(),
                                                                               text.size(), "");
  static_cast<void>(peg::parse<grammar::Formulas, grammar::Build>(input, builder));
  return std::move(builder.stack);
}

}  // namespace ifc
