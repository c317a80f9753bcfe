// Chooses each loop's main exit. The method is our own: it reads the dominator
// and post-dominator trees for what a source loop would have left there.
//
//      .-> H --> X --> J       The exits X and B meet at J, so J is the main
//      |   |           ^       exit, and X and B stand inside the loop. If B
//      '-- L --> B ----'       returned instead, H's test would make it X.

#include "engine/MainExits.h"

#include "engine/graph/Dominators.h"

#include <algorithm>
#include <array>

namespace structurize::engine {
namespace {

/// The two farthest places that a piece of code jumps to. A jump leaves the
/// dominator subtrees that are deeper than its level.
class FarthestJumps {
public:
  void add(unsigned Level, Node Target) {
    Jump Added{Level, Target};
    if (Added < Jumps[0])
      Jumps = {Added, Jumps[0]};
    else if (Jumps[0] < Added && Added < Jumps[1])
      Jumps[1] = Added;
  }
  void add(const FarthestJumps &Other) {
    for (auto [Level, Target] : Other.Jumps)
      add(Level, Target);
  }
  Node farthest() const { return Jumps[0].second; }
  /// How many targets lie outside a subtree at Depth: 0, 1, or 2 for more.
  unsigned leaving(unsigned Depth) const {
    return std::count_if(Jumps.begin(), Jumps.end(),
                         [&](Jump J) { return J.first < Depth; });
  }

private:
  using Jump = std::pair<unsigned, Node>;
  std::array<Jump, 2> Jumps{{{~0U, NoNode}, {~0U, NoNode}}};
};

struct Subtree {
  FarthestJumps Jumps;
  bool IsConvergent = false;
  bool IsSensitive = false;
  uint64_t Size = 0;

  std::pair<bool, uint64_t> weight() const { return {IsConvergent, Size}; }
};

class ExitFinder {
public:
  ExitFinder(const Problem &Input, const NaturalLoops &Loops,
             const Tree &Dominators)
      : Input(Input), Graph(Input.Graph), Loops(Loops), Dominators(Dominators),
        PostDominators(postDominatorTree(Graph)), Subtrees(Graph.size()),
        BodyJumps(Loops.size()), Candidates(Loops.size()),
        IsWaterfall(Loops.size()), FollowsTest(Graph.size()) {
    summarize();
  }

  Node choose(NaturalLoop L, const Policy &Rules, Picker Pick) {
    Node Exit = chooseByGraph(L);
    if (Node Header = Loops.header(L);
        Pick.isOpen() && !Subtrees[Header].IsSensitive &&
        !Input.Blocks[Header].Hint.declares(MergeHint::Kind::Loop)) {
      std::vector<Node> Options = optionsBeside(L, Exit);
      Exit = Options[Pick(Choice::MainExit, Header, Options.size())];
    }
    if (Exit == NoNode || !IsWaterfall[L] || !Rules.BreakPathsInside)
      return Exit;
    Span<Node> From = Graph.predecessors(Exit);
    if (From.size() == 1 &&
        Input.Blocks[From[0]].EndsWaterfall == Waterfall::BeforeWork &&
        Loops.innermost(From[0]) == L)
      return endOfWork(L, Exit);
    return Exit;
  }

private:
  /// Lanes that leave in different iterations run a break path apart. So the
  /// usual exit gives way only to one that leads to it, or has as much code
  /// behind it, unless its own code is short.
  std::vector<Node> optionsBeside(NaturalLoop L, Node Usual) const {
    constexpr uint64_t Short = 32;
    bool MayMoveIn = Usual == NoNode || Subtrees[Usual].Size <= Short;
    std::vector<Node> Options{Usual};
    if (Usual != NoNode && MayMoveIn)
      Options.push_back(NoNode);
    for (Node Exit : Candidates[L])
      if (Exit != Usual &&
          (MayMoveIn || Subtrees[Exit].Size >= Subtrees[Usual].Size ||
           (PostDominators.contains(Exit) && PostDominators.contains(Usual) &&
            PostDominators.encloses(Usual, Exit))))
        Options.push_back(Exit);
    return Options;
  }

