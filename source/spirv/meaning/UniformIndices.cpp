// Follows each access chain with such an index to the instructions that use
// what it points to:
//
//     %p = OpAccessChain %ptr %textures %i     %i has to be uniform
//     %t = OpLoad %image %p                    only derives a handle
//     %c = OpImageFetch %vec4 %t %xy           the access
//
// Only the access is reported, because only it has to stay with the right
// lanes. The chain and the load of the handle are rematerialized wherever they
// are used.

#include "spirv/meaning/UniformIndices.h"

#include "spirv/meaning/FunctionUniformity.h"
#include "spirv/meaning/Operations.h"

namespace structurize {

bool needsUniformIndex(spv::StorageClass Storage, bool IsOutermost) {
  using enum spv::StorageClass;
  return Storage == PushConstant ||
         (IsOutermost && (Storage == UniformConstant || Storage == Uniform ||
                          Storage == StorageBuffer));
}

/// The first index of I that has to be uniform and is defined in a function, or
/// NoId.
static Id uniformIndexOf(const Module &M, const Instruction &I) {
  if (!I.is(Op::OpAccessChain) && !I.is(Op::OpInBoundsAccessChain))
    return NoId;
  std::optional<spv::StorageClass> Storage = M.storageOf(I.id(3));
  if (!Storage)
    return NoId;
  // The variable of one buffer holds a struct. So if the first index into a
  // variable is not a constant, it selects from an array of buffers.
  bool IsOutermost = M.definition(I.id(3), Op::OpVariable) ||
                     Storage == spv::StorageClass::UniformConstant;
  for (Id Index : I.ids(4)) {
    const Instruction *Definition = M.definition(Index);
    if (Definition && Definition->InFunction != NoNode &&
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

static void findUniformAccessesIn(const Module &M, const Function &F,
                                  const Decorations &Decorated,
                                  DenseSet<const Instruction *> &Accesses) {
  auto IsNonUniform = [&](Id Value) {
    return Decorated.traits(Value).has(Traits::NonUniform);
  };
  // The pointers and handles that are derived from such an index.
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
  FunctionUniformity Analysis(M, F, Decorated);
  for (const Instruction *User : Users)
    if (Analysis.ofAddresses(*User) != Divergence::None)
      Accesses.insert(User);
}

DenseSet<const Instruction *>
findUniformAccesses(const Module &M,
                    function_ref<const Decorations &()> GetDecorations) {
  DenseSet<const Instruction *> Accesses;
  if (!M.has(spv::Capability::Shader))
    return Accesses;
  for (const Function &F : M.functions())
    if (llvm::any_of(F.All, [&](const Instruction &I) {
          return uniformIndexOf(M, I) != 0;
        }))
      findUniformAccessesIn(M, F, GetDecorations(), Accesses);
  return Accesses;
}

} // namespace structurize
