// Writes a plan's blocks in the terms of the graph API. The plan says which
// node the lanes on an edge are bound for. The result has to say instead which
// flags to set and to test, and there are two kinds of those:
//
// - Each round of multiplexers has one flag, which Redirect.h handles.
// - One more, the join flag, is for the blocks where lanes with different
//   destinations meet. An edge with one destination sets it if the block that
//   it leads to tests it, or passes lanes with several destinations on.
//
// The nodes that the engine added have no number in the result.

#include "Result.h"

#include "Redirect.h"

#include <algorithm>

namespace structurize::graph {
namespace {

using engine::BlockIndex;
using engine::Edge;
using engine::PlannedBlock;
using engine::Terminator;

static_assert(NoNode == SPVS_GRAPH_NONE &&
              BlockIndex::none() == SPVS_GRAPH_NONE);
static_assert(int(engine::Construct::Selection) == SPVS_GRAPH_SELECTION &&
              int(engine::Construct::Switch) == SPVS_GRAPH_SWITCH &&
              int(engine::Construct::Loop) == SPVS_GRAPH_LOOP);

class ResultWriter {
public:
  ResultWriter(const engine::Plan &Planned, const engine::Problem &Input)
      : Planned(Planned), Input(Input),
        Branches(redirectEdges(Planned, Input.Graph)),
        EdgeFor(Planned.Graph.size()),
        JoinFlag(static_cast<uint32_t>(Planned.Rounds.size())) {}

  std::unique_ptr<ResultStorage> run() {
    Output->flag_count = JoinFlag;
    Output->Blocks.reserve(Planned.Blocks.size());
    for (const PlannedBlock &Block : Planned.Blocks)
      addBlock(Block);
    addWarnings();
    link();
    return std::move(Output);
  }

private:
  uint32_t nameOf(Node N) const {
    return N < Input.Graph.size() ? uint32_t(N) : SPVS_GRAPH_NONE;
  }

  /// The value of the join flag for lanes that are bound for the node. The
  /// addition wraps engine::NoFlag round to 0, which no test compares with.
  uint32_t valueFor(Node Destination) const {
    return Planned.Flags[Destination] + 1;
  }

  /// Whether the join flag must be set on entry to the block.
  bool readsJoinFlag(BlockIndex BlockId) const {
    const PlannedBlock &Block = Planned.Blocks[BlockId];
    return Block.EndsIn == Terminator::Dispatch ||
           (Block.Edges.size() == 1 && Block.Edges[0].Destination == NoNode);
  }

  /// Appends an edge to the last block, with the settings of Taken.
  void addEdge(BlockIndex To, const RedirectedEdge &Taken) {
    Output->Settings.insert(Output->Settings.end(), Taken.Settings.begin(),
                            Taken.Settings.end());
    Output->Edges.push_back({To, Taken.Value, /*settings=*/nullptr,
                             static_cast<uint32_t>(Taken.Settings.size())});
    ++Output->Blocks.back().edge_count;
  }

  /// Like addEdge, but also sets the join flag if that is needed.
  void addEdgeWithJoinFlag(const Edge &Out, const RedirectedEdge &Taken) {
    addEdge(Out.To, Taken);
    if (Out.Destination != NoNode && readsJoinFlag(Out.To)) {
      Output->Settings.push_back({JoinFlag, valueFor(Out.Destination)});
      ++Output->Edges.back().setting_count;
    }
  }

  void addBlock(const PlannedBlock &Block) {
    Output->Blocks.push_back(
        {nameOf(Block.CodeOf), SPVS_GRAPH_JUMP, SPVS_GRAPH_NONE,
         SPVS_GRAPH_NONE, static_cast<uint32_t>(Block.Heads), Block.Merge,
         Block.Continue, nameOf(Block.IsKept ? Block.HintOf : NoNode), nullptr,
         0});
    spvs_graph_block &Written = Output->Blocks.back();
    assert(Block.EndsIn != Terminator::Select && "the API has no selects");
    if (Block.EndsIn == Terminator::Original)
      addBranch(Block, Written);
    else if (Block.EndsIn == Terminator::Dispatch)
      addDispatch(Block, Written);
    else if (Block.EndsIn == Terminator::Unreachable)
      Written.terminator = SPVS_GRAPH_UNREACHABLE;
    else
      addEdgeWithJoinFlag(Block.Edges[0], {});
  }

