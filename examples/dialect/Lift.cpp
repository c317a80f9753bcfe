// An ordinary implementation of mlir::CFGToSCFInterface. Only the call of the
// driver, at the end, knows of spirv-structurize.

#include "Tiny.h"

#include "spirv-structurize/mlir/CFGToSCF.h"

using namespace mlir;

namespace tiny {
namespace {

class TinyBuilder final : public CFGToSCFInterface {
public:
  FailureOr<Operation *>
  createStructuredBranchRegionOp(OpBuilder &Builder, Operation *Branch,
                                 TypeRange Results,
                                 MutableArrayRef<Region> Arms) override {
    Location At = Branch->getLoc();
    if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Branch)) {
      auto If = IfOp::create(Builder, At, Results, TwoWay.getCondition());
      If.getThenRegion().takeBody(Arms[0]);
      If.getElseRegion().takeBody(Arms[1]);
      return If.getOperation();
    }
    auto Switch = dyn_cast<cf::SwitchOp>(Branch);
    if (!Switch)
      return Branch->emitOpError("is no branch of the cf dialect");
    // A switch becomes a chain of ifs, with its default in the last else.
    OpBuilder Inner = Builder;
    IfOp Outermost, Last;
    for (auto [Case, Arm] :
         llvm::zip(*Switch.getCaseValues(), Arms.drop_front())) {
      if (Last)
        Inner.createBlock(&Last.getElseRegion());
      Value Label = arith::ConstantOp::create(
          Inner, At, Inner.getIntegerAttr(Switch.getFlag().getType(), Case));
      auto If = IfOp::create(Inner, At, Results,
                             arith::CmpIOp::create(Inner, At,
                                                   arith::CmpIPredicate::eq,
                                                   Switch.getFlag(), Label));
      If.getThenRegion().takeBody(Arm);
      if (Last)
        YieldOp::create(Inner, At, If.getResults());
      else
        Outermost = If;
      Last = If;
    }
    Last.getElseRegion().takeBody(Arms[0]);
    return Outermost.getOperation();
  }

  LogicalResult
  createStructuredBranchRegionTerminatorOp(Location At, OpBuilder &Builder,
                                           Operation *, Operation *,
                                           ValueRange Results) override {
    YieldOp::create(Builder, At, Results);
    return success();
  }

  FailureOr<Operation *>
  createStructuredDoWhileLoopOp(OpBuilder &Builder, Operation *Replaced,
                                ValueRange Initial, Value Repeats,
                                ValueRange Next, Region &&Body) override {
    auto Loop = LoopOp::create(Builder, Replaced->getLoc(), Initial.getTypes(),
                               Initial);
    Loop.getBody().takeBody(Body);
    auto AtEnd = OpBuilder::atBlockEnd(&Loop.getBody().back());
    YieldOp::create(AtEnd, Loop.getLoc(), Next)->insertOperands(0, Repeats);
    return Loop.getOperation();
  }

  Value getCFGSwitchValue(Location At, OpBuilder &Builder,
                          unsigned Number) override {
    return arith::ConstantIntOp::create(Builder, At, Number, 32);
  }

  void createCFGSwitchOp(Location At, OpBuilder &Builder, Value Flag,
                         ArrayRef<unsigned> Numbers, BlockRange Targets,
                         ArrayRef<ValueRange> Operands, Block *Default,
                         ValueRange DefaultOperands) override {
    cf::SwitchOp::create(Builder, At, Flag, Default, DefaultOperands,
                         SmallVector<int32_t>(Numbers), Targets, Operands);
  }

  Value getUndefValue(Location At, OpBuilder &Builder, Type T) override {
    return UndefOp::create(Builder, At, T);
  }

  FailureOr<Operation *> createUnreachableTerminator(Location At,
                                                     OpBuilder &Builder,
                                                     Region &) override {
    return UnreachableOp::create(Builder, At).getOperation();
  }
};

struct LiftPass : PassWrapper<LiftPass, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LiftPass)

  StringRef getArgument() const override { return "lift-to-tiny"; }
  void getDependentDialects(DialectRegistry &Registry) const override {
    Registry.insert<TinyDialect, arith::ArithDialect, cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    TinyBuilder Builder;
    // With upstream's driver, this would be mlir::transformCFGToSCF. The last
    // argument is optional, and lets one block remain where the function has
    // both a return and a tiny.unreachable.
    if (failed(structurize::transformCFGToSCF(getOperation().getBody(), Builder,
                                              getAnalysis<DominanceInfo>(),
                                              llvm::IsaPred<UnreachableOp>)))
      signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> createLiftPass() { return std::make_unique<LiftPass>(); }

} // namespace tiny
