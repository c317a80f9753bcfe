// Makes the man page and the bash completion, at build time.
//
//   structurize-fill-template TEMPLATE OUTPUT
//
// It copies the template, and replaces each line that is one of the
// placeholders in main() by text that it derives from the table of options.

#include "../structurize/OptionTable.h"

#include <fstream>
#include <iostream>

using tool::OptionGroup;
using tool::OptionSpec;
using tool::OptionValueKind;

/// One line of roff that shows Text, with each <name> in italics and each word
/// that starts with a dash in bold.
static std::string toRoff(std::string_view Text) {
  std::string Roff;
  // At the start of a line, these would begin a request.
  if (Text.starts_with('.') || Text.starts_with('\''))
    Roff += "\\&";
  bool IsInOption = false;
  char Previous = ' ';
  for (char C : Text) {
    if (C == '-' && Previous == ' ') {
      Roff += "\\fB";
      IsInOption = true;
    } else if (IsInOption && (C == ' ' || C == ',' || C == '.')) {
      Roff += "\\fR";
      IsInOption = false;
    }
    switch (C) {
    case '<':
      Roff += "\\fI";
      break;
    case '>':
      Roff += "\\fR";
      break;
    case '-':
      Roff += "\\-";
      break;
    case '\\':
      Roff += "\\e";
      break;
    default:
      Roff += C;
    }
    Previous = C;
  }
  return Roff + (IsInOption ? "\\fR\n" : "\n");
}

static void writeManPageOptions(std::ostream &Out) {
  for (const OptionGroup &Group : tool::optionGroups()) {
    Out << ".SS " << toRoff(Group.Title);
    if (!Group.Introduction.empty())
      Out << toRoff(Group.Introduction);
    // Options without a text are listed with no blank lines between them.
    bool IsInList = false;
    for (const OptionSpec &Spec : Group.Options) {
      if (Spec.Summary.empty())
        Out << (IsInList ? ".br\n" : ".PP\n");
      else
        Out << ".TP\n";
      IsInList = Spec.Summary.empty();
      Out << toRoff(Spec.synopsis());
      for (std::string_view Text : {Spec.Summary, Spec.Details})
        if (!Text.empty())
          Out << toRoff(Text);
    }
  }
}

/// The bash command that completes the value of the option.
static std::string completionCommand(const OptionSpec &Spec) {
  if (Spec.Kind == OptionValueKind::File)
    return "compopt -o default";
  if (Spec.Kind == OptionValueKind::Directory)
    return "compopt -o dirnames";
  return "choices='" + Spec.choiceNames(" ") +
         std::string(Spec.SuggestedValues) + "'";
}

/// Writes the arms of a case statement over "$option$separator": the word
/// before the one that is being completed, and the "=" between them, if any.
static void writeCompletionCases(std::ostream &Out) {
  for (const OptionGroup &Group : tool::optionGroups())
    for (const OptionSpec &Spec : Group.Options) {
      if (Spec.Kind == OptionValueKind::None)
        continue;
      Out << "  " << Spec.Name << "=";
      if (Spec.Kind != OptionValueKind::OptionalChoice)
        Out << " | " << Spec.Name;
      Out << ") " << completionCommand(Spec) << " ;;\n";
    }
}

static void writeOptionNames(std::ostream &Out) {
  for (const OptionGroup &Group : tool::optionGroups())
    for (const OptionSpec &Spec : Group.Options)
      Out << "        " << Spec.Name << "\n";
}

int main(int Count, char **Arguments) {
  if (Count != 3) {
    std::cerr << "usage: structurize-fill-template TEMPLATE OUTPUT\n";
    return 1;
  }
  std::ifstream Template(Arguments[1]);
  if (!Template) {
    std::cerr << "error: cannot read " << Arguments[1] << "\n";
    return 1;
  }
  std::ofstream Out(Arguments[2]);
  for (std::string Line; std::getline(Template, Line);) {
    if (Line == "@MAN_PAGE_OPTIONS@")
      writeManPageOptions(Out);
    else if (Line == "@COMPLETION_CASES@")
      writeCompletionCases(Out);
    else if (Line == "@OPTION_NAMES@")
      writeOptionNames(Out);
    else
      Out << Line << "\n";
  }
  Out.close();
  if (Template.bad() || !Out) {
    std::cerr << "error: cannot make " << Arguments[2] << "\n";
    return 1;
  }
  return 0;
}
