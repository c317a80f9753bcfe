// What the steps of --whilify share. Whilify.cpp has their order.

#ifndef STRUCTURIZE_PASSES_WHILIFY_STEPS_H
#define STRUCTURIZE_PASSES_WHILIFY_STEPS_H

#include "analysis/Facts.h"
#include "ir/ValuePool.h"
#include "passes/Transforms.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

/// The analyses of an open function, until its branches change.
struct LoopStudy {
  LoopStudy(FuncOp Function, const Module *Globals)
      : Globals(Globals), Flow(Function), Rules(Function),
        Values(Function, Flow, Globals), Known(Flow, Values) {}

  /// Whether lanes may run Inst that did not before.
  bool mayRunEarly(Operation *Inst) const;
  /// A phi with relaxed precision may only take the place of what has it too.
  bool mayStandFor(BlockArgument Phi, Value Passed) const;

  const Module *Globals;
  FlowGraph Flow;
  ValueRules Rules;
  Terms Values;
  FactFinder Known;
};

/// A two-way branch that each iteration takes, of which one edge never comes
/// back to the header.
struct LoopTest {
  Node At;
  Operation *Branch;
  JumpNumber Leaves;
};

/// The test that only arithmetic follows, if it does not start the loop.
std::optional<LoopTest> findLastTest(const LoopStudy &Study,
                                     const LoopView &Loop);
/// The test that nothing with an effect comes before.
std::optional<LoopTest> findFirstTest(const FlowGraph &Flow,
                                      const LoopView &Loop,
                                      const Module *Globals);

/// The way from a test to its loop's merge block.
struct WayOut {
  /// What the merge block's arguments get.
  SmallVector<Value> Results;
  /// The code on the way, which could as well run before the loop.
  llvm::SmallSetVector<Operation *, 4> Invariant;
  /// Whether other lanes get to the merge block too.
  bool IsShared = false;
};

/// Nothing if there is other code on the way.
std::optional<WayOut> findWayOut(const LoopStudy &Study, const LoopView &Loop,
                                 const LoopTest &Test);

/// Code that has yet to be put into a loop's header. It is a few levels deep.
struct Expression {
  enum class Kind : uint8_t {
    /// Source, which is one of the header's phis, or is defined before it.
    Given,
    Constant,
    /// A new phi that starts at Source, or else at Bits. It goes on to Later,
    /// or else up by one.
    NewPhi,
    /// Opcode on the operands, or else the instruction that defines Source.
    Computed,
  };

  Kind Is;
  Type Result;
  Value Source;
  Value Later;
  APInt Bits = APInt();
  Op Opcode = Op::OpNop;
  std::vector<Expression> Operands;
};

/// A condition that holds when the loop is entered, and holds at the start of
/// the next iteration exactly if Last lets the loop go on.
std::optional<Expression> findHeaderTest(LoopStudy &Study, const LoopView &Loop,
                                         const LoopTest &Last);

/// Makes a loop's test lead straight to its merge block, where that helps.
Error endLoopsAtTheirTests(FuncOp Function, const PassContext &Context);

/// Returns the headers that have got a test. The function has to be lifted
/// again if there is one.
DenseSet<Block *> moveTestsToHeaders(FuncOp Function, const Module *Globals);

/// Bypasses the branches that only skip such loops where they would not run.
void dropGuards(FuncOp Function, const Module *Globals,
                const DenseSet<Block *> &Headers);

/// Takes the selection from a first test that does nothing but break.
Error makeBreaksPlain(FuncOp Function, const PassContext &Context);

/// Moves the steps of a loop that tests first to its continue block.
void sinkSteps(FuncOp Function, const Module *Globals);

/// Gives each loop that tests first the shape that SPIRV-Cross prints as `for`
/// or `while`.
Error shapeForPrinting(FuncOp Function, const PassContext &Context);

} // namespace structurize

#endif
