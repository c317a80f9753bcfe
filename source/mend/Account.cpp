// Lanes meet as early as they can in any case, so a merge matters only for what
// it puts inside a loop beside the loop's cycle.

#include "mend/Account.h"

#include "meaning/FunctionUniformity.h"

namespace structurize {

uint64_t countMergeInstructions(const Module &M, const Function &F) {
  return llvm::count_if(F.All, [&](const Instruction &I) {
    return isMerge(I.opcode()) && !namesNoMergeBlock(M, I);
  });
}

MergeCounts countMerges(const MergeReading &Reading, const Honours &Outcome) {
  MergeCounts Counts;
  for (MergeIndex At : Reading.all().keys().withoutFirst()) {
    bool IsExact = Reading[At].Fits == DeclaredMerge::Fit::Exact;
    if (Outcome[At] == Honoured::AsDeclared && IsExact)
      ++Counts.Kept;
    else if (Outcome[At] != Honoured::No)
      ++Counts.Salvaged;
  }
  return Counts;
}

namespace {

/// A convergent instruction that the cycles deeper than Depth dominate, and do
/// not hold.
struct Witness {
  const Instruction *Is = nullptr;
  unsigned Depth = ~0U;

  void add(const Witness &Other) {
    if (Other.Depth < Depth)
      *this = Other;
  }
};

enum class MergeBlocks : bool { Trusted, Ignored };

} // namespace

/// For each cycle, a convergent instruction on a way out of it that no trusted
/// merge block puts after it.
static Table<CycleIndex, Witness>
findWitnesses(const MergeReading &Reading,
              Table<Node, const Instruction *> Below, MergeBlocks Are) {
  const CycleForest &Cycles = Reading.cycles();
  Table<CycleIndex, Witness> Found(Cycles.size());
  for (Node Block : llvm::reverse(Reading.order().drop_front())) {
    if (!Below[Block])
      continue;
    const DeclaredMerge &Met =
        Reading[Are == MergeBlocks::Trusted ? Reading.meetingAt(Block)
                                            : NoMerge];
    Node Above = Met.Source ? Met.Header : Reading.dominators().parent(Block);
    if (!Below[Above])
      Below[Above] = Below[Block];
    CycleIndex From = Met.IsLoop && Met.Merge == Block
                          ? Cycles.around(Above)
                          : Cycles.innermost(Above);
    CycleIndex Shared =
        Cycles.nest().commonAncestor(From, Cycles.innermost(Block));
    Found[From].add({Below[Block], Cycles.nest().depth(Shared)});
  }
  for (CycleIndex Own : Found.keys().withoutFirst().backwards()) {
    Found[Cycles.nest().parent(Own)].add(Found[Own]);
    if (Found[Own].Depth >= Cycles.nest().depth(Own))
      Found[Own].Is = nullptr;
  }
  return Found;
}

namespace {

class MergeAuditor {
public:
  MergeAuditor(const Module &M, const Function &F, const CallGraph &Calls,
               const MergeReading &Reading)
      : M(M), F(F), Calls(Calls), Reading(Reading) {}

  void findDropped(unsigned Kinds, const Honours &Outcome);
  void findDisagreements();
  void findOperationsBesideLoops();

  std::vector<Remark> Doubts;

private:
  Table<Node, const Instruction *> firstInEachBlock(unsigned Kinds) const {
    Table<Node, const Instruction *> Found(F.Graph.size());
    for (Node Block : Reading.order())
      Found[Block] = Calls.first(F.Blocks[Block], Kinds);
    return Found;
  }
  /// Whether the lanes that Notices is about may leave the cycle around Block
  /// at different times, or go round it by different edges.
  bool canPart(Node Block, const Instruction &Notices) {
    if (!Solved)
      Solved.emplace(M, F, Calls.decorations());
    return divides(Solved->ofCycleAt(Block),
                   Calls.convergenceOf(Notices).group());
  }
  std::string describe(const DeclaredMerge &Merge) const {
    return ("the Op" + opcodeName(Merge.Source->opcode()) +
            " that names the merge block " + M.describe(Merge.Source->id(1)))
        .str();
  }
  void report(const DeclaredMerge &Merge, const Twine &What,
              const Instruction &Notices) {
    Doubts.push_back(
        {(describe(Merge) + What + ", so other lanes may run " +
          M.show(Notices) + " in block " +
          M.describe(F.Blocks[Notices.InBlock].Label) + " together")
             .str(),
         F.Blocks[Merge.Source->InBlock].Label});
  }

