// Lifting moves straight-line code without looking into it, so a run that needs
// no pass and no text keeps that code as words. This makes one op of about ten.

#ifndef STRUCTURIZE_IR_VERBATIM_H
#define STRUCTURIZE_IR_VERBATIM_H

#include "binary/Module.h"
#include "ir/MLIR.h"

namespace structurize {

/// Consecutive instructions of the input, on one source line.
struct Stretch {
  ArrayRef<Instruction> Instructions;
  /// For each operand of the op, the word that it goes into.
  ArrayRef<uint32_t> Slots;
  /// For each result of the op, its id.
  ArrayRef<Id> Results;
};

/// Stands for a Stretch without convergent operations or calls. Its operands
/// are the values that lifting might replace, and its results are those that
/// other ops use. It is no part of the dialect's text, and never verifies.
class VerbatimOp : public mlir::Op<VerbatimOp, mlir::OpTrait::VariadicOperands,
                                   mlir::OpTrait::VariadicResults,
                                   mlir::OpTrait::OpInvariants> {
public:
  using Op::Op;

  static constexpr llvm::StringLiteral getOperationName() {
    return "structurize.verbatim";
  }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  LogicalResult verifyInvariantsImpl() {
    return emitOpError("is for the tool's own use");
  }

  /// It rides in the location, which OriginPool makes.
  const Stretch &stretch();
};

} // namespace structurize

MLIR_DECLARE_EXPLICIT_TYPE_ID(structurize::VerbatimOp)

#endif
