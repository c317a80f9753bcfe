// Puts each phi at the start of its block, with one entry for each predecessor.
// In a block with the predecessors %a and %b:
//
//     OpPhi %t %x %a %x %a %y %gone    =>    OpPhi %t %x %a %undef %b
//
// The repeated entry and the stale one say nothing, and are dropped. To make up
// a value for %b is a guess, so it needs --repair-ssa unless %b is unreachable.

#include "engine/Budget.h"
#include "spirv/mend/MendSteps.h"

namespace structurize {
namespace {

class PhiMender {
public:
  PhiMender(MendContext &Context, const Function &F)
      : Context(Context), M(Context.M), F(F), Ranks(rankBlocks(F)),
        Parents(F.Blocks.size()) {}

  Error run() {
    for (const BasicBlock &Block : llvm::drop_begin(F.Blocks)) {
      const Instruction *LastLeading = &labelOf(Block);
      bool AmongPhis = true;
      for (const Instruction &I : Block.Body) {
        AmongPhis &= mayPrecedePhis(I);
        // A phi with half an entry is left for checkWellFormed to refuse.
        if (!I.is(Op::OpPhi) || I.size() % 2 == 0)
          continue;
        if (Error E = mendEntries(I))
          return E;
        if (AmongPhis) {
          LastLeading = &I;
          continue;
        }
        Context.note(Flaw::LatePhi, I,
                     describePhi(I) + " is not at the start of its block");
        llvm::append_range(Context.Edits.after(*LastLeading),
                           std::exchange(Context.Edits.replacement(I), {}));
      }
    }
    return Error::success();
  }

private:
  /// What a phi lists for one block.
  struct ParentEntry {
    /// The latest phi for which the block was a predecessor. The entry is out
    /// of date for any other, which saves clearing the table between phis.
    Id Phi;
    /// Empty until the phi's entry for the block has been seen.
    std::optional<Id> Value;
  };

  std::string describePhi(const Instruction &Phi) const {
    return "the phi " + M.describe(Phi.Result);
  }

  /// Returns Value if it is a legal operand of Phi, and otherwise the phi
  /// itself. No lane comes from an unreachable block, so any value will do.
  Id valueFromUnreachable(const Instruction &Phi, Id Value) {
    const Instruction *Definition = M.definition(Value);
    if (Definition && Definition->Type == Phi.Type &&
        (Definition->InFunction == NoNode ||
         Definition->InFunction == Phi.InFunction))
      return Value;
    Context.note(Flaw::FaultyUnreachableCode, Phi,
                 describePhi(Phi) +
                     " has no fit value for an unreachable predecessor");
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
      auto DescribeEntry = [&] {
        return describePhi(Phi) + " lists " + M.describe(Label);
      };
      if (From == NoNode || Parents[From].Phi != Phi.Result) {
        Context.note(Flaw::StaleParent, Phi,
                     DescribeEntry() + ", which is not a predecessor");
      } else if (!Parents[From].Value) {
        Parents[From].Value = Value;
        Operands.append(
            {Ranks[From] == NoNode ? valueFromUnreachable(Phi, Value) : Value,
             Label});
      } else if (*Parents[From].Value == Value || Ranks[From] == NoNode) {
        Context.note(Flaw::RepeatedParent, Phi, DescribeEntry() + " twice");
      } else {
        return M.invalid(Phi,
                         DescribeEntry() + " twice, with different values");
      }
    }
    for (Node From : Predecessors)
      if (!Parents[From].Value)
        if (Error E = addEntry(Phi, From, Operands))
          return E;
    if (ArrayRef(Operands) != Phi.words().drop_front()) {
      Context.Edits.replacement(Phi).clear();
      appendInstruction(Context.Edits.replacement(Phi), Op::OpPhi, Operands);
    }
    return Error::success();
  }

  Error addEntry(const Instruction &Phi, Node From,
                 SmallVectorImpl<uint32_t> &Operands) {
    Id Label = F.Blocks[From].Label;
    if (Operands.size() + 3 > limits::InstructionWords || !EntryBudget.spend())
      return fail(Fault::Unsupported, M.place(Phi) + ": " + describePhi(Phi) +
                                          " lacks too many entries");
    if (Ranks[From] == NoNode) {
      Operands.append({valueFromUnreachable(Phi, NoId), Label});
      return Error::success();
    }
    Operands.append({Context.Edits.placeholder(Phi.Type), Label});
    return Context.noteOrRefuse(Flaw::MissingParent, Phi,
                                describePhi(Phi) +
                                    " has no entry for the predecessor " +
                                    M.describe(Label));
  }

  MendContext &Context;
  const Module &M;
  const Function &F;
  Table<Node, Node> Ranks;
  /// Indexed by block.
  std::vector<ParentEntry> Parents;
  /// Each of many phis could lack each of many predecessors. A function that
  /// lacks more entries than a module may have instructions is refused.
  Budget EntryBudget{limits::Instructions};
};

} // namespace

Error mendPhis(MendContext &Context) {
  for (const Function &F : Context.M.functions())
    if (!F.Blocks.empty())
      if (Error E = PhiMender(Context, F).run())
        return E;
  return Error::success();
}

} // namespace structurize
