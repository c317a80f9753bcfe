// Compares which lanes run each sensitive operation together.
//
// Under SPV_KHR_maximal_reconvergence, lanes that have parted meet again at
// merge blocks and continue targets. If every join is one of those, two lanes
// run an operation together exactly if they reach it in the same iterations of
// the loops around it. So the extent of a loop matters, even where the graph is
// the same:
//
//      .-> H --> S --> M       S sums a value over the lanes that run it.
//      |   |
//      '-- L
//
// If the loop's merge block is M, then S is inside the loop, and each sum
// covers the lanes that leave in one iteration. If the merge block is S, all
// lanes wait there, and one sum covers them all.
//
// The check therefore pairs the loops of the two functions: two loops match if
// they repeat on the same routes, that is, if the same routes take their back
// edges. The functions agree on an operation if the loops around it match, and
// if its lanes pass no new join that lacks a merge instruction.
//
// A cycle of the old function that has no loop merge has no fixed extent, so a
// new loop that repeats only such cycles is unconstrained, with one exception:
// it must nest properly with the constructs that the old function declares.
//
// A difference does not count if the uniformity analysis shows that lanes
// cannot part at the branches or loops in question.

#include "spirv/prove/Lanes.h"

#include "spirv/check/Merges.h"
#include "spirv/meaning/FunctionUniformity.h"

namespace structurize {
namespace {

/// Counts the routes on which each declared loop of one function repeats.
struct RepeatingLoops {
  explicit RepeatingLoops(const MergeAnalysis &Merges)
      : Merges(Merges), NumRoutes(Merges.all().size()) {}

  /// Counts a route's path, and returns the loops whose back edges it takes.
  SmallVector<MergeIndex, 2> addPath(ArrayRef<Node> Path) {
    SmallVector<MergeIndex, 2> Repeated;
    for (auto [From, To] : llvm::zip(Path, llvm::drop_begin(Path)))
      if (MergeIndex Loop = Merges.loopOfBackEdge(From, To)) {
        ++NumRoutes[Loop];
        Repeated.push_back(Loop);
      }
    return Repeated;
  }

  /// Must be called after the last path, and before the queries below. They
  /// skip the loops that never repeat, since those do not separate lanes.
  void skipIdleLoops() {
    NearestRepeating.resize(NumRoutes.size());
    for (MergeIndex Loop : NumRoutes.keys().withoutFirst())
      if (Merges.loops().contains(Loop))
        NearestRepeating[Loop] = NumRoutes[Loop] != 0 ? Loop : around(Loop);
  }
  /// Returns the innermost repeating loop around Loop, or NoMerge.
  MergeIndex around(MergeIndex Loop) const {
    return NearestRepeating[Merges.loops().parent(Loop)];
  }
  /// Returns the innermost repeating loop around Block, or NoMerge.
  MergeIndex at(Node Block) const {
    return NearestRepeating[Merges.loopOf(Block)];
  }
  bool containsBlock(MergeIndex Loop, Node Block) const {
    return Merges.loops().encloses(Loop, Merges.loopOf(Block));
  }

