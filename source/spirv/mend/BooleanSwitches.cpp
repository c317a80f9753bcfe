// One scan finds the boolean values, and a second rewrites the switches:
//
//     OpSwitch %c %else 1 %then    =>    OpBranchConditional %c %then %else
//
// No id has been checked yet, so the sets have 64-bit keys: a DenseSet reserves
// the two largest values of its key type.

#include "spirv/mend/BooleanSwitches.h"

#include "spirv/mend/Prune.h"

namespace structurize {

static DenseSet<uint64_t>
findBooleanValues(ArrayRef<Instruction> Instructions) {
  DenseSet<uint64_t> Types, Values;
  for (const Instruction &I : Instructions)
    if (I.is(Op::OpTypeBool))
      Types.insert(I.Result);
    else if (I.Type != NoId && Types.contains(I.Type))
      Values.insert(I.Result);
  return Values;
}

/// Returns the labels for false and for true, or nothing if Switch is
/// malformed, has a case that is no boolean, or has two cases for one value.
static std::optional<std::array<uint32_t, 2>>
booleanTargetsOf(const Instruction &Switch) {
  if (Switch.size() < 3 || Switch.size() % 2 == 0)
    return std::nullopt;
  std::array<std::optional<uint32_t>, 2> Cases;
  for (size_t Word = 3; Word < Switch.size(); Word += 2) {
    // True may have been zero-extended or sign-extended to a word.
    uint32_t Literal = Switch[Word];
    if ((Literal > 1 && Literal != UINT32_MAX) ||
        std::exchange(Cases[Literal & 1], Switch[Word + 1]))
      return std::nullopt;
  }
  return {{Cases[0].value_or(Switch[2]), Cases[1].value_or(Switch[2])}};
}

bool mendBooleanSwitches(Words &Binary, FlawLog &Log) {
  std::vector<Instruction> Instructions = splitIntoInstructions(Binary);
  DenseSet<uint64_t> Booleans = findBooleanValues(Instructions);
  Words Mended = ArrayRef(Binary).take_front(HeaderWords).vec();
  bool IsChanged = false;
  Id Function, Block;
  for (const Instruction &I : Instructions) {
    if (I.is(Op::OpFunction))
      Function = I.Result;
    if (I.is(Op::OpLabel))
      Block = I.Result;
    auto Targets = I.is(Op::OpSwitch) && Booleans.contains(I[1]) &&
                           Function < limits::RaisedIdBound
                       ? booleanTargetsOf(I)
                       : std::nullopt;
    if (!Targets) {
      llvm::append_range(Mended, I.words());
      continue;
    }
    appendInstruction(Mended, Op::OpBranchConditional,
                      {I[1], (*Targets)[1], (*Targets)[0]});
    Log.note(Flaw::BooleanSwitch, Function,
             "function %" + Twine(Function) + ", block %" + Twine(Block) +
                 ": the selector %" + Twine(I[1]) +
                 " of a switch is a boolean");
    IsChanged = true;
  }
  if (IsChanged)
    Binary = std::move(Mended);
  return IsChanged;
}

} // namespace structurize
