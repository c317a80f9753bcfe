// A load can be repeated at a use if nothing on any path from the load to the
// use writes a buffer, or lets another invocation's write become visible. We
// walk back from the use through all predecessors, and stop each path at the
// load. Since the load dominates the use, that visits all that can run between
// them.
//
//     %h = OpLoad %half %in
//     ...                       another block follows
//     OpStore %local %x         harmless: a local variable is not a buffer
//     OpStore %out %h           so %h may be loaded again here
//     OpStore %out2 %h          but not here, since %out may alias %in
//
// One such use is enough to rule the load out.

#include "spirv/meaning/HalfFloats.h"

#include "engine/Budget.h"
#include "spirv/meaning/Operations.h"

namespace structurize {

static bool isStorageOnlyHalf(const Module &M, Id Type) {
  if (const Instruction *Vector = M.definition(Type, Op::OpTypeVector))
    Type = Vector->id(2);
  const Instruction *Scalar = M.definition(Type, Op::OpTypeFloat);
  return Scalar && M.isStorageOnly(*Scalar);
}

bool isWideningObservable(const Module &M, const Instruction &Value,
                          const Instruction &User) {
  return isStorageOnlyHalf(M, Value.Type) && !Value.is(Op::OpFConvert) &&
         !Value.is(Op::OpUndef) && !User.is(Op::OpFConvert) &&
         !isNonSemantic(M, User);
}

static bool leavesBuffersAlone(const Module &M, const Instruction &I) {
  if (I.is(Op::OpStore))
    return M.storageOf(I.id(1)) == spv::StorageClass::Function ||
           M.storageOf(I.id(1)) == spv::StorageClass::Private;
  return I.is(Op::OpLoad) || I.is(Op::OpPhi) || isBranch(I.opcode()) ||
         declaresConstruct(I.opcode()) || isLineMarker(I.opcode()) ||
         isNonSemantic(M, I) ||
         variationOf(I.opcode(), {}) == Variation::Operands;
}

/// The steps that the search from one use may take: one for each instruction
/// and each edge that it passes. With a constant for each use, all searches
/// together take linear time. Past it, the load counts as not repeatable.
static constexpr size_t MaxStepsPerUse = 1024;

static bool isUnchangedAt(const Module &M, const Function &F,
                          const Instruction &Load, const Instruction &User) {
  Budget Steps(MaxStepsPerUse);
  DenseSet<Node> Visited;
  for (SmallVector<const Instruction *> Worklist{&User}; !Worklist.empty();) {
    const Instruction *I = Worklist.pop_back_val();
    Node Block = I->InBlock;
    for (--I; I != &Load && !I->is(Op::OpLabel); --I)
      if (!Steps.spend() || !leavesBuffersAlone(M, *I))
        return false;
    if (I == &Load)
      continue;
    for (Node From : F.Graph.predecessors(Block))
      if (!Steps.spend())
        return false;
      else if (Visited.insert(From).second)
        Worklist.push_back(&F.Blocks[From].terminator());
  }
  return true;
}

DenseSet<Id> findRepeatableHalfLoads(const Module &M) {
  DenseSet<Id> Loads;
  if (llvm::none_of(M.globals(), [&](const Instruction &I) {
        return I.is(Op::OpTypeFloat) && M.isStorageOnly(I);
      }))
    return Loads;
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpLoad) && isStorageOnlyHalf(M, I.Type) && isPlainAccess(I[4]))
      Loads.insert(I.Result);
  for (const Instruction &User : M.instructions())
    for (uint16_t Word : M.inputs(User))
      if (Id Used = User.id(Word);
          User.InBlock != NoNode && Loads.contains(Used))
        if (const Instruction &Load = *M.definition(Used);
            Load.InBlock != User.InBlock &&
            !isUnchangedAt(M, M.functions()[User.InFunction], Load, User))
          Loads.erase(Used);
  return Loads;
}

} // namespace structurize