  const MergeAnalysis &Merges;
  Table<MergeIndex, size_t> NumRoutes;
  /// For each loop, itself if it repeats, or else the next around it that does.
  Table<MergeIndex, MergeIndex> NearestRepeating;
};

/// How a loop of the new function relates to the loops of the old one.
struct LoopMatch {
  /// The old loop that it may match, and how many routes repeat both.
  MergeIndex Candidate;
  size_t NumSharedRoutes = 0;
  /// How many of its routes repeat an old cycle that has no loop merge, and the
  /// cycle of the last such route.
  size_t NumUndeclaredRoutes = 0;
  CycleIndex Cycle;
  /// The old loop whose nest, from the outermost loop down to it, matches the
  /// nest of this loop, leaving out unconstrained loops. It is NoMerge if that
  /// leaves nothing, and none() if no old nest matches.
  MergeIndex Counterpart;
};

/// Returns, for each block, the latest join without a merge instruction that
/// its lanes have passed since they were last sure to be together, or NoNode.
/// Lanes need not meet at such a join. At a merge block or a continue target,
/// they are again as much together as they were at its header.
Table<Node, Node> findUnmergedJoins(const Module &M, const Function &F,
                                    const MergeAnalysis &Merges) {
  Table<Node, unsigned> NumIncoming(F.Graph.size());
  Table<Node, Node> Joins(F.Graph.size(), NoNode);
  for (Node Block : Merges.order()) {
    if (MergeIndex Meeting = Merges.reconvergingAt(Block))
      Joins[Block] = Joins[Merges[Meeting].Header];
    else if (Block != FirstNode)
      Joins[Block] = NumIncoming[Block] > 1
                         ? Block
                         : Joins[Merges.dominators().parent(Block)];
    for (Id Label : M.targets(F.Blocks[Block].terminator()))
      ++NumIncoming[M.block(F, Label)];
  }
  return Joins;
}

/// Returns, for each block, the header of the construct whose merge block it
/// is, or else of the innermost declared construct around it. Outside all
/// constructs this is FirstNode, which is in no cycle.
Table<Node, Node> findEnclosingHeaders(const Function &F,
                                       const MergeAnalysis &Merges) {
  // Around has the construct around each block itself, and Below the one around
  // the blocks that it dominates. The two differ at a header.
  Table<Node, Node> Below(F.Graph.size(), FirstNode);
  Table<Node, Node> Around(F.Graph.size(), FirstNode);
  for (const DeclaredMerge &Declared : llvm::drop_begin(Merges.all()))
    if (!Declared.isLost())
      Below[Declared.Header] = Declared.Header;
  Table<Node, Node> Headers(F.Graph.size(), FirstNode);
  for (Node Block : Merges.order().drop_front()) {
    const DeclaredMerge &Meeting = Merges[Merges.reconvergingAt(Block)];
    Around[Block] = Meeting.Merge == Block
                        ? Around[Meeting.Header]
                        : Below[Merges.dominators().parent(Block)];
    Headers[Block] = Meeting.Merge == Block ? Meeting.Header : Around[Block];
    if (Below[Block] != Block)
      Below[Block] = Around[Block];
  }
  return Headers;
}

class LaneComparer {
public:
  LaneComparer(const Pairing &Pair, const std::deque<Route> &Routes,
               const CallGraph &Calls)
      : Pair(Pair), Calls(Calls), OldMerges(Pair.Before, Pair.Old),
        NewMerges(Pair.After, Pair.New), Old(OldMerges), New(NewMerges),
        Matches(NewMerges.all().size()),
        OldUnmergedJoins(findUnmergedJoins(Pair.Before, Pair.Old, OldMerges)),
        NewUnmergedJoins(findUnmergedJoins(Pair.After, Pair.New, NewMerges)),
        OldEnclosingHeaders(findEnclosingHeaders(Pair.Old, OldMerges)),
        Constraints(Pair.Old.Graph.size()) {
    for (const Route &R : Routes)
      addRoute(R);
    Old.skipIdleLoops();
    New.skipIdleLoops();
    pairLoops();
    findConstraints();
  }

