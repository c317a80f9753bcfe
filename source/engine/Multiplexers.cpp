// Adds multiplexers, as in the loop restructuring of Bahmann, Reissmann, Jahre
// and Meyer, "Perfect Reconstructability of Control Flow from Demand Dependence
// Graphs" (TACO 2015). They also lead a cycle's exits through one block; we
// leave the exits alone, since the planner can make breaks of them.
//
//        E                  E
//       / \                 |
//      A<->B     =>     .-> M <-.      Each edge that went to A or B goes to M,
//                       |  / \  |      and sets a flag that M branches on.
//                       '-A   B-'
//
// Every lane still goes where it did, and nothing is copied. All edges into the
// cycle's entries go to M, so M is its only entry. The cycles that remain
// without those entries are treated in the same way, from the outside in.
//
// The edges from inside the cycle have to go through M for only one of the
// entries. If A's edge to B stays direct, lanes test the flag once for A and B
// together. The search may choose that. The direct edges can form new cycles,
// which are left to another round.
//
// A dispatch loop is the same device with more targets: all the joins of a nest
// of cycles, or all the blocks of the function. No cycle remains inside it.

#include "engine/Multiplexers.h"

#include "engine/Budget.h"
#include "engine/Iterations.h"
#include "engine/graph/Cycles.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// Describes a multiplexer that is to be added.
struct MultiplexerRequest {
  /// The nodes that it leads to, in ordered numbers.
  std::vector<Node> Targets;
  /// Which lanes may disagree on its flag.
  Divergence Flag = Divergence::BetweenLanes;
  /// The ambiguity of the loop that it heads.
  IterationAmbiguity Ambiguity;
};

/// Adds one round of multiplexers to the graph. It works on the names of nodes,
/// not on their ordered numbers.
class RoundBuilder {
public:
  RoundBuilder(WorkingGraph &Working, const Policy &Rules)
      : Working(Working), Rules(Rules), Graph(Working.graph()),
        MultiplexerOf(Graph.size(), NoMultiplexer), LostHint(Graph.size()) {}

  /// NewRound has its direct arcs and BreaksDominance already. No node may be
  /// the target of two requests.
  void run(const std::vector<MultiplexerRequest> &Requests, Round NewRound) {
    Result = std::move(NewRound);
    for (const MultiplexerRequest &Request : Requests)
      addMultiplexer(Request);
    LastSource.resize(Requests.size(), NoNode);
    for (Node From : Graph.nodes())
      redirect(From);
    Working.commit(std::move(Result), Arcs);
  }

private:
  static constexpr size_t NoMultiplexer = SIZE_MAX;

  void addMultiplexer(const MultiplexerRequest &Request) {
    assert(!Request.Targets.empty() && "a multiplexer needs a target");
    const std::vector<Node> &Targets = Request.Targets;
    Multiplexer Added;
    BlockFacts Entry;
    Entry.Ambiguity = Request.Ambiguity;
    for (Node Ordered : Targets) {
      Node Target = Working.nameOf(Ordered);
      assert(MultiplexerOf[Target] == NoMultiplexer &&
             "a node is the target of one multiplexer at most");
      MultiplexerOf[Target] = Result.Multiplexers.size();
      Added.Targets.push_back(Target);
      Entry.HasSelectablePhis &= Working.facts(Target).HasSelectablePhis;
      Entry.HasUndefinablePhis &= Working.facts(Target).HasUndefinablePhis;
    }
    size_t Untested = Targets.size() - 1;
    do {
      size_t Cases = std::min<size_t>(Untested, Rules.MaxCases);
      BlockFacts Test = Added.Tests.empty() ? Entry : BlockFacts();
      Test.IsSwitch = Targets.size() > 2 && Rules.MaxCases > 1;
      Test.Branch = Request.Flag;
      if (Targets.size() == 2) {
        // It is a comparison and a branch, whose edges pass the same values.
        Test.Size = 2;
        Test.MayFold = true;
      }
      Added.Tests.push_back({Working.addNode(Test, Added.Targets.front()),
                             static_cast<uint32_t>(Cases)});
      Untested -= Cases;
    } while (Untested != 0);
    connectTests(Added);

    // The multiplexer takes over as the header of a target's loop, so it gets
    // that loop's hint.
    for (Node Target : Added.Targets)
      if (Working.facts(Target).Hint.Type == MergeHint::Kind::Loop) {
        Working.moveHint(Target, Added.entry());
        LostHint[Target] = true;
      }
    Result.Multiplexers.push_back(std::move(Added));
  }

  /// Adds the arcs out of the tests. A switch lists its default first, and a
  /// two-way branch lists it last.
  void connectTests(const Multiplexer &Mux) {
    const Node *Next = Mux.Targets.data();
    for (size_t I = 0; I < Mux.Tests.size(); ++I) {
      auto [Block, Cases] = Mux.Tests[I];
      Node Default = I + 1 < Mux.Tests.size() ? Mux.Tests[I + 1].Block
                                              : Mux.Targets.back();
      if (Mux.usesSwitches())
        Arcs.push_back({Block, Default});
      for (; Cases != 0; --Cases)
        Arcs.push_back({Block, *Next++});
      if (!Mux.usesSwitches())
        Arcs.push_back({Block, Default});
    }
  }

