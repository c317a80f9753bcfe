// Adds multiplexers, as in the loop restructuring of Bahmann, Reissmann, Jahre
// and Meyer, "Perfect Reconstructability of Control Flow from Demand Dependence
// Graphs" (TACO 2015). Unlike them we leave a cycle's exits alone.
//
//      E                 E
//     / \                |
//    A<->B     =>     .->M<-.      M branches on a flag that each edge into it
//                     | / \ |      sets. Nothing is copied.
//                     '-A B-'
//
// Only one entry has to give up the edges that reach it from inside the cycle.
// If A's edge stays direct, lanes test the flag once for A and B together.

#include "engine/Multiplexers.h"

#include "engine/Iterations.h"
#include "engine/graph/Cycles.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// What one multiplexer is to be.
struct Group {
  /// The nodes, in order, that it leads to.
  std::vector<Node> Members;
  /// Of its flag.
  Divergence Flag = Divergence::BetweenLanes;
  /// Of the loop that it heads.
  OpenIterations Iterations;
};

/// Works on names.
class RoundBuilder {
public:
  RoundBuilder(WorkingGraph &Working, const Policy &Rules)
      : Working(Working), Rules(Rules), Graph(Working.graph()),
        Through(Graph.size(), None), LostHint(Graph.size()) {}

  void run(const std::vector<Group> &Groups, Round Begun) {
    Result = std::move(Begun);
    for (const Group &Each : Groups)
      addMultiplexer(Each);
    LastSource.resize(Groups.size(), NoNode);
    for (Node From : Graph.nodes())
      redirect(From);
    Working.commit(std::move(Result), Arcs);
  }

private:
  static constexpr size_t None = SIZE_MAX;

  void addMultiplexer(const Group &Wanted) {
    const std::vector<Node> &Members = Wanted.Members;
    Multiplexer Added;
    BlockFacts Entry;
    Entry.Iterations = Wanted.Iterations;
    for (Node InOrder : Members) {
      Node Target = Working.nameOf(InOrder);
      assert(Through[Target] == None && "groups do not overlap");
      Through[Target] = Result.Multiplexers.size();
      Added.Targets.push_back(Target);
      Entry.HasSelectablePhis &= Working.facts(Target).HasSelectablePhis;
      Entry.HasUndefinablePhis &= Working.facts(Target).HasUndefinablePhis;
    }
    size_t Untested = Members.size() - 1;
    do {
      size_t Cases = std::min<size_t>(Untested, Rules.MaxCases);
      BlockFacts Test = Added.Tests.empty() ? Entry : BlockFacts();
      Test.IsSwitch = Members.size() > 2;
      Test.Branch = Wanted.Flag;
      if (Members.size() == 2) {
        // A comparison and a branch, whose edges pass the same values.
        Test.Size = 2;
        Test.MayFold = true;
      }
      Added.Tests.push_back({Working.addNode(Test, Added.Targets.front()),
                             static_cast<uint32_t>(Cases)});
      Untested -= Cases;
    } while (Untested != 0);
    connectTests(Added);

    // The multiplexer heads the loop now, so it gets that loop's hint.
    for (Node Target : Added.Targets)
      if (Working.facts(Target).Hint.Is == MergeHint::Kind::Loop) {
        Working.moveHint(Target, Added.entry());
        LostHint[Target] = true;
      }
    Result.Multiplexers.push_back(std::move(Added));
  }

  /// A switch lists its default first, and a two-way branch last.
  void connectTests(const Multiplexer &Own) {
    const Node *Next = Own.Targets.data();
    for (size_t At = 0; At < Own.Tests.size(); ++At) {
      auto [Block, Cases] = Own.Tests[At];
      Node Default = At + 1 < Own.Tests.size() ? Own.Tests[At + 1].Block
                                               : Own.Targets.back();
      bool IsSwitch = Working.facts(Block).IsSwitch;
      if (IsSwitch)
        Arcs.push_back({Block, Default});
      for (; Cases != 0; --Cases)
        Arcs.push_back({Block, *Next++});
      if (!IsSwitch)
        Arcs.push_back({Block, Default});
    }
  }

