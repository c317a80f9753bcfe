// Declares the loops of a function, and no other structure. Selections need no
// evidence, since lanes meet at every join under both LLVM's rules and ours.
// They are left to the structurizer, whose result can be proved and is not at
// the mercy of the passes that LLVM runs after this one.

#include "codegen/DeclareLoops.h"

#include "codegen/MergeCalls.h"
#include "codegen/RestoreDominance.h"
#include "codegen/RouteExits.h"
#include "spirv-structurize/llvm/CodeGen.h"

#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace structurize::codegen {

/// Without tokens there is nothing to say of where a loop ends. A merge that
/// names its own block carries the controls, and tells the structurizer that no
/// token was lost on the way.
static void addLoopControls(const LoopNest &Nest) {
  for (LoopId Loop : Nest.Headers.keys().withoutFirst()) {
    BasicBlock &Header = *Nest.Headers[Loop];
    addLoopMerge(Header, Header, Header, loopControlOf(Nest.latchesOf(Loop)));
  }
}

static void addLoopMerges(Function &F, LoopNest &Nest,
                          SmallVectorImpl<AllocaInst *> &Allocas) {
  Table<LoopId, LoopControl> Controls(Nest.Headers.size());
  Table<LoopId, BasicBlock *> Continues(Nest.Headers.size());
  for (LoopId Loop : Nest.Headers.keys().withoutFirst()) {
    BasicBlock *Header = Nest.Headers[Loop];
    SmallVector<BasicBlock *> Latches = Nest.latchesOf(Loop);
    Controls[Loop] = loopControlOf(Latches);
    // Every consumer takes a continue target that is empty.
    Continues[Loop] =
        llvm::SplitBlockPredecessors(Header, Latches, ".continue");
    Nest.LoopOf[Continues[Loop]] = Loop;
    // These branches need a merge of their own.
    if (isa<llvm::SwitchInst>(Header->getTerminator()) ||
        hasBranchHint(*Header))
      Nest.LoopOf[Header->splitBasicBlock(Header->getTerminator(), "body")] =
          Loop;
  }
  Variables Locals(F, Nest, Allocas);
  Table<LoopId, BasicBlock *> Merges = routeExits(F, Nest, Locals);
  restoreDominance(F, Locals);
  for (LoopId Loop : Nest.Headers.keys().withoutFirst())
    addLoopMerge(*Nest.Headers[Loop], *Merges[Loop], *Continues[Loop],
                 Controls[Loop]);
}

Error declareLoops(Function &F, SmallVectorImpl<AllocaInst *> &Allocas) {
  if (F.isDeclaration() || hasMerges(F))
    return Error::success();
  for (const BasicBlock &Block : F)
    if (const Instruction *End = Block.getTerminator();
        !isa<llvm::BranchInst, llvm::SwitchInst, llvm::ReturnInst,
             llvm::UnreachableInst>(End))
      return failAt(*End, Twine("SPIR-V has nothing for the instruction '") +
                              End->getOpcodeName() + "'");
  llvm::EliminateUnreachableBlocks(F);
  Expected<LoopNest> Nest = findLoopNest(F);
  if (!Nest)
    return Nest.takeError();
  if (Nest->HasTokens)
    addLoopMerges(F, *Nest, Allocas);
  else
    addLoopControls(*Nest);
  addSelectionControls(F);
  return Error::success();
}

} // namespace structurize::codegen

llvm::Error structurize::declareLoops(llvm::Function &F) {
  SmallVector<llvm::AllocaInst *> Allocas;
  return codegen::declareLoops(F, Allocas);
}

llvm::PreservedAnalyses
structurize::DeclareLoopsPass::run(llvm::Function &F,
                                   llvm::FunctionAnalysisManager &) {
  if (!F.getParent()->getTargetTriple().isSPIRV())
    return llvm::PreservedAnalyses::all();
  if (Error E = declareLoops(F))
    F.getContext().emitError(llvm::toString(std::move(E)));
  return llvm::PreservedAnalyses::none();
}
