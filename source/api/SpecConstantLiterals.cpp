// The serializer writes the ops of first blocks in the order of the text, so
// the nth op is the nth instruction.

#include "api/SpecConstantLiterals.h"

namespace structurize {

static mlir::ArrayAttr literalsOf(Operation &Wrapped) {
  auto Indices = Wrapped.getAttrOfType<mlir::ArrayAttr>("indices");
  return Indices ? Indices
                 : Wrapped.getAttrOfType<mlir::ArrayAttr>("components");
}

std::optional<Words> restoreSpecConstantLiterals(const Module &M,
                                                 spirv::ModuleOp Source) {
  SmallVector<mlir::ArrayAttr> Literals;
  Source.walk([&](spirv::SpecConstantOperationOp Inst) {
    Literals.push_back(literalsOf(Inst.getBody().front().front()));
  });
  if (llvm::all_of(Literals, std::logical_not()))
    return std::nullopt;
  Words Out = M.words().take_front(HeaderWords).vec();
  ArrayRef<mlir::ArrayAttr> Rest = Literals;
  for (const Instruction &I : M.instructions()) {
    mlir::ArrayAttr Dropped =
        I.is(Op::OpSpecConstantOp) ? Rest.consume_front() : nullptr;
    if (!Dropped) {
      llvm::append_range(Out, I.words());
      continue;
    }
    SmallVector<uint32_t> Operands(I.words().drop_front());
    for (const APInt &Literal : Dropped.getAsValueRange<mlir::IntegerAttr>())
      Operands.push_back(Literal.getZExtValue());
    appendInstruction(Out, Op::OpSpecConstantOp, Operands);
  }
  return Out;
}

} // namespace structurize
