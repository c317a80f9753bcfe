// Upstream's driver, with what has to be done before and after it.

#include "lift/Forms.h"

#include "graph/Cycles.h"
#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "lift/Reducible.h"
#include "lift/RegionBuilder.h"
#include "lift/UnifiedExit.h"
#include "plan/Placement.h"
#include "repair/Repair.h"

namespace structurize {
namespace {

/// The driver's time grows with the square of this.
constexpr size_t MaxBlocks = 12000;

/// The cycles that the driver will make into loops.
struct CycleNest {
  Tree Nest;
  DenseMap<Block *, Node> Innermost;
  DenseSet<Block *> Entries;
  bool IsReducible = true;
};

} // namespace

static Error refuse(FuncOp Function, const Twine &Why) {
  return fail(Fault::Unsupported,
              "its single-exit form " + Why + "; use --form=early-exit",
              labelOf(Function.front()));
}

static CycleNest findCycles(const NumberedFunction &Numbered, unsigned MaxDepth,
                            std::vector<Remark> &Warnings) {
  CycleNest Found;
  Found.Nest.addRoot(0);
  Node Count = 0;
  forEachCycle(Numbered.Input.Graph, [&](const Cycle &Own) {
    Found.Nest.add(++Count,
                   Found.Innermost.lookup(Numbered.Blocks[Own.Nodes[0]]));
    for (Node N : Own.Nodes)
      Found.Innermost[Numbered.Blocks[N]] = Count;
    for (Node N : Own.Entries)
      Found.Entries.insert(Numbered.Blocks[N]);
    Found.IsReducible &= Own.Entries.size() == 1;
    if (Own.Entries.size() > 1 && Own.IrreducibleDepth == 0)
      warnAboutCycle(Numbered, Own.Nodes, true, Warnings);
    return Own.Depth < MaxDepth;
  });
  return Found;
}

/// Without a block between them, each loop would carry the next one's values.
static void separateLoops(const NumberedFunction &Numbered,
                          const CycleNest &Cycles) {
  for (Block *B : Numbered.Blocks) {
    auto LeavesForLoop = [&](Block *To) {
      return Cycles.Entries.contains(To) &&
             !Cycles.Nest.encloses(Cycles.Innermost.lookup(To),
                                   Cycles.Innermost.lookup(B));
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
static void markBlocks(const NumberedFunction &Numbered,
                       const MergeTable &Hints, const CycleNest &Cycles,
                       ValuePool &Pool) {
  for (Block *B : llvm::drop_begin(Numbered.Blocks)) {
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
    if (Hint.Control[0] == 0 ||
        (Hint.IsLoop && !Cycles.Entries.contains(Header)))
      continue;
    OpBuilder Builder = builderAtStart(*Header);
    auto Control = Builder.getDenseI32ArrayAttr(
        SmallVector<int32_t>(ArrayRef(Hint.Control)));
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
  for (Node N : llvm::seq(Flow.size())) {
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

Expected<MergeTable> liftSingleExit(FuncOp Function, MergeTable &Hints,
                                    ValuePool &Pool, const LiftOptions &Options,
                                    std::vector<Remark> &Warnings) {
  for (auto &[Header, Hint] : Hints)
    Hint.NamesBlocks = false;
  NumberedFunction Numbered = normalize(Function, Hints);
  if (Numbered.Blocks.size() > MaxBlocks)
    return refuse(Function, "is limited to " + Twine(MaxBlocks) + " blocks");
  CycleNest Cycles = findCycles(Numbered, Options.Rules.MaxDepth, Warnings);
  if (Cycles.IsReducible)
    warnAboutBreakPaths(Numbered,
                        placeBlocks(Numbered.Input, Policy()).Ambiguous, false,
                        Warnings);

  // The driver passes each value that leaves a loop through phis, of any type.
  FlowGraph Flow(Function);
  if (Error E = recomputeValues(Function, Flow, [&](Node From, Node To) {
        return !Cycles.Nest.encloses(Cycles.Innermost.lookup(Flow.block(From)),
                                     Cycles.Innermost.lookup(Flow.block(To)));
      }))
    return E;
  markBlocks(Numbered, Hints, Cycles, Pool);
  separateLoops(Numbered, Cycles);
  Options.report("normalize", Function);

  UnifiedExit Exit(Function, Pool);
  mlir::DominanceInfo Dominance;
  RegionBuilder Builder(Exit.model(), Pool, Dominance, Options.Rules.MaxDepth);
  if (failed(mlir::transformCFGToSCF(Function.getBody(), Builder, Dominance)))
    return Builder.refusal().empty()
               ? fail(Fault::Internal, "MLIR's driver refused the function")
               : refuse(Function, Builder.refusal());
  Builder.finish();
  openRegions(Function);
  MergeTable Merges = flattenRegions(Function);
  Exit.expand(Merges);
  restoreMarks(Function, Merges, Pool);

  return Merges;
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
