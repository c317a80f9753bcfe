// Sends edges straight to where a later test would send them, and structures
// the function again. The work is done on a copy, which takes the function's
// place only if it is no worse.
//
// In a structured function, the lanes that run an operation together are those
// that reach it in the same iterations of its loops, and by the same label of a
// case. So a loop with an operation that is sensitive to this keeps its header,
// its continue target and its merge block, and no such operation may get into
// another loop or a case with several ways in.

#include "ir/Instructions.h"
#include "meaning/LoopControls.h"
#include "passes/Reroute.h"
#include "passes/Transforms.h"

#include "llvm/ADT/ScopeExit.h"

namespace structurize {
namespace {

/// What is around an operation that can keep its lanes apart.
struct Surroundings {
  unsigned Loops = 0;
  unsigned SharedCases = 0;
};

} // namespace

static DenseMap<Operation *, Surroundings>
surroundingsOfSensitive(const FlowGraph &Flow) {
  DenseMap<Node, Node> EntryOf;
  BitVector HeadsLoop(Flow.size());
  for (ConstructOpInterface Own : constructsOf(Flow)) {
    EntryOf[Flow.nodeOf(Own.getMerge())] = Flow.nodeOf(Own.getEntry());
    HeadsLoop[Flow.nodeOf(Own.getHeader())] = Own.isLoop();
  }
  DenseMap<Operation *, Surroundings> Found;
  Table<Node, Surroundings> Around(Flow.size());
  for (Node N : Flow.nodes()) {
    if (auto Entry = EntryOf.find(N); Entry != EntryOf.end()) {
      Around[N] = Around[Entry->second];
    } else if (N != 0 && Flow.isReachable(N)) {
      Node Above = Flow.dominators().parent(N);
      Around[N] = Around[Above];
      Around[N].Loops += HeadsLoop[N] ? 1 : 0;
      bool IsCase =
          llvm::any_of(Flow.incoming(N), [](const FlowGraph::Edge &E) {
            return isa_and_nonnull<spirv::SwitchOp>(E.Terminator);
          });
      Around[N].SharedCases += IsCase && Flow.incoming(N).size() > 1 ? 1 : 0;
    }
    if (Flow.isReachable(N))
      forEachSensitive(Flow, N,
                       [&](Operation *Inst) { Found[Inst] = Around[N]; });
  }
  return Found;
}

static bool keepsLanes(const FlowGraph &Old, const FlowGraph &New,
                       const mlir::IRMapping &Copies) {
  DenseMap<Operation *, Surroundings> After = surroundingsOfSensitive(New);
  return llvm::all_of(surroundingsOfSensitive(Old), [&](const auto &Before) {
    auto Own = After.find(Copies.lookup(Before.first));
    return Own == After.end() ||
           (Own->second.Loops == Before.second.Loops &&
            Own->second.SharedCases <= Before.second.SharedCases);
  });
}

/// Skipping the header of a loop that stays would only turn the loop round. So
/// the threads are found twice: first to see which loops they do away with.
static Threads chooseThreads(FuncOp Function, const FlowGraph &Flow,
                             const MergeTable &Hints) {
  Table<Node, Node> NextSensitive = findNextSensitive(Flow);
  ThreadLimits Limits;
  Limits.Fixed.resize(Flow.size());
  for (const auto &[Header, Own] : Hints)
    if (Own.IsLoop &&
        NextSensitive[Flow.nodeOf(Header)] < Flow.nodeOf(Own.Merge))
      for (Block *Named : {Header, Own.Continue, Own.Merge})
        Limits.Fixed.set(Flow.nodeOf(Named));
  Threads First = findThreads(Function, Flow, Limits);
  if (!First.IsComplete)
    return First;
  for (const auto &[Start, Whole] : First.Found)
    Whole.forEachLanding(
        [&](const Thread &Own) { Limits.Spent.insert_range(Own.Skipped); });
  for (const auto &[Header, Own] : Hints)
    if (Own.IsLoop && First.Reached[Flow.nodeOf(Header)])
      Limits.Staying[Flow.nodeOf(Header)] = Flow.nodeOf(Own.Merge);
  return findThreads(Function, Flow, Limits);
}

/// A construct that a thread crosses is chosen anew. The control of a loop that
/// goes passes to the block that its first edge lands at.
static void loosenHints(const FlowGraph &Flow, const Threads &Chosen,
                        MergeTable &Hints) {
  DenseSet<Block *> Skipped;
  SmallVector<std::pair<Block *, Control>> Heirs;
  for (const auto &[Start, Whole] : Chosen.Found)
    Whole.forEachLanding([&](const Thread &Own) {
      for (Node N : Own.Skipped) {
        Skipped.insert(Flow.block(N));
        auto Hint = Hints.find(Flow.block(N));
        if (Hint != Hints.end() && Hint->second.IsLoop && Start->From < N &&
            !Chosen.Reached[N] && Hint->second.Control[0] != 0)
          Heirs.emplace_back(Flow.block(Own.Lands), Hint->second.Control);
      }
    });
  for (auto &[Header, Own] : Hints) {
    if (Own.IsLoop && Skipped.contains(Header))
      Own.Control = withoutAssertions(Own.Control);
    Own.NamesBlocks &= !Skipped.contains(Header) &&
                       !Skipped.contains(Own.Merge) &&
                       !Skipped.contains(Own.Continue);
  }
  for (auto &[Heir, Inherited] : Heirs)
    if (MergeInstruction &Own = Hints[Heir];
        !Own.IsLoop && Own.Control[0] == 0) {
      Own.IsLoop = true;
      Own.NamesBlocks = false;
      Own.Control = withoutAssertions(Inherited);
    }
}

static void warnOfBudget(const PassContext &Context) {
  Context.Warnings.push_back({"--thread-jumps has used up its budget, and "
                              "leaves this function as it is"});
}

/// False if the copy is of no use.
static Expected<bool> threadCopy(FuncOp Copy, const PassContext &Context) {
  MergeTable Hints = flattenRegions(Copy);
  FlowGraph Flow(Copy, FlowGraph::Form::Flat);
  Threads Chosen = chooseThreads(Copy, Flow, Hints);
  if (Chosen.IsComplete && Chosen.Found.empty())
    return false;
  loosenHints(Flow, Chosen, Hints);
  if (!Chosen.IsComplete || !reroute(Copy, Flow, Chosen)) {
    warnOfBudget(Context);
    return false;
  }
  // An option that settles a doubt is about the input, and not about this
  // graph.
  LiftOptions Options = Context.Options;
  Options.Rules.BreakPathsAreKnown = false;
  std::vector<Remark> Doubts;
  PassContext Trial{Options, Doubts, Context.Globals, false,
                    Context.HasManyPhis};
  bool Lifts = true;
  if (Error E = llvm::handleErrors(Trial.lift(Copy, std::move(Hints)),
                                   [&](std::unique_ptr<Failure> Why) {
                                     Lifts = false;
                                     return Why->Kind == Fault::Unsupported
                                                ? Error::success()
                                                : Error(std::move(Why));
                                   }))
    return E;
  return Lifts && Doubts.empty();
}

Error threadJumps(FuncOp Function, const PassContext &Context) {
  FlowGraph Old(Function);
  Threads Before = findThreads(Function, Old, ThreadLimits());
  if (!Before.IsComplete)
    warnOfBudget(Context);
  if (!Before.IsComplete || Before.Found.empty())
    return Error::success();
  mlir::IRMapping Copies;
  auto Copy = cast<FuncOp>(Function->clone(Copies));
  llvm::scope_exit Erase([&] { eraseFromInside(Copy); });
  Expected<bool> IsThreaded = threadCopy(Copy, Context);
  if (!IsThreaded || !*IsThreaded)
    return IsThreaded.takeError();
  eraseDeadArithmetic(Copy, Context.Globals);
  FlowGraph New(Copy);
  Threads After = findThreads(Copy, New, ThreadLimits());
  if (After.IsComplete && After.Tests <= Before.Tests &&
      keepsLanes(Old, New, Copies)) {
    Region Spare;
    Spare.takeBody(Function.getBody());
    Function.getBody().takeBody(Copy.getBody());
    Copy.getBody().takeBody(Spare);
  }
  return Error::success();
}

} // namespace structurize
