// Looks up the rows that cmake/Grammar.cmake makes.

#include "meaning/Grammar.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {

static constexpr GrammarRow Instructions[] = {
#define INSTRUCTION(...) {__VA_ARGS__},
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
  const GrammarRow *Found =
      std::ranges::lower_bound(Rows, Number, {}, &GrammarRow::Number);
  return Found != Rows.end() && Found->Number == Number ? *Found : Missing;
}

const GrammarRow &grammarOf(Op Opcode) {
  return find(Instructions, static_cast<uint32_t>(Opcode));
}

const GrammarRow &grammarOf(spv::Decoration Decoration) {
  return find(DecorationRows, static_cast<uint32_t>(Decoration));
}

Op opcodeNamed(StringRef Name) {
  const GrammarRow *Found = llvm::find_if(
      Instructions, [&](const GrammarRow &Row) { return Name == Row.Name; });
  return Found == std::end(Instructions) ? Op::Max
                                         : static_cast<Op>(Found->Number);
}

bool isListed(StringRef Name, StringRef List) {
  while (!Name.empty() && llvm::isUpper(Name.back()))
    Name = Name.drop_back();
  if (Name.empty())
    return false;
  // Splitting the list, or StringRef::find, would take a tenth of a small run.
  std::string_view Text = List;
  for (size_t At = Text.find(Name); At != Text.npos;
       At = Text.find(Name, At + 1))
    if (size_t End = At + Name.size(); (At == 0 || Text[At - 1] == ' ') &&
                                       (End == Text.size() || Text[End] == ' '))
      return true;
  return false;
}

} // namespace structurize
