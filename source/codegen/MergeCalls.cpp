// Turns the metadata of loops and branches into SPIR-V's controls, and writes
// the calls of the merge intrinsics.

#include "codegen/MergeCalls.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/TargetParser/Triple.h"

#include <spirv/unified1/spirv.hpp11>

namespace structurize::codegen {

/// PartialCount came with SPIR-V 1.4. A triple that names no version gets that
/// one from the back end.
static bool hasPartialCount(const llvm::Triple &Target) {
  return Target.getSubArch() < llvm::Triple::SPIRVSubArch_v10 ||
         Target.getSubArch() >= llvm::Triple::SPIRVSubArch_v14;
}

/// The number after the name in a node such as !{"name", i32 4}, or zero.
static uint64_t numberIn(const llvm::MDNode *Hint) {
  if (!Hint || Hint->getNumOperands() != 2)
    return 0;
  const auto *Number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
      Hint->getOperand(1));
  return Number ? Number->getLimitedValue(UINT32_MAX) : 0;
}

LoopControl loopControlOf(ArrayRef<BasicBlock *> Latches) {
  assert(!Latches.empty() && "a loop has a latch");
  auto Find = [&](StringRef Name) -> const llvm::MDNode * {
    for (const BasicBlock *Latch : Latches) {
      llvm::MDNode *Hints =
          Latch->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
      // findOptionMDForLoopID asserts that the node refers to itself.
      if (Hints && Hints->getNumOperands() != 0 &&
          Hints->getOperand(0) == Hints)
        if (const llvm::MDNode *Hint = llvm::findOptionMDForLoopID(Hints, Name))
          return Hint;
    }
    return nullptr;
  };
  using Mask = spv::LoopControlMask;
  uint32_t Count = numberIn(Find("llvm.loop.unroll.count"));
  if (Count == 1 || Find("llvm.loop.unroll.disable"))
    return {uint32_t(Mask::DontUnroll)};
  if (Count != 0 && hasPartialCount(Latches[0]->getModule()->getTargetTriple()))
    return {uint32_t(Mask::PartialCount), Count};
  if (Count != 0 || Find("llvm.loop.unroll.enable") ||
      Find("llvm.loop.unroll.full"))
    return {uint32_t(Mask::Unroll)};
  return {uint32_t(Mask::MaskNone)};
}

void addLoopMerge(BasicBlock &Header, BasicBlock &Merge, BasicBlock &Continue,
                  const LoopControl &Control) {
  Builder IRB(Header.getTerminator());
  SmallVector<Value *> Operands{llvm::BlockAddress::get(&Merge),
                                llvm::BlockAddress::get(&Continue)};
  for (uint32_t Word : Control)
    Operands.push_back(IRB.getInt32(Word));
  IRB.CreateIntrinsic(Intrinsic::spv_loop_merge, {}, Operands);
}

/// Clang's number for the block's hint, which the back end takes as it is. It
/// is zero if there is no hint, or the block has a merge already.
static uint32_t branchHintOf(const BasicBlock &Block) {
  constexpr uint32_t Branch = 1, Flatten = 2;
  const Instruction *End = Block.getTerminator();
  if (End->getNumSuccessors() < 2 ||
      findCall(Block, Intrinsic::spv_selection_merge))
    return 0;
  uint32_t Hint = numberIn(End->getMetadata("hlsl.controlflow.hint"));
  return Hint == Branch || Hint == Flatten ? Hint : 0;
}

bool hasBranchHint(const BasicBlock &Block) { return branchHintOf(Block) != 0; }

void addSelectionControls(Function &F) {
  // A merge names blocks by address, and LLVM allows no address of the entry.
  if (BasicBlock &Entry = F.getEntryBlock(); hasBranchHint(Entry))
    Entry.splitBasicBlock(Entry.getTerminator(), "hinted");
  for (BasicBlock &Block : F)
    if (uint32_t Hint = branchHintOf(Block)) {
      Builder IRB(Block.getTerminator());
      Value *Address = llvm::BlockAddress::get(&Block);
      IRB.CreateIntrinsic(Intrinsic::spv_selection_merge, {Address->getType()},
                          {Address, IRB.getInt32(Hint)});
    }
}

bool hasMerges(const Function &F) {
  return llvm::any_of(instructions(F), [](const Instruction &I) {
    return intrinsicOf(I) == Intrinsic::spv_loop_merge ||
           intrinsicOf(I) == Intrinsic::spv_selection_merge;
  });
}

} // namespace structurize::codegen
