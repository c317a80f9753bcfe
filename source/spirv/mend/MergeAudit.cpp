// Finds the merge instructions whose loss could change a shader's result.
//
// Lifting makes lanes meet as early as they can, with or without a merge
// instruction. So the one thing that a merge adds to the graph is which blocks
// belong to a loop although they are not on its cycle:
//
//      .-> H --> B: ballot --> M
//      |   |                   ^
//      '-- L ------------------'
//
// If H names M as its merge block, B is inside the loop, and the ballot sees
// only the lanes that leave in the same iteration. If B is put after the loop,
// the ballot sees the lanes of all iterations at once. The graph is the same in
// both cases, so without H's merge instruction the result is in doubt.
//
// A doubt therefore takes a convergent operation on a way out of a cycle (a
// witness), and lanes that may go round that cycle out of step. The second
// condition needs the uniformity analysis, which runs only if there is a
// witness.

#include "spirv/mend/MergeAudit.h"

#include "spirv/meaning/FunctionUniformity.h"

namespace structurize {

uint64_t countMergeInstructions(const Module &M, const Function &F) {
  return llvm::count_if(F.All, [&](const Instruction &I) {
    return isMerge(I.opcode()) && !namesNoMergeBlock(M, I);
  });
}

MergeCounts countMerges(const MergeAnalysis &InputMerges,
                        const MergeOutcomeTable &Outcomes) {
  assert(Outcomes.size() == InputMerges.all().size() &&
         "each merge needs an outcome");
  MergeCounts Counts;
  for (MergeIndex Index : InputMerges.all().keys().withoutFirst()) {
    bool IsExact = InputMerges[Index].Fits == DeclaredMerge::Fit::Exact;
    if (Outcomes[Index] == MergeOutcome::AsDeclared && IsExact)
      ++Counts.Kept;
    else if (Outcomes[Index] != MergeOutcome::Dropped)
      ++Counts.Salvaged;
  }
  return Counts;
}

namespace {

/// A convergent instruction on the way out of a nest of cycles.
struct ExitWitness {
  const Instruction *Inst = nullptr;
  /// The depth of the innermost cycle that this way out stays in.
  unsigned Depth = ~0U;

  /// Keeps the witness that leaves more cycles.
  void add(const ExitWitness &Other) {
    if (Other.Depth < Depth)
      *this = Other;
  }
};

/// Whether a declared merge block is believed to stand after its construct.
enum class MergeBlocks : bool { Trusted, Ignored };

} // namespace

/// Finds for each cycle a convergent instruction that a block of the cycle
/// dominates, and that is outside the cycle. DominatedOp starts with such an
/// instruction of each block, or null.
///
/// The instructions are passed up the dominator tree, and one is a witness for
/// every cycle that a tree edge on its way leaves. A trusted merge block counts
/// as a child of its header, and as outside that header's loop, since the input
/// has then said where the code behind it belongs.
static Table<CycleIndex, ExitWitness>
findExitWitnesses(const MergeAnalysis &InputMerges,
                  Table<Node, const Instruction *> DominatedOp,
                  MergeBlocks Trust) {
  const CycleForest &Cycles = InputMerges.cycles();
  Table<CycleIndex, ExitWitness> Witnesses(Cycles.size());
  for (Node Block : llvm::reverse(InputMerges.order().drop_front())) {
    if (!DominatedOp[Block])
      continue;
    const DeclaredMerge &Meeting =
        InputMerges[Trust == MergeBlocks::Trusted
                        ? InputMerges.reconvergingAt(Block)
                        : NoMerge];
    Node Parent = Meeting.Source ? Meeting.Header
                                 : InputMerges.dominators().parent(Block);
    if (!DominatedOp[Parent])
      DominatedOp[Parent] = DominatedOp[Block];
    CycleIndex ParentCycle = Meeting.IsLoop && Meeting.Merge == Block
                                 ? Cycles.around(Parent)
                                 : Cycles.innermost(Parent);
    CycleIndex CommonCycle =
        Cycles.nest().commonAncestor(ParentCycle, Cycles.innermost(Block));
    Witnesses[ParentCycle].add(
        {DominatedOp[Block], Cycles.nest().depth(CommonCycle)});
  }
  // Children come after their parents, so this visits inner cycles first.
  for (CycleIndex Cycle : Witnesses.keys().withoutFirst().backwards()) {
    Witnesses[Cycles.nest().parent(Cycle)].add(Witnesses[Cycle]);
    if (Witnesses[Cycle].Depth >= Cycles.nest().depth(Cycle))
      Witnesses[Cycle].Inst = nullptr;
  }
  return Witnesses;
}

namespace {

class MergeAuditor {
public:
  MergeAuditor(const Module &M, const Function &F, const CallGraph &Calls,
               const MergeAnalysis &InputMerges)
      : M(M), F(F), Calls(Calls), InputMerges(InputMerges) {}

