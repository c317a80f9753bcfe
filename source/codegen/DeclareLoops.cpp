// Declares the loops of a function, and no other structure. Selections need no
// evidence, since lanes meet at every join under both LLVM's rules and ours.
// They are left to the structurizer, whose result can be proved and is not at
// the mercy of the passes that LLVM runs after this one.

#include "codegen/DeclareLoops.h"

#include "codegen/MergeCalls.h"
#include "codegen/RestoreDominance.h"
#include "codegen/RouteExits.h"
#include "codegen/Segments.h"
#include "spirv-structurize/llvm/CodeGen.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace structurize::codegen {

static bool usesTokens(const Function &F) {
  return llvm::any_of(instructions(F), [](const Instruction &I) {
    return isa<CallBase>(I) && tokenOf(cast<CallBase>(I));
  });
}

using Latches = SmallVector<BasicBlock *, 2>;

/// Each block at which a cycle goes round and that has no merge for that, with
/// the blocks that branch back to it.
static llvm::MapVector<BasicBlock *, Latches>
findUndeclaredCycles(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  llvm::FindFunctionBackedges(F, BackEdges);
  llvm::MapVector<BasicBlock *, Latches> Cycles;
  for (auto [From, To] : BackEdges)
    Cycles[const_cast<BasicBlock *>(To)].push_back(
        const_cast<BasicBlock *>(From));
  Cycles.remove_if([](const auto &Cycle) {
    return findCall(*Cycle.first, Intrinsic::spv_loop_merge) != nullptr;
  });
  return Cycles;
}

/// Without tokens there is nothing to say of where a loop ends. A merge that
/// names its own block carries the controls, and tells the structurizer that no
/// token was lost on the way.
static void addLoopControls(Function &F) {
  for (const auto &[Header, Sources] : findUndeclaredCycles(F))
    addLoopMerge(*Header, *Header, *Header, loopControlOf(Sources));
}

/// With tokens, only an irreducible cycle is left without a merge. Naming a
/// latch as the continue target tells this merge from those of addLoopControls.
static void addControlsOfIrreducibleCycles(Function &F) {
  for (const auto &[Entry, Sources] : findUndeclaredCycles(F))
    if (LoopControl Control = loopControlOf(Sources); Control[0] != 0)
      addLoopMerge(*Entry, *Entry, *Sources[0], Control);
}

/// Merges that this pass has made cover every loop with a token. Others might
/// not, and a mixture cannot be completed.
static Error checkDeclaredLoops(Function &F) {
  for (const auto &[Header, Sources] : findUndeclaredCycles(F))
    if (const Instruction *Heart =
            findCall(*Header, Intrinsic::experimental_convergence_loop))
      return failAt(*Heart, "it has calls of merge intrinsics, but none for a "
                            "loop with a token; declare all loops or none");
  return Error::success();
}

static void addLoopMerges(Function &F, LoopNest &Nest,
                          SmallVectorImpl<AllocaInst *> &Allocas) {
  Table<LoopId, LoopControl> Controls(Nest.Headers.size());
  Table<LoopId, BasicBlock *> Continues(Nest.Headers.size());
  for (LoopId Loop : Nest.Headers.keys().withoutFirst()) {
    BasicBlock *Header = Nest.Headers[Loop];
    Latches Sources = Nest.latchesOf(Loop);
    Controls[Loop] = loopControlOf(Sources);
    // Every consumer takes a continue target that is empty.
    Continues[Loop] =
        llvm::SplitBlockPredecessors(Header, Sources, ".continue");
    Nest.LoopOf[Continues[Loop]] = Loop;
  }
  Variables Locals(F, Nest, Allocas);
  Table<LoopId, BasicBlock *> Merges = routeExits(F, Nest, Locals);
  restoreDominance(F, Locals);
  for (LoopId Loop : Nest.Headers.keys().withoutFirst()) {
    BasicBlock &Header = *Nest.Headers[Loop];
    // These branches need a selection merge, and a block has only one merge.
    if (isa<llvm::SwitchInst>(Header.getTerminator()) || hasBranchHint(Header))
      Header.splitBasicBlock(Header.getTerminator(), "body");
    addLoopMerge(Header, *Merges[Loop], *Continues[Loop], Controls[Loop]);
  }
}

Error declareLoops(Function &F, SmallVectorImpl<AllocaInst *> &Allocas) {
  if (F.isDeclaration())
    return Error::success();
  for (const BasicBlock &Block : F)
    if (const Instruction *End = Block.getTerminator();
        !isa<llvm::BranchInst, llvm::SwitchInst, llvm::ReturnInst,
             llvm::UnreachableInst>(End))
      return failAt(*End, Twine("SPIR-V has nothing for the instruction '") +
                              End->getOpcodeName() + "'");
  llvm::EliminateUnreachableBlocks(F);
  if (!usesTokens(F)) {
    addLoopControls(F);
  } else if (hasMerges(F)) {
    return checkDeclaredLoops(F);
  } else {
    Expected<LoopNest> Nest = findLoopNest(F);
    if (!Nest)
      return Nest.takeError();
    addLoopMerges(F, *Nest, Allocas);
    addControlsOfIrreducibleCycles(F);
  }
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