  /// Adds the arcs out of From, with those to targets led to their multiplexer.
  /// A phi has one operand for each predecessor, so two edges to the same
  /// multiplexer have to be folded into one, or come from different nodes.
  void redirect(Node From) {
    Span<Node> Targets = Graph.successors(From);
    BlockFacts Facts = Working.facts(From);
    // A switch with one target was only there to carry the hint.
    if (Facts.IsSwitch && Targets.size() == 1 && LostHint[From]) {
      Working.facts(From).IsSwitch = false;
      Result.Folded.push_back(From);
    }
    for (Node To : Targets) {
      if (MultiplexerOf[To] == NoMultiplexer ||
          Result.Direct.count({From, To}) != 0) {
        Arcs.push_back({From, To});
        continue;
      }
      Node Entry = Result.Multiplexers[MultiplexerOf[To]].entry();
      if (std::exchange(LastSource[MultiplexerOf[To]], From) != From) {
        Arcs.push_back({From, Entry});
      } else if (Rules.AllowsSelect && !Facts.IsSwitch && Facts.MayFold &&
                 Facts.HasSelectableOperands &&
                 Working.facts(Targets[0]).HasUndefinablePhis &&
                 Working.facts(Targets[1]).HasUndefinablePhis) {
        Result.Folded.push_back(From);
      } else {
        Node Added = Working.addNode({}, From);
        // The edge to the forwarder has no operands to choose between.
        Working.facts(From).HasSelectableOperands = true;
        Result.Forwarders.push_back({Added, From, To});
        Arcs.insert(Arcs.end(), {{From, Added}, {Added, Entry}});
      }
    }
  }

  WorkingGraph &Working;
  const Policy &Rules;
  const Digraph &Graph;
  /// The multiplexer that each node is a target of.
  Table<Node, size_t> MultiplexerOf;
  /// The targets whose loop hint has moved to their multiplexer.
  NodeSet LostHint;
  /// For each multiplexer, the last node with an edge to it.
  std::vector<Node> LastSource;
  std::vector<Arc> Arcs;
  Round Result;
};

} // namespace

/// Lets the search pick entries of the cycle that the edges inside it go to
/// directly. One entry at least has to remain, so that the multiplexer heads a
/// loop. Returns whether any was picked.
static bool keepDirectArcs(const WorkingGraph &Working, const Cycle &Scc,
                           ChoicePicker Pick, Round &NewRound) {
  const Problem &Input = Working.ordered();
  size_t Picked = 0;
  for (Node Entry : Scc.Entries) {
    if (Picked + 1 == Scc.Entries.size() ||
        Input.Blocks[Entry].Hint.Type == MergeHint::Kind::Loop ||
        !Pick.flips(Choice::DirectEntry, Entry))
      continue;
    ++Picked;
    for (Node From : Input.Graph.predecessors(Entry))
      if (std::binary_search(Scc.Nodes.begin(), Scc.Nodes.end(), From))
        NewRound.Direct.emplace(Working.nameOf(From), Working.nameOf(Entry));
  }
  return Picked != 0;
}

namespace {

/// Decides, cycle by cycle, which multiplexers one round adds.
class RoundPlanner {
public:
  RoundPlanner(WorkingGraph &Working, const Policy &Rules,
               unsigned MaxLoopDepth, CycleCuts Cuts, ChoicePicker Pick)
      : Working(Working), Input(Working.ordered()), Rules(Rules),
        MaxLoopDepth(MaxLoopDepth), Cuts(Cuts), Pick(Pick),
        IsSensitive(Input.hasSensitiveBlock()) {}

  /// Adds the round, and returns whether another one may be needed.
  bool run() {
    forEachCycle(Input.Graph, [&](const Cycle &Scc) { return visit(Scc); });
    if (!Requests.empty())
      RoundBuilder(Working, Rules).run(Requests, std::move(NewRound));
    return LeavesCycles;
  }

private:
  IterationAnalysis &analysis() {
    return Analysis ? *Analysis : Analysis.emplace(Input);
  }

