// The compilers that users put after this tool. Failures are thrown.

#ifndef STRUCTURIZE_TEST_CONSUMERS_H
#define STRUCTURIZE_TEST_CONSUMERS_H

#include "support/Compilers.h"

namespace structurize::test {

/// Whether the build found wgpu, and AMD's driver.
bool hasNaga();
bool hasRadv();

/// These give the buffer, as execute() does.
std::vector<uint32_t> executeThroughNaga(ArrayRef<uint32_t> Shader);
/// As GLSL. The shader must also print as MSL, and as HLSL unless that lacks
/// one of its built-ins.
std::vector<uint32_t> executeThroughSpirvCross(ArrayRef<uint32_t> Shader);

/// What a shader takes on an AMD GPU.
struct GpuCost {
  double Registers = 0;
  double Instructions = 0;
};

GpuCost costOnRadv(ArrayRef<uint32_t> Shader);
/// Of LLVM's text, by llc's AMDGPU back end for the same chip.
GpuCost costByLlc(StringRef Ir);

/// A real shader without its hints, which would go with the merges that are
/// stripped from it, and would change what the driver unrolls.
Words compileWithoutHints(const Path &File);

/// The geometric mean of each figure.
GpuCost meanOf(ArrayRef<GpuCost> Costs);
inline GpuCost operator/(const GpuCost &A, const GpuCost &B) {
  return {A.Registers / B.Registers, A.Instructions / B.Instructions};
}

} // namespace structurize::test

#endif
