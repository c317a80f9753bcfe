// Sorts opcodes into the families that control flow depends on.

#include "spirv/binary/Opcodes.h"

#include <spirv-tools/libspirv.h>

namespace structurize {

void appendString(SmallVectorImpl<uint32_t> &Into, StringRef Text) {
  size_t Start = Into.size();
  Into.append(1 + Text.size() / sizeof(uint32_t), 0);
  llvm::copy(Text, reinterpret_cast<char *>(&Into[Start]));
}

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

bool precedesTypes(Op Opcode) {
  switch (Opcode) {
  case Op::OpCapability:
  case Op::OpExtension:
  case Op::OpExtInstImport:
  case Op::OpMemoryModel:
  case Op::OpEntryPoint:
  case Op::OpExecutionMode:
  case Op::OpExecutionModeId:
  case Op::OpString:
  case Op::OpSourceExtension:
  case Op::OpSource:
  case Op::OpSourceContinued:
  case Op::OpName:
  case Op::OpMemberName:
  case Op::OpModuleProcessed:
  case Op::OpMemberDecorate:
  case Op::OpMemberDecorateString:
  case Op::OpDecorationGroup:
  case Op::OpGroupDecorate:
  case Op::OpGroupMemberDecorate:
    return true;
  default:
    return isDecoration(Opcode) || Opcode == OpMemberDecorateId;
  }
}

StringRef opcodeName(Op Opcode) {
  return spvOpcodeString(static_cast<uint32_t>(Opcode));
}

bool declaresType(Op Opcode) { return opcodeName(Opcode).starts_with("Type"); }

bool declaresConstant(Op Opcode) {
  return opcodeName(Opcode).starts_with("Constant");
}

bool isCooperative(Op Opcode) {
  return opcodeName(Opcode).contains("Cooperative");
}

} // namespace structurize
