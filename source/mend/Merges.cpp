// Reads merge instructions as evidence. Each is first given to the header that
// it belongs in, then its merge block is tried against the graph. A loop holds
// what its header dominates, up to all that its merge block reaches.
//
//      .-> H --> A --> M --> X      H names M. A is in the loop. So is B,
//      |   |                 ^      though it leaves past M. X is not, since
//      '-- L --> B ----------'      M reaches it.

#include "mend/Merges.h"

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

MergeReading::MergeReading(const Module &M, const Function &F)
    : M(M), F(F), Order(reversePostorder(F.Graph)), Rank(F.Graph.size(), ~0U),
      Dominators(dominatorTree(F.Graph)), Cycles(F.Graph, limits::Nesting),
      MeetingAt(F.Graph.size()) {
  for (auto [Index, Block] : llvm::enumerate(Order))
    Rank[Block] = Index;
  std::vector<DeclaredMerge> Found = collect();
  findHeaders(Found);
  // Of two loops with one header, the outer one ends later.
  llvm::sort(Found, [&](const DeclaredMerge &A, const DeclaredMerge &B) {
    auto Key = [&](const DeclaredMerge &Own) {
      bool Ends = Own.IsLoop && Own.Merge != NoNode;
      return std::tuple(Rank[Own.Header], !Own.IsLoop,
                        Ends ? ~Rank[Own.Merge] : ~0U, Own.Source);
    };
    return Key(A) < Key(B);
  });
  Merges.add();
  // Each loop of one header costs a pass over its predecessors, and a block on
  // every way in.
  constexpr unsigned MaxAtOneHeader = 8;
  Table<Node, unsigned> AtHeader(F.Graph.size());
  for (DeclaredMerge &Own : Found) {
    if (Own.IsLoop && ++AtHeader[Own.Header] > MaxAtOneHeader)
      Own.Fits = Fit::Lost;
    Merges.add(std::move(Own));
  }

  fitMergeBlocks();
  // Losing a loop only lets the others grow, so a second round loses none.
  do
    nestLoops();
  while (findLatches());
  findMeetings();
}

Node MergeReading::soleSuccessor(Node Block) const {
  return F.Blocks[Block].terminator().is(Op::OpBranch)
             ? F.Graph.successors(Block)[0]
             : NoNode;
}

std::vector<DeclaredMerge> MergeReading::collect() const {
  std::vector<DeclaredMerge> Found;
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body) {
      if (!declaresConstruct(I.opcode()))
        continue;
      DeclaredMerge &Own = Found.emplace_back();
      Own.Source = &I;
      Own.IsLoop = !I.is(Op::OpSelectionMerge);
      Own.Header = Block;
      Own.HasOnlyControls = I.is(OpLoopControl) || namesNoMergeBlock(M, I);
      if (I.is(OpLoopControl))
        Own.Controls = asMergeControl(M, I.words().drop_front());
      else
        Own.Controls.assign(I.words().drop_front(Own.IsLoop ? 3 : 2));
      if (!Own.HasOnlyControls) {
        Own.Merge = M.block(F, I.id(1));
        Own.Continue = Own.IsLoop ? M.block(F, I.id(2)) : NoNode;
      }
      if (Own.Merge == NoNode)
        Own.Fits = Fit::Lost;
      else if (&I + 1 != &F.Blocks[Block].terminator() ||
               (Own.IsLoop && Own.Continue == NoNode))
        Own.Fits = Fit::Salvaged;
    }
  return Found;
}

/// The header of the loop that Own describes, if it stands next to that header
/// or in the cycle of its continue target.
Node MergeReading::misplacedLoopHeader(const DeclaredMerge &Own) const {
  Node Block = Own.Header;
  if (Own.Source->is(OpLoopControl))
    return Cycles.header(Cycles.innermost(Block));
  // A loop that never repeats has a back edge that nothing reaches.
  if (Own.Continue != NoNode && !isLive(Own.Continue) &&
      llvm::is_contained(F.Graph.successors(Own.Continue), Block))
    return NoNode;
  Node Next = soleSuccessor(Block);
  for (Node Near : {Next, Block}) {
    if (Near == NoNode)
      continue;
    CycleIndex Cycle = Cycles.innermost(Near);
    Node Header = Cycles.header(Cycle);
    if (Header == NoNode || (Near == Next && Header != Next) ||
        (isLive(Own.Merge) && Cycles.contains(Cycle, Own.Merge)))
      continue;
    if (isLive(Own.Continue) ? Cycles.contains(Cycle, Own.Continue)
                             : Near == Next || soleSuccessor(Header) == Block)
      return Header;
  }
  return NoNode;
}

