// Interprets merge instructions that may be misplaced or wrong. A compiler that
// transforms a function without updating its merges leaves such instructions,
// and they are often the only evidence of where the source program's lanes
// reconverge. So we keep as much of each as is consistent with the graph, in
// five steps:
//
// 1. collect lists the merge instructions of the reachable blocks.
// 2. findHeaders moves each that is not in a fitting block to the header next
//    to it, if that has none.
// 3. fitMergeBlocks tests each merge block against dominance and the cycles.
// 4. nestLoops gives each block its innermost loop, and findLatches gives up
//    the loops that are left without a back edge.
// 5. findReconvergencePoints notes where the lanes of each construct meet.
//
// A loop holds all that its header dominates, except what its merge block
// reaches. That agrees with SPIR-V where the merge is valid, and still
// makes sense when a branch leaves the loop without passing the merge block:
//
//      .-> H --> A --> M --> X      H names M as its merge block. L and A are
//      |   |                 ^      in the loop. So is B, though it leaves past
//      '-- L --> B ----------'      M. X is not, since M reaches it.

#include "spirv/check/Merges.h"

#include "engine/graph/Dominators.h"
#include "support/Limits.h"

namespace structurize {

using Fit = DeclaredMerge::Fit;

bool declaresMerges(const Function &F) {
  return llvm::any_of(F.All, [](const Instruction &I) {
    return declaresConstruct(I.opcode());
  });
}

bool isFromLlvmBackEnd(const Module &M) {
  constexpr uint32_t LlvmBackEnd = 43;
  return M.words()[GeneratorWord] >> 16 == LlvmBackEnd;
}

bool namesNoMergeBlock(const Module &M, const Instruction &I) {
  if (!isMerge(I.opcode()) || I.InBlock == NoNode || !isFromLlvmBackEnd(M))
    return false;
  return I.id(1) == M.functions()[I.InFunction].Blocks[I.InBlock].Label;
}

MergeAnalysis::MergeAnalysis(const Module &M, const Function &F)
    : M(M), F(F), Order(reversePostorder(F.Graph)), Rank(F.Graph.size(), ~0U),
      Dominators(dominatorTree(F.Graph)), Cycles(F.Graph, limits::Nesting),
      ReconvergingAt(F.Graph.size()) {
  for (auto [Index, Block] : llvm::enumerate(Order))
    Rank[Block] = Index;
  std::vector<DeclaredMerge> Declarations = collect();
  findHeaders(Declarations);
  // Of two loops with one header, the outer one has the later merge block.
  llvm::sort(Declarations, [&](const DeclaredMerge &A, const DeclaredMerge &B) {
    auto Key = [&](const DeclaredMerge &Declared) {
      bool HasLoopMergeBlock = Declared.IsLoop && Declared.Merge != NoNode;
      return std::tuple(Rank[Declared.Header], !Declared.IsLoop,
                        HasLoopMergeBlock ? ~Rank[Declared.Merge] : ~0U,
                        Declared.Source);
    };
    return Key(A) < Key(B);
  });
  Merges.add();
  // Each loop at a header costs a pass over that header's predecessors here,
  // and later an added block on every edge into it. The cap keeps both linear.
  constexpr unsigned MaxLoopsPerHeader = 8;
  Table<Node, unsigned> LoopsAtHeader(F.Graph.size());
  for (DeclaredMerge &Declared : Declarations) {
    if (Declared.IsLoop && ++LoopsAtHeader[Declared.Header] > MaxLoopsPerHeader)
      Declared.Fits = Fit::Lost;
    Merges.add(std::move(Declared));
  }

  fitMergeBlocks();
  // Giving up a loop only lets the others grow, so a second round gives up
  // none.
  do
    nestLoops();
  while (findLatches());
  findReconvergencePoints();
}

/// The target of Block if it ends in an OpBranch, or else NoNode.
Node MergeAnalysis::soleSuccessor(Node Block) const {
  return F.Blocks[Block].terminator().is(Op::OpBranch)
             ? F.Graph.successors(Block)[0]
             : NoNode;
}

std::vector<DeclaredMerge> MergeAnalysis::collect() const {
  std::vector<DeclaredMerge> Declarations;
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body) {
      if (!declaresConstruct(I.opcode()))
        continue;
      DeclaredMerge &Declared = Declarations.emplace_back();
      Declared.Source = &I;
      Declared.IsLoop = !I.is(Op::OpSelectionMerge);
      Declared.Header = Block;
      Declared.HasOnlyControls = I.is(OpLoopControl) || namesNoMergeBlock(M, I);
      if (I.is(OpLoopControl))
        Declared.Controls = asMergeControl(M, I.words().drop_front());
      else
        Declared.Controls.assign(I.words().drop_front(Declared.IsLoop ? 3 : 2));
      if (!Declared.HasOnlyControls) {
        Declared.Merge = M.block(F, I.id(1));
        Declared.Continue = Declared.IsLoop ? M.block(F, I.id(2)) : NoNode;
      }
      if (Declared.Merge == NoNode)
        Declared.Fits = Fit::Lost;
      else if (&I + 1 != &F.Blocks[Block].terminator() ||
               (Declared.IsLoop && Declared.Continue == NoNode))
        Declared.Fits = Fit::Salvaged;
    }
  return Declarations;
}

