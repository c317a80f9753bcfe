// Compares which lanes run each sensitive operation together. Under maximal
// reconvergence, where every join is a merge block or a continue target, two
// lanes run an operation together exactly if they reach it in the same
// iterations of the loops around it. So two functions agree on an operation if
// the loops around it go round on the same routes, and no join without a merge
// lies before it. A difference does not count if lanes cannot part there.
//
//      .-> H --> sum --> M       With the merge block M, the sum is run once
//      |   |                     for each iteration. With the sum's block as
//      '-- L                     the merge block, it is run once.

#include "prove/Lanes.h"

#include "meaning/FunctionUniformity.h"
#include "mend/Merges.h"

namespace structurize {
namespace {

/// How one function's loops go round.
struct Rounds {
  explicit Rounds(const MergeReading &Reading)
      : Reading(Reading), Count(Reading.all().size()) {}

  /// The loops that go round on a path.
  SmallVector<MergeIndex, 2> note(ArrayRef<Node> Path) {
    SmallVector<MergeIndex, 2> Repeated;
    for (auto [From, To] : llvm::zip(Path, llvm::drop_begin(Path)))
      if (MergeIndex Loop = Reading.repeatedBy(From, To)) {
        ++Count[Loop];
        Repeated.push_back(Loop);
      }
    return Repeated;
  }

  /// Call it after the last route. Lanes cannot tell a loop that no route goes
  /// round.
  void skipIdleLoops() {
    Active.resize(Count.size());
    for (MergeIndex Loop : Count.keys().withoutFirst())
      if (Reading.loops().contains(Loop))
        Active[Loop] = Count[Loop] != 0 ? Loop : around(Loop);
  }
  MergeIndex around(MergeIndex Loop) const {
    return Active[Reading.loops().parent(Loop)];
  }
  MergeIndex at(Node Block) const { return Active[Reading.loopOf(Block)]; }
  bool holds(MergeIndex Loop, Node Block) const {
    return Reading.loops().encloses(Loop, Reading.loopOf(Block));
  }

  const MergeReading &Reading;
  Table<MergeIndex, size_t> Count;
  Table<MergeIndex, MergeIndex> Active;
};

/// What a loop of the new function is to the old one.
struct Kinship {
  /// An old loop, and how many routes go round both.
  MergeIndex Twin;
  size_t Shared = 0;
  /// How many of its routes go round a cycle that the old function has no merge
  /// for, and the cycle of the last of them.
  size_t Undeclared = 0;
  CycleIndex Cycle;
  /// The old loop that, with those around it, matches this one with those
  /// around it. None if there is no such loop.
  MergeIndex Image;
};

/// For each block, the join without a merge that its lanes came through since
/// they were last sure to be together; or NoNode.
Table<Node, Node> findLooseJoins(const Module &M, const Function &F,
                                 const MergeReading &Reading) {
  Table<Node, unsigned> WaysIn(F.Graph.size());
  Table<Node, Node> Loose(F.Graph.size(), NoNode);
  for (Node Block : Reading.order()) {
    if (MergeIndex Met = Reading.meetingAt(Block))
      Loose[Block] = Loose[Reading[Met].Header];
    else if (Block != FirstNode)
      Loose[Block] =
          WaysIn[Block] > 1 ? Block : Loose[Reading.dominators().parent(Block)];
    for (Id Label : M.targets(F.Blocks[Block].terminator()))
      ++WaysIn[M.block(F, Label)];
  }
  return Loose;
}

/// For each block, the header of the innermost declared construct that holds it
/// or whose lanes meet at it; or FirstNode, which is in no cycle.
Table<Node, Node> findConstructs(const Function &F,
                                 const MergeReading &Reading) {
  // By block, the construct that holds what the block dominates.
  Table<Node, Node> Below(F.Graph.size(), FirstNode);
  Table<Node, Node> Around(F.Graph.size(), FirstNode);
  for (const DeclaredMerge &Each : llvm::drop_begin(Reading.all()))
    if (!Each.isLost())
      Below[Each.Header] = Each.Header;
  Table<Node, Node> Constructs(F.Graph.size(), FirstNode);
  for (Node Block : Reading.order().drop_front()) {
    const DeclaredMerge &Met = Reading[Reading.meetingAt(Block)];
    Around[Block] = Met.Merge == Block
                        ? Around[Met.Header]
                        : Below[Reading.dominators().parent(Block)];
    Constructs[Block] = Met.Merge == Block ? Met.Header : Around[Block];
    if (Below[Block] != Block)
      Below[Block] = Around[Block];
  }
  return Constructs;
}

class LaneComparer {
public:
  LaneComparer(const Pairing &Both, const std::deque<Route> &Routes,
               const CallGraph &Calls)
      : Both(Both), Calls(Calls), OldMerges(Both.Before, Both.Old),
        NewMerges(Both.After, Both.New), Old(OldMerges), New(NewMerges),
        Kin(NewMerges.all().size()),
        OldLoose(findLooseJoins(Both.Before, Both.Old, OldMerges)),
        NewLoose(findLooseJoins(Both.After, Both.New, NewMerges)),
        OldConstructs(findConstructs(Both.Old, OldMerges)),
        Promises(Both.Old.Graph.size()) {
    for (const Route &R : Routes)
      follow(R);
    Old.skipIdleLoops();
    New.skipIdleLoops();
    pairLoops();
    findPromises();
  }

