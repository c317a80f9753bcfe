// Chooses each loop's main exit: the way out that comes after the loop. All
// other ways out stand inside it, each before its break.
//
// The graph does not say which exit of a source loop was its normal end, and
// which were breaks and returns with code before them. We guess, from the
// dominator and post-dominator trees. A good guess gives back the source's
// shape, in which all breaks go to one block and need no flag.
//
// The candidates are the blocks outside the cycle whose immediate dominator is
// inside it. The first of these rules that applies decides:
//
//  1. If all ways out meet again within the same iteration of the loop around,
//     the main exit is the block where they first do. If the header does not
//     dominate that block, there is no main exit.
//
//         .-> H --> X --> J          loop { H; if (..) { X; break; }
//         |   |           ^                 L; if (..) { B; break; } }
//         '-- L --> B ----'          J;
//
//  2. If just one way out goes on to code that the header does not dominate,
//     while the others end the function, it is that one.
//
//  3. If the ways out go on to just one such block, and that comes later, there
//     is no main exit. They all stand inside, and break to that block.
//
//  4. Otherwise it is where the test in the loop's header or latch leads, or
//     the last block where that way meets others. Here B returns:
//
//         .-> H --> X --> J          loop { H; if (..) break;
//         |   |                             L; if (..) { B; return; } }
//         '-- L --> B                X; J;
//
// A waterfall loop is an exception. If its work comes after its exit, that work
// belongs inside the loop, and the main exit is where the work seems to end.
//
// Any choice gives a valid plan that computes the same for each lane, since the
// planner adds a flag where breaks have different targets. Placement.cpp sees
// to it that a guess does not silently decide which lanes run together.

#include "engine/MainExits.h"

#include "engine/Budget.h"
#include "engine/graph/Dominators.h"

#include <algorithm>
#include <array>

namespace structurize::engine {
namespace {

/// The two farthest targets that a piece of code jumps to, which is enough to
/// tell whether none, one or several lie outside a dominator subtree. The level
/// of a jump is the depth of the deepest subtree that it stays in.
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
  /// Returns how many targets lie outside a subtree whose root is at Depth: 0,
  /// 1, or 2 for two or more.
  unsigned countLeaving(unsigned Depth) const {
    return std::count_if(Jumps.begin(), Jumps.end(),
                         [&](Jump J) { return J.first < Depth; });
  }

private:
  using Jump = std::pair<unsigned, Node>;
  std::array<Jump, 2> Jumps{{{~0U, NoNode}, {~0U, NoNode}}};
};

/// Sums up the blocks that one block dominates.
struct SubtreeSummary {
  FarthestJumps Jumps;
  bool IsConvergent = false;
  bool IsSensitive = false;
  uint64_t Size = 0;

  /// The heavier of two exits is the likelier to be the code after the loop.
  std::pair<bool, uint64_t> weight() const { return {IsConvergent, Size}; }
};

class MainExitFinder {
public:
  MainExitFinder(const Problem &Input, const CycleForest &Loops,
                 const Tree &Dominators)
      : Input(Input), Graph(Input.Graph), Loops(Loops), Dominators(Dominators),
        PostDominators(postDominatorTree(Graph)), Subtrees(Graph.size()),
        BodyJumps(Loops.size()), Candidates(Loops.size()),
        IsWaterfall(Loops.size()), IsReachedFromTest(Graph.size()) {
    summarize();
  }

