// A loop of scf has one way out, and the plan puts it after the last block that
// can leave the loop. For a while loop with a break, the whole body would then
// be nested under the test, in the first region of the scf.while. To keep the
// test at the top, we make each break go round once more, and skip the test:
//
//      while (test) {              while (going && test) {
//        if (c) break;      =>       if (c) going = false;
//        rest                        else rest
//      }                           }
//
// That takes two edge multiplexers. The first becomes the loop's only exit
// block, and branches to the old ones. The second becomes the loop's header,
// and branches on `going` to the old header or to that exit. Each lane still
// runs the same code in the same order, since the extra iteration holds none.

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"
#include "lift/EdgeMultiplexer.h"
#include "target/scf/ScfSteps.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

/// A loop is left as it is if it has more exiting blocks or exit blocks than
/// this, or more values that are used after it. Each rerouted edge passes all
/// those values, so the number of operands could otherwise be quadratic.
constexpr size_t MaxExits = 16;
constexpr size_t MaxCarriedValues = 64;
/// A test of more blocks than this is more likely to be the loop's body.
constexpr size_t MaxTestBlocks = 16;

/// Reroutes the breaks of one natural loop. Flow does not know the blocks that
/// this adds, and takes them to be outside every loop. That is right for the
/// loops still to come, provided that outer loops are rerouted first.
class BreakRerouter {
public:
  BreakRerouter(ScfTarget &Target, const RegionGraph &Flow,
                const Tree &Dominators, const Cycle &Loop)
      : Target(Target), Flow(Flow), Dominators(Dominators), Loop(Loop),
        Header(Flow.Blocks[Loop.Entries.front()]) {}

  void run() {
    findTests();
    if (TestBlocks.empty())
      return;
    for (Node N : Loop.Nodes)
      for (Block *To : Flow.Blocks[N]->getSuccessors())
        if (!isInside(To)) {
          ExitingBlocks.insert(Flow.Blocks[N]);
          ExitBlocks.insert(To);
        }
    if (ExitingBlocks.size() > MaxExits || ExitBlocks.size() > MaxExits ||
        llvm::all_of(ExitingBlocks,
                     [&](Block *B) { return TestBlocks.contains(B); }))
      return;
    findLiveOutValues();
    if (LiveOutValues.size() <= MaxCarriedValues)
      reroute();
  }

private:
  bool isInside(Node N) const { return llvm::binary_search(Loop.Nodes, N); }
  bool isInside(Block *B) const { return isInside(Flow.nodeOf(B)); }

  /// Returns whether B only computes the condition of its branch: it writes no
  /// memory, and its values have no other use.
  static bool onlyComputesCondition(Block *B) {
    auto IsUsedElsewhere = [&](OpOperand &Use) {
      return Use.getOwner()->getBlock() != B ||
             (Use.getOwner() == &B->back() &&
              (Use.getOperandNumber() != 0 || isa<cf::BranchOp>(B->back())));
    };
    return llvm::all_of(B->without_terminator(), [&](Operation &Inst) {
      return llvm::none_of(Inst.getUses(), IsUsedElsewhere) &&
             (isMemoryEffectFree(&Inst) ||
              mlir::hasSingleEffect<mlir::MemoryEffects::Read>(&Inst));
    });
  }

  /// Finds the blocks that make up the test at the loop's top, if it has one.
  /// Visits blocks in topological order from the header, until their edges lead
  /// to just one block outside the loop and one inside, where the body starts.
  /// It then goes on in the same way through the further parts of a condition
  /// such as `a && b`, whose blocks must do nothing but test.
  void findTests() {
    // Frontier and Outside are the successors of the visited blocks that are
    // inside the loop and still to be visited, and those outside it.
    llvm::SmallSetVector<Block *, 4> Visited, Frontier, Outside;
    Frontier.insert(Header);
    auto IsReady = [&](Block *B) {
      return B == Header ||
             llvm::all_of(B->getPredecessors(),
                          [&](Block *From) { return Visited.contains(From); });
    };
    for (bool HasNewExit = false; Visited.size() < MaxTestBlocks;) {
      const auto *It = llvm::find_if(Frontier, IsReady);
      if (It == Frontier.end() ||
          (!TestBlocks.empty() && !onlyComputesCondition(*It)))
        return;
      Visited.insert(*It);
      Frontier.erase(It);
      for (Block *To : Visited.back()->getSuccessors()) {
        HasNewExit |= !isInside(To);
        (isInside(To) ? Frontier : Outside).insert(To);
      }
      if (Frontier.contains(Header) || Frontier.size() > MaxTestBlocks ||
          Outside.size() > 1)
        return;
      if (Frontier.size() == 1 && std::exchange(HasNewExit, false))
        TestBlocks.insert_range(Visited);
    }
  }

