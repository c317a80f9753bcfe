// Compares our driver for mlir::CFGToSCFInterface with upstream's. Both get
// upstream's own implementation of the interface, and both results are run.

#include "lift/CFGToSCF.h"
#include "lift/NormalizeEdges.h"
#include "target/scf/CfFunctionWriter.h"
#include "target/scf/Interpreter.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/IR/Diagnostics.h"

#include <gmock/gmock.h>

namespace structurize::test {
namespace {

using testing::HasSubstr;

/// That the two have one signature is part of what is tested.
using Driver = mlir::FailureOr<bool> (*)(Region &, mlir::CFGToSCFInterface &,
                                         mlir::DominanceInfo &);
constexpr Driver OurDriver = structurize::transformCFGToSCF;
constexpr Driver UpstreamDriver = mlir::transformCFGToSCF;

template <typename Interface = mlir::ControlFlowToSCFTransformation>
LiftedCfFunction liftWith(Driver Transform, StringRef Text) {
  return {Text, [&](Region &Body) -> LogicalResult {
            // Upstream's driver refuses unreachable blocks.
            if (Transform == UpstreamDriver)
              eraseUnreachableBlocks(Body);
            Interface Builder;
            mlir::DominanceInfo Dominance;
            return Transform(Body, Builder, Dominance);
          }};
}

/// Leaves out wide cases. Upstream's interface casts a selector to index, which
/// has 32 bits in the interpreter.
std::string functionFor(const Graph &Targets, uint32_t Seed,
                        unsigned ReturnKinds = 1) {
  CfFunctionWriter Writer(Targets, Seed, ReturnKinds);
  Writer.HasWideCases = false;
  return Writer.run();
}

Graph graphFor(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  return Seed % 2 == 0 ? randomGraph(Seed) : reducibleGraph(3 + Pick(30), Pick);
}

void expectSameRuns(const LiftedCfFunction &Result, uint32_t Seed) {
  for (int64_t Argument = 1; Argument <= 8; ++Argument)
    EXPECT_EQ(Result.findDifference(Argument * 7919, 200), std::nullopt)
        << "seed " << Seed;
  EXPECT_EQ(Result.count("builtin.unrealized"), 0U) << "seed " << Seed;
}

TEST(CFGToSCF, RunsAsUpstreamsResultDoes) {
  for (uint32_t Seed = 0; Seed < 300 && !HasFailure(); ++Seed) {
    std::string Text = functionFor(graphFor(Seed), Seed, Seed % 4 == 3 ? 3 : 1);
    LiftedCfFunction Ours = liftWith(OurDriver, Text);
    LiftedCfFunction Upstream = liftWith(UpstreamDriver, Text);
    expectSameRuns(Ours, Seed);
    for (int64_t Argument = 1; Argument <= 8; ++Argument)
      EXPECT_EQ(Ours.trace(Argument * 7919, 200),
                Upstream.trace(Argument * 7919, 200))
          << "seed " << Seed;
    EXPECT_LE(Ours.count("cf."), Seed % 4 == 3 ? 1U : 0U) << "seed " << Seed;
  }
}

TEST(CFGToSCF, PassesFewerFlagsThanUpstream) {
  size_t Ours = 0, Upstream = 0;
  for (uint32_t Seed = 0; Seed < 100; ++Seed) {
    std::string Text = functionFor(graphFor(Seed), Seed);
    Ours += liftWith(OurDriver, Text).countFlags();
    Upstream += liftWith(UpstreamDriver, Text).countFlags();
  }
  EXPECT_LT(Ours, Upstream * 9 / 10) << Upstream;
}

TEST(CFGToSCF, ALoopThatTestsAFlagNeedsNoSelectionForThat) {
  LiftedCfFunction Ours = liftWith(OurDriver, R"(
    func.func @f(%c: i1) {
      cf.br ^head
    ^head:
      cf.cond_br %c, ^body, ^done
    ^body:
      "test.body"() : () -> ()
      cf.br ^head
    ^done:
      return
    })");
  EXPECT_EQ(Ours.count("scf.if") + Ours.count("scf.index_switch"), 1U);
}

TEST(CFGToSCF, ArmsDoNotAllYieldWhatOneOfThemDefines) {
  constexpr size_t Cases = 300;
  LiftedCfFunction Ours = liftWith(OurDriver, switchWithOneRichArm(Cases));
  for (int64_t Stride : {1, 7, 101, 299, 300})
    EXPECT_EQ(Ours.findDifference({Stride}, 3 * Cases), std::nullopt);
  EXPECT_LT(Ours.countOperands(), 60 * Cases);
}

TEST(CFGToSCF, AnUnreachableBecomesTheReturnBesideIt) {
  LiftedCfFunction Ours = liftWith(OurDriver, R"(
    func.func @f(%x: i32, %c: i1) -> i32 {
      cf.cond_br %c, ^never, ^done
    ^never:
      ub.unreachable
    ^done:
      return %x : i32
    })");
  EXPECT_EQ(Ours.count("cf.") + Ours.count("ub.unreachable"), 0U);
  EXPECT_THAT(Ours.trace({7, 0}, 5), testing::ElementsAre("func.return 7"));
}

TEST(CFGToSCF, TakesEndlessLoopsAndUnreachableBlocks) {
  for (uint32_t Seed = 0; Seed < 200 && !HasFailure(); ++Seed) {
    Graph Targets = graphFor(Seed);
    std::mt19937 Random(Seed);
    for (std::vector<uint32_t> &Successors : Targets)
      if (Random() % 4 == 0)
        Successors = {static_cast<uint32_t>(Random() % Targets.size())};
    LiftedCfFunction Ours = liftWith(OurDriver, functionFor(Targets, Seed));
    expectSameRuns(Ours, Seed);
    EXPECT_EQ(Ours.count("cf."), 0U) << "seed " << Seed;
  }
}

TEST(CFGToSCF, TakesLargeGraphsOfEveryFamily) {
  for (const Family &Shape : families()) {
    SCOPED_TRACE(Shape.Name);
    LiftedCfFunction Ours =
        liftWith(OurDriver, functionFor(Shape.Make(400), 1));
    expectSameRuns(Ours, 1);
    EXPECT_EQ(Ours.count("cf."), 0U);
    EXPECT_LE(Ours.depth(), engine::Policy().MaxDepth);
  }
}

/// Builds selections as upstream's interface does, but fails on the second one,
/// and on any loop or unreachable terminator.
struct FailingInterface : mlir::ControlFlowToSCFTransformation {
  mlir::FailureOr<Operation *>
  createStructuredBranchRegionOp(OpBuilder &Builder, Operation *Branch,
                                 mlir::TypeRange Results,
                                 llvm::MutableArrayRef<Region> Arms) override {
    if (++Constructs == 2)
      return mlir::failure();
    return ControlFlowToSCFTransformation::createStructuredBranchRegionOp(
        Builder, Branch, Results, Arms);
  }
  mlir::FailureOr<Operation *>
  createStructuredDoWhileLoopOp(OpBuilder &, Operation *, ValueRange, Value,
                                ValueRange, Region &&) override {
    return mlir::failure();
  }
  mlir::FailureOr<Operation *>
  createUnreachableTerminator(Location, OpBuilder &, Region &) override {
    return mlir::failure();
  }

