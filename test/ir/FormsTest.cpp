// The verifier of each form takes that form, and refuses the others and damage.

#include "ir/Regions.h"
#include "ir/Verify.h"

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
    Holder = mlir::parseSourceString<mlir::ModuleOp>(Closed, &Context);
    Function = first<FuncOp>();
  }

  template <typename OpType> OpType first() {
    OpType Found;
    Holder->walk([&](OpType Own) { Found = Found ? Found : Own; });
    return Found;
  }

  std::string flawAs(Form Expected) {
    return llvm::toString(verifyForm(Function, Expected, "a stage"));
  }

  void flatten() {
    openRegions(Function);
    flattenRegions(Function);
  }

  MLIRContext Context{MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> Holder;
  FuncOp Function;
};

} // namespace

TEST_F(Forms, AreToldApart) {
  EXPECT_EQ(flawAs(Form::Closed), "");
  EXPECT_THAT(flawAs(Form::Open), HasSubstr("no construct without results"));
  openRegions(Function);
  EXPECT_EQ(flawAs(Form::Open), "");
  EXPECT_THAT(flawAs(Form::Closed), HasSubstr("does not dominate"));
  EXPECT_THAT(flawAs(Form::Flat), HasSubstr("cannot stand in a flat function"));
  flattenRegions(Function);
  EXPECT_EQ(flawAs(Form::Flat), "");
}

TEST_F(Forms, AnOpThatOutgrowsTheDialectHidesNoOtherFault) {
  auto Builder = OpBuilder::atBlockBegin(&Function.front());
  spirv::UndefOp::create(Builder, Function.getLoc(), Builder.getIntegerType(4));
  EXPECT_EQ(flawAs(Form::Closed), "");
  auto Less = first<spirv::ISubOp>();
  Less->setOperand(0, first<spirv::IAddOp>());
  EXPECT_THAT(flawAs(Form::Closed), HasSubstr("does not dominate"));
  Less->setOperand(0, Function.getArgument(0));
  EXPECT_THAT(flawAs(Form::Closed), HasSubstr("'spirv.ISub' op"));
}

TEST_F(Forms, OpenNeedsDominance) {
  openRegions(Function);
  first<spirv::ISubOp>()->setOperand(0, first<spirv::IMulOp>());
  EXPECT_EQ(flawAs(Form::Open),
            "the IR is broken after a stage: 'spirv.ISub' op has an operand, "
            "#0, that does not dominate it");
}

TEST_F(Forms, FlatNeedsDominanceButBeforeRepair) {
  flatten();
  first<spirv::ISubOp>()->setOperand(0, first<spirv::IMulOp>());
  EXPECT_THAT(flawAs(Form::Flat), HasSubstr("does not dominate"));
  EXPECT_EQ(flawAs(Form::FlatWithBrokenDominance), "");
}

TEST_F(Forms, AUseComesAfterItsDefinition) {
  flatten();
  auto Less = first<spirv::ISubOp>();
  Less->setOperand(0, Less);
  EXPECT_THAT(flawAs(Form::Flat), HasSubstr("does not dominate"));
}

TEST_F(Forms, OpsKeepTheirOwnRules) {
  flatten();
  first<spirv::BranchOp>().getTarget()->addArgument(
      Function.getArgument(1).getType(), Function.getLoc());
  EXPECT_THAT(flawAs(Form::FlatWithBrokenDominance),
              HasSubstr("branch has 0 operands"));
}

TEST_F(Forms, BlocksEndInTerminators) {
  flatten();
  first<spirv::BranchOp>().erase();
  EXPECT_THAT(flawAs(Form::Flat), HasSubstr("is no terminator"));
}

TEST_F(Forms, LabelsStartFlatBlocks) {
  flatten();
  OpBuilder Builder(first<spirv::BranchOp>());
  LabelOp::create(Builder, Function.getLoc(), 7);
  EXPECT_THAT(flawAs(Form::Flat), HasSubstr("does not start its block"));
  EXPECT_EQ(flawAs(Form::Open), "");
}

} // namespace structurize::test
