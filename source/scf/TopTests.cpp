// A loop of scf has one way out, which stands after the last block that can
// leave. For a loop's test to stay at its top, a break has to go round once
// more:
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

/// Each way out passes all the values that are used after the loop, so with
/// more of them the operands could outgrow the graph.
constexpr size_t MostLeavingBlocks = 16;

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
    if (Leaving.size() > Tests.size() && Leaving.size() <= MostLeavingBlocks &&
        Exits.size() <= MostLeavingBlocks)
      reroute();
  }

private:
  bool isInside(Node N) const { return llvm::binary_search(Loop.Nodes, N); }
  bool isInside(Block *Own) const { return isInside(Flow.nodeOf(Own)); }

  /// Whether the block does nothing but work out its condition.
  static bool onlyTests(Block *Own) {
    auto IsLater = [&](OpOperand &Use) {
      return Use.getOwner()->getBlock() != Own ||
             (Use.getOwner() == &Own->back() && Use.getOperandNumber() != 0);
    };
    return llvm::all_of(Own->without_terminator(), [&](Operation &Inst) {
      return llvm::none_of(Inst.getUses(), IsLater) &&
             (isMemoryEffectFree(&Inst) ||
              mlir::hasSingleEffect<mlir::MemoryEffects::Read>(&Inst));
    });
  }

  /// The header, and the further parts of a condition such as `a && b`.
  void findTests() {
    Block *Exit = nullptr;
    for (Block *At = Header; isa<cf::CondBranchOp>(At->back());) {
      bool FirstStays = isInside(At->getSuccessor(0));
      Block *Next = At->getSuccessor(FirstStays ? 0 : 1);
      Block *Out = At->getSuccessor(FirstStays ? 1 : 0);
      if (isInside(Out) || Next == Header ||
          (At != Header && (Out != Exit || !onlyTests(At))))
        return;
      Tests.push_back(At);
      if (!Next->getSinglePredecessor())
        return;
      Exit = Out;
      At = Next;
    }
  }

  /// Gives Landing an argument in place of each value of the loop that is used
  /// after it.
  SmallVector<Value> replaceUsesAfter(Block *Landing) {
    SmallVector<Value> Carried;
    for (Node N : Loop.Nodes)
      forEachValue(*Flow.Blocks[N], [&](Value V) {
        Value After;
        for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
          if (isInside(Flow.nodeOf(Use.getOwner())))
            continue;
          if (!After) {
            After = Landing->addArgument(V.getType(), V.getLoc());
            Carried.push_back(V);
          }
          Use.set(After);
        }
      });
    return Carried;
  }

  void reroute() {
    Junction Sorter(Target, Exits.getArrayRef());
    Block *Landing = Sorter.block();
    SmallVector<Value> Carried = replaceUsesAfter(Landing);
    llvm::SetVector<Block *> Sources(Header->pred_begin(), Header->pred_end());
    Sources.insert_range(Leaving);
    Junction Top(Target, {Header, Landing});

    for (Block *From : Sources) {
      Jumps Edges = Target.getJumps(&From->back());
      for (Jump &Edge : Edges) {
        if (Edge.Target == Header) {
          Edge = Top.route(Edge);
        } else if (isInside(From) && !isInside(Edge.Target)) {
          Edge = Sorter.route(Edge);
          for (Value V : Carried)
            Edge.Arguments.push_back(valueAt(From, V));
          if (!llvm::is_contained(Tests, From))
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
  SmallVector<Block *> Tests;
  llvm::SetVector<Block *> Leaving;
  llvm::SetVector<Block *> Exits;
};

} // namespace

void leaveLoopsAtTheirTests(ScfTarget &Target, const engine::Policy &Rules) {
  RegionGraph Flow(Target.Glue.Body);
  Tree Dominators = dominatorTree(Flow.Graph);
  forEachCycle(Flow.Graph, [&](const Cycle &Own) {
    if (Own.Depth + 1 >= Rules.maxFlatLoopDepth() ||
        Own.IrreducibleDepth >= Rules.MaxIrreducibleDepth)
      return false;
    if (!Own.isIrreducible())
      TopTestKeeper(Target, Flow, Dominators, Own).run();
    return true;
  });
  // Two edges of a branch may now have one target.
  (void)normalizeCfBranches(Target);
}

} // namespace structurize
