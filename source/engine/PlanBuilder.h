// The blocks of a plan while the planner appends them. Every jump goes forward,
// so an edge is made before the block that it goes to, and is pending until
// that block is placed.

#ifndef STRUCTURIZE_ENGINE_PLANBUILDER_H
#define STRUCTURIZE_ENGINE_PLANBUILDER_H

#include "engine/Outline.h"
#include "engine/Plan.h"

#include <set>

namespace structurize::engine {

/// Names the edge From.Edges[Number].
struct EdgeRef {
  BlockIndex From;
  uint32_t Number = 0;
};

/// An edge that leads nowhere yet, with the positions that its lanes are bound
/// for. If there are several, each lane's flag says which.
struct PendingEdge {
  EdgeRef Ref;
  std::set<Position> Targets;

  Position nearest() const { return *Targets.begin(); }
  Position farthest() const { return *Targets.rbegin(); }
  bool isSingle() const { return Targets.size() == 1; }
};

/// A merge block, continue target or case that has yet to be placed, and the
/// edges that will go there.
struct Exit {
  /// The place of the block in the outline. It comes before the scope there.
  Position Pos;
  std::vector<EdgeRef> Edges;
  /// The union of the targets of those edges.
  std::set<Position> Targets;

  /// For a merge block, whether its construct is kept from the input.
  bool IsKept = false;
  /// Whether only the end of the construct's one arm may go to its merge block,
  /// because of Policy::LoneArmExits.
  bool TakesOneEdge = false;

  // These describe a selection or a switch, for the sake of
  // Policy::AvoidsMesaLostContinue.

  /// The merge of the selection around this one, within the same loop.
  Exit *OuterMerge = nullptr;
  /// Whether a jump from the middle of an arm goes to the merge.
  bool IsLeftEarly = false;
  /// Whether a continue leaves it.
  bool HoldsContinue = false;
  /// Whether such a continue already crosses a construct that is left early, so
  /// that this one must not become a second.
  bool MustStayWhole = false;

  bool mayLeaveEarly() const {
    return !TakesOneEdge && (IsKept || IsLeftEarly || !MustStayWhole);
  }

  /// Sends an edge here. It is connected when the exit is placed.
  void receive(PendingEdge Sent) {
    assert(Sent.nearest() >= Pos && "an exit must not pass a target");
    Edges.push_back(Sent.Ref);
    // Moving the smaller set keeps the whole near-linear.
    if (Sent.Targets.size() > Targets.size())
      Sent.Targets.swap(Targets);
    Targets.merge(Sent.Targets);
  }
};

/// Whether an empty block that heads a loop may take the code to be placed. A
/// block has one merge instruction, so a loop's header cannot also head a
/// selection; nor can it end the function.
enum class LoopHeaderReuse : uint8_t { Allowed, Forbidden };

class PlanBuilder {
public:
  explicit PlanBuilder(const Outline &Layout) : Layout(Layout) {
    Blocks.reserve(2 * Layout.size());
  }

  PlannedBlock &operator[](BlockIndex Block) { return Blocks[Block]; }
  /// Returns the index that the next block will get.
  BlockIndex next() const { return Blocks.nextKey(); }
  PlannedBlocks take() { return std::move(Blocks); }

  /// Makes the first block, and returns its edge to the first position.
  PendingEdge start() {
    Reusable = Blocks.add();
    return addEdge(Reusable, {Position(0)});
  }

  /// Gives a block one more edge, whose lanes are bound for Targets.
  PendingEdge addEdge(BlockIndex From, std::set<Position> Targets) {
    std::vector<Edge> &Edges = Blocks[From].Edges;
    Node Destination =
        Targets.size() == 1 ? Layout[*Targets.begin()].Block : NoNode;
    Edges.push_back({BlockIndex::none(), Destination});
    return {{From, static_cast<uint32_t>(Edges.size() - 1)},
            std::move(Targets)};
  }

  void connect(EdgeRef Ref, BlockIndex To) {
    Edge &Pending = Blocks[Ref.From].Edges[Ref.Number];
    assert(Pending.To.isNone() && "an edge arrives once");
    Pending.To = To;
  }

  /// Appends a block, and connects the edge to it.
  BlockIndex append(const PendingEdge &Incoming) {
    connect(Incoming.Ref, next());
    return Blocks.add();
  }

  /// Like append, but takes over the block that the edge comes from if that is
  /// the last one, and is still an empty jump. So merge blocks, continue
  /// targets and loop headers get code where they can.
  BlockIndex appendOrReuse(const PendingEdge &Incoming, LoopHeaderReuse Reuse) {
    BlockIndex From = Incoming.Ref.From;
    if (From != Reusable || From + 1 != next() ||
        (Reuse == LoopHeaderReuse::Forbidden &&
         Blocks[From].Heads != Construct::None))
      return append(Incoming);
    Reusable = BlockIndex::none();
    Blocks[From].Edges.clear();
    return From;
  }

  /// Leads the edge through a new empty block, and returns that block's edge.
  PendingEdge split(PendingEdge Incoming) {
    BlockIndex Added = append(Incoming);
    return addEdge(Added, std::move(Incoming.Targets));
  }

  /// Like split, but lets appendOrReuse take over the new block.
  PendingEdge reserve(PendingEdge Incoming) {
    Reusable = next();
    return split(std::move(Incoming));
  }

  /// Places the exit as the next block, and returns the edge on which its lanes
  /// go on. Returns nothing, and gives the block no edge, if no lane gets
  /// there.
  std::optional<PendingEdge> place(Exit &Reached) {
    BlockIndex Added = Blocks.add();
    for (EdgeRef Ref : Reached.Edges)
      connect(Ref, Added);
    if (Reached.Edges.empty())
      return std::nullopt;
    Reusable = Added;
    return addEdge(Added, std::move(Reached.Targets));
  }

private:
  const Outline &Layout;
  PlannedBlocks Blocks;
  /// The empty block that appendOrReuse may take over.
  BlockIndex Reusable = BlockIndex::none();
};

} // namespace structurize::engine

#endif
