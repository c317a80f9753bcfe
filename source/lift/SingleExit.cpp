// The single-exit form: mlir::transformCFGToSCF, with what has to be done
// before and after it.

#include "lift/Forms.h"

#include "engine/Engine.h"
#include "engine/graph/Cycles.h"
#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "lift/RegionBuilder.h"
#include "lift/UnifiedExit.h"
#include "meaning/LoopControls.h"
#include "repair/Repair.h"

namespace structurize {
namespace {

/// The driver's time grows with the square of this.
constexpr size_t MaxBlocks = 12000;

/// The cycles that the driver will make into loops.
struct CycleNest {
  bool isEntry(Block *B) const {
    return Numbers.contains(B) && Forest.isEntry(Numbers.at(B));
  }
  /// Whether the innermost cycle of Inner holds B too.
  bool sharesCycle(Block *Inner, Block *B) const {
    return Forest.contains(Forest.innermost(Numbers.at(Inner)), Numbers.at(B));
  }

  CycleForest Forest;
  DenseMap<Block *, Node> Numbers;
};

} // namespace

static Error refuse(FuncOp Function, const Twine &Why) {
  return fail(Fault::Unsupported,
              "its single-exit form " + Why + "; use --form=early-exit",
              labelOf(Function.front()));
}

/// The driver gives the entries of a cycle, and the joins that one branch goes
/// to, a block with all their arguments. It cannot be stopped while it does, so
/// their phi entries are counted beforehand.
static size_t largestMultiplexer(const Digraph &Graph, const BlockTable &Blocks,
                                 const CycleForest &Forest) {
  struct Multiplexer {
    size_t Arguments = 0;
    size_t Edges = 0;
  };
  size_t Largest = 0;
  auto Add = [&](Multiplexer &Own, Node Target, size_t Edges) {
    Own.Arguments += Blocks[Target]->getNumArguments();
    Own.Edges += Edges;
    Largest = std::max(Largest, Own.Arguments * Own.Edges);
  };
  Table<CycleIndex, Multiplexer> OfCycles(Forest.size());
  for (Node N : Graph.nodes()) {
    if (Forest.isEntry(N))
      Add(OfCycles[Forest.innermost(N)], N, Graph.predecessors(N).size());
    Multiplexer OfJoins;
    DenseSet<Node> Seen;
    for (Node To : Graph.successors(N))
      if (!Forest.isEntry(To) && Seen.insert(To).second &&
          !llvm::all_equal(Graph.predecessors(To)))
        Add(OfJoins, To, 1);
  }
  return Largest;
}

/// Without a block between them, each loop would carry the next one's values.
static void separateLoops(const BlockTable &Blocks, const CycleNest &Cycles) {
  for (Block *B : Blocks) {
    auto LeavesForLoop = [&](Block *To) {
      return Cycles.isEntry(To) && !Cycles.sharesCycle(To, B);
    };
    if (llvm::none_of(B->getSuccessors(), LeavesForLoop))
      continue;
    Jumps Edges = getJumps(B->getTerminator());
    for (Jump &Edge : Edges)
      if (LeavesForLoop(Edge.Target))
        Edge = {createForwarder(Edge, Edge.Target), {}};
    setJumps(B->getTerminator(), Edges);
  }
}

/// The driver merges blocks and copies locations, so ops keep each phi's place
/// and id meanwhile. Controls ride on a header's label or terminator.
static void markBlocks(const BlockTable &Blocks, const MergeTable &Hints,
                       const CycleNest &Cycles, ValuePool &Pool) {
  for (Block *B : llvm::drop_begin(Blocks)) {
    OpBuilder Builder = builderAtStart(*B);
    for (BlockArgument Argument : B->getArguments()) {
      if (labelOf(*B) != 0 && !isAdded(Argument.getLoc())) {
        Value Marker = createInstruction(Builder, Argument.getLoc(), Op::OpPhi,
                                         Argument.getType(), Argument);
        Argument.replaceAllUsesExcept(Marker, Marker.getDefiningOp());
      }
      Argument.setLoc(Pool.Added);
    }
  }
  for (const auto &[Header, Hint] : Hints) {
    if (Hint.Control[0] == 0 || (Hint.IsLoop && !Cycles.isEntry(Header)))
      continue;
    OpBuilder Builder = builderAtStart(*Header);
    // The loop of an irreducible cycle goes round for each of its entries.
    const CycleForest &Forest = Cycles.Forest;
    bool IsShared =
        Hint.IsLoop &&
        Forest.header(Forest.innermost(Cycles.Numbers.at(Header))) == NoNode;
    auto Control = Builder.getDenseI32ArrayAttr(SmallVector<int32_t>(
        ArrayRef(IsShared ? withoutAssertions(Hint.Control) : Hint.Control)));
    if (Hint.IsLoop)
      InstOp::create(Builder, Pool.Added, Type(), "LoopMerge", {},
                     {static_cast<int32_t>(Op::OpLoopMerge)}, {}, false)
          ->setAttr(ControlAttribute, Control);
    else if (Header->getNumSuccessors() > 1)
      Header->getTerminator()->setAttr(ControlAttribute, Control);
  }
}

/// An argument that only ever holds one value of the input inherits its
/// decorations.
static Location locationOfCarrier(const FlowGraph &Flow, Node N,
                                  BlockArgument Argument, ValuePool &Pool) {
  Value Carried;
  for (const FlowGraph::Edge &E : Flow.incoming(N)) {
    Value Passed = E.operand(Argument).get();
    if (ValuePool::isUnused(Passed))
      continue;
    if (E.From >= N || (Carried && sourceId(Carried) != sourceId(Passed)))
      return Pool.Added;
    Carried = Passed;
  }
  return Carried ? copyLocation(Carried) : Pool.Added;
}

/// Undoes markBlocks on the flat function.
static void restoreMarks(FuncOp Function, MergeTable &Merges, ValuePool &Pool) {
  FlowGraph Flow(Function);
  ArgumentAdder Phis(Flow);
  SmallVector<MergeInstruction *> Loops;
  SmallVector<std::pair<Operation *, BlockArgument>> Markers;
  for (Node N : Flow.nodes()) {
    Block *B = Flow.block(N);
    if (!Loops.empty() && Loops.back()->Merge == B)
      Loops.pop_back();
    if (auto Own = Merges.find(B); Own != Merges.end() && Own->second.IsLoop)
      Loops.push_back(&Own->second);
    for (BlockArgument Argument : Flow.arguments(N))
      Argument.setLoc(locationOfCarrier(Flow, N, Argument, Pool));
    for (InstOp Marker : llvm::make_early_inc_range(B->getOps<InstOp>())) {
      if (opcodeOf(Marker) == Op::OpLoopMerge) {
        Loops.back()->Control.assign(SmallVector<uint32_t>(
            Marker->getAttrOfType<mlir::DenseI32ArrayAttr>(ControlAttribute)
                .asArrayRef()));
        Marker.erase();
      } else if (opcodeOf(Marker) == Op::OpPhi) {
        Markers.emplace_back(
            Marker, Phis.add(N, Marker.getResult().getType(), Marker.getLoc()));
        Value Input = Marker->getOperand(0);
        auto Own = dyn_cast<BlockArgument>(Input);
        for (auto [Index, E] : llvm::enumerate(Flow.incoming(N)))
          Phis.pass(Markers.back().second, Index,
                    Own && Own.getOwner() == B ? E.operand(Own).get() : Input);
      }
    }
  }
  Phis.commit();
  for (auto [Marker, Phi] : Markers) {
    Marker->getResult(0).replaceAllUsesWith(Phi);
    Marker->erase();
  }
}

Error liftSingleExit(Lifting &Own) {
  FuncOp Function = Own.Function;
  SpirvTarget &Target = Own.Target;
  unsigned MaxDepth = Own.Options.Rules.MaxDepth;
  if (Own.Blocks.size() > MaxBlocks)
    return refuse(Function, "is limited to " + Twine(MaxBlocks) + " blocks");

  if (Error E = Own.answer(findDoubtsOfCycles(Own.Input, Own.Options.Rules)))
    return E;
  CycleNest Cycles{{Own.Input.Graph, MaxDepth}, numbersOf(Own.Blocks)};
  if (largestMultiplexer(Own.Input.Graph, Own.Blocks, Cycles.Forest) >
      RegionBuilder::MaxPhiEntries)
    return refuse(Function, RegionBuilder::tooManyPhiEntries());

  // The driver passes each value that leaves a loop through phis, of any type.
  FlowGraph Flow(Function);
  if (Error E = recomputeValues(Function, Flow, [&](Value, Node From, Node To) {
        return !Cycles.sharesCycle(Flow.block(From), Flow.block(To));
      }))
    return E;
  markBlocks(Own.Blocks, Target.Hints, Cycles, Target.Pool);
  separateLoops(Own.Blocks, Cycles);

  UnifiedExit Exit(Target);
  mlir::DominanceInfo Dominance;
  RegionBuilder Builder(Exit.model(), Target, Dominance, MaxDepth);
  if (failed(mlir::transformCFGToSCF(Function.getBody(), Builder, Dominance)))
    return Builder.refusal().empty()
               ? fail(Fault::Internal, "MLIR's driver refused the function")
               : refuse(Function, Builder.refusal());
  Builder.finish();
  openRegions(Function);
  Target.Merges = flattenRegions(Function);
  Exit.expand();
  restoreMarks(Function, Target.Merges, Target.Pool);
  return Error::success();
}

void passBackEdgeValuesThroughContinue(FuncOp Function) {
  FlowGraph Flow(Function);
  ArgumentAdder Arguments(Flow);
  for (ConstructOpInterface Loop : constructsOf(Flow)) {
    if (!Loop.isLoop())
      continue;
    Node Continue = Flow.nodeOf(Loop.getContinue());
    for (OpOperand &Use :
         Loop.getContinue()->getTerminator()->getOpOperands()) {
      if (!Use.get().getDefiningOp<ConstructOpInterface>())
        continue;
      BlockArgument Passed =
          Arguments.add(Continue, Use.get().getType(), copyLocation(Use.get()));
      for (size_t Index : llvm::seq(Flow.incoming(Continue).size()))
        Arguments.pass(Passed, Index, Use.get());
      Use.set(Passed);
    }
  }
  Arguments.commit();
}

} // namespace structurize