/// For a loop merge that stands in a block that enters no cycle, the header
/// that it is meant for, or NoNode. It may stand in the block before the
/// header, or anywhere in the cycle of its continue target. If that target is
/// gone, it has to be next to the header.
Node MergeAnalysis::misplacedLoopHeader(const DeclaredMerge &Declared) const {
  Node Block = Declared.Header;
  if (Declared.Source->is(OpLoopControl))
    return Cycles.header(Cycles.innermost(Block));
  // This loop is not misplaced. It never repeats, and has a back edge that
  // nothing reaches.
  if (Declared.Continue != NoNode && !isReachable(Declared.Continue) &&
      llvm::is_contained(F.Graph.successors(Declared.Continue), Block))
    return NoNode;
  Node Next = soleSuccessor(Block);
  for (Node Candidate : {Next, Block}) {
    if (Candidate == NoNode)
      continue;
    CycleIndex Cycle = Cycles.innermost(Candidate);
    Node Header = Cycles.header(Cycle);
    if (Header == NoNode || (Candidate == Next && Header != Next) ||
        (isReachable(Declared.Merge) && Cycles.contains(Cycle, Declared.Merge)))
      continue;
    if (isReachable(Declared.Continue)
            ? Cycles.contains(Cycle, Declared.Continue)
            : Candidate == Next || soleSuccessor(Header) == Block)
      return Header;
  }
  return NoNode;
}

/// No valid module has a selection merge in a loop's header. If one there names
/// a block outside the cycle, we take it for the merge of that loop.
bool MergeAnalysis::standsForLoopMerge(const DeclaredMerge &Declared) const {
  CycleIndex Cycle = Cycles.innermost(Declared.Header);
  return !Declared.IsLoop && !Declared.isLost() &&
         Cycles.header(Cycle) == Declared.Header &&
         isReachable(Declared.Merge) && !Cycles.contains(Cycle, Declared.Merge);
}

void MergeAnalysis::findHeaders(
    std::vector<DeclaredMerge> &Declarations) const {
  auto EndsInSelection = [&](Node Block) {
    const Instruction &Branch = F.Blocks[Block].terminator();
    return Branch.is(Op::OpBranchConditional) || Branch.is(Op::OpSwitch);
  };
  auto IsInHeader = [&](const DeclaredMerge &Declared) {
    return Declared.IsLoop ? Cycles.isEntry(Declared.Header)
                           : EndsInSelection(Declared.Header);
  };
  NodeSet HasLoop(F.Graph.size());
  NodeSet HasSelection(F.Graph.size());
  // First note the headers that have a merge in place. Of two selection merges
  // in one block, the later one belongs to the branch.
  for (DeclaredMerge &Declared : llvm::reverse(Declarations))
    if (IsInHeader(Declared) && !Declared.Source->is(OpLoopControl)) {
      if (!Declared.IsLoop && HasSelection[Declared.Header])
        Declared.Fits = Fit::Lost;
      (Declared.IsLoop ? HasLoop : HasSelection)[Declared.Header] = true;
    }

  // Then move the others. One that finds no header is lost, except for a loop
  // with an unreachable continue target, which is a valid loop that never
  // repeats.
  for (DeclaredMerge &Declared : Declarations) {
    if (!HasLoop[Declared.Header] && standsForLoopMerge(Declared)) {
      Declared.IsLoop = HasLoop[Declared.Header] = true;
      Declared.Fits = Fit::Salvaged;
      Declared.Controls = {0};
    }
    if (IsInHeader(Declared))
      continue;
    NodeSet &HasMerge = Declared.IsLoop ? HasLoop : HasSelection;
    Node NewHeader = Declared.IsLoop ? misplacedLoopHeader(Declared)
                                     : soleSuccessor(Declared.Header);
    bool CanMove =
        NewHeader != NoNode && !HasMerge[NewHeader] &&
        (Declared.IsLoop || (EndsInSelection(NewHeader) &&
                             F.Graph.predecessors(NewHeader).size() == 1));
    if (CanMove) {
      HasMerge[Declared.Header = NewHeader] = true;
      Declared.Fits = std::max(Declared.Fits, Fit::Salvaged);
    } else if (!Declared.IsLoop || isReachable(Declared.Continue) ||
               Declared.Continue == NoNode) {
      Declared.Fits = Fit::Lost;
    }
  }
}

