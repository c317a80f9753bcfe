// Moves a loop's test from its latch to its header. Lanes that left at the
// latch now go round once more and leave there, so what they take with them
// comes round in phis.
//
//      .-> H              .-> H --> merge
//      |   |              |   |
//      '-- L --> merge    '-- L

#include "ir/Jumps.h"
#include "passes/whilify/Steps.h"

namespace structurize {
namespace {

struct Move {
  LoopView Loop;
  LoopTest Last;
  Expression Test;
  WayOut Out;
  /// What has each result in the header. Null where a phi has to be added.
  SmallVector<Value> Holders;
  /// Values from right after the loop that a phi holds too.
  SmallVector<std::pair<Value, Value>> Rebuilt;
  /// The test, once it is built.
  Value Stays;
};

class Mover {
public:
  Mover(FuncOp Function, const Module *Globals)
      : Study(Function, Globals), Flow(Study.Flow), Phis(Study.Flow),
        Pool(Function) {}

  DenseSet<Block *> run() {
    DenseSet<Operation *> Leaking = findLeakingLoops();
    std::vector<Move> Moves;
    for (const LoopView &Loop : findLoops(Flow))
      if (!Leaking.contains(Flow.block(Loop.Header)->getParentOp()))
        if (std::optional<Move> Found = plan(Loop))
          Moves.push_back(std::move(*Found));

    // The graph survives new ops and arguments, but not new branches.
    for (Move &Own : Moves)
      addCode(Own);
    Phis.commit();
    for (const Move &Own : Moves) {
      Operation *Latch = Flow.boundary(Own.Last.At);
      replaceWithBranch(Latch, getJumps(Latch)[otherJump(Own.Last.Leaves)]);
    }
    DenseSet<Block *> Headers;
    for (const Move &Own : Moves) {
      Block *Header = Flow.block(Own.Loop.Header);
      Operation *Tests = Own.Stays.getDefiningOp();
      Block *Body =
          Header->splitBlock(Tests && Tests->getBlock() == Header
                                 ? std::next(Tests->getIterator())
                                 : builderAtStart(*Header).getInsertionPoint());
      OpBuilder Builder = OpBuilder::atBlockEnd(Header);
      spirv::BranchConditionalOp::create(
          Builder, Builder.getUnknownLoc(), Own.Stays, Body, {},
          Flow.block(Own.Loop.Merge), Own.Holders);
      Headers.insert(Header);
    }
    for (const Move &Own : Moves)
      for (auto [Old, Phi] : Own.Rebuilt)
        Old.replaceAllUsesWith(Phi);
    return Headers;
  }

private:
  /// The loops with a value that is used after them, and that no phi can carry.
  DenseSet<Operation *> findLeakingLoops() {
    DenseSet<Operation *> Leaking;
    auto Check = [&](Value V) {
      if (Study.Rules.passage(V).isFree())
        return;
      Node Farthest = FirstNode;
      for (Operation *User : V.getUsers())
        Farthest = std::max(Farthest, Flow.nodeOf(User));
      for (auto Loop = V.getParentRegion()->getParentOfType<spirv::LoopOp>();
           Loop && Flow.nodeOf(&Loop.getBody().back()) <= Farthest;
           Loop = Loop->getParentOfType<spirv::LoopOp>())
        Leaking.insert(Loop);
    };
    for (Node N : Flow.nodes()) {
      llvm::for_each(Flow.arguments(N), Check);
      for (Operation &Inst : Flow.ops(N))
        llvm::for_each(Inst.getResults(), Check);
    }
    return Leaking;
  }

  std::optional<Move> plan(const LoopView &Loop) {
    std::optional<LoopTest> Last = findLastTest(Study, Loop);
    std::optional<WayOut> Out =
        Last ? findWayOut(Study, Loop, *Last) : std::nullopt;
    std::optional<Expression> Test =
        Out ? findHeaderTest(Study, Loop, *Last) : std::nullopt;
    if (!Test || !llvm::all_of(Out->Results, [&](Value V) {
          return Study.Rules.passage(V).isFree();
        }))
      return std::nullopt;
    Move Own{Loop, *Last, std::move(*Test), std::move(*Out)};
    findHolders(Own);
    return Own;
  }

