// Finds out which words of each instruction are ids. Most instructions in a
// function have nothing else, so the grammar says all. SPIRV-Tools' parser is
// asked about the others, and about any module that has a fault.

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
    Instruction &I = *Unread.consume_front();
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

  /// Shows the parser a module with the header of Binary and the instructions
  /// in Unread. Returns its message if it stops early. The first of Unread is
  /// then the instruction that it refused.
  std::optional<std::string> parse(ArrayRef<uint32_t> Binary) {
    Words Shown = Binary.take_front(HeaderWords).vec();
    for (const Instruction *I : Unread)
      llvm::append_range(Shown, I->words());
    auto Record = [](void *Self, const spv_parsed_instruction_t *Parsed) {
      static_cast<OperandRecorder *>(Self)->record(*Parsed);
      return SPV_SUCCESS;
    };
    ToolContext Tool;
    spvBinaryParse(Tool.Context, this, Shown.data(), Shown.size(), nullptr,
                   Record, &Tool.Diagnostic);
    if (Unread.empty())
      return std::nullopt;
    return printable(Tool.message());
  }

  ArrayRef<Instruction *> Unread;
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
  for (const Instruction &I : Instructions)
    if (I.is(Op::OpSwitch))
      LiteralWords[I[1]] = 0;
  DenseMap<uint64_t, size_t> WordsOfType;
  for (const Instruction &I : Instructions)
    if (I.is(Op::OpTypeInt))
      WordsOfType.try_emplace(I.Result, llvm::divideCeil(I[2], 32U));
    else if (auto It = LiteralWords.find(I.Result);
             It != LiteralWords.end() && It->second == 0 && I.Result != 0)
      It->second = WordsOfType.lookup(I.Type);
}

namespace {

/// The operands of an instruction that requires only ids.
struct IdLayout {
  uint16_t Opcode = 0;
  bool HasType = false;
  bool HasResult = false;
  /// This counts the type and the result too.
  uint8_t Required = 0;
  /// The size of a group of ids that may follow any number of times, or zero.
  uint8_t Repeated = 0;
};

} // namespace

static constexpr IdLayout IdLayoutRows[] = {
#include "IdLayouts.inc"
};

/// By opcode, for the core. The entry of any other opcode has another Opcode.
static constexpr auto IdLayouts = [] {
  std::array<IdLayout, static_cast<size_t>(Op::OpPtrDiff) + 1> Table{};
  for (const IdLayout &Row : IdLayoutRows)
    if (Row.Opcode < Table.size())
      Table[Row.Opcode] = Row;
  return Table;
}();

/// Returns false, and changes nothing, unless all operands of I are ids and
/// their number is right.
static bool decodeOnlyIds(Instruction &I, std::vector<uint16_t> &IdOperands) {
  if (I.Opcode >= IdLayouts.size() || IdLayouts[I.Opcode].Opcode != I.Opcode)
    return false;
  const IdLayout &Layout = IdLayouts[I.Opcode];
  ArrayRef<uint32_t> Operands = I.words().drop_front();
  if (Operands.size() < Layout.Required || llvm::is_contained(Operands, 0))
    return false;
  if (size_t Extra = Operands.size() - Layout.Required;
      Extra != 0 && (Layout.Repeated == 0 || Extra % Layout.Repeated != 0))
    return false;
  size_t Word = 1;
  I.Type = Layout.HasType ? I.id(Word++) : NoId;
  I.Result = Layout.HasResult ? I.id(Word++) : NoId;
  I.IdOperands = IdOperands.size();
  IdOperands.push_back(I.size() - Word);
  for (; Word < I.size(); ++Word)
    IdOperands.push_back(Word);
  return true;
}

/// The parser takes the width of a switch's literals from its selector, and so
/// fails if the blocks are listed in an order that puts the switch first. So
/// the switches are left for last, when all types are known.
static Error decodeSwitches(ArrayRef<uint32_t> Binary,
                            llvm::MutableArrayRef<Instruction> Instructions,
                            std::vector<uint16_t> &IdOperands) {
  std::optional<SelectorWidths> Widths;
  for (Instruction &I : Instructions) {
    if (!I.is(Op::OpSwitch))
      continue;
    SmallVector<uint16_t> Ids;
    if (!(Widths ? *Widths : Widths.emplace(Instructions)).listIds(I, Ids))
      return refuse(Binary, I,
                    "the selector %" + Twine(I[1]) +
                        " of a switch is not an integer as wide as its cases");
    I.IdOperands = IdOperands.size();
    IdOperands.push_back(Ids.size());
    llvm::append_range(IdOperands, Ids);
  }
  return Error::success();
}

/// Whether each result is below the bound, and differs from the others.
static bool areResultsDistinct(ArrayRef<uint32_t> Binary,
                               ArrayRef<Instruction> Instructions) {
  BitVector IsDefined(Binary[BoundWord]);
  for (const Instruction &I : Instructions)
    if (I.Result != 0) {
      if (I.Result >= IsDefined.size() || IsDefined[I.Result])
        return false;
      IsDefined.set(I.Result);
    }
  return true;
}

/// Asks the parser only where the grammar does not say all. Returns false if
/// the module has a fault.
static bool decodeQuickly(ArrayRef<uint32_t> Binary,
                          llvm::MutableArrayRef<Instruction> Instructions,
                          std::vector<uint16_t> &IdOperands) {
  std::vector<Instruction *> Others;
  // The parser needs the types for the constants, so it sees all the globals.
  bool IsGlobal = true;
  for (Instruction &I : Instructions) {
    IsGlobal &= !I.is(Op::OpFunction);
    if (!I.is(Op::OpSwitch) && (IsGlobal || !decodeOnlyIds(I, IdOperands)))
      Others.push_back(&I);
  }
  return !OperandRecorder{Others, IdOperands}.parse(Binary) &&
         areResultsDistinct(Binary, Instructions) &&
         !llvm::errorToBool(decodeSwitches(Binary, Instructions, IdOperands));
}

Error decodeOperands(ArrayRef<uint32_t> Binary,
                     llvm::MutableArrayRef<Instruction> Instructions,
                     std::vector<uint16_t> &IdOperands) {
  if (decodeQuickly(Binary, Instructions, IdOperands))
    return Error::success();
  // The parser names the first fault, if it sees the whole module.
  IdOperands.clear();
  auto Shown = llvm::to_vector<0>(llvm::make_pointer_range(Instructions));
  OperandRecorder Recorder{Shown, IdOperands};
  std::optional<std::string> Message = Recorder.parse(Binary);
  if (!Message)
    return Error::success();
  const Instruction &Refused = *Recorder.Unread.front();
  auto DefinesSelector = [&](const Instruction &I) {
    return I.Result == Refused[1];
  };
  if (!Refused.is(Op::OpSwitch) ||
      llvm::any_of(Instructions.drop_back(Recorder.Unread.size()),
                   DefinesSelector))
    return refuse(Binary, Refused, *Message);

  llvm::erase_if(Shown, [](Instruction *I) { return I->is(Op::OpSwitch); });
  Recorder.Unread = Shown;
  if (std::optional<std::string> Later = Recorder.parse(Binary))
    return refuse(Binary, *Recorder.Unread.front(), *Later);
  return decodeSwitches(Binary, Instructions, IdOperands);
}

} // namespace structurize