  void findDropped(unsigned Kinds, const MergeOutcomeTable &Outcomes);
  void findDisagreements();
  void findOperationsBesideLoops();

  std::vector<Remark> Doubts;

private:
  Table<Node, const Instruction *> firstInEachBlock(unsigned Kinds) const {
    Table<Node, const Instruction *> FirstOps(F.Graph.size());
    for (Node Block : InputMerges.order())
      FirstOps[Block] = Calls.findFirst(F.Blocks[Block], Kinds);
    return FirstOps;
  }
  /// Whether the lanes that matter to Observer may leave the cycle around Block
  /// in different iterations, or go round it by different edges.
  bool mayDiverge(Node Block, const Instruction &Observer) {
    if (!UniformityInfo)
      UniformityInfo.emplace(M, F, Calls.decorations());
    return divides(UniformityInfo->ofCycleAt(Block),
                   Calls.convergenceOf(Observer).group());
  }
  std::string describe(const DeclaredMerge &Merge) const {
    return ("the Op" + opcodeName(Merge.Source->opcode()) +
            " that names the merge block " + M.describe(Merge.Source->id(1)))
        .str();
  }
  void report(const DeclaredMerge &Merge, const Twine &Problem,
              const Instruction &Observer) {
    Doubts.push_back(
        {(describe(Merge) + Problem + ", so other lanes may run " +
          M.show(Observer) + " in block " +
          M.describe(F.Blocks[Observer.InBlock].Label) + " together")
             .str(),
         F.Blocks[Merge.Source->InBlock].Label});
  }