  unsigned Constructs = 0;
};

TEST(CFGToSCF, LeavesARegionThatCanBeErasedIfTheInterfaceFails) {
  for (const char *Shape :
       {"a:bc b:d c:d d:ef e:g f:g g:", "a:b b:cd c:b d:", "a:b b:b"})
    EXPECT_THROW(liftWith<FailingInterface>(OurDriver,
                                            functionFor(parseGraph(Shape), 1)),
                 std::runtime_error)
        << Shape;
}

TEST(CFGToSCF, RefusesABranchThatItCannotEditAndChangesNothing) {
  std::string Message;
  LiftedCfFunction Unchanged(
      R"(func.func @f() {
           "test.jump"()[^next] : () -> ()
         ^next:
           return
         })",
      [&](Region &Body) {
        mlir::ScopedDiagnosticHandler Handler(
            Body.getContext(), [&](mlir::Diagnostic &D) { Message = D.str(); });
        mlir::ControlFlowToSCFTransformation Builder;
        mlir::DominanceInfo Dominance;
        return mlir::success(failed(OurDriver(Body, Builder, Dominance)));
      });
  EXPECT_THAT(Message, HasSubstr("no BranchOpInterface"));
  EXPECT_EQ(Unchanged.count("test.jump"), 1U);
}

} // namespace
} // namespace structurize::test
