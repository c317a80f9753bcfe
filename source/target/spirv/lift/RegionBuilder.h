// The spirv dialect's implementation of mlir::CFGToSCFInterface.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_REGIONBUILDER_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_REGIONBUILDER_H

#include "target/spirv/lift/SpirvTarget.h"

#include "mlir/Transforms/CFGToSCF.h"

namespace structurize {

/// Builds spirv.mlir.selection and spirv.mlir.loop, in the shapes that MLIR's
/// own serializer takes. None of its methods fails.
class RegionBuilder final : public mlir::CFGToSCFInterface {
public:
  explicit RegionBuilder(SpirvTarget &Target) : Target(Target) {}

  mlir::FailureOr<Operation *>
  createStructuredBranchRegionOp(OpBuilder &Builder, Operation *Branch,
                                 mlir::TypeRange Results,
                                 llvm::MutableArrayRef<Region> Arms) override;
  LogicalResult createStructuredBranchRegionTerminatorOp(
      Location At, OpBuilder &Builder, Operation *Selection,
      Operation *Replaced, ValueRange Results) override;
  mlir::FailureOr<Operation *>
  createStructuredDoWhileLoopOp(OpBuilder &Builder, Operation *Replaced,
                                ValueRange Initial, Value Repeats,
                                ValueRange Next, Region &&Body) override;
  Value getCFGSwitchValue(Location, OpBuilder &, unsigned Number) override {
    return Target.flag(Number);
  }
  void createCFGSwitchOp(Location At, OpBuilder &Builder, Value Flag,
                         ArrayRef<unsigned> Numbers, mlir::BlockRange Targets,
                         ArrayRef<ValueRange> Arguments, Block *Default,
                         ValueRange DefaultArguments) override;
  Value getUndefValue(Location, OpBuilder &, Type T) override {
    return Target.unused(T);
  }
  mlir::FailureOr<Operation *>
  createUnreachableTerminator(Location, OpBuilder &Builder, Region &) override {
    return spirv::UnreachableOp::create(Builder, Target.addedLocation())
        .getOperation();
  }

private:
  SpirvTarget &Target;
};

} // namespace structurize

#endif
