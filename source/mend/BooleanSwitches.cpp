// One scan finds the boolean values, and a second rewrites the switches. Ids
// are keyed as 64 bits here, since none has been checked yet.

#include "mend/BooleanSwitches.h"

#include "mend/Prune.h"

namespace structurize {

static DenseSet<uint64_t> findBooleanValues(ArrayRef<Instruction> All) {
  DenseSet<uint64_t> Types, Values;
  for (const Instruction &I : All)
    if (I.is(Op::OpTypeBool))
      Types.insert(I.Result);
    else if (I.Type != NoId && Types.contains(I.Type))
      Values.insert(I.Result);
  return Values;
}

/// The labels for false and for true, if the cases say that much and no more.
static std::optional<std::array<uint32_t, 2>>
targetsOf(const Instruction &Switch) {
  if (Switch.size() < 3 || Switch.size() % 2 == 0)
    return std::nullopt;
  std::array<std::optional<uint32_t>, 2> Cases;
  for (size_t At = 3; At < Switch.size(); At += 2) {
    // True has either been extended with zeros, or with its sign.
    uint32_t Literal = Switch[At];
    if ((Literal > 1 && Literal != UINT32_MAX) ||
        std::exchange(Cases[Literal & 1], Switch[At + 1]))
      return std::nullopt;
  }
  return {{Cases[0].value_or(Switch[2]), Cases[1].value_or(Switch[2])}};
}

bool mendBooleanSwitches(Words &Binary, FlawLog &Log) {
  std::vector<Instruction> All = splitIntoInstructions(Binary);
  DenseSet<uint64_t> Booleans = findBooleanValues(All);
  Words Mended = ArrayRef(Binary).take_front(HeaderWords).vec();
  bool IsChanged = false;
  Id Function, Block;
  for (const Instruction &I : All) {
    if (I.is(Op::OpFunction))
      Function = I.Result;
    if (I.is(Op::OpLabel))
      Block = I.Result;
    auto Targets = I.is(Op::OpSwitch) && Booleans.contains(I[1]) &&
                           Function < limits::RaisedIdBound
                       ? targetsOf(I)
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