  void addBranch(const PlannedBlock &Block, spvs_graph_block &Written) {
    const RedirectedBranch &Branch = Branches[Block.BranchOf];
    if (Block.Edges.size() == 1 && Block.Heads != engine::Construct::Switch)
      return addEdgeWithJoinFlag(Block.Edges[0], Branch.Edges[0]);
    Written.terminator = Block.Edges.empty()              ? SPVS_GRAPH_LEAVE
                         : Branch.Flag != SPVS_GRAPH_NONE ? SPVS_GRAPH_TEST
                                                          : SPVS_GRAPH_BRANCH;
    Written.branch_of = nameOf(Block.BranchOf);
    Written.flag = Branch.Flag;
    // The plan has one edge for each distinct successor, and the result one for
    // each successor of the input.
    for (const Edge &Out : Block.Edges)
      EdgeFor[Out.Destination] = &Out;
    for (const RedirectedEdge &Taken : Branch.Edges)
      addEdgeWithJoinFlag(*EdgeFor[Taken.To], Taken);
  }

  /// Writes a test of the join flag. Its lanes have set the flag already.
  void addDispatch(const PlannedBlock &Block, spvs_graph_block &Written) {
    Written.terminator = SPVS_GRAPH_TEST;
    Written.flag = JoinFlag;
    Output->flag_count = JoinFlag + 1;
    for (const Edge &Out : Block.Edges) {
      bool IsLast = &Out == &Block.Edges.back();
      addEdge(Out.To, {Out.Destination,
                       IsLast ? SPVS_GRAPH_NONE : valueFor(Out.Destination),
                       {}});
    }
  }

  /// The engine's other causes have no counterpart here. Most concern waterfall
  /// loops and values, which the graph API is not told of.
  static spvs_graph_cause causeOf(engine::Doubt::Cause Why) {
    using Cause = engine::Doubt::Cause;
    return Why == Cause::IrreducibleCycle ? SPVS_GRAPH_IRREDUCIBLE_CYCLE
           : Why == Cause::SharedHeader   ? SPVS_GRAPH_SHARED_HEADER
           : Why == Cause::DispatchLoop   ? SPVS_GRAPH_DISPATCH_LOOP
           : Why == Cause::LaidFlat       ? SPVS_GRAPH_LAID_FLAT
                                          : SPVS_GRAPH_BREAK_PATH;
  }

  void addWarnings() {
    auto Warn = [&](spvs_graph_cause Why, Node Block) {
      Output->Warnings.push_back({static_cast<uint32_t>(Why), Block});
    };
    for (auto [Why, Block] : Planned.Doubts)
      Warn(causeOf(Why), Block);

    // A merge that is not kept may change the lanes of a convergent block. Only
    // the blocks that are reachable, and so are in the result, count.
    NodeSet IsDropped(Input.Graph.size());
    bool HasConvergent = false;
    for (const spvs_graph_block &Written : Output->Blocks)
      if (Written.code_of != SPVS_GRAPH_NONE) {
        const engine::BlockFacts &Facts = Input.Blocks[Node(Written.code_of)];
        HasConvergent |= Facts.Lanes.isConvergent();
        IsDropped[Node(Written.code_of)] =
            Facts.Hint.Type != engine::MergeHint::Kind::None;
      }
    for (const spvs_graph_block &Written : Output->Blocks)
      if (Written.keeps_merge_of != SPVS_GRAPH_NONE)
        IsDropped[Node(Written.keeps_merge_of)] = false;
    for (Node Block : Input.Graph.nodes())
      if (HasConvergent && IsDropped[Block])
        Warn(SPVS_GRAPH_MERGE_NOT_KEPT, Block);
  }

  /// Sets the pointers, now that the vectors no longer move.
  void link() {
    const spvs_graph_setting *Setting = Output->Settings.data();
    for (spvs_graph_edge &Out : Output->Edges)
      Out.settings = std::exchange(Setting, Setting + Out.setting_count);
    const spvs_graph_edge *Out = Output->Edges.data();
    for (spvs_graph_block &Written : Output->Blocks)
      Written.edges = std::exchange(Out, Out + Written.edge_count);
    Output->blocks = Output->Blocks.data();
    Output->block_count = static_cast<uint32_t>(Output->Blocks.size());
    Output->warnings = Output->Warnings.data();
    Output->warning_count = static_cast<uint32_t>(Output->Warnings.size());
  }

  const engine::Plan &Planned;
  const engine::Problem &Input;
  Table<Node, RedirectedBranch> Branches;
  /// For the branch that is being written, the planned edge to each successor.
  Table<Node, const Edge *> EdgeFor;
  /// The number of the join flag, which follows the flags of the rounds.
  uint32_t JoinFlag;
  std::unique_ptr<ResultStorage> Output = std::make_unique<ResultStorage>();
};

} // namespace

std::unique_ptr<ResultStorage> resultOf(const engine::Plan &Planned,
                                        const engine::Problem &Input) {
  return ResultWriter(Planned, Input).run();
}

} // namespace structurize::graph
