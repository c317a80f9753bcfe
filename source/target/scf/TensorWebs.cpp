// This is coalescing, as a register allocator does it. The ops are numbered in
// a row, and each tensor gets the intervals of numbers in which it is live. Two
// webs are joined if their intervals are disjoint. Updates in place are joined
// first, and then the edges from the innermost cycles outwards, since what is
// left apart may cost a copy.
//
//      jump H(t)
//      H(u): v = insert .. into u       t, u, v and r are one web. If the exit
//            branch H(v), X(v)          passed u instead, u would be live while
//      X(r): ..                         v is, and they could not be.

#include "target/scf/TensorWebs.h"

#include "engine/Budget.h"
#include "lift/Blocks.h"

#include "llvm/ADT/IntEqClasses.h"

#include <map>

namespace structurize {

namespace {

class TensorCoalescer {
public:
  explicit TensorCoalescer(const RegionGraph &Flow)
      : Flow(Flow), Spans(Flow.Blocks.size()), LiveIn(Flow.Blocks.size()) {
    size_t Position = 0;
    for (Node N : Flow.Graph.nodes()) {
      Spans[N].First = Position;
      for (Operation &Inst : *Flow.Blocks[N])
        PositionOf[&Inst] = Position += 2;
      Spans[N].Last = Position + 1;
      Position += 2;
      forEachValue(*Flow.Blocks[N], [&](Value V) {
        if (isTensor(V))
          NumberOf.insert({V, NumberOf.size()});
      });
    }
    Webs.grow(NumberOf.size());
    // Tensors that each stay live across the whole region would take quadratic
    // time. Past this, no two share a web, which costs only copies.
    constexpr size_t StepsPerPosition = 64;
    Steps.grant(StepsPerPosition * Position);
    for (Value V : NumberOf.keys())
      Live.push_back(findIntervals(V));
  }

  void joinUpdates(DestinationFinder &Destinations) {
    for (Value V : NumberOf.keys())
      if (Value Destination = Destinations.destinationOf(V))
        join(V, Destination);
  }

  void joinEdges(const CycleForest &Cycles, TargetInterface &Target) {
    // An inner cycle has a higher index than the one around it.
    std::multimap<CycleIndex, std::pair<Value, Value>, std::greater<>> Moves;
    for (Node From : Flow.Graph.nodes())
      for (const Jump &Edge : Target.getJumps(&Flow.Blocks[From]->back())) {
        CycleIndex Around = std::min(
            Cycles.innermost(From), Cycles.innermost(Flow.nodeOf(Edge.Target)));
        for (auto [Argument, Passed] :
             llvm::zip_equal(Edge.Target->getArguments(), Edge.Arguments))
          if (isTensor(Argument) && !Target.isUnused(Passed))
            Moves.insert({Around, {Argument, Passed}});
      }
    for (auto [Argument, Passed] : llvm::make_second_range(Moves))
      join(Argument, Passed);
  }

  llvm::MapVector<Value, Web> finish(TargetInterface &Target) {
    BitVector CrossesBlocks(NumberOf.size());
    for (auto [V, Number] : NumberOf) {
      Node Home = Flow.nodeOf(V.getParentBlock());
      if ((isa<BlockArgument>(V) && Home != FirstNode) ||
          (!Target.isUnused(V) &&
           llvm::any_of(V.getUsers(), [&](Operation *User) {
             return Flow.nodeOf(User) != Home || User->getNumSuccessors() != 0;
           })))
        CrossesBlocks.set(leaderOf(Number));
    }
    llvm::MapVector<Value, Web> WebOf;
    DenseMap<unsigned, Web> OfLeader;
    for (auto [V, Number] : NumberOf)
      if (unsigned Leader = leaderOf(Number); CrossesBlocks[Leader])
        WebOf[V] = OfLeader.try_emplace(Leader, OfLeader.size()).first->second;
    return WebOf;
  }

private:
  /// Each op reads at an even position and defines at the next. A block's
  /// arguments are defined at its first.
  struct BlockSpan {
    size_t First = 0;
    size_t Last = 0;
  };
  /// The last position of each interval, by its first.
  using Intervals = std::map<size_t, size_t>;

  Intervals findIntervals(Value V) {
    Node Home = Flow.nodeOf(V.getParentBlock());
    size_t Defined = V.getDefiningOp() ? PositionOf[V.getDefiningOp()] + 1
                                       : Spans[Home].First;
    Intervals Found{{Defined, Defined}};
    SmallVector<Node> Worklist;
    auto ExtendTo = [&](Node N, size_t Position) {
      size_t &Last = Found[N == Home ? Defined : Spans[N].First];
      Last = std::max(Last, Position);
      if (N != Home && std::exchange(LiveIn[N], V) != V)
        Worklist.push_back(N);
    };
    for (Operation *User : V.getUsers()) {
      Node N = Flow.nodeOf(User);
      ExtendTo(N, PositionOf[Flow.Blocks[N]->findAncestorOpInBlock(*User)]);
    }
    while (!Worklist.empty() && !Steps.isExceeded())
      for (Node From : Flow.Graph.predecessors(Worklist.pop_back_val())) {
        Steps.spend();
        ExtendTo(From, Spans[From].Last);
      }
    return Found;
  }

  /// Joining a member to its own leader shortens the path between them, which
  /// findLeader alone does not.
  unsigned leaderOf(unsigned Number) {
    return Webs.join(Number, Webs.findLeader(Number));
  }

  void join(Value A, Value B) {
    if (Steps.isExceeded() || !NumberOf.contains(B))
      return;
    unsigned Few = leaderOf(NumberOf[A]);
    unsigned Many = leaderOf(NumberOf[B]);
    if (Few == Many)
      return;
    if (Live[Few].size() > Live[Many].size())
      std::swap(Few, Many);
    for (auto [First, Last] : Live[Few]) {
      auto After = Live[Many].upper_bound(Last);
      if (!Steps.spend() ||
          (After != Live[Many].begin() && std::prev(After)->second >= First))
        return;
    }
    Live[Many].merge(Live[Few]);
    Live[Webs.join(Few, Many)].swap(Live[Many]);
  }

  const RegionGraph &Flow;
  Table<Node, BlockSpan> Spans;
  DenseMap<Operation *, size_t> PositionOf;
  /// The last tensor that was found to be live at the start of each block.
  Table<Node, Value> LiveIn;
  llvm::MapVector<Value, unsigned> NumberOf;
  llvm::IntEqClasses Webs;
  /// The intervals of each web, under the number of its leader.
  std::vector<Intervals> Live;
  Budget Steps{0};
};

} // namespace

llvm::MapVector<Value, Web> findTensorWebs(const RegionGraph &Flow,
                                           const CycleForest &Cycles,
                                           DestinationFinder &Destinations,
                                           TargetInterface &Target) {
  TensorCoalescer Coalescer(Flow);
  Coalescer.joinUpdates(Destinations);
  Coalescer.joinEdges(Cycles, Target);
  return Coalescer.finish(Target);
}

} // namespace structurize
