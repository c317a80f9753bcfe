// A block stands in the innermost loop that holds all its predecessors, unless
// it is that loop's main exit. So all that the main exit reaches is after the
// loop, and every other way out is a break path inside it.

#include "plan/Placement.h"

#include "graph/Dominators.h"
#include "plan/MainExits.h"

namespace structurize {
namespace {

class Placer {
public:
  Placer(const Problem &Input, const Policy &Rules,
         const DenseSet<Node> &KeptShort)
      : Input(Input), Graph(Input.Graph), Rules(Rules), KeptShort(KeptShort),
        Natural(Graph), Dominators(dominatorTree(Graph)),
        MainExits(findMainExits(Input, Natural, Dominators)),
        KeepsHint(Graph.size()), IsHintedMerge(Graph.size()),
        Visited(Graph.size(), NoLoop) {
    for (Node Block : llvm::seq(Graph.size())) {
      const MergeHint &Hint = Input.Blocks[Block].Hint;
      KeepsHint[Block] = Hint.Is == MergeHint::Kind::Loop && isPlausible(Block);
      if (Hint.Is != MergeHint::Kind::None && Hint.Merge != NoNode &&
          Dominators.encloses(Block, Hint.Merge))
        IsHintedMerge.set(Hint.Merge);
    }
    keepSelectionsInsideLoops();
  }

  Placement run() {
    place(true);
    if (dropLeakyHints())
      place(true);
    std::vector<Node> Ambiguous = findAmbiguous();
    if (!Rules.BreakPathsInside)
      place(false);
    Result.Ambiguous = std::move(Ambiguous);
    Result.InContinue.resize(Graph.size());
    for (LoopIndex L = 1; L < Result.Loops.size(); ++L)
      chooseContinue(L);
    return std::move(Result);
  }

private:
  /// Whether Exit can start the code after the loop at Header.
  bool canFollow(Node Header, Node Exit) const {
    LoopIndex Own = Natural.innermost(Header);
    return Exit != Header && Dominators.encloses(Header, Exit) &&
           Natural.contains(Natural.around(Exit), Header) &&
           !(Natural.isHeader(Header) && Natural.contains(Own, Exit));
  }

  bool isPlausible(Node Header) const {
    const MergeHint &Hint = Input.Blocks[Header].Hint;
    bool NeverRepeats = Hint.Continue == NoNode && !Rules.KeepsFlat;
    return (Natural.isHeader(Header) || NeverRepeats) &&
           (Hint.Merge == NoNode || canFollow(Header, Hint.Merge));
  }

  /// The merge of a selection in a loop is inside that loop, so the main exit
  /// moves past it, where no convergent operation can notice.
  void keepSelectionsInsideLoops() {
    for (Node Block : llvm::reverse(llvm::seq(Graph.size()))) {
      const MergeHint &Hint = Input.Blocks[Block].Hint;
      LoopIndex L = Natural.innermost(Block);
      if (Hint.Is != MergeHint::Kind::Selection || Hint.Merge == NoNode ||
          MainExits[L] != Hint.Merge || Input.Blocks[Hint.Merge].IsConvergent)
        continue;
      ArrayRef<Node> Next = Graph.successors(Hint.Merge);
      if (Next.size() == 1 && Next[0] > Hint.Merge &&
          canFollow(Natural.header(L), Next[0]))
        MainExits[L] = Next[0];
    }
  }

  bool repeatsFrom(LoopIndex L, Node Block) const {
    return Natural.contains(Result.Loops[L].Natural, Block);
  }
  bool isOnBreakPath(LoopIndex L, Node Block) const {
    return !Result.Loops[L].KeepsHint && !repeatsFrom(L, Block);
  }

  void place(bool BreakPathsInside) {
    Result = Placement();
    Result.Loops.emplace_back();
    Result.Nest.addRoot(NoLoop);
    Result.LoopOf.assign(Graph.size(), NoLoop);
    const Tree &Nest = Result.Nest;
    DenseMap<Node, SmallVector<LoopIndex, 1>> EndedBy;
    for (Node Block : llvm::seq<Node>(1, Graph.size())) {
      LoopIndex L = NoNode;
      for (Node From : Graph.predecessors(Block))
        if (From < Block)
          L = Nest.commonAncestor(L, Result.LoopOf[From]);
      for (LoopIndex Ended : EndedBy.lookup(Block))
        if (Nest.encloses(Ended, L))
          L = Nest.parent(Ended);
      while (!BreakPathsInside && isOnBreakPath(L, Block))
        L = Nest.parent(L);
      while (isTooDeep(Block, L) && !repeatsFrom(L, Block))
        L = Nest.parent(L);

      if (Natural.isHeader(Block) || KeepsHint[Block]) {
        L = addLoop(Block, L);
        if (Node Exit = Result.Loops[L].MainExit; Exit != NoNode)
          EndedBy[Exit].push_back(L);
      }
      Result.LoopOf[Block] = L;
    }
  }

  bool isTooDeep(Node Block, LoopIndex Within) const {
    return Rules.KeepsFlat && Natural.isHeader(Block) &&
           Result.Nest.depth(Within) +
                   Natural.height(Natural.innermost(Block)) >
               Rules.maxLoopDepth();
  }

  LoopIndex addLoop(Node Header, LoopIndex Parent) {
    PlacedLoop Loop;
    Loop.Header = Header;
    Loop.KeepsHint = KeepsHint[Header];
    if (Natural.isHeader(Header))
      Loop.Natural = Natural.innermost(Header);
    Loop.MainExit = Loop.KeepsHint ? Input.Blocks[Header].Hint.Merge
                                   : MainExits[Loop.Natural];
    Result.Nest.add(Result.Loops.size(), Parent);
    Result.Loops.push_back(Loop);
    return Result.Loops.size() - 1;
  }

