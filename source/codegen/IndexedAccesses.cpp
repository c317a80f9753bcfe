// One pass in reverse postorder finds the values that are plainly uniform,
// taking no phi to be so, and the handles and pointers that are made with any
// other index. Each of those is then followed, through the handles and pointers
// that derive from it, to the instructions that access it.
// spirv/meaning/UniformIndices.cpp does the same for SPIR-V.

#include "codegen/IndexedAccesses.h"

namespace structurize::codegen {

// The address spaces that LLVM maps to these storage classes.
static constexpr unsigned UniformSpace = 12;
static constexpr unsigned PushConstantSpace = 13;

/// Whether I has the same result in all lanes if each of its operands does.
static bool keepsUniformity(const Instruction &I) {
  if (const auto *Load = dyn_cast<llvm::LoadInst>(&I))
    return llvm::is_contained({UniformSpace, PushConstantSpace},
                              Load->getPointerAddressSpace());
  if (isa<CallBase>(I))
    return isHandleOrPointer(I) ? intrinsicOf(I) != Intrinsic::not_intrinsic
                                : intrinsicOf(I) == Intrinsic::spv_group_id;
  return !isa<PHINode, AllocaInst>(I) && !I.mayReadOrWriteMemory();
}

/// The operands of I on which its lanes have to agree.
static llvm::iterator_range<const Use *> indicesOf(const Instruction &I) {
  // The operands are a descriptor set or an order id, a binding, the size of
  // the array, and the index.
  constexpr unsigned IndexOperand = 3;
  if (intrinsicOf(I) == Intrinsic::spv_resource_handlefrombinding ||
      intrinsicOf(I) == Intrinsic::spv_resource_handlefromimplicitbinding)
    return {I.op_begin() + IndexOperand, I.op_begin() + IndexOperand + 1};
  if (const auto *Element = dyn_cast<llvm::GetElementPtrInst>(&I);
      Element && Element->getAddressSpace() == PushConstantSpace)
    return Element->indices();
  return {I.op_end(), I.op_end()};
}

DenseSet<const Instruction *> findIndexedAccesses(Function &F) {
  DenseSet<const Value *> Uniform;
  auto IsUniform = [&](const Value *V) {
    return isa<Constant>(V) || Uniform.contains(V);
  };
  auto MustAgree = [&](const Value *Index) {
    return !IsUniform(Index) &&
           intrinsicOf(*Index) != Intrinsic::spv_resource_nonuniformindex;
  };
  SmallVector<const Instruction *> Pending;
  for (BasicBlock *Block : BlockOrder(&F))
    for (const Instruction &I : *Block)
      if (keepsUniformity(I) && llvm::all_of(I.operand_values(), IsUniform))
        Uniform.insert(&I);
      else if (llvm::any_of(indicesOf(I), MustAgree))
        Pending.push_back(&I);

  DenseSet<const Instruction *> Derived(llvm::from_range, Pending);
  DenseSet<const Instruction *> Accesses;
  while (!Pending.empty())
    for (const llvm::User *User : Pending.pop_back_val()->users()) {
      const auto *I = cast<Instruction>(User);
      if (!isHandleOrPointer(*I))
        Accesses.insert(I);
      else if (Derived.insert(I).second)
        Pending.push_back(I);
    }
  return Accesses;
}

} // namespace structurize::codegen
