// Finds the rows of guards, and how their phis pass values on.

#include "spirv/prove/GuardRowIndex.h"

#include "engine/graph/Dominators.h"

namespace structurize {

static auto phisOf(const BasicBlock &Block) {
  return llvm::make_filter_range(
      Block.Body, [](const Instruction &I) { return I.is(Op::OpPhi); });
}

/// If Block is an added block that branches on a comparison with a constant,
/// and otherwise holds only added phis, returns that comparison.
static const Instruction *guardComparisonIn(const Pairing &Pair, Node Block) {
  const BasicBlock &Candidate = Pair.New.Blocks[Block];
  const Instruction *Test =
      Pair.After.definition(Candidate.terminator().id(1), Op::OpIEqual);
  if (Pair.oldBlock(Block) != NoNode ||
      !Candidate.terminator().is(Op::OpBranchConditional) || !Test ||
      Test->InBlock != Block || !Pair.After.scalarConstant(Test->id(4)))
    return nullptr;
  bool HasNothingElse =
      llvm::all_of(Candidate.Body.drop_back(), [&](const Instruction &I) {
        return !Pair.Before.definition(I.Result) &&
               (&I == Test || I.is(Op::OpPhi) || I.is(Op::OpSelectionMerge));
      });
  return HasNothingElse ? Test : nullptr;
}

/// Returns the comparison of each guard, and null for other blocks. A leap
/// skips the comparison, so only the guard's own branch may use it, and neither
/// it nor the flag may be decorated. The true edge must not lead to another
/// candidate, so that an edge between two guards is always a false edge, along
/// the row.
static Table<Node, const Instruction *> findGuards(const Pairing &Pair,
                                                   const GlueRules &Rules) {
  Table<Node, const Instruction *> Candidates(Pair.New.Blocks.size());
  for (Node Block : Pair.New.Graph.nodes())
    Candidates[Block] = guardComparisonIn(Pair, Block);
  Table<Node, const Instruction *> Guards = Candidates;
  for (const Instruction &I : Pair.New.All)
    for (uint16_t Word : Pair.After.inputs(I))
      if (const Instruction *Used =
              Pair.After.definition(I.id(Word), Op::OpIEqual);
          Used && Candidates[Used->InBlock] == Used &&
          &I != &Pair.New.Blocks[Used->InBlock].terminator())
        Guards[Used->InBlock] = nullptr;
  for (Node Block : Pair.New.Graph.nodes())
    if (const Instruction *Test = Guards[Block];
        Test && (Candidates[Pair.New.Graph.successors(Block)[0]] ||
                 Rules.decorations().contains(Test->Result) ||
                 Rules.decorations().contains(Test->id(3))))
      Guards[Block] = nullptr;
  return Guards;
}

GuardRowIndex::GuardRowIndex(const Pairing &Pair, const GlueRules &Rules)
    : GuardRowIndex(Pair) {
  Table<Node, const Instruction *> Guards = findGuards(Pair, Rules);
  Tree Dominators = dominatorTree(Pair.New.Graph);
  for (Node First : reversePostorder(Pair.New.Graph)) {
    if (!Guards[First] || Places[First].Row != GuardPlace::NoRow)
      continue;
    Rows.emplace_back();
    for (Node Guard = First, Next;; Guard = Next) {
      append(Guard, Guards[Guard]->id(3),
             Pair.After.scalarConstant(Guards[Guard]->id(4)).value_or(0));
      Next =
          Pair.After.block(Pair.New, Pair.New.Blocks[Guard].terminator().id(3));
      if (!Guards[Next] || Dominators.parent(Next) != Guard ||
          !continuesRow(Guard, Next, Guards[Next]->id(3), Rules))
        break;
    }
  }
}

/// Whether Next, which tests Flag, can follow Last in its row. It must test the
/// same value as Last, and its phis must be decorated like the phis of earlier
/// guards that they take their values from.
bool GuardRowIndex::continuesRow(Node Last, Node Next, Id Flag,
                                 const GlueRules &Rules) const {
  for (const Instruction &Phi : phisOf(Pair.New.Blocks[Next])) {
    Id Incoming = Pair.incoming(Phi, Pair.New.Blocks[Last].Label);
    if (PhiNumbers.contains(Incoming) &&
        Rules.decorations().lookup(Incoming) !=
            Rules.decorations().lookup(Phi.Result))
      return false;
    if (Phi.Result == Flag)
      Flag = Incoming;
  }
  return Flag == Places[Last].Flag;
}

void GuardRowIndex::append(Node Guard, Id Flag, uint64_t Number) {
  std::vector<Node> &Row = Rows.back();
  const GuardPlace &Place =
      Places[Guard] = {static_cast<uint32_t>(Rows.size() - 1),
                       static_cast<uint32_t>(Row.size()), Flag};
  GuardsByTest[{Place.Row, Number, Place.Position}] = Guard;
  if (!Row.empty())
    for (const Instruction &Phi : phisOf(Pair.New.Blocks[Guard])) {
      Id Incoming = Pair.incoming(Phi, Pair.New.Blocks[Row.back()].Label);
      PhiNumber NewPhi = Phis.add({Place.Position, Incoming});
      if (PhiNumbers.contains(Incoming) &&
          Places[Pair.After.definition(Incoming)->InBlock].Row == Place.Row)
        PhiChains.add(NewPhi, PhiNumbers.at(Incoming));
      else
        PhiChains.addRoot(NewPhi);
      PhiNumbers[Phi.Result] = NewPhi;
    }
  Row.push_back(Guard);
}

Id GuardRowIndex::flagAt(Node Block) const {
  const GuardPlace &Place = Places[Block];
  return Place.Row != GuardPlace::NoRow &&
                 Place.Position + 2 < Rows[Place.Row].size()
             ? Place.Flag
             : NoId;
}

Node GuardRowIndex::destination(Node From, uint64_t Flag) const {
  const GuardPlace &Place = Places[From];
  assert(Place.Row != GuardPlace::NoRow && "only a guard can be leapt from");
  auto It = GuardsByTest.lower_bound({Place.Row, Flag, Place.Position});
  bool IsTested = It != GuardsByTest.end() &&
                  std::get<0>(It->first) == Place.Row &&
                  std::get<1>(It->first) == Flag;
  return IsTested ? It->second : Rows[Place.Row].back();
}

bool GuardRowIndex::isPhiInLeap(Node From, Node To,
                                const Instruction &I) const {
  if (Places[From].Row == GuardPlace::NoRow ||
      Places[From].Row != Places[To].Row ||
      Places[From].Position + 1 >= Places[To].Position || !I.is(Op::OpPhi))
    return false;
  const GuardPlace &Place = Places[I.InBlock];
  return Place.Row == Places[To].Row &&
         Place.Position > Places[From].Position &&
         Place.Position <= Places[To].Position;
}

Id GuardRowIndex::valueBeforeLeap(const Instruction &Phi, Node From) const {
  return Phis[PhiChains.topmost(PhiNumbers.at(Phi.Result),
                                [&](PhiNumber Earlier) {
                                  return Phis[Earlier].Position >
                                         Places[From].Position;
                                })]
      .Incoming;
}

} // namespace structurize
