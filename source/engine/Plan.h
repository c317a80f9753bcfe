// The engine's answer, as a value: the multiplexers that give each cycle one
// header, and then the blocks, branches and constructs of the output.

#ifndef STRUCTURIZE_ENGINE_PLAN_H
#define STRUCTURIZE_ENGINE_PLAN_H

#include "engine/graph/Digraph.h"

#include <algorithm>
#include <set>

namespace structurize::engine {

/// Takes the edges into its targets, and branches on a flag that those edges
/// set. The flag for the nth target is n.
struct Multiplexer {
  /// A node that singles out the next few targets. Other lanes go on to the
  /// next test or, from the last one, to the last target.
  struct Test {
    Node Block;
    uint32_t Cases = 0;
  };

  std::vector<Node> Targets;
  /// One, unless that would pass Policy::MaxCases.
  std::vector<Test> Tests;

  Node entry() const { return Tests.front().Block; }
};

/// A node on the edge from From that went to Target, and now goes to a
/// multiplexer. It keeps that edge apart from another to the same multiplexer.
struct Forwarder {
  Node Block;
  Node From;
  Node Target;
};

/// Multiplexers that are added to the graph at once. Those of a later round may
/// have the nodes of an earlier one as targets.
struct Round {
  std::vector<Multiplexer> Multiplexers;
  std::vector<Forwarder> Forwarders;
  /// The arcs into a multiplexer's target that stay as they are.
  std::set<std::pair<Node, Node>> Direct;
  /// Nodes whose branch now has one target. It becomes a jump, and selects the
  /// operands.
  std::vector<Node> Folded;
  /// Whether a node may have lost a dominator.
  bool BreaksDominance = false;
};

/// The place of a block in the output.
using BlockIndex = Index<struct BlockIndexTag>;

struct Edge {
  BlockIndex To = BlockIndex::none();
  /// The node that runs next. NoNode if it is one of several, which the flag
  /// then names.
  Node Destination = NoNode;
};

enum class Terminator : uint8_t {
  /// That of BranchOf, with one edge for each of its successors.
  Original,
  /// Stands for the branch of BranchOf. It has one edge, and selects the flag.
  Select,
  Jump,
  /// Compares the flag with the destination of each edge but the last, which
  /// takes the rest.
  Dispatch,
  /// A switch on a constant, with one edge.
  OneCaseSwitch,
  Unreachable,
};

enum class Construct : uint8_t { None, Selection, Switch, Loop };

struct PlannedBlock {
  Terminator EndsIn = Terminator::Jump;
  Construct Heads = Construct::None;
  /// Whether the input declared that construct, and its merge is honoured.
  bool IsKept = false;
  /// The nodes whose code and whose terminator stand here.
  Node CodeOf = NoNode;
  Node BranchOf = NoNode;
  /// The input block whose hint the construct stands for.
  Node HintOf = NoNode;
  BlockIndex Merge = BlockIndex::none();
  BlockIndex Continue = BlockIndex::none();
  std::vector<Edge> Edges;
};

using PlannedBlocks = Table<BlockIndex, PlannedBlock>;

/// A block for which the plan cannot promise the lanes that the program's
/// author meant. The plan has a guess there, which a client may take or refuse.
struct Warning {
  enum class Cause : uint8_t {
    /// It is the first in a cycle with several entries.
    IrreducibleCycle,
    /// It is the first in a loop that could be two with one header.
    SharedHeader,
    /// It is the first in code that became one dispatch loop.
    DispatchLoop,
    /// It could be read as before a break or as after the loop.
    BreakPath,
    /// It is the first past the exit of a waterfall loop, and is taken to be
    /// part of that loop's work.
    Waterfall,
    /// The same, but it is taken to be after the loop.
    AfterWaterfall,
    /// It is the first past the exit of a loop whose end was dropped.
    UntrustedExit,
    /// It belongs after a loop, and an index that is uniform only in that loop
    /// holds it inside.
    PulledApart,
    /// It has such an index, and the client cannot hold it inside.
    IndexLeavesLoop,
    /// A loop merge puts it inside that loop, beside the cycle.
    BesideCycle,
    /// It is the first that was moved out of a loop, to nest less deep.
    LaidFlat,
  };

  Cause Why;
  Node Block;
};

/// The input's blocks keep their numbers, and the nodes that the engine adds
/// follow them.
struct Plan {
  /// If not, every path through the plan is a path of the input.
  bool hasFlags() const {
    return !Rounds.empty() ||
           std::any_of(Blocks.begin(), Blocks.end(), [](const PlannedBlock &B) {
             return B.EndsIn == Terminator::Dispatch;
           });
  }

  std::vector<Round> Rounds;
  /// The reachable graph after those rounds, without repeated arcs.
  Digraph Graph;
  /// Where it starts: node 0, or an added jump to it if a branch goes there.
  Node Entry = FirstNode;
  /// In layout order. They obey SPIR-V's rules of structure, with those of
  /// maximal reconvergence. The code of each node stands in one block, and
  /// between two nodes control passes only blocks without code. A loop's header
  /// is entered from the block before it, by that block's only edge.
  PlannedBlocks Blocks;
  /// What the flag holds to name a node, where a dispatch ever has to.
  Table<Node, uint32_t> Flags;
  /// The input blocks whose loop merge is not kept, but says what the loop
  /// holds.
  std::vector<Node> Salvaged;
  std::vector<Warning> Warnings;
  /// Whether a declared loop became part of a dispatch loop, to nest less deep.
  bool DissolvesLoop = false;
  /// The depth that it was allowed for the sake of lanes; zero if it keeps to
  /// the policy's usual limits.
  unsigned RaisedDepth = 0;
};

/// The flag of a node that only ever takes the last edge of a dispatch.
constexpr uint32_t NoFlag = UINT32_MAX;

} // namespace structurize::engine

#endif
