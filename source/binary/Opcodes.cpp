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

} // namespace structurize
