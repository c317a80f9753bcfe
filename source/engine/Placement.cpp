// Decides which loop construct each block stands in.
//
// A loop has to hold its cycle. The blocks on its ways out are free: each may
// stand inside, before a break, or after the loop. A single lane computes the
// same either way, but inside, the lanes that leave in different iterations run
// the block apart, and after the loop they run it together.
//
// We visit the blocks in reverse postorder, and put each into the innermost
// loop that holds all its predecessors. If it is that loop's main exit (see
// MainExits.cpp), it goes after the loop instead. So all that the main exit
// reaches is after the loop, and every other way out is a break path inside it:
//
//      .-> H --------> X          loop { H; if (..) break;
//      |   |           ^                 L; if (..) { B; break; } }
//      '-- L --> B ----'          X;
//
// Here X is the main exit, and B stays inside because its only predecessor
// does. The rules below change only how many loops a block leaves, and it never
// leaves one whose cycle it is in. So a block other than a header is in a loop
// only if all its predecessors are, which means that each loop is entered at
// its header alone, as SPIR-V requires.
//
// A loop with a hint has the declared merge block as its main exit. For any
// other the main exit is a guess, and a guess must not silently decide which
// lanes run a sensitive block together. So where lanes can leave such a loop in
// different iterations:
//
//  - A block that needs the other lanes, as a barrier does, goes after the
//    loop, where the most lanes are together. If B has one, the result is
//
//        loop { H; if (..) { flag = X; break; }
//               L; if (..) { flag = B; break; } }
//        if (flag == B) B;
//        X;
//
//  - A block with an index that is uniform only in one iteration stays inside,
//    with the blocks that lead to it, even if it is the main exit.
//  - A block that sees the other lanes, as a ballot does, goes after the loop
//    if both standard readings put it there: LLVM's, and reconvergence at
//    post-dominators (see LoopExtents.cpp). Otherwise it stands where the
//    policy says, and is in doubt. To find those blocks, we first place all
//    blocks with each loop as large as either reading makes it.
//
// Last, each loop gets its continue construct.

#include "engine/Placement.h"

#include "engine/FindDoubts.h"
#include "engine/LoopExtents.h"
#include "engine/SelectionsInLoops.h"
#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// How far past its cycle a loop without a hint reaches.
enum class LoopReach : uint8_t {
  /// As far as any standard reading could take it.
  Widest,
  /// Up to its main exit, so that its break paths are inside.
  UpToMainExit,
  /// Only to the blocks that a declared selection or an index keeps inside.
  CycleOnly,
};

/// Who proposes the start of a continue construct.
enum class ContinueSource : uint8_t { Hint, Heuristic };

class Placer {
public:
  Placer(const Problem &Input, const Policy &Rules, NestingMode Mode,
         const NodeSet &ShortContinues, ChoicePicker Pick)
      : Input(Input), Graph(Input.Graph), Rules(Rules),
        IsFlat(Mode == NestingMode::Flat), ShortContinues(ShortContinues),
        Natural(Graph), Dominators(dominatorTree(Graph)),
        Exits(findMainExits(Input, Natural, Dominators, Rules, Pick)),
        KeepsHint(Graph.size()), FollowsHint(Graph.size()),
        HeaderOfMerge(Graph.size(), NoNode), LastVisit(Graph.size()) {
    for (Node Block : Graph.nodes()) {
      const MergeHint &Hint = Input.Blocks[Block].Hint;
      KeepsHint[Block] =
          Hint.declares(MergeHint::Kind::Loop) && hasPlausibleLoopHint(Block);
      FollowsHint[Block] = KeepsHint[Block];
      if (Hint.Type != MergeHint::Kind::None && Hint.NamesBlocks &&
          Hint.Merge != NoNode && Dominators.encloses(Block, Hint.Merge))
        HeaderOfMerge[Hint.Merge] = std::min(HeaderOfMerge[Hint.Merge], Block);
    }
    SelectionLoopOf = keepSelectionsInside(Input, Natural, Dominators, Exits);
  }

