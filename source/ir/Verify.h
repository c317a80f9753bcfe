// A verifier for each form that a function can be in; ir/Regions.h has the
// forms.

#ifndef STRUCTURIZE_IR_VERIFY_H
#define STRUCTURIZE_IR_VERIFY_H

#include "ir/MLIR.h"

namespace structurize {

enum class Form : uint8_t {
  Flat,
  /// Between lifting and repair.
  FlatWithBrokenDominance,
  Open,
  Closed,
};

/// An internal error if the function, which Stage has left, is not in that
/// form. Each op is held to its own verifier, unless it has a type
/// that the spirv dialect lacks. A function with one is not verified when
/// closed.
Error verifyForm(FuncOp Function, Form Expected, StringRef Stage);

/// In a function that is not closed. Unlike MLIR, this takes a break or a
/// continue for an edge.
OpOperand *findUndominatedUse(FuncOp Function);

/// MLIR's printer would take a form other than the closed one for broken.
void printInAnyForm(Operation *Root, llvm::raw_ostream &Out);

} // namespace structurize

#endif
