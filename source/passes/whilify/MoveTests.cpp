// Moves a loop's test from its latch L to its header H. HeaderTest.cpp has
// found a condition for H that passes on entry, and later fails exactly when L
// would have left. So the body runs as often as before, and the lanes that left
// at L take the back edge once more and leave at H:
//
//      .-> H              .-> H --> merge
//      |   |        =>    |   |
//      '-- L --> merge    '-- L
//
// What L passed to the merge block has to be available in H. Often a phi of H
// gets that value on the back edge anyway. Otherwise a phi is added for it,
// which starts as undefined, since the first test always passes:
//
//   i = 0;                               for (i = 0, x = undef; i < 9; i++)
//   do x = f(i); while (++i < 9);   =>     x = f(i);
//   use(x);                              use(x);

#include "passes/whilify/HeaderTest.h"
#include "passes/whilify/WhilifySteps.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/ValuePool.h"

namespace structurize {
namespace {

struct TestMove {
  LoopView Loop;
  LoopExitTest LastTest;
  HeaderExpr HeaderTest;
  ExitPath Exit;
  /// For each result of the exit path, an equal value that is available in the
  /// header. Null until a phi has been added, where there is none.
  SmallVector<Value> HeaderResults;
  /// Values just after the loop that compute again what a phi of the header now
  /// holds, each with that phi. LLVM leaves those for a counter's last value.
  SmallVector<std::pair<Value, Value>> Recomputed;
  /// The header's test, once it is in the IR.
  Value Condition;
};

class TestMover {
public:
  TestMover(FuncOp Function, const Module *Globals)
      : Analyses(Function, Globals), Flow(Analyses.Flow), Phis(Analyses.Flow),
        Pool(Function) {}

  DenseSet<Block *> run() {
    DenseSet<Operation *> Escaping = findLoopsWithEscapingHandles();
    std::vector<TestMove> Moves;
    for (const LoopView &Loop : findLoops(Flow))
      if (!Escaping.contains(Flow.block(Loop.Header)->getParentOp()))
        if (std::optional<TestMove> Move = plan(Loop))
          Moves.push_back(std::move(*Move));

    // The flow graph stays valid when ops and phis are added, but not when a
    // branch changes. So all loops get their code before any gets its branches.
    for (TestMove &Move : Moves)
      addCode(Move);
    Phis.commit();
    for (const TestMove &Move : Moves) {
      Operation *Latch = Flow.boundary(Move.LastTest.At);
      replaceWithBranch(Latch,
                        getJumps(Latch)[otherJump(Move.LastTest.ExitJump)]);
    }
    DenseSet<Block *> Headers;
    for (const TestMove &Move : Moves) {
      Block *Header = Flow.block(Move.Loop.Header);
      Operation *ConditionOp = Move.Condition.getDefiningOp();
      Block *Body =
          Header->splitBlock(ConditionOp && ConditionOp->getBlock() == Header
                                 ? std::next(ConditionOp->getIterator())
                                 : builderAtStart(*Header).getInsertionPoint());
      OpBuilder Builder = OpBuilder::atBlockEnd(Header);
      spirv::BranchConditionalOp::create(
          Builder, Builder.getUnknownLoc(), Move.Condition, Body, {},
          Flow.block(Move.Loop.Merge), Move.HeaderResults);
      Headers.insert(Header);
    }
    for (const TestMove &Move : Moves)
      for (auto [Old, Phi] : Move.Recomputed)
        Old.replaceAllUsesWith(Phi);
    return Headers;
  }

private:
  /// The loops that define a value which is used after them, and which cannot
  /// pass through a phi, such as a pointer. With an exit in the header, that
  /// definition would no longer dominate its use.
  DenseSet<Operation *> findLoopsWithEscapingHandles() {
    DenseSet<Operation *> Escaping;
    auto Check = [&](Value V) {
      if (Analyses.Rules.carryRules(V).alwaysFitsPhi())
        return;
      Node LastUse = FirstNode;
      for (Operation *User : V.getUsers())
        LastUse = std::max(LastUse, Flow.nodeOf(User));
      for (auto Loop = V.getParentRegion()->getParentOfType<spirv::LoopOp>();
           Loop && Flow.nodeOf(&Loop.getBody().back()) <= LastUse;
           Loop = Loop->getParentOfType<spirv::LoopOp>())
        Escaping.insert(Loop);
    };
    for (Node N : Flow.nodes()) {
      llvm::for_each(Flow.arguments(N), Check);
      for (Operation &Inst : Flow.ops(N))
        llvm::for_each(Inst.getResults(), Check);
    }
    return Escaping;
  }

