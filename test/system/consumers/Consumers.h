// Runs *consumers*: the compilers that users put after this tool. A function
// throws std::runtime_error if its consumer fails.

#ifndef STRUCTURIZE_TEST_SYSTEM_CONSUMERS_CONSUMERS_H
#define STRUCTURIZE_TEST_SYSTEM_CONSUMERS_CONSUMERS_H

#include "support/Compilers.h"

namespace structurize::test {

/// Whether the build found wgpu, and AMD's driver.
bool hasNaga();
bool hasRadv();

/// These run a shader after a consumer has translated it, and return the buffer
/// as execute() in support/Device.h does.
std::vector<uint32_t> executeThroughNaga(ArrayRef<uint32_t> Shader);
/// Runs the GLSL that SPIRV-Cross prints. It must also be able to print the
/// shader as MSL, and as HLSL unless the shader uses gl_SubgroupID.
std::vector<uint32_t> executeThroughSpirvCross(ArrayRef<uint32_t> Shader);

/// The vector registers and the instructions that a shader takes on an AMD GPU.
struct GpuCost {
  double Registers = 0;
  double Instructions = 0;
};

GpuCost costOnRadv(ArrayRef<uint32_t> Shader);
/// Compiles LLVM IR with llc's AMDGPU back end, for the same chip.
GpuCost costByLlc(StringRef Ir);

/// Compiles a real shader without attributes such as [[unroll]]. Stripping the
/// merge instructions would lose those, so the driver would unroll the original
/// and the result differently.
Words compileWithoutHints(const Path &File);

/// The geometric mean of each figure.
GpuCost meanOf(ArrayRef<GpuCost> Costs);
inline GpuCost operator/(const GpuCost &A, const GpuCost &B) {
  return {A.Registers / B.Registers, A.Instructions / B.Instructions};
}

} // namespace structurize::test

#endif
