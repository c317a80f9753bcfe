// The verifier of each form must accept that form, and refuse both the other
// forms and damaged IR.

#include "target/spirv/ir/Regions.h"
#include "target/spirv/ir/Verify.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

namespace structurize::test {
namespace {

using testing::HasSubstr;

/// A value is defined in a selection, and used after it.
constexpr const char *Closed = R"(
spirv.func @f(%c: i1, %x: i32) -> i32 "None" {
  %r = spirv.mlir.selection -> i32 {
    spirv.BranchConditional %c, ^leaves, ^stays
  ^leaves:
    %gone = spirv.IMul %x, %x : i32
    spirv.ReturnValue %gone : i32
  ^stays:
    %twice = spirv.IAdd %x, %x : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge %twice : i32
  }
  %less = spirv.ISub %r, %x : i32
  spirv.ReturnValue %less : i32
})";

class Forms : public testing::Test {
protected:
  Forms() {
    Context.loadDialect<StructurizeDialect>();
    Root = mlir::parseSourceString<mlir::ModuleOp>(Closed, &Context);
    Function = first<FuncOp>();
  }

  template <typename OpType> OpType first() {
    OpType First;
    Root->walk([&](OpType Op) { First = First ? First : Op; });
    return First;
  }

  /// Returns the verifier's message, which is empty if it accepts the function.
  std::string errorAs(FunctionForm Expected) {
    return llvm::toString(verifyForm(Function, Expected, "a stage"));
  }

  void flatten() {
    openRegions(Function);
    flattenRegions(Function);
  }

  MLIRContext Context{MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> Root;
  FuncOp Function;
};

} // namespace

TEST_F(Forms, AreToldApart) {
  EXPECT_EQ(errorAs(FunctionForm::Closed), "");
  EXPECT_THAT(errorAs(FunctionForm::Open),
              HasSubstr("no construct without results"));
  openRegions(Function);
  EXPECT_EQ(errorAs(FunctionForm::Open), "");
  EXPECT_THAT(errorAs(FunctionForm::Closed), HasSubstr("does not dominate"));
  EXPECT_THAT(errorAs(FunctionForm::Flat),
              HasSubstr("cannot stand in a flat function"));
  flattenRegions(Function);
  EXPECT_EQ(errorAs(FunctionForm::Flat), "");
}

TEST_F(Forms, AnOpThatOutgrowsTheDialectHidesNoOtherFault) {
  auto Builder = OpBuilder::atBlockBegin(&Function.front());
  spirv::UndefOp::create(Builder, Function.getLoc(), Builder.getIntegerType(4));
  EXPECT_EQ(errorAs(FunctionForm::Closed), "");
  auto Subtraction = first<spirv::ISubOp>();
  Subtraction->setOperand(0, first<spirv::IAddOp>());
  EXPECT_THAT(errorAs(FunctionForm::Closed), HasSubstr("does not dominate"));
  Subtraction->setOperand(0, Function.getArgument(0));
  EXPECT_THAT(errorAs(FunctionForm::Closed), HasSubstr("'spirv.ISub' op"));
}

TEST_F(Forms, OpenNeedsDominance) {
  openRegions(Function);
  first<spirv::ISubOp>()->setOperand(0, first<spirv::IMulOp>());
  EXPECT_EQ(errorAs(FunctionForm::Open),
            "the IR is broken after a stage: 'spirv.ISub' op has an operand, "
            "#0, that does not dominate it");
}

TEST_F(Forms, FlatNeedsDominanceButBeforeRepair) {
  flatten();
  first<spirv::ISubOp>()->setOperand(0, first<spirv::IMulOp>());
  EXPECT_THAT(errorAs(FunctionForm::Flat), HasSubstr("does not dominate"));
  EXPECT_EQ(errorAs(FunctionForm::FlatWithBrokenDominance), "");
}

TEST_F(Forms, AUseComesAfterItsDefinition) {
  flatten();
  auto Subtraction = first<spirv::ISubOp>();
  Subtraction->setOperand(0, Subtraction);
  EXPECT_THAT(errorAs(FunctionForm::Flat), HasSubstr("does not dominate"));
}

TEST_F(Forms, OpsAreStillVerifiedOneByOne) {
  flatten();
  first<spirv::BranchOp>().getTarget()->addArgument(
      Function.getArgument(1).getType(), Function.getLoc());
  EXPECT_THAT(errorAs(FunctionForm::FlatWithBrokenDominance),
              HasSubstr("branch has 0 operands"));
}

TEST_F(Forms, BlocksEndInTerminators) {
  flatten();
  first<spirv::BranchOp>().erase();
  EXPECT_THAT(errorAs(FunctionForm::Flat), HasSubstr("is no terminator"));
}

TEST_F(Forms, LabelsStartFlatBlocks) {
  flatten();
  OpBuilder Builder(first<spirv::BranchOp>());
  LabelOp::create(Builder, Function.getLoc(), 7);
  EXPECT_THAT(errorAs(FunctionForm::Flat),
              HasSubstr("does not start its block"));
  EXPECT_EQ(errorAs(FunctionForm::Open), "");
}

} // namespace structurize::test