  Placement run() {
    analyzeLanes();
    // Whether a loop's hint is valid shows only once its blocks are placed.
    place(LoopReach::UpToMainExit);
    if (dropLeakyHints())
      place(LoopReach::UpToMainExit);
    if (!Rules.BreakPathsInside)
      place(LoopReach::CycleOnly);
    std::vector<Doubt> Doubts;
    if (Undecided)
      Doubts = findDoubts(Input, Rules, Natural, Result, *Undecided,
                          WidestLoopOf, RequiredGroups);
    if (IsFlat)
      layFlat(Doubts);
    Result.Doubts = std::move(Doubts);
    Result.InContinue.resize(Graph.size());
    for (LoopIndex L : Result.Loops.keys().withoutFirst())
      chooseContinue(L);
    return std::move(Result);
  }

private:
  /// Works out where sensitive blocks have to stand, if there are any and some
  /// loop has no hint.
  void analyzeLanes() {
    IndexRange<CycleIndex> Loops = Natural.cycles();
    auto IsDeclared = [&](CycleIndex L) -> bool {
      return FollowsHint[Natural.header(L)];
    };
    if (std::all_of(Loops.begin(), Loops.end(), IsDeclared) ||
        !Input.hasSensitiveBlock())
      return;
    Undecided.emplace(Input, Natural, SelectionLoopOf);
    CertainExits = findCertainExits(Input, Natural, Dominators, Rules);
    // This call is only to move CertainExits past the selections.
    keepSelectionsInside(Input, Natural, Dominators, CertainExits);
    place(LoopReach::Widest);
    NodeSet MayStandInLoop;
    for (Node Block : Graph.nodes()) {
      CycleIndex Enclosing = Undecided->enclosingLoop(
          Result.LoopOf[Block], Block, LaneGroup::Subgroup);
      WidestLoopOf.add(Enclosing);
      MayStandInLoop.add(Enclosing != NoCycle);
    }
    RequiredGroups =
        findRequiredGroups(Input, Natural, Dominators, MayStandInLoop);
    StaysInsideFrom =
        findIndexConstraints(Input, Rules, Natural, RequiredGroups);
  }

  /// Returns whether Exit can start the code after the loop at Header: Header
  /// dominates it, it is outside the cycle, and it is in no other loop that
  /// Header is not in.
  bool canBeMergeOf(Node Header, Node Exit) const {
    CycleIndex Loop = Natural.innermost(Header);
    return Exit != Header && Dominators.encloses(Header, Exit) &&
           Natural.contains(Natural.around(Exit), Header) &&
           !(Natural.isHeader(Header) && Natural.contains(Loop, Exit));
  }

  /// Returns whether Header's loop hint fits the graph well enough to be
  /// followed. A declared loop that never repeats is only one more level of
  /// nesting, so a flat plan drops it.
  bool hasPlausibleLoopHint(Node Header) const {
    const MergeHint &Hint = Input.Blocks[Header].Hint;
    // A do-while is built from its back edge, so it cannot do without one.
    bool MayRunOnce =
        Hint.Continue == NoNode && Rules.AllowsCodeAfterLoopTest && !IsFlat;
    return (Natural.isHeader(Header) || MayRunOnce) &&
           (Hint.Merge == NoNode || canBeMergeOf(Header, Hint.Merge));
  }

  bool isInCycleOf(LoopIndex L, Node Block) const {
    return Natural.contains(Result.Loops[L].Natural, Block);
  }
  /// Returns whether Block is outside L's cycle, and no hint says that it is in
  /// L.
  bool isOnBreakPath(LoopIndex L, Node Block) const {
    const PlacedLoop &Loop = Result.Loops[L];
    return !Loop.FollowsHint && !isInCycleOf(L, Block) &&
           !Natural.nest().encloses(Loop.Natural, SelectionLoopOf[Block]);
  }
  /// Returns whether Block is the merge block of a declared construct around L.
  /// Nodes are numbered in reverse postorder, so of two that dominate Block the
  /// outer one is the smaller. NoNode is larger than any node.
  bool endsOuterConstruct(LoopIndex L, Node Block) const {
    return !Result.Loops[L].FollowsHint && !isInCycleOf(L, Block) &&
           HeaderOfMerge[Block] < Result.Loops[L].Header;
  }

  /// Returns whether Block has to stay in L, because it needs a value that is
  /// uniform only there, or leads to a block that does.
  bool isKeptInByIndex(LoopIndex L, Node Block, LoopReach Reach) const {
    return Undecided && Reach != LoopReach::Widest &&
           !Result.Loops[L].FollowsHint &&
           StaysInsideFrom[Block] <= Result.Loops[L].Header;
  }

