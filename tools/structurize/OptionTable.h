// The rows of source/support/Options.def as data, for the parser, for --help,
// and for tools/manual, which makes the man page and the bash completion.

#ifndef STRUCTURIZE_TOOL_OPTIONTABLE_H
#define STRUCTURIZE_TOOL_OPTIONTABLE_H

#include "CommandLine.h"

#include <string_view>

namespace tool {

/// What an option takes as its value.
enum class OptionValueKind : unsigned char {
  None,
  /// One of the option's choices.
  Choice,
  /// The same, but it may be left out, which means the first choice. So it has
  /// to be attached to the option, and cannot be the next argument.
  OptionalChoice,
  Number,
  PositiveNumber,
  // These three are parsed alike, and differ in what the completion offers.
  Text,
  File,
  Directory,
};

/// The value of an option. Number is set only for the kinds that are numbers.
struct OptionValue {
  std::string Text;
  unsigned Number = 0;
};

struct OptionChoice {
  std::string_view Name;
  void (*Apply)(Command &);
};

struct OptionSpec {
  /// The names of the choices, joined by Separator.
  std::string choiceNames(std::string_view Separator) const;
  /// How the option is written, such as "-o <file>" or "--stats[=text|json]".
  std::string synopsis() const;

  /// The name, with its dashes.
  std::string_view Name;
  OptionValueKind Kind = OptionValueKind::None;
  /// What the texts call the value, unless that is a choice.
  std::string_view Placeholder;
  /// What --help and the man page say, and what the man page alone adds.
  std::string_view Summary;
  std::string_view Details;
  /// Records the option in the command. Null for an option with choices, each
  /// of which has a function of its own.
  void (*Apply)(Command &, const OptionValue &) = nullptr;
  std::vector<OptionChoice> Choices;
  /// Values for the completion to offer, separated by spaces.
  std::string_view SuggestedValues;
};

struct OptionGroup {
  std::string_view Title;
  std::string_view Introduction;
  std::vector<OptionSpec> Options;
};

/// All options, in the order in which they are documented.
const std::vector<OptionGroup> &optionGroups();

/// Returns null if no option has that name.
const OptionSpec *findOption(std::string_view Name);

} // namespace tool

#endif
