// Sorts opcodes into the families that control flow depends on.

#include "binary/Opcodes.h"

#include <spirv-tools/libspirv.h>

namespace structurize {

bool isTerminator(Op Opcode) {
  switch (Opcode) {
  case Op::OpReturn:
  case Op::OpReturnValue:
  case Op::OpKill:
  case Op::OpUnreachable:
  case Op::OpTerminateInvocation:
  case Op::OpIgnoreIntersectionKHR:
  case Op::OpTerminateRayKHR:
  case Op::OpEmitMeshTasksEXT:
    return true;
  default:
    return isBranch(Opcode) || Opcode == OpAbort;
  }
}

StringRef opcodeName(Op Opcode) {
  return spvOpcodeString(static_cast<uint32_t>(Opcode));
}

bool isConvergentName(StringRef Name) {
  static constexpr StringRef Families[] = {
      "Group",          "Subgroup",       "DPd",
      "Fwidth",         "ImplicitLod",    "QueryLod",
      "ControlBarrier", "NamedBarrier",   "CooperativeMatrix",
      "MeshOutputs",    "EmitMeshTasks",  "InvocationInterlock",
      "Reorder",        "SampleFootprint"};
  return llvm::any_of(Families,
                      [&](StringRef Family) { return Name.contains(Family); });
}

bool derivesFromOperands(Op Opcode) {
  switch (Opcode) {
  case Op::OpCopyObject:
  case Op::OpBitcast:
  case Op::OpSelect:
  case Op::OpSampledImage:
  case Op::OpImage:
  case Op::OpCompositeExtract:
  case Op::OpCompositeConstruct:
  case Op::OpCompositeInsert:
    return true;
  default:
    StringRef Name = opcodeName(Opcode);
    return Name.contains("AccessChain") || Name.contains("TexelPointer") ||
           Name.starts_with("ConvertUTo") ||
           Name.starts_with("ConvertHandleTo") ||
           Name.starts_with("BufferPointer");
  }
}

} // namespace structurize