  /// Returns whether Block has to stand after L, though it is not L's main
  /// exit.
  bool mustLeave(LoopIndex L, Node Block, LoopReach Reach) const {
    if (!isOnBreakPath(L, Block) || isKeptInByIndex(L, Block, Reach))
      return false;
    if (Reach == LoopReach::CycleOnly || !Undecided)
      return Reach == LoopReach::CycleOnly;
    if (Reach == LoopReach::Widest) {
      // No reading of a defined program has a workgroup barrier on a break
      // path.
      const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
      return Lanes.HasWorkgroupBarrier && !Lanes.SeesOthers;
    }
    // It leaves for the sake of a convergent operation, or because an index has
    // kept the main exit inside and this is the first block past that need.
    Node Exit = Result.Loops[L].MainExit;
    return Undecided->enclosingLoop(L, Block, RequiredGroups[Block]) !=
               NoCycle ||
           (Exit != NoNode && isKeptInByIndex(L, Exit, Reach) &&
            Dominators.encloses(Exit, Block));
  }

  /// Replaces Result by a new placement of all blocks.
  void place(LoopReach Reach, NestingMode Mode = NestingMode::Nested) {
    Result = Placement();
    if (Undecided)
      Undecided->restart();
    Result.Nest.addRoot(Result.Loops.add());
    Result.LoopOf = Table<Node, LoopIndex>(Graph.size(), RootLoop);
    const TreeOf<LoopIndex> &Nest = Result.Nest;
    // The loops whose main exit each block is, outermost first.
    Table<Node, std::vector<LoopIndex>> EndedBy(Graph.size());
    // For each loop, the nearest one that follows its hint, from that loop
    // outwards.
    Table<LoopIndex, LoopIndex> Declared(1, RootLoop);
    for (Node Block : Graph.nodes().withoutFirst()) {
      LoopIndex L = LoopIndex::none();
      for (Node From : Graph.predecessors(Block))
        if (From < Block)
          L = Nest.commonAncestor(L, Result.LoopOf[From]);
      // A main exit stands after the loops that it ends. If it is only a guess,
      // it does not take the block out of a declared loop further in.
      for (auto Ended = EndedBy[Block].rbegin(); Ended != EndedBy[Block].rend();
           ++Ended) {
        // A loop has a higher index than those around it.
        bool LeavesDeclaredLoop = Declared[L] >= *Ended;
        if (Nest.encloses(*Ended, L) &&
            !isKeptInByIndex(*Ended, Block, Reach) &&
            (Result.Loops[*Ended].FollowsHint || !LeavesDeclaredLoop))
          L = Nest.parent(*Ended);
      }
      if (Input.Blocks[Block].IsUnifiedExit)
        L = RootLoop;
      while (endsOuterConstruct(L, Block) || mustLeave(L, Block, Reach))
        L = Nest.parent(L);
      while (Mode == NestingMode::Flat && isTooDeep(Block, L) &&
             !isInCycleOf(L, Block))
        L = Nest.parent(L);

      if (Natural.isHeader(Block) || KeepsHint[Block]) {
        Declared.add(FollowsHint[Block] ? Declared.nextKey() : Declared[L]);
        L = addLoop(Block, L, Reach);
        if (Node Exit = Result.Loops[L].MainExit; Exit != NoNode)
          EndedBy[Exit].push_back(L);
      }
      Result.LoopOf[Block] = L;
    }
  }

  /// Returns whether Block heads a nest of loops that would be too deep for a
  /// flat plan if it stood in Parent.
  bool isTooDeep(Node Block, LoopIndex Parent) const {
    return Natural.isHeader(Block) &&
           Result.Nest.depth(Parent) +
                   Natural.height(Natural.innermost(Block)) >
               Rules.maxFlatLoopDepth();
  }

  /// Places the blocks again, and moves each loop that would nest too deep from
  /// a break path to after the loop around it. Doubts the first sensitive
  /// block that this moves.
  void layFlat(std::vector<Doubt> &Doubts) {
    Placement Nested = std::move(Result);
    auto PlaceFlat = [&] {
      place(Rules.BreakPathsInside ? LoopReach::UpToMainExit
                                   : LoopReach::CycleOnly,
            NestingMode::Flat);
    };
    PlaceFlat();
    if (dropLeakyHints())
      PlaceFlat();
    for (Node Block : Graph.nodes())
      if (Input.Blocks[Block].Lanes.isSensitive() &&
          Nested.Nest.depth(Nested.LoopOf[Block]) !=
              Result.Nest.depth(Result.LoopOf[Block]))
        return Doubts.push_back({Doubt::Cause::LaidFlat, Block});
  }

