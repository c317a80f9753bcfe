// Puts each phi at the start of its block, with one entry for each predecessor.

#include "mend/Steps.h"

namespace structurize {
namespace {

class PhiMender {
public:
  PhiMender(Mending &Own, const Function &F)
      : Own(Own), M(Own.M), F(F), Ranks(rankBlocks(F)),
        Parents(F.Blocks.size()) {}

  Error run() {
    for (const BasicBlock &Block : llvm::drop_begin(F.Blocks)) {
      const Instruction *Last = &labelOf(Block);
      bool AmongPhis = true;
      for (const Instruction &I : Block.Body) {
        AmongPhis &= mayPrecedePhis(I);
        if (!I.is(Op::OpPhi) || I.size() % 2 == 0)
          continue;
        if (Error E = mendEntries(I))
          return E;
        if (AmongPhis) {
          Last = &I;
          continue;
        }
        Own.note(Flaw::LatePhi, I,
                 title(I) + " is not at the start of its block");
        llvm::append_range(Own.Edits.after(*Last),
                           std::exchange(Own.Edits.instead(I), {}));
      }
    }
    return Error::success();
  }

private:
  /// What the phi at hand says of a block, if that is a predecessor.
  struct Parent {
    Id Phi;
    std::optional<Id> Value;
  };

  std::string title(const Instruction &Phi) const {
    return "the phi " + M.describe(Phi.Result);
  }

  /// No lane comes from an unreachable block, so its entry may have any value.
  Id standInFor(const Instruction &Phi, Id Value) {
    const Instruction *Given = M.definition(Value);
    if (Given && Given->Type == Phi.Type &&
        (Given->InFunction == NoNode || Given->InFunction == Phi.InFunction))
      return Value;
    Own.note(Flaw::FaultyUnreachableCode, Phi,
             title(Phi) + " has no fit value for an unreachable predecessor");
    return Phi.Result;
  }

  Error mendEntries(const Instruction &Phi) {
    ArrayRef<Node> Predecessors = F.Graph.predecessors(Phi.InBlock);
    for (Node From : Predecessors)
      Parents[From] = {Phi.Result};
    SmallVector<uint32_t> Operands{Phi.Type, Phi.Result};
    for (size_t Word = 3; Word < Phi.size(); Word += 2) {
      Id Value = Phi.id(Word);
      Id Label = Phi.id(Word + 1);
      Node From = M.block(F, Label);
      auto Lists = [&] { return title(Phi) + " lists " + M.describe(Label); };
      if (From == NoNode || Parents[From].Phi != Phi.Result) {
        Own.note(Flaw::StaleParent, Phi,
                 Lists() + ", which is not a predecessor");
      } else if (!Parents[From].Value) {
        Parents[From].Value = Value;
        Operands.append(
            {Ranks[From] == NoNode ? standInFor(Phi, Value) : Value, Label});
      } else if (*Parents[From].Value == Value || Ranks[From] == NoNode) {
        Own.note(Flaw::RepeatedParent, Phi, Lists() + " twice");
      } else {
        return M.invalid(Phi, Lists() + " twice, with different values");
      }
    }
    for (Node From : Predecessors)
      if (!Parents[From].Value)
        if (Error E = addEntry(Phi, From, Operands))
          return E;
    if (ArrayRef(Operands) != Phi.words().drop_front()) {
      Own.Edits.instead(Phi).clear();
      appendInstruction(Own.Edits.instead(Phi), Op::OpPhi, Operands);
    }
    return Error::success();
  }

  Error addEntry(const Instruction &Phi, Node From,
                 SmallVectorImpl<uint32_t> &Operands) {
    Id Label = F.Blocks[From].Label;
    // Each of many phis could lack each of many predecessors.
    if (Operands.size() + 3 > limits::InstructionWords ||
        ++AddedEntries > limits::Instructions)
      return fail(Fault::Unsupported,
                  M.place(Phi) + ": " + title(Phi) + " lacks too many entries");
    if (Ranks[From] == NoNode) {
      Operands.append({standInFor(Phi, NoId), Label});
      return Error::success();
    }
    Operands.append({Own.Edits.unused(Phi.Type), Label});
    return Own.noteIfRequested(
        Flaw::MissingParent, Phi,
        title(Phi) + " has no entry for the predecessor " + M.describe(Label));
  }

  Mending &Own;
  const Module &M;
  const Function &F;
  Table<Node, Node> Ranks;
  std::vector<Parent> Parents;
  size_t AddedEntries = 0;
};

} // namespace

Error mendPhis(Mending &Own) {
  for (const Function &F : Own.M.functions())
    if (!F.Blocks.empty())
      if (Error E = PhiMender(Own, F).run())
        return E;
  return Error::success();
}

} // namespace structurize
