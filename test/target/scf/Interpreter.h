// Runs a function of the cf and scf dialects, with some of arith and tensor. It
// tracks poison, which a real run would not show.
//
// A run is judged by its trace. Each op of an unknown dialect, and each return,
// adds an event to it: the op's name and the values of its operands.

#ifndef STRUCTURIZE_TEST_TARGET_SCF_INTERPRETER_H
#define STRUCTURIZE_TEST_TARGET_SCF_INTERPRETER_H

#include "spirv-structurize/mlir/Passes.h"
#include "support/CoreMLIR.h"

#include "mlir/IR/BuiltinOps.h"

namespace structurize::test {

/// A module with one function, before and after lifting. The constructors throw
/// if it cannot be parsed or lifted.
class LiftedCfFunction {
public:
  /// Lifts it with --structurize-cf.
  explicit LiftedCfFunction(StringRef Text,
                            const StructurizeCfPassOptions &Options = {});

  /// Lifts the function's body with Lift instead, and verifies the result.
  LiftedCfFunction(StringRef Text, function_ref<LogicalResult(Region &)> Lift);

  /// Returns up to Limit events of the lifted function, for these arguments.
  std::vector<std::string> trace(ArrayRef<int64_t> Arguments,
                                 size_t Limit) const;
  /// Runs the function before and after lifting, for up to Limit events.
  /// Returns both traces as text if they differ, and otherwise nothing.
  std::optional<std::string> findDifference(ArrayRef<int64_t> Arguments,
                                            size_t Limit) const;

  /// Counts the ops of the result whose names start with Prefix.
  size_t count(StringRef Prefix) const;
  /// Counts the operands of all ops of the result.
  size_t countOperands() const;
  /// Counts the results of selections and loops that carry nothing but
  /// constants and undefined values.
  size_t countFlags() const;
  /// Returns the deepest nesting of regions inside the function.
  unsigned depth() const;

private:
  void parse(StringRef Text);

  mlir::OwningOpRef<mlir::ModuleOp> Before;
  mlir::OwningOpRef<mlir::ModuleOp> After;
};

} // namespace structurize::test

#endif
