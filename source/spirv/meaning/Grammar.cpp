// Builds tables from the Grammar.inc that cmake/Grammar.cmake writes.

#include "spirv/meaning/Grammar.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {

/// Reads the name that the grammar gives to a class of instructions.
static consteval InstructionClass parseClass(std::string_view Name) {
  using enum InstructionClass;
  constexpr std::pair<std::string_view, InstructionClass> ClassNames[] = {
      {"Annotation", Annotation},
      {"Arithmetic", Arithmetic},
      {"Bit", Bit},
      {"Composite", Composite},
      {"Constant-Creation", ConstantCreation},
      {"Conversion", Conversion},
      {"Debug", Debug},
      {"Derivative", Derivative},
      {"Extension", Extension},
      {"Group", Group},
      {"Image", Image},
      {"Mode-Setting", ModeSetting},
      {"Non-Uniform", NonUniform},
      {"Relational_and_Logical", RelationalAndLogical},
      {"Type-Declaration", TypeDeclaration}};
  for (const auto &[ClassName, Class] : ClassNames)
    if (ClassName == Name)
      return Class;
  return Other;
}

static constexpr GrammarRow Instructions[] = {
#define INSTRUCTION(Number, Name, Class, ...)                                  \
  {Number, Name, parseClass(Class), __VA_ARGS__},
#define DECORATION(...)
#include "Grammar.inc"
#undef INSTRUCTION
#undef DECORATION
};

static constexpr GrammarRow DecorationRows[] = {
#define INSTRUCTION(...)
#define DECORATION(...) {__VA_ARGS__},
#include "Grammar.inc"
#undef INSTRUCTION
#undef DECORATION
};

static_assert(std::ranges::is_sorted(Instructions, {}, &GrammarRow::Number) &&
              std::ranges::is_sorted(DecorationRows, {}, &GrammarRow::Number));

static const GrammarRow &find(ArrayRef<GrammarRow> Rows, uint32_t Number) {
  static constexpr GrammarRow Missing;
  const GrammarRow *It =
      std::ranges::lower_bound(Rows, Number, {}, &GrammarRow::Number);
  return It != Rows.end() && It->Number == Number ? *It : Missing;
}

const GrammarRow &grammarOf(Op Opcode) {
  return find(Instructions, static_cast<uint32_t>(Opcode));
}

const GrammarRow &grammarOf(spv::Decoration Decoration) {
  return find(DecorationRows, static_cast<uint32_t>(Decoration));
}

Op opcodeNamed(StringRef Name) {
  const GrammarRow *It = llvm::find_if(
      Instructions, [&](const GrammarRow &Row) { return Name == Row.Name; });
  return It == std::end(Instructions) ? Op::Max : static_cast<Op>(It->Number);
}

bool isListed(StringRef Name, StringRef List) {
  while (!Name.empty() && llvm::isUpper(Name.back()))
    Name = Name.drop_back();
  if (Name.empty())
    return false;
  // This is hot: splitting the list, or searching it with StringRef::find,
  // would take a tenth of the time of a small run.
  std::string_view Text = List;
  for (size_t Pos = Text.find(Name); Pos != Text.npos;
       Pos = Text.find(Name, Pos + 1))
    if (size_t End = Pos + Name.size();
        (Pos == 0 || Text[Pos - 1] == ' ') &&
        (End == Text.size() || Text[End] == ' '))
      return true;
  return false;
}

} // namespace structurize
