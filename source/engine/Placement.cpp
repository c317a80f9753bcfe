// Places blocks in loops. A block stands in the innermost loop that holds all
// its predecessors, unless it is that loop's main exit. So all that the main
// exit reaches is after the loop, and every other way out is a break path
// inside it.
//
//      .-> H --> X         loop { H; if (..) break;
//      |   |     ^                L; if (..) { B; break; } }
//      '-- L --> B         X
//
// Main exits are a matter of taste, so they never decide on lanes. Where lanes
// can tell, a convergent block leaves the loops that have no merge, and a block
// that needs a uniform value stays in them. The blocks that are in doubt are
// found by placing all blocks once more, with each loop as large as a standard
// reading makes it.

#include "engine/Placement.h"

#include "engine/Doubts.h"
#include "engine/HeldBlocks.h"
#include "engine/LoopExtents.h"
#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// Which loops a block beside their cycles stands in.
enum class Extent : uint8_t {
  /// All that a standard reading could put it in.
  Widest,
  UpToMainExit,
  /// None, unless something holds it there.
  CycleOnly,
};

class Placer {
public:
  Placer(const Problem &Input, const Policy &Rules, Layout Laid,
         const NodeSet &KeptShort, Picker Pick)
      : Input(Input), Graph(Input.Graph), Rules(Rules),
        IsFlat(Laid == Layout::Flat), KeptShort(KeptShort), Natural(Graph),
        Dominators(dominatorTree(Graph)),
        Exits(findMainExits(Input, Natural, Dominators, Rules, Pick)),
        KeepsHint(Graph.size()), FollowsHint(Graph.size()),
        MergeOf(Graph.size(), NoNode), Visited(Graph.size()) {
    for (Node Block : Graph.nodes()) {
      const MergeHint &Hint = Input.Blocks[Block].Hint;
      KeepsHint[Block] =
          Hint.declares(MergeHint::Kind::Loop) && isPlausible(Block);
      FollowsHint[Block] = KeepsHint[Block];
      if (Hint.Is != MergeHint::Kind::None && Hint.NamesBlocks &&
          Hint.Merge != NoNode && Dominators.encloses(Block, Hint.Merge))
        MergeOf[Hint.Merge] = std::min(MergeOf[Hint.Merge], Block);
    }
    HeldBy = keepSelectionsInside(Input, Natural, Dominators, Exits);
  }

  Placement run() {
    studyLanes();
    place(Extent::UpToMainExit);
    if (dropLeakyHints())
      place(Extent::UpToMainExit);
    if (!Rules.BreakPathsInside)
      place(Extent::CycleOnly);
    std::vector<Warning> Warnings;
    if (Undecided)
      Warnings = findDoubts(Input, Rules, Natural, Result, *Undecided, MayHold,
                            Gatherings);
    if (IsFlat)
      layFlat(Warnings);
    Result.Warnings = std::move(Warnings);
    Result.InContinue.resize(Graph.size());
    for (LoopIndex L : Result.Loops.keys().withoutFirst())
      chooseContinue(L);
    return std::move(Result);
  }

private:
  void studyLanes() {
    IndexRange<NaturalLoop> Loops = Natural.loops();
    auto IsDeclared = [&](NaturalLoop L) -> bool {
      return FollowsHint[Natural.header(L)];
    };
    if (std::all_of(Loops.begin(), Loops.end(), IsDeclared) ||
        !Input.hasSensitiveBlock())
      return;
    Undecided.emplace(Input, Natural, HeldBy);
    CertainExits = findCertainExits(Input, Natural, Dominators, Rules);
    keepSelectionsInside(Input, Natural, Dominators, CertainExits);
    place(Extent::Widest);
    NodeSet BesideLoop;
    for (Node Block : Graph.nodes()) {
      NaturalLoop Holder =
          Undecided->holding(Result.LoopOf[Block], Block, LaneGroup::Subgroup);
      MayHold.add(Holder);
      BesideLoop.add(Holder != NoLoop);
    }
    Gatherings = findGatherings(Input, Natural, Dominators, BesideLoop);
    HeldSince = findHolds(Input, Rules, Gatherings);
  }

