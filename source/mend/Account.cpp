// Lanes meet as early as they can in any case, so a merge matters only for what
// it puts inside a loop beside the loop's cycle.

#include "mend/Account.h"

namespace structurize {

uint64_t countMergeInstructions(const Function &F) {
  return llvm::count_if(
      F.All, [](const Instruction &I) { return isMerge(I.opcode()); });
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

} // namespace

/// For each cycle, a convergent instruction on a way out of it that no merge
/// block puts after it.
static Table<CycleIndex, Witness>
findWitnesses(const MergeReading &Reading,
              Table<Node, const Instruction *> Below) {
  const CycleForest &Cycles = Reading.cycles();
  Table<CycleIndex, Witness> Found(Cycles.size());
  for (Node Block : llvm::reverse(Reading.order().drop_front())) {
    if (!Below[Block])
      continue;
    const DeclaredMerge &Met = Reading[Reading.meetingAt(Block)];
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

std::vector<Remark> warnOfDroppedMerges(const Module &M, const Function &F,
                                        const CallGraph &Calls,
                                        const MergeReading &Reading,
                                        const Honours &Outcome) {
  const CycleForest &Cycles = Reading.cycles();
  Table<Node, const Instruction *> Convergent(F.Graph.size());
  for (Node Block : Reading.order())
    Convergent[Block] = Calls.firstConvergent(F.Blocks[Block]);
  Table<CycleIndex, Witness> Witnesses = findWitnesses(Reading, Convergent);
  // A loop that is declared, and stays so, settles what the others leave open.
  Table<CycleIndex, bool> IsSettled(Cycles.size());
  for (MergeIndex At : Outcome.keys().withoutFirst())
    if (!Reading[At].Latches.empty() && Outcome[At] != Honoured::No)
      IsSettled[Cycles.innermost(Reading[At].Header)] = true;

  std::vector<Remark> Warnings;
  for (MergeIndex At : Outcome.keys().withoutFirst()) {
    const DeclaredMerge &Own = Reading[At];
    CycleIndex Cycle = Cycles.innermost(Own.Header);
    if (Outcome[At] != Honoured::No || Own.Source->is(OpLoopControl) ||
        Cycle == NoCycle || IsSettled[Cycle])
      continue;
    const Instruction *Notices = nullptr;
    if (Own.IsLoop && (Cycles.isEntry(Own.Header) || Own.isLost()))
      Notices = Witnesses[Cycle].Is;
    else if (!Own.isLost() && Own.Merge != NoNode &&
             !Cycles.contains(Cycle, Own.Merge))
      Notices = Convergent[Own.Merge];
    if (!Notices)
      continue;
    IsSettled[Cycle] = true;
    Warnings.push_back(
        {("the Op" + opcodeName(Own.Source->opcode()) +
          " that names the merge block " + M.describe(Own.Source->id(1)) +
          (Own.isLost() ? " does not fit the graph and is dropped"
                        : " is dropped") +
          ", so other lanes may run " + M.show(*Notices) + " in block " +
          M.describe(F.Blocks[Notices->InBlock].Label) + " together")
             .str(),
         F.Blocks[Own.Source->InBlock].Label});
  }
  return Warnings;
}

} // namespace structurize
