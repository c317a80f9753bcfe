// The engine's answer. Engine.h defines the terms. A client applies a plan in
// two stages:
//
//  1. It adds the multiplexers of each of Plan::Rounds to its graph. That gives
//     Plan::Graph, in which every cycle has one entry.
//  2. It lays out Plan::Blocks in order. Each holds the code of at most one
//     node of that graph, may head a construct, and ends in a terminator.
//
// So "node" means a block of the input or one that a round added, and a
// PlannedBlock is a block of the output. An if-then needs no round, and its
// plan is printed as:
//
//      a --.        0: a; selection to 2; branch 1 (b), 2 (c)
//      |   b          1: b; branch 2 (c)
//      c <-'        2: c; end
//
// Block 0 holds the code of a, and heads a selection whose merge is block 2.
// Each edge shows the block that it goes to and, in parentheses, the node that
// its lanes are bound for. Where lanes with different destinations share an
// edge, the flag tells them apart, until a Dispatch terminator separates them.

#ifndef STRUCTURIZE_ENGINE_PLAN_H
#define STRUCTURIZE_ENGINE_PLAN_H

#include "engine/graph/Digraph.h"

#include <algorithm>
#include <set>

namespace structurize::engine {

/// Takes over the edges into its targets, and branches on a flag that those
/// edges set. An edge that went to the nth target sets the flag to n. This flag
/// belongs to the multiplexer, and is not the one of Plan::Flags.
struct Multiplexer {
  /// An added node that branches to the next Cases targets. All other lanes go
  /// on to the next test or, from the last test, to the last target.
  struct Test {
    Node Block;
    uint32_t Cases = 0;
  };

  std::vector<Node> Targets;
  /// There is one test, unless it would have more than Policy::MaxCases cases.
  std::vector<Test> Tests;

  /// Returns the node that the redirected edges go to.
  Node entry() const { return Tests.front().Block; }
  /// Returns whether the tests are switches, and not two-way branches.
  bool usesSwitches() const { return Tests.front().Cases > 1; }
};

/// An added node on the edge that went from From to Target, and that goes to a
/// multiplexer instead. A phi has one operand for each predecessor, so two
/// edges of one branch need such a node to pass different values of the flag.
struct Forwarder {
  Node Block;
  Node From;
  Node Target;
};

/// The multiplexers that are added to the graph in one step. Those of a later
/// round may have the nodes of an earlier round as their targets.
struct Round {
  std::vector<Multiplexer> Multiplexers;
  std::vector<Forwarder> Forwarders;
  /// The arcs that go straight to a multiplexer's target as before, and so
  /// bypass the multiplexer.
  std::set<std::pair<Node, Node>> Direct;
  /// The nodes whose branch is left with a single successor. It becomes a jump,
  /// and selects on its condition choose the flag and the phi operands.
  std::vector<Node> Folded;
  /// Whether a node may have lost a dominator, so that the client has to repair
  /// the uses of its values.
  bool BreaksDominance = false;
};

/// The place of a block in the layout of the output.
using BlockIndex = Index<struct BlockIndexTag>;

/// An edge of the output.
struct Edge {
  BlockIndex To = BlockIndex::none();
  /// The node that the lanes on this edge run next, which may lie beyond To. It
  /// is NoNode if they are bound for different nodes, which the flag then
  /// names, and on the back edge of a loop that never repeats.
  Node Destination = NoNode;
};

/// How a block of the output ends.
enum class Terminator : uint8_t {
  /// The terminator of the node BranchOf. The nth edge takes the place of that
  /// node's nth successor in Plan::Graph, so a return has no edge.
  Original,
  /// A jump that replaces the branch of BranchOf. Selects on the branch's
  /// condition set the flag to the successor that it would have taken.
  Select,
  /// An added unconditional branch.
  Jump,
  /// A test of the flag. Each edge but the last is taken if the flag names its
  /// destination, and the last edge takes all other lanes.
  Dispatch,
  /// A switch on a constant, with one edge. It exists to be left by breaks.
  OneCaseSwitch,
  /// Ends the merge block of a construct that no lane leaves that way.
  Unreachable,
};

enum class Construct : uint8_t { None, Selection, Switch, Loop };

/// A block of the output.
struct PlannedBlock {
  Terminator EndsIn = Terminator::Jump;
  /// The construct whose header this block is.
  Construct Heads = Construct::None;
  /// Whether the input declared that construct, and the plan keeps its merge.
  bool IsKept = false;
  /// The node whose phis and other instructions stand here, or NoNode.
  Node CodeOf = NoNode;
  /// The node whose terminator stands here, or NoNode. A construct may open
  /// between a node's code and its terminator, so this can differ from CodeOf.
  Node BranchOf = NoNode;
  /// The input block whose hint the construct stands for, and whose loop or
  /// selection controls it should get; or NoNode.
  Node HintOf = NoNode;
  /// The construct's merge block, and a loop's continue target. The construct
  /// holds exactly the blocks from its header up to, but without, Merge.
  BlockIndex Merge = BlockIndex::none();
  BlockIndex Continue = BlockIndex::none();
  std::vector<Edge> Edges;
};

using PlannedBlocks = Table<BlockIndex, PlannedBlock>;

/// A doubt: a sensitive block (see LaneFacts) that may run with other lanes
/// than the program's author meant. The plan is still valid, and right for a
/// single lane. The client accepts the guess or refuses the function.
/// docs/reconvergence.md explains the causes with examples.
struct Doubt {
  /// Where a cause concerns a whole loop, only its first such block is named.
  enum class Cause : uint8_t {
    /// The block is in a cycle with several entries, which has no iterations.
    IrreducibleCycle,
    /// It is in a loop that could be read as two loops with one header.
    SharedHeader,
    /// It is in code that became a dispatch loop, to nest less deep.
    DispatchLoop,
    /// It is on one of several ways out of a loop, and so could stand before
    /// the break or after the loop.
    BreakPath,
    /// It comes after the exit of a waterfall loop, and the plan takes it for
    /// part of that loop's work.
    Waterfall,
    /// It comes after such an exit, and the plan puts it after the loop.
    AfterWaterfall,
    /// It comes after the exit of a loop, and Policy::TrustsOnlyExit is off.
    UntrustedExit,
    /// Its convergent operation belongs after a loop, while an index that is
    /// uniform only in that loop belongs inside.
    ConflictingNeeds,
    /// It was moved out of a loop, to nest less deep.
    LaidFlat,
  };

