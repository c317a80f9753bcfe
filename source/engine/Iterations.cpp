// Lanes run a block together when they reach it in the same iteration of the
// loops around it. For two kinds of cycle, the graph does not say what an
// iteration is. One has several entries, and so no header. The other has a back
// edge that skips a block which every way out passes:
//
//           .--.          one loop               two loops
//           v  |          do {                   do {
//      .--> H -'            H;                     do H; while (a);
//      |    |               if (a) continue;       P;
//      '--- P --> X         P;                   } while (b);
//                         } while (a || b);
//
// As one loop, the lanes that skip P run H again together with those that came
// through P, and each lane gets to P in an iteration of its own. As two loops,
// all lanes wait for each other before P.
//
// If P sees the other lanes, as a ballot does, both readings are defined and
// give different results, so P is in doubt. If P needs them, as a barrier does,
// there is no doubt. In a program that is defined, all lanes run the same
// sequence of such operations. So a loop whose iterations each lead up to the
// next of them is right under every reading.
//
// We make that loop by cutting the cycle. The blocks after which an iteration
// has to end are the stops. The edges that lead from a stop, or from past one,
// back to the part before the stops go to a new multiplexer. So do the edges
// from outside, and all others stay as they are. Above, P is the stop: its back
// edge goes round the added loop, and H's own back edge becomes the inner one.

#include "engine/Iterations.h"

#include "engine/graph/Dominators.h"

#include <map>
#include <set>

