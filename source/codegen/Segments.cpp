// Cuts each block before and after each of its convergent calls. So a block
// with n such calls has 2n + 1 segments.

#include "codegen/Segments.h"

#include "codegen/IndexedAccesses.h"

namespace structurize::codegen {

const Value *tokenOf(const CallBase &Call) {
  auto Bundle = Call.getOperandBundle(llvm::LLVMContext::OB_convergencectrl);
  return Bundle && !Bundle->Inputs.empty() ? Bundle->Inputs[0].get() : nullptr;
}

/// LLVM 22 does not mark derivatives as convergent, and so neither the
/// functions that take them. Any call of a function that is no intrinsic
/// therefore counts.
static bool mayNeedOtherLanes(const CallBase &Call) {
  return Call.isConvergent() || tokenOf(Call) ||
         llvm::is_contained<Intrinsic::ID>(
             {Intrinsic::not_intrinsic, Intrinsic::spv_ddx, Intrinsic::spv_ddy,
              Intrinsic::spv_ddx_coarse, Intrinsic::spv_ddy_coarse,
              Intrinsic::spv_ddx_fine, Intrinsic::spv_ddy_fine,
              Intrinsic::spv_fwidth},
             Call.getIntrinsicID());
}

SegmentGraph::SegmentGraph(Function &F) {
  assert(!F.isDeclaration() && "the function must have a body");
  DenseSet<const Instruction *> Accesses = findIndexedAccesses(F);
  DenseMap<const BasicBlock *, Node> Starts;
  for (BasicBlock *Block : BlockOrder(&F)) {
    Node Last = Segments.add({.First = &Block->front(), .StartsBlock = true});
    Starts[Block] = Last;
    for (Instruction &I : *Block) {
      const auto *Call = dyn_cast<llvm::CallInst>(&I);
      if (Call && mayNeedOtherLanes(*Call)) {
        Segments.add({.First = &I, .Convergent = Call});
        Last = Segments.add({.First = I.getNextNode()});
      } else if (Accesses.contains(&I)) {
        Segments[Last].NeedsUniformIndex = true;
      }
    }
    Segments[Last].EndsBlock = true;
  }

  std::vector<Arc> Arcs;
  Table<Node, Node> LastSource(Segments.size(), NoNode);
  for (Node From : Segments.keys()) {
    if (!Segments[From].EndsBlock) {
      Arcs.push_back({From, From + 1});
      continue;
    }
    for (BasicBlock *Target : successors(Segments[From].First->getParent()))
      if (Node To = Starts.at(Target);
          std::exchange(LastSource[To], From) != From)
        Arcs.push_back({From, To});
  }
  Graph = Digraph(Segments.size(), Arcs);
}

} // namespace structurize::codegen
