// Places blocks in loops, by a method of our own. A block stands in the
// innermost loop that holds all its predecessors, unless it is that loop's main
// exit. So all that the main exit reaches is after the loop, and every other
// way out is a break path inside it.
//
//      .-> H --> X         loop { H; if (..) break;
//      |   |     ^                L; if (..) { B; break; } }
//      '-- L --> B         X

#include "engine/Placement.h"

#include "engine/HeldBlocks.h"
#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize::engine {
namespace {

class Placer {
public:
  Placer(const Problem &Input, const Policy &Rules, Layout Laid,
         const NodeSet &KeptShort, Picker Pick)
      : Input(Input), Graph(Input.Graph), Rules(Rules),
        IsFlat(Laid == Layout::Flat), KeptShort(KeptShort), Natural(Graph),
        Dominators(dominatorTree(Graph)),
        MainExits(findMainExits(Input, Natural, Dominators, Pick)),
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
    HeldBy = keepSelectionsInside(Input, Natural, Dominators, MainExits);
  }

  Placement run() {
    place(true, false);
    if (dropLeakyHints())
      place(true, false);
    std::vector<Warning> Warnings = findAmbiguous();
    if (!Rules.BreakPathsInside)
      place(false, false);
    if (IsFlat)
      layFlat(Warnings);
    Result.Warnings = std::move(Warnings);
    Result.InContinue.resize(Graph.size());
    for (LoopIndex L : Result.Loops.keys().withoutFirst())
      chooseContinue(L);
    return std::move(Result);
  }

private:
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
    return !Loop.FollowsHint && MainExits[Loop.Natural].Work == NoNode &&
           !repeatsFrom(L, Block) &&
           !Natural.nest().encloses(Loop.Natural, HeldBy[Block]);
  }
  /// Whether Block ends a declared construct that is around the loop.
  bool endsOuterConstruct(LoopIndex L, Node Block) const {
    return !Result.Loops[L].FollowsHint && !repeatsFrom(L, Block) &&
           MergeOf[Block] < Result.Loops[L].Header;
  }

  void place(bool BreakPathsInside, bool LimitsDepth) {
    Result = Placement();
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
        if (Nest.encloses(*Ended, L) &&
            (Result.Loops[*Ended].FollowsHint || Declared[L] < *Ended))
          L = Nest.parent(*Ended);
      while (endsOuterConstruct(L, Block) ||
             (!BreakPathsInside && isOnBreakPath(L, Block)))
        L = Nest.parent(L);
      while (LimitsDepth && isTooDeep(Block, L) && !repeatsFrom(L, Block))
        L = Nest.parent(L);

      if (Natural.isHeader(Block) || KeepsHint[Block]) {
        Declared.add(FollowsHint[Block] ? Declared.nextKey() : Declared[L]);
        L = addLoop(Block, L);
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
    auto PlaceFlat = [&] { place(Rules.BreakPathsInside, true); };
    PlaceFlat();
    if (dropLeakyHints())
      PlaceFlat();
    for (Node Block : Graph.nodes())
      if (Input.Blocks[Block].IsConvergent &&
          Nested.Nest.depth(Nested.LoopOf[Block]) !=
              Result.Nest.depth(Result.LoopOf[Block]))
        return Warnings.push_back({Warning::Cause::LaidFlat, Block});
  }

  LoopIndex addLoop(Node Header, LoopIndex Parent) {
    PlacedLoop Loop;
    Loop.Header = Header;
    Loop.KeepsHint = KeepsHint[Header];
    Loop.FollowsHint = FollowsHint[Header];
    if (Natural.isHeader(Header))
      Loop.Natural = Natural.innermost(Header);
    Loop.MainExit = Loop.FollowsHint ? Input.Blocks[Header].Hint.Merge
                                     : MainExits[Loop.Natural].At;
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

  std::vector<Warning> findAmbiguous() const {
    std::vector<Warning> Found;
    Table<LoopIndex, bool> WholeLoop(Result.Loops.size());
    for (Node Block : Graph.nodes()) {
      LoopIndex L = Result.LoopOf[Block];
      if (Result.isHeader(Block)) {
        LoopIndex Parent = Result.Nest.parent(L);
        WholeLoop[L] = WholeLoop[Parent] || isOnBreakPath(Parent, Block);
        const MainExit &Exit = MainExits[Result.Loops[L].Natural];
        if (Exit.Work != NoNode && !Result.Loops[L].FollowsHint)
          Found.push_back({Warning::Cause::Waterfall, Exit.Work});
        if (Exit.IsDoubtful && Exit.At != NoNode &&
            !Result.Loops[L].FollowsHint)
          Found.push_back({Warning::Cause::AfterWaterfall, Exit.At});
      }
      if (Input.Blocks[Block].IsConvergent &&
          (WholeLoop[L] || isOnBreakPath(L, Block)))
        Found.push_back({Warning::Cause::BreakPath, Block});
    }
    return Found;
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
      if (To != Header && (!Rules.AllowsBranchInContinue ||
                           Result.Nest.encloses(L, Result.LoopOf[To])))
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
    bool IsShort = !Rules.AllowsBranchInContinue || KeptShort[Loop.Header];
    auto Try = [&](Node Start, bool IsOurChoice) {
      std::vector<Node> Blocks = continueConstruct(L, Start, Latch);
      auto MustStayOut = [&](Node Block) {
        const BlockFacts &Facts = Input.Blocks[Block];
        return IsOurChoice
                   ? Facts.IsConvergent || Facts.HasCall
                   : Facts.IsConvergent && !Rules.AllowsConvergentContinue;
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
  Table<NaturalLoop, MainExit> MainExits;
  Table<Node, NaturalLoop> HeldBy;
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
