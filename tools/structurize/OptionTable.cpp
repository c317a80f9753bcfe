// Expands the rows of Options.def into OptionSpecs.

#include "OptionTable.h"

#include <utility>

namespace tool {

// The type of the field decides how a VALUE_OPTION is stored.
static void storeValue(std::string &Field, const OptionValue &Value) {
  Field = Value.Text;
}
static void storeValue(std::vector<std::string> &Field,
                       const OptionValue &Value) {
  Field.push_back(Value.Text);
}
static void storeValue(unsigned &Field, const OptionValue &Value) {
  Field = Value.Number;
}

static std::vector<OptionGroup> buildOptionGroups() {
  namespace api = spirv_structurize;
  std::vector<OptionGroup> Groups;
  auto Add = [&](OptionSpec Spec) {
    Groups.back().Options.push_back(std::move(Spec));
  };
  auto LastOption = [&]() -> OptionSpec & {
    return Groups.back().Options.back();
  };

#define OPTION_GROUP(TITLE, INTRODUCTION)                                      \
  Groups.push_back({TITLE, INTRODUCTION});
#define SWITCH_OPTION(NAME, FIELD, VALUE, C_FLAG, SUMMARY, DETAILS)            \
  Add({.Name = (NAME),                                                         \
       .Summary = (SUMMARY),                                                   \
       .Details = (DETAILS),                                                   \
       .Apply = [](Command &Cmd, const OptionValue &) {                        \
         Cmd.Options.FIELD = (VALUE);                                          \
       }});
#define VALUE_OPTION(NAME, KIND, PLACEHOLDER, FIELD, SUMMARY, DETAILS)         \
  Add({.Name = (NAME),                                                         \
       .Kind = OptionValueKind::KIND,                                          \
       .Placeholder = (PLACEHOLDER),                                           \
       .Summary = (SUMMARY),                                                   \
       .Details = (DETAILS),                                                   \
       .Apply = [](Command &Cmd, const OptionValue &Value) {                   \
         storeValue(Cmd.FIELD, Value);                                         \
       }});
#define SUGGESTED_VALUES(VALUES) LastOption().SuggestedValues = (VALUES);
#define CHOICE_OPTION(NAME, KIND, SUMMARY, DETAILS)                            \
  Add({.Name = (NAME),                                                         \
       .Kind = OptionValueKind::KIND,                                          \
       .Summary = (SUMMARY),                                                   \
       .Details = (DETAILS)});
#define CHOICE(NAME, FIELD, VALUE, C_FLAG)                                     \
  LastOption().Choices.push_back(                                              \
      {NAME, [](Command &Cmd) { Cmd.Options.FIELD = (VALUE); }});
#define ACTION_OPTION(NAME, ENUMERATOR, SUMMARY, DETAILS)                      \
  Add({.Name = (NAME),                                                         \
       .Summary = (SUMMARY),                                                   \
       .Details = (DETAILS),                                                   \
       .Apply = [](Command &Cmd, const OptionValue &) {                        \
         Cmd.RequestedAction = Action::ENUMERATOR;                             \
       }});
#define PASS_OPTION(NAME, ENUMERATOR, SUMMARY)                                 \
  Add({.Name = "--" NAME,                                                      \
       .Summary = (SUMMARY),                                                   \
       .Apply = [](Command &Cmd, const OptionValue &) {                        \
         Cmd.Options.passes.push_back(api::Pass::ENUMERATOR);                  \
       }});
#define VALIDATOR_FLAG(NAME, FIELD, C_FLAG, SETTER)                            \
  Add({.Name = (NAME), .Apply = [](Command &Cmd, const OptionValue &) {        \
         Cmd.Options.validator.FIELD = true;                                   \
       }});
#define VALIDATOR_LIMIT(NAME, ENUMERATOR)                                      \
  Add({.Name = (NAME),                                                         \
       .Kind = OptionValueKind::Number,                                        \
       .Placeholder = "n",                                                     \
       .Apply = [](Command &Cmd, const OptionValue &Value) {                   \
         Cmd.Options.validator.limits[api::Limit::ENUMERATOR] = Value.Number;  \
       }});
#include "support/Options.def"

  return Groups;
}

const std::vector<OptionGroup> &optionGroups() {
  static const std::vector<OptionGroup> Groups = buildOptionGroups();
  return Groups;
}

const OptionSpec *findOption(std::string_view Name) {
  for (const OptionGroup &Group : optionGroups())
    for (const OptionSpec &Spec : Group.Options)
      if (Spec.Name == Name)
        return &Spec;
  return nullptr;
}

std::string OptionSpec::choiceNames(std::string_view Separator) const {
  std::string Names;
  for (const OptionChoice &Choice : Choices) {
    if (!Names.empty())
      Names += Separator;
    Names += Choice.Name;
  }
  return Names;
}

std::string OptionSpec::synopsis() const {
  std::string Text(Name);
  if (Kind == OptionValueKind::Choice)
    Text += "=" + choiceNames("|");
  else if (Kind == OptionValueKind::OptionalChoice)
    Text += "[=" + choiceNames("|") + "]";
  else if (Kind != OptionValueKind::None)
    Text += " <" + std::string(Placeholder) + ">";
  return Text;
}

} // namespace tool