  std::optional<TestMove> plan(const LoopView &Loop) {
    std::optional<LoopExitTest> LastTest = findLastTest(Analyses, Loop);
    std::optional<ExitPath> Exit =
        LastTest ? findExitPath(Analyses, Loop, *LastTest) : std::nullopt;
    std::optional<HeaderExpr> HeaderTest =
        Exit ? findHeaderTest(Analyses, Loop, *LastTest) : std::nullopt;
    if (!HeaderTest || !llvm::all_of(Exit->Results, [&](Value V) {
          return Analyses.Rules.carryRules(V).alwaysFitsPhi();
        }))
      return std::nullopt;
    TestMove Move{Loop, *LastTest, std::move(*HeaderTest), std::move(*Exit)};
    findHeaderResults(Move);
    return Move;
  }

  /// Fills in HeaderResults and Recomputed. A phi can stand for a result if it
  /// gets an equal value on the back edge whenever the old test leaves.
  void findHeaderResults(TestMove &Move) {
    constexpr size_t MaxProofs = 8;
    const LoopView &Loop = Move.Loop;
    TermTable &Terms = Analyses.Terms;
    auto Next = [&](BlockArgument Phi) {
      return Loop.Back->operand(Phi).get();
    };
    auto Fits = [&](BlockArgument Phi, Value V) {
      return Phi && Phi.getType() == V.getType() &&
             Analyses.mayStandFor(Phi, V);
    };
    DenseMap<Term, BlockArgument> PhiByNextTerm;
    for (BlockArgument Phi : Flow.arguments(Loop.Header))
      PhiByNextTerm.try_emplace(Terms[Next(Phi)], Phi);
    Term Tested = Terms[Move.LastTest.Branch->getOperand(0)];
    FactSet OnExit =
        Analyses.Facts.at(Move.LastTest.At)
            .with(Move.LastTest.ExitJump == FirstJump ? Tested
                                                      : Terms.negate(Tested));
    for (Value Result : Move.Exit.Results) {
      BlockArgument InHeader = PhiByNextTerm.lookup(Terms[Result]);
      for (BlockArgument Phi :
           Flow.arguments(Loop.Header).take_front(MaxProofs))
        if (!InHeader && Fits(Phi, Result) && !constantOf(Result) &&
            OnExit.proveEqual(Terms[Result], Terms[Next(Phi)]))
          InHeader = Phi;
      bool IsInvariant =
          Flow.nodeOf(Result) < Loop.Header ||
          Move.Exit.InvariantOps.contains(Result.getDefiningOp());
      Move.HeaderResults.push_back(Fits(InHeader, Result) ? InHeader
                                   : IsInvariant          ? Result
                                                          : Value());
    }

    if (Move.Exit.IsShared)
      return;
    for (Node N : {Loop.Merge + 1, Loop.Merge + 2})
      if (N < Flow.size() && Flow.dominates(Loop.Merge, N))
        for (Operation &Inst : Flow.ops(N))
          if (isScalarArithmetic(&Inst))
            if (Value V = Inst.getResult(0);
                Fits(PhiByNextTerm.lookup(Terms[V]), V))
              Move.Recomputed.emplace_back(V, PhiByNextTerm.lookup(Terms[V]));
  }