  /// Follows the blocks that all of the work leads to, until a jump that could
  /// have been a break: one to a block with no other way in, or to a latch.
  /// Each waterfall loop in the work takes one such jump for itself.
  Node endOfWork(NaturalLoop L, Node Work) const {
    constexpr unsigned Longest = 64;
    Node Header = Loops.header(L);
    unsigned Inner = 0;
    for (auto [At, Passed] = std::pair(Work, 0U);; ++Passed) {
      bool Jumps = Graph.successors(At).size() == 1;
      Node Next = PostDominators.contains(At) ? PostDominators.parent(At)
                  : Jumps                     ? Graph.successors(At)[0]
                                              : NoNode;
      if (Next >= Graph.size() || Next <= At ||
          !Dominators.encloses(Header, Next))
        return NoNode;
      Span<Node> Onward = Graph.successors(Next);
      bool IsLatch = std::any_of(Onward.begin(), Onward.end(),
                                 [&](Node To) { return To < Header; });
      bool Ends = (Jumps && Graph.predecessors(Next).size() == 1) || IsLatch ||
                  !Dominators.encloses(Work, Next) || Passed >= Longest;
      if (Ends && Loops.contains(Loops.around(Next), Header)) {
        if (Inner == 0 || IsLatch || !Dominators.encloses(Work, Next))
          return Next;
        --Inner;
      }
      if (Loops.isHeader(Next) && IsWaterfall[Loops.innermost(Next)])
        ++Inner;
      At = Next;
    }
  }

  Node chooseByGraph(NaturalLoop L) {
    Node Header = Loops.header(L);
    if (Node Meeting = meetingPoint(L); Meeting != NoNode)
      return Dominators.encloses(Header, Meeting) ? Meeting : NoNode;
    if (Candidates[L].empty())
      return NoNode;

    // Exits that end the function do not count against those that go on.
    // Only a convergent operation can tell that from following the test.
    Node Test = testTarget(L);
    unsigned Depth = Dominators.depth(Header);
    unsigned Onward = Subtrees[Header].Jumps.leaving(Depth);
    std::vector<Node> GoingOn;
    std::copy_if(
        Candidates[L].begin(), Candidates[L].end(), std::back_inserter(GoingOn),
        [&](Node Exit) { return Subtrees[Exit].Jumps.leaving(Depth) != 0; });
    size_t OnwardExits = GoingOn.size() + BodyJumps[L].leaving(Depth);
    if (OnwardExits == 1 && Test != NoNode && Subtrees[Test].IsConvergent &&
        (GoingOn.empty() || !Subtrees[GoingOn[0]].IsConvergent) &&
        Subtrees[Test].Jumps.leaving(Dominators.depth(Test)) == 0)
      return Test;
    if (OnwardExits == 1 && GoingOn.size() == 1)
      return GoingOn[0];
    if (Onward == 1 && Subtrees[Header].Jumps.farthest() > Header)
      return NoNode;
    return bestCandidate(L, Test);
  }

  void summarize() {
    for (Node N : Graph.nodes().backwards()) {
      Subtree &Own = Subtrees[N];
      Own.IsConvergent |= Input.Blocks[N].Lanes.isConvergent();
      Own.IsSensitive |= Input.Blocks[N].Lanes.isSensitive();
      Own.Size += Input.Blocks[N].Size;
      if (Input.Blocks[N].EndsWaterfall != Waterfall::No)
        IsWaterfall[Loops.innermost(N)] = true;
      for (Node To : Graph.successors(N)) {
        unsigned Level = Dominators.depth(To) - (To > N ? 1 : 0);
        Own.Jumps.add(Level, To);
        BodyJumps[Loops.innermost(N)].add(Level, To);
      }
      if (N == 0)
        break;
      if (Loops.isHeader(N))
        BodyJumps[Loops.around(N)].add(BodyJumps[Loops.innermost(N)]);
      Subtree &Above = Subtrees[Dominators.parent(N)];
      Above.Jumps.add(Own.Jumps);
      Above.IsConvergent |= Own.IsConvergent;
      Above.IsSensitive |= Own.IsSensitive;
      Above.Size += Own.Size;
      if (NaturalLoop Left = loopLeftBy(N); Left != NoLoop)
        Candidates[Left].push_back(N);
    }
  }

  /// The loop that N can be the main exit of: N is the first block outside it
  /// on a dominator path, and is still in the loop around it.
  NaturalLoop loopLeftBy(Node N) const {
    NaturalLoop From = Loops.innermost(Dominators.parent(N));
    NaturalLoop To = Loops.around(N);
    NaturalLoop Left =
        Loops.nest().ancestorAt(From, Loops.nest().depth(To) + 1);
    return Left == To ? NoLoop : Left;
  }

