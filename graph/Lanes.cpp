// The tool reads these facts off the instructions. Here the caller's traits
// stand in for the instructions, and the graph gives the rest.

#include "Lanes.h"

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize::graph {

/// Lanes that come to one case with different selectors need not meet there,
/// but they must at a merge block. So the default of a switch without a merge,
/// and any case with several labels, goes after the switch if it dominates a
/// convergent block. SPVS_GRAPH_PORTABLE asks for that in every switch.
static void moveSharedCasesOut(engine::Problem &Input, const Tree &Dominators,
                               uint32_t Rules) {
  const Digraph &Graph = Input.Graph;
  NodeSet DominatesConvergent(Graph.size());
  for (Node Block : Graph.nodes())
    if (Input.Blocks[Block].Lanes.isConvergent())
      for (Node Above = Block; Above != NoNode && !DominatesConvergent[Above];
           Above = Dominators.parent(Above))
        DominatesConvergent[Above] = true;

  Table<Node, Node> LastSwitch(Graph.size(), NoNode);
  for (Node Block : Graph.nodes()) {
    const engine::BlockFacts &Facts = Input.Blocks[Block];
    if (!Facts.IsSwitch || !Dominators.contains(Block) ||
        (Facts.Hint.Type == engine::MergeHint::Kind::Selection &&
         (Rules & SPVS_GRAPH_PORTABLE) == 0))
      continue;
    Span<Node> Cases = Graph.successors(Block);
    LastSwitch[Cases[Cases.size() - 1]] = Block;
    for (Node Case : Cases)
      if (std::exchange(LastSwitch[Case], Block) == Block &&
          DominatesConvergent[Case])
        Input.Blocks[Case].IsReconvergencePoint = true;
  }
}

/// Says whether a waterfall test is an exit of its innermost cycle.
static bool endsWaterfall(Node Test, const engine::Problem &Input,
                          const CycleForest &Cycles) {
  Span<Node> Targets = Input.Graph.successors(Test);
  return Input.Blocks[Test].Branch == Divergence::BetweenLanes &&
         !std::all_of(Targets.begin(), Targets.end(), [&](Node To) {
           return Cycles.contains(Cycles.innermost(Test), To);
         });
}

/// Returns the first block, in the order of dominance, whose loop Use has to
/// stay in for the sake of a value from Source; or NoNode. That is the header
/// of the outermost cycle that holds Source but not Use.
static Node firstLoopToStayIn(Node Use, Node Source, const CycleForest &Cycles,
                              const Tree &Dominators) {
  auto IsLeft = [&](CycleIndex C) { return !Cycles.contains(C, Use); };
  if (!IsLeft(Cycles.innermost(Source)))
    return NoNode;
  CycleIndex Outermost =
      Cycles.nest().topmost(Cycles.innermost(Source), IsLeft);
  Node First = Dominators.topmost(
      Source, [&](Node N) { return Cycles.contains(Outermost, N); });
  // No block of an irreducible cycle dominates the multiplexer that will head
  // its loop, so the block before it stands in.
  return Cycles.header(Outermost) == First ? First : Dominators.parent(First);
}

MaybeFailure describeLanes(InputBlocks Blocks, uint32_t Rules,
                           engine::Problem &Input) {
  if (!Input.hasSensitiveBlock())
    return std::nullopt;
  Tree Dominators = dominatorTree(Input.Graph);
  CycleForest Cycles(Input.Graph, MaxAnalyzedCycleDepth);
  moveSharedCasesOut(Input, Dominators, Rules);
  for (Node Block : Input.Graph.nodes()) {
    engine::BlockFacts &Facts = Input.Blocks[Block];
    if (!Dominators.contains(Block))
      continue;
    if ((Blocks[Block].traits & SPVS_GRAPH_WATERFALL_TEST) != 0 &&
        endsWaterfall(Block, Input, Cycles))
      Facts.EndsWaterfall = engine::Waterfall::BeforeWork;
    if (!Facts.Lanes.NeedsUniformValue)
      continue;
    Node Source(Blocks[Block].uniform_source);
    if (!Dominators.contains(Source) || !Dominators.encloses(Source, Block))
      return Failure{SPVS_GRAPH_INVALID_INPUT,
                     "is not dominated by its uniform_source", Block};
    Facts.Lanes.ValueVariesByIteration = Cycles.innermost(Source) != NoCycle;
    Facts.Lanes.UniformSince =
        firstLoopToStayIn(Block, Source, Cycles, Dominators);
  }
  return std::nullopt;
}

static spvs_graph_cause causeOf(engine::Doubt::Cause Why) {
  using Cause = engine::Doubt::Cause;
  switch (Why) {
  case Cause::IrreducibleCycle:
    return SPVS_GRAPH_IRREDUCIBLE_CYCLE;
  case Cause::SharedHeader:
    return SPVS_GRAPH_SHARED_HEADER;
  case Cause::DispatchLoop:
    return SPVS_GRAPH_DISPATCH_LOOP;
  case Cause::LaidFlat:
    return SPVS_GRAPH_LAID_FLAT;
  case Cause::Waterfall:
  case Cause::AfterWaterfall:
    return SPVS_GRAPH_WATERFALL;
  case Cause::ConflictingNeeds:
    return SPVS_GRAPH_CONFLICTING_NEEDS;
  case Cause::BreakPath:
  case Cause::UntrustedExit:
    break;
  }
  return SPVS_GRAPH_BREAK_PATH;
}

/// Returns the sensitive blocks, and all that have a path to one.
static NodeSet findLeadingToSensitive(const engine::Problem &Input) {
  NodeSet Leads(Input.Graph.size());
  std::vector<Node> Work;
  auto Reach = [&](Node Block) {
    if (!Leads[Block])
      Work.push_back(Block);
    Leads[Block] = true;
  };
  for (Node Block : Input.Graph.nodes())
    if (Input.Blocks[Block].Lanes.isSensitive())
      Reach(Block);
  for (size_t Next = 0; Next < Work.size(); ++Next)
    for (Node From : Input.Graph.predecessors(Work[Next]))
      Reach(From);
  return Leads;
}

std::vector<spvs_graph_warning> doubtsOf(const engine::Plan &Planned,
                                         const engine::Problem &Input) {
  std::vector<spvs_graph_warning> Doubts;
  if (!Input.hasSensitiveBlock())
    return Doubts;
  // Each fallback that the engine has tried may doubt a block again.
  NodeSet IsDoubted(Input.Graph.size());
  for (auto [Why, Block] : Planned.Doubts) {
    if (!IsDoubted[Block])
      Doubts.push_back({causeOf(Why), Block});
    IsDoubted[Block] = true;
  }

  // A merge that the plan does not follow may change the lanes of the blocks
  // after it. Those that need no answer are struck off first.
  NodeSet Matters = findLeadingToSensitive(Input);
  for (Node Header : Planned.Salvaged)
    Matters[Header] = false;
  for (const engine::PlannedBlock &Header : Planned.Blocks)
    if (Header.IsKept)
      Matters[Header.HintOf] = false;
  for (Node Block : reversePostorder(Input.Graph)) {
    using Kind = engine::MergeHint::Kind;
    Kind Declared = Input.Blocks[Block].Hint.Type;
    // A selection with a single target parts no lanes.
    if (Matters[Block] && (Declared == Kind::Loop ||
                           (Declared == Kind::Selection &&
                            Planned.Graph.successors(Block).size() > 1)))
      Doubts.push_back({SPVS_GRAPH_MERGE_NOT_KEPT, Block});
  }
  return Doubts;
}

Failure refusalOf(spvs_graph_warning InDoubt) {
  // These are in the order of spvs_graph_cause.
  static constexpr const char *Messages[] = {
      "is in a cycle with several entries, so which lanes run it together is "
      "in doubt; give the cycle one entry",
      "would run with fewer lanes in the dispatch loop that max_depth calls "
      "for; raise max_depth",
      "is on one of several ways out of a loop, so which lanes run it together "
      "is in doubt; declare the loop's merge, or give "
      "SPVS_GRAPH_LOOP_EXITS_INSIDE or SPVS_GRAPH_LOOP_EXITS_AFTER",
      "would have to leave its loop to fit max_depth, and run with more lanes; "
      "raise max_depth",
      "declares a merge that does not fit the graph or max_depth, so the lanes "
      "of a convergent block after it are in doubt; correct the merge",
      "is in one loop with a continue, or in two loops with one header, so "
      "which lanes run it together is in doubt; declare each loop's merge",
      "follows the exit of a waterfall loop, so which lanes run it together is "
      "in doubt; declare the loop's merge, or give "
      "SPVS_GRAPH_LOOP_EXITS_INSIDE or SPVS_GRAPH_LOOP_EXITS_AFTER",
      "belongs after a loop, but a value that is uniform only inside keeps it "
      "there; declare the loop's merge, or drop the need for a uniform value"};
  static_assert(std::size(Messages) == SPVS_GRAPH_CONFLICTING_NEEDS + 1);
  return {SPVS_GRAPH_LANES_IN_DOUBT, Messages[InDoubt.cause], InDoubt.block,
          InDoubt.cause};
}

} // namespace structurize::graph
