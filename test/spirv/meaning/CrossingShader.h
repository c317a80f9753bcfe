// A module in which a value has to get past a new merge block.

#ifndef STRUCTURIZE_TEST_SPIRV_MEANING_CROSSINGSHADER_H
#define STRUCTURIZE_TEST_SPIRV_MEANING_CROSSINGSHADER_H

#include "support/Fixture.h"

namespace structurize::test {

/// A template for a module. Definitions stands in a loop that has no merge, and
/// Uses on one of its two ways out:
///
///     %100 --> %101 <--> %102 (Definitions) --> %103 (Uses)
///               |                                |
///               '-------------> %104 <-----------'
///
/// If lifting puts %103 after the loop, the definitions no longer dominate it.
/// The types %void, %bool, %u and %f are declared, and the constants %zero,
/// %one and %half. By convention %60 is the value under test, and %61 its user.
struct CrossingShader {
  /// Capabilities and extensions.
  std::string Capabilities;
  /// Execution modes and decorations.
  std::string Annotations;
  /// Types and global values.
  std::string Globals;
  std::string Definitions;
  std::string Uses;
  /// The global variables that the entry point lists.
  std::string Interface;
  std::string Model = "Logical GLSL450";
  /// Local variables.
  std::string Locals;

  Words binary() const {
    bool IsKernel = Model.ends_with("OpenCL");
    std::string Text =
        (IsKernel ? "OpCapability Kernel " : "OpCapability Shader ") +
        Capabilities + " OpMemoryModel " + Model +
        (IsKernel ? " OpEntryPoint Kernel" : " OpEntryPoint GLCompute") +
        " %main \"main\" " + Interface +
        " OpExecutionMode %main LocalSize 1 1 1 " + Annotations + R"(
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
        Definitions + R"( OpBranchConditional %leaves %103 %101
        %103 = OpLabel )" +
        Uses + R"( OpBranch %104
        %104 = OpLabel OpReturn OpFunctionEnd)";
    Expected<Words> Binary = assemble(Text, SPV_ENV_UNIVERSAL_1_5);
    if (!Binary)
      throw std::runtime_error(llvm::toString(Binary.takeError()));
    return *Binary;
  }
};

/// Disassembles to one instruction a line, with numbers for ids and single
/// spaces.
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

/// The definition of the operand at Word of the instruction that defines User.
inline const Instruction &operandOf(const Module &M, uint32_t User,
                                    size_t Word) {
  return *M.definition(M.definition(Id(User))->id(Word));
}

} // namespace structurize::test

#endif
