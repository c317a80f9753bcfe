// Makes definitions dominate their uses again, by a method of our own. In a
// plan's layout, a path from a node's immediate dominator to the node stays
// between the two. So a value that is defined at D needs a phi only at the
// first node past D on each dominator path, and nothing has to walk its live
// range.
//
//      H --> D: v = ..            J gets phi(undefined, v). U takes that, and
//      |     |                    needs none of its own.
//      '---> J --> .. --> U: use v

#include "repair/Repair.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

using Uses = SmallVector<OpOperand *, 2>;

class DominanceRestorer {
public:
  DominanceRestorer(FlowGraph &Flow, ValuePool &Pool,
                    SharedVariables &Variables)
      : Flow(Flow), Pool(Pool), Variables(Variables), Arguments(Flow),
        SharedEntries(4096 + 2 * int64_t(Flow.size())) {}

  Error run(FuncOp Function, Carrier Preferred) {
    // Most functions have nothing to recompute, and are then walked once.
    ValueRules Rules(Function);
    if (!findBrokenUses([&](Value V, bool IsFromEntry) {
          const Passage &Way = Rules.passage(V);
          return IsFromEntry
                     ? Way.Remade != Passage::Remake::InEachBlock
                     : Way.isFree() && !V.getDefiningOp<spirv::UndefOp>();
        })) {
      if (Error E = recomputeValues(Function, Flow, [&](Node From, Node To) {
            return breaks(From, To);
          }))
        return E;
      findBrokenUses([](Value, bool) { return true; });
    }
    for (auto &[V, Own] : Broken) {
      if (Preferred == Carrier::Phis && carryInPhis(V, Own))
        continue;
      if (const Passage &Way = Rules.passage(V); Way.ByVariable)
        carryInVariable(V, Own,
                        Way.MayShare ? Variables.variableFor(V, Own)
                                     : Pool.variable(V.getType()));
      else
        carryThroughJoins(Flow, Arguments, Pool, V, {{Flow.nodeOf(V), V}}, Own);
    }
    Arguments.commit();
    return Error::success();
  }

private:
  bool breaks(Node Definition, Node At) const {
    return Flow.isReachable(At) && !Flow.dominates(Definition, At);
  }

  /// Gives up at a value from another block for which MayCross is false.
  template <typename Predicate> bool findBrokenUses(Predicate MayCross) {
    Broken.clear();
    for (Node At : Flow.nodes())
      for (Operation &User : *Flow.block(At))
        for (OpOperand &Use : User.getOpOperands()) {
          Block *Home = Use.get().getParentBlock();
          if (Home == Flow.block(At))
            continue;
          if (!MayCross(Use.get(), Home == Flow.block(FirstNode)))
            return false;
          if (Home != Flow.block(FirstNode) && breaks(Flow.nodeOf(Home), At))
            Broken[Use.get()].push_back(&Use);
        }
    return true;
  }

  /// The node whose phi holds the value of Definition at the end of At;
  /// Definition itself if it dominates At; NoNode if it cannot have run.
  Node holder(Node Definition, Node At) const {
    if (At < Definition || !Flow.isReachable(At))
      return NoNode;
    if (At == Definition)
      return Definition;
    const Tree &Dominators = Flow.dominators();
    Node First = Dominators.topmost(At, [&](Node N) { return N > Definition; });
    if (Dominators.parent(First) == Definition)
      return Definition;
    return Flow.incoming(First).size() > 1 ? First : NoNode;
  }

