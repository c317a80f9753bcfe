// Declares the loops of a function, and no other structure. Which lanes run an
// operation together depends on where each loop ends, and only the convergence
// tokens say that. The back end drops them, so this turns them into merge
// instructions first:
//
//  1. LoopNest finds which blocks the tokens put inside each loop.
//  2. Each loop gets one new block as its continue target.
//  3. RouteExits leads all exits of each loop through one merge block.
//  4. RestoreDominance repairs the uses of values that this has broken.
//  5. MergeCalls writes the intrinsics that become OpLoopMerge.
//
// Selections need no such record, since lanes meet at every join under both
// LLVM's rules and ours. They are left to spirv-structurize itself, whose
// result can be proved and which no later pass of LLVM can undo.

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

using LatchList = SmallVector<BasicBlock *, 2>;

/// Maps each target of a back edge that has no loop merge to the blocks that
/// branch back to it.
static llvm::MapVector<BasicBlock *, LatchList>
findUndeclaredCycles(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  llvm::FindFunctionBackedges(F, BackEdges);
  llvm::MapVector<BasicBlock *, LatchList> Cycles;
  for (auto [From, To] : BackEdges)
    Cycles[const_cast<BasicBlock *>(To)].push_back(
        const_cast<BasicBlock *>(From));
  Cycles.remove_if([](const auto &Cycle) {
    return findCall(*Cycle.first, Intrinsic::spv_loop_merge) != nullptr;
  });
  return Cycles;
}

/// For a function without tokens, which does not say where its loops end. Each
/// loop gets a merge that names the header itself. That carries the loop
/// controls, and tells the structurizer that no token was lost on the way.
static void addLoopControls(Function &F) {
  for (const auto &[Header, Latches] : findUndeclaredCycles(F))
    addLoopMerge(*Header, *Header, *Header, loopControlOf(Latches));
}

/// In a function with tokens, only an irreducible cycle is left without a
/// merge. If it has loop controls, it gets a merge that carries them. That
/// names a latch as its continue target, which tells it from those of
/// addLoopControls.
static void addControlsOfIrreducibleCycles(Function &F) {
  for (const auto &[Entry, Latches] : findUndeclaredCycles(F))
    if (LoopControl Control = loopControlOf(Latches); Control[0] != 0)
      addLoopMerge(*Entry, *Entry, *Latches[0], Control);
}

/// For a function that has merges already. If an earlier run of this pass made
/// them, they cover every loop with a token. Merges from elsewhere may not, and
/// this pass cannot add the missing ones around them.
static Error checkDeclaredLoops(Function &F) {
  for (const auto &[Header, Latches] : findUndeclaredCycles(F))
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
    LatchList Latches = Nest.latchesOf(Loop);
    Controls[Loop] = loopControlOf(Latches);
    // Some consumers of SPIR-V mishandle code in a continue construct, but all
    // of them accept an empty one.
    Continues[Loop] =
        llvm::SplitBlockPredecessors(Header, Latches, ".continue");
    Nest.LoopOf[Continues[Loop]] = Loop;
  }
  Variables Locals(F, Nest, Allocas);
  Table<LoopId, BasicBlock *> Merges = routeExits(F, Nest, Locals);
  restoreDominance(F, Locals);
  for (LoopId Loop : Nest.Headers.keys().withoutFirst()) {
    BasicBlock &Header = *Nest.Headers[Loop];
    // A switch or a hinted branch needs a selection merge, and a block can have
    // only one merge.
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
