// Splits wide switches, separates parallel edges, erases unreachable blocks,
// and makes joins of the cases in which lanes have to meet.

#include "target/spirv/lift/Normalize.h"

#include "engine/graph/Dominators.h"
#include "lift/Blocks.h"
#include "lift/NormalizeEdges.h"
#include "support/Limits.h"
#include "target/spirv/ir/Convergence.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/lift/Tidy.h"

namespace structurize {

/// A phi has one entry for each predecessor, so edges that differ in their
/// operands have to come from different blocks, or be folded into selects. A
/// branch whose edges are all alike becomes a jump, unless it is a switch and
/// KeepsSwitch is set.
static void normalizeParallelEdges(Operation *Branch, bool KeepsSwitch,
                                   SpirvTarget &Target) {
  auto Targets = Branch->getSuccessors();
  llvm::SmallPtrSet<Block *, 8> Reached(llvm::from_range, Targets);
  if (isa<spirv::BranchOp>(Branch) || Targets.empty() ||
      (Targets.size() > 1 && Reached.size() == Targets.size()))
    return;
  Jumps Edges = getJumps(Branch);
  auto Conditional = dyn_cast<spirv::BranchConditionalOp>(Branch);
  if (llvm::all_equal(Edges)) {
    if (Conditional || !KeepsSwitch)
      replaceWithBranch(Branch, Edges[0]);
    return;
  }
  if (Conditional)
    if (std::optional<Jump> Folded =
            Target.Glue.selectBetween(Conditional, Edges[0], Edges[1]))
      return replaceWithBranch(Branch, *Folded);

  separateParallelEdges(Edges, ParallelEdges::WithEqualOperands, Target);
  setJumps(Branch, Edges);
}

/// The cases past the limit go to a second switch, in the first one's default.
static void splitWideSwitch(spirv::SwitchOp Switch) {
  Jumps Edges = getJumps(Switch);
  SmallVector<APInt> Literals = caseLiterals(Switch);
  OpBuilder Builder(Switch);
  Block *Rest = Builder.createBlock(
      Switch->getParentRegion(), std::next(Switch->getBlock()->getIterator()));
  Jumps LaterEdges{Edges[0]};
  llvm::append_range(LaterEdges,
                     ArrayRef(Edges).drop_front(limits::SwitchCases + 1));
  createSwitch(Builder, Switch.getLoc(), Switch.getSelector(),
               ArrayRef(Literals).drop_front(limits::SwitchCases), LaterEdges);
  Edges[0] = {Rest, {}};
  Builder.setInsertionPoint(Switch);
  createSwitch(Builder, Switch.getLoc(), Switch.getSelector(),
               ArrayRef(Literals).take_front(limits::SwitchCases),
               ArrayRef(Edges).take_front(limits::SwitchCases + 1));
  Switch.erase();
}

static void eraseDeadBlocks(const BlockTable &All,
                            const DenseSet<Block *> &Live, MergeTable &Hints) {
  for (auto &[Header, Hint] : Hints)
    for (auto [Named, Label] : {std::pair(&Hint.Merge, &Hint.DeadMerge),
                                std::pair(&Hint.Continue, &Hint.DeadContinue)})
      if (*Named && !Live.contains(*Named))
        *Label = labelOf(*std::exchange(*Named, nullptr));
  auto Dead =
      llvm::filter_to_vector(All, [&](Block *B) { return !Live.contains(B); });
  for (Block *B : Dead)
    Hints.erase(B);
  eraseBlocks(Dead);
}

BlockTable orderLiveBlocks(FuncOp Function, MergeTable &Hints) {
  RegionGraph Flow(Function.getBody());
  const BlockTable &All = Flow.Blocks;
  BlockTable Live;
  for (Node N : reversePostorder(Flow.Graph))
    Live.add(All[N]);
  if (Live.size() != All.size())
    eraseDeadBlocks(All, {Live.begin(), Live.end()}, Hints);
  return Live;
}

/// Returns whether B ends in a switch for which no hint names a merge block.
static bool isUndeclaredSwitch(Block *B, const MergeTable &Hints) {
  auto Hint = Hints.find(B);
  return isa<spirv::SwitchOp>(B->back()) &&
         (Hint == Hints.end() || !Hint->second.NamesBlocks);
}

/// Returns the blocks that hold or dominate a convergent operation.
static NodeSet findDominatorsOfConvergentOps(const BlockTable &Blocks,
                                             const Digraph &Graph) {
  Tree Dominators = dominatorTree(Graph);
  NodeSet DominatesConvergent(Blocks.size());
  for (Node N : Blocks.keys().withoutFirst().backwards())
    if (DominatesConvergent[N] ||
        llvm::any_of(*Blocks[N], [](Operation &I) { return isConvergent(&I); }))
      DominatesConvergent[N] = DominatesConvergent[Dominators.parent(N)] = true;
  return DominatesConvergent;
}

std::vector<Node> findConvergentDefaults(const BlockTable &Blocks,
                                         const Digraph &Graph,
                                         const MergeTable &Hints) {
  std::vector<Node> Defaults;
  for (Node N : Blocks.keys())
    if (isUndeclaredSwitch(Blocks[N], Hints))
      Defaults.push_back(Graph.successors(N)[0]);
  if (Defaults.empty())
    return Defaults;
  NodeSet DominatesConvergent = findDominatorsOfConvergentOps(Blocks, Graph);
  std::erase_if(Defaults,
                [&](Node Default) { return !DominatesConvergent[Default]; });
  return Defaults;
}

/// SPIR-V does not make lanes with different selectors meet in a case, even if
/// their labels have one target. They do meet at a merge block. So if such a
/// case leads to a convergent operation, we give it a second predecessor, and
/// the engine then puts it after a merge, as it does any join:
///
///     switch [1: A, 2: A, 3: A]   =>   switch [1: A, 2: F, 3: F]
///                                      F: jump A
///
/// A switch with a merge already says where its lanes meet, and is changed only
/// if IsPortable. Returns whether a block was added.
static bool joinSharedCases(const BlockTable &Blocks, const MergeTable &Hints,
                            bool IsPortable) {
  auto MayChange = [&](Block *B) {
    return IsPortable ? isa<spirv::SwitchOp>(B->back())
                      : isUndeclaredSwitch(B, Hints);
  };
  if (llvm::none_of(Blocks, MayChange))
    return false;
  DenseMap<Block *, Node> Numbers = numbersOf(Blocks);
  NodeSet DominatesConvergent =
      findDominatorsOfConvergentOps(Blocks, graphOf(Blocks, Numbers));

  bool IsChanged = false;
  for (Block *B : Blocks) {
    if (!MayChange(B))
      continue;
    Jumps Edges = getJumps(&B->back());
    Block *Merge = Hints.lookup(B).Merge;
    // The first label keeps its edge, and the others share a forwarder.
    DenseMap<Block *, Block *> Forwarders;
    for (Jump &Edge : Edges) {
      if (Edge.Target == Merge || !DominatesConvergent[Numbers.at(Edge.Target)])
        continue;
      auto [It, IsFirst] = Forwarders.try_emplace(Edge.Target);
      if (IsFirst)
        continue;
      if (!It->second)
        It->second = createForwarderBefore(Edge, Edge.Target);
      Edge = {It->second, {}};
      IsChanged = true;
    }
    setJumps(&B->back(), Edges);
  }
  return IsChanged;
}

BlockTable normalizeBranches(SpirvTarget &Target, bool IsPortable) {
  FuncOp Function = Target.Function;
  MergeTable &Hints = Target.Hints;
  for (Block &B : Function.getBody()) {
    if (B.getNumSuccessors() > limits::SwitchCases + 1)
      splitWideSwitch(cast<spirv::SwitchOp>(B.getTerminator()));
    auto Hint = Hints.find(&B);
    bool KeepsSwitch =
        Hint != Hints.end() && !IsPortable &&
        (Hint->second.NamesBlocks || Hint->second.Control[0] != 0);
    normalizeParallelEdges(B.getTerminator(), KeepsSwitch, Target);
  }
  BlockTable Live = orderLiveBlocks(Function, Hints);
  return joinSharedCases(Live, Hints, IsPortable)
             ? orderLiveBlocks(Function, Hints)
             : Live;
}

} // namespace structurize