  /// A loop merge is valid only if no branch leaves the loop for elsewhere.
  bool dropLeakyHints() {
    const Tree &Nest = Result.Nest;
    std::vector<unsigned> LeaksTo(Result.Loops.size(), ~0U);
    for (Node From : llvm::seq(Graph.size())) {
      LoopIndex L = Result.LoopOf[From];
      for (Node To : Graph.successors(From)) {
        unsigned Depth = Nest.depth(Nest.commonAncestor(L, Result.LoopOf[To]));
        if (To != Result.Loops[L].MainExit || Depth + 1 != Nest.depth(L))
          LeaksTo[L] = std::min(LeaksTo[L], Depth);
      }
    }
    bool Dropped = false;
    for (LoopIndex L = Result.Loops.size() - 1; L != NoLoop; --L) {
      LoopIndex Parent = Nest.parent(L);
      LeaksTo[Parent] = std::min(LeaksTo[Parent], LeaksTo[L]);
      if (Result.Loops[L].KeepsHint && LeaksTo[L] < Nest.depth(L)) {
        KeepsHint.reset(Result.Loops[L].Header);
        Dropped = true;
      }
    }
    return Dropped;
  }

  std::vector<Node> findAmbiguous() const {
    std::vector<Node> Found;
    BitVector WholeLoop(Result.Loops.size());
    for (Node Block : llvm::seq(Graph.size())) {
      LoopIndex L = Result.LoopOf[Block];
      if (Result.isHeader(Block)) {
        LoopIndex Parent = Result.Nest.parent(L);
        WholeLoop[L] = WholeLoop[Parent] || isOnBreakPath(Parent, Block);
      }
      if (Input.Blocks[Block].IsConvergent &&
          (WholeLoop[L] || isOnBreakPath(L, Block)))
        Found.push_back(Block);
    }
    return Found;
  }

  /// The blocks from Start to Latch, if they can be L's continue construct: it
  /// has one way in, and only Latch leaves it.
  SmallVector<Node> continueConstruct(LoopIndex L, Node Start, Node Latch) {
    LoopIndex Within = Result.LoopOf[Start];
    if (Result.isHeader(Start))
      Within = Result.Nest.parent(Within);
    if (Within != L || !Dominators.encloses(Start, Latch))
      return {};
    SmallVector<Node> Blocks{Start};
    Visited[Start] = ++Visit;
    for (size_t Index = 0; Index < Blocks.size(); ++Index) {
      Node Block = Blocks[Index];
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
    SmallVector<Node, 2> Latches;
    llvm::copy_if(Graph.predecessors(Header), std::back_inserter(Latches),
                  [&](Node From) { return From >= Header; });
    if (Latches.size() != 1 || Latches[0] == Header ||
        Result.LoopOf[Latches[0]] != L || Input.Blocks[Latches[0]].IsSwitch)
      return NoNode;
    for (Node To : Graph.successors(Latches[0]))
      if (To != Header &&
          (Rules.Portable || Result.Nest.encloses(L, Result.LoopOf[To])))
        return NoNode;
    return Latches[0];
  }

  /// A `continue` in a switch is free only if it goes to the continue target.
  /// Looks a little way up from the latch for the block that such jumps share.
  Node targetOfContinues(Node Header, Node Latch) const {
    constexpr unsigned Reach = 4;
    Node Block = Latch;
    for (unsigned Step = 0; Step < Reach && Block != Header;
         ++Step, Block = Dominators.parent(Block)) {
      Node Above = Dominators.parent(Block);
      if (Graph.predecessors(Block).size() < 2)
        continue;
      for (Node From : Graph.predecessors(Block)) {
        // One way skips the place where a switch's other ways meet.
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
    if (Latch == NoNode)
      return;
    bool IsShort = Rules.Portable || KeptShort.contains(Loop.Header);
    auto Try = [&](Node Start, bool IsOurChoice) {
      SmallVector<Node> Blocks = continueConstruct(L, Start, Latch);
      auto MustStayOut = [&](Node Block) {
        const BlockFacts &Facts = Input.Blocks[Block];
        return Facts.IsConvergent || Facts.HasCall;
      };
      if (Blocks.empty() || (IsShort && Blocks.size() > 1) ||
          (IsOurChoice &&
           (IsHintedMerge[Start] || llvm::any_of(Blocks, MustStayOut))))
        return false;
      Loop.Continue = Start;
      for (Node Block : Blocks)
        Result.InContinue.set(Block);
      return true;
    };
    const MergeHint &Hint = Input.Blocks[Loop.Header].Hint;
    if (Loop.KeepsHint && Hint.Continue != NoNode && Try(Hint.Continue, false))
      return;
    if (!Try(targetOfContinues(Loop.Header, Latch), true))
      Try(Latch, true);
  }

  const Problem &Input;
  const Digraph &Graph;
  const Policy &Rules;
  const DenseSet<Node> &KeptShort;
  NaturalLoops Natural;
  Tree Dominators;
  std::vector<Node> MainExits;
  BitVector KeepsHint;
  BitVector IsHintedMerge;
  std::vector<uint32_t> Visited;
  uint32_t Visit = 0;
  Placement Result;
};

} // namespace

Placement placeBlocks(const Problem &Input, const Policy &Rules,
                      const DenseSet<Node> &KeptShort) {
  return Placer(Input, Rules, KeptShort).run();
}

} // namespace structurize
