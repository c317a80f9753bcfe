// The pass --thread-jumps. It sends each edge that decides a later test
// straight to where that test would send it, and lifts the function again. That
// removes flags, and the dispatch loop of an emulator:
//
//   done = false;                          if (c)
//   if (c) { f(); done = true; }    =>       f();
//   if (!done) g();                        else
//                                            g();
//
// analysis/ThreadableEdges.cpp finds the edges, and Reroute.cpp redirects them.
// Each lane still runs the same effects in the same order, but two things can
// get worse. The new graph may need more flags to be structured than the old
// one had, and lanes may run an operation in other groups. Both show only after
// lifting, so the work is done on a copy, which replaces the function if
// neither has happened.
//
// In a structured function, lanes run an operation together if they reach it in
// the same iteration of each loop around it, and through the same label of each
// case around it. So a loop with a sensitive operation (see TransformUtils.h)
// keeps its header, its continue target and its merge block. And no sensitive
// operation may move into or out of a loop, or into a case with several ways
// in.

#include "passes/Reroute.h"
#include "passes/TransformUtils.h"
#include "passes/Transforms.h"
#include "spirv/meaning/LoopControls.h"
#include "target/spirv/ir/Instructions.h"

#include "llvm/ADT/ScopeExit.h"

namespace structurize {
namespace {

/// Counts the constructs around an operation that can split its lanes into
/// groups which the branch conditions alone do not determine.
struct LaneNesting {
  unsigned Loops = 0;
  /// Cases with several ways in, by labels or by falling through.
  unsigned SharedCases = 0;
};

} // namespace

static DenseMap<Operation *, LaneNesting>
findNestingOfSensitiveOps(const FlowGraph &Flow) {
  DenseMap<Node, Node> EntryOf;
  BitVector HeadsLoop(Flow.size());
  for (ConstructOpInterface Construct : constructsOf(Flow)) {
    EntryOf[Flow.nodeOf(Construct.getMerge())] =
        Flow.nodeOf(Construct.getEntry());
    HeadsLoop[Flow.nodeOf(Construct.getHeader())] = Construct.isLoop();
  }
  DenseMap<Operation *, LaneNesting> NestingOfOp;
  Table<Node, LaneNesting> NestingAt(Flow.size());
  for (Node N : Flow.nodes()) {
    if (auto Entry = EntryOf.find(N); Entry != EntryOf.end()) {
      NestingAt[N] = NestingAt[Entry->second];
    } else if (N != 0 && Flow.isReachable(N)) {
      Node Dominator = Flow.dominators().parent(N);
      NestingAt[N] = NestingAt[Dominator];
      NestingAt[N].Loops += HeadsLoop[N] ? 1 : 0;
      bool IsCase =
          llvm::any_of(Flow.incoming(N), [](const FlowGraph::Edge &E) {
            return isa_and_nonnull<spirv::SwitchOp>(E.Terminator);
          });
      NestingAt[N].SharedCases += IsCase && Flow.incoming(N).size() > 1 ? 1 : 0;
    }
    if (Flow.isReachable(N))
      forEachSensitive(
          Flow, N, [&](Operation *Inst) { NestingOfOp[Inst] = NestingAt[N]; });
  }
  return NestingOfOp;
}

static bool keepsLaneGroups(const FlowGraph &Old, const FlowGraph &New,
                            const mlir::IRMapping &Copies) {
  DenseMap<Operation *, LaneNesting> After = findNestingOfSensitiveOps(New);
  return llvm::all_of(findNestingOfSensitiveOps(Old), [&](const auto &Before) {
    auto It = After.find(Copies.lookup(Before.first));
    return It == After.end() ||
           (It->second.Loops == Before.second.Loops &&
            It->second.SharedCases <= Before.second.SharedCases);
  });
}

/// Skipping the header of a loop that stays would only rotate that loop. So the
/// analysis runs twice: the first run shows which loops threading does away
/// with, and the second may skip the header of any other only to leave it.
static ThreadableEdges chooseEdgesToThread(FuncOp Function,
                                           const FlowGraph &Flow,
                                           const MergeTable &Hints) {
  Table<Node, Node> NextSensitive = findNextSensitive(Flow);
  ThreadingLimits Limits;
  Limits.Unskippable.resize(Flow.size());
  for (const auto &[Header, Hint] : Hints)
    if (Hint.IsLoop &&
        NextSensitive[Flow.nodeOf(Header)] < Flow.nodeOf(Hint.Merge))
      for (Block *Named : {Header, Hint.Continue, Hint.Merge})
        Limits.Unskippable.set(Flow.nodeOf(Named));
  ThreadableEdges First = findThreadableEdges(Function, Flow, Limits);
  if (!First.IsComplete)
    return First;
  for (const auto &[Start, Path] : First.Paths)
    Path.forEachStraightPath([&](const ThreadedPath &Straight) {
      Limits.EagerlySkipped.insert_range(Straight.SkippedNodes);
    });
  for (const auto &[Header, Hint] : Hints)
    if (Hint.IsLoop && First.Reachable[Flow.nodeOf(Header)])
      Limits.KeptLoops[Flow.nodeOf(Header)] = Flow.nodeOf(Hint.Merge);
  return findThreadableEdges(Function, Flow, Limits);
}

/// A construct whose header, merge block or continue target is skipped no
/// longer binds lifting, which chooses its blocks anew. A loop whose header is
/// skipped loses its assertions, since its iterations change. If a loop goes
/// away, the block at which its entry edge now ends takes over the controls
/// that assert nothing, such as Unroll.
static void loosenHints(const FlowGraph &Flow, const ThreadableEdges &Chosen,
                        MergeTable &Hints) {
  DenseSet<Block *> Skipped;
  SmallVector<std::pair<Block *, ControlOperands>> MovedControls;
  for (const auto &[Start, Path] : Chosen.Paths)
    Path.forEachStraightPath([&](const ThreadedPath &Straight) {
      for (Node N : Straight.SkippedNodes) {
        Skipped.insert(Flow.block(N));
        auto Hint = Hints.find(Flow.block(N));
        if (Hint != Hints.end() && Hint->second.IsLoop && Start->From < N &&
            !Chosen.Reachable[N] && Hint->second.Control[0] != 0)
          MovedControls.emplace_back(Flow.block(Straight.Target),
                                     Hint->second.Control);
      }
    });
  for (auto &[Header, Hint] : Hints) {
    if (Hint.IsLoop && Skipped.contains(Header))
      Hint.Control = withoutAssertions(Hint.Control);
    Hint.NamesBlocks &= !Skipped.contains(Header) &&
                        !Skipped.contains(Hint.Merge) &&
                        !Skipped.contains(Hint.Continue);
  }
  for (auto &[NewHeader, MovedControl] : MovedControls)
    if (MergeInstruction &Hint = Hints[NewHeader];
        !Hint.IsLoop && Hint.Control[0] == 0) {
      Hint.IsLoop = true;
      Hint.NamesBlocks = false;
      Hint.Control = withoutAssertions(MovedControl);
    }
}

static void warnOfBudget(const PassContext &Context) {
  Context.Warnings.push_back({"--thread-jumps has used up its budget, and "
                              "leaves this function as it is"});
}

/// Threads Copy and lifts it again. Returns false if there was nothing to
/// thread, if a budget ran out, or if lifting refused the result or warned
/// about it.
static Expected<bool> threadCopy(FuncOp Copy, const PassContext &Context) {
  MergeTable Hints = flattenRegions(Copy);
  FlowGraph Flow(Copy, FlowGraph::FormHint::Flat);
  ThreadableEdges Chosen = chooseEdgesToThread(Copy, Flow, Hints);
  if (Chosen.IsComplete && Chosen.Paths.empty())
    return false;
  loosenHints(Flow, Chosen, Hints);
  if (!Chosen.IsComplete || !reroute(Copy, Flow, Chosen)) {
    warnOfBudget(Context);
    return false;
  }
  // With --loop-exits the user says where the break paths of the input belong.
  // That says nothing of the ones that threading makes, so those stay in doubt.
  LiftOptions Options = Context.Options;
  Options.Rules.BreakPathsAreSpecified = false;
  std::vector<Remark> Doubts;
  PassContext Trial{Options, Doubts, Context.Globals, /*Reports=*/false,
                    Context.HasManyPhis};
  bool IsLifted = true;
  if (Error E = llvm::handleErrors(Trial.lift(Copy, std::move(Hints)),
                                   [&](std::unique_ptr<Failure> Cause) {
                                     IsLifted = false;
                                     return Cause->Kind == Fault::Unsupported
                                                ? Error::success()
                                                : Error(std::move(Cause));
                                   }))
    return E;
  return IsLifted && Doubts.empty();
}

Error threadJumps(FuncOp Function, const PassContext &Context) {
  FlowGraph Old(Function);
  ThreadableEdges Before =
      findThreadableEdges(Function, Old, ThreadingLimits());
  if (!Before.IsComplete)
    warnOfBudget(Context);
  if (!Before.IsComplete || Before.Paths.empty())
    return Error::success();
  mlir::IRMapping Copies;
  auto Copy = cast<FuncOp>(Function->clone(Copies));
  llvm::scope_exit Erase([&] { eraseFromInside(Copy); });
  Expected<bool> IsThreaded = threadCopy(Copy, Context);
  if (!IsThreaded || !*IsThreaded)
    return IsThreaded.takeError();
  eraseDeadArithmetic(Copy, Context.Globals);
  FlowGraph New(Copy);
  ThreadableEdges After = findThreadableEdges(Copy, New, ThreadingLimits());
  // The tests that could still be saved are a measure of the flags in a
  // function.
  if (After.IsComplete && After.SavedTests <= Before.SavedTests &&
      keepsLaneGroups(Old, New, Copies)) {
    Region Spare;
    Spare.takeBody(Function.getBody());
    Function.getBody().takeBody(Copy.getBody());
    Copy.getBody().takeBody(Spare);
  }
  return Error::success();
}

} // namespace structurize