  /// A phi has one entry for each predecessor, so two edges that set different
  /// flags have to become one, or come from different nodes.
  void redirect(Node From) {
    Span<Node> Targets = Graph.successors(From);
    BlockFacts Own = Working.facts(From);
    // A switch with one target is only there for its hint.
    if (Own.IsSwitch && Targets.size() == 1 && LostHint[From]) {
      Working.facts(From).IsSwitch = false;
      Result.Folded.push_back(From);
    }
    for (Node To : Targets) {
      if (Through[To] == None || Result.Direct.count({From, To}) != 0) {
        Arcs.push_back({From, To});
        continue;
      }
      Node Entry = Result.Multiplexers[Through[To]].entry();
      if (std::exchange(LastSource[Through[To]], From) != From) {
        Arcs.push_back({From, Entry});
      } else if (Rules.AllowsSelect && !Own.IsSwitch && Own.MayFold &&
                 Own.SelectSize &&
                 Working.facts(Targets[0]).HasUndefinablePhis &&
                 Working.facts(Targets[1]).HasUndefinablePhis) {
        // One more select chooses the flag.
        Working.facts(From).Size += *Own.SelectSize + 1;
        Result.Folded.push_back(From);
      } else {
        Node Added = Working.addNode({}, From);
        // The edge to it has no operands.
        Working.facts(From).SelectSize = 0;
        Result.Forwarders.push_back({Added, From, To});
        Arcs.insert(Arcs.end(), {{From, Added}, {Added, Entry}});
      }
    }
  }

  WorkingGraph &Working;
  const Policy &Rules;
  const Digraph &Graph;
  /// The multiplexer that each node is a target of.
  Table<Node, size_t> Through;
  NodeSet LostHint;
  /// For each multiplexer, the last node with an edge to it.
  std::vector<Node> LastSource;
  std::vector<Arc> Arcs;
  Round Result;
};

} // namespace

/// Lets the edges inside the cycle go straight to some of its entries. False if
/// it has picked none.
static bool keepDirectArcs(const WorkingGraph &Working, const Cycle &Own,
                           Picker Pick, Round &Into) {
  const Problem &Input = Working.ordered();
  size_t Picked = 0;
  for (Node Entry : Own.Entries) {
    if (Picked + 1 == Own.Entries.size() ||
        Input.Blocks[Entry].Hint.Is == MergeHint::Kind::Loop ||
        Pick(Choice::DirectEntry, Entry, 2) == 0)
      continue;
    ++Picked;
    for (Node From : Input.Graph.predecessors(Entry))
      if (std::binary_search(Own.Nodes.begin(), Own.Nodes.end(), From))
        Into.Direct.emplace(Working.nameOf(From), Working.nameOf(Entry));
  }
  return Picked != 0;
}

namespace {

/// Decides, cycle by cycle, which multiplexers one round adds.
class RoundPlanner {
public:
  RoundPlanner(WorkingGraph &Working, const Policy &Rules,
               unsigned MaxLoopDepth, CycleCuts Cuts, Picker Pick)
      : Working(Working), Input(Working.ordered()), Rules(Rules),
        MaxLoopDepth(MaxLoopDepth), Cuts(Cuts), Pick(Pick),
        IsSensitive(Input.hasSensitiveBlock()) {}

  /// Returns whether it may have left cycles for another round.
  bool run() {
    forEachCycle(Input.Graph, [&](const Cycle &Each) { return visit(Each); });
    if (!Groups.empty())
      RoundBuilder(Working, Rules).run(Groups, std::move(Begun));
    return LeavesCycles;
  }

private:
  IterationStudy &study() { return Study ? *Study : Study.emplace(Input); }

