// Runs a function of the cf and scf dialects, with some of arith. It follows
// poison, which a real run would not show.

#ifndef STRUCTURIZE_TEST_SCF_INTERPRETER_H
#define STRUCTURIZE_TEST_SCF_INTERPRETER_H

#include "support/CoreMLIR.h"

#include "mlir/IR/BuiltinOps.h"

namespace structurize::test {

/// A module with one function, before and after --structurize-cf, which
/// may guess at lanes.
class Lifted {
public:
  explicit Lifted(StringRef Text, unsigned MaxDepth = 64,
                  StringRef LoopExits = "");

  /// Empty if both do the same with these arguments, until they have made Limit
  /// notes. An op of an unknown dialect, or a return, makes a note of its name
  /// and operands.
  std::string compare(ArrayRef<int64_t> Arguments, size_t Limit) const;

  /// How many ops of the result have a name that starts so.
  size_t count(StringRef Name) const;
  /// Of all its ops.
  size_t operands() const;
  /// The most regions that stand around an op inside the function.
  unsigned depth() const;

private:
  mlir::OwningOpRef<mlir::ModuleOp> Before;
  mlir::OwningOpRef<mlir::ModuleOp> After;
};

} // namespace structurize::test

#endif