  void findHolders(Move &Own) {
    constexpr size_t MostProofs = 8;
    const LoopView &Loop = Own.Loop;
    Terms &Values = Study.Values;
    auto Next = [&](BlockArgument Phi) {
      return Loop.Back->operand(Phi).get();
    };
    auto Fits = [&](BlockArgument Phi, Value V) {
      return Phi && Phi.getType() == V.getType() && Study.mayStandFor(Phi, V);
    };
    DenseMap<Term, BlockArgument> ByNext;
    for (BlockArgument Phi : Flow.arguments(Loop.Header))
      ByNext.try_emplace(Values[Next(Phi)], Phi);
    Term Tested = Values[Own.Last.Branch->getOperand(0)];
    Facts Leaving =
        Study.Known.at(Own.Last.At)
            .with(Own.Last.Leaves == FirstJump ? Tested
                                               : Values.negate(Tested));
    for (Value Result : Own.Out.Results) {
      BlockArgument Holder = ByNext.lookup(Values[Result]);
      for (BlockArgument Phi :
           Flow.arguments(Loop.Header).take_front(MostProofs))
        if (!Holder && Fits(Phi, Result) && !constantOf(Result) &&
            Leaving.proveEqual(Values[Result], Values[Next(Phi)]))
          Holder = Phi;
      bool IsInvariant = Flow.nodeOf(Result) < Loop.Header ||
                         Own.Out.Invariant.contains(Result.getDefiningOp());
      Own.Holders.push_back(Fits(Holder, Result) ? Holder
                            : IsInvariant        ? Result
                                                 : Value());
    }

    if (Own.Out.IsShared)
      return;
    for (Node N : {Loop.Merge + 1, Loop.Merge + 2})
      if (N < Flow.size() && Flow.dominates(Loop.Merge, N))
        for (Operation &Inst : Flow.ops(N))
          if (isScalarArithmetic(&Inst))
            if (Value V = Inst.getResult(0); Fits(ByNext.lookup(Values[V]), V))
              Own.Rebuilt.emplace_back(V, ByNext.lookup(Values[V]));
  }

  BlockArgument addPhi(const LoopView &Loop, Value First, Location At) {
    BlockArgument Phi = Phis.add(Loop.Header, First.getType(), At);
    Phis.pass(Phi, 0, First);
    return Phi;
  }

  Value build(const Expression &Own, const LoopView &Loop, OpBuilder &Builder) {
    switch (Own.Is) {
    case Expression::Kind::Given:
      return Own.Source;
    case Expression::Kind::Constant:
      return Pool.constant(Own.Result, Own.Bits);
    case Expression::Kind::NewPhi:
      return buildPhi(Own, Loop);
    case Expression::Kind::Computed:
      break;
    }
    SmallVector<Value> Operands;
    for (const Expression &Part : Own.Operands)
      Operands.push_back(build(Part, Loop, Builder));
    Operation *Like = Own.Source ? Own.Source.getDefiningOp() : nullptr;
    if (!Like || isScalarArithmetic(Like))
      return createInstruction(Builder, Pool.Added,
                               Like ? opcodeOf(Like) : Own.Opcode, Own.Result,
                               Operands);
    Operation *Again = Builder.clone(*Like);
    Again->setOperands(Operands);
    Again->setLoc(copyLocation(Own.Source));
    return Again->getResult(0);
  }

  Value buildPhi(const Expression &Own, const LoopView &Loop) {
    BlockArgument Phi = addPhi(
        Loop, Own.Source ? Own.Source : Pool.constant(Own.Result, Own.Bits),
        Pool.Added);
    Value Later = Own.Later;
    if (!Later) {
      OpBuilder Builder(Loop.Back->Terminator);
      APInt One(Own.Result.getIntOrFloatBitWidth(), 1);
      Later = createInstruction(Builder, Pool.Added, Op::OpIAdd, Own.Result,
                                {Phi, Pool.constant(Own.Result, One)});
    }
    Phis.pass(Phi, 1, Later);
    return Phi;
  }

  /// The code after the latch's test now also runs in the last iteration.
  void dropPromises(const Move &Own) {
    for (Node N = Own.Loop.Back->From; N != Own.Last.At;
         N = Flow.incoming(N)[0].From)
      for (Operation &Inst : Flow.ops(N))
        if (!Study.mayRunEarly(&Inst))
          Inst.setLoc(copyLocation(Inst.getResult(0)));
  }

  void addCode(Move &Own) {
    const LoopView &Loop = Own.Loop;
    Block *Header = Flow.block(Loop.Header);
    dropPromises(Own);
    OpBuilder Builder = builderAtStart(*Header);
    Own.Stays = build(Own.Test, Loop, Builder);
    for (auto [Result, Holder] : llvm::zip(Own.Out.Results, Own.Holders))
      if (!Holder) {
        BlockArgument Phi =
            addPhi(Loop, Pool.unused(Result.getType()), copyLocation(Result));
        Phis.pass(Phi, 1, Result);
        Holder = Phi;
      }
    for (Operation *Inst : Own.Out.Invariant)
      Inst->moveBefore(Header->getParentOp());
  }

  LoopStudy Study;
  const FlowGraph &Flow;
  ArgumentAdder Phis;
  ValuePool Pool;
};

} // namespace

DenseSet<Block *> moveTestsToHeaders(FuncOp Function, const Module *Globals) {
  closeLoops(Function, false);
  return Mover(Function, Globals).run();
}

} // namespace structurize
