// A dispatch loop takes dominators away, and a value would be live all round it.
// So while the graph still shows where the value is live, it becomes an argument
// of those blocks, and travels in a slot that it shares with others.
//
//      D: v = ..          D: v = ..; jump J(v)
//      J: ..        =>    J(w): ..                J will be a case, and U stays
//      U: use v           U: use w                below it.

#include "engine/graph/Dominators.h"
#include "scf/Steps.h"

namespace structurize {
namespace {

class ArgumentPasser {
public:
  ArgumentPasser(const RegionGraph &Flow, const engine::Plan &Planned)
      : Flow(Flow), Before(dominatorTree(Flow.Graph)),
        After(dominatorTree(Planned.Graph)) {}

  void run(ScfTarget &Target) {
    for (Node N : Flow.Graph.nodes())
      forEachValue(*Flow.Blocks[N], [&](Value V) { carry(V, N); });
    for (Block *From : Flow.Blocks) {
      Jumps Edges = Target.getJumps(&From->back());
      for (Jump &Edge : Edges)
        Edge.Arguments.append(Passed.lookup({From, Edge.Target}));
      if (!Edges.empty())
        Target.setJumps(&From->back(), Edges);
    }
  }

private:
  /// The highest block that will still dominate At, and that Definition does.
  Node holder(Node Definition, Node At) const {
    return After.topmost(At, [&](Node Above) {
      while (Above >= Flow.Graph.size())
        Above = After.parent(Above);
      return Before.encloses(Definition, Above);
    });
  }

  void carry(Value V, Node Definition) {
    llvm::SmallDenseMap<Node, Value> Held{{Definition, V}};
    SmallVector<Node> Unfed;
    auto ValueAt = [&](Node At) {
      Node Holder = holder(Definition, At);
      Value &Known = Held[Holder];
      if (!Known) {
        Known = Flow.Blocks[Holder]->addArgument(V.getType(), V.getLoc());
        Unfed.push_back(Holder);
      }
      return Known;
    };
    for (OpOperand &Use : llvm::make_early_inc_range(V.getUses()))
      if (Node At = Flow.nodeOf(Use.getOwner()); !After.encloses(Definition, At))
        Use.set(ValueAt(At));
    while (!Unfed.empty()) {
      Node To = Unfed.pop_back_val();
      for (Node From : Flow.Graph.predecessors(To))
        Passed[{Flow.Blocks[From], Flow.Blocks[To]}].push_back(ValueAt(From));
    }
  }

  const RegionGraph &Flow;
  Tree Before;
  Tree After;
  /// The further operands of each edge.
  DenseMap<std::pair<Block *, Block *>, SmallVector<Value, 2>> Passed;
};

} // namespace

void passAcrossDispatchLoops(ScfTarget &Target, const RegionGraph &Flow,
                             const engine::Plan &Planned) {
  if (llvm::any_of(Planned.Rounds, [](const engine::Round &Own) {
        return Own.BreaksDominance;
      }))
    ArgumentPasser(Flow, Planned).run(Target);
}

} // namespace structurize
