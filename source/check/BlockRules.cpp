// What WellFormed.cpp and Structure.cpp leave out, because rebuilding a
// function does not depend on it.

#include "check/BlockRules.h"

#include "engine/graph/Dominators.h"
#include "meaning/Operations.h"

namespace structurize {

/// The depth as the validator counts it, which can be more than the nesting:
/// what follows a loop of one block stays a level deeper.
static bool fitsDepth(const Module &M, const Function &F, unsigned MaxDepth) {
  Table<Node, Node> MergeOf(F.Blocks.size(), NoNode);
  Table<Node, Node> ContinueOf(F.Blocks.size(), NoNode);
  for (Node Block : F.Graph.nodes())
    if (const Instruction *Merge = F.Blocks[Block].Merge) {
      MergeOf[M.block(F, Merge->id(1))] = Block;
      if (Merge->is(Op::OpLoopMerge))
        ContinueOf[M.block(F, Merge->id(2))] = Block;
    }
  Tree Dominators = dominatorTree(F.Graph);
  Table<Node, unsigned> Depths(F.Blocks.size());
  for (Node Block : F.Graph.nodes()) {
    Node Above = Dominators.parent(Block);
    if (Above == NoNode)
      continue;
    if (Node Header = ContinueOf[Block]; Header != NoNode)
      Depths[Block] = Depths[Header == Block ? Above : Header] + 1;
    else if (MergeOf[Block] != NoNode)
      Depths[Block] = Depths[MergeOf[Block]];
    else
      Depths[Block] = Depths[Above] + (F.Blocks[Above].Merge ? 1 : 0);
    if (Depths[Block] > MaxDepth)
      return false;
  }
  return true;
}

/// Dominance does not hold unreachable blocks to these.
static bool mayUse(const Module &M, const Instruction &User,
                   const Instruction &Used) {
  if (Used.InFunction == NoNode || Used.is(Op::OpFunction))
    return true;
  if (Used.InFunction != User.InFunction ||
      (&Used >= &User && !User.is(Op::OpPhi)))
    return false;
  if (Used.is(Op::OpSampledImage))
    return Used.InBlock == User.InBlock;
  return !isNonSemantic(M, Used) || isNonSemantic(M, User);
}

bool keepsBlockRules(const Module &M, const Function &F, unsigned MaxDepth) {
  bool MayBePhi = false;
  for (const Instruction &I : F.All) {
    if (I.is(Op::OpLabel) || I.is(OpLoopControl))
      MayBePhi = I.is(Op::OpLabel);
    if (I.is(Op::OpPhi) && !MayBePhi)
      return false;
    if (isMerge(I.opcode()))
      continue;
    for (uint16_t Word : M.inputs(I))
      if (!mayUse(M, I, *M.definition(I.id(Word))))
        return false;
  }
  return fitsDepth(M, F, MaxDepth);
}

} // namespace structurize
