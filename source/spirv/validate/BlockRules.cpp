// Checks the rules that spirv/check leaves out, because rebuilding
// a function does not depend on them.

#include "spirv/validate/BlockRules.h"

#include "engine/graph/Dominators.h"
#include "spirv/meaning/Operations.h"

namespace structurize {

/// Computes depths as the validator does. They can exceed the real nesting,
/// because it leaves what follows a loop of one block a level deeper.
static bool fitsDepth(const Module &M, const Function &F, unsigned MaxDepth) {
  Table<Node, Node> HeaderOfMerge(F.Blocks.size(), NoNode);
  Table<Node, Node> HeaderOfContinue(F.Blocks.size(), NoNode);
  for (Node Block : F.Graph.nodes())
    if (const Instruction *Merge = F.Blocks[Block].Merge) {
      HeaderOfMerge[M.block(F, Merge->id(1))] = Block;
      if (Merge->is(Op::OpLoopMerge))
        HeaderOfContinue[M.block(F, Merge->id(2))] = Block;
    }
  Tree Dominators = dominatorTree(F.Graph);
  Table<Node, unsigned> Depths(F.Blocks.size());
  for (Node Block : F.Graph.nodes()) {
    Node Dominator = Dominators.parent(Block);
    if (Dominator == NoNode)
      continue;
    if (Node Header = HeaderOfContinue[Block]; Header != NoNode)
      Depths[Block] = Depths[Header == Block ? Dominator : Header] + 1;
    else if (HeaderOfMerge[Block] != NoNode)
      Depths[Block] = Depths[HeaderOfMerge[Block]];
    else
      Depths[Block] = Depths[Dominator] + (F.Blocks[Dominator].Merge ? 1 : 0);
    if (Depths[Block] > MaxDepth)
      return false;
  }
  return true;
}

/// The validator enforces these in unreachable blocks too, where dominance
/// implies none of them.
static bool mayUse(const Module &M, const Instruction &User,
                   const Instruction &Definition) {
  if (Definition.InFunction == NoNode || Definition.is(Op::OpFunction))
    return true;
  if (Definition.InFunction != User.InFunction ||
      (&Definition >= &User && !User.is(Op::OpPhi)))
    return false;
  if (Definition.is(Op::OpSampledImage))
    return Definition.InBlock == User.InBlock;
  return !isNonSemantic(M, Definition) || isNonSemantic(M, User);
}

bool obeysBlockRules(const Module &M, const Function &F, unsigned MaxDepth) {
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
