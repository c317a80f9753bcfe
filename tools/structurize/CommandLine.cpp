// Parses the command line by the table of options.

#include "CommandLine.h"

#include "OptionTable.h"

#include <cassert>
#include <charconv>

namespace tool {

static unsigned parseNumber(const OptionSpec &Spec, const std::string &Text) {
  bool MustBePositive = Spec.Kind == OptionValueKind::PositiveNumber;
  unsigned Number = 0;
  const char *End = Text.data() + Text.size();
  auto [Stop, EC] = std::from_chars(Text.data(), End, Number);
  if (Stop != End || EC != std::errc() || (Number == 0 && MustBePositive))
    throw UserError(std::string(Spec.Name) + " takes a " +
                    (MustBePositive ? "positive " : "") + "number, not '" +
                    Text + "'");
  return Number;
}

static const OptionChoice &parseChoice(const OptionSpec &Spec,
                                       const std::string &Text) {
  for (const OptionChoice &Choice : Spec.Choices)
    if (Choice.Name == Text)
      return Choice;
  throw UserError(std::string(Spec.Name) + " takes one of " +
                  Spec.choiceNames(", ") + ", not '" + Text + "'");
}

static void applyValue(const OptionSpec &Spec, const std::string &Text,
                       Command &Cmd) {
  assert(Spec.Kind != OptionValueKind::None && "the option must take a value");
  if (Text.empty())
    throw UserError(std::string(Spec.Name) + " needs a value");
  if (!Spec.Choices.empty())
    parseChoice(Spec, Text).Apply(Cmd);
  else if (Spec.Kind == OptionValueKind::Number ||
           Spec.Kind == OptionValueKind::PositiveNumber)
    Spec.Apply(Cmd, {Text, parseNumber(Spec, Text)});
  else
    Spec.Apply(Cmd, {Text});
}

/// Applies the option in Arguments[Index]. If its value is the next argument,
/// this moves Index on to that.
static void parseOption(std::span<char *const> Arguments, size_t &Index,
                        Command &Cmd) {
  std::string Argument = Arguments[Index];
  // A value is attached with an equals sign, which -j may do without, as in
  // -j2.
  size_t NameEnd = Argument.starts_with("-j") ? 2 : Argument.find('=');
  std::string Name = Argument.substr(0, NameEnd);
  bool HasAttachedValue = Name != Argument;
  const OptionSpec *Spec = findOption(Name);
  if (!Spec || (Spec->Kind == OptionValueKind::None && HasAttachedValue))
    throw UserError("unknown option '" + Name +
                    "', or it takes no value; see --help");

  if (HasAttachedValue) {
    size_t ValueStart = NameEnd + (Argument[NameEnd] == '=' ? 1 : 0);
    applyValue(*Spec, Argument.substr(ValueStart), Cmd);
  } else if (Spec->Kind == OptionValueKind::None) {
    Spec->Apply(Cmd, {});
  } else if (Spec->Kind == OptionValueKind::OptionalChoice) {
    Spec->Choices.front().Apply(Cmd);
  } else {
    ++Index;
    applyValue(*Spec, Index < Arguments.size() ? Arguments[Index] : "", Cmd);
  }
}

Command parseCommandLine(std::span<char *const> Arguments) {
  Command Cmd;
  bool OptionsHaveEnded = false;
  for (size_t Index = 1; Index < Arguments.size(); ++Index) {
    std::string_view Argument = Arguments[Index];
    if (OptionsHaveEnded || Argument == "-" || !Argument.starts_with('-'))
      Cmd.Inputs.emplace_back(Argument);
    else if (Argument == "--")
      OptionsHaveEnded = true;
    else
      parseOption(Arguments, Index, Cmd);
    if (Cmd.RequestedAction == Action::Help ||
        Cmd.RequestedAction == Action::Version)
      break;
  }
  return Cmd;
}

} // namespace tool