  /// Returns whether the cycles inside are still to be visited in this round.
  bool visit(const Cycle &Visited) {
    if (Visited.HasInner &&
        (Visited.Depth + 1 >= MaxLoopDepth ||
         Visited.IrreducibleDepth >= Rules.MaxIrreducibleDepth)) {
      collapse(Visited);
      return false;
    }
    const BlockFacts &First = Input.Blocks[Visited.Entries[0]];
    // A loop that stands for an irreducible cycle, or that was cut, has been
    // studied. One that only took over a header may be several loops still.
    bool IsStudied = !Visited.isIrreducible() &&
                     (First.Hint.declares(MergeHint::Kind::Loop) ||
                      (Working.isAdded(Visited.Entries[0]) &&
                       Input.Graph.successors(Visited.Entries[0]).size() > 1));
    IterationStudy::Finding Found;
    if (IsSensitive && !IsStudied) {
      if (study().awaitsInnerCycle(Visited)) {
        LeavesCycles = true;
        return true;
      }
      Found = study().study(Visited, Cuts);
    }
    if (!Found.Cut.Targets.empty()) {
      cut(Visited, Found);
      return false;
    }
    if (!Visited.isIrreducible()) {
      if (Found.Open.Among != Divergence::None)
        Working.noteIterations(Visited.Entries[0], Found.Open);
      return true;
    }
    // An entry is reached from outside its cycle, so nothing inside dominates
    // it, and a multiplexer of entries alone breaks no dominance.
    Groups.push_back({Visited.Entries, Found.Open.Among, Found.Open});
    // The loops that direct arcs leave would change which lanes are together.
    bool HasDirect = !IsSensitive && Pick.isOpen() &&
                     keepDirectArcs(Working, Visited, Pick, Begun);
    LeavesCycles |= HasDirect;
    return !HasDirect;
  }

  void cut(const Cycle &Whole, const IterationStudy::Finding &Found) {
    Groups.push_back({Found.Cut.Targets, Divergence::BetweenLanes, Found.Open});
    for (auto [From, To] : Found.Cut.Direct)
      Begun.Direct.emplace(Working.nameOf(From), Working.nameOf(To));
    Begun.BreaksDominance |= Found.Cut.Targets != Whole.Entries;
    LeavesCycles = true;
  }

  /// Makes a dispatch loop. With every join behind the multiplexer, each case
  /// is a tree.
  void collapse(const Cycle &Whole) {
    Group &Added = Groups.emplace_back();
    std::copy_if(Whole.Nodes.begin(), Whole.Nodes.end(),
                 std::back_inserter(Added.Members), [&](Node N) {
                   return Input.Graph.predecessors(N).size() > 1;
                 });
    Begun.BreaksDominance = true;
    bool IsTangled = Whole.isIrreducible() || Whole.IrreducibleDepth != 0;
    if (Whole.Depth + 1 >= MaxLoopDepth)
      Working.noteDissolved(Whole.Nodes);
    if (IsSensitive)
      Added.Flag = study().ofAnyBranch(Whole);
    if (Added.Flag != Divergence::None)
      Working.warnAboutFirst(IsTangled ? Warning::Cause::IrreducibleCycle
                                       : Warning::Cause::DispatchLoop,
                             Whole.Nodes);
  }

  WorkingGraph &Working;
  const Problem &Input;
  const Policy &Rules;
  unsigned MaxLoopDepth;
  CycleCuts Cuts;
  Picker Pick;
  bool IsSensitive;
  std::optional<IterationStudy> Study;
  std::vector<Group> Groups;
  Round Begun;
  bool LeavesCycles = false;
};

} // namespace

void makeReducible(WorkingGraph &Working, const Policy &Rules,
                   unsigned MaxLoopDepth, Picker Pick) {
  // Each level of cuts takes a round. A cycle that is left uncut is in doubt.
  constexpr unsigned MaxLevelsOfCuts = 8;
  for (unsigned Level = 0;
       RoundPlanner(Working, Rules, MaxLoopDepth,
                    Level < MaxLevelsOfCuts ? Rules.Cuts : CycleCuts::None,
                    Pick)
           .run();
       ++Level)
    continue;
}

void makeDispatchLoop(WorkingGraph &Working, const Policy &Rules) {
  IndexRange<Node> Nodes = Working.ordered().Graph.nodes();
  std::vector<Node> All(Nodes.withoutFirst().begin(), Nodes.end());
  if (All.empty())
    return;
  Working.warnAboutFirst(Warning::Cause::DispatchLoop, All);
  Working.noteDissolved(All);
  for (Node N : Nodes)
    Working.facts(Working.nameOf(N)).Hint.NamesBlocks = false;
  Round Begun;
  Begun.BreaksDominance = true;
  RoundBuilder(Working, Rules).run({{All}}, std::move(Begun));
}

} // namespace structurize::engine
