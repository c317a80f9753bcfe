// Decides which nodes share a block, and which are bypassed.

#include "target/spirv/write/BlockLayout.h"

#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Regions.h"

namespace structurize {

bool BlockLayout::canBypass(Node N) const {
  ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
  if (!Flow.ops(N).empty() || !Flow.arguments(N).empty() ||
      Incoming.size() != 1 ||
      !isa_and_nonnull<spirv::BranchConditionalOp>(Incoming[0].Terminator) ||
      !isa<ExitOpInterface>(Flow.boundary(N)))
    return false;
  // SPIR-V needs the two labels of the branch to differ.
  Node OtherTarget =
      Flow.graph().successors(Incoming[0].From)[otherJump(Incoming[0].Number)];
  if (Bypassed[OtherTarget])
    OtherTarget = Flow.graph().successors(OtherTarget)[0];
  return OtherTarget != Flow.graph().successors(N)[0];
}

BlockLayout::BlockLayout(const FlowGraph &Flow)
    : Flow(Flow), BlockOf(Flow.size()), Bypassed(Flow.size()) {
  BitVector IsMergeOrContinue(Flow.size());
  std::vector<Operation *> ConstructAt(Flow.size());
  for (ConstructOpInterface Construct : constructsOf(Flow)) {
    ConstructAt[Flow.nodeOf(Construct.getHeader())] = Construct;
    IsMergeOrContinue.set(Flow.nodeOf(Construct.getMerge()));
    if (Construct.isLoop())
      IsMergeOrContinue.set(Flow.nodeOf(Construct.getContinue()));
  }

  bool HasCode = false;
  for (Node N : Flow.nodes()) {
    if (!IsMergeOrContinue[N] && canBypass(N)) {
      Bypassed.set(N);
      continue;
    }
    auto Code = Flow.ops(N);
    auto Label = Code.empty() ? LabelOp() : dyn_cast<LabelOp>(*Code.begin());
    ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
    bool JoinsPrevious =
        Incoming.size() == 1 && Incoming[0].From == Blocks.back().Last &&
        !Blocks.back().Construct && !IsMergeOrContinue[N] &&
        Flow.graph().successors(Incoming[0].From).size() == 1 &&
        Flow.arguments(N).empty() && !(Label && HasCode);
    if (!JoinsPrevious) {
      Blocks.push_back({N, N});
      HasCode = false;
    }
    HasCode |= llvm::any_of(Code, [](Operation &I) { return !isGlobal(&I); });
    BlockOf[N] = OutputIndex(Blocks.size() - 1);
    Blocks.back().Last = N;
    Blocks.back().Construct = ConstructAt[N];
    if (Label)
      Blocks.back().Label = Id(Label.getId());
  }
  addSpacers();
}

/// Whether Header heads a loop whose merge block has phis, and does nothing but
/// jump to a two-way branch.
bool BlockLayout::needsSpacer(const OutputBlock &Header) const {
  auto Loop = dyn_cast_or_null<spirv::LoopOp>(Header.Construct);
  ArrayRef<Node> Next = Flow.graph().successors(Header.Last);
  if (!Loop || Loop.getMergeBlock()->getNumArguments() == 0 || Next.size() != 1)
    return false;
  for (Node N : IndexRange(Header.First, Header.Last + 1))
    for (Operation &Inst : Flow.ops(N))
      if (!isa<LabelOp>(Inst) && !isGlobal(&Inst) &&
          debugOpOf(&Inst) == DebugOp::None)
        return false;
  const OutputBlock &Test = Blocks[arrival(Next[0])];
  return !Test.Construct && Flow.graph().successors(Test.Last).size() == 2;
}

void BlockLayout::addSpacers() {
  std::vector<OutputBlock> Spaced;
  Table<OutputIndex, OutputIndex> NewIndices;
  for (const OutputBlock &Output : Blocks) {
    NewIndices.add(OutputIndex(Spaced.size()));
    Spaced.push_back(Output);
    if (needsSpacer(Output))
      Spaced.push_back({.Last = Output.Last, .IsSpacer = true});
  }
  for (OutputIndex &At : BlockOf)
    At = NewIndices[At];
  Blocks = std::move(Spaced);
}

} // namespace structurize