  LoopIndex addLoop(Node Header, LoopIndex Parent, LoopReach Reach) {
    PlacedLoop Loop;
    Loop.Header = Header;
    Loop.KeepsHint = KeepsHint[Header];
    Loop.FollowsHint = FollowsHint[Header];
    if (Natural.isHeader(Header))
      Loop.Natural = Natural.innermost(Header);
    Loop.MainExit = Loop.FollowsHint ? Input.Blocks[Header].Hint.Merge
                    : Reach == LoopReach::Widest ? CertainExits[Loop.Natural]
                                                 : Exits[Loop.Natural];
    if (Undecided)
      Undecided->add(Loop, Parent);
    Result.Nest.add(Result.Loops.nextKey(), Parent);
    return Result.Loops.add(Loop);
  }

  /// A loop merge is valid only if every branch that leaves the loop goes to
  /// the merge block. Where one leaks elsewhere, the hint is no longer kept:
  /// the loop gets another merge block, but holds the same code. Returns
  /// whether any hint was dropped.
  bool dropLeakyHints() {
    const TreeOf<LoopIndex> &Nest = Result.Nest;
    // For each loop, the least depth that such a branch from inside it goes to.
    Table<LoopIndex, unsigned> LeaksTo(Result.Loops.size(), ~0U);
    for (Node From : Graph.nodes()) {
      LoopIndex L = Result.LoopOf[From];
      for (Node To : Graph.successors(From)) {
        unsigned Depth = Nest.depth(Nest.commonAncestor(L, Result.LoopOf[To]));
        if (To != Result.Loops[L].MainExit || Depth + 1 != Nest.depth(L))
          LeaksTo[L] = std::min(LeaksTo[L], Depth);
      }
    }
    bool IsAnyDropped = false;
    for (LoopIndex L : Result.Loops.keys().withoutFirst().backwards()) {
      LoopIndex Parent = Nest.parent(L);
      LeaksTo[Parent] = std::min(LeaksTo[Parent], LeaksTo[L]);
      if (Result.Loops[L].KeepsHint && LeaksTo[L] < Nest.depth(L)) {
        KeepsHint[Result.Loops[L].Header] = false;
        IsAnyDropped = true;
      }
    }
    return IsAnyDropped;
  }

  /// Returns the blocks from Start to Latch if they can be L's continue
  /// construct, which has one way in and is left only by Latch. Otherwise
  /// returns none.
  std::vector<Node> continueConstruct(LoopIndex L, Node Start, Node Latch) {
    LoopIndex OuterLoop = Result.LoopOf[Start];
    if (Result.isHeader(Start))
      OuterLoop = Result.Nest.parent(OuterLoop);
    if (OuterLoop != L || !Dominators.encloses(Start, Latch))
      return {};
    std::vector<Node> Blocks{Start};
    LastVisit[Start] = ++Visit;
    for (size_t I = 0; I < Blocks.size(); ++I) {
      Node Block = Blocks[I];
      if (!isInCycleOf(L, Block) || !Dominators.encloses(Start, Block))
        return {};
      if (Block != Latch)
        for (Node To : Graph.successors(Block))
          if (std::exchange(LastVisit[To], Visit) != Visit)
            Blocks.push_back(To);
    }
    return Blocks;
  }

  /// Returns the one block with a back edge to L's header, if its branch can
  /// end a continue construct. Otherwise returns NoNode.
  Node soleLatch(LoopIndex L) const {
    Node Header = Result.Loops[L].Header;
    Span<Node> Sources = Graph.predecessors(Header);
    std::vector<Node> Latches;
    std::copy_if(Sources.begin(), Sources.end(), std::back_inserter(Latches),
                 [&](Node From) { return From >= Header; });
    if (Latches.size() != 1 || Latches[0] == Header ||
        Result.LoopOf[Latches[0]] != L || Input.Blocks[Latches[0]].IsSwitch)
      return NoNode;
    for (Node To : Graph.successors(Latches[0]))
      if (To != Header && Result.Nest.encloses(L, Result.LoopOf[To]))
        return NoNode;
    return Latches[0];
  }

