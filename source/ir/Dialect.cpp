#include "ir/Origins.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "spirv-structurize/mlir/Dialect.cpp.inc"
#include "spirv-structurize/mlir/Interfaces.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "spirv-structurize/mlir/Attributes.cpp.inc"
#define GET_OP_CLASSES
#include "spirv-structurize/mlir/Ops.cpp.inc"

MLIR_DEFINE_EXPLICIT_TYPE_ID(structurize::VerbatimOp)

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

struct PooledOrigin : detail::OriginAttrStorage {
  PooledOrigin(const OriginAttrStorage &Fields,
               const mlir::AbstractAttribute &Kind)
      : OriginAttrStorage(Fields) {
    initializeAbstractAttribute(Kind);
  }
};

struct StretchOrigin : PooledOrigin {
  Stretch Code;
};

} // namespace

OriginPool::OriginPool(MLIRContext *Context)
    : Kind(mlir::AbstractAttribute::lookup(OriginAttr::getTypeID(), Context)) {}

OriginAttr OriginPool::create(Id Own, Id File, uint32_t Line, uint32_t Column) {
  return new (Memory) PooledOrigin({Own, 0, File, Line, Column}, Kind);
}

OriginAttr OriginPool::create(Stretch Code, OriginAttr At) {
  return new (Memory) StretchOrigin{
      {{0, 0, At.getFile(), At.getLine(), At.getColumn()}, Kind},
      {Code.Instructions, Code.Slots.copy(Memory), Code.Results.copy(Memory)}};
}

const Stretch &VerbatimOp::stretch() {
  return static_cast<const StretchOrigin *>(originOf(getLoc()).getImpl())->Code;
}

void StructurizeDialect::initialize() {
  addAttributes<OriginAttr>();
  addOperations<VerbatimOp>();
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

/// The block of the innermost loop that holds Exit, or null.
static Block *blockInLoop(Operation *Exit) {
  for (Operation *Op = Exit; Op && !isa<FuncOp>(Op); Op = Op->getParentOp())
    if (isa_and_nonnull<spirv::LoopOp>(Op->getParentOp()))
      return Op->getBlock();
  return nullptr;
}

Block *BreakOp::getTarget() {
  Block *Holder = blockInLoop(*this);
  return Holder ? &Holder->getParent()->back() : nullptr;
}

Block *ContinueOp::getTarget() {
  Block *Holder = blockInLoop(*this);
  return Holder ? Holder->getParent()->back().getPrevNode() : nullptr;
}

Block *SwitchBreakOp::getTarget() {
  for (Operation *Up = (*this)->getParentOp();
       isa_and_nonnull<spirv::SelectionOp>(Up); Up = Up->getParentOp()) {
    Region &Body = Up->getRegion(0);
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
