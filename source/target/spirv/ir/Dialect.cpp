// Registers the companion dialect, and verifies its ops.

#include "spirv/binary/Opcodes.h"
#include "target/spirv/ir/MLIR.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "spirv-structurize/mlir/Dialect.cpp.inc"
#include "spirv-structurize/mlir/Interfaces.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "spirv-structurize/mlir/Attributes.cpp.inc"
#define GET_OP_CLASSES
#include "spirv-structurize/mlir/Ops.cpp.inc"

namespace structurize {
namespace {

struct SelectionModel
    : ConstructOpInterface::ExternalModel<SelectionModel, spirv::SelectionOp> {
  static Block *getEntry(Operation *Op) { return &Op->getRegion(0).front(); }
  static Block *getHeader(Operation *Op) { return getEntry(Op); }
  static Block *getMerge(Operation *Op) { return &Op->getRegion(0).back(); }
  static Block *getContinue(Operation *) { return nullptr; }
};

struct LoopModel
    : ConstructOpInterface::ExternalModel<LoopModel, spirv::LoopOp> {
  static Block *getEntry(Operation *Op) { return &Op->getRegion(0).front(); }
  static Block *getHeader(Operation *Op) { return getEntry(Op)->getNextNode(); }
  static Block *getMerge(Operation *Op) { return &Op->getRegion(0).back(); }
  static Block *getContinue(Operation *Op) {
    return getMerge(Op)->getPrevNode();
  }
};

} // namespace

void StructurizeDialect::initialize() {
  addAttributes<OriginAttr>();
  addOperations<
#define GET_OP_LIST
#include "spirv-structurize/mlir/Ops.cpp.inc"
      >();
  spirv::SelectionOp::attachInterface<SelectionModel>(*getContext());
  spirv::LoopOp::attachInterface<LoopModel>(*getContext());
}

template <typename EncodedOp>
static LogicalResult verifyEncoding(EncodedOp Op) {
  auto Size = static_cast<int32_t>(Op.getWords().size());
  if (Size == 0 || Size > 0xFFFD || Op.getWords()[0] >> 16 != 0)
    return Op.emitOpError("needs an opcode, and words that fit an instruction");
  if (Op.getSlots().size() != Op.getInputs().size() ||
      llvm::any_of(Op.getSlots(),
                   [&](int32_t Slot) { return Slot < 1 || Slot >= Size; }))
    return Op.emitOpError("needs one slot within its words for each input");
  return mlir::success();
}

LogicalResult InstOp::verify() { return verifyEncoding(*this); }
LogicalResult EndOp::verify() { return verifyEncoding(*this); }

LogicalResult VerbatimOp::verify() {
  ArrayRef<int32_t> Encoded = getWords();
  BitVector IsOperand(Encoded.size(), /*t=*/true);
  // An instruction in a block that has a result id has it as its third word,
  // after the result type.
  SmallVector<int32_t> ThirdWords;
  for (size_t Offset = 0, Size = 0; Offset < Encoded.size(); Offset += Size) {
    Size = sizeIn(Encoded[Offset]);
    spv::Op Opcode = opcodeIn(Encoded[Offset]);
    if (Size == 0 || Offset + Size > Encoded.size())
      return emitOpError("needs words that are whole instructions");
    if (isTerminator(Opcode) || isMerge(Opcode) || Opcode == spv::Op::OpLabel ||
        Opcode == spv::Op::OpPhi || Opcode == spv::Op::OpFunctionCall)
      return emitOpError("cannot hold Op") << opcodeName(Opcode);
    IsOperand.reset(Offset);
    if (Size > 2)
      ThirdWords.push_back(Encoded[Offset + 2]);
  }
  if (getSlots().size() != getInputs().size() ||
      llvm::any_of(getSlots(), [&](uint32_t Slot) {
        return Slot >= Encoded.size() || !IsOperand[Slot];
      }))
    return emitOpError("needs one slot among its operand words for each input");
  llvm::sort(ThirdWords);
  if (getIds().size() < getNumResults() ||
      !llvm::all_of(getIds(), [&](int32_t Defined) {
        return llvm::binary_search(ThirdWords, Defined);
      }))
    return emitOpError("needs an id that its words define for each result");
  return mlir::success();
}

/// Returns the block, directly in the innermost loop around Exit, that holds
/// Exit or a construct around it. Returns null if there is no such loop.
static Block *blockInLoop(Operation *Exit) {
  for (Operation *Op = Exit; Op && !isa<FuncOp>(Op); Op = Op->getParentOp())
    if (isa_and_nonnull<spirv::LoopOp>(Op->getParentOp()))
      return Op->getBlock();
  return nullptr;
}

Block *BreakOp::getTarget() {
  Block *LoopBlock = blockInLoop(*this);
  return LoopBlock ? &LoopBlock->getParent()->back() : nullptr;
}

Block *ContinueOp::getTarget() {
  Block *LoopBlock = blockInLoop(*this);
  return LoopBlock ? LoopBlock->getParent()->back().getPrevNode() : nullptr;
}

Block *SwitchBreakOp::getTarget() {
  for (Operation *Parent = (*this)->getParentOp();
       isa_and_nonnull<spirv::SelectionOp>(Parent);
       Parent = Parent->getParentOp()) {
    Region &Body = Parent->getRegion(0);
    if (!Body.front().empty() && isa<spirv::SwitchOp>(Body.front().back()))
      return &Body.back();
  }
  return nullptr;
}

static LogicalResult verifyExit(ExitOpInterface Exit) {
  Block *Target = Exit.getTarget();
  if (!Target)
    return Exit.emitOpError("is not inside a construct that it can leave");
  if (!llvm::equal(Exit->getOperandTypes(), Target->getArgumentTypes()))
    return Exit.emitOpError("must pass the arguments of its target block");
  if (!isa<SwitchBreakOp>(*Exit) &&
      blockInLoop(Exit) == Target->getParent()->back().getPrevNode())
    return Exit.emitOpError("cannot leave a continue construct");
  return mlir::success();
}

LogicalResult BreakOp::verify() { return verifyExit(*this); }
LogicalResult ContinueOp::verify() { return verifyExit(*this); }
LogicalResult SwitchBreakOp::verify() { return verifyExit(*this); }

} // namespace structurize