  /// Whether Exit can start the code after the loop at Header.
  bool canFollow(Node Header, Node Exit) const {
    NaturalLoop Own = Natural.innermost(Header);
    return Exit != Header && Dominators.encloses(Header, Exit) &&
           Natural.contains(Natural.around(Exit), Header) &&
           !(Natural.isHeader(Header) && Natural.contains(Own, Exit));
  }

  bool isPlausible(Node Header) const {
    const MergeHint &Hint = Input.Blocks[Header].Hint;
    bool NeverRepeats = Hint.Continue == NoNode && !IsFlat;
    return (Natural.isHeader(Header) || NeverRepeats) &&
           (Hint.Merge == NoNode || canFollow(Header, Hint.Merge));
  }

  bool repeatsFrom(LoopIndex L, Node Block) const {
    return Natural.contains(Result.Loops[L].Natural, Block);
  }
  bool isOnBreakPath(LoopIndex L, Node Block) const {
    const PlacedLoop &Loop = Result.Loops[L];
    return !Loop.FollowsHint && !repeatsFrom(L, Block) &&
           !Natural.nest().encloses(Loop.Natural, HeldBy[Block]);
  }
  /// Whether Block ends a declared construct that is around the loop.
  bool endsOuterConstruct(LoopIndex L, Node Block) const {
    return !Result.Loops[L].FollowsHint && !repeatsFrom(L, Block) &&
           MergeOf[Block] < Result.Loops[L].Header;
  }

  /// Whether Block leads to one that needs a value which is uniform only in L.
  bool isHeld(LoopIndex L, Node Block, Extent Reach) const {
    return Undecided && Reach != Extent::Widest &&
           !Result.Loops[L].FollowsHint &&
           HeldSince[Block] <= Result.Loops[L].Header;
  }

  /// Whether Block has to stand after L, though it is not its main exit.
  bool leaves(LoopIndex L, Node Block, Extent Reach) const {
    if (!isOnBreakPath(L, Block) || isHeld(L, Block, Reach))
      return false;
    if (Reach == Extent::CycleOnly || !Undecided)
      return Reach == Extent::CycleOnly;
    if (Reach == Extent::Widest) {
      const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
      return Lanes.GathersAll && !Lanes.SeesOthers;
    }
    Node Exit = Result.Loops[L].MainExit;
    return Undecided->holding(L, Block, Gatherings[Block]) != NoLoop ||
           (Exit != NoNode && isHeld(L, Exit, Reach) &&
            Dominators.encloses(Exit, Block));
  }