  Cause Reason;
  Node Block;
};

/// Nodes that are blocks of the input keep their numbers, and the nodes that
/// the engine adds are numbered after them.
struct Plan {
  /// Returns whether the plan needs any flag. If it does not, every path
  /// through the plan is a path of the input.
  bool hasFlags() const {
    return !Rounds.empty() ||
           std::any_of(Blocks.begin(), Blocks.end(), [](const PlannedBlock &B) {
             return B.EndsIn == Terminator::Dispatch;
           });
  }

  /// Returns whether any round may have taken a dominator from a node.
  bool breaksDominance() const {
    return std::any_of(Rounds.begin(), Rounds.end(),
                       [](const Round &R) { return R.BreaksDominance; });
  }

  /// The rounds of multiplexers, in the order in which to apply them.
  std::vector<Round> Rounds;
  /// The graph after those rounds. It is reducible and repeats no arc, and the
  /// nodes that Entry does not reach have no arcs.
  Digraph Graph;
  /// The node where control starts. It is node 0 unless a branch goes there;
  /// then it is an added node that jumps to node 0.
  Node Entry = FirstNode;
  /// The blocks of the output, in layout order. The plan guarantees that:
  ///  - they obey SPIR-V's rules of structure, including those of maximal
  ///    reconvergence;
  ///  - the code of each reachable node stands in exactly one block;
  ///  - between two nodes, control passes only through blocks without code;
  ///  - a loop's header is entered from the block before it, by that block's
  ///    only edge.
  PlannedBlocks Blocks;
  /// For each node, the value of the flag while a lane is bound for it, or
  /// NoFlag. Two nodes share a value only if no test has to tell them apart.
  Table<Node, uint32_t> Flags;
  /// The input blocks whose loop merge could not be kept, but still decided
  /// which blocks the loop holds.
  std::vector<Node> Salvaged;
  std::vector<Doubt> Doubts;
  /// Whether a declared loop became part of a dispatch loop, to nest less deep.
  bool DissolvesLoop = false;
  /// The limit on depth that the plan was made with, if the engine raised it by
  /// Policy::MaxDepthForLanes. Otherwise zero.
  unsigned RaisedDepth = 0;
};

/// Marks a node in Plan::Flags that no edge of a Dispatch has as destination.
/// Its lanes get there by default edges, so any value that names no other node
/// will do for them.
constexpr uint32_t NoFlag = UINT32_MAX;

} // namespace structurize::engine

#endif
