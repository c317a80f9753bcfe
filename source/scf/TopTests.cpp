// A loop of scf has one way out, after the last block that can leave. For a
// loop's test to stay at its top, a break has to go round once more:
//
//      while (test) {              while (going && test) {
//        if (c) break;      =>       if (c) going = false;
//        rest                        else rest
//      }                           }

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"
#include "scf/Junction.h"
#include "scf/Steps.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

/// Each edge to the top passes all the values that are used after the loop, so
/// past these the operands could outgrow the graph.
constexpr size_t MostLeavingBlocks = 16;
constexpr size_t MostCarriedValues = 64;
/// A longer test is more likely the loop's work.
constexpr size_t MostTestBlocks = 16;

/// Takes outer loops first, so that no added block is in a loop still to come.
class TopTestKeeper {
public:
  TopTestKeeper(ScfTarget &Target, const RegionGraph &Flow,
                const Tree &Dominators, const Cycle &Loop)
      : Target(Target), Flow(Flow), Dominators(Dominators), Loop(Loop),
        Header(Flow.Blocks[Loop.Entries.front()]) {}

  void run() {
    findTests();
    if (Tests.empty())
      return;
    for (Node N : Loop.Nodes)
      for (Block *To : Flow.Blocks[N]->getSuccessors())
        if (!isInside(To)) {
          Leaving.insert(Flow.Blocks[N]);
          Exits.insert(To);
        }
    if (Leaving.size() > MostLeavingBlocks ||
        Exits.size() > MostLeavingBlocks ||
        llvm::all_of(Leaving, [&](Block *Own) { return Tests.contains(Own); }))
      return;
    findCarried();
    if (Carried.size() <= MostCarriedValues)
      reroute();
  }

private:
  bool isInside(Node N) const { return llvm::binary_search(Loop.Nodes, N); }
  bool isInside(Block *Own) const { return isInside(Flow.nodeOf(Own)); }

  /// Whether the block does nothing but work out its condition.
  static bool onlyTests(Block *Own) {
    auto IsLater = [&](OpOperand &Use) {
      return Use.getOwner()->getBlock() != Own ||
             (Use.getOwner() == &Own->back() &&
              (Use.getOperandNumber() != 0 || isa<cf::BranchOp>(Own->back())));
    };
    return llvm::all_of(Own->without_terminator(), [&](Operation &Inst) {
      return llvm::none_of(Inst.getUses(), IsLater) &&
             (isMemoryEffectFree(&Inst) ||
              mlir::hasSingleEffect<mlir::MemoryEffects::Read>(&Inst));
    });
  }

  /// Takes blocks from the header on, until their edges lead to one place
  /// outside and one inside, where the body starts. Goes on from there through
  /// the further parts of a condition such as `a && b`.
  void findTests() {
    llvm::SmallSetVector<Block *, 4> Taken, Ahead, Left;
    Ahead.insert(Header);
    auto IsReady = [&](Block *Own) {
      return Own == Header ||
             llvm::all_of(Own->getPredecessors(),
                          [&](Block *From) { return Taken.contains(From); });
    };
    for (bool Leaves = false; Taken.size() < MostTestBlocks;) {
      const auto *Found = llvm::find_if(Ahead, IsReady);
      if (Found == Ahead.end() || (!Tests.empty() && !onlyTests(*Found)))
        return;
      Taken.insert(*Found);
      Ahead.erase(Found);
      for (Block *To : Taken.back()->getSuccessors()) {
        Leaves |= !isInside(To);
        (isInside(To) ? Ahead : Left).insert(To);
      }
      if (Ahead.contains(Header) || Ahead.size() > MostTestBlocks ||
          Left.size() > 1)
        return;
      if (Ahead.size() == 1 && std::exchange(Leaves, false))
        Tests.insert_range(Taken);
    }
  }

  bool isAfterLoop(OpOperand &Use) const {
    return !isInside(Flow.nodeOf(Use.getOwner()));
  }

  void findCarried() {
    for (Node N : Loop.Nodes)
      forEachValue(*Flow.Blocks[N], [&](Value V) {
        if (llvm::any_of(V.getUses(),
                         [&](OpOperand &Use) { return isAfterLoop(Use); }))
          Carried.push_back(V);
      });
  }

  void reroute() {
    Junction Sorter(Target, Exits.getArrayRef());
    Block *Landing = Sorter.block();
    for (Value V : Carried)
      V.replaceUsesWithIf(Landing->addArgument(V.getType(), V.getLoc()),
                          [&](OpOperand &Use) { return isAfterLoop(Use); });
    llvm::SetVector<Block *> Sources(Header->pred_begin(), Header->pred_end());
    Sources.insert_range(Leaving);
    Junction Top(Target, {Header, Landing});
    if (mlir::NamedAttrList Noted = Target.LoopAttributes.lookup(Header);
        Target.LoopAttributes.erase(Header))
      Target.LoopAttributes[Top.block()] = std::move(Noted);

    for (Block *From : Sources) {
      Jumps Edges = Target.getJumps(&From->back());
      for (Jump &Edge : Edges) {
        if (Edge.Target == Header) {
          Edge = Top.route(Edge);
        } else if (isInside(From) && !isInside(Edge.Target)) {
          Edge = Sorter.route(Edge);
          for (Value V : Carried)
            Edge.Arguments.push_back(valueAt(From, V));
          if (!Tests.contains(From))
            Edge = Top.route(Edge);
        }
      }
      Target.setJumps(&From->back(), Edges);
    }
  }

  Value valueAt(Block *Own, Value V) {
    return Dominators.encloses(Flow.nodeOf(V.getParentBlock()),
                               Flow.nodeOf(Own))
               ? V
               : Target.unused(V.getType());
  }

  ScfTarget &Target;
  const RegionGraph &Flow;
  const Tree &Dominators;
  const Cycle &Loop;
  Block *Header;
  llvm::SmallPtrSet<Block *, 4> Tests;
  /// The values of the loop that are used after it.
  SmallVector<Value> Carried;
  llvm::SetVector<Block *> Leaving;
  llvm::SetVector<Block *> Exits;
};

} // namespace

void leaveLoopsAtTheirTests(ScfTarget &Target, const engine::Policy &Rules,
                            const CalleeTable &Callees) {
  RegionGraph Flow(Target.Glue.Body);
  Tree Dominators = dominatorTree(Flow.Graph);
  NodeSet DominatesSensitive(Flow.Graph.size());
  for (Node N : Flow.Graph.nodes())
    if (Callees.holdsSensitiveOp(*Flow.Blocks[N]))
      for (Node Above = N; Above != NoNode && !DominatesSensitive[Above];
           Above = Dominators.parent(Above))
        DominatesSensitive[Above] = true;
  forEachCycle(Flow.Graph, [&](const Cycle &Own) {
    if (Own.Depth + 1 >= Rules.maxFlatLoopDepth() ||
        Own.IrreducibleDepth >= Rules.MaxIrreducibleDepth)
      return false;
    if (!Own.isIrreducible() && !DominatesSensitive[Own.Entries[0]])
      TopTestKeeper(Target, Flow, Dominators, Own).run();
    return true;
  });
  // Two edges of a branch may now have one target.
  normalizeCfBranches(Target);
}

} // namespace structurize