  const Module &M;
  const Function &F;
  const CallGraph &Calls;
  const MergeReading &Reading;
  std::optional<FunctionUniformity> Solved;
};

} // namespace

void MergeAuditor::findDropped(unsigned Kinds, const Honours &Outcome) {
  const CycleForest &Cycles = Reading.cycles();
  Table<Node, const Instruction *> Convergent = firstInEachBlock(Kinds);
  Table<CycleIndex, Witness> Witnesses =
      findWitnesses(Reading, Convergent, MergeBlocks::Trusted);
  // A loop that is declared, and stays so, settles what the others leave open.
  Table<CycleIndex, bool> IsSettled(Cycles.size());
  for (MergeIndex At : Outcome.keys().withoutFirst())
    if (!Reading[At].Latches.empty() && Outcome[At] != Honoured::No)
      IsSettled[Cycles.innermost(Reading[At].Header)] = true;

  for (MergeIndex At : Outcome.keys().withoutFirst()) {
    const DeclaredMerge &Own = Reading[At];
    CycleIndex Cycle = Cycles.innermost(Own.Header);
    if (Outcome[At] != Honoured::No || Own.HasOnlyControls ||
        Cycle == NoCycle || IsSettled[Cycle])
      continue;
    const Instruction *Notices = nullptr;
    if (Own.IsLoop && (Cycles.isEntry(Own.Header) || Own.isLost()))
      Notices = Witnesses[Cycle].Is;
    else if (!Own.isLost() && Own.Merge != NoNode &&
             !Cycles.contains(Cycle, Own.Merge))
      Notices = Convergent[Own.Merge];
    if (!Notices || !canPart(Own.Header, *Notices))
      continue;
    IsSettled[Cycle] = true;
    report(Own,
           Own.isLost() ? " does not fit the graph and is dropped"
                        : " is dropped",
           *Notices);
  }
}

/// A block where one construct has its lanes meet cannot stand in a loop that
/// starts inside that construct.
void MergeAuditor::findDisagreements() {
  const TreeOf<MergeIndex> &Loops = Reading.loops();
  // The construct that such a block belongs to, and the loop that holds it all
  // the same, for all that it dominates in that loop.
  Table<Node, std::pair<MergeIndex, MergeIndex>> Contested(F.Graph.size());
  DenseSet<MergeIndex> Named;
  for (Node Block : Reading.order().drop_front()) {
    auto &[Outer, Inner] = Contested[Block];
    std::tie(Outer, Inner) = Contested[Reading.dominators().parent(Block)];
    if (!Loops.encloses(Inner, Reading.loopOf(Block)))
      Inner = NoMerge;
    if (MergeIndex Met = Reading.meetingAt(Block); Met && Inner == NoMerge) {
      MergeIndex Around = Reading.loopOf(Block);
      while (Reading[Around].Header == Block)
        Around = Loops.parent(Around);
      // Merges come in the order of their headers.
      if (Around > Met)
        std::tie(Outer, Inner) = std::pair(Met, Around);
    }
    const Instruction *Notices =
        Inner != NoMerge ? Calls.first(F.Blocks[Block], Convergence::Convergent)
                         : nullptr;
    if (Notices && canPart(Reading[Inner].Header, *Notices) &&
        Named.insert(Inner).second)
      report(Reading[Inner], " disagrees with " + describe(Reading[Outer]),
             *Notices);
  }
}

void MergeAuditor::findOperationsBesideLoops() {
  Table<CycleIndex, Witness> Witnesses = findWitnesses(
      Reading, firstInEachBlock(Convergence::SeesOthers), MergeBlocks::Ignored);
  for (CycleIndex Cycle : Witnesses.keys().withoutFirst()) {
    const Instruction *Notices = Witnesses[Cycle].Is;
    Node Header = Reading.cycles().header(Cycle);
    if (Notices && Header != NoNode && canPart(Header, *Notices))
      Doubts.push_back(
          {"which lanes run " + M.show(*Notices) +
               " together is in doubt: it stands on the way out of a loop, and "
               "the merges are those of LLVM's structurizer, which ends loops "
               "in "
               "the wrong place and has left this function broken",
           F.Blocks[Notices->InBlock].Label});
  }
}

std::vector<Remark> findLlvmMergesInDoubt(const Module &M, const Function &F,
                                          const CallGraph &Calls,
                                          const MergeReading &Reading) {
  // declareLoops names no merge block for a selection.
  if (!isFromLlvmBackEnd(M) || llvm::none_of(F.All, [&](const Instruction &I) {
        return I.is(Op::OpSelectionMerge) && !namesNoMergeBlock(M, I);
      }))
    return {};
  MergeAuditor Auditor(M, F, Calls, Reading);
  Auditor.findOperationsBesideLoops();
  return std::move(Auditor.Doubts);
}

std::vector<Remark> findMergesInDoubt(const Module &M, const Function &F,
                                      const CallGraph &Calls, unsigned Kinds,
                                      const MergeReading &Reading,
                                      const Honours &Outcome) {
  MergeAuditor Auditor(M, F, Calls, Reading);
  Auditor.findDropped(Kinds, Outcome);
  Auditor.findDisagreements();
  return std::move(Auditor.Doubts);
}

} // namespace structurize
