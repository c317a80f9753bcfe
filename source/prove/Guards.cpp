// Finds the rows, and what their phis pass on.

#include "prove/Guards.h"

#include "engine/graph/Dominators.h"

namespace structurize {

static auto phisOf(const BasicBlock &Block) {
  return llvm::make_filter_range(
      Block.Body, [](const Instruction &I) { return I.is(Op::OpPhi); });
}

/// The comparison, if the block holds nothing else but new phis, and branches
/// on it.
static const Instruction *comparisonIn(const Pairing &Both, Node Block) {
  const BasicBlock &Own = Both.New.Blocks[Block];
  const Instruction *Test =
      Both.After.definition(Own.terminator().id(1), Op::OpIEqual);
  if (Both.oldBlock(Block) != NoNode ||
      !Own.terminator().is(Op::OpBranchConditional) || !Test ||
      Test->InBlock != Block || !Both.After.scalarConstant(Test->id(4)))
    return nullptr;
  bool IsBare = llvm::all_of(Own.Body.drop_back(), [&](const Instruction &I) {
    return !Both.Before.definition(I.Result) &&
           (&I == Test || I.is(Op::OpPhi) || I.is(Op::OpSelectionMerge));
  });
  return IsBare ? Test : nullptr;
}

/// The comparison of each guard. Only the guard's branch uses it, and it leads
/// to no other such block, so an edge between two guards is the one of the row.
static Table<Node, const Instruction *> findGuards(const Pairing &Both,
                                                   const GlueRules &Rules) {
  Table<Node, const Instruction *> Tests(Both.New.Blocks.size());
  for (Node Block : Both.New.Graph.nodes())
    Tests[Block] = comparisonIn(Both, Block);
  Table<Node, const Instruction *> Guards = Tests;
  for (const Instruction &I : Both.New.All)
    for (uint16_t Word : Both.After.inputs(I))
      if (const Instruction *Used =
              Both.After.definition(I.id(Word), Op::OpIEqual);
          Used && Tests[Used->InBlock] == Used &&
          &I != &Both.New.Blocks[Used->InBlock].terminator())
        Guards[Used->InBlock] = nullptr;
  for (Node Block : Both.New.Graph.nodes())
    if (const Instruction *Test = Guards[Block];
        Test && (Tests[Both.New.Graph.successors(Block)[0]] ||
                 Rules.decorations().contains(Test->Result) ||
                 Rules.decorations().contains(Test->id(3))))
      Guards[Block] = nullptr;
  return Guards;
}

GuardRows::GuardRows(const Pairing &Both, const GlueRules &Rules)
    : GuardRows(Both) {
  Table<Node, const Instruction *> Guards = findGuards(Both, Rules);
  Tree Dominators = dominatorTree(Both.New.Graph);
  for (Node First : reversePostorder(Both.New.Graph)) {
    if (!Guards[First] || Places[First].Row != Place::NoRow)
      continue;
    Rows.emplace_back();
    for (Node Guard = First, Next;; Guard = Next) {
      append(Guard, Guards[Guard]->id(3),
             Both.After.scalarConstant(Guards[Guard]->id(4)).value_or(0));
      Next =
          Both.After.block(Both.New, Both.New.Blocks[Guard].terminator().id(3));
      if (!Guards[Next] || Dominators.parent(Next) != Guard ||
          !continues(Guard, Next, Guards[Next]->id(3), Rules))
        break;
    }
  }
}

/// Whether Next tests the flag that Last did, and changes no decoration of what
/// it passes on.
bool GuardRows::continues(Node Last, Node Next, Id Flag,
                          const GlueRules &Rules) const {
  for (const Instruction &Phi : phisOf(Both.New.Blocks[Next])) {
    Id Incoming = Both.incoming(Phi, Both.New.Blocks[Last].Label);
    if (Numbers.contains(Incoming) &&
        Rules.decorations().lookup(Incoming) !=
            Rules.decorations().lookup(Phi.Result))
      return false;
    if (Phi.Result == Flag)
      Flag = Incoming;
  }
  return Flag == Places[Last].Flag;
}

void GuardRows::append(Node Guard, Id Flag, uint64_t Number) {
  std::vector<Node> &Row = Rows.back();
  const Place &Own = Places[Guard] = {static_cast<uint32_t>(Rows.size() - 1),
                                      static_cast<uint32_t>(Row.size()), Flag};
  Tests[{Own.Row, Number, Own.Position}] = Guard;
  if (!Row.empty())
    for (const Instruction &Phi : phisOf(Both.New.Blocks[Guard])) {
      Id Incoming = Both.incoming(Phi, Both.New.Blocks[Row.back()].Label);
      PhiNumber Added = Phis.add({Own.Position, Incoming});
      if (Numbers.contains(Incoming) &&
          Places[Both.After.definition(Incoming)->InBlock].Row == Own.Row)
        Chains.add(Added, Numbers.at(Incoming));
      else
        Chains.addRoot(Added);
      Numbers[Phi.Result] = Added;
    }
  Row.push_back(Guard);
}

Id GuardRows::flagAt(Node Block) const {
  const Place &Own = Places[Block];
  return Own.Row != Place::NoRow && Own.Position + 2 < Rows[Own.Row].size()
             ? Own.Flag
             : NoId;
}

Node GuardRows::destination(Node From, uint64_t Flag) const {
  const Place &Own = Places[From];
  auto Found = Tests.lower_bound({Own.Row, Flag, Own.Position});
  bool IsTested = Found != Tests.end() &&
                  std::get<0>(Found->first) == Own.Row &&
                  std::get<1>(Found->first) == Flag;
  return IsTested ? Found->second : Rows[Own.Row].back();
}

bool GuardRows::leapRuns(Node From, Node To, const Instruction &I) const {
  if (Places[From].Row == Place::NoRow || Places[From].Row != Places[To].Row ||
      Places[From].Position + 1 >= Places[To].Position || !I.is(Op::OpPhi))
    return false;
  const Place &Own = Places[I.InBlock];
  return Own.Row == Places[To].Row && Own.Position > Places[From].Position &&
         Own.Position <= Places[To].Position;
}

Id GuardRows::origin(const Instruction &Phi, Node From) const {
  return Phis[Chains.topmost(Numbers.at(Phi.Result),
                             [&](PhiNumber Earlier) {
                               return Phis[Earlier].Position >
                                      Places[From].Position;
                             })]
      .Incoming;
}

} // namespace structurize