  Node choose(CycleIndex L, const Policy &Rules, ChoicePicker Pick) {
    Node Exit = chooseByGraph(L);
    // The search may choose otherwise, but only where no lane can tell.
    if (Node Header = Loops.header(L);
        Pick.isSearching() && !Subtrees[Header].IsSensitive &&
        !Input.Blocks[Header].Hint.declares(MergeHint::Kind::Loop)) {
      std::vector<Node> Options = alternativesTo(L, Exit);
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
  /// Returns the main exits that the search may try, with Default first.
  ///
  /// Choosing another moves the code at Default into the loop. There it runs
  /// once for each iteration in which some lanes leave, and not once for all of
  /// them, which the search's count of branches does not see. So unless that
  /// code is short, another exit is offered only if it has at least as much
  /// code, or if it always leads to Default, which then stays after the loop.
  std::vector<Node> alternativesTo(CycleIndex L, Node Default) const {
    constexpr uint64_t MaxShortSize = 32;
    bool MayMoveIn =
        Default == NoNode || Subtrees[Default].Size <= MaxShortSize;
    std::vector<Node> Options{Default};
    if (Default != NoNode && MayMoveIn)
      Options.push_back(NoNode);
    for (Node Exit : Candidates[L])
      if (Exit != Default &&
          (MayMoveIn || Subtrees[Exit].Size >= Subtrees[Default].Size ||
           (PostDominators.contains(Exit) && PostDominators.contains(Default) &&
            PostDominators.encloses(Default, Exit))))
        Options.push_back(Exit);
    return Options;
  }

  /// Guesses where the work of the waterfall loop L ends, if it starts at Work.
  /// Follows the blocks that all of the work leads to, up to a jump that could
  /// have been the loop's break: one to a block with no other way in, to a
  /// latch, or out of what Work dominates. Each waterfall loop inside the work
  /// accounts for one such jump. Returns NoNode if the work has no such end.
  Node endOfWork(CycleIndex L, Node Work) const {
    // After this many blocks, any block counts as the end, so that a row of
    // waterfall loops does not take quadratic time.
    constexpr unsigned MaxWorkSteps = 64;
    Budget Steps(MaxWorkSteps);
    Node Header = Loops.header(L);
    unsigned InnerWaterfalls = 0;
    for (Node Block = Work;;) {
      bool IsTooLong = !Steps.spend();
      bool EndsInJump = Graph.successors(Block).size() == 1;
      Node Next = PostDominators.contains(Block) ? PostDominators.parent(Block)
                  : EndsInJump                   ? Graph.successors(Block)[0]
                                                 : NoNode;
      if (Next >= Graph.size() || Next <= Block ||
          !Dominators.encloses(Header, Next))
        return NoNode;
      Span<Node> Successors = Graph.successors(Next);
      bool IsLatch = std::any_of(Successors.begin(), Successors.end(),
                                 [&](Node To) { return To < Header; });
      bool CouldBeBreak =
          (EndsInJump && Graph.predecessors(Next).size() == 1) || IsLatch ||
          !Dominators.encloses(Work, Next) || IsTooLong;
      if (CouldBeBreak && Loops.contains(Loops.around(Next), Header)) {
        if (InnerWaterfalls == 0 || IsLatch || !Dominators.encloses(Work, Next))
          return Next;
        --InnerWaterfalls;
      }
      if (Loops.isHeader(Next) && IsWaterfall[Loops.innermost(Next)])
        ++InnerWaterfalls;
      Block = Next;
    }
  }

  /// Applies the four rules at the top of this file.
  Node chooseByGraph(CycleIndex L) {
    Node Header = Loops.header(L);
    if (Node Join = findReconvergence(L); Join != NoNode)
      return Dominators.encloses(Header, Join) ? Join : NoNode;
    if (Candidates[L].empty())
      return NoNode;

    // A way out goes onward if it leaves what the header dominates. The others
    // end the function.
    Node Test = testTarget(L);
    unsigned Depth = Dominators.depth(Header);
    unsigned OnwardTargets = Subtrees[Header].Jumps.countLeaving(Depth);
    std::vector<Node> OnwardCandidates;
    std::copy_if(Candidates[L].begin(), Candidates[L].end(),
                 std::back_inserter(OnwardCandidates), [&](Node Exit) {
                   return Subtrees[Exit].Jumps.countLeaving(Depth) != 0;
                 });
    size_t OnwardExits =
        OnwardCandidates.size() + BodyJumps[L].countLeaving(Depth);
    // Rule 2 would put the test's way out inside the loop if it ends the
    // function. Mostly that is harmless, but if it alone has a convergent
    // operation, it is likelier to be the code after the loop than a return.
    if (OnwardExits == 1 && Test != NoNode && Subtrees[Test].IsConvergent &&
        (OnwardCandidates.empty() ||
         !Subtrees[OnwardCandidates[0]].IsConvergent) &&
        Subtrees[Test].Jumps.countLeaving(Dominators.depth(Test)) == 0)
      return Test;
    if (OnwardExits == 1 && OnwardCandidates.size() == 1)
      return OnwardCandidates[0];
    if (OnwardTargets == 1 && Subtrees[Header].Jumps.farthest() > Header)
      return NoNode;
    return bestCandidate(L, Test);
  }

  /// Fills in the tables, in one pass up the dominator tree.
  void summarize() {
    for (Node N : Graph.nodes().backwards()) {
      SubtreeSummary &Summary = Subtrees[N];
      Summary.IsConvergent |= Input.Blocks[N].Lanes.isConvergent();
      Summary.IsSensitive |= Input.Blocks[N].Lanes.isSensitive();
      Summary.Size += Input.Blocks[N].Size;
      if (Input.Blocks[N].EndsWaterfall != Waterfall::No)
        IsWaterfall[Loops.innermost(N)] = true;
      for (Node To : Graph.successors(N)) {
        unsigned Level = Dominators.depth(To) - (To > N ? 1 : 0);
        Summary.Jumps.add(Level, To);
        BodyJumps[Loops.innermost(N)].add(Level, To);
      }
      if (N == 0)
        break;
      if (Loops.isHeader(N))
        BodyJumps[Loops.around(N)].add(BodyJumps[Loops.innermost(N)]);
      SubtreeSummary &Parent = Subtrees[Dominators.parent(N)];
      Parent.Jumps.add(Summary.Jumps);
      Parent.IsConvergent |= Summary.IsConvergent;
      Parent.IsSensitive |= Summary.IsSensitive;
      Parent.Size += Summary.Size;
      if (CycleIndex ExitedLoop = loopLeftBy(N); ExitedLoop != NoCycle)
        Candidates[ExitedLoop].push_back(N);
    }
  }

  /// Returns the loop that N is a candidate for, or NoCycle. That is the
  /// outermost loop that holds N's immediate dominator and not N.
  CycleIndex loopLeftBy(Node N) const {
    CycleIndex From = Loops.innermost(Dominators.parent(N));
    CycleIndex To = Loops.around(N);
    CycleIndex ExitedLoop =
        Loops.nest().ancestorAt(From, Loops.nest().depth(To) + 1);
    return ExitedLoop == To ? NoCycle : ExitedLoop;
  }

  /// Returns the first block outside L that every way out reaches, if that
  /// happens within the same iteration of the loop around L; or else NoNode.
  Node findReconvergence(CycleIndex L) const {
    if (!PostDominators.contains(Loops.header(L)))
      return NoNode;
    auto IsInside = [&](Node N) {
      return N != Graph.size() && Loops.contains(L, N);
    };
    Node Join = PostDominators.parent(
        PostDominators.topmost(Loops.header(L), IsInside));
    bool IsInSameIteration = Join != Graph.size() && Join > Loops.header(L) &&
                             Loops.contains(Loops.parent(L), Join);
    return IsInSameIteration ? Join : NoNode;
  }

  /// Returns the candidate for which a two-way branch in Block leaves L, or
  /// NoNode.
  Node exitOf(CycleIndex L, Node Block) const {
    if (!Input.Blocks[Block].IsSwitch)
      for (Node To : Graph.successors(Block))
        if (To > Block && loopLeftBy(To) == L)
          return To;
    return NoNode;
  }

  /// Returns where the loop's condition leads, as a while or a do-while loop
  /// would have it, or NoNode. If it could be either, the test at the top wins,
  /// unless it leads to no convergent block and the other exit is heavier.
  Node testTarget(CycleIndex L) const {
    Node Header = Loops.header(L);
    Node AtLatch = NoNode;
    Node AboveLatches = NoNode;
    for (Node Latch : Graph.predecessors(Header))
      if (Latch >= Header) {
        AboveLatches = Dominators.commonAncestor(AboveLatches, Latch);
        if (Node Exit = exitOf(L, Latch); Exit != NoNode)
          AtLatch = Exit;
      }
    // The test at the top is the first exit that every iteration passes.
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

  /// Applies rule 4. Goes through the candidates in order, starting with Test
  /// as the best. One that Test leads to takes its place, and so does one at
  /// least as heavy where several edges meet. If there is no test, any
  /// candidate may compete by its weight.
  Node bestCandidate(CycleIndex L, Node Test) {
    Node Best = Test;
    for (auto It = Candidates[L].rbegin(); It != Candidates[L].rend(); ++It) {
      Node Exit = *It;
      unsigned Edges = 0;
      IsReachedFromTest[Exit] = Exit == Test;
      for (Node From : Graph.predecessors(Exit)) {
        if (From >= Exit)
          continue;
        ++Edges;
        auto IsOutside = [&](Node N) {
          return N > Loops.header(L) && !Loops.contains(L, N);
        };
        if (IsOutside(From) &&
            IsReachedFromTest[Dominators.topmost(From, IsOutside)])
          IsReachedFromTest[Exit] = true;
      }
      bool Competes = Edges > 1 || Test == NoNode;
      if (IsReachedFromTest[Exit] || Best == NoNode ||
          (Competes && Subtrees[Exit].weight() >= Subtrees[Best].weight()))
        Best = Exit;
    }
    return Best;
  }

  const Problem &Input;
  const Digraph &Graph;
  const CycleForest &Loops;
  const Tree &Dominators;
  Tree PostDominators;
  Table<Node, SubtreeSummary> Subtrees;
  /// The jumps from the blocks of each loop's cycle.
  Table<CycleIndex, FarthestJumps> BodyJumps;
  /// The candidates for each loop's main exit, in descending order.
  Table<CycleIndex, std::vector<Node>> Candidates;
  Table<CycleIndex, bool> IsWaterfall;
  /// For the candidates that bestCandidate has seen, whether the loop's test
  /// leads to them.
  NodeSet IsReachedFromTest;
};

} // namespace

MainExits findMainExits(const Problem &Input, const CycleForest &Loops,
                        const Tree &Dominators, const Policy &Rules,
                        ChoicePicker Pick) {
  MainExits Exits(Loops.size(), NoNode);
  if (Loops.size() == 1)
    return Exits;
  MainExitFinder Finder(Input, Loops, Dominators);
  for (CycleIndex L : Loops.cycles())
    Exits[L] = Finder.choose(L, Rules, Pick);
  return Exits;
}

} // namespace structurize::engine