  /// Returns whether the cycles inside are still to be visited in this round.
  bool visit(const Cycle &Scc) {
    if (Scc.HasInner && (Scc.Depth + 1 >= MaxLoopDepth ||
                         Scc.IrreducibleDepth >= Rules.MaxIrreducibleDepth)) {
      collapse(Scc);
      return false;
    }
    const BlockFacts &First = Input.Blocks[Scc.Entries[0]];
    // A declared loop needs no analysis. Nor does one whose header is an added
    // multiplexer with several targets, since an earlier round has analyzed
    // that cycle. A multiplexer with one target only took over a header, and
    // its loop may still be several.
    bool IsAnalyzed = !Scc.isIrreducible() &&
                      (First.Hint.declares(MergeHint::Kind::Loop) ||
                       (Working.isAdded(Scc.Entries[0]) &&
                        Input.Graph.successors(Scc.Entries[0]).size() > 1));
    IterationAnalysis::CycleReading Reading;
    if (IsSensitive && !IsAnalyzed) {
      if (analysis().awaitsInnerCycle(Scc)) {
        LeavesCycles = true;
        return true;
      }
      Reading = analysis().analyze(Scc, Cuts);
    }
    if (!Reading.Cut.Targets.empty()) {
      cut(Scc, Reading);
      return false;
    }
    if (!Scc.isIrreducible()) {
      if (Reading.Ambiguity.Level != Divergence::None)
        Working.noteAmbiguity(Scc.Entries[0], Reading.Ambiguity);
      return true;
    }
    // An entry is reached from outside its cycle, so nothing inside dominates
    // it, and a multiplexer of entries alone breaks no dominance.
    Requests.push_back(
        {Scc.Entries, Reading.Ambiguity.Level, Reading.Ambiguity});
    // Direct arcs leave new loops behind, which would change the lanes that run
    // a sensitive block together.
    bool HasDirect = !IsSensitive && Pick.isSearching() &&
                     keepDirectArcs(Working, Scc, Pick, NewRound);
    LeavesCycles |= HasDirect;
    return !HasDirect;
  }

  /// Adds the loop that a cut calls for. What is left of the cycle inside that
  /// loop has to wait for the next round.
  void cut(const Cycle &Scc, const IterationAnalysis::CycleReading &Reading) {
    Requests.push_back(
        {Reading.Cut.Targets, Divergence::BetweenLanes, Reading.Ambiguity});
    for (auto [From, To] : Reading.Cut.Direct)
      NewRound.Direct.emplace(Working.nameOf(From), Working.nameOf(To));
    NewRound.BreaksDominance |= Reading.Cut.Targets != Scc.Entries;
    LeavesCycles = true;
  }

  /// Makes a cycle, with all the cycles inside it, one dispatch loop. Every
  /// join becomes a target of the multiplexer, so each case is a tree.
  void collapse(const Cycle &Scc) {
    MultiplexerRequest &Added = Requests.emplace_back();
    std::copy_if(
        Scc.Nodes.begin(), Scc.Nodes.end(), std::back_inserter(Added.Targets),
        [&](Node N) { return Input.Graph.predecessors(N).size() > 1; });
    NewRound.BreaksDominance = true;
    bool IsIrreducible = Scc.isIrreducible() || Scc.IrreducibleDepth != 0;
    if (Scc.Depth + 1 >= MaxLoopDepth)
      Working.noteDissolved(Scc.Nodes);
    if (IsSensitive)
      Added.Flag = analysis().divergenceOfAnyBranch(Scc);
    if (Added.Flag != Divergence::None)
      Working.doubtFirst(IsIrreducible ? Doubt::Cause::IrreducibleCycle
                                       : Doubt::Cause::DispatchLoop,
                         Scc.Nodes);
  }

  WorkingGraph &Working;
  const Problem &Input;
  const Policy &Rules;
  unsigned MaxLoopDepth;
  CycleCuts Cuts;
  ChoicePicker Pick;
  bool IsSensitive;
  std::optional<IterationAnalysis> Analysis;
  std::vector<MultiplexerRequest> Requests;
  Round NewRound;
  bool LeavesCycles = false;
};

} // namespace

void makeReducible(WorkingGraph &Working, const Policy &Rules,
                   unsigned MaxLoopDepth, ChoicePicker Pick) {
  // Each level of cuts takes a round, and each round linear time. Past this
  // many rounds nothing more is cut, and the blocks that a cut would have
  // served are in doubt.
  constexpr unsigned MaxRoundsWithCuts = 8;
  Budget RoundsWithCuts(MaxRoundsWithCuts);
  while (RoundPlanner(Working, Rules, MaxLoopDepth,
                      RoundsWithCuts.spend() ? Rules.Cuts : CycleCuts::None,
                      Pick)
             .run())
    continue;
}

void makeDispatchLoop(WorkingGraph &Working, const Policy &Rules) {
  IndexRange<Node> Nodes = Working.ordered().Graph.nodes();
  std::vector<Node> All(Nodes.withoutFirst().begin(), Nodes.end());
  if (All.empty())
    return;
  Working.doubtFirst(Doubt::Cause::DispatchLoop, All);
  Working.noteDissolved(All);
  for (Node N : Nodes)
    Working.facts(Working.nameOf(N)).Hint.NamesBlocks = false;
  Round NewRound;
  NewRound.BreaksDominance = true;
  RoundBuilder(Working, Rules).run({{All}}, std::move(NewRound));
}

} // namespace structurize::engine
