// Follows each access chain with such an index to the instructions that use
// what it points to. Those are what has to stand in the right place: the chain,
// and a handle that is loaded through it, are made again wherever they are
// used.

#include "meaning/UniformIndices.h"

#include "meaning/FunctionUniformity.h"
#include "meaning/Operations.h"

namespace structurize {

bool needsUniformIndex(spv::StorageClass Storage, bool IsOutermost) {
  using enum spv::StorageClass;
  return Storage == PushConstant ||
         (IsOutermost && (Storage == UniformConstant || Storage == Uniform ||
                          Storage == StorageBuffer));
}

/// The first index of I that has to be uniform and is no constant, or NoId.
static Id uniformIndexOf(const Module &M, const Instruction &I) {
  if (!I.is(Op::OpAccessChain) && !I.is(Op::OpInBoundsAccessChain))
    return NoId;
  std::optional<spv::StorageClass> Storage = M.storageOf(I.id(3));
  if (!Storage)
    return NoId;
  // A buffer's variable holds a struct, so an array there is one of buffers.
  bool IsOutermost = M.definition(I.id(3), Op::OpVariable) ||
                     Storage == spv::StorageClass::UniformConstant;
  for (Id Index : I.ids(4)) {
    const Instruction *Defined = M.definition(Index);
    if (Defined && Defined->InFunction != NoNode &&
        needsUniformIndex(*Storage, IsOutermost))
      return Index;
    IsOutermost = false;
  }
  return NoId;
}

/// Whether I makes a pointer or handle of its operands, and accesses nothing.
static bool onlyDerives(const Module &M, const Instruction &I) {
  if (!I.is(Op::OpLoad))
    return derivesFromOperands(I.opcode());
  return M.storageOf(I.id(3)) == spv::StorageClass::UniformConstant;
}

static void findIn(const Module &M, const Function &F,
                   const Decorations &Decorated,
                   DenseSet<const Instruction *> &Found) {
  auto IsNonUniform = [&](Id Value) {
    return Decorated.traits(Value).has(Traits::NonUniform);
  };
  DenseSet<Id> Indexed;
  std::vector<const Instruction *> Users;
  for (Node Block : reversePostorder(F.Graph))
    for (const Instruction &I : F.Blocks[Block].Body) {
      Id Index = uniformIndexOf(M, I);
      if (isNonSemantic(M, I) ||
          ((Index == 0 || IsNonUniform(Index)) &&
           llvm::none_of(M.inputs(I), [&](uint16_t Word) {
             return Indexed.contains(I.id(Word));
           })))
        continue;
      if (!onlyDerives(M, I))
        Users.push_back(&I);
      else if (!IsNonUniform(I.Result))
        Indexed.insert(I.Result);
    }
  if (Users.empty())
    return;
  FunctionUniformity Solved(M, F, Decorated);
  for (const Instruction *User : Users)
    if (Solved.ofAddresses(*User) != Divergence::None)
      Found.insert(User);
}

DenseSet<const Instruction *>
findUniformAccesses(const Module &M,
                    function_ref<const Decorations &()> GetDecorations) {
  DenseSet<const Instruction *> Found;
  if (!M.has(spv::Capability::Shader))
    return Found;
  for (const Function &F : M.functions())
    if (llvm::any_of(F.All, [&](const Instruction &I) {
          return uniformIndexOf(M, I) != 0;
        }))
      findIn(M, F, GetDecorations(), Found);
  return Found;
}

} // namespace structurize
