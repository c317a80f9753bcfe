// A module in which a value has to get past a new merge block.

#ifndef STRUCTURIZE_TEST_CROSSING_H
#define STRUCTURIZE_TEST_CROSSING_H

#include "support/Fixture.h"

namespace structurize::test {

/// Defines stands in a loop that has no merge, and Uses on one of its two ways
/// out. The types %void, %bool, %u and %f are there, and the constants %zero,
/// %one and %half.
struct Crossing {
  /// Capabilities and extensions; execution modes and decorations; and types
  /// and global values.
  std::string Needs;
  std::string Notes;
  std::string Globals;
  std::string Defines;
  std::string Uses;
  std::string Interface;
  std::string Model = "Logical GLSL450";
  std::string Locals;

  Words binary() const {
    bool IsKernel = Model.ends_with("OpenCL");
    std::string Text =
        (IsKernel ? "OpCapability Kernel " : "OpCapability Shader ") + Needs +
        " OpMemoryModel " + Model +
        (IsKernel ? " OpEntryPoint Kernel" : " OpEntryPoint GLCompute") +
        " %main \"main\" " + Interface +
        " OpExecutionMode %main LocalSize 1 1 1 " + Notes + R"(
        %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool
        %u = OpTypeInt 32 0 %f = OpTypeFloat 32
        %zero = OpConstant %u 0 %one = OpConstant %u 1 %half = OpConstant %f 0.5
        %stays = OpSpecConstantTrue %bool %leaves = OpSpecConstantTrue %bool )" +
        Globals + R"(
        %main = OpFunction %void None %signature
        %100 = OpLabel )" +
        Locals + R"( OpBranch %101
        %101 = OpLabel OpBranchConditional %stays %102 %104
        %102 = OpLabel )" +
        Defines + R"( OpBranchConditional %leaves %103 %101
        %103 = OpLabel )" +
        Uses + R"( OpBranch %104
        %104 = OpLabel OpReturn OpFunctionEnd)";
    Expected<Words> Binary = assemble(Text, SPV_ENV_UNIVERSAL_1_5);
    if (!Binary)
      throw std::runtime_error(llvm::toString(Binary.takeError()));
    return *Binary;
  }
};

/// One instruction a line, with numbers for ids and single spaces.
inline std::string listing(const Words &Binary) {
  std::string Text = llvm::cantFail(disassemble(Binary));
  Text.erase(std::ranges::unique(Text,
                                 [](char A, char B) {
                                   return B == ' ' && (A == ' ' || A == '\n');
                                 })
                 .begin(),
             Text.end());
  return Text;
}

/// What gives a word of the instruction User its value.
inline const Instruction &operandOf(const Module &M, uint32_t User,
                                    size_t Word) {
  return *M.definition(M.definition(Id(User))->id(Word));
}

} // namespace structurize::test

#endif
