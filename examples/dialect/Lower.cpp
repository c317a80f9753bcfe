// Gives each op of the dialect its meaning, as ops of scf and ub.

#include "Tiny.h"

using namespace mlir;

namespace tiny {

static Operation *lowerIf(OpBuilder &Builder, IfOp If) {
  auto New = scf::IfOp::create(Builder, If.getLoc(), If.getResultTypes(),
                               If.getCondition(), /*addThenBlock=*/false,
                               /*addElseBlock=*/false);
  New.getThenRegion().takeBody(If.getThenRegion());
  New.getElseRegion().takeBody(If.getElseRegion());
  return New;
}

static Operation *lowerLoop(OpBuilder &Builder, LoopOp Loop) {
  auto New = scf::WhileOp::create(
      Builder, Loop.getLoc(), Loop.getResultTypes(), Loop.getInitial(), nullptr,
      [](OpBuilder &Inside, Location At, ValueRange Values) {
        scf::YieldOp::create(Inside, At, Values);
      });
  New.getBefore().takeBody(Loop.getBody());
  return New;
}

static Operation *lowerYield(OpBuilder &Builder, YieldOp Yield) {
  Location At = Yield.getLoc();
  if (!isa<LoopOp>(Yield->getParentOp()))
    return scf::YieldOp::create(Builder, At, Yield.getValues());
  Value Repeats = arith::TruncIOp::create(Builder, At, Builder.getI1Type(),
                                          Yield.getValues().front());
  return scf::ConditionOp::create(Builder, At, Repeats,
                                  Yield.getValues().drop_front());
}

static Operation *lower(OpBuilder Builder, Operation *Inst) {
  if (auto If = dyn_cast<IfOp>(Inst))
    return lowerIf(Builder, If);
  if (auto Loop = dyn_cast<LoopOp>(Inst))
    return lowerLoop(Builder, Loop);
  if (auto Yield = dyn_cast<YieldOp>(Inst))
    return lowerYield(Builder, Yield);
  if (auto Undefined = dyn_cast<UndefOp>(Inst))
    return ub::PoisonOp::create(Builder, Inst->getLoc(), Undefined.getType());
  return ub::UnreachableOp::create(Builder, Inst->getLoc());
}

namespace {

struct LowerPass : PassWrapper<LowerPass, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerPass)

  StringRef getArgument() const override { return "lower-tiny"; }
  void getDependentDialects(DialectRegistry &Registry) const override {
    Registry.insert<arith::ArithDialect, scf::SCFDialect, ub::UBDialect>();
  }

  void runOnOperation() override {
    getOperation().walk([](Operation *Inst) {
      if (!isa<TinyDialect>(Inst->getDialect()))
        return;
      Inst->replaceAllUsesWith(lower(OpBuilder(Inst), Inst));
      Inst->erase();
    });
  }
};

} // namespace

std::unique_ptr<Pass> createLowerPass() {
  return std::make_unique<LowerPass>();
}

} // namespace tiny