  bool carryInPhis(Value V, const Uses &Own) {
    Node Definition = Flow.nodeOf(V.getParentBlock());
    llvm::SmallSetVector<Node, 8> Joins;
    auto Require = [&](Node At) {
      if (Node Found = holder(Definition, At);
          Found != NoNode && Found != Definition)
        Joins.insert(Found);
    };
    for (OpOperand *Use : Own)
      Require(Flow.nodeOf(Use->getOwner()->getBlock()));

    // A search that gives up is charged too, or failing would be quadratic.
    int64_t Entries = -OwnEntries;
    for (size_t Index = 0; Index < Joins.size(); ++Index) {
      ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(Joins[Index]);
      auto Count = static_cast<int64_t>(Incoming.size());
      if (Entries + Count > SharedEntries) {
        SharedEntries -= std::max<int64_t>(Entries, 0);
        return false;
      }
      Entries += Count;
      for (const FlowGraph::Edge &E : Incoming)
        Require(E.From);
    }
    SharedEntries -= std::max<int64_t>(Entries, 0);

    llvm::SmallDenseMap<Node, Value, 8> Held{{Definition, V}};
    for (Node Join : Joins)
      Held[Join] = Arguments.add(Join, V.getType(), copyLocation(V));
    auto ValueAt = [&](Node At) {
      Node Found = holder(Definition, At);
      return Found == NoNode ? Pool.unused(V.getType()) : Held[Found];
    };
    for (Node Join : Joins)
      for (auto [Index, E] : llvm::enumerate(Flow.incoming(Join)))
        Arguments.pass(cast<BlockArgument>(Held[Join]), Index, ValueAt(E.From));
    for (OpOperand *Use : Own)
      Use->set(ValueAt(Flow.nodeOf(Use->getOwner()->getBlock())));
    return true;
  }

  /// At the ends of blocks, because a VerbatimOp has no places inside it.
  void carryInVariable(Value V, const Uses &Own, Value Variable) {
    OpBuilder Builder(&V.getParentBlock()->back());
    spirv::StoreOp::create(Builder, Pool.Added, Variable, V);
    Value Loaded;
    for (OpOperand *Use : Own) {
      if (!Loaded || Loaded.getParentBlock() != Use->getOwner()->getBlock()) {
        Builder = builderAtStart(*Use->getOwner()->getBlock());
        Loaded = spirv::LoadOp::create(Builder, copyLocation(V), Variable);
      }
      Use->set(Loaded);
    }
  }

  /// Each value may take this many phi entries, and more from a shared stock.
  static constexpr int64_t OwnEntries = 12;

  const FlowGraph &Flow;
  ValuePool &Pool;
  SharedVariables &Variables;
  ArgumentAdder Arguments;
  int64_t SharedEntries;
  llvm::MapVector<Value, Uses> Broken;
};

} // namespace

size_t carryThroughJoins(const FlowGraph &Flow, ArgumentAdder &Phis,
                         ValuePool &Pool, Value V, DenseMap<Node, Value> Held,
                         ArrayRef<OpOperand *> Uses) {
  SmallVector<Node> Joins;
  size_t Steps = 0;
  auto ValueAt = [&](Node At) {
    SmallVector<Node> Passed;
    while (!Held.contains(At) && Flow.isReachable(At) &&
           Flow.incoming(At).size() == 1)
      Passed.push_back(std::exchange(At, Flow.incoming(At)[0].From));
    Steps += 1 + Passed.size();
    Value Found = Held.lookup(At);
    if (!Found && (At == FirstNode || !Flow.isReachable(At))) {
      Found = Pool.unused(V.getType());
    } else if (!Found) {
      Found = Held[At] = Phis.add(At, V.getType(), copyLocation(V));
      Joins.push_back(At);
    }
    for (Node N : Passed)
      Held[N] = Found;
    return Found;
  };
  for (OpOperand *Use : Uses)
    Use->set(ValueAt(Flow.nodeOf(Use->getOwner()->getBlock())));
  while (!Joins.empty()) {
    Node Join = Joins.pop_back_val();
    auto Phi = cast<BlockArgument>(Held[Join]);
    for (auto [Index, E] : llvm::enumerate(Flow.incoming(Join)))
      Phis.pass(Phi, Index, ValueAt(E.From));
  }
  return Steps;
}

Error restoreDominance(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                       SharedVariables &Variables, Carrier Preferred) {
  return DominanceRestorer(Flow, Pool, Variables).run(Function, Preferred);
}

} // namespace structurize