  /// Explains why other lanes may run the old block together, if that is so and
  /// an operation of these kinds could observe it.
  std::optional<std::string> differenceAt(Node Block, Convergence Kinds) {
    Node NewBlock = Pair.newBlock(Block);
    const BlockConstraints &Constraint = Constraints[Block];
    if (!Constraint.IsBelowMerge)
      return std::nullopt;
    // An operation that is not convergent only needs an index to be uniform,
    // and an index that is uniform among some lanes is so among fewer.
    bool NeedsAllLanes = Kinds.isConvergent();
    auto IsObservable = [&](Divergence Level) {
      return divides(Level, Kinds.group());
    };
    MergeIndex OldLoop = Old.at(Block);
    if (MergeIndex Counterpart = Matches[New.at(NewBlock)].Counterpart;
        Counterpart != OldLoop) {
      bool HasFewerLanes = !Counterpart.isNone() &&
                           OldMerges.loops().encloses(OldLoop, Counterpart);
      if ((NeedsAllLanes || !HasFewerLanes) &&
          IsObservable(divergenceOfLoopsBetween(OldLoop, Counterpart)))
        return describeLoopChange(OldLoop, Counterpart);
    }
    if (NeedsAllLanes && Constraint.StrayLoop != NoMerge &&
        New.containsBlock(Constraint.StrayLoop, NewBlock) &&
        IsObservable(divergenceOfBranches()))
      return "it was after the merge block " +
             describeOldBlock(Constraint.StrayMerge) +
             ", and is now inside a loop that ended before that";
    if (Constraint.SelectionHeader != NoNode &&
        !New.containsBlock(New.at(Pair.newBlock(Constraint.SelectionHeader)),
                           NewBlock) &&
        IsObservable(divergenceOfBranches()))
      return "it was in the same loops as the construct at " +
             describeOldBlock(Constraint.SelectionHeader) +
             ", and is now after one of them";
    Node Join = NewUnmergedJoins[NewBlock];
    if (Join == NoNode || !NeedsAllLanes)
      return std::nullopt;
    Node OldJoin = Pair.oldBlock(Join);
    bool WasMeeting =
        OldJoin != NoNode && OldMerges.reconvergingAt(OldJoin) != NoMerge;
    if ((OldUnmergedJoins[Block] != NoNode && !WasMeeting) ||
        !IsObservable(divergenceOfBranches()))
      return std::nullopt;
    return "its lanes now come through " +
           Pair.After.describe(Pair.New.Blocks[Join].Label) +
           ", where they need not meet";
  }

private:
  /// What the old merges require of a block, beyond the loops around it.
  struct BlockConstraints {
    /// Whether a header with a merge instruction dominates it. If none does,
    /// the old function says nothing about its lanes.
    bool IsBelowMerge = false;
    /// A new loop that contains StrayMerge, a merge block that dominates this
    /// block, but not the header of that merge. Lanes that should all meet at
    /// the merge block may reach it in different iterations of this loop.
    MergeIndex StrayLoop;
    Node StrayMerge = NoNode;
    /// If this is the merge block of a selection, the header of that selection;
    /// or of the first one, if several follow each other directly. The new
    /// loops around that header must contain this block too.
    Node SelectionHeader = NoNode;
  };

  /// The analysis runs only once a difference has been found.
  const FunctionUniformity &uniformity() {
    return Uniformity
               ? *Uniformity
               : Uniformity.emplace(Pair.Before, Pair.Old, Calls.decorations());
  }
  Divergence divergenceOfBranches() {
    if (!MaxBranchDivergence) {
      MaxBranchDivergence = Divergence::None;
      for (Node Block : Pair.OldOrder)
        if (isBranch(Pair.Old.Blocks[Block].terminator().opcode()))
          MaxBranchDivergence =
              std::max(*MaxBranchDivergence, uniformity().ofBranch(Block));
    }
    return *MaxBranchDivergence;
  }
  /// Returns how far lanes may diverge in the old loops that enclose one of A
  /// and B but not the other. If B is none(), any branch counts.
  Divergence divergenceOfLoopsBetween(MergeIndex A, MergeIndex B) {
    if (B.isNone())
      return divergenceOfBranches();
    Divergence Level = Divergence::None;
    while (A != B && Level != Divergence::BetweenLanes) {
      MergeIndex &Inner = A > B ? A : B;
      Level = std::max(Level, uniformity().ofCycleAt(OldMerges[Inner].Header));
      Inner = OldMerges.loops().parent(Inner);
    }
    return Level;
  }

  std::string describeOldBlock(Node Block) const {
    return Pair.Before.describe(Pair.Old.Blocks[Block].Label);
  }

