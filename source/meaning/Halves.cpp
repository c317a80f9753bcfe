// A load can be repeated if nothing on the way from it to a use writes memory,
// or lets another invocation's write be seen.

#include "meaning/Halves.h"

#include "meaning/Operations.h"

namespace structurize {

static bool isStorageOnlyHalf(const Module &M, Id Type) {
  if (const Instruction *Vector = M.definition(Type, Op::OpTypeVector))
    Type = Vector->id(2);
  const Instruction *Scalar = M.definition(Type, Op::OpTypeFloat);
  return Scalar && M.isStorageOnly(*Scalar);
}

bool wideningMayShow(const Module &M, const Instruction &Value,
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

/// The search is bounded, so that all of them together take linear time.
static bool isUnchangedAt(const Module &M, const Function &F,
                          const Instruction &Load, const Instruction &User) {
  size_t Allowance = 1024;
  DenseSet<Node> Seen;
  for (SmallVector<const Instruction *> Ends{&User}; !Ends.empty();) {
    const Instruction *At = Ends.pop_back_val();
    Node Block = At->InBlock;
    for (--At; At != &Load && !At->is(Op::OpLabel); --At)
      if (Allowance-- == 0 || !leavesBuffersAlone(M, *At))
        return false;
    if (At == &Load)
      continue;
    for (Node From : F.Graph.predecessors(Block))
      if (Allowance-- == 0)
        return false;
      else if (Seen.insert(From).second)
        Ends.push_back(&F.Blocks[From].terminator());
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
