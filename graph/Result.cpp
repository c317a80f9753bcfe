// Writes out a plan's blocks. Where the plan says which node the lanes on an
// edge are bound for, the result says which flags to set and to test. The nodes
// that the engine added get no name.

#include "Result.h"

#include "Routes.h"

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
        Routes(findRoutes(Planned, Input.Graph)), EdgeFor(Planned.Graph.size()),
        JoinFlag(static_cast<uint32_t>(Planned.Rounds.size())) {}

  std::unique_ptr<Result> run() {
    Made->flag_count = JoinFlag;
    Made->Blocks.reserve(Planned.Blocks.size());
    for (const PlannedBlock &Own : Planned.Blocks)
      addBlock(Own);
    addWarnings();
    link();
    return std::move(Made);
  }

private:
  uint32_t nameOf(Node N) const {
    return N < Input.Graph.size() ? uint32_t(N) : SPVS_GRAPH_NONE;
  }

  /// What JoinFlag holds for lanes that are bound for the node. NoFlag is 0.
  uint32_t valueFor(Node Destination) const {
    return Planned.Flags[Destination] + 1;
  }

  bool readsJoinFlag(BlockIndex At) const {
    const PlannedBlock &Own = Planned.Blocks[At];
    return Own.EndsIn == Terminator::Dispatch ||
           (Own.Edges.size() == 1 && Own.Edges[0].Destination == NoNode);
  }

  void addEdge(const Edge &Out, const Route &Taken, bool IsFlagSet = false) {
    size_t Before = Made->Settings.size();
    Made->Settings.insert(Made->Settings.end(), Taken.Settings.begin(),
                          Taken.Settings.end());
    if (!IsFlagSet && Out.Destination != NoNode && readsJoinFlag(Out.To))
      Made->Settings.push_back({JoinFlag, valueFor(Out.Destination)});
    Made->Edges.push_back(
        {Out.To, Taken.Value, nullptr,
         static_cast<uint32_t>(Made->Settings.size() - Before)});
    ++Made->Blocks.back().edge_count;
  }

  void addBlock(const PlannedBlock &Own) {
    Made->Blocks.push_back(
        {nameOf(Own.CodeOf), SPVS_GRAPH_JUMP, SPVS_GRAPH_NONE, SPVS_GRAPH_NONE,
         static_cast<uint32_t>(Own.Heads), Own.Merge, Own.Continue,
         nameOf(Own.IsKept ? Own.HintOf : NoNode), nullptr, 0});
    spvs_graph_block &Added = Made->Blocks.back();
    assert(Own.EndsIn != Terminator::Select);
    if (Own.EndsIn == Terminator::Original)
      addBranch(Own, Added);
    else if (Own.EndsIn == Terminator::Dispatch)
      addDispatch(Own, Added);
    else if (Own.EndsIn == Terminator::Unreachable)
      Added.terminator = SPVS_GRAPH_UNREACHABLE;
    else
      addEdge(Own.Edges[0], {});
  }

  void addBranch(const PlannedBlock &Own, spvs_graph_block &Added) {
    const NodeRoutes &Branch = Routes[Own.BranchOf];
    if (Own.Edges.size() == 1 && Own.Heads != engine::Construct::Switch)
      return addEdge(Own.Edges[0], Branch.Out[0]);
    Added.terminator = Own.Edges.empty()                ? SPVS_GRAPH_LEAVE
                       : Branch.Flag != SPVS_GRAPH_NONE ? SPVS_GRAPH_TEST
                                                        : SPVS_GRAPH_BRANCH;
    Added.branch_of = nameOf(Own.BranchOf);
    Added.flag = Branch.Flag;
    for (const Edge &Out : Own.Edges)
      EdgeFor[Out.Destination] = &Out;
    for (const Route &Taken : Branch.Out)
      addEdge(*EdgeFor[Taken.To], Taken);
  }

  void addDispatch(const PlannedBlock &Own, spvs_graph_block &Added) {
    Added.terminator = SPVS_GRAPH_TEST;
    Added.flag = JoinFlag;
    Made->flag_count = JoinFlag + 1;
    for (const Edge &Out : Own.Edges) {
      bool IsLast = &Out == &Own.Edges.back();
      addEdge(Out,
              {Out.Destination,
               IsLast ? SPVS_GRAPH_NONE : valueFor(Out.Destination),
               {}},
              true);
    }
  }

  /// The graph API is told of no waterfall loops and no values, which the
  /// others concern.
  static spvs_graph_cause causeOf(engine::Warning::Cause Why) {
    using Cause = engine::Warning::Cause;
    return Why == Cause::IrreducibleCycle ? SPVS_GRAPH_IRREDUCIBLE_CYCLE
           : Why == Cause::SharedHeader   ? SPVS_GRAPH_SHARED_HEADER
           : Why == Cause::DispatchLoop   ? SPVS_GRAPH_DISPATCH_LOOP
           : Why == Cause::LaidFlat       ? SPVS_GRAPH_LAID_FLAT
                                          : SPVS_GRAPH_BREAK_PATH;
  }

  void addWarnings() {
    auto Warn = [&](spvs_graph_cause Why, Node Block) {
      Made->Warnings.push_back({static_cast<uint32_t>(Why), Block});
    };
    for (auto [Why, Block] : Planned.Warnings)
      Warn(causeOf(Why), Block);

    NodeSet IsDropped(Input.Graph.size());
    bool HasConvergent = false;
    for (const spvs_graph_block &Own : Made->Blocks)
      if (Own.code_of != SPVS_GRAPH_NONE) {
        const engine::BlockFacts &Facts = Input.Blocks[Node(Own.code_of)];
        HasConvergent |= Facts.Lanes.isConvergent();
        IsDropped[Node(Own.code_of)] =
            Facts.Hint.Is != engine::MergeHint::Kind::None;
      }
    for (const spvs_graph_block &Own : Made->Blocks)
      if (Own.keeps_merge_of != SPVS_GRAPH_NONE)
        IsDropped[Node(Own.keeps_merge_of)] = false;
    for (Node Block : Input.Graph.nodes())
      if (HasConvergent && IsDropped[Block])
        Warn(SPVS_GRAPH_MERGE_NOT_KEPT, Block);
  }

  /// Sets the pointers, now that the vectors no longer move.
  void link() {
    const spvs_graph_setting *Setting = Made->Settings.data();
    for (spvs_graph_edge &Out : Made->Edges)
      Out.settings = std::exchange(Setting, Setting + Out.setting_count);
    const spvs_graph_edge *Out = Made->Edges.data();
    for (spvs_graph_block &Own : Made->Blocks)
      Own.edges = std::exchange(Out, Out + Own.edge_count);
    Made->blocks = Made->Blocks.data();
    Made->block_count = static_cast<uint32_t>(Made->Blocks.size());
    Made->warnings = Made->Warnings.data();
    Made->warning_count = static_cast<uint32_t>(Made->Warnings.size());
  }

  const engine::Plan &Planned;
  const engine::Problem &Input;
  Table<Node, NodeRoutes> Routes;
  /// Of the branch being written.
  Table<Node, const Edge *> EdgeFor;
  /// Names a node where lanes for several meet. It follows the rounds' flags.
  uint32_t JoinFlag;
  std::unique_ptr<Result> Made = std::make_unique<Result>();
};

} // namespace

std::unique_ptr<Result> resultOf(const engine::Plan &Planned,
                                 const engine::Problem &Input) {
  return ResultWriter(Planned, Input).run();
}

} // namespace structurize::graph
