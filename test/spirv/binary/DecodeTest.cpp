// Decoding by the grammar must agree with SPIRV-Tools' parser.

#include "spirv/meaning/Grammar.h"
#include "support/Fixture.h"

namespace structurize::test {
namespace {

struct DecodedIds {
  bool operator==(const DecodedIds &) const = default;

  uint32_t Type = 0;
  uint32_t Result = 0;
  std::vector<uint16_t> Operands;
};

/// What the parser says of the instruction before the last two, if it accepts
/// the module.
std::optional<DecodedIds> askParser(const Words &Binary) {
  std::vector<DecodedIds> All;
  auto Record = [](void *Into, const spv_parsed_instruction_t *Parsed) {
    DecodedIds Ids{Parsed->type_id, Parsed->result_id};
    for (const auto &Operand : ArrayRef(Parsed->operands, Parsed->num_operands))
      if (llvm::is_contained({SPV_OPERAND_TYPE_ID, SPV_OPERAND_TYPE_SCOPE_ID,
                              SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID},
                             Operand.type))
        Ids.Operands.push_back(Operand.offset);
    static_cast<std::vector<DecodedIds> *>(Into)->push_back(Ids);
    return SPV_SUCCESS;
  };
  ToolContext Tool;
  if (spvBinaryParse(Tool.Context, &All, Binary.data(), Binary.size(), nullptr,
                     Record, &Tool.Diagnostic) != SPV_SUCCESS)
    return std::nullopt;
  return All[All.size() - 3];
}

} // namespace

TEST(Decode, AgreesWithTheParserOnEveryCoreOpcode) {
  constexpr uint32_t Bound = 20, Void = 10, Type = 11, Main = 12, Label = 13;
  unsigned Accepted = 0, Refused = 0;
  for (uint32_t Number : llvm::seq(uint32_t(Op::OpPtrDiff) + 1)) {
    auto Opcode = static_cast<Op>(Number);
    // These would break the function up, which parsing refuses too.
    if (isTerminator(Opcode) ||
        llvm::is_contained({Op::OpFunction, Op::OpFunctionEnd, Op::OpLabel},
                           Opcode))
      continue;
    // Besides fresh ids, the operands can be zero or an id that is defined.
    for (uint32_t Size : llvm::seq(9))
      for (uint32_t Second : {2U, 0U, Label}) {
        SmallVector<uint32_t> Operands{1, Second, 3, 4, 5, 6, 7, 8};
        Words Binary{spv::MagicNumber, 0x10600, 0, Bound, 0};
        appendInstruction(Binary, Op::OpTypeVoid, {Void});
        appendInstruction(Binary, Op::OpTypeFunction, {Type, Void});
        appendInstruction(Binary, Op::OpFunction, {Void, Main, 0, Type});
        appendInstruction(Binary, Op::OpLabel, {Label});
        appendInstruction(Binary, Opcode, ArrayRef(Operands).take_front(Size));
        appendInstruction(Binary, Op::OpReturn, {});
        appendInstruction(Binary, Op::OpFunctionEnd, {});
        std::optional<DecodedIds> Decoded;
        if (auto M = llvm::expectedToOptional(Module::parse(Binary))) {
          const Instruction &I = M->instructions()[4];
          Decoded = {I.Type, I.Result, M->idOperands(I).vec()};
        }
        ASSERT_EQ(Decoded, askParser(Binary))
            << grammarOf(Opcode).Name << " with " << Size << " operands";
        ++(Decoded ? Accepted : Refused);
      }
  }
  EXPECT_GT(Accepted, 500U);
  EXPECT_GT(Refused, 500U);
}

} // namespace structurize::test