  const Module &M;
  const Function &F;
  const CallGraph &Calls;
  const MergeAnalysis &InputMerges;
  std::optional<FunctionUniformity> UniformityInfo;
};

} // namespace

/// Reports at most one dropped merge for each cycle.
void MergeAuditor::findDropped(unsigned Kinds,
                               const MergeOutcomeTable &Outcomes) {
  const CycleForest &Cycles = InputMerges.cycles();
  Table<Node, const Instruction *> Convergent = firstInEachBlock(Kinds);
  Table<CycleIndex, ExitWitness> Witnesses =
      findExitWitnesses(InputMerges, Convergent, MergeBlocks::Trusted);
  // If lifting followed one loop merge of a cycle, that merge says what the
  // loop holds, and it does no harm to drop others.
  Table<CycleIndex, bool> IsSettled(Cycles.size());
  for (MergeIndex Index : Outcomes.keys().withoutFirst())
    if (!InputMerges[Index].Latches.empty() &&
        Outcomes[Index] != MergeOutcome::Dropped)
      IsSettled[Cycles.innermost(InputMerges[Index].Header)] = true;

  for (MergeIndex Index : Outcomes.keys().withoutFirst()) {
    const DeclaredMerge &Declared = InputMerges[Index];
    CycleIndex Cycle = Cycles.innermost(Declared.Header);
    if (Outcomes[Index] != MergeOutcome::Dropped || Declared.HasOnlyControls ||
        Cycle == NoCycle || IsSettled[Cycle])
      continue;
    // A loop merge decides about all ways out of its cycle. Any other merge
    // matters only if it has lanes meet outside the cycle.
    const Instruction *Observer = nullptr;
    if (Declared.IsLoop &&
        (Cycles.isEntry(Declared.Header) || Declared.isLost()))
      Observer = Witnesses[Cycle].Inst;
    else if (!Declared.isLost() && Declared.Merge != NoNode &&
             !Cycles.contains(Cycle, Declared.Merge))
      Observer = Convergent[Declared.Merge];
    if (!Observer || !mayDiverge(Declared.Header, *Observer))
      continue;
    IsSettled[Cycle] = true;
    report(Declared,
           Declared.isLost() ? " does not fit the graph and is dropped"
                             : " is dropped",
           *Observer);
  }
}

/// A block at which a construct has its lanes meet cannot belong to a loop that
/// starts inside that construct. If the merges say both, one of them is wrong,
/// and a convergent operation in or below that block can tell which was
/// followed.
void MergeAuditor::findDisagreements() {
  const TreeOf<MergeIndex> &Loops = InputMerges.loops();
  // For such a block, the construct and the loop that both claim it. The blocks
  // that it dominates in that loop inherit the pair.
  Table<Node, std::pair<MergeIndex, MergeIndex>> Conflicts(F.Graph.size());
  DenseSet<MergeIndex> Reported;
  for (Node Block : InputMerges.order().drop_front()) {
    auto &[Outer, Inner] = Conflicts[Block];
    std::tie(Outer, Inner) = Conflicts[InputMerges.dominators().parent(Block)];
    if (!Loops.encloses(Inner, InputMerges.loopOf(Block)))
      Inner = NoMerge;
    if (MergeIndex Meeting = InputMerges.reconvergingAt(Block);
        Meeting && Inner == NoMerge) {
      MergeIndex EnclosingLoop = InputMerges.loopOf(Block);
      while (InputMerges[EnclosingLoop].Header == Block)
        EnclosingLoop = Loops.parent(EnclosingLoop);
      // Merges are numbered in the order of their headers, so a higher number
      // means a loop that starts later.
      if (EnclosingLoop > Meeting)
        std::tie(Outer, Inner) = std::pair(Meeting, EnclosingLoop);
    }
    const Instruction *Observer =
        Inner != NoMerge
            ? Calls.findFirst(F.Blocks[Block], Convergence::Convergent)
            : nullptr;
    if (Observer && mayDiverge(InputMerges[Inner].Header, *Observer) &&
        Reported.insert(Inner).second)
      report(InputMerges[Inner],
             " disagrees with " + describe(InputMerges[Outer]), *Observer);
  }
}

/// Reports each reducible cycle that has an operation which sees other lanes on
/// a way out, whatever the merge instructions say of it.
void MergeAuditor::findOperationsBesideLoops() {
  Table<CycleIndex, ExitWitness> Witnesses =
      findExitWitnesses(InputMerges, firstInEachBlock(Convergence::SeesOthers),
                        MergeBlocks::Ignored);
  for (CycleIndex Cycle : Witnesses.keys().withoutFirst()) {
    const Instruction *Observer = Witnesses[Cycle].Inst;
    Node Header = InputMerges.cycles().header(Cycle);
    if (Observer && Header != NoNode && mayDiverge(Header, *Observer))
      Doubts.push_back(
          {"which lanes run " + M.show(*Observer) +
               " together is in doubt: it stands on the way out of a loop, and "
               "the merges are those of LLVM's structurizer, which ends loops "
               "in the wrong place and has left this function broken",
           F.Blocks[Observer->InBlock].Label});
  }
}

std::vector<Remark> findLlvmMergesInDoubt(const Module &M, const Function &F,
                                          const CallGraph &Calls,
                                          const MergeAnalysis &InputMerges) {
  // A selection with a real merge block shows that LLVM's structurizer has run:
  // the IR that our own declareLoops prepares yields none.
  if (!isFromLlvmBackEnd(M) || llvm::none_of(F.All, [&](const Instruction &I) {
        return I.is(Op::OpSelectionMerge) && !namesNoMergeBlock(M, I);
      }))
    return {};
  MergeAuditor Auditor(M, F, Calls, InputMerges);
  Auditor.findOperationsBesideLoops();
  return std::move(Auditor.Doubts);
}

std::vector<Remark> findMergesInDoubt(const Module &M, const Function &F,
                                      const CallGraph &Calls, unsigned Kinds,
                                      const MergeAnalysis &InputMerges,
                                      const MergeOutcomeTable &Outcomes) {
  assert(Outcomes.size() == InputMerges.all().size() &&
         "each merge needs an outcome");
  MergeAuditor Auditor(M, F, Calls, InputMerges);
  Auditor.findDropped(Kinds, Outcomes);
  Auditor.findDisagreements();
  return std::move(Auditor.Doubts);
}

} // namespace structurize