  /// Why other lanes may run the block together, in a way that operations of
  /// these kinds could notice; empty if there is no such difference.
  std::string differenceAt(Node Block, Convergence Kinds) {
    Node Twin = Both.newBlock(Block);
    const Promise &Own = Promises[Block];
    if (!Own.IsDeclared)
      return "";
    // An index stays uniform among fewer lanes.
    bool MindsFewer = Kinds.isConvergent();
    auto Notices = [&](Divergence Level) {
      return divides(Level, Kinds.group());
    };
    MergeIndex Was = Old.at(Block);
    if (MergeIndex Image = Kin[New.at(Twin)].Image; Image != Was) {
      bool AreFewer = !Image.isNone() && OldMerges.loops().encloses(Was, Image);
      if ((MindsFewer || !AreFewer) && Notices(ofLoopsBetween(Was, Image)))
        return differenceOfLoops(Was, Image);
    }
    if (MindsFewer && Own.Stray != NoMerge && New.holds(Own.Stray, Twin) &&
        Notices(ofAnyBranch()))
      return "it was after the merge block " + name(Own.StrayMerge) +
             ", and is now inside a loop that ended before that";
    if (Own.EndsSelectionAt != NoNode &&
        !New.holds(New.at(Both.newBlock(Own.EndsSelectionAt)), Twin) &&
        Notices(ofAnyBranch()))
      return "it was in the same loops as the construct at " +
             name(Own.EndsSelectionAt) + ", and is now after one of them";
    Node Join = NewLoose[Twin];
    if (Join == NoNode || !MindsFewer)
      return "";
    Node OldJoin = Both.oldBlock(Join);
    bool WasMeeting =
        OldJoin != NoNode && OldMerges.meetingAt(OldJoin) != NoMerge;
    if ((OldLoose[Block] != NoNode && !WasMeeting) || !Notices(ofAnyBranch()))
      return "";
    return "its lanes now come through " +
           Both.After.describe(Both.New.Blocks[Join].Label) +
           ", where they need not meet";
  }

private:
  /// What the old merges say of a block, beside which declared loops hold it.
  struct Promise {
    /// Whether a header with a merge dominates it.
    bool IsDeclared = false;
    /// A new loop that holds a merge block above this one, but not its header.
    MergeIndex Stray;
    Node StrayMerge = NoNode;
    /// The first header of the row of selections that this block ends.
    Node EndsSelectionAt = NoNode;
  };

