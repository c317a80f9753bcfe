// HLSL's GroupMemoryBarrierWithGroupSync orders the accesses to workgroup
// memory. The back end names no memory in its OpControlBarrier, and asks for
// sequential consistency, which Vulkan forbids. No LLVM IR makes it emit
// another barrier for a shader, so this corrects the binary:
//
//      OpControlBarrier %scope %scope %SequentiallyConsistent
//   => OpControlBarrier %scope %scope %AcquireRelease_WorkgroupMemory

#include "codegen/Legalize.h"

#include <spirv/unified1/spirv.hpp11>

namespace structurize::codegen {

void correctBarriers(std::vector<uint32_t> &Binary) {
  constexpr size_t BoundWord = 3, HeaderWords = 5;
  using Semantics = spv::MemorySemanticsMask;
  // The offset of each constant with the wrong value, by its id. Each barrier
  // that uses one gets the next free id instead, which is the module's bound.
  DenseMap<uint32_t, size_t> WrongConstants;
  std::optional<size_t> Template;
  for (size_t Offset = HeaderWords; Offset < Binary.size();
       Offset += Binary[Offset] >> 16) {
    auto Opcode = spv::Op(Binary[Offset] & 0xFFFF);
    if (Opcode == spv::Op::OpConstant &&
        Binary[Offset + 3] == uint32_t(Semantics::SequentiallyConsistent))
      WrongConstants[Binary[Offset + 2]] = Offset;
    if (Opcode == spv::Op::OpControlBarrier &&
        WrongConstants.contains(Binary[Offset + 3]))
      Template = WrongConstants.at(
          std::exchange(Binary[Offset + 3], Binary[BoundWord]));
  }
  if (!Template)
    return;
  // The old constant may have other uses, so define a new one of its type.
  uint32_t Result = Binary[BoundWord]++;
  Binary.insert(Binary.begin() + *Template,
                {Binary[*Template], Binary[*Template + 1], Result,
                 uint32_t(Semantics::AcquireRelease) |
                     uint32_t(Semantics::WorkgroupMemory)});
}

} // namespace structurize::codegen