  /// Returns the best start for a continue construct. A `continue` inside a
  /// switch needs a flag unless it goes to the continue target. So this looks a
  /// few dominators up from the latch for a block that such a jump goes to, and
  /// returns the latch if there is none.
  Node targetOfContinues(Node Header, Node Latch) const {
    constexpr unsigned MaxClimb = 4;
    Node Block = Latch;
    for (unsigned Climbed = 0; Climbed < MaxClimb && Block != Header;
         ++Climbed, Block = Dominators.parent(Block)) {
      Node Dominator = Dominators.parent(Block);
      if (Graph.predecessors(Block).size() < 2)
        continue;
      for (Node From : Graph.predecessors(Block)) {
        // Look for an edge from past a join of the switch's cases. The cases
        // that come here directly skip that join, and so are continues.
        Node Subtree =
            Dominators.ancestorAt(From, Dominators.depth(Dominator) + 1);
        if (Input.Blocks[Dominator].IsSwitch && From < Block &&
            Subtree != Dominator && Graph.predecessors(Subtree).size() > 1 &&
            !Natural.isHeader(Subtree))
          return Block;
      }
    }
    return Latch;
  }

  /// Gives L the declared continue construct if that is valid and allowed, or
  /// else one of our choice, or else none. Lanes need not be together in a
  /// continue construct, so we put no convergent block or call into one.
  void chooseContinue(LoopIndex L) {
    PlacedLoop &Loop = Result.Loops[L];
    Node Latch = soleLatch(L);
    if (Latch == NoNode || !Rules.AllowsCodeInContinue)
      return;
    auto TryStart = [&](Node Start, ContinueSource Source) {
      bool IsDeclared = Source == ContinueSource::Hint;
      bool MayBranch =
          allows(Rules.BranchInContinue, IsDeclared && Loop.KeepsHint);
      if (!MayBranch && Graph.successors(Latch).size() > 1)
        return false;
      bool IsShort = !MayBranch || ShortContinues[Loop.Header];
      std::vector<Node> Blocks = continueConstruct(L, Start, Latch);
      auto MustStayOut = [&](Node Block) {
        const BlockFacts &Facts = Input.Blocks[Block];
        if (IsDeclared)
          return Facts.Lanes.isConvergent() && !Rules.AllowsConvergentContinue;
        return Facts.Lanes.isConvergent() || Facts.HasCall ||
               (Facts.SharesAccessChain && !Rules.AllowsAccessChainInContinue);
      };
      if (Blocks.empty() || (IsShort && Blocks.size() > 1) ||
          (!IsDeclared && HeaderOfMerge[Start] != NoNode) ||
          std::any_of(Blocks.begin(), Blocks.end(), MustStayOut))
        return false;
      Loop.Continue = Start;
      for (Node Block : Blocks)
        Result.InContinue[Block] = true;
      return true;
    };
    const MergeHint &Hint = Input.Blocks[Loop.Header].Hint;
    if (Loop.FollowsHint && Hint.Continue != NoNode &&
        TryStart(Hint.Continue, ContinueSource::Hint))
      return;
    if (!TryStart(targetOfContinues(Loop.Header, Latch),
                  ContinueSource::Heuristic))
      TryStart(Latch, ContinueSource::Heuristic);
  }

  const Problem &Input;
  const Digraph &Graph;
  const Policy &Rules;
  bool IsFlat;
  const NodeSet &ShortContinues;
  CycleForest Natural;
  Tree Dominators;
  MainExits Exits;
  /// The result of keepSelectionsInside.
  Table<Node, CycleIndex> SelectionLoopOf;

  // These are empty unless a block is sensitive and a loop has no hint.
  // LoopExtents.h describes those that have no comment.
  std::optional<UndecidedLoops> Undecided;
  MainExits CertainExits;
  /// For each block, an undecided loop that some standard reading puts it in
  /// although it is outside the cycle; or NoCycle.
  Table<Node, CycleIndex> WidestLoopOf;
  Table<Node, Node> StaysInsideFrom;
  Table<Node, LaneGroup> RequiredGroups;

  // For each header, the fields of PlacedLoop with these names.
  NodeSet KeepsHint;
  NodeSet FollowsHint;
  /// For each block, the outermost header that names it as its merge block.
  Table<Node, Node> HeaderOfMerge;
  /// The call of continueConstruct that last came to each block. Counting calls
  /// saves clearing a set for each loop.
  Table<Node, uint32_t> LastVisit;
  uint32_t Visit = 0;
  Placement Result;
};

} // namespace

Placement placeBlocks(const Problem &Input, const Policy &Rules,
                      NestingMode Mode, const NodeSet &ShortContinues,
                      ChoicePicker Pick) {
  return Placer(Input, Rules, Mode, ShortContinues, Pick).run();
}

} // namespace structurize::engine
