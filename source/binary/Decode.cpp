// The parser takes longer than any stage of lifting. But only a literal or a
// mask changes how it reads what follows, so an instruction of nothing but ids
// reads like any other with the same first word, and need not be shown to it.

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

class Decoder {
public:
  Decoder(ArrayRef<uint32_t> Binary, std::vector<uint16_t> &IdOperands)
      : Binary(Binary), IdOperands(IdOperands) {}

  Error run(llvm::MutableArrayRef<Instruction> All) {
    for (const Instruction &I : All)
      if (I.is(Op::OpSwitch))
        Selectors.insert(I[1]);
    std::vector<Instruction *> Shown;
    for (Instruction &I : All)
      if (!decodeByModel(I))
        Shown.push_back(&I);
    if (parse(Shown) == Shown.size())
      return Error::success();

    // A message counts words, so it has to come from the whole module.
    Shown.clear();
    llvm::append_range(Shown, llvm::make_pointer_range(All));
    size_t Read = parse(Shown);
    if (Read == All.size())
      return Error::success();
    return fail(Fault::InvalidInput,
                "word " + Twine(All[Read].Begin - Binary.data()) + ": " +
                    printable(Tool.message()));
  }

private:
  struct Shape {
    unsigned Seen = 0;
    std::optional<Instruction> Model;
  };

  /// A model pays for itself after about this many instructions.
  static constexpr unsigned Common = 32;

  bool decodeByModel(Instruction &I) {
    Shape &Own = Shapes[*I.Begin];
    if (++Own.Seen == Common)
      Own.Model = findModel(I);
    if (!Own.Model || llvm::is_contained(I.words(), 0))
      return false;
    bool HasType = Own.Model->Type != 0;
    Id Result = Own.Model->Result == 0 ? 0 : I[HasType ? 2 : 1];
    // The type of a selector gives the width of its literals.
    if (Selectors.contains(Result))
      return false;
    I.Type = HasType ? I[1] : 0;
    I.Result = Result;
    I.IdOperands = Own.Model->IdOperands;
    return true;
  }

  std::optional<Instruction> findModel(Instruction Sample) {
    if (parse(&Sample) == 0)
      return std::nullopt;
    size_t Ids = IdOperands[Sample.IdOperands] + (Sample.Type != 0 ? 1 : 0) +
                 (Sample.Result != 0 ? 1 : 0);
    bool DeclaresType =
        Sample.Result != 0 && Sample.Type == 0 && !Sample.is(Op::OpLabel);
    if (Ids + 1 != Sample.size() || DeclaresType)
      return std::nullopt;
    return Sample;
  }

  /// Parses a module of these instructions, and returns how many it could read.
  size_t parse(ArrayRef<Instruction *> Shown) {
    Words Part = Binary.take_front(HeaderWords).vec();
    for (const Instruction *I : Shown)
      llvm::append_range(Part, I->words());
    auto Record = [](void *Self, const spv_parsed_instruction_t *Parsed) {
      static_cast<Decoder *>(Self)->record(*Parsed);
      return SPV_SUCCESS;
    };
    Unread = Shown;
    spvDiagnosticDestroy(std::exchange(Tool.Diagnostic, nullptr));
    spvBinaryParse(Tool.Context, this, Part.data(), Part.size(), nullptr,
                   Record, &Tool.Diagnostic);
    return Shown.size() - Unread.size();
  }

  void record(const spv_parsed_instruction_t &Parsed) {
    Instruction &I = *Unread.consume_front();
    I.Type = Parsed.type_id;
    I.Result = Parsed.result_id;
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

  ArrayRef<uint32_t> Binary;
  std::vector<uint16_t> &IdOperands;
  ToolContext Tool;
  DenseSet<uint64_t> Selectors;
  /// By the first word.
  DenseMap<uint64_t, Shape> Shapes;
  ArrayRef<Instruction *> Unread;
};

} // namespace

Error decodeOperands(ArrayRef<uint32_t> Binary,
                     llvm::MutableArrayRef<Instruction> Instructions,
                     std::vector<uint16_t> &IdOperands) {
  return Decoder(Binary, IdOperands).run(Instructions);
}

} // namespace structurize