  /// Only a difference asks for it.
  const FunctionUniformity &uniformity() {
    return Solved ? *Solved
                  : Solved.emplace(Both.Before, Both.Old, Calls.decorations());
  }
  Divergence ofAnyBranch() {
    if (!AnyBranch) {
      AnyBranch = Divergence::None;
      for (Node Block : Both.Order)
        if (isBranch(Both.Old.Blocks[Block].terminator().opcode()))
          AnyBranch = std::max(*AnyBranch, uniformity().ofBranch(Block));
    }
    return *AnyBranch;
  }
  /// How far lanes can fall out of step in the old loops that hold only one of
  /// the two.
  Divergence ofLoopsBetween(MergeIndex A, MergeIndex B) {
    if (B.isNone())
      return ofAnyBranch();
    Divergence Level = Divergence::None;
    while (A != B && Level != Divergence::BetweenLanes) {
      MergeIndex &Inner = A > B ? A : B;
      Level = std::max(Level, uniformity().ofCycleAt(OldMerges[Inner].Header));
      Inner = OldMerges.loops().parent(Inner);
    }
    return Level;
  }

  std::string name(Node Block) const {
    return Both.Before.describe(Both.Old.Blocks[Block].Label);
  }

  std::string differenceOfLoops(MergeIndex Was, MergeIndex Is) const {
    if (Is.isNone())
      return "it is now in a loop that goes round on other edges than the "
             "declared ones";
    if (OldMerges.loops().encloses(Was, Is))
      return "it was outside the loop at " + name(OldMerges[Is].Header) +
             ", and is now inside";
    return "it was inside the loop at " + name(OldMerges[Was].Header) +
           ", and is now outside";
  }

  /// The old cycle without a merge that may go round by this edge: one that
  /// leads to an entry, or that is in none of the cycle's declared constructs.
  CycleIndex undeclaredCycleOf(Node From, Node To) const {
    const CycleForest &Cycles = OldMerges.cycles();
    CycleIndex Cycle = Cycles.nest().commonAncestor(Cycles.innermost(From),
                                                    Cycles.innermost(To));
    bool IsOpen = (Cycles.isEntry(To) && Cycles.innermost(To) == Cycle) ||
                  !Cycles.contains(Cycle, OldConstructs[To]);
    return IsOpen && OldMerges.repeatedBy(From, To) == NoMerge ? Cycle
                                                               : NoCycle;
  }

  void follow(const Route &R) {
    SmallVector<MergeIndex, 2> Repeated = Old.note(R.OldPath);
    CycleIndex Cycle;
    for (auto [From, To] : llvm::zip(R.OldPath, llvm::drop_begin(R.OldPath)))
      if (CycleIndex Open = undeclaredCycleOf(From, To); Open != NoCycle)
        Cycle = Open;
    SmallVector<MergeIndex, 2> Twins = New.note(R.NewPath);
    for (auto [Index, Loop] : llvm::enumerate(Twins)) {
      Kinship &Own = Kin[Loop];
      if (Cycle != NoCycle) {
        ++Own.Undeclared;
        Own.Cycle = Cycle;
      }
      if (Own.Twin == NoMerge && Index < Repeated.size())
        Own.Twin = Repeated[Index];
      Own.Shared += llvm::is_contained(Repeated, Own.Twin) ? 1 : 0;
    }
  }

  bool hasTwin(MergeIndex Loop) const {
    const Kinship &Own = Kin[Loop];
    return Own.Shared == New.Count[Loop] && Own.Shared == Old.Count[Own.Twin];
  }
  /// Whether the old merges say nothing of what the loop holds.
  bool isFree(MergeIndex Loop) const {
    return !hasTwin(Loop) && Kin[Loop].Undeclared == New.Count[Loop];
  }

