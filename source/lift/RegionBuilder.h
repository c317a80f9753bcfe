// Lets upstream's driver build the spirv dialect's constructs.

#ifndef STRUCTURIZE_LIFT_REGIONBUILDER_H
#define STRUCTURIZE_LIFT_REGIONBUILDER_H

#include "lift/SpirvTarget.h"

#include "mlir/Transforms/CFGToSCF.h"

namespace structurize {

/// Builds spirv.mlir.selection and spirv.mlir.loop for mlir::transformCFGToSCF.
///
/// A branch passes its ControlAttribute on to its selection.
///
/// The driver corrupts regions whose blocks branch to a merge block, so they
/// end in a spirv.mlir.merge of their own until finish wires them up.
class RegionBuilder final : public mlir::CFGToSCFInterface {
public:
  /// Exit is a terminator like all those that end the function.
  RegionBuilder(Operation *Exit, SpirvTarget &Target,
                mlir::DominanceInfo &Dominance, unsigned MaxDepth)
      : Exit(Exit), Target(Target), Dominance(Dominance), MaxDepth(MaxDepth) {}

  /// The driver passes every value through every multiplexer, which can take
  /// gigabytes.
  static constexpr size_t MaxPhiEntries = size_t(8) << 20;
  static std::string tooManyPhiEntries() {
    return "would need more than " + std::to_string(MaxPhiEntries) +
           " phi entries";
  }

  void finish();

  /// Why a callback failed.
  const std::string &refusal() const { return Refusal; }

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
  Value getCFGSwitchValue(Location At, OpBuilder &Builder,
                          unsigned Number) override;
  void createCFGSwitchOp(Location At, OpBuilder &Builder, Value Flag,
                         ArrayRef<unsigned> Numbers, mlir::BlockRange Targets,
                         ArrayRef<ValueRange> Arguments, Block *Default,
                         ValueRange DefaultArguments) override;
  Value getUndefValue(Location At, OpBuilder &Builder, Type T) override;
  mlir::FailureOr<Operation *>
  createUnreachableTerminator(Location At, OpBuilder &Builder,
                              Region &Body) override;

private:
  bool withinLimits(OpBuilder &Builder, size_t PhiEntries);
  void finishLoop(Operation *End);

  Operation *Exit;
  SpirvTarget &Target;
  mlir::DominanceInfo &Dominance;
  unsigned MaxDepth;
  size_t TotalPhiEntries = 0;
  std::string Refusal;
  std::vector<Operation *> Selections;
  /// The terminators that finish replaces.
  std::vector<Operation *> ArmEnds;
  std::vector<Operation *> BodyEnds;
};

} // namespace structurize

#endif