  std::string describeLoopChange(MergeIndex OldLoop,
                                 MergeIndex Counterpart) const {
    if (Counterpart.isNone())
      return "it is now in a loop that goes round on other edges than the "
             "declared ones";
    if (OldMerges.loops().encloses(OldLoop, Counterpart))
      return "it was outside the loop at " +
             describeOldBlock(OldMerges[Counterpart].Header) +
             ", and is now inside";
    return "it was inside the loop at " +
           describeOldBlock(OldMerges[OldLoop].Header) + ", and is now outside";
  }

  /// Returns the old cycle without a loop merge for which this edge may start a
  /// new iteration, or NoCycle. That is so if the edge leads to an entry of the
  /// cycle, or to a block outside all constructs whose headers are in the
  /// cycle.
  CycleIndex undeclaredCycleOf(Node From, Node To) const {
    const CycleForest &Cycles = OldMerges.cycles();
    CycleIndex Cycle = Cycles.nest().commonAncestor(Cycles.innermost(From),
                                                    Cycles.innermost(To));
    bool MayRepeat = (Cycles.isEntry(To) && Cycles.innermost(To) == Cycle) ||
                     !Cycles.contains(Cycle, OldEnclosingHeaders[To]);
    return MayRepeat && OldMerges.loopOfBackEdge(From, To) == NoMerge ? Cycle
                                                                      : NoCycle;
  }

  /// Counts a route for the loops that it repeats. The nth new loop that it
  /// repeats takes the nth old one as its candidate, unless it has one.
  void addRoute(const Route &R) {
    SmallVector<MergeIndex, 2> OldRepeated = Old.addPath(R.OldPath);
    CycleIndex Cycle;
    for (auto [From, To] : llvm::zip(R.OldPath, llvm::drop_begin(R.OldPath)))
      if (CycleIndex Undeclared = undeclaredCycleOf(From, To);
          Undeclared != NoCycle)
        Cycle = Undeclared;
    SmallVector<MergeIndex, 2> NewRepeated = New.addPath(R.NewPath);
    for (auto [Index, Loop] : llvm::enumerate(NewRepeated)) {
      LoopMatch &Match = Matches[Loop];
      if (Cycle != NoCycle) {
        ++Match.NumUndeclaredRoutes;
        Match.Cycle = Cycle;
      }
      if (Match.Candidate == NoMerge && Index < OldRepeated.size())
        Match.Candidate = OldRepeated[Index];
      Match.NumSharedRoutes +=
          llvm::is_contained(OldRepeated, Match.Candidate) ? 1 : 0;
    }
  }

  /// Whether the new loop and its candidate repeat on exactly the same routes.
  bool matchesCandidate(MergeIndex Loop) const {
    const LoopMatch &Match = Matches[Loop];
    return Match.NumSharedRoutes == New.NumRoutes[Loop] &&
           Match.NumSharedRoutes == Old.NumRoutes[Match.Candidate];
  }
  /// Whether the new loop repeats only old cycles that have no loop merge.
  bool isUnconstrained(MergeIndex Loop) const {
    return !matchesCandidate(Loop) &&
           Matches[Loop].NumUndeclaredRoutes == New.NumRoutes[Loop];
  }

  /// Finds each new loop's counterpart. Outer loops are numbered first.
  void pairLoops() {
    for (MergeIndex Loop : Matches.keys().withoutFirst()) {
      if (New.NumRoutes[Loop] == 0)
        continue;
      LoopMatch &Match = Matches[Loop];
      MergeIndex Outer = Matches[New.around(Loop)].Counterpart;
      if (isUnconstrained(Loop))
        Match.Counterpart = Outer;
      else if (matchesCandidate(Loop) && Old.around(Match.Candidate) == Outer)
        Match.Counterpart = Match.Candidate;
      else
        Match.Counterpart = MergeIndex::none();
    }
  }