  void place(Extent Reach, Layout Laid = Layout::Nested) {
    Result = Placement();
    if (Undecided)
      Undecided->restart();
    Result.Nest.addRoot(Result.Loops.add());
    Result.LoopOf = Table<Node, LoopIndex>(Graph.size(), RootLoop);
    const TreeOf<LoopIndex> &Nest = Result.Nest;
    Table<Node, std::vector<LoopIndex>> EndedBy(Graph.size());
    // The innermost loop that follows its hint, from each loop outwards.
    Table<LoopIndex, LoopIndex> Declared(1, RootLoop);
    for (Node Block : Graph.nodes().withoutFirst()) {
      LoopIndex L = LoopIndex::none();
      for (Node From : Graph.predecessors(Block))
        if (From < Block)
          L = Nest.commonAncestor(L, Result.LoopOf[From]);
      // A guessed exit does not take a block out of a declared loop.
      for (auto Ended = EndedBy[Block].rbegin(); Ended != EndedBy[Block].rend();
           ++Ended)
        if (Nest.encloses(*Ended, L) && !isHeld(*Ended, Block, Reach) &&
            (Result.Loops[*Ended].FollowsHint || Declared[L] < *Ended))
          L = Nest.parent(*Ended);
      while (endsOuterConstruct(L, Block) || leaves(L, Block, Reach))
        L = Nest.parent(L);
      while (Laid == Layout::Flat && isTooDeep(Block, L) &&
             !repeatsFrom(L, Block))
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

  bool isTooDeep(Node Block, LoopIndex Within) const {
    return Natural.isHeader(Block) &&
           Result.Nest.depth(Within) +
                   Natural.height(Natural.innermost(Block)) >
               Rules.maxFlatLoopDepth();
  }

  /// Places the blocks again, with the loops that nest too deep after others.
  void layFlat(std::vector<Warning> &Warnings) {
    Placement Nested = std::move(Result);
    auto PlaceFlat = [&] {
      place(Rules.BreakPathsInside ? Extent::UpToMainExit : Extent::CycleOnly,
            Layout::Flat);
    };
    PlaceFlat();
    if (dropLeakyHints())
      PlaceFlat();
    for (Node Block : Graph.nodes())
      if (Input.Blocks[Block].Lanes.isSensitive() &&
          Nested.Nest.depth(Nested.LoopOf[Block]) !=
              Result.Nest.depth(Result.LoopOf[Block]))
        return Warnings.push_back({Warning::Cause::LaidFlat, Block});
  }

  LoopIndex addLoop(Node Header, LoopIndex Parent, Extent Reach) {
    PlacedLoop Loop;
    Loop.Header = Header;
    Loop.KeepsHint = KeepsHint[Header];
    Loop.FollowsHint = FollowsHint[Header];
    if (Natural.isHeader(Header))
      Loop.Natural = Natural.innermost(Header);
    Loop.MainExit = Loop.FollowsHint          ? Input.Blocks[Header].Hint.Merge
                    : Reach == Extent::Widest ? CertainExits[Loop.Natural]
                                              : Exits[Loop.Natural];
    if (Undecided)
      Undecided->add(Loop, Parent);
    Result.Nest.add(Result.Loops.nextKey(), Parent);
    return Result.Loops.add(Loop);
  }

  /// A loop merge is valid only if no branch leaves the loop for elsewhere. If
  /// one does, the loop gets another merge block and holds the same code.
  bool dropLeakyHints() {
    const TreeOf<LoopIndex> &Nest = Result.Nest;
    Table<LoopIndex, unsigned> LeaksTo(Result.Loops.size(), ~0U);
    for (Node From : Graph.nodes()) {
      LoopIndex L = Result.LoopOf[From];
      for (Node To : Graph.successors(From)) {
        unsigned Depth = Nest.depth(Nest.commonAncestor(L, Result.LoopOf[To]));
        if (To != Result.Loops[L].MainExit || Depth + 1 != Nest.depth(L))
          LeaksTo[L] = std::min(LeaksTo[L], Depth);
      }
    }
    bool Dropped = false;
    for (LoopIndex L : Result.Loops.keys().withoutFirst().backwards()) {
      LoopIndex Parent = Nest.parent(L);
      LeaksTo[Parent] = std::min(LeaksTo[Parent], LeaksTo[L]);
      if (Result.Loops[L].KeepsHint && LeaksTo[L] < Nest.depth(L)) {
        KeepsHint[Result.Loops[L].Header] = false;
        Dropped = true;
      }
    }
    return Dropped;
  }

  /// The blocks from Start to Latch, if they can be L's continue construct: it
  /// has one way in, and only Latch leaves it.
  std::vector<Node> continueConstruct(LoopIndex L, Node Start, Node Latch) {
    LoopIndex Within = Result.LoopOf[Start];
    if (Result.isHeader(Start))
      Within = Result.Nest.parent(Within);
    if (Within != L || !Dominators.encloses(Start, Latch))
      return {};
    std::vector<Node> Blocks{Start};
    Visited[Start] = ++Visit;
    for (size_t At = 0; At < Blocks.size(); ++At) {
      Node Block = Blocks[At];
      if (!repeatsFrom(L, Block) || !Dominators.encloses(Start, Block))
        return {};
      if (Block != Latch)
        for (Node To : Graph.successors(Block))
          if (std::exchange(Visited[To], Visit) != Visit)
            Blocks.push_back(To);
    }
    return Blocks;
  }

  /// The one block with a back edge, if its branch can end a continue
  /// construct.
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

  /// A `continue` in a switch is free only if it goes to the continue target.
  /// Looks a little way up from the latch for the block that such jumps share.
  Node targetOfContinues(Node Header, Node Latch) const {
    constexpr unsigned Reach = 4;
    Node Block = Latch;
    for (unsigned Climbed = 0; Climbed < Reach && Block != Header;
         ++Climbed, Block = Dominators.parent(Block)) {
      Node Above = Dominators.parent(Block);
      if (Graph.predecessors(Block).size() < 2)
        continue;
      for (Node From : Graph.predecessors(Block)) {
        // One edge skips the place where a switch's other cases meet.
        Node Branch = Dominators.ancestorAt(From, Dominators.depth(Above) + 1);
        if (Input.Blocks[Above].IsSwitch && From < Block && Branch != Above &&
            Graph.predecessors(Branch).size() > 1 && !Natural.isHeader(Branch))
          return Block;
      }
    }
    return Latch;
  }

  void chooseContinue(LoopIndex L) {
    PlacedLoop &Loop = Result.Loops[L];
    Node Latch = soleLatch(L);
    if (Latch == NoNode || !Rules.AllowsCodeInContinue)
      return;
    auto Try = [&](Node Start, bool IsOurChoice) {
      bool MayBranch =
          allows(Rules.BranchInContinue, !IsOurChoice && Loop.KeepsHint);
      if (!MayBranch && Graph.successors(Latch).size() > 1)
        return false;
      bool IsShort = !MayBranch || KeptShort[Loop.Header];
      std::vector<Node> Blocks = continueConstruct(L, Start, Latch);
      auto MustStayOut = [&](Node Block) {
        const BlockFacts &Facts = Input.Blocks[Block];
        if (!IsOurChoice)
          return Facts.Lanes.isConvergent() && !Rules.AllowsConvergentContinue;
        return Facts.Lanes.isConvergent() || Facts.HasCall ||
               (Facts.SharesAccessChain && !Rules.AllowsAccessChainInContinue);
      };
      if (Blocks.empty() || (IsShort && Blocks.size() > 1) ||
          (IsOurChoice && MergeOf[Start] != NoNode) ||
          std::any_of(Blocks.begin(), Blocks.end(), MustStayOut))
        return false;
      Loop.Continue = Start;
      for (Node Block : Blocks)
        Result.InContinue[Block] = true;
      return true;
    };
    const MergeHint &Hint = Input.Blocks[Loop.Header].Hint;
    if (Loop.FollowsHint && Hint.Continue != NoNode &&
        Try(Hint.Continue, false))
      return;
    if (!Try(targetOfContinues(Loop.Header, Latch), true))
      Try(Latch, true);
  }

  const Problem &Input;
  const Digraph &Graph;
  const Policy &Rules;
  bool IsFlat;
  const NodeSet &KeptShort;
  NaturalLoops Natural;
  Tree Dominators;
  MainExits Exits;
  Table<Node, NaturalLoop> HeldBy;

  // Empty unless a block is sensitive and a loop has no merge.
  std::optional<UndecidedLoops> Undecided;
  MainExits CertainExits;
  Table<Node, NaturalLoop> MayHold;
  Table<Node, Node> HeldSince;
  Table<Node, LaneGroup> Gatherings;

  NodeSet KeepsHint;
  NodeSet FollowsHint;
  /// The outermost header that names a block as its merge.
  Table<Node, Node> MergeOf;
  Table<Node, uint32_t> Visited;
  uint32_t Visit = 0;
  Placement Result;
};

} // namespace

Placement placeBlocks(const Problem &Input, const Policy &Rules, Layout Laid,
                      const NodeSet &KeptShort, Picker Pick) {
  return Placer(Input, Rules, Laid, KeptShort, Pick).run();
}

} // namespace structurize::engine
