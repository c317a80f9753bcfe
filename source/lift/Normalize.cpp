#include "lift/Normalize.h"

#include "ir/Instructions.h"
#include "support/Limits.h"
#include "tidy/Tidy.h"

#include <map>

namespace structurize {

/// A phi has one entry for each predecessor, so edges that differ in their
/// arguments have to come from different blocks.
static void separateParallelEdges(Operation *Branch, bool HasHint) {
  auto Targets = Branch->getSuccessors();
  llvm::SmallPtrSet<Block *, 8> Reached(llvm::from_range, Targets);
  if (isa<spirv::BranchOp>(Branch) || Targets.empty() ||
      (Targets.size() > 1 && Reached.size() == Targets.size()))
    return;
  Jumps Edges = getJumps(Branch);
  auto Conditional = dyn_cast<spirv::BranchConditionalOp>(Branch);
  if (llvm::all_of(Edges, [&](const Jump &Edge) {
        return Edge.Target == Edges[0].Target &&
               Edge.Arguments == Edges[0].Arguments;
      })) {
    if (Conditional || !HasHint)
      replaceWithBranch(Branch, Edges[0]);
    return;
  }
  if (Conditional)
    if (std::optional<Jump> Both =
            selectBetween(Conditional, Edges[0], Edges[1]))
      return replaceWithBranch(Branch, *Both);

  Reached.clear();
  std::map<SmallVector<const void *>, Jump> Replacements;
  for (Jump &Edge : Edges) {
    SmallVector<const void *> Key{Edge.Target};
    for (Value Argument : Edge.Arguments)
      Key.push_back(Argument.getAsOpaquePointer());
    auto [Known, IsNew] = Replacements.try_emplace(Key, Edge);
    if (IsNew && !Reached.insert(Edge.Target).second)
      Known->second = {createForwarder(Edge, Edge.Target), {}};
    Edge = Known->second;
  }
  setJumps(Branch, Edges);
}

/// The cases past the limit go to a second switch, in the first one's default.
static void splitWideSwitch(spirv::SwitchOp Switch) {
  Jumps Edges = getJumps(Switch);
  SmallVector<APInt> Literals = caseLiterals(Switch);
  OpBuilder Builder(Switch);
  Block *Rest = Builder.createBlock(
      Switch->getParentRegion(), std::next(Switch->getBlock()->getIterator()));
  Jumps Later{Edges[0]};
  llvm::append_range(Later,
                     ArrayRef(Edges).drop_front(limits::SwitchCases + 1));
  createSwitch(Builder, Switch.getLoc(), Switch.getSelector(),
               ArrayRef(Literals).drop_front(limits::SwitchCases), Later);
  Edges[0] = {Rest, {}};
  Builder.setInsertionPoint(Switch);
  createSwitch(Builder, Switch.getLoc(), Switch.getSelector(),
               ArrayRef(Literals).take_front(limits::SwitchCases),
               ArrayRef(Edges).take_front(limits::SwitchCases + 1));
  Switch.erase();
}

static Digraph graphOf(ArrayRef<Block *> Blocks) {
  DenseMap<Block *, Node> Numbers(Blocks.size());
  for (auto [Index, B] : llvm::enumerate(Blocks))
    Numbers[B] = Index;
  std::vector<Arc> Arcs;
  std::vector<Node> LastSource(Blocks.size(), NoNode);
  for (Node From : llvm::seq<Node>(Blocks.size()))
    for (Block *Target : Blocks[From]->getSuccessors())
      if (Node To = Numbers[Target];
          std::exchange(LastSource[To], From) != From)
        Arcs.push_back({From, To});
  return {Blocks.size(), Arcs};
}

static void eraseDeadBlocks(ArrayRef<Block *> All,
                            const DenseMap<Block *, Node> &Live,
                            MergeTable &Hints) {
  for (auto &[Header, Hint] : Hints)
    for (auto [Named, Label] : {std::pair(&Hint.Merge, &Hint.DeadMerge),
                                std::pair(&Hint.Continue, &Hint.DeadContinue)})
      if (*Named && !Live.contains(*Named))
        *Label = labelOf(*std::exchange(*Named, nullptr));
  for (Block *B : All)
    if (!Live.contains(B))
      B->dropAllReferences();
  for (Block *B : All)
    if (!Live.contains(B)) {
      Hints.erase(B);
      B->erase();
    }
}

static BlockFacts describe(Block *B, const MergeTable &Hints,
                           const DenseMap<Block *, Node> &Numbers) {
  BlockFacts Facts;
  Facts.IsSwitch = isa<spirv::SwitchOp>(B->getTerminator());
  auto Branch = dyn_cast<spirv::BranchConditionalOp>(B->back());
  Facts.MaySelect = Branch && !Branch.getBranchWeightsAttr() &&
                    llvm::all_of(Branch->getOperandTypes(), isSelectable);
  for (Operation &Inst : *B) {
    Facts.Size += countInstructions(&Inst);
    Facts.IsConvergent |= isConvergent(&Inst);
    Facts.HasCall |= opcodeOf(&Inst) == Op::OpFunctionCall;
  }
  auto Found = Hints.find(B);
  if (Found == Hints.end())
    return Facts;
  const MergeInstruction &Hint = Found->second;
  Facts.HasControl = !Hint.IsLoop && Hint.Control[0] != 0;
  if (Hint.NamesBlocks)
    Facts.Hint = {Hint.IsLoop ? MergeHint::Kind::Loop
                              : MergeHint::Kind::Selection,
                  Hint.Merge ? Numbers.at(Hint.Merge) : NoNode,
                  Hint.Continue ? Numbers.at(Hint.Continue) : NoNode};
  return Facts;
}

NumberedFunction normalize(FuncOp Function, MergeTable &Hints) {
  for (Block &B : Function.getBody()) {
    if (B.getNumSuccessors() > limits::SwitchCases + 1)
      splitWideSwitch(cast<spirv::SwitchOp>(B.getTerminator()));
    separateParallelEdges(B.getTerminator(), Hints.contains(&B));
  }

  std::vector<Block *> All;
  for (Block &B : Function.getBody())
    All.push_back(&B);
  Digraph Whole = graphOf(All);
  std::vector<Node> Order = reversePostorder(Whole);
  NumberedFunction Result;
  for (Node N : Order)
    Result.Blocks.push_back(All[N]);
  Result.Input.Graph = renumber(Whole, Order);
  DenseMap<Block *, Node> Numbers;
  if (!Hints.empty() || All.size() != Order.size()) {
    Numbers.reserve(Order.size());
    for (auto [Index, B] : llvm::enumerate(Result.Blocks))
      Numbers[B] = Index;
    eraseDeadBlocks(All, Numbers, Hints);
  }
  Result.Input.Blocks.reserve(Order.size());
  for (Block *B : Result.Blocks)
    Result.Input.Blocks.push_back(describe(B, Hints, Numbers));
  return Result;
}

} // namespace structurize