/// Numbers a tree in preorder, so that each subtree is a range.
static Table<Node, std::pair<uint32_t, uint32_t>>
subtreeRanges(const Tree &Dominators, ArrayRef<Node> Order, size_t Size) {
  Table<Node, uint32_t> SubtreeSize(Size, 1);
  for (Node Block : llvm::reverse(Order.drop_front()))
    SubtreeSize[Dominators.parent(Block)] += SubtreeSize[Block];
  Table<Node, std::pair<uint32_t, uint32_t>> Ranges(Size);
  Table<Node, uint32_t> NextNumber(Size, 1);
  Ranges[FirstNode] = {0, SubtreeSize[FirstNode]};
  for (Node Block : Order.drop_front()) {
    uint32_t &First = NextNumber[Dominators.parent(Block)];
    Ranges[Block] = {First, First + SubtreeSize[Block]};
    NextNumber[Block] = First + 1;
    First += SubtreeSize[Block];
  }
  return Ranges;
}

void MergeAnalysis::fitMergeBlocks() {
  auto Ranges = subtreeRanges(Dominators, Order, F.Graph.size());
  // With the edges sorted by target and then by the preorder number of the
  // source, one binary search tells whether a block that Header dominates
  // branches to Merge.
  std::vector<std::pair<Node, uint32_t>> IncomingEdges;
  for (Node From : Order)
    for (Node To : F.Graph.successors(From))
      IncomingEdges.emplace_back(To, Ranges[From].first);
  llvm::sort(IncomingEdges);
  auto BranchesFromSubtree = [&](Node Header, Node Merge) {
    auto [First, End] = Ranges[Header];
    auto It = llvm::lower_bound(IncomingEdges, std::pair(Merge, First));
    return It != IncomingEdges.end() && *It < std::pair(Merge, End);
  };

  NodeSet IsMergeBlock(F.Graph.size());
  for (DeclaredMerge &Declared : llvm::drop_begin(Merges)) {
    bool HasBackEdge = Declared.IsLoop && Cycles.isEntry(Declared.Header);
    if (Declared.isLost() || !isReachable(Declared.Merge))
      continue;
    bool IsDominated = dominates(Declared.Header, Declared.Merge);
    if (IsDominated && Declared.Merge != Declared.Header) {
      // The merge block must not lie inside a cycle that the header is outside
      // of. If an outer construct has the same one, this one ends just before
      // it.
      if (!Cycles.contains(Cycles.around(Declared.Merge), Declared.Header))
        Declared.Fits = Fit::Lost;
      else if (IsMergeBlock[Declared.Merge])
        Declared.Fits = Fit::Salvaged;
      IsMergeBlock[Declared.Merge] = true;
    } else if (!IsDominated &&
               BranchesFromSubtree(Declared.Header, Declared.Merge) &&
               HasBackEdge == Declared.IsLoop) {
      // The construct is left for a block that others reach too, so it holds
      // all that its header dominates.
      Declared.Fits = Fit::Salvaged;
      Declared.Merge = NoNode;
    } else {
      Declared.Fits = Fit::Lost;
    }
  }
}