  /// Returns the outermost new loop that contains the old merge block Merge but
  /// not its Header, if the innermost such loop is unconstrained; otherwise
  /// NoMerge. Loops that start at Merge do not count, as lanes meet before
  /// them.
  MergeIndex findStrayLoop(Node Header, Node Merge) const {
    MergeIndex Loop = New.at(Pair.newBlock(Merge));
    const CycleForest &Cycles = OldMerges.cycles();
    auto StartsHere = [&] {
      return matchesCandidate(Loop)
                 ? OldMerges[Matches[Loop].Candidate].Header == Merge
                 : Matches[Loop].Cycle == Cycles.innermost(Merge);
    };
    while (Loop != NoMerge && Cycles.isEntry(Merge) && StartsHere())
      Loop = New.around(Loop);
    auto LacksHeader = [&](MergeIndex Outer) {
      return !New.containsBlock(Outer, Pair.newBlock(Header));
    };
    if (!LacksHeader(Loop) || !isUnconstrained(Loop))
      return NoMerge;
    return NewMerges.loops().topmost(Loop, LacksHeader);
  }

  void findConstraints() {
    for (const DeclaredMerge &Declared : llvm::drop_begin(OldMerges.all()))
      Constraints[Declared.Header].IsBelowMerge |= !Declared.isLost();
    for (Node Block : OldMerges.order().drop_front()) {
      const BlockConstraints &Inherited =
          Constraints[OldMerges.dominators().parent(Block)];
      BlockConstraints &Constraint = Constraints[Block];
      Constraint = {Constraint.IsBelowMerge || Inherited.IsBelowMerge,
                    Inherited.StrayLoop, Inherited.StrayMerge};
      const DeclaredMerge &Meeting = OldMerges[OldMerges.reconvergingAt(Block)];
      if (!Meeting.Source || Pair.newBlock(Meeting.Header) == NoNode ||
          Pair.newBlock(Block) == NoNode)
        continue;
      if (Constraint.StrayLoop == NoMerge ||
          !New.containsBlock(Constraint.StrayLoop, Pair.newBlock(Block))) {
        Constraint.StrayLoop = findStrayLoop(Meeting.Header, Block);
        Constraint.StrayMerge = Block;
      }
      if (Meeting.Latches.empty() && Old.at(Meeting.Header) == Old.at(Block)) {
        Node Earlier = Constraints[Meeting.Header].SelectionHeader;
        Constraint.SelectionHeader =
            Earlier == NoNode ? Meeting.Header : Earlier;
      }
    }
  }

  const Pairing &Pair;
  const CallGraph &Calls;
  MergeAnalysis OldMerges;
  MergeAnalysis NewMerges;
  RepeatingLoops Old;
  RepeatingLoops New;
  Table<MergeIndex, LoopMatch> Matches;
  Table<Node, Node> OldUnmergedJoins;
  Table<Node, Node> NewUnmergedJoins;
  Table<Node, Node> OldEnclosingHeaders;
  Table<Node, BlockConstraints> Constraints;
  std::optional<FunctionUniformity> Uniformity;
  std::optional<Divergence> MaxBranchDivergence;
};

} // namespace

bool needsLaneCheck(const Function &F, const CallGraph &Calls) {
  return Calls.convergenceOf(F).isSensitive() && declaresMerges(F);
}

void compareLanes(const Pairing &Pair, const std::deque<Route> &Routes,
                  const CallGraph &Calls, std::vector<Remark> &Differences) {
  if (!needsLaneCheck(Pair.Old, Calls))
    return;
  LaneComparer Comparer(Pair, Routes, Calls);
  for (Node Block : Pair.OldOrder) {
    const BasicBlock &OldBlock = Pair.Old.Blocks[Block];
    for (const Instruction &I : OldBlock.Body) {
      Convergence Kinds = Calls.convergenceOf(I);
      std::optional<std::string> Reason =
          Kinds.isSensitive() ? Comparer.differenceAt(Block, Kinds)
                              : std::nullopt;
      if (!Reason)
        continue;
      Differences.push_back({"other lanes may run " + Pair.Before.show(I) +
                                 " together: " + *Reason,
                             I.Result != 0 ? I.Result : OldBlock.Label});
      break;
    }
  }
}

} // namespace structurize
