// Reads the row from its end, up to the first select that does not fit.

#include "prove/Renumbering.h"

#include <set>

namespace structurize {

std::optional<Renumbering> readRenumbering(const Pairing &Both,
                                           const GlueRules &Rules,
                                           const Instruction &Last,
                                           const Instruction &Branch) {
  const Module &M = Both.After;
  if (!Branch.is(Op::OpSwitch) || !M.definition(Last.Type, Op::OpTypeInt) ||
      Both.newBlock(Branch.InBlock) != Last.InBlock)
    return std::nullopt;
  auto PlainGlue = [&](Id Value, Op Opcode) {
    const Instruction *Found = M.definition(Value, Opcode);
    return Found && Found->InBlock == Last.InBlock && Both.isGlue(*Found) &&
                   !Rules.decorations().contains(Value)
               ? Found
               : nullptr;
  };
  std::set<uint64_t> Labels;
  for (auto [Literal, Target] : Both.Before.cases(Branch))
    Labels.insert(Literal);

  Renumbering Row{.Otherwise = Last.Result};
  while (const Instruction *Select = PlainGlue(Row.Otherwise, Op::OpSelect)) {
    const Instruction *Test = PlainGlue(Select->id(3), Op::OpIEqual);
    std::optional<uint64_t> Literal =
        Test ? M.scalarConstant(Test->id(4)) : std::nullopt;
    if (!Literal || !Labels.contains(*Literal) ||
        (!Row.Values.empty() && Test->id(3) != Row.Tested))
      break;
    Row.Tested = Test->id(3);
    // Of two selects for one label, the later has the last word.
    Row.Values.try_emplace(*Literal, Select->id(4));
    Row.Otherwise = Select->id(5);
  }
  return Row.Values.empty() ? std::nullopt : std::optional(std::move(Row));
}

} // namespace structurize