  void pairLoops() {
    for (MergeIndex Loop : Kin.keys().withoutFirst()) {
      if (New.Count[Loop] == 0)
        continue;
      Kinship &Own = Kin[Loop];
      MergeIndex Outer = Kin[New.around(Loop)].Image;
      if (isFree(Loop))
        Own.Image = Outer;
      else if (hasTwin(Loop) && Old.around(Own.Twin) == Outer)
        Own.Image = Own.Twin;
      else
        Own.Image = MergeIndex::none();
    }
  }

  /// The outermost new loop that holds a merge block but not its header, if the
  /// old merges leave it free. A loop may start at the merge block.
  MergeIndex strayLoop(Node Header, Node Merge) const {
    MergeIndex Loop = New.at(Both.newBlock(Merge));
    const CycleForest &Cycles = OldMerges.cycles();
    auto StartsHere = [&] {
      return hasTwin(Loop) ? OldMerges[Kin[Loop].Twin].Header == Merge
                           : Kin[Loop].Cycle == Cycles.innermost(Merge);
    };
    while (Loop != NoMerge && Cycles.isEntry(Merge) && StartsHere())
      Loop = New.around(Loop);
    auto Misses = [&](MergeIndex Own) {
      return !New.holds(Own, Both.newBlock(Header));
    };
    if (!Misses(Loop) || !isFree(Loop))
      return NoMerge;
    return NewMerges.loops().topmost(Loop, Misses);
  }

  void findPromises() {
    for (const DeclaredMerge &Own : llvm::drop_begin(OldMerges.all()))
      Promises[Own.Header].IsDeclared |= !Own.isLost();
    for (Node Block : OldMerges.order().drop_front()) {
      const Promise &Above = Promises[OldMerges.dominators().parent(Block)];
      Promise &Own = Promises[Block];
      Own = {Own.IsDeclared || Above.IsDeclared, Above.Stray, Above.StrayMerge};
      const DeclaredMerge &Met = OldMerges[OldMerges.meetingAt(Block)];
      if (!Met.Source || Both.newBlock(Met.Header) == NoNode ||
          Both.newBlock(Block) == NoNode)
        continue;
      if (Own.Stray == NoMerge || !New.holds(Own.Stray, Both.newBlock(Block))) {
        Own.Stray = strayLoop(Met.Header, Block);
        Own.StrayMerge = Block;
      }
      if (Met.Latches.empty() && Old.at(Met.Header) == Old.at(Block)) {
        Node Earlier = Promises[Met.Header].EndsSelectionAt;
        Own.EndsSelectionAt = Earlier == NoNode ? Met.Header : Earlier;
      }
    }
  }

  const Pairing &Both;
  const CallGraph &Calls;
  MergeReading OldMerges;
  MergeReading NewMerges;
  Rounds Old;
  Rounds New;
  Table<MergeIndex, Kinship> Kin;
  Table<Node, Node> OldLoose;
  Table<Node, Node> NewLoose;
  Table<Node, Node> OldConstructs;
  Table<Node, Promise> Promises;
  std::optional<FunctionUniformity> Solved;
  std::optional<Divergence> AnyBranch;
};

} // namespace

bool promisesLanes(const Function &F, const CallGraph &Calls) {
  return Calls.convergenceOf(F).isSensitive() && declaresMerges(F);
}

void compareLanes(const Pairing &Both, const std::deque<Route> &Routes,
                  const CallGraph &Calls, std::vector<Remark> &Differences) {
  if (!promisesLanes(Both.Old, Calls))
    return;
  LaneComparer Comparer(Both, Routes, Calls);
  for (Node Block : Both.Order) {
    const BasicBlock &Own = Both.Old.Blocks[Block];
    for (const Instruction &I : Own.Body) {
      Convergence Kinds = Calls.convergenceOf(I);
      std::string Why =
          Kinds.isSensitive() ? Comparer.differenceAt(Block, Kinds) : "";
      if (Why.empty())
        continue;
      Differences.push_back(
          {"other lanes may run " + Both.Before.show(I) + " together: " + Why,
           I.Result != 0 ? I.Result : Own.Label});
      break;
    }
  }
}

} // namespace structurize