  /// The first block outside L that every way out reaches, if that happens
  /// within the same iteration of the loop around L.
  Node meetingPoint(NaturalLoop L) const {
    if (!PostDominators.contains(Loops.header(L)))
      return NoNode;
    auto IsInside = [&](Node N) {
      return N != Graph.size() && Loops.contains(L, N);
    };
    Node Meeting = PostDominators.parent(
        PostDominators.topmost(Loops.header(L), IsInside));
    bool Found = Meeting != Graph.size() && Meeting > Loops.header(L) &&
                 Loops.contains(Loops.parent(L), Meeting);
    return Found ? Meeting : NoNode;
  }

  /// The candidate that a two-way branch in Block leaves L for.
  Node exitOf(NaturalLoop L, Node Block) const {
    if (!Input.Blocks[Block].IsSwitch)
      for (Node To : Graph.successors(Block))
        if (To > Block && loopLeftBy(To) == L)
          return To;
    return NoNode;
  }

  Node testTarget(NaturalLoop L) const {
    Node Header = Loops.header(L);
    Node AtLatch = NoNode;
    Node AboveLatches = NoNode;
    for (Node Latch : Graph.predecessors(Header))
      if (Latch >= Header) {
        AboveLatches = Dominators.commonAncestor(AboveLatches, Latch);
        if (Node Exit = exitOf(L, Latch); Exit != NoNode)
          AtLatch = Exit;
      }
    // The header's test is the first that every iteration makes.
    Node AtHeader = NoNode;
    for (Node N = AboveLatches; N != Dominators.parent(Header);
         N = Dominators.parent(N))
      if (Node Exit = exitOf(L, N); Exit != NoNode)
        AtHeader = Exit;
    if (AtHeader == NoNode || AtLatch == NoNode)
      return AtHeader == NoNode ? AtLatch : AtHeader;
    bool PrefersLatch =
        !Subtrees[AtHeader].IsConvergent &&
        Subtrees[AtLatch].weight() > Subtrees[AtHeader].weight();
    return PrefersLatch ? AtLatch : AtHeader;
  }

  /// The last block where the test's way out meets others; else the heaviest
  /// among that way and the meetings of the others.
  Node bestCandidate(NaturalLoop L, Node Test) {
    Node Best = Test;
    for (auto At = Candidates[L].rbegin(); At != Candidates[L].rend(); ++At) {
      Node Exit = *At;
      unsigned Edges = 0;
      FollowsTest[Exit] = Exit == Test;
      for (Node From : Graph.predecessors(Exit)) {
        if (From >= Exit)
          continue;
        ++Edges;
        auto IsOutside = [&](Node N) {
          return N > Loops.header(L) && !Loops.contains(L, N);
        };
        if (IsOutside(From) && FollowsTest[Dominators.topmost(From, IsOutside)])
          FollowsTest[Exit] = true;
      }
      bool Competes = Edges > 1 || Test == NoNode;
      if (FollowsTest[Exit] || Best == NoNode ||
          (Competes && Subtrees[Exit].weight() >= Subtrees[Best].weight()))
        Best = Exit;
    }
    return Best;
  }

  const Problem &Input;
  const Digraph &Graph;
  const NaturalLoops &Loops;
  const Tree &Dominators;
  Tree PostDominators;
  Table<Node, Subtree> Subtrees;
  Table<NaturalLoop, FarthestJumps> BodyJumps;
  /// In descending order.
  Table<NaturalLoop, std::vector<Node>> Candidates;
  Table<NaturalLoop, bool> IsWaterfall;
  NodeSet FollowsTest;
};

} // namespace

MainExits findMainExits(const Problem &Input, const NaturalLoops &Loops,
                        const Tree &Dominators, const Policy &Rules,
                        Picker Pick) {
  MainExits Exits(Loops.size(), NoNode);
  if (Loops.size() == 1)
    return Exits;
  ExitFinder Finder(Input, Loops, Dominators);
  for (NaturalLoop L : Loops.loops())
    Exits[L] = Finder.choose(L, Rules, Pick);
  return Exits;
}

} // namespace structurize::engine
