// Computes the reach of each block, and hoists claims by it.

#include "spirv/prove/ClaimHoister.h"

#include "engine/graph/Dominators.h"

namespace structurize {

Expected<ClaimHoister> ClaimHoister::create(const Pairing &Pair,
                                            const std::deque<Route> &Routes,
                                            const GuardRowIndex &Guards) {
  Node Start(Pair.Old.Blocks.size());
  std::vector<Arc> Arcs;
  for (const Route &R : Routes)
    if (!R.EndsFunction)
      Arcs.push_back(
          {R.StartsFunction ? Start : R.OldPath.front(), R.OldPath.back()});
  Tree Dominators = dominatorTree(Digraph(Start + 1, Arcs), Start);

  // Lifting uses the same routine for dominators, so the proof checks the tree.
  // If the parent of each arc's target is an ancestor of its source, then every
  // path from the root to a node passes all ancestors of that node.
  for (auto [From, To] : Arcs)
    if (Dominators.contains(From) &&
        !(Dominators.contains(To) &&
          Dominators.encloses(Dominators.parent(To), From)))
      return fail(Fault::Internal, "the prover's dominator tree is wrong");

  ClaimHoister Hoister(Pair, std::move(Dominators));
  for (const Route &R : Routes)
    if (!R.EndsFunction && Hoister.Dominators.contains(R.OldPath.back()))
      Hoister.addRoute(R);
  Hoister.addLeaps(Guards);
  for (const Instruction &I : Pair.New.All)
    if (I.is(Op::OpStore) && Pair.isCell(I.id(1))) {
      unsigned &Reach = Hoister.CellReach[I.id(1)];
      Reach = std::max(Reach, Hoister.NewReach[I.InBlock]);
    }
  return Hoister;
}

ClaimHoister::ClaimHoister(const Pairing &Pair, Tree Dominators)
    : Pair(Pair), Dominators(std::move(Dominators)),
      OldReach(Pair.Old.Blocks.size()), NewReach(Pair.New.Blocks.size()) {}

void ClaimHoister::addRoute(const Route &R) {
  unsigned Depth = Dominators.depth(R.OldPath.back());
  for (Node Block : R.OldPath)
    OldReach[Block] = std::max(OldReach[Block], Depth);
  for (Node Block : R.NewPath)
    NewReach[Block] = std::max(NewReach[Block], Depth);
}

/// A route does not list the guards that it leaps over, but it does list an
/// earlier guard of their row. So each guard inherits the reach of those.
void ClaimHoister::addLeaps(const GuardRowIndex &Guards) {
  for (const std::vector<Node> &Row : Guards.rows())
    for (auto [Previous, Guard] : llvm::zip(Row, llvm::drop_begin(Row)))
      NewReach[Guard] = std::max(NewReach[Guard], NewReach[Previous]);
}

Node ClaimHoister::earliest(const Claim &C, Node Anchor) const {
  if (!Dominators.contains(Anchor))
    return Anchor;
  auto ReachOf = [](const Instruction *Definition, ArrayRef<unsigned> Reach) {
    return Definition->InBlock == NoNode ? 0 : Reach[Definition->InBlock];
  };
  unsigned Old = ReachOf(Pair.Before.definition(C.Old), OldReach);
  unsigned New = C.New.IsCell
                     ? CellReach.lookup(C.New.Result)
                     : ReachOf(Pair.After.definition(C.New.Result), NewReach);
  constexpr unsigned FirstAnchorDepth = 1;
  return Dominators.ancestorAt(Anchor, std::max({Old, New, FirstAnchorDepth}));
}

} // namespace structurize
