// Asks SPIRV-Tools' parser which words of each instruction are ids.

#include "binary/Decode.h"

namespace structurize {

static bool usesId(const spv_parsed_instruction_t &Parsed,
                   const spv_parsed_operand_t &Operand) {
  switch (Operand.type) {
  case SPV_OPERAND_TYPE_TYPE_ID:
    return Parsed.type_id == 0 || Operand.offset != 1;
  case SPV_OPERAND_TYPE_ID:
  case SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID:
  case SPV_OPERAND_TYPE_SCOPE_ID:
    return true;
  default:
    return false;
  }
}

namespace {

struct Recorder {
  void record(const spv_parsed_instruction_t &Parsed) {
    Instruction &I = Unread.consume_front();
    I.Type = Id(Parsed.type_id);
    I.Result = Id(Parsed.result_id);
    I.IdOperands = IdOperands.size();
    IdOperands.push_back(0);
    for (const auto &Operand : ArrayRef(Parsed.operands, Parsed.num_operands))
      if (usesId(Parsed, Operand))
        IdOperands.push_back(Operand.offset);
    IdOperands[I.IdOperands] = IdOperands.size() - I.IdOperands - 1;
    I.IsDebugInfo = llvm::is_contained(
        {SPV_EXT_INST_TYPE_DEBUGINFO, SPV_EXT_INST_TYPE_OPENCL_DEBUGINFO_100,
         SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100},
        Parsed.ext_inst_type);
  }

  llvm::MutableArrayRef<Instruction> Unread;
  std::vector<uint16_t> &IdOperands;
};

} // namespace

Error decodeOperands(ArrayRef<uint32_t> Binary,
                     llvm::MutableArrayRef<Instruction> Instructions,
                     std::vector<uint16_t> &IdOperands) {
  Recorder Own{Instructions, IdOperands};
  auto Record = [](void *Self, const spv_parsed_instruction_t *Parsed) {
    static_cast<Recorder *>(Self)->record(*Parsed);
    return SPV_SUCCESS;
  };
  ToolContext Tool;
  spvBinaryParse(Tool.Context, &Own, Binary.data(), Binary.size(), nullptr,
                 Record, &Tool.Diagnostic);
  if (Own.Unread.empty())
    return Error::success();
  return fail(Fault::InvalidInput,
              "word " + Twine(Own.Unread.front().Begin - Binary.data()) + ": " +
                  printable(Tool.message()));
}

} // namespace structurize
