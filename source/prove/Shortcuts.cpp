// Finds how far up the dominator tree a claim stays the same.

#include "prove/Shortcuts.h"

#include "engine/graph/Dominators.h"

namespace structurize {

Expected<Shortcuts> Shortcuts::find(const Pairing &Both,
                                    const std::deque<Route> &Routes,
                                    const GuardRows &Guards) {
  Node Start(Both.Old.Blocks.size());
  std::vector<Arc> Arcs;
  for (const Route &R : Routes)
    if (!R.EndsFunction)
      Arcs.push_back(
          {R.StartsFunction ? Start : R.OldPath.front(), R.OldPath.back()});
  Tree Dominators = dominatorTree(Digraph(Start + 1, Arcs), Start);

  // Lifting computes dominators too, so the proof does not take them on trust.
  for (auto [From, To] : Arcs)
    if (Dominators.contains(From) &&
        !(Dominators.contains(To) &&
          Dominators.encloses(Dominators.parent(To), From)))
      return fail(Fault::Internal, "the prover's dominator tree is wrong");

  Shortcuts Found(Both, std::move(Dominators));
  for (const Route &R : Routes)
    if (!R.EndsFunction && Found.Dominators.contains(R.OldPath.back()))
      Found.note(R);
  Found.noteLeaps(Guards);
  for (const Instruction &I : Both.New.All)
    if (I.is(Op::OpStore) && Both.isCell(I.id(1))) {
      unsigned &Reach = Found.CellReach[I.id(1)];
      Reach = std::max(Reach, Found.NewReach[I.InBlock]);
    }
  return Found;
}

Shortcuts::Shortcuts(const Pairing &Both, Tree Dominators)
    : Both(Both), Dominators(std::move(Dominators)),
      OldReach(Both.Old.Blocks.size()), NewReach(Both.New.Blocks.size()) {}

void Shortcuts::note(const Route &R) {
  unsigned Depth = Dominators.depth(R.OldPath.back());
  for (Node Block : R.OldPath)
    OldReach[Block] = std::max(OldReach[Block], Depth);
  for (Node Block : R.NewPath)
    NewReach[Block] = std::max(NewReach[Block], Depth);
}

/// A route that has passed a guard names that or an earlier one of its row.
void Shortcuts::noteLeaps(const GuardRows &Guards) {
  for (const std::vector<Node> &Row : Guards.rows())
    for (auto [Before, Guard] : llvm::zip(Row, llvm::drop_begin(Row)))
      NewReach[Guard] = std::max(NewReach[Guard], NewReach[Before]);
}

/// After the last run of a dominator, every route on the way to Anchor ends
/// deeper than it. So past the reach of the blocks that set the two sides, no
/// route changes either.
Node Shortcuts::earliest(const Claim &C, Node Anchor) const {
  if (!Dominators.contains(Anchor))
    return Anchor;
  auto ReachOf = [](const Instruction *Definition, ArrayRef<unsigned> Reach) {
    return Definition->InBlock == NoNode ? 0 : Reach[Definition->InBlock];
  };
  unsigned Old = ReachOf(Both.Before.definition(C.Old), OldReach);
  unsigned New = C.New.IsCell
                     ? CellReach.lookup(C.New.Of)
                     : ReachOf(Both.After.definition(C.New.Of), NewReach);
  constexpr unsigned FirstAnchor = 1;
  return Dominators.ancestorAt(Anchor, std::max({Old, New, FirstAnchor}));
}

} // namespace structurize