namespace structurize::engine {

static bool containsNode(Span<Node> Ascending, Node Block) {
  return std::binary_search(Ascending.begin(), Ascending.end(), Block);
}

IterationAnalysis::IterationAnalysis(const Problem &Input)
    : Input(Input), Graph(Input.Graph), Dominators(dominatorTree(Graph)),
      Cycles(Graph, MaxAnalyzedCycleDepth), Declared(Input, Dominators) {}

const ControlDivergence &IterationAnalysis::control() {
  return Control ? *Control : Control.emplace(solveControl(Input));
}

Divergence IterationAnalysis::divergenceOfAnyBranch(const Cycle &Scc) {
  Divergence Level = Divergence::None;
  if (Scc.isIrreducible())
    Level = control()[control().arrival(Scc.Entries[0])];
  for (Node Block : Scc.Nodes)
    if (Graph.successors(Block).size() > 1)
      Level = std::max(Level, Input.Blocks[Block].Branch);
  return Level;
}

bool IterationAnalysis::awaitsInnerCycle(const Cycle &Scc) const {
  // An inner cycle that is irreducible has no header.
  return !Scc.isIrreducible() &&
         std::any_of(Scc.Nodes.begin(), Scc.Nodes.end(), [&](Node N) {
           return Cycles.isEntry(N) &&
                  Cycles.header(Cycles.innermost(N)) == NoNode &&
                  Cycles.around(N) == Cycles.innermost(Scc.Entries[0]);
         });
}

IterationAnalysis::CycleReading
IterationAnalysis::analyze(const Cycle &Scc, CycleCuts AllowedCuts) {
  CycleReading Reading =
      Scc.isIrreducible() ? analyzeIrreducible(Scc) : analyzeLoop(Scc);
  bool IsAllowed = AllowedCuts == CycleCuts::Anywhere ||
                   (AllowedCuts == CycleCuts::AtEntries &&
                    Reading.Cut.Targets == Scc.Entries);
  if (!Reading.Cut.Targets.empty() && !IsAllowed) {
    Reading.Cut = {};
    Reading.Ambiguity.NeedsAreMet = false;
  }
  return Reading;
}

IterationAnalysis::CycleReading
IterationAnalysis::analyzeIrreducible(const Cycle &Scc) {
  IterationAmbiguity Ambiguity{control()[control().arrival(Scc.Entries[0])],
                               /*IsIrreducible=*/true};
  // Each block that needs lanes which may be out of step is a stop.
  std::vector<Node> Stops;
  for (Node Block : Scc.Nodes) {
    const BlockFacts &Facts = Input.Blocks[Block];
    if (!divides(Ambiguity.Level, Facts.Lanes.NeedsOthers))
      continue;
    // A call need not reach its barrier, and a declared construct has to stay
    // in one piece. So neither can end an iteration, and no cut will do.
    if ((Facts.HasCall && !Facts.Lanes.HasWorkgroupBarrier) ||
        containsNode(Scc.Nodes, Declared.EnclosingHeader[Block]) ||
        Facts.Hint.declares(MergeHint::Kind::Loop))
      return {Ambiguity, {}};
    Stops.push_back(Block);
  }
  Ambiguity.NeedsAreMet = !Stops.empty();
  return {Ambiguity, Stops.empty() ? CycleCut() : cutAfter(Scc, Stops)};
}

/// Returns whether an inner loop with the cycle's header could end just before
/// Block. No loop can end inside another cycle or a declared construct.
bool IterationAnalysis::canEndLoop(const Cycle &Scc, Node Block) const {
  return Cycles.around(Block) == Cycles.innermost(Scc.Entries[0]) &&
         !containsNode(Scc.Nodes, Declared.EnclosingHeader[Block]);
}

/// Returns the skipped blocks of a loop, from the last up to the first. They
/// all dominate the loop's exits, and so form a chain.
std::vector<IterationAnalysis::SkippedBlock>
IterationAnalysis::findSkipped(const Cycle &Scc) {
  Node Header = Scc.Entries[0];
  Node Block = NoNode;
  for (Node From : Scc.Nodes)
    for (Node To : Graph.successors(From))
      if (!containsNode(Scc.Nodes, To) && !Input.Blocks[To].IsDeadEnd)
        Block = Dominators.commonAncestor(Block, From);

  auto LoopEndAtOrAbove = [&](Node Candidate) {
    while (Candidate != Header && !canEndLoop(Scc, Candidate))
      Candidate = Dominators.parent(Candidate);
    return Candidate;
  };
  std::vector<SkippedBlock> Chain;
  if (Block == NoNode)
    return Chain;
  for (Block = LoopEndAtOrAbove(Block); Block != Header;) {
    Node Above = LoopEndAtOrAbove(Dominators.parent(Block));
    const MergeHint &Hint = Input.Blocks[Above].Hint;
    // A back edge from inside a declared selection is surely a continue.
    if (!Hint.declares(MergeHint::Kind::Selection) || Hint.Merge != Block)
      if (Divergence Level = control().ofReaching(Above, Block);
          Level != Divergence::None)
        Chain.push_back({Block, Level});
    Block = Above;
  }
  return Chain;
}

IterationAnalysis::CycleReading
IterationAnalysis::analyzeLoop(const Cycle &Scc) {
  Node Header = Scc.Entries[0];
  if (Input.Blocks[Header].Hint.declares(MergeHint::Kind::Loop))
    return {};
  CycleReading Reading = analyzeSkippedBlocks(Scc);
  return Reading.Cut.Targets.empty() ? separateBackEdges(Scc).value_or(Reading)
                                     : Reading;
}

/// Whatever its exits are, a loop can be read as two if some of its back edges
/// come after the blocks that need the other lanes, and the rest avoid all
/// those blocks. Returns the cut that separates the two kinds, or nothing if
/// the loop is not of that shape, or if its lanes cannot part.
std::optional<IterationAnalysis::CycleReading>
IterationAnalysis::separateBackEdges(const Cycle &Scc) {
  Node Header = Scc.Entries[0];
  // A compiler may join all back edges in an empty block.
  auto IsHeader = [&](Node Block) {
    Span<Node> Successors = Graph.successors(Block);
    return Block == Header ||
           (Input.Blocks[Block].IsEmpty && Successors.size() == 1 &&
            Successors[0] == Header);
  };
  // The level of an edge is the depth of the deepest dominator subtree that it
  // stays in. For each block, this has the lowest level of any edge that starts
  // in the block's subtree, not counting exits and edges back to the header.
  std::map<Node, unsigned> FarthestLevel;
  for (auto It = Scc.Nodes.rbegin(); *It != Header; ++It) {
    unsigned &Least = FarthestLevel.try_emplace(*It, ~0U).first->second;
    for (Node To : Graph.successors(*It))
      if (containsNode(Scc.Nodes, To) && !IsHeader(To))
        Least = std::min(Least, Dominators.depth(To) - (To > *It ? 1 : 0));
    unsigned &Above =
        FarthestLevel.try_emplace(Dominators.parent(*It), ~0U).first->second;
    Above = std::min(Above, Least);
  }

  // A block can be a stop if its subtree is left only by back edges and exits.
  // Each block gets the nearest such dominator, or else the header.
  std::map<Node, Node> StopFor{{Header, Header}};
  std::set<Node> Stops;
  IterationAmbiguity Ambiguity{Divergence::None, /*IsIrreducible=*/false,
                               /*NeedsAreMet=*/true};
  for (Node Block : Scc.Nodes) {
    bool IsStop = Block != Header &&
                  FarthestLevel[Block] >= Dominators.depth(Block) &&
                  canEndLoop(Scc, Block) &&
                  !containsNode(Scc.Nodes, Declared.HeaderOfMerge[Block]);
    if (Block != Header)
      StopFor[Block] = IsStop ? Block : StopFor[Dominators.parent(Block)];
    LaneGroup Needed = Input.Blocks[Block].Lanes.NeedsOthers;
    Node Stop = StopFor[Block];
    if (Needed == LaneGroup::None)
      continue;
    if (Stop == Header)
      return std::nullopt;
    Stops.insert(Stop);
    if (Divergence Level = control().ofReaching(Header, Stop);
        divides(Level, Needed))
      Ambiguity.Level = std::max(Ambiguity.Level, Level);
  }
  if (Ambiguity.Level == Divergence::None)
    return std::nullopt;
  CycleCut Cut = cutAfter(Scc, std::vector(Stops.begin(), Stops.end()));
  if (Cut.Direct.empty())
    return std::nullopt;
  return CycleReading{Ambiguity, std::move(Cut)};
}

/// Finds out how ambiguous a loop's skipped blocks make it, and cuts it in two
/// if all the blocks that need the other lanes come at or after one of them.
IterationAnalysis::CycleReading
IterationAnalysis::analyzeSkippedBlocks(const Cycle &Scc) {
  Node Header = Scc.Entries[0];
  std::vector<SkippedBlock> Chain = findSkipped(Scc);
  IterationAmbiguity Ambiguity{Divergence::None, /*IsIrreducible=*/false,
                               /*NeedsAreMet=*/true};
  for (const SkippedBlock &Skipped : Chain)
    Ambiguity.Level = std::max(Ambiguity.Level, Skipped.Level);
  if (Chain.empty())
    return {Ambiguity, {}};

  Node AboveLatches = NoNode;
  for (Node Latch : Graph.predecessors(Header))
    if (Latch >= Header)
      AboveLatches = Dominators.commonAncestor(AboveLatches, Latch);
  // Each block that needs the others has a last skipped block that dominates
  // it, and the inner loop ends at the earliest of those. A block without one
  // is in the inner loop; if both loops have needs, no cut serves them all.
  Node Stop = NoNode;
  bool InnerLoopHasNeeds = false;
  for (Node Block : Scc.Nodes) {
    if (!divides(Ambiguity.Level, Input.Blocks[Block].Lanes.NeedsOthers))
      continue;
    // Every iteration passes this block, so the lanes are together in each, and
    // it is one loop.
    if (Dominators.encloses(Block, AboveLatches))
      return {Ambiguity, {}};
    auto It = std::partition_point(
        Chain.begin(), Chain.end(), [&](const SkippedBlock &Skipped) {
          return !Dominators.encloses(Skipped.Block, Block);
        });
    if (It == Chain.end())
      InnerLoopHasNeeds = true;
    else
      Stop = std::min(Stop, It->Block);
  }
  if (Stop == NoNode)
    return {Ambiguity, {}};
  Ambiguity.NeedsAreMet = !InnerLoopHasNeeds;
  return {Ambiguity,
          InnerLoopHasNeeds ? CycleCut() : cutAfter(Scc, std::vector{Stop})};
}

/// Returns the cut whose added loop goes round after each of Stops, which must
/// be in ascending order.
CycleCut IterationAnalysis::cutAfter(const Cycle &Scc, Span<Node> Stops) const {
  assert(!Stops.empty() && "a cut needs a stop");
  // Collect the stops, and what the entries reach without passing one.
  std::set<Node> Before(Scc.Entries.begin(), Scc.Entries.end());
  for (std::vector<Node> Work = Scc.Entries; !Work.empty();) {
    Node From = Work.back();
    Work.pop_back();
    if (!containsNode(Stops, From))
      for (Node To : Graph.successors(From))
        if (containsNode(Scc.Nodes, To) && Before.insert(To).second)
          Work.push_back(To);
  }
  auto GoesRound = [&](Node From, Node To) {
    // A stop may head an inner loop, whose iterations stay as they are.
    bool RepeatsStop = !Scc.isIrreducible() && containsNode(Stops, To) &&
                       Dominators.encloses(To, From);
    return (containsNode(Stops, From) || Before.count(From) == 0) &&
           !RepeatsStop;
  };

  CycleCut Cut;
  for (Node To : Before) {
    std::vector<Arc> Direct;
    bool IsTarget = false;
    for (Node From : Graph.predecessors(To))
      if (!containsNode(Scc.Nodes, From) || GoesRound(From, To))
        IsTarget = true;
      else
        Direct.push_back({From, To});
    if (!IsTarget)
      continue;
    Cut.Targets.push_back(To);
    Cut.Direct.insert(Cut.Direct.end(), Direct.begin(), Direct.end());
  }
  return Cut;
}

} // namespace structurize::engine
