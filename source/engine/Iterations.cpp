// Two kinds of cycle leave their iterations open. One has several entries. The
// other has a back edge that skips a block which every way out passes:
//
//      .--> H --.      Read as one loop, lanes that take the short way round
//      |    | <-'      run H together with lanes that came through P. Read as
//      '--- P --> X    two, they all wait before P.
//
// An operation that sees the others is in doubt there. One that needs them is
// not: in a program that is defined, all lanes run the same sequence of such
// operations. So a loop whose iterations each lead up to the next of them is
// right under every reading. We add that loop by cutting the cycle: the edges
// that lead back to the part before those operations go round the new loop, and
// the others stay as they are.

#include "engine/Iterations.h"

#include "engine/graph/Dominators.h"

#include <map>
#include <set>

namespace structurize::engine {

static bool holds(Span<Node> Ascending, Node Block) {
  return std::binary_search(Ascending.begin(), Ascending.end(), Block);
}

IterationStudy::IterationStudy(const Problem &Input)
    : Input(Input), Graph(Input.Graph), Dominators(dominatorTree(Graph)),
      Cycles(Graph, MaxStudiedDepth), Declared(Input, Dominators) {}

const ControlDivergence &IterationStudy::control() {
  return Control ? *Control : Control.emplace(solveControl(Input));
}

Divergence IterationStudy::ofAnyBranch(const Cycle &Studied) {
  Divergence Level = Divergence::None;
  if (Studied.isIrreducible())
    Level = control()[control().arrival(Studied.Entries[0])];
  for (Node Block : Studied.Nodes)
    if (Graph.successors(Block).size() > 1)
      Level = std::max(Level, Input.Blocks[Block].Branch);
  return Level;
}

bool IterationStudy::awaitsInnerCycle(const Cycle &Studied) const {
  return !Studied.isIrreducible() &&
         std::any_of(Studied.Nodes.begin(), Studied.Nodes.end(), [&](Node N) {
           return Cycles.isEntry(N) &&
                  Cycles.header(Cycles.innermost(N)) == NoNode &&
                  Cycles.around(N) == Cycles.innermost(Studied.Entries[0]);
         });
}

IterationStudy::Finding IterationStudy::study(const Cycle &Studied,
                                              CycleCuts Allowed) {
  Finding Found =
      Studied.isIrreducible() ? studyIrreducible(Studied) : studyLoop(Studied);
  bool IsAllowed =
      Allowed == CycleCuts::Anywhere ||
      (Allowed == CycleCuts::AtEntries && Found.Cut.Targets == Studied.Entries);
  if (!Found.Cut.Targets.empty() && !IsAllowed) {
    Found.Cut = {};
    Found.Open.ServesNeeds = false;
  }
  return Found;
}

IterationStudy::Finding IterationStudy::studyIrreducible(const Cycle &Studied) {
  OpenIterations Open{control()[control().arrival(Studied.Entries[0])], true};
  std::vector<Node> Stops;
  for (Node Block : Studied.Nodes) {
    const BlockFacts &Facts = Input.Blocks[Block];
    if (!divides(Open.Among, Facts.Lanes.NeedsOthers))
      continue;
    // A call need not reach its barrier, and a declared construct has to stay
    // whole.
    if ((Facts.HasCall && !Facts.Lanes.GathersAll) ||
        holds(Studied.Nodes, Declared.Around[Block]) ||
        Facts.Hint.declares(MergeHint::Kind::Loop))
      return {Open, {}};
    Stops.push_back(Block);
  }
  Open.ServesNeeds = !Stops.empty();
  return {Open, Stops.empty() ? CycleCut() : cutAfter(Studied, Stops)};
}

/// No loop can end in an inner cycle or in a declared construct.
bool IterationStudy::canEndLoop(const Cycle &Studied, Node Block) const {
  return Cycles.around(Block) == Cycles.innermost(Studied.Entries[0]) &&
         !holds(Studied.Nodes, Declared.Around[Block]);
}

/// From the last such block up to the first.
std::vector<IterationStudy::Skipped>
IterationStudy::findSkipped(const Cycle &Studied) {
  Node Header = Studied.Entries[0];
  Node Block = NoNode;
  for (Node From : Studied.Nodes)
    for (Node To : Graph.successors(From))
      if (!holds(Studied.Nodes, To) && !Input.Blocks[To].IsDeadEnd)
        Block = Dominators.commonAncestor(Block, From);

  auto SpotAtOrAbove = [&](Node At) {
    while (At != Header && !canEndLoop(Studied, At))
      At = Dominators.parent(At);
    return At;
  };
  std::vector<Skipped> Found;
  if (Block == NoNode)
    return Found;
  for (Block = SpotAtOrAbove(Block); Block != Header;) {
    Node Above = SpotAtOrAbove(Dominators.parent(Block));
    const MergeHint &Hint = Input.Blocks[Above].Hint;
    // A back edge from inside a declared selection is a continue.
    if (!Hint.declares(MergeHint::Kind::Selection) || Hint.Merge != Block)
      if (Divergence By = control().ofReaching(Above, Block);
          By != Divergence::None)
        Found.push_back({Block, By});
    Block = Above;
  }
  return Found;
}

IterationStudy::Finding IterationStudy::studyLoop(const Cycle &Studied) {
  Node Header = Studied.Entries[0];
  if (Input.Blocks[Header].Hint.declares(MergeHint::Kind::Loop))
    return {};
  Finding Found = studySkippedBlocks(Studied);
  return Found.Cut.Targets.empty() ? separateBackEdges(Studied).value_or(Found)
                                   : Found;
}

/// Whatever its exits are, a loop can be read as two if some of its back edges
/// come after the blocks that need the others, and the rest avoid them all.
std::optional<IterationStudy::Finding>
IterationStudy::separateBackEdges(const Cycle &Studied) {
  Node Header = Studied.Entries[0];
  // A compiler may join all back edges in an empty block.
  auto IsHeader = [&](Node Block) {
    Span<Node> Onward = Graph.successors(Block);
    return Block == Header || (Input.Blocks[Block].IsEmpty &&
                               Onward.size() == 1 && Onward[0] == Header);
  };
  // By block, the least depth of a dominator subtree that holds all those edges
  // from the block's own which stay in the cycle and do not go round.
  std::map<Node, unsigned> Reach;
  for (auto At = Studied.Nodes.rbegin(); *At != Header; ++At) {
    unsigned &Least = Reach.try_emplace(*At, ~0U).first->second;
    for (Node To : Graph.successors(*At))
      if (holds(Studied.Nodes, To) && !IsHeader(To))
        Least = std::min(Least, Dominators.depth(To) - (To > *At ? 1 : 0));
    unsigned &Above =
        Reach.try_emplace(Dominators.parent(*At), ~0U).first->second;
    Above = std::min(Above, Least);
  }

  std::map<Node, Node> StopFor{{Header, Header}};
  std::set<Node> Stops;
  OpenIterations Open{Divergence::None, false, true};
  for (Node Block : Studied.Nodes) {
    bool IsStop = Block != Header && Reach[Block] >= Dominators.depth(Block) &&
                  canEndLoop(Studied, Block) &&
                  !holds(Studied.Nodes, Declared.Ends[Block]);
    if (Block != Header)
      StopFor[Block] = IsStop ? Block : StopFor[Dominators.parent(Block)];
    LaneGroup Needed = Input.Blocks[Block].Lanes.NeedsOthers;
    Node Stop = StopFor[Block];
    if (Needed == LaneGroup::None)
      continue;
    if (Stop == Header)
      return std::nullopt;
    Stops.insert(Stop);
    if (Divergence By = control().ofReaching(Header, Stop); divides(By, Needed))
      Open.Among = std::max(Open.Among, By);
  }
  if (Open.Among == Divergence::None)
    return std::nullopt;
  CycleCut Cut = cutAfter(Studied, std::vector(Stops.begin(), Stops.end()));
  if (Cut.Direct.empty())
    return std::nullopt;
  return Finding{Open, std::move(Cut)};
}

IterationStudy::Finding
IterationStudy::studySkippedBlocks(const Cycle &Studied) {
  Node Header = Studied.Entries[0];
  std::vector<Skipped> Chain = findSkipped(Studied);
  OpenIterations Open{Divergence::None, false, true};
  for (const Skipped &Each : Chain)
    Open.Among = std::max(Open.Among, Each.By);
  if (Chain.empty())
    return {Open, {}};

  Node AboveLatches = NoNode;
  for (Node Latch : Graph.predecessors(Header))
    if (Latch >= Header)
      AboveLatches = Dominators.commonAncestor(AboveLatches, Latch);
  // The inner loop ends at the last skipped block above the first need.
  Node Stop = NoNode;
  bool InnerLoopHasNeeds = false;
  for (Node Block : Studied.Nodes) {
    if (!divides(Open.Among, Input.Blocks[Block].Lanes.NeedsOthers))
      continue;
    // If all lanes have to be together in every iteration, it is one loop.
    if (Dominators.encloses(Block, AboveLatches))
      return {Open, {}};
    auto Above = std::partition_point(
        Chain.begin(), Chain.end(), [&](const Skipped &Each) {
          return !Dominators.encloses(Each.Block, Block);
        });
    if (Above == Chain.end())
      InnerLoopHasNeeds = true;
    else
      Stop = std::min(Stop, Above->Block);
  }
  if (Stop == NoNode)
    return {Open, {}};
  Open.ServesNeeds = !InnerLoopHasNeeds;
  return {Open, InnerLoopHasNeeds ? CycleCut()
                                  : cutAfter(Studied, std::vector{Stop})};
}

CycleCut IterationStudy::cutAfter(const Cycle &Studied,
                                  Span<Node> Stops) const {
  // What the entries reach up to the stops, and with them.
  std::set<Node> Before(Studied.Entries.begin(), Studied.Entries.end());
  for (std::vector<Node> Work = Studied.Entries; !Work.empty();) {
    Node From = Work.back();
    Work.pop_back();
    if (!holds(Stops, From))
      for (Node To : Graph.successors(From))
        if (holds(Studied.Nodes, To) && Before.insert(To).second)
          Work.push_back(To);
  }
  auto GoesRound = [&](Node From, Node To) {
    // A stop may head an inner loop, whose iterations stay as they are.
    bool RepeatsStop = !Studied.isIrreducible() && holds(Stops, To) &&
                       Dominators.encloses(To, From);
    return (holds(Stops, From) || Before.count(From) == 0) && !RepeatsStop;
  };

  CycleCut Cut;
  for (Node To : Before) {
    std::vector<Arc> Direct;
    bool IsTarget = false;
    for (Node From : Graph.predecessors(To))
      if (!holds(Studied.Nodes, From) || GoesRound(From, To))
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