  bool isAfterLoop(OpOperand &Use) const {
    return !isInside(Flow.nodeOf(Use.getOwner()));
  }

  void findLiveOutValues() {
    for (Node N : Loop.Nodes)
      forEachValue(*Flow.Blocks[N], [&](Value V) {
        if (llvm::any_of(V.getUses(),
                         [&](OpOperand &Use) { return isAfterLoop(Use); }))
          LiveOutValues.push_back(V);
      });
  }

  void reroute() {
    SlotTable ExitSlots(Target), TopSlots(Target);
    EdgeMultiplexer ExitMultiplexer(Target, ExitSlots,
                                    ExitBlocks.getArrayRef());
    Block *CommonExit = ExitMultiplexer.entry();
    // The exit is also reached from the top, which the loop's values do not
    // dominate. So they are passed to it as arguments.
    for (Value V : LiveOutValues)
      V.replaceUsesWithIf(CommonExit->addArgument(V.getType(), V.getLoc()),
                          [&](OpOperand &Use) { return isAfterLoop(Use); });
    llvm::SetVector<Block *> Sources(Header->pred_begin(), Header->pred_end());
    Sources.insert_range(ExitingBlocks);
    EdgeMultiplexer TopMultiplexer(Target, TopSlots, {Header, CommonExit});
    if (mlir::NamedAttrList Attributes = Target.LoopAttributes.lookup(Header);
        Target.LoopAttributes.erase(Header))
      Target.LoopAttributes[TopMultiplexer.entry()] = std::move(Attributes);

    for (Block *From : Sources) {
      Jumps Edges = Target.getJumps(&From->back());
      for (Jump &Edge : Edges) {
        if (Edge.Target == Header) {
          Edge = TopMultiplexer.route(Edge);
        } else if (isInside(From) && !isInside(Edge.Target)) {
          Edge = ExitMultiplexer.route(Edge);
          for (Value V : LiveOutValues)
            Edge.Arguments.push_back(valueAt(From, V));
          if (!TestBlocks.contains(From))
            Edge = TopMultiplexer.route(Edge);
        }
      }
      Target.setJumps(&From->back(), Edges);
    }
  }

  /// Returns V if it is available at the end of B. If not, no use after the
  /// loop can have been reached from B without defining V again.
  Value valueAt(Block *B, Value V) {
    return Dominators.encloses(Flow.nodeOf(V.getParentBlock()), Flow.nodeOf(B))
               ? V
               : Target.unused(V.getType());
  }

  ScfTarget &Target;
  const RegionGraph &Flow;
  const Tree &Dominators;
  const Cycle &Loop;
  Block *Header;
  llvm::SmallPtrSet<Block *, 4> TestBlocks;
  /// The values of the loop that are used after it.
  SmallVector<Value> LiveOutValues;
  llvm::SetVector<Block *> ExitingBlocks;
  llvm::SetVector<Block *> ExitBlocks;
};

} // namespace

void leaveLoopsAtTheirTests(ScfTarget &Target, const engine::Policy &Rules,
                            const CalleeTable &Callees) {
  RegionGraph Flow(Target.Glue.Body);
  Tree Dominators = dominatorTree(Flow.Graph);
  NodeSet DominatesSensitive(Flow.Graph.size());
  for (Node N : Flow.Graph.nodes())
    if (Callees.containsSensitiveOp(*Flow.Blocks[N]))
      for (Node Above = N; Above != NoNode && !DominatesSensitive[Above];
           Above = Dominators.parent(Above))
        DominatesSensitive[Above] = true;
  // ScfSteps.h says why deep loops, and those that dominate a sensitive op, are
  // skipped.
  forEachCycle(Flow.Graph, [&](const Cycle &Loop) {
    if (Loop.Depth + 1 >= Rules.maxFlatLoopDepth() ||
        Loop.IrreducibleDepth >= Rules.MaxIrreducibleDepth)
      return false;
    if (!Loop.isIrreducible() && !DominatesSensitive[Loop.Entries[0]])
      BreakRerouter(Target, Flow, Dominators, Loop).run();
    return true;
  });
  // Two edges of a branch may now have one target.
  normalizeCfBranches(Target);
}

} // namespace structurize