  BlockArgument addPhi(const LoopView &Loop, Value First, Location At) {
    BlockArgument Phi = Phis.add(Loop.Header, First.getType(), At);
    Phis.pass(Phi, 0, First);
    return Phi;
  }

  Value build(const HeaderExpr &Expr, const LoopView &Loop,
              OpBuilder &Builder) {
    switch (Expr.Kind) {
    case HeaderExprKind::Existing:
      return Expr.Source;
    case HeaderExprKind::Constant:
      return Pool.constant(Expr.ResultType, Expr.Bits);
    case HeaderExprKind::NewPhi:
      return buildPhi(Expr, Loop);
    case HeaderExprKind::Computed:
      break;
    }
    SmallVector<Value> Operands;
    for (const HeaderExpr &Part : Expr.Operands)
      Operands.push_back(build(Part, Loop, Builder));
    Operation *Original = Expr.Source ? Expr.Source.getDefiningOp() : nullptr;
    if (!Original || isScalarArithmetic(Original))
      return createInstruction(Builder, Pool.Added,
                               Original ? opcodeOf(Original) : Expr.Opcode,
                               Expr.ResultType, Operands);
    Operation *Copy = Builder.clone(*Original);
    Copy->setOperands(Operands);
    Copy->setLoc(copyLocation(Expr.Source));
    return Copy->getResult(0);
  }

  Value buildPhi(const HeaderExpr &Expr, const LoopView &Loop) {
    BlockArgument Phi = addPhi(
        Loop,
        Expr.Source ? Expr.Source : Pool.constant(Expr.ResultType, Expr.Bits),
        Pool.Added);
    Value BackEdgeValue = Expr.BackEdgeValue;
    if (!BackEdgeValue) {
      OpBuilder Builder(Loop.Back->Terminator);
      APInt One(Expr.ResultType.getIntOrFloatBitWidth(), 1);
      BackEdgeValue =
          createInstruction(Builder, Pool.Added, Op::OpIAdd, Expr.ResultType,
                            {Phi, Pool.constant(Expr.ResultType, One)});
    }
    Phis.pass(Phi, 1, BackEdgeValue);
    return Phi;
  }

  /// The code after the old test now runs in the last iteration too, where a
  /// decoration such as NoSignedWrap may not hold. Giving an op the location of
  /// a copy leaves it only the decorations that a copy inherits.
  void dropNoWrapPromises(const TestMove &Move) {
    for (Node N = Move.Loop.Back->From; N != Move.LastTest.At;
         N = Flow.incoming(N)[0].From)
      for (Operation &Inst : Flow.ops(N))
        if (!Analyses.isSafeToSpeculate(&Inst))
          Inst.setLoc(copyLocation(Inst.getResult(0)));
  }

  void addCode(TestMove &Move) {
    const LoopView &Loop = Move.Loop;
    Block *Header = Flow.block(Loop.Header);
    dropNoWrapPromises(Move);
    OpBuilder Builder = builderAtStart(*Header);
    Move.Condition = build(Move.HeaderTest, Loop, Builder);
    for (auto [Result, InHeader] :
         llvm::zip(Move.Exit.Results, Move.HeaderResults))
      if (!InHeader) {
        BlockArgument Phi =
            addPhi(Loop, Pool.unused(Result.getType()), copyLocation(Result));
        Phis.pass(Phi, 1, Result);
        InHeader = Phi;
      }
    for (Operation *Inst : Move.Exit.InvariantOps)
      Inst->moveBefore(Header->getParentOp());
  }

  LoopAnalyses Analyses;
  const FlowGraph &Flow;
  ArgumentAdder Phis;
  ValuePool Pool;
};

} // namespace

DenseSet<Block *> moveTestsToHeaders(FuncOp Function, const Module *Globals) {
  closeLoops(Function, AddedArguments::Removable);
  return TestMover(Function, Globals).run();
}

} // namespace structurize