/// No valid module has a selection merge in a loop's header. One there that
/// names a block outside the cycle says where the loop's lanes meet.
bool MergeReading::standsForLoopMerge(const DeclaredMerge &Own) const {
  CycleIndex Cycle = Cycles.innermost(Own.Header);
  return !Own.IsLoop && !Own.isLost() && Cycles.header(Cycle) == Own.Header &&
         isLive(Own.Merge) && !Cycles.contains(Cycle, Own.Merge);
}

void MergeReading::findHeaders(std::vector<DeclaredMerge> &Found) const {
  auto Selects = [&](Node Block) {
    const Instruction &Branch = F.Blocks[Block].terminator();
    return Branch.is(Op::OpBranchConditional) || Branch.is(Op::OpSwitch);
  };
  auto IsAtHome = [&](const DeclaredMerge &Own) {
    return Own.IsLoop ? Cycles.isEntry(Own.Header) : Selects(Own.Header);
  };
  NodeSet HasLoop(F.Graph.size());
  NodeSet HasSelection(F.Graph.size());
  // Of two selection merges, the branch has the last.
  for (DeclaredMerge &Own : llvm::reverse(Found))
    if (IsAtHome(Own) && !Own.Source->is(OpLoopControl)) {
      if (!Own.IsLoop && HasSelection[Own.Header])
        Own.Fits = Fit::Lost;
      (Own.IsLoop ? HasLoop : HasSelection)[Own.Header] = true;
    }

  for (DeclaredMerge &Own : Found) {
    if (!HasLoop[Own.Header] && standsForLoopMerge(Own)) {
      Own.IsLoop = HasLoop[Own.Header] = true;
      Own.Fits = Fit::Salvaged;
      Own.Controls = {0};
    }
    if (IsAtHome(Own))
      continue;
    NodeSet &Has = Own.IsLoop ? HasLoop : HasSelection;
    Node Home =
        Own.IsLoop ? misplacedLoopHeader(Own) : soleSuccessor(Own.Header);
    bool Moves = Home != NoNode && !Has[Home] &&
                 (Own.IsLoop ||
                  (Selects(Home) && F.Graph.predecessors(Home).size() == 1));
    if (Moves) {
      Has[Own.Header = Home] = true;
      Own.Fits = std::max(Own.Fits, Fit::Salvaged);
    } else if (!Own.IsLoop || isLive(Own.Continue) || Own.Continue == NoNode) {
      Own.Fits = Fit::Lost;
    }
  }
}

/// Numbers a tree in preorder, so that each subtree is a range.
static Table<Node, std::pair<uint32_t, uint32_t>>
subtreeRanges(const Tree &Dominators, ArrayRef<Node> Order, size_t Size) {
  Table<Node, uint32_t> Below(Size, 1);
  for (Node Block : llvm::reverse(Order.drop_front()))
    Below[Dominators.parent(Block)] += Below[Block];
  Table<Node, std::pair<uint32_t, uint32_t>> Ranges(Size);
  Table<Node, uint32_t> Next(Size, 1);
  Ranges[FirstNode] = {0, Below[FirstNode]};
  for (Node Block : Order.drop_front()) {
    uint32_t &First = Next[Dominators.parent(Block)];
    Ranges[Block] = {First, First + Below[Block]};
    Next[Block] = First + 1;
    First += Below[Block];
  }
  return Ranges;
}

void MergeReading::fitMergeBlocks() {
  auto Ranges = subtreeRanges(Dominators, Order, F.Graph.size());
  std::vector<std::pair<Node, uint32_t>> Sources;
  for (Node From : Order)
    for (Node To : F.Graph.successors(From))
      Sources.emplace_back(To, Ranges[From].first);
  llvm::sort(Sources);
  auto IsLeftFor = [&](Node Header, Node Merge) {
    auto [First, End] = Ranges[Header];
    auto Found = llvm::lower_bound(Sources, std::pair(Merge, First));
    return Found != Sources.end() && *Found < std::pair(Merge, End);
  };

  NodeSet IsNamed(F.Graph.size());
  for (DeclaredMerge &Own : llvm::drop_begin(Merges)) {
    bool Repeats = Own.IsLoop && Cycles.isEntry(Own.Header);
    if (Own.isLost() || !isLive(Own.Merge))
      continue;
    bool IsBelow = dominates(Own.Header, Own.Merge);
    if (IsBelow && Own.Merge != Own.Header) {
      if (!Cycles.contains(Cycles.around(Own.Merge), Own.Header))
        Own.Fits = Fit::Lost;
      else if (IsNamed[Own.Merge])
        Own.Fits = Fit::Salvaged;
      IsNamed[Own.Merge] = true;
    } else if (!IsBelow && IsLeftFor(Own.Header, Own.Merge) &&
               Repeats == Own.IsLoop) {
      Own.Fits = Fit::Salvaged;
      Own.Merge = NoNode;
    } else {
      Own.Fits = Fit::Lost;
    }
  }
}

