// Asks SPIRV-Tools' parser which words of each instruction are ids.

#include "spirv/binary/Decode.h"

#include "llvm/Support/MathExtras.h"

namespace structurize {

/// Whether the operand is the use of an id, other than as the result type.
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

/// Copies what the parser reports of each instruction into our index.
struct OperandRecorder {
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

  /// Returns the parser's message if it stops early. The first of Unread is
  /// then the instruction that it refused.
  std::optional<std::string> parse(ArrayRef<uint32_t> Binary) {
    auto Record = [](void *Self, const spv_parsed_instruction_t *Parsed) {
      static_cast<OperandRecorder *>(Self)->record(*Parsed);
      return SPV_SUCCESS;
    };
    ToolContext Tool;
    spvBinaryParse(Tool.Context, this, Binary.data(), Binary.size(), nullptr,
                   Record, &Tool.Diagnostic);
    if (Unread.empty())
      return std::nullopt;
    return printable(Tool.message());
  }

  llvm::MutableArrayRef<Instruction> Unread;
  std::vector<uint16_t> &IdOperands;
};

} // namespace

static Error refuse(ArrayRef<uint32_t> Binary, const Instruction &At,
                    const Twine &Reason) {
  return fail(Fault::InvalidInput,
              "word " + Twine(At.Begin - Binary.data()) + ": " + Reason);
}

bool SelectorWidths::listIds(const Instruction &Switch,
                             SmallVectorImpl<uint16_t> &Into) const {
  size_t Stride = 1 + LiteralWords.lookup(Switch[1]);
  if (Stride == 1 || Switch.size() < 3 || (Switch.size() - 3) % Stride != 0)
    return false;
  Into.push_back(1);
  for (size_t Word = 2; Word < Switch.size(); Word += Stride)
    Into.push_back(Word);
  return true;
}

SelectorWidths::SelectorWidths(ArrayRef<Instruction> Instructions) {
  DenseMap<uint64_t, size_t> WordsOfType;
  for (const Instruction &I : Instructions)
    if (I.is(Op::OpTypeInt))
      WordsOfType.try_emplace(I.Result, llvm::divideCeil(I[2], 32U));
    else if (size_t Count = WordsOfType.lookup(I.Type))
      LiteralWords.try_emplace(I.Result, Count);
}

/// The parser takes the width of a switch's literals from its selector, and so
/// fails if the blocks are listed in an order that puts the switch first. This
/// replaces each switch by a placeholder for the parser, and decodes the
/// switches afterwards, when all types are known.
static Error decodeSwitchesLast(ArrayRef<uint32_t> Binary,
                                llvm::MutableArrayRef<Instruction> Instructions,
                                std::vector<uint16_t> &IdOperands) {
  Words WithoutSwitches = Binary.take_front(HeaderWords).vec();
  for (const Instruction &I : Instructions)
    if (I.is(Op::OpSwitch))
      appendInstruction(WithoutSwitches, Op::OpUnreachable, {});
    else
      llvm::append_range(WithoutSwitches, I.words());
  IdOperands.clear();
  OperandRecorder Recorder{Instructions, IdOperands};
  if (std::optional<std::string> Message = Recorder.parse(WithoutSwitches))
    return refuse(Binary, Recorder.Unread.front(), *Message);

  SelectorWidths Widths(Instructions);
  for (Instruction &I : Instructions) {
    if (!I.is(Op::OpSwitch))
      continue;
    SmallVector<uint16_t> Ids;
    if (!Widths.listIds(I, Ids))
      return refuse(Binary, I,
                    "the selector %" + Twine(I[1]) +
                        " of a switch is not an integer as wide as its cases");
    I.IdOperands = IdOperands.size();
    IdOperands.push_back(Ids.size());
    llvm::append_range(IdOperands, Ids);
  }
  return Error::success();
}

Error decodeOperands(ArrayRef<uint32_t> Binary,
                     llvm::MutableArrayRef<Instruction> Instructions,
                     std::vector<uint16_t> &IdOperands) {
  OperandRecorder Recorder{Instructions, IdOperands};
  std::optional<std::string> Message = Recorder.parse(Binary);
  if (!Message)
    return Error::success();
  const Instruction &Refused = Recorder.Unread.front();
  auto DefinesSelector = [&](const Instruction &I) {
    return I.Result == Refused[1];
  };
  if (Refused.is(Op::OpSwitch) &&
      llvm::none_of(Instructions.drop_back(Recorder.Unread.size()),
                    DefinesSelector))
    return decodeSwitchesLast(Binary, Instructions, IdOperands);
  return refuse(Binary, Refused, *Message);
}

} // namespace structurize
