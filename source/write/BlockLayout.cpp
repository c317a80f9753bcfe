// Decides which nodes share a block, and which are passed by.

#include "write/BlockLayout.h"

#include "ir/Instructions.h"
#include "ir/Regions.h"

namespace structurize {

bool BlockLayout::canBypass(Node N) const {
  ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
  if (!Flow.ops(N).empty() || !Flow.arguments(N).empty() ||
      Incoming.size() != 1 ||
      !isa_and_nonnull<spirv::BranchConditionalOp>(Incoming[0].Terminator) ||
      !isa<ExitOpInterface>(Flow.boundary(N)))
    return false;
  // The two labels of the branch have to differ.
  Node Other =
      Flow.graph().successors(Incoming[0].From)[otherJump(Incoming[0].Number)];
  if (Bypassed[Other])
    Other = Flow.graph().successors(Other)[0];
  return Other != Flow.graph().successors(N)[0];
}

BlockLayout::BlockLayout(const FlowGraph &Flow)
    : Flow(Flow), BlockOf(Flow.size()), Bypassed(Flow.size()) {
  BitVector IsNamed(Flow.size());
  std::vector<Operation *> Heads(Flow.size());
  for (ConstructOpInterface Construct : constructsOf(Flow)) {
    Heads[Flow.nodeOf(Construct.getHeader())] = Construct;
    IsNamed.set(Flow.nodeOf(Construct.getMerge()));
    if (Construct.isLoop())
      IsNamed.set(Flow.nodeOf(Construct.getContinue()));
  }

  bool HasCode = false;
  for (Node N : Flow.nodes()) {
    if (!IsNamed[N] && canBypass(N)) {
      Bypassed.set(N);
      continue;
    }
    auto Code = Flow.ops(N);
    auto Label = Code.empty() ? LabelOp() : dyn_cast<LabelOp>(*Code.begin());
    ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
    bool Joins = Incoming.size() == 1 &&
                 Incoming[0].From == Blocks.back().Last &&
                 !Blocks.back().Heads && !IsNamed[N] &&
                 Flow.graph().successors(Incoming[0].From).size() == 1 &&
                 Flow.arguments(N).empty() && !(Label && HasCode);
    if (!Joins) {
      Blocks.push_back({N, N});
      HasCode = false;
    }
    HasCode |= llvm::any_of(Code, [](Operation &I) { return !isGlobal(&I); });
    BlockOf[N] = OutputIndex(Blocks.size() - 1);
    Blocks.back().Last = N;
    Blocks.back().Heads = Heads[N];
    if (Label)
      Blocks.back().Label = Id(Label.getId());
  }
  addSpacers();
}

bool BlockLayout::needsSpacer(const OutputBlock &Header) const {
  auto Loop = dyn_cast_or_null<spirv::LoopOp>(Header.Heads);
  ArrayRef<Node> Next = Flow.graph().successors(Header.Last);
  if (!Loop || Loop.getMergeBlock()->getNumArguments() == 0 || Next.size() != 1)
    return false;
  for (Node N : IndexRange(Header.First, Header.Last + 1))
    for (Operation &Inst : Flow.ops(N))
      if (!isa<LabelOp>(Inst) && !isGlobal(&Inst) &&
          debugOpOf(&Inst) == DebugOp::None)
        return false;
  const OutputBlock &Test = Blocks[arrival(Next[0])];
  return !Test.Heads && Flow.graph().successors(Test.Last).size() == 2;
}

void BlockLayout::addSpacers() {
  std::vector<OutputBlock> Spaced;
  Table<OutputIndex, OutputIndex> Moved;
  for (const OutputBlock &Each : Blocks) {
    Moved.add(OutputIndex(Spaced.size()));
    Spaced.push_back(Each);
    if (needsSpacer(Each))
      Spaced.push_back({.Last = Each.Last, .IsSpacer = true});
  }
  for (OutputIndex &At : BlockOf)
    At = Moved[At];
  Blocks = std::move(Spaced);
}

} // namespace structurize
