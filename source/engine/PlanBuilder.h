// The plan's blocks while they are written, and the edges that have yet to
// arrive.

#ifndef STRUCTURIZE_ENGINE_PLANBUILDER_H
#define STRUCTURIZE_ENGINE_PLANBUILDER_H

#include "engine/Outline.h"
#include "engine/Plan.h"

#include <set>

namespace structurize::engine {

struct EdgeRef {
  BlockIndex From;
  uint32_t Number = 0;
};

/// An edge that leads nowhere yet, and the positions that its lanes are bound
/// for.
struct PendingEdge {
  EdgeRef Ref;
  std::set<Position> Targets;

  Position nearest() const { return *Targets.begin(); }
  Position farthest() const { return *Targets.rbegin(); }
  bool isSingle() const { return Targets.size() == 1; }
};

/// A merge block, continue target or case that has yet to be placed, and the
/// edges that go there. With several targets it needs the flag.
struct Exit {
  Position At;
  std::vector<EdgeRef> Edges;
  std::set<Position> Targets;

  // For a selection's merge, to serve Policy::AvoidsMesaLostContinue.
  /// The merge of the selection around this one, within the same loop.
  Exit *Outer = nullptr;
  bool IsKept = false;
  bool IsLeftEarly = false;
  bool HoldsContinue = false;
  bool MustStayWhole = false;
  /// Only the end of its one arm may go there, by Policy::LoneArmExits.
  bool TakesOneEdge = false;

  bool mayLeaveEarly() const {
    return !TakesOneEdge && (IsKept || IsLeftEarly || !MustStayWhole);
  }

  void receive(PendingEdge Sent) {
    assert(Sent.nearest() >= At && "an exit must not pass a target");
    Edges.push_back(Sent.Ref);
    // Moving the smaller set keeps the whole near-linear.
    if (Sent.Targets.size() > Targets.size())
      Sent.Targets.swap(Targets);
    Targets.merge(Sent.Targets);
  }
};

class PlanBuilder {
public:
  explicit PlanBuilder(const Outline &Items) : Items(Items) {
    Blocks.reserve(2 * Items.size());
  }

  PlannedBlock &operator[](BlockIndex At) { return Blocks[At]; }
  BlockIndex next() const { return Blocks.nextKey(); }
  PlannedBlocks take() { return std::move(Blocks); }

  /// Makes the first block, and returns its edge to the first position.
  PendingEdge start() {
    Reusable = Blocks.add();
    return addEdge(Reusable, {Position(0)});
  }

  PendingEdge addEdge(BlockIndex From, std::set<Position> Targets) {
    std::vector<Edge> &Edges = Blocks[From].Edges;
    Node Destination =
        Targets.size() == 1 ? Items[*Targets.begin()].Block : NoNode;
    Edges.push_back({BlockIndex::none(), Destination});
    return {{From, static_cast<uint32_t>(Edges.size() - 1)},
            std::move(Targets)};
  }

  void connect(EdgeRef Ref, BlockIndex To) {
    Edge &Own = Blocks[Ref.From].Edges[Ref.Number];
    assert(Own.To.isNone() && "an edge arrives once");
    Own.To = To;
  }

  /// A new block for the edge to run into.
  BlockIndex append(const PendingEdge &Into) {
    connect(Into.Ref, next());
    return Blocks.add();
  }

  /// Like append, but fills the empty block that the edge comes from if it can.
  BlockIndex appendOrReuse(const PendingEdge &Into, bool CannotHeadLoop) {
    BlockIndex From = Into.Ref.From;
    if (From != Reusable || From + 1 != next() ||
        (CannotHeadLoop && Blocks[From].Heads != Construct::None))
      return append(Into);
    Reusable = BlockIndex::none();
    Blocks[From].Edges.clear();
    return From;
  }

  /// Leads the edge through a new empty block.
  PendingEdge split(PendingEdge Through) {
    BlockIndex Added = append(Through);
    return addEdge(Added, std::move(Through.Targets));
  }

  /// Like split, and appendOrReuse may fill the block.
  PendingEdge reserve(PendingEdge Through) {
    Reusable = next();
    return split(std::move(Through));
  }

  /// Places the exit as the next block. Nothing if no edge leads there.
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
  const Outline &Items;
  PlannedBlocks Blocks;
  BlockIndex Reusable = BlockIndex::none();
};

} // namespace structurize::engine

#endif
