// Reads a chain from its end, up to the first select that does not belong.

#include "spirv/prove/SelectChain.h"

#include <set>

namespace structurize {

std::optional<SelectChain> readSelectChain(const Pairing &Pair,
                                           const GlueRules &Rules,
                                           const Instruction &Last,
                                           const Instruction &Branch) {
  assert(Last.is(Op::OpSelect) && "a chain ends in a select");
  const Module &M = Pair.After;
  if (!Branch.is(Op::OpSwitch) || !M.definition(Last.Type, Op::OpTypeInt) ||
      Pair.newBlock(Branch.InBlock) != Last.InBlock)
    return std::nullopt;
  auto PlainGlue = [&](Id Value, Op Opcode) {
    const Instruction *Definition = M.definition(Value, Opcode);
    return Definition && Definition->InBlock == Last.InBlock &&
                   Pair.isGlue(*Definition) &&
                   !Rules.decorations().contains(Value)
               ? Definition
               : nullptr;
  };
  std::set<uint64_t> Cases;
  for (auto [Literal, Target] : Pair.Before.cases(Branch))
    Cases.insert(Literal);

  SelectChain Chain{.Default = Last.Result};
  while (const Instruction *Select = PlainGlue(Chain.Default, Op::OpSelect)) {
    const Instruction *Test = PlainGlue(Select->id(3), Op::OpIEqual);
    std::optional<uint64_t> Literal =
        Test ? M.scalarConstant(Test->id(4)) : std::nullopt;
    if (!Literal || !Cases.contains(*Literal) ||
        (!Chain.Values.empty() && Test->id(3) != Chain.Tested))
      break;
    Chain.Tested = Test->id(3);
    // If two selects test for one case, the later one decides.
    Chain.Values.try_emplace(*Literal, Select->id(4));
    Chain.Default = Select->id(5);
  }
  return Chain.Values.empty() ? std::nullopt : std::optional(std::move(Chain));
}

} // namespace structurize
