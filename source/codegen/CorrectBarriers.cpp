// HLSL's GroupMemoryBarrierWithGroupSync orders the accesses to workgroup
// memory. The back end names no memory for it, and asks for sequential
// consistency, which Vulkan forbids. No IR gets a shader any other barrier, so
// this corrects the words.

#include "codegen/Legalize.h"

#include <spirv/unified1/spirv.hpp11>

namespace structurize::codegen {

void correctBarriers(std::vector<uint32_t> &Binary) {
  constexpr size_t BoundWord = 3, HeaderWords = 5;
  using Semantics = spv::MemorySemanticsMask;
  // Where each constant with the wrong value stands.
  DenseMap<uint32_t, size_t> Constants;
  std::optional<size_t> Model;
  for (size_t At = HeaderWords; At < Binary.size(); At += Binary[At] >> 16) {
    auto Opcode = spv::Op(Binary[At] & 0xFFFF);
    if (Opcode == spv::Op::OpConstant &&
        Binary[At + 3] == uint32_t(Semantics::SequentiallyConsistent))
      Constants[Binary[At + 2]] = At;
    if (Opcode == spv::Op::OpControlBarrier &&
        Constants.contains(Binary[At + 3]))
      Model = Constants.at(std::exchange(Binary[At + 3], Binary[BoundWord]));
  }
  if (!Model)
    return;
  // The old constant may have other uses.
  uint32_t Result = Binary[BoundWord]++;
  Binary.insert(Binary.begin() + *Model,
                {Binary[*Model], Binary[*Model + 1], Result,
                 uint32_t(Semantics::AcquireRelease) |
                     uint32_t(Semantics::WorkgroupMemory)});
}

} // namespace structurize::codegen
