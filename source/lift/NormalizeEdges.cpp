// Separates parallel edges, folds branches and erases unreachable blocks.

#include "lift/NormalizeEdges.h"

#include "lift/Blocks.h"
#include "lift/RegionGraph.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <map>

namespace structurize {

Block *createForwarder(const Jump &Edge, TargetInterface &Target) {
  OpBuilder Builder(Target.addedLocation().getContext());
  Block *Forwarder = Builder.createBlock(Edge.Target);
  Target.createJump(Builder, Target.addedLocation(), Edge);
  return Forwarder;
}

static bool mayRepeat(const Jump &Edge, ParallelEdges Allowed) {
  return Allowed == ParallelEdges::WithEqualOperands ||
         (Allowed == ParallelEdges::WithoutOperands && Edge.Arguments.empty());
}

bool separateParallelEdges(Jumps &Edges, ParallelEdges Allowed,
                           TargetInterface &Target) {
  llvm::SmallPtrSet<Block *, 8> Reached;
  // What became of the first edge with a given target and operands.
  std::map<SmallVector<const void *>, Jump> Replacements;
  bool IsChanged = false;
  for (Jump &Edge : Edges) {
    Jump *Replacement = nullptr;
    if (mayRepeat(Edge, Allowed)) {
      SmallVector<const void *> Key{Edge.Target};
      for (Value Operand : Edge.Arguments)
        Key.push_back(Operand.getAsOpaquePointer());
      Replacement = &Replacements[Key];
    }
    if (Replacement && Replacement->Target) {
      Edge = *Replacement;
      continue;
    }
    if (!Reached.insert(Edge.Target).second) {
      Edge = {createForwarder(Edge, Target), {}};
      IsChanged = true;
    }
    if (Replacement)
      *Replacement = Edge;
  }
  return IsChanged;
}

void foldBranch(Operation *Branch, TargetInterface &Target) {
  Jumps Edges = Target.getJumps(Branch);
  assert(Edges.front().Target == Edges.back().Target &&
         "the branch has one target");
  OpBuilder Builder(Branch);
  Jump Folded{Edges.front().Target, {}};
  for (auto [IfTrue, IfFalse] :
       llvm::zip(Edges.front().Arguments, Edges.back().Arguments))
    Folded.Arguments.push_back(
        IfTrue == IfFalse
            ? IfTrue
            : Target.createSelect(Builder,
                                  Target.createEdgeTest(Builder, Branch, 0),
                                  IfTrue, IfFalse));
  Target.createJump(Builder, Branch->getLoc(), Folded);
  Target.eraseBranch(Branch);
}

void eraseUnreachableBlocks(Region &Body) {
  RegionGraph Flow(Body);
  for (Node Reached : reversePostorder(Flow.Graph))
    Flow.Blocks[Reached] = nullptr;
  eraseBlocks(llvm::filter_to_vector(Flow.Blocks, [](Block *B) { return B; }));
}

} // namespace structurize
