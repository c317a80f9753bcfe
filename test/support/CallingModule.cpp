// The assembly of a CallingModule.

#include "support/CallingModule.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

static constexpr StringRef CallingModuleGlobals = R"(
  OpDecorate %coord BuiltIn FragCoord
  OpDecorate %Push Block OpMemberDecorate %Push 0 Offset 0
  %void = OpTypeVoid %bool = OpTypeBool %float = OpTypeFloat 32
  %vec4 = OpTypeVector %float 4 %Push = OpTypeStruct %float
  %Plain = OpTypeFunction %void %WithFloat = OpTypeFunction %void %float
  %x = OpConstant %float 1 %test = OpSpecConstantTrue %bool
  %uint = OpTypeInt 32 0 %subgroup = OpConstant %uint 3
  %WordPointer = OpTypePointer Private %float
  %CoordPointer = OpTypePointer Input %vec4
  %PushPointer = OpTypePointer PushConstant %Push
  %word = OpVariable %WordPointer Private
  %coord = OpVariable %CoordPointer Input
  %pushA = OpVariable %PushPointer PushConstant
  %pushB = OpVariable %PushPointer PushConstant
)";

CallingModule CallingModule::chain(uint32_t Length, StringRef Code) {
  CallingModule Chain{.EntryPoints = {{.Name = "main"}}};
  for (uint32_t Next : llvm::seq(1U, Length))
    Chain.Routines.push_back({{Next}, Code.str()});
  Chain.Routines.push_back({{}, Code.str()});
  return Chain;
}

CallingModule CallingModule::kernels(uint32_t Count, StringRef Code) {
  CallingModule Kernels;
  for (uint32_t Number : llvm::seq(Count)) {
    Kernels.Routines.push_back({{Count}, Code.str()});
    Kernels.EntryPoints.push_back({Number, "main" + std::to_string(Number)});
  }
  Kernels.Routines.push_back({{}, Code.str()});
  return Kernels;
}

Words CallingModule::binary() const {
  std::string Text = "OpCapability Shader OpCapability GroupNonUniformVote "
                     "OpMemoryModel Logical GLSL450\n";
  llvm::raw_string_ostream Out(Text);
  for (const EntryPoint &Entry : EntryPoints)
    Out << formatv("OpEntryPoint {0} %f{1} \"{2}\" {3}\n",
                   Entry.IsFragment ? "Fragment" : "GLCompute", Entry.Function,
                   Entry.Name, Entry.Interface);
  for (const EntryPoint &Entry : EntryPoints)
    Out << formatv("OpExecutionMode %f{0} {1}\n", Entry.Function,
                   Entry.IsFragment ? "OriginUpperLeft" : "LocalSize 1 1 1");
  Out << CallingModuleGlobals;
  for (auto [Number, Written] : llvm::enumerate(Routines)) {
    std::string Suffix = std::to_string(Number);
    Out << "%f" << Suffix << " = OpFunction %void None "
        << (Written.TakesFloat
                ? "%WithFloat %p" + Suffix + " = OpFunctionParameter %float"
                : "%Plain")
        << " %first" << Suffix << " = OpLabel\n"
        << llvm::join(llvm::split(Written.Code, '@'), Suffix) << "\n";
    for (auto [Position, Callee] : llvm::enumerate(Written.Callees))
      Out << formatv("%call{0}_{1} = OpFunctionCall %void %f{2} {3}\n", Number,
                     Position, Callee, Routines[Callee].TakesFloat ? "%x" : "");
    Out << "OpReturn OpFunctionEnd\n";
  }
  return llvm::cantFail(assemble(Text, SPV_ENV_UNIVERSAL_1_4));
}

} // namespace structurize::test