void MergeAnalysis::nestLoops() {
  Loops = TreeOf<MergeIndex>(Merges.size());
  Loops.addRoot(NoMerge);
  LoopOf = Table<Node, MergeIndex>(F.Graph.size(), NoMerge);
  DenseMap<Node, SmallVector<MergeIndex, 1>> LoopsEndingAt;
  MergeIndex Next = NoMerge + 1;
  for (Node Block : Order) {
    // Start from the innermost loop that holds all forward predecessors. Leave
    // the loops that do not dominate Block or that end here, and then enter
    // those that it heads.
    MergeIndex Loop = Block == FirstNode ? NoMerge : MergeIndex::none();
    for (Node From : F.Graph.predecessors(Block))
      if (Rank[From] < Rank[Block])
        Loop = Loops.commonAncestor(Loop, LoopOf[From]);
    while (Loop != NoMerge && !dominates(Merges[Loop].Header, Block))
      Loop = Loops.parent(Loop);
    for (MergeIndex Ended : LoopsEndingAt.lookup(Block))
      if (Loops.encloses(Ended, Loop))
        Loop = Loops.parent(Ended);
    for (; Next < Merges.size() && Merges[Next].Header == Block; ++Next) {
      const DeclaredMerge &Declared = Merges[Next];
      if (!Declared.IsLoop || Declared.isLost() || !Cycles.isEntry(Block))
        continue;
      Loops.add(Next, Loop);
      Loop = Next;
      if (Declared.Merge != NoNode)
        LoopsEndingAt[Declared.Merge].push_back(Loop);
    }
    LoopOf[Block] = Loop;
  }
}

MergeIndex MergeAnalysis::loopOfBackEdge(Node From, Node To) const {
  if (Rank[From] < Rank[To] || !isReachable(From))
    return NoMerge;
  MergeIndex Loop = Loops.commonAncestor(LoopOf[From], LoopOf[To]);
  return Merges[Loop].Header == To ? Loop : NoMerge;
}

/// Returns true if it gives up a loop, so that the loops have to be nested
/// again. That happens if the merge block lies on every path to a back edge, or
/// if the header is shared and no continue target tells the two cycles apart.
bool MergeAnalysis::findLatches() {
  bool LosesAny = false;
  for (MergeIndex Index : Merges.keys().withoutFirst()) {
    DeclaredMerge &Declared = Merges[Index];
    if (!Loops.contains(Index))
      continue;
    Declared.Latches.clear();
    Declared.SharesHeader = false;
    for (Node From : F.Graph.predecessors(Declared.Header))
      if (loopOfBackEdge(From, Declared.Header) == Index)
        Declared.Latches.push_back(From);
      else if (isReachable(From) && !Loops.encloses(Index, LoopOf[From]) &&
               Cycles.contains(Cycles.innermost(Declared.Header), From))
        Declared.SharesHeader = true;
    bool HoldsContinue = isReachable(Declared.Continue) &&
                         Loops.encloses(Index, LoopOf[Declared.Continue]);
    if (Declared.Latches.empty() || (Declared.SharesHeader && !HoldsContinue)) {
      Declared.Fits = Fit::Lost;
      LosesAny = true;
    } else if (Declared.SharesHeader || !HoldsContinue) {
      Declared.Fits = Fit::Salvaged;
    }
  }
  return LosesAny;
}

void MergeAnalysis::findReconvergencePoints() {
  DenseMap<Node, size_t> BackEdgeCounts;
  // Going backwards lets an outer construct overwrite an inner one.
  for (MergeIndex Index : Merges.keys().withoutFirst().backwards()) {
    DeclaredMerge &Declared = Merges[Index];
    if (!Declared.isLost()) {
      if (isReachable(Declared.Merge))
        ReconvergingAt[Declared.Merge] = Index;
      // Lanes meet at the continue target only if every iteration passes it.
      if (Declared.Continue != Declared.Header &&
          isReachable(Declared.Continue) &&
          dominates(Declared.Header, Declared.Continue) &&
          !Declared.Latches.empty() &&
          llvm::all_of(Declared.Latches, [&](Node From) {
            return dominates(Declared.Continue, From);
          }))
        ReconvergingAt[Declared.Continue] = Index;
      continue;
    }
    // A lost loop keeps its assertions only if its header has one back edge.
    // With more, they may have been meant for another loop at that header.
    auto [BackEdges, IsNew] = BackEdgeCounts.try_emplace(Declared.Header);
    if (IsNew)
      BackEdges->second =
          llvm::count_if(F.Graph.predecessors(Declared.Header), [&](Node From) {
            return dominates(Declared.Header, From);
          });
    bool IsUnambiguous =
        BackEdges->second == 1 &&
        (Declared.Continue == NoNode || isReachable(Declared.Continue));
    if (Declared.IsLoop && !IsUnambiguous)
      Declared.Controls = withoutAssertions(Declared.Controls);
    Declared.SharesHeader = false;
  }
}

} // namespace structurize
