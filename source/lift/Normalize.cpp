// Separates parallel edges, splits wide switches and erases dead blocks.

#include "lift/Normalize.h"

#include "engine/graph/Dominators.h"
#include "ir/Convergence.h"
#include "ir/Instructions.h"
#include "support/Limits.h"
#include "tidy/Tidy.h"

#include <map>

namespace structurize {

/// A phi has one entry for each predecessor, so edges that differ in their
/// arguments have to come from different blocks.
static void separateParallelEdges(Operation *Branch, bool KeepsSwitch) {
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
    if (Conditional || !KeepsSwitch)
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

static void eraseDeadBlocks(const BlockTable &All,
                            const DenseSet<Block *> &Live, MergeTable &Hints) {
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

static BlockTable orderLiveBlocks(FuncOp Function, MergeTable &Hints) {
  BlockTable All;
  for (Block &B : Function.getBody())
    All.add(&B);
  BlockTable Live;
  for (Node N : reversePostorder(graphOf(All, numbersOf(All))))
    Live.add(All[N]);
  if (Live.size() != All.size())
    eraseDeadBlocks(All, {Live.begin(), Live.end()}, Hints);
  return Live;
}

static bool isBareSwitch(Block *B, const MergeTable &Hints) {
  auto Hint = Hints.find(B);
  return isa<spirv::SwitchOp>(B->back()) &&
         (Hint == Hints.end() || !Hint->second.NamesBlocks);
}

/// The blocks that dominate a convergent operation.
static NodeSet findLeadingToConvergent(const BlockTable &Blocks,
                                       const Digraph &Graph) {
  Tree Dominators = dominatorTree(Graph);
  NodeSet Leads(Blocks.size());
  for (Node N : Blocks.keys().withoutFirst().backwards())
    if (Leads[N] ||
        llvm::any_of(*Blocks[N], [](Operation &I) { return isConvergent(&I); }))
      Leads[N] = Leads[Dominators.parent(N)] = true;
  return Leads;
}

std::vector<Node> findCrowdedDefaults(const BlockTable &Blocks,
                                      const Digraph &Graph,
                                      const MergeTable &Hints) {
  std::vector<Node> Defaults;
  for (Node N : Blocks.keys())
    if (isBareSwitch(Blocks[N], Hints))
      Defaults.push_back(Graph.successors(N)[0]);
  if (Defaults.empty())
    return Defaults;
  NodeSet Leads = findLeadingToConvergent(Blocks, Graph);
  std::erase_if(Defaults, [&](Node Default) { return !Leads[Default]; });
  return Defaults;
}

/// Lanes with different selectors need not meet in a case, but do at a join.
/// A switch with a merge says as much itself, and stays unless the result
/// IsPortable. True if it added a block.
static bool joinCrowdedCases(const BlockTable &Blocks, const MergeTable &Hints,
                             bool IsPortable) {
  auto MayChange = [&](Block *B) {
    return IsPortable ? isa<spirv::SwitchOp>(B->back())
                      : isBareSwitch(B, Hints);
  };
  if (llvm::none_of(Blocks, MayChange))
    return false;
  DenseMap<Block *, Node> Numbers = numbersOf(Blocks);
  NodeSet LeadsToConvergent =
      findLeadingToConvergent(Blocks, graphOf(Blocks, Numbers));

  bool Adds = false;
  for (Block *B : Blocks) {
    if (!MayChange(B))
      continue;
    Jumps Edges = getJumps(&B->back());
    Block *Merge = Hints.lookup(B).Merge;
    // The first label keeps its edge, and the others share a forwarder.
    DenseMap<Block *, Block *> Forwarders;
    for (Jump &Edge : Edges) {
      if (Edge.Target == Merge || !LeadsToConvergent[Numbers.at(Edge.Target)])
        continue;
      auto [Known, IsFirst] = Forwarders.try_emplace(Edge.Target);
      if (IsFirst)
        continue;
      if (!Known->second)
        Known->second = createForwarder(Edge, Edge.Target);
      Edge = {Known->second, {}};
      Adds = true;
    }
    setJumps(&B->back(), Edges);
  }
  return Adds;
}

BlockTable normalizeBranches(FuncOp Function, MergeTable &Hints,
                             bool IsPortable) {
  for (Block &B : Function.getBody()) {
    if (B.getNumSuccessors() > limits::SwitchCases + 1)
      splitWideSwitch(cast<spirv::SwitchOp>(B.getTerminator()));
    auto Hint = Hints.find(&B);
    separateParallelEdges(
        B.getTerminator(),
        Hint != Hints.end() && !IsPortable &&
            (Hint->second.NamesBlocks || Hint->second.Control[0] != 0));
  }
  BlockTable Live = orderLiveBlocks(Function, Hints);
  return joinCrowdedCases(Live, Hints, IsPortable)
             ? orderLiveBlocks(Function, Hints)
             : Live;
}

} // namespace structurize