void MergeReading::nestLoops() {
  Loops = TreeOf<MergeIndex>(Merges.size());
  Loops.addRoot(NoMerge);
  LoopOf = Table<Node, MergeIndex>(F.Graph.size(), NoMerge);
  DenseMap<Node, SmallVector<MergeIndex, 1>> EndedBy;
  MergeIndex Next = NoMerge + 1;
  for (Node Block : Order) {
    MergeIndex Loop = Block == FirstNode ? NoMerge : MergeIndex::none();
    for (Node From : F.Graph.predecessors(Block))
      if (Rank[From] < Rank[Block])
        Loop = Loops.commonAncestor(Loop, LoopOf[From]);
    while (Loop != NoMerge && !dominates(Merges[Loop].Header, Block))
      Loop = Loops.parent(Loop);
    for (MergeIndex Ended : EndedBy.lookup(Block))
      if (Loops.encloses(Ended, Loop))
        Loop = Loops.parent(Ended);
    for (; Next < Merges.size() && Merges[Next].Header == Block; ++Next) {
      const DeclaredMerge &Own = Merges[Next];
      if (!Own.IsLoop || Own.isLost() || !Cycles.isEntry(Block))
        continue;
      Loops.add(Next, Loop);
      Loop = Next;
      if (Own.Merge != NoNode)
        EndedBy[Own.Merge].push_back(Loop);
    }
    LoopOf[Block] = Loop;
  }
}

MergeIndex MergeReading::repeatedBy(Node From, Node To) const {
  if (Rank[From] < Rank[To] || !isLive(From))
    return NoMerge;
  MergeIndex Loop = Loops.commonAncestor(LoopOf[From], LoopOf[To]);
  return Merges[Loop].Header == To ? Loop : NoMerge;
}

/// True if a loop proves to be lost, as its merge block cuts off its way round.
bool MergeReading::findLatches() {
  bool LosesAny = false;
  for (MergeIndex At : Merges.keys().withoutFirst()) {
    DeclaredMerge &Own = Merges[At];
    if (!Loops.contains(At))
      continue;
    Own.Latches.clear();
    Own.SharesHeader = false;
    for (Node From : F.Graph.predecessors(Own.Header))
      if (repeatedBy(From, Own.Header) == At)
        Own.Latches.push_back(From);
      else if (isLive(From) && !Loops.encloses(At, LoopOf[From]) &&
               Cycles.contains(Cycles.innermost(Own.Header), From))
        Own.SharesHeader = true;
    bool Continues =
        isLive(Own.Continue) && Loops.encloses(At, LoopOf[Own.Continue]);
    if (Own.Latches.empty() || (Own.SharesHeader && !Continues)) {
      Own.Fits = Fit::Lost;
      LosesAny = true;
    } else if (Own.SharesHeader || !Continues) {
      Own.Fits = Fit::Salvaged;
    }
  }
  return LosesAny;
}

void MergeReading::findMeetings() {
  DenseMap<Node, size_t> Counted;
  for (MergeIndex At : Merges.keys().withoutFirst().backwards()) {
    DeclaredMerge &Own = Merges[At];
    if (!Own.isLost()) {
      if (isLive(Own.Merge))
        MeetingAt[Own.Merge] = At;
      // A continue target is one only if every way round passes it.
      if (Own.Continue != Own.Header && isLive(Own.Continue) &&
          dominates(Own.Header, Own.Continue) && !Own.Latches.empty() &&
          llvm::all_of(Own.Latches, [&](Node From) {
            return dominates(Own.Continue, From);
          }))
        MeetingAt[Own.Continue] = At;
      continue;
    }
    // With one back edge, the header heads no other loop that it could mean.
    auto [BackEdges, IsNew] = Counted.try_emplace(Own.Header);
    if (IsNew)
      BackEdges->second =
          llvm::count_if(F.Graph.predecessors(Own.Header), [&](Node From) {
            return dominates(Own.Header, From);
          });
    bool IsPlain = BackEdges->second == 1 &&
                   (Own.Continue == NoNode || isLive(Own.Continue));
    if (Own.IsLoop && !IsPlain)
      Own.Controls = withoutAssertions(Own.Controls);
    Own.SharesHeader = false;
  }
}

} // namespace structurize
